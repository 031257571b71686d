#include "clover.h"

#include <fmt/format.h>
#include <latjit/detail/known_to_fit.h>
#include <latjit/gauge/observables.h>

#include <cmath>
#include <numeric>
#include <span>

namespace latjit::detail {
namespace {

/// No solve with N can see an error in A_ee^-1, so it is bounded here. This allows condition
/// numbers up to about 1e5.
constexpr double kLargestInverseError = 1e-10;

/// A unit vector with no pattern among its components.
AnyExpr probeFor(SiteType block) {
  const SiteType type =
      block.withSpin({Rank::Vector, 2}).withColour({Rank::Vector, block.colour.size});
  std::vector<double> words(type.words());
  for (int i = 0; i < type.words(); ++i) words[i] = std::sin(1.0 + i * i);
  const double norm = std::sqrt(std::inner_product(words.begin(), words.end(), words.begin(), 0.0));
  for (double& word : words) word /= norm;
  return AnyExpr(hostValue(type, words.data()));
}

/// Starts counting the sites at which the inverse is wrong or not finite.
Pending<Integer> invert(AnyField& inverse, const ChiralBlock& block, const Subset& sites) {
  const AnyExpr v = probeFor(inverse.type());
  const auto miss = hermitian(block) * (hermitian(inverse) * v) - v;
  inverse = inverseHermitian(block);
  return later::sum(!(localNorm2(miss) <= kLargestInverseError * kLargestInverseError), sites);
}

ChiralBlocks emptyBlocks(SiteType type, const Geometry& geometry, const Subset& sites,
                         Packing packing) {
  ChiralBlocks blocks{AnyField(type, geometry, sites), AnyField(type, geometry, sites)};
  constexpr int kMostPackedColours = 7;  // a codec holds up to 255 reals
  if (type.colour.size > kMostPackedColours) return blocks;
  blocks.upper.storeAs({packing});
  blocks.lower.storeAs({packing});
  return blocks;
}

ChiralBlocks inverted(const ChiralBlock& upper, const ChiralBlock& lower, const Geometry& geometry,
                      const Subset& sites) {
  ChiralBlocks inverse = emptyBlocks(typeOfNode(upper.node()), geometry, sites, Packing::Hermitian);
  const KnownToFit byConstruction;
  const Pending<Integer> upperFaults = invert(inverse.upper, upper, sites);
  const Pending<Integer> lowerFaults = invert(inverse.lower, lower, sites);
  const int faults = toInt(upperFaults.get() + lowerFaults.get());
  if (faults == 0) return inverse;
  throw Error(fmt::format(
      "the clover term is singular or not finite (A A^-1 differs from 1 by more than {:.0e} in {} "
      "blocks): check the links, the mass and the clover coefficients, or use the unpreconditioned "
      "action",
      kLargestInverseError, faults));
}

/// g_mu g_nu
Gamma gammaOfPlane(std::size_t plane) {
  return Gamma(1 << kPlanes[plane].mu | 1 << kPlanes[plane].nu);
}

/// Its upper and lower block, by plane. Products of host matrices are slow, so they are made once.
const auto& spinBlocks() {
  static const auto blocks = [] {
    std::array<std::array<decltype(upperSpins(SpinMatrix())), 2>, kPlanes.size()> made;
    for (std::size_t plane = 0; plane < made.size(); ++plane) {
      const SpinMatrix spin = gammaOfPlane(plane) * SpinMatrix(1);
      made[plane] = {upperSpins(spin), lowerSpins(spin)};
    }
    return made;
  }();
  return blocks;
}

}  // namespace

std::array<double, Nd> hoppingWeights(const Anisotropy& anisotropy) {
  const auto [time, xi0, nu] = anisotropy;
  if (time < 0 || time >= Nd || !(xi0 > 0) || !std::isfinite(xi0) || !std::isfinite(nu)) {
    throw Error(fmt::format(
        "an anisotropy needs a time direction from 0 to 3, a finite xi0 > 0 and a finite nu, not "
        "{}, {} and {}",
        time, xi0, nu));
  }
  std::array<double, Nd> weights{};
  weights.fill(nu / xi0);
  weights[time] = 1;
  return weights;
}

double diagonalOf(const WilsonParams& params) {
  const std::array<double, Nd> weights = hoppingWeights(params.anisotropy);
  return params.mass + std::accumulate(weights.begin(), weights.end(), 0.0);
}

ChiralBlocks ChiralBlocks::inverseOf(const BlockFunction& f, const Subset& sites) const {
  return inverted(f(hermitian(upper)), f(hermitian(lower)), upper.geometry(), sites);
}

CloverTerm::CloverTerm(const QuarkLinks& u, const WilsonParams& params)
    : diagonal_(diagonalOf(params)), boundaryTerm_(u.boundaryTerm()), form_(params.cloverForm) {
  const AnyGaugeField links = u.fieldsForLoops();
  const int time = params.anisotropy.timeDirection;
  for (const auto& [mu, nu] : kPlanes) {
    const double k = mu == time || nu == time ? params.cloverTemporal
                                              : params.cloverSpatial / params.anisotropy.xi0;
    weights_.push_back(-0.5 * k);
    strengths_.push_back(fieldStrength(links, mu, nu));
  }
}

SiteType CloverTerm::blockType() const { return strengths_[0].type().withSpin({Rank::Matrix, 2}); }

ChiralBlock CloverTerm::linearBlock(Chirality chirality, double number, double scale) const {
  const auto term = [&](std::size_t plane) {
    auto spin = spinBlocks()[plane][static_cast<int>(chirality)];
    for (double& word : std::span(spin.words(), sizeof spin / sizeof(double)))
      word *= scale * weights_[plane];
    return spin * strengths_[plane];
  };
  auto total = number + term(0);
  for (std::size_t plane = 1; plane < kPlanes.size(); ++plane) total = total + term(plane);
  return total;
}

// No field strength has an eigenvalue beyond +-i.
ChiralBlock CloverTerm::bulkBlock(Chirality chirality, const Subset& sites) const {
  if (form_ == CloverForm::Linear) return linearBlock(chirality, diagonal_, 1);
  AnyField exponent(blockType(), strengths_[0].geometry(), sites);
  exponent = linearBlock(chirality, 0, 1 / diagonal_);
  double bound = 0;
  for (const double weight : weights_) bound += std::abs(weight / diagonal_);
  return diagonal_ * blockExponential(exponent, bound, sites);
}

ChiralBlock CloverTerm::block(Chirality chirality, const Subset& sites) const {
  const ChiralBlock bulk = bulkBlock(chirality, sites);
  return boundaryTerm_ ? bulk + *boundaryTerm_ : bulk;
}

ChiralBlocks CloverTerm::on(const Subset& sites) const {
  ChiralBlocks blocks =
      emptyBlocks(blockType(), strengths_[0].geometry(), sites,
                  form_ == CloverForm::Linear ? Packing::Clover : Packing::Hermitian);
  const KnownToFit byConstruction;
  blocks.upper = block(Chirality::Upper, sites);
  blocks.lower = block(Chirality::Lower, sites);
  return blocks;
}

ChiralBlocks CloverTerm::inverseOn(const Subset& sites) const {
  const ChiralBlock upper = block(Chirality::Upper, sites);
  return inverted(upper, block(Chirality::Lower, sites), strengths_[0].geometry(), sites);
}

SiteFactor CloverTerm::differentiable() const {
  if (form_ == CloverForm::Exponential) return on(all);
  return [*this](const AnyExpr& x) {
    auto total = boundaryTerm_ ? (diagonal_ + *boundaryTerm_) * x : diagonal_ * x;
    for (std::size_t plane = 0; plane < kPlanes.size(); ++plane)
      total = total + weights_[plane] * (gammaOfPlane(plane) * (strengths_[plane] * x));
    return total;
  };
}

}  // namespace latjit::detail
