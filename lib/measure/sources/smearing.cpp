#include <latjit/measure/smearing.h>
#include <latjit/operation.h>
#include <latjit/progress.h>

#include <cmath>
#include <optional>

#include "../site.h"

namespace latjit {
namespace {

/// K x
template <class Field>
Expr<typename Field::Site> neighbourSum(const GaugeField& u, const Field& x, int excluded) {
  std::optional<Expr<typename Field::Site>> total;
  for (int mu = 0; mu < Nd; ++mu) {
    if (mu == excluded) continue;
    const auto both = u[mu] * shift(x, FORWARD, mu) + shift(adj(u[mu]) * x, BACKWARD, mu);
    total = total ? *total + both : both;
  }
  return *total;
}

}  // namespace

template <class Field>
Field smearQuark(const GaugeField& u, const Field& field, const QuarkSmearing& smearing) {
  const auto [kind, width, steps, excluded] = smearing;
  if (steps < 0 || !std::isfinite(width)) {
    throw Error(fmt::format(
        "quark smearing needs a finite width and 0 or more steps, not {} and {}", width, steps));
  }
  Field x = field;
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

template LatticeColorVector smearQuark(const GaugeField&, const LatticeColorVector&,
                                       const QuarkSmearing&);
template LatticeColorMatrix smearQuark(const GaugeField&, const LatticeColorMatrix&,
                                       const QuarkSmearing&);
template LatticeFermion smearQuark(const GaugeField&, const LatticeFermion&, const QuarkSmearing&);
template LatticePropagator smearQuark(const GaugeField&, const LatticePropagator&,
                                      const QuarkSmearing&);

LatticePropagator shapeSink(const GaugeField& u, const LatticePropagator& s,
                            const QuarkShape& shape) {
  if (shape.smearFirst) {
    return displaceQuark(u, smearQuark(u, s, shape.smearing), shape.displacement);
  }
  return smearQuark(u, displaceQuark(u, s, shape.displacement), shape.smearing);
}

LatticePropagator shapeSource(const GaugeField& u, const LatticePropagator& s, QuarkShape shape) {
  shape.displacement.length = -shape.displacement.length;
  return shapeSink(u, s, shape);
}

LatticePropagator wallSink(const LatticePropagator& s, int decayDirection) {
  detail::checkDirection("the decay direction", decayDirection);
  const Set slices = slicesAlong(decayDirection, s.geometry());
  const multi1d<Propagator> sums = sumMulti(s, slices);
  LatticePropagator wall(s.geometry());
  for (int t = 0; t < slices.numSubsets(); ++t) wall[slices[t]] = sums[t];
  return wall;
}

}  // namespace latjit
