#include <fmt/format.h>
#include <latjit/detail/device_graph.h>
#include <latjit/gauge/observables.h>

#include "../paths.h"

namespace latjit {
namespace {

using detail::LinkStep;

/// <tr m> / N
std::complex<double> meanTrace(const AnyField& m) {
  const Complex mean =
      sum(formulaOf<LatticeComplex>(trace(m))) / (m.type().colour.size * m.geometry().volume());
  return {toDouble(real(mean)), toDouble(imag(mean))};
}

/// The link that leaves x by this step.
AnyExpr link(const AnyGaugeField& u, LinkStep step) {
  if (step.sign == FORWARD) return u[step.mu];
  return shift(adj(u[step.mu]), BACKWARD, step.mu);
}

/// The plaquette that leaves x by the step a and then turns to b.
AnyExpr leaf(const AnyGaugeField& u, LinkStep a, LinkStep b) {
  AnyExpr path = link(u, -b);
  for (const LinkStep step : {-a, b, a}) path = link(u, step) * shift(path, step.sign, step.mu);
  return path;
}

void checkDirection(int mu) {
  if (mu < 0 || mu >= Nd) throw Error(fmt::format("direction {} is not one of 0, 1, 2 and 3", mu));
}

/// The part of the links along an open direction that exist.
double shareOfLinks(const GaugeBoundary& boundary, const Geometry& geometry) {
  checkBoundary(boundary, geometry.extents());
  return boundary.open() ? 1 - 1.0 / geometry.extents()[boundary.direction] : 1;
}

}  // namespace

Plaquettes plaquettes(const AnyGaugeField& u, const GaugeBoundary& boundary) {
  const Geometry geometry = geometryOf(u);
  const double traces = static_cast<double>(u.group().colours() * geometry.volume()) *
                        shareOfLinks(boundary, geometry);
  Plaquettes result;
  for (std::size_t i = 0; i < kPlanes.size(); ++i) {
    const auto [mu, nu] = kPlanes[i];
    const AnyField up = transported(u, LinkStep{FORWARD, nu}, u[mu]);
    AnyField across = transported(u, LinkStep{FORWARD, mu}, u[nu]);
    if (boundary.open() && mu != boundary.direction && nu != boundary.direction)
      across *= *loopWeight(openBoundary(1, boundary.direction), geometry, 0, true);
    const Real total = innerProductReal(up, across);
    result.planes[i] = toDouble(total) / traces;
    (nu == Nd - 1 ? result.temporal : result.spatial) += result.planes[i];
  }
  result.spatial /= 3;
  result.temporal /= 3;
  result.mean = (result.spatial + result.temporal) / 2;
  return result;
}

LatticeReal plaquetteDensity(const AnyGaugeField& u, int mu, int nu) {
  checkDirection(mu);
  checkDirection(nu);
  const AnyField up = transported(u, LinkStep{FORWARD, nu}, u[mu]);
  const AnyField across = transported(u, LinkStep{FORWARD, mu}, u[nu]);
  return 1 - formulaOf<LatticeReal>(localInnerProductReal(up, across)) / u.group().colours();
}

double linkTrace(const AnyGaugeField& u, const GaugeBoundary& boundary) {
  const double directions = Nd - 1 + shareOfLinks(boundary, geometryOf(u));
  double total = 0;
  for (const AnyField& link : u) total += meanTrace(link).real();
  return total / directions;
}

std::complex<double> polyakovLoop(const AnyGaugeField& u, int mu) {
  checkDirection(mu);
  const int extent = geometryOf(u).extents()[mu];
  const detail::Undeferred undeferred;  // or the kernels would depend on the extent
  AnyField line = u[mu];
  for (int length = 1; length < extent; ++length)
    line = transported(u, LinkStep{FORWARD, mu}, line);
  return meanTrace(line);
}

GaugeObservables gaugeObservables(const AnyGaugeField& u, const GaugeBoundary& boundary) {
  GaugeObservables result{plaquettes(u, boundary), linkTrace(u, boundary)};
  for (int mu = 0; mu < Nd; ++mu) result.polyakovLoops[mu] = polyakovLoop(u, mu);
  return result;
}

AnyField fieldStrength(const AnyGaugeField& u, int mu, int nu) {
  checkDirection(mu);
  checkDirection(nu);
  const LinkStep a{FORWARD, mu};
  const LinkStep b{FORWARD, nu};
  const auto q = leaf(u, a, b) + leaf(u, b, -a) + leaf(u, -a, -b) + leaf(u, -b, a);
  return 0.125 * (q - adj(q));
}

}  // namespace latjit
