#include "codegen/passes.h"

#include <algorithm>
#include <deque>
#include <set>
#include <utility>
#include <vector>

namespace latjit::ir {
namespace {

constexpr int kLineBytes = 64;

bool hasEffect(Op op) { return op == Op::Store || op == Op::Accumulate || op == Op::RaiseTo; }

/// What each instruction needs besides its operands: the loop or conditional around it, that
/// one's condition, and for a carry its next value.
std::vector<std::vector<int>> controlDependences(const Function& function) {
  std::vector<std::vector<int>> needs(function.instructions.size());
  for (int id = 0; id < std::ssize(needs); ++id) {
    if (function[id].op != Op::Loop && function[id].op != Op::If) continue;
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

void loadAtEachUse(Function& function) {
  for (Region& region : function.regions) {
    std::vector<int> body;
    for (const int id : region.body) {
      // The permutations of one shift stay together, and use the loads as they stand.
      for (std::size_t k = 0; k < function[id].in.size() && !runsAtEdges(function[id].op); ++k) {
        const int operand = function[id].in[k];
        if (operand == kNone || !function[operand].readOnly) continue;
        body.push_back(static_cast<int>(function.instructions.size()));
        function.instructions.push_back(Instruction(function[operand]));
        function.instructions[id].in[k] = body.back();
      }
      body.push_back(id);
    }
    region.body = std::move(body);
  }
  removeDeadCode(function);
}

void addPrefetches(Function& function) {
  for (Region& region : function.regions) {
    std::set<std::pair<int, std::int64_t>> lines;
    std::vector<int> prefetchAfter(region.body.size(), kNone);
    for (std::size_t place = 0; place < region.body.size(); ++place) {
      const Instruction access = function[region.body[place]];
      if (access.stride == 0 || !lines.emplace(access.in[0], access.imm / kLineBytes).second) {
        continue;
      }
      Instruction prefetch{.op = Op::Prefetch, .imm = access.imm + access.stride};
      prefetch.in[0] = access.in[0];
      prefetchAfter[place] = static_cast<int>(function.instructions.size());
      function.instructions.push_back(prefetch);
    }
    if (lines.empty()) continue;

    const std::size_t gap = region.body.size() / lines.size();
    std::vector<int> body;
    std::deque<int> waiting;
    std::size_t sinceLast = gap;
    for (std::size_t place = 0; place < region.body.size(); ++place) {
      const Op op = function[region.body[place]].op;
      body.push_back(region.body[place]);
      if (prefetchAfter[place] != kNone) waiting.push_back(prefetchAfter[place]);
      // A run of lane permutations shares one branch, so it stays unbroken.
      if (runsAtEdges(op) || ++sinceLast < gap || waiting.empty()) continue;
      body.push_back(waiting.front());
      waiting.pop_front();
      sinceLast = 0;
    }
    body.insert(body.end(), waiting.begin(), waiting.end());
    region.body = std::move(body);
  }
}

}  // namespace latjit::ir
