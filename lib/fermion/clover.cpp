#include "clover.h"

#include <fmt/format.h>
#include <latjit/gauge/observables.h>

#include <cmath>

namespace latjit::detail {
namespace {

/// No solve with N can see an error in A_ee^-1, so it is bounded here. This allows condition
/// numbers up to about 1e5.
constexpr double kLargestInverseError = 1e-10;

/// A unit vector with no pattern among its components.
HalfFermion probe() {
  HalfFermion vector;
  constexpr int kWords = kSite<HalfFermion::Site>.words();
  for (int i = 0; i < kWords; ++i) vector.words()[i] = std::sin(1.0 + i * i);
  return vector / sqrt(localNorm2(vector));
}

void invert(LatticeHalfPropagator& inverse, const LatticeHalfPropagator& block,
            const Subset& sites) {
  inverse = inverseHermitian(block);
  const HalfFermion v = probe();
  const auto miss = hermitian(block) * (hermitian(inverse) * v) - v;
  const double error = std::sqrt(toDouble(globalMax(localNorm2(miss), sites)));
  if (error <= kLargestInverseError) return;
  throw Error(fmt::format(
      "the clover term is singular or not finite at some site (A A^-1 differs from 1 by {:.1e}): "
      "check the links, the mass and the clover coefficients, or use the unpreconditioned action",
      error));
}

}  // namespace

CloverTerm::CloverTerm(const GaugeField& links, const WilsonParams& params, double diagonal)
    : diagonal_(diagonal) {
  const int time = params.anisotropy.timeDirection;
  for (const auto& [mu, nu] : kPlanes) {
    const double k = mu == time || nu == time ? params.cloverTemporal
                                              : params.cloverSpatial / params.anisotropy.xi0;
    spins_.emplace_back(Gamma(1 << mu | 1 << nu) * SpinMatrix(-0.5 * k));
    strengths_.push_back(fieldStrength(links, mu, nu));
  }
}

ChiralBlocks<double> CloverTerm::on(const Subset& sites) const {
  const auto block = [&](auto half) {
    auto total = diagonal_ + half(spins_[0]) * strengths_[0];
    for (std::size_t i = 1; i < spins_.size(); ++i) total = total + half(spins_[i]) * strengths_[i];
    return total;
  };
  ChiralBlocks<double> blocks(strengths_[0].geometry(), sites);
  blocks.upper = block([](const SpinMatrix& spin) { return upperSpins(spin); });
  blocks.lower = block([](const SpinMatrix& spin) { return lowerSpins(spin); });
  return blocks;
}

ChiralBlocks<double> CloverTerm::inverseOn(const Subset& sites) const {
  const ChiralBlocks<double> blocks = on(sites);
  ChiralBlocks<double> inverse(strengths_[0].geometry(), sites);
  invert(inverse.upper, blocks.upper, sites);
  invert(inverse.lower, blocks.lower, sites);
  return inverse;
}

}  // namespace latjit::detail
