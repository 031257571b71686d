#include <fmt/format.h>
#include <latjit/fermion/boundary.h>
#include <latjit/gauge/observables.h>

#include <cmath>
#include <numbers>

namespace latjit {

GaugeField withBoundary(const GaugeField& u, const FermionBoundary& boundary,
                        const std::array<double, Nd>& scales) {
  const Geometry geometry = geometryOf(u);
  GaugeField links = u;
  for (int mu = 0; mu < Nd; ++mu) {
    const int extent = geometry.extents()[mu];
    const double angle = std::numbers::pi * boundary.twistsByPi[mu] / extent;
    if (!std::isfinite(angle) || !std::isfinite(scales[mu])) {
      throw Error(fmt::format("the twist and scale of direction {} must be finite, not {} and {}",
                              mu, boundary.twistsByPi[mu], scales[mu]));
    }
    if (boundary.factors[mu] == 1 && angle == 0 && scales[mu] == 1) continue;
    const Complex inside = scales[mu] * cmplx(Real(std::cos(angle)), Real(std::sin(angle)));
    const auto crosses = latticeCoordinate(geometry, mu) == extent - 1;
    links[mu] = where(crosses, boundary.factors[mu] * inside, inside) * u[mu];
  }
  return links;
}

}  // namespace latjit
