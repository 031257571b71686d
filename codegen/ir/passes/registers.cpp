// Decides which words are in vector registers, by Belady's rule: when they run out, the word that
// is needed last leaves. A word of a field is simply loaded again; any other is stored on the stack
// where it is made. LLVM then has nothing left to spill, and folds single-use loads into
// arithmetic. Its own allocator makes twice the stores on these long blocks.
#include <algorithm>
#include <functional>
#include <limits>
#include <map>
#include <span>

#include "codegen/ir/passes.h"

namespace latjit::ir {
namespace {

using detail::VectorRegisters;

constexpr int kNever = std::numeric_limits<int>::max() / 4;
/// A word that has no copy in memory costs a store as well, so it stays this much longer.
constexpr int kStorePenalty = 3;
constexpr std::size_t kMostInOneBranch = 12;

/// Places count instructions in the order of the text, through nested regions.
struct Life {
  bool managed = false;
  bool reloadable = false;  // a load that gives the same word for as long as it is used
  int birth = 0;
  int end = 0;  // its last use, or the end of a loop that uses it again and again
  std::vector<int> uses{};
  int madeBy = kNone;          // the instruction after which it can be stored
  std::vector<int> stacked{};  // its store on the stack, if any, and the loads from there
};

class Lives {
 public:
  explicit Lives(const Function& function)
      : function_(function), lives_(function.instructions.size()) {
    visit(function.regions[0]);
    // LLVM keeps the variables of loops and branches.
    for (const Region& region : function.regions) {
      for (const auto& [carry, next] : region.carried)
        lives_[function[carry].in[0]].managed = lives_[next].managed = false;
    }
    for (int id = 0; id < std::ssize(lives_); ++id) {
      const auto store = std::ranges::upper_bound(stores_, lives_[id].birth);
      lives_[id].reloadable =
          lives_[id].managed && function[id].op == Op::Load &&
          (function[id].readOnly || store == stores_.end() || *store >= lives_[id].end);
    }
  }

  std::vector<Life> take() { return std::move(lives_); }

 private:
  void visit(const Region& region) {
    for (const int id : region.body) {
      const Instruction& instruction = function_[id];
      ++place_;
      for (const int operand : instruction.in) {
        if (operand == kNone) continue;
        lives_[operand].uses.push_back(place_);
        lives_[operand].end = place_;
      }
      const bool inVectorRegister = function_.lanes > 1
                                        ? instruction.varying && instruction.type != Type::Bool
                                        : isFloat(instruction.type);
      lives_[id].managed = inVectorRegister && instruction.op != Op::Store &&
                           instruction.op != Op::Result && instruction.op != Op::LaneTable;
      lives_[id].birth = lives_[id].end = place_;
      if (instruction.op == Op::Store) stores_.push_back(place_);
      if (!opensRegion(instruction.op) || function_.regions[instruction.imm].atEdge) continue;
      const int start = place_;
      visit(function_.regions[instruction.imm]);
      if (instruction.op != Op::Loop) continue;
      for (Life& life : lives_) {
        if (life.birth < start && life.end > start) life.end = place_ + 1;
      }
    }
  }

  const Function& function_;
  std::vector<Life> lives_;
  std::vector<int> stores_;
  int place_ = 0;
};

class Allocator {
 public:
  Allocator(Function& function, const VectorRegisters& registers)
      : function_(function),
        registers_(registers),
        lives_(Lives(function).take()),
        stack_(function.add({.op = Op::Stack, .type = Type::Pointer})) {}

  void run() {
    allocate(0);
    function_.regions[0].body.insert(function_.regions[0].body.begin(), stack_);
    insertStores();
  }

 private:
  struct Resident {
    int value;
    int name;  // the instruction that put it in a register

    bool operator==(const Resident&) const = default;
  };

  void allocate(int region) {
    const std::vector<int> old = std::move(function_.regions[region].body);
    std::vector<int> body;
    for (std::span<const int> rest = old; !rest.empty();) {
      const std::span<const int> group = rest.first(edgeRun(function_, rest, kMostInOneBranch));
      rest = rest.subspan(group.size());
      place_ += static_cast<int>(group.size());
      if (lives_[group[0]].reloadable) continue;
      for (const int id : group) fetchOperands(id, body);
      body.insert(body.end(), group.begin(), group.end());
      if (opensRegion(function_[group[0]].op)) enter(function_[group[0]]);
      std::erase_if(residents_, [&](const Resident& r) { return nextUse(r.value) == kNever; });
      for (const int id : group) {
        lives_[id].madeBy = group.back();
        if (lives_[id].managed) residents_.push_back({id, id});
      }
      // One register stays free for constants, and for operands that are not kept.
      while (pressure() >= registers_.count)
        evict(std::ranges::max_element(residents_, {},
                                       [&](const Resident& r) { return worthOfLeaving(r.value); }));
    }
    function_.regions[region].body = std::move(body);
  }

