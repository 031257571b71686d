#include <latjit/measure/source.h>

#include <algorithm>
#include <numbers>
#include <utility>

#include "../site.h"

namespace latjit {
namespace {

/// The global random state is `seed` while this lives.
class BorrowedGenerator {
 public:
  explicit BorrowedGenerator(const Seed& seed) {
    RNG::savern(saved_);
    RNG::setrn(seed);
  }
  BorrowedGenerator(const BorrowedGenerator&) = delete;
  BorrowedGenerator& operator=(const BorrowedGenerator&) = delete;
  ~BorrowedGenerator() { RNG::setrn(saved_); }

 private:
  Seed saved_;
};

LatticeReal uniformField(const Geometry& geometry) {
  LatticeReal field(geometry);
  random(field);
  return field;
}

LatticeComplex phaseOfTurns(const LatticeReal& turns) {
  const auto angle = 2 * std::numbers::pi * turns;
  return cmplx(cos(angle), sin(angle));
}

LatticeComplex rootsOfUnity(int n, const LatticeReal& uniform) {
  if (n < 1) throw Error(fmt::format("Z(N) noise needs an N of at least 1, not {}", n));
  return phaseOfTurns(floor(Real(n) * uniform) / Real(n));
}

/// 1 on the sites that are kept.
LatticeComplex dilutionProfile(const Dilution& dilution, const Geometry& geometry) {
  const LatticeComplex wall = wallProfile({dilution.slice}, geometry);
  LatticeComplex profile(geometry);
  for (const auto& site : dilution.sitesInCell) {
    const auto matches = [&](int j) {
      const int mu = j < dilution.slice.direction ? j : j + 1;
      return latticeCoordinate(geometry, mu) % dilution.cell[j] == site[j];
    };
    profile = where(matches(0) && matches(1) && matches(2), wall, profile);
  }
  return profile;
}

}  // namespace

LatticeComplex pointProfile(const std::array<int, Nd>& site, const Geometry& geometry) {
  detail::checkSourceSite(site, geometry);
  LatticeComplex profile(geometry);
  pokeSite(profile, Complex(1), std::vector(site.begin(), site.end()));
  return profile;
}

LatticeComplex wallProfile(const std::vector<FixedCoordinate>& fixed, const Geometry& geometry) {
  LatticeComplex profile(geometry);
  profile = 1;
  for (const auto [direction, value] : fixed) {
    detail::checkDirection("the direction of a wall", direction);
    std::array<int, Nd> corner{};
    corner[direction] = value;
    detail::checkSourceSite(corner, geometry);
    profile = where(latticeCoordinate(geometry, direction) == value, profile, Complex(0));
  }
  return profile;
}

LatticeComplex planeWaveProfile(const std::array<int, Nd>& waves, const std::array<int, Nd>& origin,
                                const Geometry& geometry) {
  detail::checkSourceSite(origin, geometry);
  const auto turns = [&](int mu) {
    const int extent = geometry.extents()[mu];
    return Real(1.0 * (waves[mu] % extent) / extent) *
           (latticeCoordinate(geometry, mu) - origin[mu]);
  };
  return phaseOfTurns(turns(0) + turns(1) + turns(2) + turns(3));
}

LatticeComplex z2NoiseProfile(const Seed& seed, const Geometry& geometry) {
  const BorrowedGenerator generator(seed);
  const LatticeReal first = uniformField(geometry);
  const LatticeReal second = uniformField(geometry);
  const auto part = [](const LatticeReal& u) {
    return where(u > 0.5, Real(std::numbers::sqrt2 / 2), Real(-std::numbers::sqrt2 / 2));
  };
  return cmplx(part(first), part(second));
}

LatticeComplex zNNoiseProfile(int n, const Seed& seed, const Geometry& geometry) {
  const BorrowedGenerator generator(seed);
  return rootsOfUnity(n, uniformField(geometry));
}

LatticePropagator quarkSource(const LatticeComplex& profile) {
  LatticePropagator source(profile.geometry());
  source = profile;
  return source;
}

LatticePropagator quarkSource(const LatticeComplex& profile, const AnyGaugeField& u,
                              const QuarkShape& shape) {
  return quarkSource(siteTypeOf<LatticePropagator>, profile, u, shape).as<LatticePropagator>();
}

AnyField quarkSource(SiteType type, const LatticeComplex& profile, const AnyGaugeField& u,
                     QuarkShape shape) {
  // Smearing does not touch spin, so until a displacement comes, one colour matrix is enough.
  AnyField colours(type.withSpin({}), profile.geometry());
  colours = profile;
  if (shape.smearFirst || shape.displacement.movesNothing()) {
    colours = smearQuark(u, colours, std::exchange(shape.smearing, {}));
  }
  AnyField source(type, profile.geometry());
  source = colours;
  return shapeSource(u, source, shape);
}

LatticePropagator pointSource(const std::array<int, Nd>& site, const Geometry& geometry) {
  return quarkSource(pointProfile(site, geometry));
}

void checkDilution(const Dilution& dilution, const GaugeGroup& group) {
  if (dilution.sitesInCell.empty() || dilution.colours.empty() || dilution.spins.empty())
    throw Error("this dilution keeps nothing: give at least one site, one colour and one spin");
  for (const int colour : dilution.colours) detail::checkIndex("colour", colour, group.colours());
  for (const int spin : dilution.spins) detail::checkIndex("spin", spin, Ns);
  for (const auto& site : dilution.sitesInCell) {
    if (std::ranges::min(site) >= 0 && std::ranges::equal(site, dilution.cell, std::less()))
      continue;
    throw Error(
        fmt::format("the site ({}) is not in the dilution's cell of {}: coordinates count from 0",
                    fmt::join(site, ", "), fmt::join(dilution.cell, "x")));
  }
}

AnyField dilutedZNSource(int n, const Seed& seed, const Dilution& dilution, const GaugeGroup& group,
                         const Geometry& geometry) {
  checkDilution(dilution, group);
  const LatticeComplex kept = dilutionProfile(dilution, geometry);
  const BorrowedGenerator generator(seed);
  const SiteType type = group.fundamental(siteTypeOf<LatticeFermion>);
  AnyField source(type, geometry);
  for (int spin = 0; spin < Ns; ++spin) {
    for (int colour = 0; colour < group.colours(); ++colour) {
      const LatticeReal uniform = uniformField(geometry);
      if (std::ranges::count(dilution.spins, spin) == 0 ||
          std::ranges::count(dilution.colours, colour) == 0)
        continue;
      std::vector<double> unit(type.words());
      unit[spin * type.blockWords() + 2 * colour] = 1;
      source += kept * rootsOfUnity(n, uniform) * AnyExpr(hostValue(type, unit.data()));
    }
  }
  return source;
}

LatticeFermion dilutedZNSource(int n, const Seed& seed, const Dilution& dilution,
                               const Geometry& geometry) {
  return dilutedZNSource(n, seed, dilution, GaugeGroup(), geometry).as<LatticeFermion>();
}

}  // namespace latjit
