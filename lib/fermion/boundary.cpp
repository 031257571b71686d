#include <fmt/format.h>
#include <latjit/fermion/boundary.h>
#include <latjit/gauge/observables.h>

#include <cmath>
#include <numbers>

namespace latjit {

std::optional<AnyExpr> boundaryPhase(const Geometry& geometry, const FermionBoundary& boundary,
                                     int mu, int length, double scale) {
  const int extent = geometry.extents()[mu];
  const int factor = boundary.factors[mu];
  const double angle = length * std::numbers::pi * boundary.twistsByPi[mu] / extent;
  if (!std::isfinite(angle) || !std::isfinite(scale)) {
    throw Error(fmt::format("the twist and scale of direction {} must be finite, not {} and {}", mu,
                            boundary.twistsByPi[mu], scale));
  }
  if (factor == 1 && angle == 0 && scale == 1) return {};
  const auto number = [&](double size) -> AnyExpr {
    if (angle == 0) return formulaOf<LatticeReal>(size);
    return formulaOf<LatticeComplex>(size * cmplx(std::cos(angle), std::sin(angle)));
  };
  AnyExpr phase = number(scale);
  for (int crossings = 1; factor != 1 && (crossings - 1) * extent < length; ++crossings) {
    const auto crosses = latticeCoordinate(geometry, mu) >= crossings * extent - length;
    phase = where(crosses, number(scale * std::pow(factor, crossings)), phase);
  }
  return phase;
}

AnyGaugeField withBoundary(const AnyGaugeField& u, const FermionBoundary& boundary,
                           const std::array<double, Nd>& scales) {
  const Geometry geometry = geometryOf(u);
  AnyGaugeField links = withFrozenLinks(u, boundary.ends);
  for (int mu = 0; mu < Nd; ++mu) {
    if (const auto phase = boundaryPhase(geometry, boundary, mu, 1, scales[mu]))
      links[mu] = *phase * links[mu];
  }
  return links;
}

QuarkLinks::QuarkLinks(const AnyGaugeField& u, const FermionBoundary& boundary)
    : fields_(std::make_shared<const AnyGaugeField>(withFrozenLinks(u, boundary.ends))),
      boundary_(boundary) {}

std::optional<AnyExpr> QuarkLinks::boundaryTerm() const {
  const GaugeBoundary& ends = boundary_.ends;
  if (boundary_.cF == 1) return {};
  if (ends.periodic() || !std::isfinite(boundary_.cF)) {
    throw Error(fmt::format("cF must be finite, and 1 unless the lattice has ends, but it is {}",
                            boundary_.cF));
  }
  const Geometry geometry = fields()[0].geometry();
  const auto on = [&](int slice) {
    return where(latticeCoordinate(geometry, ends.direction) == slice,
                 formulaOf<LatticeReal>(boundary_.cF - 1), zero);
  };
  return on(ends.depth) + on(geometry.extents()[ends.direction] - 1 - ends.depth);
}

AnyGaugeField QuarkLinks::fieldsForLoops() const {
  FermionBoundary sizes;
  for (int mu = 0; mu < Nd; ++mu) sizes.factors[mu] = std::abs(boundary_.factors[mu]);
  return withBoundary(*fields_, sizes, scales_);
}

AnyExpr QuarkLinks::link(int mu) const { return extended_ ? lifted_[mu] : AnyExpr(fields()[mu]); }

std::optional<AnyExpr> QuarkLinks::phase(int mu) const {
  detail::checkIndex("direction", mu, Nd);
  return boundaryPhase(extended_.value_or(fields()[mu].geometry()), boundary_, mu, 1, scales_[mu]);
}

AnyExpr QuarkLinks::forward(const AnyExpr& psi, int mu) const {
  const std::optional<AnyExpr> factor = phase(mu);
  const AnyExpr ahead = shift(psi, FORWARD, mu);
  return link(mu) * (factor ? *factor * ahead : ahead);
}

AnyExpr QuarkLinks::backward(const AnyExpr& psi, int mu) const {
  const std::optional<AnyExpr> factor = phase(mu);
  return shift(adj(link(mu)) * (factor ? conj(*factor) * psi : psi), BACKWARD, mu);
}

QuarkLinks QuarkLinks::onLayers(int layers) const {
  QuarkLinks links = *this;
  links.extended_ = fields()[0].geometry().extended(layers);
  links.lifted_.clear();
  for (int mu = 0; mu < Nd; ++mu) links.lifted_.emplace_back(lift(fields()[mu], *links.extended_));
  return links;
}

QuarkLinks QuarkLinks::weighted(const std::array<double, Nd>& scales) const {
  QuarkLinks links = *this;
  for (int mu = 0; mu < Nd; ++mu) links.scales_[mu] *= scales[mu];
  return links;
}

}  // namespace latjit
