// A formula in which some fields are variables, kept in a form that is quick to fill in.
#pragma once

#include <latjit/detail/rewriting.h>

#include <vector>

namespace latjit::detail {

class Pattern {
 public:
  Pattern(const Ref& formula, const std::vector<Ref>& variables);

  /// The formula with these in the variables' places. Parts without a variable are shared.
  Ref operator()(std::vector<Ref> values) const;
  /// Formulas that differ only in their fields' values and their host values have the same.
  std::size_t shape() const { return shape_; }

 private:
  /// Operands are counted through the variables and then the steps.
  struct Step {
    Ref node;  // as it is, if it has no operands here
    std::array<int, 3> operands{-1, -1, -1};
  };

  std::vector<Step> steps_;
  int root_ = 0;
  std::size_t shape_ = 0;
};

/// Adds a number to a hash.
inline std::size_t mixed(std::size_t hash, std::size_t number) {
  return (hash ^ number) * 0x9e3779b97f4a7c15 + (hash >> 32);
}

}  // namespace latjit::detail
