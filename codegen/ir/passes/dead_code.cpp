#include <vector>

#include "codegen/ir/passes.h"

namespace latjit::ir {
namespace {

/// What each instruction needs besides its operands: the loop or conditional around it, that
/// one's condition, and for a carry its next value.
std::vector<std::vector<int>> controlDependences(const Function& function) {
  std::vector<std::vector<int>> needs(function.instructions.size());
  for (int id = 0; id < std::ssize(needs); ++id) {
    if (!opensRegion(function[id].op)) continue;
    const Region& region = function.regions[function[id].imm];
    needs[id].push_back(region.condition);
    for (const int inner : region.body) needs[inner].push_back(id);
    for (const auto& [carry, next] : region.carried) needs[carry] = {id, next};
  }
  return needs;
}

}  // namespace

void removeDeadCode(Function& function) {
  const std::vector<std::vector<int>> needs = controlDependences(function);
  std::vector<bool> live(needs.size());
  std::vector<int> pending;
  for (int id = 0; id < std::ssize(needs); ++id) {
    if (hasEffect(function[id].op)) pending.push_back(id);
  }
  while (!pending.empty()) {
    const int id = pending.back();
    pending.pop_back();
    if (id == kNone || live[id]) continue;
    live[id] = true;
    pending.insert(pending.end(), function[id].in.begin(), function[id].in.end());
    pending.insert(pending.end(), needs[id].begin(), needs[id].end());
  }
  for (Region& region : function.regions) {
    std::erase_if(region.body, [&](int id) { return !live[id]; });
    std::erase_if(region.carried, [&](const auto& carried) { return !live[carried.carry]; });
  }
}

}  // namespace latjit::ir
