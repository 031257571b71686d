#include <fmt/format.h>
#include <latjit/measure/momenta.h>
#include <latjit/measure/source.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "../site.h"

namespace latjit {
namespace {

MomentumParams checked(const MomentumParams& params, const Geometry& geometry) {
  detail::checkSourceSite(params.origin, geometry);
  detail::checkDirection("the decay direction", params.decayDirection);
  return params;
}

/// The distinct permutations and changes of sign.
std::set<Momentum> equivalents(Momentum p) {
  std::set<Momentum> images;
  std::ranges::sort(p);
  do {
    for (int signs = 0; signs < 8; ++signs) {
      images.insert({signs & 1 ? -p[0] : p[0], signs & 2 ? -p[1] : p[1], signs & 4 ? -p[2] : p[2]});
    }
  } while (std::ranges::next_permutation(p).found);
  return images;
}

Momentum plusOffset(Momentum p, const MomentumParams& params) {
  for (int j = 0; j < Nd - 1; ++j) p[j] += params.offset[j];
  return p;
}

}  // namespace

std::vector<Momentum> listMomenta(const MomentumParams& params) {
  if (params.maxSquared < 0 || params.maxSquared > kMaxMomentumSquared) {
    throw Error(fmt::format("the largest squared momentum must lie between 0 and {}, but it is {}",
                            kMaxMomentumSquared, params.maxSquared));
  }
  const int most = static_cast<int>(std::sqrt(params.maxSquared));
  std::vector<Momentum> momenta;
  for (int z = -most; z <= most; ++z) {
    for (int y = -most; y <= most; ++y) {
      for (int x = -most; x <= most; ++x) {
        const bool kept = !params.averageEquivalent || (x >= y && y >= z && z >= 0);
        if (kept && x * x + y * y + z * z <= params.maxSquared) momenta.push_back({x, y, z});
      }
    }
  }
  return momenta;
}

std::vector<Momentum> listShiftedMomenta(const MomentumParams& params) {
  std::vector<Momentum> momenta = listMomenta(params);
  for (Momentum& p : momenta) p = plusOffset(p, params);
  return momenta;
}

MomentumProjector::MomentumProjector(const MomentumParams& params, const Geometry& geometry)
    : params_(checked(params, geometry)),
      momenta_(listMomenta(params)),
      slices_(slicesAlong(params.decayDirection, geometry)),
      phases_(static_cast<int>(momenta_.size())) {
  for (int i = 0; i < phases_.size(); ++i) {
    const auto images = params.averageEquivalent ? equivalents(momenta_[i]) : std::set{momenta_[i]};
    const double weight = 1.0 / static_cast<double>(images.size());
    for (const Momentum& p : images) {
      const auto waves = detail::withoutTime(plusOffset(p, params), params.decayDirection);
      phases_[i] += weight * planeWaveProfile(waves, params.origin, geometry);
    }
    momenta_[i] = plusOffset(momenta_[i], params);
  }
}

Correlator MomentumProjector::project(const LatticeComplex& c) const {
  const multi2d<DComplex> sums = sumMultiEach(phases_ * c, slices_);
  const int extent = slices_.numSubsets();
  Correlator result(momenta_.size());
  for (int i = 0; i < phases_.size(); ++i) {
    for (int t = 0; t < extent; ++t) {
      const int slice = (params_.origin[params_.decayDirection] + t) % extent;
      const DComplex& value = sums(i, slice);
      if (!std::isfinite(toDouble(real(value) + imag(value)))) {
        throw Error(fmt::format(
            "a correlator is not finite on slice {}: look for NaN in its propagators", slice));
      }
      result[i].emplace_back(toDouble(real(value)), toDouble(imag(value)));
    }
  }
  return result;
}

}  // namespace latjit
