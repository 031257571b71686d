// Between a geometry and one that `coarsened` or `extended` made of it. Each operation is the
// other's adjoint. The layers above a site are its block in the extended geometry, which is the
// fine one.
#pragma once

#include <latjit/detail/relations.h>
#include <latjit/dsl/subset.h>

namespace latjit {

/// At each site of `fine`, the value of x at the coarse site whose block holds it.
template <LatticeValue X>
auto lift(const X& x, const Geometry& fine) {
  return Expr<typename X::Site>(lifted(x.node(), geometryOfOperands(x.node()), fine));
}

/// At each site of `coarse`, the sum of x over those sites of its block that are in the subset. It
/// is taken in the precision of x, with the first direction fastest.
template <LatticeValue X>
auto fold(const X& x, const Geometry& coarse, const Subset& sites = all) {
  return Expr<typename X::Site>(
      folded(x.node(), geometryOfOperands(x.node()), coarse, sites.selection()));
}

}  // namespace latjit
