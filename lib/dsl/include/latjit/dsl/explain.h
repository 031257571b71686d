// What a formula costs, and the code that it becomes.
#pragma once

#include <latjit/dsl/operand.h>

#include <iosfwd>

namespace latjit {
namespace detail {

std::ostream& standardOutput();
void explainAssignment(const Ref& value, std::ostream& out);

}  // namespace detail

/// Prints each kernel that assigning `x` to a new field would run: its formula, its flops and bytes
/// a site, and its source for the back end of x's geometry. Nothing is compiled or launched, except
/// that inside `fuse` the statements so far run first.
template <LatticeValue X>
void explain(const X& x, std::ostream& out = detail::standardOutput()) {
  detail::explainAssignment(x.node(), out);
}

}  // namespace latjit
