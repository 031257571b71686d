#include <latjit/measure/smearing.h>
#include <latjit/operation.h>
#include <latjit/progress.h>

#include <cmath>
#include <numbers>
#include <optional>

#include "../site.h"

namespace latjit {
namespace {

/// K x
AnyExpr neighbourSum(const AnyGaugeField& u, const AnyField& x, int excluded) {
  std::optional<AnyExpr> total;
  for (int mu = 0; mu < Nd; ++mu) {
    if (mu == excluded) continue;
    const auto both = u[mu] * shift(x, FORWARD, mu) + shift(adj(u[mu]) * x, BACKWARD, mu);
    total = total ? *total + both : both;
  }
  return *total;
}

AnyGaugeField withMomentum(AnyGaugeField u, const std::array<double, Nd>& momentum) {
  for (int mu = 0; mu < Nd; ++mu) {
    if (momentum[mu] == 0) continue;
    const double angle = -2 * std::numbers::pi * momentum[mu] / geometryOf(u).extents()[mu];
    u[mu] = cmplx(Real(std::cos(angle)), Real(std::sin(angle))) * u[mu];
  }
  return u;
}

/// A propagator of more than three colours is too large for a kernel's arguments, so it goes by
/// spins.
void fillWith(AnyField& field, const Subset& sites, SiteType type, const double* words) {
  if (!type.spin.matrix() || type.colour.size <= Nc) {
    field[sites] = AnyExpr(hostValue(type, words));
    return;
  }
  for (int i = 0; i < type.spin.count(); ++i) {
    const AnyExpr block(hostValue(type.withSpin({}), words + i * type.blockWords()));
    pokeSpin(field[sites], block, i / type.spin.size, i % type.spin.size);
  }
}

}  // namespace

AnyField smearQuark(const AnyGaugeField& links, const AnyField& field,
                    const QuarkSmearing& smearing) {
  const auto [kind, width, steps, excluded, momentum] = smearing;
  if (steps < 0 || !std::isfinite(width)) {
    throw Error(fmt::format(
        "quark smearing needs a finite width and 0 or more steps, not {} and {}", width, steps));
  }
  const AnyGaugeField u = withMomentum(links, momentum);
  AnyField x = field;
  Progress progress("quark smearing", steps);
  for (int step = 0; step < steps; ++step) {
    const Operation operation("quark smearing step");
    if (kind == QuarkSmearing::Kind::Jacobi) {
      x = field + width * neighbourSum(u, x, excluded);
    } else {
      const double hopping = width * width / (4.0 * steps);
      const int neighbours = 2 * (excluded < Nd ? Nd - 1 : Nd);
      x = (1 - neighbours * hopping) * x + hopping * neighbourSum(u, x, excluded);
    }
    progress.advance();
  }
  return x;
}

AnyField shapeSink(const AnyGaugeField& u, const AnyField& s, const QuarkShape& shape) {
  if (shape.smearFirst) {
    return displaceQuark(u, smearQuark(u, s, shape.smearing), shape.displacement);
  }
  return smearQuark(u, displaceQuark(u, s, shape.displacement), shape.smearing);
}

AnyField shapeSource(const AnyGaugeField& u, const AnyField& s, QuarkShape shape) {
  shape.displacement.length = -shape.displacement.length;
  return shapeSink(u, s, shape);
}

AnyField wallSink(const AnyField& s, int decayDirection) {
  detail::checkDirection("the decay direction", decayDirection);
  const Set slices = slicesAlong(decayDirection, s.geometry());
  const detail::Ref sums =
      reduce(detail::Reduction::SumEachSubset, s.node(), slices[0].selection(), false);
  const SiteType sumType = s.type().withWord(detail::Word::F64);
  const double* words = resultOf(sums).data();
  AnyField wall(s.type(), s.geometry());
  for (int t = 0; t < slices.numSubsets(); ++t, words += sumType.words())
    fillWith(wall, slices[t], sumType, words);
  return wall;
}

}  // namespace latjit
