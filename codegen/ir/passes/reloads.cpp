// Sums of link products use one matrix in terms that lie far apart. A GPU's compiler would keep it
// in registers all that while, and spill others; from the cache it comes back for less.
#include <map>

#include "codegen/ir/passes.h"

namespace latjit::ir {
namespace {

class Reloads {
 public:
  Reloads(Function& function, int zeroArgument)
      : function_(function), zeroArgument_(zeroArgument) {}

  void renew(Region& region) {
    for (const int id : region.body) {
      if (function_[id].op == Op::Load && function_[id].readOnly) loads_[id] = {id, clock_};
      if (function_[id].op != Op::Extract && isFloat(function_[id].type)) {
        for (std::size_t k = 0; k < function_[id].in.size(); ++k) {
          const int fresh = freshWord(function_[id].in[k]);
          function_.instructions[id].in[k] = fresh;
        }
        ++clock_;
      }
      body_.push_back(id);
    }
    region.body = std::move(body_);
  }

 private:
  /// About three products of colour matrices.
  static constexpr int kLongestWait = 300;

  struct Latest {
    int load;
    int lastUse;
    int repeats = 0;
    std::map<int, int> words{};  // of a repeated load, by the first one's
  };

  int append(const Instruction& instruction) {
    return body_.emplace_back(function_.add(instruction));
  }

  /// The same address, behind additions of a zero that the compiler cannot see.
  int disguised(int pointer, int times) {
    if (times == 0) return pointer;
    if (const auto known = pointers_.find({pointer, times}); known != pointers_.end())
      return known->second;
    if (zero_ == kNone) {
      const int place =
          function_.add({.op = Op::Constant, .type = Type::I32, .imm = zeroArgument_});
      zero_ = append(Instruction{.op = Op::Argument, .type = Type::I64}.of(place));
    }
    const Instruction sum = Instruction{.op = Op::Offset, .type = Type::Pointer}.of(
        disguised(pointer, times - 1), zero_);
    return pointers_[{pointer, times}] = append(sum);
  }

  int freshWord(int word) {
    if (word == kNone) return word;
    const bool extracted = function_[word].op == Op::Extract;
    const auto found = loads_.find(extracted ? function_[word].in[0] : word);
    if (found == loads_.end()) return word;
    auto& [first, latest] = *found;
    if (clock_ - latest.lastUse > kLongestWait) {
      const int pointer = disguised(function_[first].in[0], ++latest.repeats);
      latest.load = append(function_[first].of(pointer));
      latest.words.clear();
    }
    latest.lastUse = clock_;
    if (!extracted) return latest.load;
    if (latest.repeats == 0) return word;
    if (!latest.words.contains(word)) latest.words[word] = append(function_[word].of(latest.load));
    return latest.words[word];
  }

  Function& function_;
  int zeroArgument_;
  int zero_ = kNone;
  int clock_ = 0;  // counts floating-point instructions
  std::map<int, Latest> loads_;
  std::map<std::pair<int, int>, int> pointers_;
  std::vector<int> body_;
};

}  // namespace

void reloadAfterLongWaits(Function& function, int zeroArgument) {
  for (Region& region : function.regions) Reloads(function, zeroArgument).renew(region);
  removeDeadCode(function);
}

}  // namespace latjit::ir
