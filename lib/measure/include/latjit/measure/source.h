// Quark sources. A propagator's is a profile f(x) times the unit matrix in spin and colour, which
// may then be displaced and smeared. A single fermion's is diluted noise.
#pragma once

#include <latjit/dsl.h>
#include <latjit/measure/smearing.h>

#include <array>
#include <vector>

namespace latjit {

/// 1 at one site, and 0 elsewhere.
LatticeComplex pointProfile(const std::array<int, Nd>& site,
                            const Geometry& geometry = defaultGeometry());

struct FixedCoordinate {
  int direction;
  int value;
};

/// 1 where all of these coordinates match. One gives a wall, and more a partial wall.
LatticeComplex wallProfile(const std::vector<FixedCoordinate>& fixed,
                           const Geometry& geometry = defaultGeometry());

/// exp(2 pi i sum_mu waves_mu (x - origin)_mu / L_mu)
LatticeComplex planeWaveProfile(const std::array<int, Nd>& waves, const std::array<int, Nd>& origin,
                                const Geometry& geometry = defaultGeometry());

/// (+-1 +- i) / sqrt 2 on every site. Leaves the global random state as it was.
LatticeComplex z2NoiseProfile(const Seed& seed, const Geometry& geometry = defaultGeometry());
/// The same with an n-th root of 1.
LatticeComplex zNNoiseProfile(int n, const Seed& seed,
                              const Geometry& geometry = defaultGeometry());

LatticePropagator quarkSource(const LatticeComplex& profile);
/// shapeSource of that. If smearing comes first or alone, it costs a sixteenth.
LatticePropagator quarkSource(const LatticeComplex& profile, const AnyGaugeField& u,
                              const QuarkShape& shape);
/// The same as a matrix of any type, such as the LatticeColorMatrix of staggered quarks, or a
/// LatticePropagatorN.
AnyField quarkSource(SiteType type, const LatticeComplex& profile, const AnyGaugeField& u,
                     QuarkShape shape = {});

/// quarkSource(pointProfile(site))
LatticePropagator pointSource(const std::array<int, Nd>& site,
                              const Geometry& geometry = defaultGeometry());

/// The part of a noise vector that is kept.
struct Dilution {
  FixedCoordinate slice{Nd - 1, 0};
  /// A site is kept if its other three coordinates, modulo `cell`, are among `sitesInCell`.
  std::array<int, Nd - 1> cell{1, 1, 1};
  std::vector<std::array<int, Nd - 1>> sitesInCell{{0, 0, 0}};
  std::vector<int> colours{0, 1, 2};
  std::vector<int> spins{0, 1, 2, 3};
};

/// Throws if it keeps nothing, or names what does not exist.
void checkDilution(const Dilution& dilution, const GaugeGroup& group = {});

/// An n-th root of 1 in each component that is kept. All 4 N are drawn, colour fastest, so
/// disjoint dilutions with one seed add up to one noise vector. Leaves the global random state.
AnyField dilutedZNSource(int n, const Seed& seed, const Dilution& dilution, const GaugeGroup& group,
                         const Geometry& geometry = defaultGeometry());
/// For three colours.
LatticeFermion dilutedZNSource(int n, const Seed& seed, const Dilution& dilution,
                               const Geometry& geometry = defaultGeometry());

}  // namespace latjit
