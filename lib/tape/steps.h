// What a tape has recorded. Each value that a field had is a *version*: a field of the tape's own,
// which formulas name at once, but which gets its contents only when something needs them.
#pragma once

#include <latjit/tape.h>

#include <unordered_set>
#include <utility>

#include "formulas.h"
#include "runtime/graph/observer.h"
#include "runtime/graph/selections.h"

namespace latjit::detail::tape {

/// A watched field, an assignment, a sum, or a function with a written rule.
struct Step {
  Refs results{};  // versions; a sum has none
  Ref formula{};   // over versions and constants, as it was written
  Ref normal{};
  Selection sites{};
  Ref previous{};  // gives the other sites their values
  Refs inputs{};   // of the rule
  WrittenRule rule{};

  std::vector<int> reads{};  // earlier steps
  bool active = true;        // it has a derivative; else it is a constant stencil
  bool fused = false;        // it was in a `fuse` block, and runs in one with such neighbours
  bool knownToFit = false;   // its packing, as the code that made the statement said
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
  /// Returns its number.
  int append(Step step);
  int size() const { return static_cast<int>(steps_.size()); }
  Step& operator[](int number) { return steps_[number]; }

  /// The step that made a version, and kAbsent for any other node.
  int numberOf(const Term* node) const;
  bool isActive(const Term* field) const;
  Marks active(const Nodes& nodes) const;

  /// Gives contents to the versions in these formulas. Of those that it computes on the way, it
  /// keeps the ones that the reverse pass will need, and the ones in `alsoKept`.
  void compute(const Refs& formulas, const std::unordered_set<int>& alsoKept = {});
  /// Frees a step's values, which can be computed again.
  void drop(int number);

  /// The reverse pass has come to this step.
  void reverseTo(int number) { cursor_ = number; }
  /// Forgets the steps that the reverse pass has left behind and whose values nothing refers to.
  void forgetUnused();

 private:
  void markNeededValues(const Nodes& nodes);
  bool keeps(const Step& step) const;

  std::vector<Step> steps_;
  std::unordered_map<const Term*, int> numbers_;
  int cursor_ = kAbsent;
};

/// The nodes that depend smoothly on an active field.
Marks activeAmong(const Nodes& nodes, const std::function<bool(const Term* field)>& isActive);

}  // namespace latjit::detail::tape
