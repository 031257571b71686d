// Lowering emits one whole tensor operation after another, so all words of each result are live at
// once. Here the cheap, word-by-word operations move up to where their operand is made.
#include <algorithm>
#include <span>

#include "codegen/ir/passes.h"

namespace latjit::ir {
namespace {

/// A colour vector. More would hold too many registers, and fewer take too many branches.
constexpr std::size_t kShiftedTogether = 6;
/// A half spinor's word goes into two sums.
constexpr std::size_t kMostEarlyUsers = 2;

/// The paths through shared operands can be exponentially many.
constexpr int kMostOperandsVisited = 1000;

class EarlyUse {
 public:
  explicit EarlyUse(Function& function)
      : function_(function),
        users_(function.instructions.size()),
        waiting_(function.instructions.size()),
        company_(function.instructions.size()) {
    for (const Region& region : function.regions) {
      for (const int id : region.body) {
        for (const int operand : function[id].in) {
          if (operand != kNone) users_[operand].push_back(id);
        }
      }
    }
  }

  /// Nothing moves across a store or a nested region.
  void reorder(Region& region) {
    const auto isFence = [&](int id) {
      return hasEffect(function_[id].op) || opensRegion(function_[id].op);
    };
    for (auto first = region.body.begin(); first != region.body.end();) {
      const auto fence = std::find_if(first, region.body.end(), isFence);
      reorder(std::span(first, fence));
      first = fence == region.body.end() ? fence : fence + 1;
    }
  }

 private:
  void reorder(std::span<int> stretch) {
    const std::vector<int> old(stretch.begin(), stretch.end());
    for (std::span<const int> rest = old; !rest.empty();) {
      const bool ofLoads = function_[rest[0]].op == Op::Shifted && comesFromMemory(rest[0]);
      const std::size_t count = edgeRun(function_, rest, ofLoads ? rest.size() : kShiftedTogether);
      for (const int id : rest.first(count)) {
        company_[id] = rest.first(count);
        waiting_[id] = true;
      }
      rest = rest.subspan(count);
    }
    order_.clear();
    for (const int id : old) place(id);
    std::ranges::copy(order_, stretch.begin());
  }

  bool comesFromMemory(int id) const {
    return function_[id].op == Op::Shifted ? comesFromMemory(function_[id].in[0])
                                           : function_[id].op == Op::Load;
  }

  /// Whether placing it makes nothing live that was not.
  bool atHand(int id, int& visits) const {
    if (id == kNone || !waiting_[id]) return true;
    if (++visits > kMostOperandsVisited) return false;
    const Instruction& instruction = function_[id];
    const bool isWord = isFloat(instruction.type) && instruction.varying == (function_.lanes > 1);
    return (!isWord || instruction.op == Op::Load || instruction.op == Op::Splat) &&
           ready(id, visits);
  }

  bool ready(int id, int& visits) const {
    return std::ranges::all_of(company_[id], [&](int member) {
      return std::ranges::all_of(function_[member].in,
                                 [&](int operand) { return atHand(operand, visits); });
    });
  }

  bool isCheap(int id) const {
    const Instruction& instruction = function_[id];
    const auto isFactor = [&](int k) {
      const Op op = function_[instruction.in[k]].op;
      return op == Op::Splat || op == Op::Constant;
    };
    switch (instruction.op) {
      case Op::Add:
      case Op::Sub:
      case Op::Neg:
      case Op::Shifted: return true;
      case Op::Mul:
      case Op::Fma:
      case Op::Fms: return isFactor(0) || isFactor(1);
      default: return false;
    }
  }

  /// With its company, after its operands, and before the users that end its life.
  void place(int id) {
    if (id == kNone || !waiting_[id]) return;
    const std::span<const int> company = company_[id];
    for (const int member : company) waiting_[member] = false;
    ++depth_;
    for (const int member : company) {
      for (const int operand : function_[member].in) place(operand);
    }
    order_.insert(order_.end(), company.begin(), company.end());
    if (--depth_ != 0) return;
    for (const int member : company) placeUsers(member);
  }

  void placeUsers(int id) {
    const std::vector<int>& users = users_[id];
    const auto mayFollow = [&](int user) {
      int visits = 0;
      return waiting_[user] && isCheap(user) && ready(user, visits);
    };
    if (!isFloat(function_[id].type) || comesFromMemory(id) || users.size() > kMostEarlyUsers ||
        !std::ranges::all_of(users, mayFollow)) {
      return;
    }
    for (const int user : users) place(user);
  }

  Function& function_;
  std::vector<std::vector<int>> users_;
  std::vector<bool> waiting_;                  // in the present stretch, and not yet placed
  std::vector<std::span<const int>> company_;  // what shares its branch, or itself alone
  std::vector<int> order_;
  int depth_ = 0;
};

}  // namespace

std::size_t edgeRun(const Function& function, std::span<const int> body, std::size_t most) {
  const Instruction& first = function[body[0]];
  std::size_t count = 1;
  if (!runsAtEdges(first.op)) return count;
  const auto sharesBranch = [&](const Instruction& other) {
    return other.op == first.op && other.in[1] == first.in[1] &&
           std::ranges::find(body.first(count), other.in[0]) == body.first(count).end();
  };
  while (count < std::min(most, body.size()) && sharesBranch(function[body[count]])) ++count;
  return count;
}

void useEarly(Function& function) {
  EarlyUse pass(function);
  for (Region& region : function.regions) pass.reorder(region);
}

}  // namespace latjit::ir
