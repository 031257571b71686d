#include "ends.h"

#include <fmt/format.h>
#include <latjit/detail/relations.h>

namespace latjit::detail {
namespace {

/// On the geometry of x, which may have a fifth direction.
SiteMask interiorOf(const GaugeBoundary& ends, const AnyExpr& x) {
  return interiorSites(ends, geometryOfOperands(x.node()));
}

AnyExpr interiorPart(const GaugeBoundary& ends, const AnyExpr& x) {
  return where(interiorOf(ends, x), x, zero);
}

Stencil confined(Stencil m, const GaugeBoundary& ends) {
  if (m.hop) {
    m.hop = [hop = m.hop, ends](const AnyExpr& x, Dagger dagger) {
      return interiorPart(ends, hop(interiorPart(ends, x), dagger));
    };
  }
  for (LinearFormula* part : {&m.diagonal, &m.inverseDiagonal}) {
    if (!*part || m.mass) continue;  // a declared mass is a constant there too
    *part = [formula = *part, ends](const AnyExpr& x, Dagger dagger) -> AnyExpr {
      return where(interiorOf(ends, x), formula(x, dagger), x);
    };
  }
  m.support = [ends](const AnyExpr& x) { return interiorPart(ends, x); };
  return m;
}

}  // namespace

Stencil stencilWithinEnds(const FermionAction& action, const QuarkLinks& links) {
  const GaugeBoundary& ends = action.boundary.ends;
  if (links.boundaryTerm() && !action.addsBoundaryTerm) {
    throw Error(fmt::format("this quark action has no boundary term, but cF is {}: leave it 1",
                            action.boundary.cF));
  }
  Stencil whole = action.formulas(links);
  if (ends.periodic()) return whole;
  Stencil m = confined(whole, ends);
  if (!whole.store) return m;
  m.store = [whole, ends](Stencil& stored, Preconditioning form) {
    Stencil made = whole;
    whole.store(made, form);
    made = confined(made, ends);
    for (const auto part : {&Stencil::hop, &Stencil::diagonal, &Stencil::inverseDiagonal})
      stored.*part = made.*part;
  };
  return m;
}

AnyField interiorSource(const GaugeBoundary& ends, const AnyField& b) {
  AnyField inside = b;
  inside = interiorPart(ends, b);
  const Subset held(heldSites(b.node()));
  for (const int member : b.members() == 0 ? std::vector{-1} : b.active()) {
    const auto vanishes = [&](const AnyField& x) {
      return toBool((member < 0 ? norm2(x, held) : norm2(x[member], held)) == 0);
    };
    if (!vanishes(inside) || vanishes(b)) continue;
    throw Error(fmt::format(
        "a source lies wholly on the ends of the lattice, where quarks with {} vanish: put it on a "
        "slice from {} to {}",
        nameOf(ends), ends.depth, b.geometry().extents()[ends.direction] - 1 - ends.depth));
  }
  return inside;
}

System systemWithinEnds(System system, const GaugeBoundary& ends) {
  if (ends.periodic()) return system;
  system.prepare = [prepare = system.prepare, ends](const AnyField& b) {
    return prepare(interiorSource(ends, b));
  };
  system.reconstruct = [reconstruct = system.reconstruct, ends](const AnyField& y,
                                                                const AnyField& b) {
    AnyField x = reconstruct(y, b);
    x = interiorPart(ends, x);
    return x;
  };
  return system;
}

}  // namespace latjit::detail
