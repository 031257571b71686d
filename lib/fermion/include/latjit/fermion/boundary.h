// Boundary conditions of quarks, as phases on the links and as ends of the lattice.
#pragma once

#include <latjit/gauge/boundary.h>

#include <array>
#include <memory>
#include <optional>

namespace latjit {

/// Periodic as it stands.
struct FermionBoundary {
  /// Multiplies U_mu where x_mu = L_mu - 1: -1 is antiperiodic, and 0 cuts the link.
  std::array<int, Nd> factors{1, 1, 1, 1};
  /// Every U_mu is multiplied by exp(i pi twistsByPi[mu] / L_mu).
  std::array<double, Nd> twistsByPi{};
  /// Unless this is periodic, quarks see its frozen links, and vanish outside its `interiorSites`.
  GaugeBoundary ends{};
  /// cF - 1 is added to the diagonal on the two slices next to those ends.
  double cF = 1;
  /// Chroma's determinant of the clover term takes in the sites at the ends, which have no quarks.
  /// That is a local term of the gauge action there.
  bool determinantAtEnds = false;

  bool operator==(const FermionBoundary&) const = default;
};

/// The phase of a forward hop by `length` sites, times `scale`, at the site where it starts. It is
/// real unless there is a twist, and there is none if it is 1 everywhere.
std::optional<AnyExpr> boundaryPhase(const Geometry& geometry, const FermionBoundary& boundary,
                                     int mu, int length = 1, double scale = 1);

/// A copy of the links with the frozen values and the phases, and with U_mu multiplied by
/// scales[mu].
AnyGaugeField withBoundary(const AnyGaugeField& u, const FermionBoundary& boundary,
                           const std::array<double, Nd>& scales = {1, 1, 1, 1});

template <int N>
GaugeFieldN<N> withBoundary(const GaugeFieldN<N>& u, const FermionBoundary& boundary,
                            const std::array<double, Nd>& scales = {1, 1, 1, 1}) {
  return withBoundary(AnyGaugeField(u), boundary, scales);
}

/// Links as quarks see them. The phases stay apart from the matrices, so that those can be
/// compressed. Copies share the fields.
class QuarkLinks {
 public:
  QuarkLinks(const AnyGaugeField& u, const FermionBoundary& boundary);

  /// U_mu(x) psi(x + mu)
  AnyExpr forward(const AnyExpr& psi, int mu) const;
  /// U_mu(x - mu)^dagger psi(x - mu)
  AnyExpr backward(const AnyExpr& psi, int mu) const;
  /// The same with the hops of direction mu multiplied by scales[mu].
  QuarkLinks weighted(const std::array<double, Nd>& scales) const;
  /// The same for quarks on the geometry that is extended by so many layers.
  QuarkLinks onLayers(int layers) const;

  /// The real term that the boundary adds to the diagonal, if there is one.
  std::optional<AnyExpr> boundaryTerm() const;

  const AnyGaugeField& fields() const { return *fields_; }
  /// With the factors and scales that do not cancel in a loop that does not wind round the lattice.
  AnyGaugeField fieldsForLoops() const;

 private:
  AnyExpr link(int mu) const;
  std::optional<AnyExpr> phase(int mu) const;

  std::shared_ptr<const AnyGaugeField> fields_;
  FermionBoundary boundary_;
  std::array<double, Nd> scales_{1, 1, 1, 1};
  std::optional<Geometry> extended_;
  std::vector<AnyExpr> lifted_;  // one formula for both hops, so that a tape folds once
};

}  // namespace latjit