  void enter(Instruction opener) {
    if (function_.regions[opener.imm].atEdge) return;
    const auto outlivesLoop = [&](const Resident& r) { return lives_[r.value].end > place_; };
    if (opener.op == Op::Loop) {
      std::erase_if(residents_, std::not_fn(outlivesLoop));
      while (!residents_.empty()) evict(residents_.begin());
    }
    const std::vector<Resident> before = residents_;
    allocate(static_cast<int>(opener.imm));
    // What came into a register inside may not be there, and has a copy in memory.
    std::erase_if(residents_,
                  [&](const Resident& r) { return std::ranges::count(before, r) == 0; });
  }

  void fetchOperands(int id, std::vector<int>& body) {
    for (std::size_t k = 0; k < function_[id].in.size(); ++k) {
      const int value = function_[id].in[k];
      if (value == kNone || !lives_[value].managed) continue;
      const auto found = std::ranges::find(residents_, value, &Resident::value);
      if (found != residents_.end()) {
        function_.instructions[id].in[k] = found->name;
        continue;
      }
      body.push_back(function_.add(lives_[value].reloadable ? Instruction(function_[value])
                                                            : stackAccess(Op::Load, value)));
      if (!lives_[value].reloadable) lives_[value].stacked.push_back(body.back());
      residents_.push_back({value, body.back()});
      function_.instructions[id].in[k] = body.back();
    }
  }

  Instruction stackAccess(Op op, int value) const {
    return Instruction{.op = op, .type = function_[value].type, .varying = function_[value].varying}
        .of(stack_, op == Op::Store ? value : kNone);
  }

  int nextUse(int value) const {
    const auto next = std::ranges::upper_bound(lives_[value].uses, place_);
    return next == lives_[value].uses.end() ? kNever : *next;
  }

  bool inMemory(int value) const {
    return lives_[value].reloadable || !lives_[value].stacked.empty();
  }

  int worthOfLeaving(int value) const {
    return (nextUse(value) - place_) * (inMemory(value) ? kStorePenalty : 1);
  }

  int pressure() const {
    int count = 0;
    for (const Resident& resident : residents_)
      count += std::max(1, function_.bytes(resident.value) / registers_.bytes);
    return count;
  }

  void evict(std::vector<Resident>::iterator resident) {
    if (!inMemory(resident->value))
      lives_[resident->value].stacked.push_back(
          function_.add(stackAccess(Op::Store, resident->value)));
    residents_.erase(resident);
  }

  /// Words whose lives do not overlap share a place, so that the stack stays in the first cache.
  void insertStores() {
    std::vector<int> stored;
    for (int id = 0; id < std::ssize(lives_); ++id) {
      if (!lives_[id].stacked.empty()) stored.push_back(id);
    }
    std::ranges::sort(stored, {}, [&](int id) { return lives_[id].birth; });
    std::map<int, std::multimap<int, std::int64_t>> places;  // by size, and when they come free
    std::map<int, std::vector<int>> storesAfter;
    for (const int id : stored) {
      const Life& life = lives_[id];
      auto& sized = places[function_.bytes(id)];
      const bool reuses = !sized.empty() && sized.begin()->first < life.birth;
      const std::int64_t offset = reuses ? sized.extract(sized.begin()).mapped()
                                         : function_.reserveStack(function_.bytes(id));
      sized.emplace(life.end, offset);
      for (const int access : life.stacked) function_.instructions[access].imm = offset;
      storesAfter[life.madeBy].push_back(life.stacked[0]);
    }
    for (Region& region : function_.regions) {
      std::vector<int> body;
      for (const int id : region.body) {
        body.push_back(id);
        if (const auto stores = storesAfter.find(id); stores != storesAfter.end())
          body.insert(body.end(), stores->second.begin(), stores->second.end());
      }
      region.body = std::move(body);
    }
  }

  Function& function_;
  VectorRegisters registers_;
  std::vector<Life> lives_;
  int stack_;
  std::vector<Resident> residents_;
  int place_ = 0;
};

}  // namespace

void allocateRegisters(Function& function, const VectorRegisters& registers) {
  Allocator(function, registers).run();
}

}  // namespace latjit::ir
