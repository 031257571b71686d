#include <deque>
#include <set>
#include <utility>

#include "codegen/passes.h"

namespace latjit::ir {

void addPrefetches(Function& function) {
  constexpr int kLineBytes = 64;
  for (Region& region : function.regions) {
    std::set<std::pair<int, std::int64_t>> lines;
    std::vector<int> prefetchAfter(region.body.size(), kNone);
    for (std::size_t place = 0; place < region.body.size(); ++place) {
      const Instruction access = function[region.body[place]];
      if (access.stride == 0 || !lines.emplace(access.in[0], access.imm / kLineBytes).second) {
        continue;
      }
      prefetchAfter[place] = function.add(
          Instruction{.op = Op::Prefetch, .imm = access.imm + access.stride}.of(access.in[0]));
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
