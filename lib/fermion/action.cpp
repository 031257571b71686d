#include <latjit/fermion/action.h>
#include <latjit/gauge/gauge_fixing.h>
#include <latjit/gauge/observables.h>
#include <latjit/gauge/su3.h>
#include <latjit/operation.h>
#include <latjit/solver/storage.h>

#include "ends.h"

namespace latjit {
namespace {

/// Any action is gauge covariant, so g M g^dagger is its formulas on the transformed links.
std::optional<Stencil::Rotated> inTemporalGauge(const FermionAction& action, const GaugeField& u) {
  constexpr int kTime = Nd - 1;
  if (action.type.colour.size != typeOfNode(u[0].node()).colour.size) return {};  // a doublet
  const LatticeColorMatrix g = reunitarised(fixAxialGauge(u, kTime).rotation);
  if (!isfinite(g)) return {};  // a link is singular
  const QuarkLinks links(gaugeTransformed(u, g), action.boundary);
  Stencil stencil = detail::stencilWithinEnds(action, links);
  const Geometry geometry = g.geometry();
  const auto last = latticeCoordinate(geometry, kTime) == geometry.extents()[kTime] - 1;
  stencil.hints.push_back({.field = links.fields()[kTime].node(), .notUnit = last.node()});
  return Stencil::Rotated{stencil, g};
}

}  // namespace

Stencil stencilOf(const FermionAction& action, const GaugeField& u) {
  if (!action.formulas) throw Error("a quark action has an empty function as its formulas");
  const GaugeBoundary& ends = action.boundary.ends;
  const QuarkLinks links(action.smearing ? action.smearing(withFrozenLinks(u, ends)) : u,
                         action.boundary);
  Stencil stencil = detail::stencilWithinEnds(action, links);
  // Frozen links keep their values in no other gauge, unless those are 0.
  if (stencil.hints.empty() && links.fields().size() == Nd && (ends.periodic() || ends.open()))
    stencil.inTemporalGauge = [action, links] { return inTemporalGauge(action, links.fields()); };
  return stencil;
}

System fermionSystem(const GaugeField& u, const FermionAction& action, Preconditioning form,
                     SiteType type) {
  const Operation operation("quark operator");
  if (type.withWord(action.type.word) != action.type || !isFloat(type.word)) {
    throw Error("an action for a " + nameOf(action.type) + " was asked to act on a " +
                nameOf(type) + ": name its own type of field");
  }
  const Space space{u.size() > Nd ? u[0].geometry() : geometryOf(u), all, action.type};
  System system = detail::systemWithinEnds(stencilSystem(stencilOf(action, u), space, form),
                                           action.boundary.ends);
  if (type != action.type) {
    const Operator exact = system.op;
    const auto narrowed = [](const Operator& n) {
      return StoredForms(n).in({Precision::Single, 18});
    };
    system.op =
        exact.factor ? normalOperator(narrowed(*exact.factor), exact.shift) : narrowed(exact);
  }
  if (type == action.type && !action.sourceIn && !action.solutionOut) return system;

  const auto as = [](SiteType wanted, const AnyField& x,
                     const std::function<AnyExpr(const AnyExpr&)>& formula) {
    AnyField result(wanted, x.geometry(), Subset(heldSites(x.node())));
    result = formula ? formula(x) : AnyExpr(x);
    return result;
  };
  return {system.op,
          [=](const AnyField& b) {
            return as(type, system.prepare(as(action.type, b, action.sourceIn)), {});
          },
          [=](const AnyField& y, const AnyField& b) {
            return as(
                type,
                system.reconstruct(as(action.type, y, {}), as(action.type, b, action.sourceIn)),
                action.solutionOut);
          }};
}

}  // namespace latjit
