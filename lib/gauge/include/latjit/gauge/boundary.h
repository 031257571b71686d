// Boundaries of the gauge field. One direction, of extent L, may have two ends; t is the coordinate
// along it. A boundary says which links are frozen and at what values, and how loops are weighted.
#pragma once

#include <latjit/gauge/links.h>

#include <array>
#include <complex>
#include <optional>
#include <string>
#include <vector>

namespace latjit {

/// Periodic as it stands.
struct GaugeBoundary {
  enum class Kind : std::uint8_t {
    Periodic,
    /// The links from the last slice to the first are 0 (Luescher and Schaefer, arXiv:1105.4749).
    Open,
    /// The links within the first `depth` slices and within the last, and those from the last slice
    /// to the first, have the values of `classicalField`.
    Schroedinger,
    /// The same links are 0, so that loops which touch them drop out of a measurement.
    Zero,
  };

  Kind kind = Kind::Periodic;
  int direction = Nd - 1;
  int depth = 1;  // 2 if the action has loops that are two steps long in t
  /// Open: loops within the first and the last slice have the weight cG / 2. Otherwise: the
  /// plaquettes that join a frozen slice to a free one have the weight cG.
  double cG = 1;

  /// Schroedinger: an angle for each colour at each end. Each list adds up to 0; empty means zeros.
  std::vector<double> lowerAngles{};
  std::vector<double> upperAngles{};
  /// Schroedinger: quanta of a chromomagnetic field along diag(1, -1, 0, ...).
  double flux = 0;

  bool periodic() const { return kind == Kind::Periodic; }
  bool open() const { return kind == Kind::Open; }
  bool operator==(const GaugeBoundary&) const = default;
};

GaugeBoundary openBoundary(double cG = 1, int direction = Nd - 1);

/// The usual backgrounds. The angles are for three colours, in units of pi.
enum class SchroedingerField : std::uint8_t {
  Trivial,
  NonPerturbative,  // (-1, 0, 1) / 6 and (-5, 2, 3) / 6, for tuning the clover coefficient
  Coupling,         // (-1, 0, 1) / 3 and (-3, 1, 2) / 3, for the running coupling
  Chromomagnetic,   // one quantum of flux
};

/// `strength` multiplies the angles or the flux. The angles exist for two and three colours.
GaugeBoundary schroedingerBoundary(SchroedingerField field, double strength = 1, int colours = Nc);

/// Such as "open boundaries in direction 3".
std::string nameOf(const GaugeBoundary& boundary);

/// Whether they freeze the same links at the same values. Their weights may differ.
bool freezeAlike(GaugeBoundary a, GaugeBoundary b);

/// Throws unless the boundary makes sense on a lattice of these extents.
void checkBoundary(const GaugeBoundary& boundary, const std::vector<int>& extents);

using SiteMask = Expr<LatticeBoolean::Site>;

/// The sites whose link along mu is frozen; nothing if there are none.
std::optional<SiteMask> frozenLinks(const GaugeBoundary& boundary, const Geometry& geometry,
                                    int mu);

/// The slices that are at least `margin` steps inside the first and the last `depth`.
SiteMask interiorSites(const GaugeBoundary& boundary, const Geometry& geometry, int margin = 0);

/// The weight of a loop whose lowest corner is at the site; nothing if it is 1 everywhere. `steps`
/// is the loop's extent in t.
std::optional<Expr<LatticeReal::Site>> loopWeight(const GaugeBoundary& boundary,
                                                  const Geometry& geometry, int steps,
                                                  bool isPlaquette);

/// Gives the frozen links along mu their values. A tape finds no force on them.
void imposeBoundary(AnyField& link, int mu, const GaugeBoundary& boundary);
/// A copy with all frozen links at their values.
AnyGaugeField withFrozenLinks(const AnyGaugeField& u, const GaugeBoundary& boundary);

/// `reunitarise` for the free links along mu. The frozen ones get their values.
void reunitariseFreeLinks(AnyField& link, int mu, const GaugeBoundary& boundary);

/// The background field. The links along t are 1, and with T = L - depth the others are
///
///   U_k = exp(i diag(t upperAngles + (T - t) lowerAngles) / (T L_k))
///
/// Flux adds 2 pi flux z / L_z to the angle of U_x, where x is the first of the other directions
/// and z the last.
AnyGaugeField classicalField(const GaugeBoundary& boundary, const GaugeGroup& group,
                             const Geometry& geometry = defaultGeometry());
/// Of SU(3).
GaugeField classicalField(const GaugeBoundary& boundary,
                          const Geometry& geometry = defaultGeometry());

/// Twisted boundaries: a copy in which factors[mu] multiplies U_mu where x_mu = L_mu - 1. A phase
/// changes only the loops that wind round the lattice.
AnyGaugeField withFactors(const AnyGaugeField& u,
                          const std::array<std::complex<double>, Nd>& factors);

// The same for typed links.

template <class T>
void imposeBoundary(OLattice<T>& link, int mu, const GaugeBoundary& boundary) {
  AnyField same(link.node());
  imposeBoundary(same, mu, boundary);
}

template <class T>
void reunitariseFreeLinks(OLattice<T>& link, int mu, const GaugeBoundary& boundary) {
  AnyField same(link.node());
  reunitariseFreeLinks(same, mu, boundary);
}

template <int N>
GaugeFieldN<N> withFrozenLinks(const GaugeFieldN<N>& u, const GaugeBoundary& boundary) {
  return withFrozenLinks(AnyGaugeField(u), boundary);
}

template <int N>
GaugeFieldN<N> withFactors(const GaugeFieldN<N>& u,
                           const std::array<std::complex<double>, Nd>& factors) {
  return withFactors(AnyGaugeField(u), factors);
}

}  // namespace latjit
