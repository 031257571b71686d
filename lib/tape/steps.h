// What a tape has recorded. Each value that a field had is a *version*: a name that formulas use at
// once, but whose slot gets a value only when something needs it.
#pragma once

#include <map>
#include <set>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "nodes.h"
#include "numbering.h"
#include "runtime/graph/observer.h"

namespace latjit::detail::tape {

/// A watched field, an assignment, a sum, or a function with a written rule.
struct Step {
  bool hasRule() const { return instruction.rule != kAbsent; }
  bool watches() const { return !hasRule() && formula.get() == nullptr; }

  Refs results{};  // versions; a sum has none
  Ref formula{};   // over versions and constants, as it was written
  /// The rule's; or for an assignment to a subset, the version that the other sites keep.
  Refs inputs{};
  Parities parities = kBothParities;
  Ref guard{};        // if its sites are not all those of the parities
  double weight = 1;  // of a sum
  Instruction instruction{};
  FlatFormula flatGuard{};

  std::vector<int> reads{};  // earlier steps
  bool active = true;        // it has a derivative; else it is a constant stencil
  bool fused = false;        // it was in a `fuse` block, and runs in one with such neighbours
  bool computed = false;
  bool needed = false;  // the reverse pass is expected to read its value
  /// The steps of the innermost checkpoint outside which its value is not kept.
  int scopeBegin = 0;
  int scopeEnd = 0;
};

/// While it lives, statements go straight to the runtime.
class Unobserved {
 public:
  Unobserved() {
    separateMovedFields();
    hidden_ = std::exchange(observer, nullptr);
  }
  Unobserved(const Unobserved&) = delete;
  Unobserved& operator=(const Unobserved&) = delete;
  ~Unobserved() { observer = hidden_; }

 private:
  Observer* hidden_ = nullptr;
};

class Steps {
 public:
  /// One that evaluates a formula on these sites, as yet without a result.
  Step stepFor(const Ref& formula, const Selection& sites, const Geometry& geometry);
  /// Completes its instruction with the slots of its inputs and results.
  void append(Step step);
  int size() const { return static_cast<int>(steps_.size()); }
  Step& operator[](int number) { return steps_[number]; }

  /// The step that made a version, and kAbsent for any other node.
  int numberOf(const Term* node) const;
  bool isActive(const Term* field) const;
  Marks active(const Nodes& nodes) const;

  /// Gives values to the versions in these formulas. Of those that it computes on the way, it
  /// keeps the ones that the reverse pass will need, and the ones in `alsoKept`.
  void compute(const Refs& formulas, const std::unordered_set<int>& alsoKept = {});
  /// Computes the needed steps among these, in kernels that they share with no others.
  void computeApart(int begin, int end);
  /// Frees a step's values, which can be computed again.
  void drop(int number);

  /// From now on instructions are appended to this list instead of being run.
  void divertTo(std::vector<Instruction>* list) { diverted_ = list; }
  /// The reverse pass has come to this step.
  void reverseTo(int number) { cursor_ = number; }

  /// Of all that the reverse pass can learn from this object.
  Description description() const;

  Numbering numbering;
  std::set<int> checkpointBegins;
  /// By their ends, the beginnings of the checkpoints that are computed apart.
  std::map<int, int> largeCheckpoints;

 private:
  void perform(const Instruction& instruction);
  void markNeededValues(const Nodes& nodes);
  bool keeps(const Step& step) const;

  std::vector<Step> steps_;
  std::unordered_map<const Term*, int> numbers_;
  std::vector<Instruction>* diverted_ = nullptr;
  int cursor_ = kAbsent;
};

/// The nodes that depend smoothly on an active field.
Marks activeAmong(const Nodes& nodes, const std::function<bool(const Term* field)>& isActive);

}  // namespace latjit::detail::tape
