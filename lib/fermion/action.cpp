#include <latjit/fermion/action.h>
#include <latjit/gauge/gauge_fixing.h>
#include <latjit/gauge/observables.h>
#include <latjit/operation.h>
#include <latjit/solver/storage.h>

#include "ends.h"

namespace latjit {
namespace {

/// Any action is gauge covariant, so g M g^dagger is its formulas on the transformed links.
std::optional<Stencil::Rotated> inTemporalGauge(const FermionAction& action,
                                                const AnyGaugeField& u) {
  constexpr int kTime = Nd - 1;
  if (u.group().fundamental(action.type).colour.size != u.group().colours())
    return {};  // a doublet
  const AnyField g = reunitarised(fixAxialGauge(u, kTime).rotation);
  if (!isfinite(g)) return {};  // a link is singular
  const QuarkLinks links(gaugeTransformed(u, g), action.boundary);
  Stencil stencil = detail::stencilWithinEnds(action, links);
  const Geometry geometry = g.geometry();
  const auto last = latticeCoordinate(geometry, kTime) == geometry.extents()[kTime] - 1;
  stencil.hints.push_back({.field = links.fields()[kTime].node(), .notUnit = last.node()});
  return Stencil::Rotated{stencil, g};
}

Stencil stencilOn(const FermionAction& action, const QuarkLinks& links) {
  if (!action.formulas) throw Error("a quark action has an empty function as its formulas");
  const GaugeBoundary& ends = action.boundary.ends;
  Stencil stencil = detail::stencilWithinEnds(action, links);
  // Frozen links keep their values in no other gauge, unless those are 0.
  if (stencil.hints.empty() && links.fields().size() == Nd && action.layers == 0 &&
      (ends.periodic() || ends.open()))
    stencil.inTemporalGauge = [action, links] { return inTemporalGauge(action, links.fields()); };
  return stencil;
}

/// The formula in that type, on the sites that x holds.
AnyField evaluatedAs(SiteType wanted, const AnyField& x,
                     const std::function<AnyExpr(const AnyExpr&)>& formula) {
  const AnyExpr value = formula ? formula(x) : AnyExpr(x);
  AnyField result(wanted, geometryOfOperands(value.node()), Subset(heldSites(x.node())));
  result = value;
  return result;
}

}  // namespace

QuarkLinks linksOf(const FermionAction& action, const AnyGaugeField& u) {
  const QuarkLinks links(
      action.smearing ? action.smearing(withFrozenLinks(u, action.boundary.ends)) : u,
      action.boundary);
  return action.layers == 0 ? links : links.onLayers(action.layers);
}

Stencil stencilOf(const FermionAction& action, const AnyGaugeField& u) {
  return stencilOn(action, linksOf(action, u));
}

System fermionSystem(const AnyGaugeField& u, const FermionAction& action, Preconditioning form,
                     SiteType type) {
  const Operation operation("quark operator");
  const SiteType own = u.group().fundamental(action.type);
  if (type.withWord(own.word) != own || !isFloat(type.word)) {
    throw Error("an action for a " + nameOf(own) + " was asked to act on a " + nameOf(type) +
                ": name its own type of field");
  }
  const Geometry geometry = u.size() > Nd ? u[0].geometry() : geometryOf(u);
  const Space space{action.layers == 0 ? geometry : geometry.extended(action.layers), all, own};
  const QuarkLinks links = linksOf(action, u);
  System system = detail::systemWithinEnds(stencilSystem(stencilOn(action, links), space, form),
                                           action.boundary.ends);
  if (type != own) {
    const Operator exact = system.op;
    const auto narrowed = [](const Operator& n) {
      return StoredForms(n).in({Precision::Single, 18});
    };
    system.op =
        exact.factor ? normalOperator(narrowed(*exact.factor), exact.shift) : narrowed(exact);
  }
  if (type == own && !action.sourceIn && !action.sourceOnLayers && !action.solutionOut)
    return system;

  const auto entered = [action, own, links](const AnyField& b) {
    const GaugeBoundary& ends = action.boundary.ends;
    const bool hops = action.sourceOnLayers && !ends.periodic();  // perhaps out of the ends
    return evaluatedAs(own, hops ? detail::interiorSource(ends, b) : b, [&](const AnyExpr& given) {
      AnyExpr source = action.sourceIn ? action.sourceIn(given) : given;
      if (!action.sourceOnLayers) return source;
      return action.sourceOnLayers(links, inPrecisionOf(own, source));
    });
  };
  return {system.op,
          [=](const AnyField& b) { return evaluatedAs(type, system.prepare(entered(b)), {}); },
          [=](const AnyField& y, const AnyField& b) {
            const AnyField x = system.reconstruct(evaluatedAs(own, y, {}), entered(b));
            return evaluatedAs(type, x, action.solutionOut);
          }};
}

}  // namespace latjit
