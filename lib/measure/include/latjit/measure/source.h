// Quark sources. Each is a profile f(x) times the unit matrix in spin and colour, which may then be
// displaced and smeared.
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
LatticePropagator quarkSource(const LatticeComplex& profile, const GaugeField& u, QuarkShape shape);

/// quarkSource(pointProfile(site))
LatticePropagator pointSource(const std::array<int, Nd>& site,
                              const Geometry& geometry = defaultGeometry());

}  // namespace latjit
