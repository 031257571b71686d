#include "schwarz.h"

#include <latjit/fermion/site_products.h>

#include <numeric>

namespace latjit::detail {
namespace {

std::vector<int> blockExtents(const SchwarzParams& params, const Geometry& geometry) {
  if (!params.block.empty()) return params.block;
  std::vector<int> block;
  for (int mu = 0; mu < geometry.dimensions(); ++mu) {
    const int extent = geometry.extents()[mu];
    block.push_back(std::gcd(extent % 16 == 0  ? 8
                             : extent % 8 == 0 ? 4
                                               : 2,
                             geometry.localExtents()[mu]));
  }
  return block;
}

}  // namespace

Schwarz::Schwarz(WilsonStencil<float> stencil, const SchwarzParams& params, const Subset& sites)
    : stencil_(std::move(stencil)),
      params_(params),
      whole_(sites.selection().partition == Partition::Whole),
      blocks_(stencil_.links[0].geometry(), blockExtents(params, stencil_.links[0].geometry())),
      evenSource_(vector(even)),
      oddSource_(vector(odd)),
      evenSolution_(vector(even)),
      oddSolution_(vector(odd)),
      residual_(vector(odd)),
      correction_(vector(odd)),
      image_(vector(odd)),
      hopped_(vector(even)) {}

Schwarz::Vector Schwarz::vector(const Subset& sites) const {
  Vector made(1, sites);
  made[0] = LatticeFermionF(stencil_.links[0].geometry(), sites);
  made.storeAs({.sixteenBits = stencil_.sixteenBits});
  return made;
}

void Schwarz::run(Dagger dagger) {
  std::optional<Recording>& recording = recordings_[static_cast<int>(dagger)];
  if (!recording) {
    recording.emplace([&] {
      evenSolution_ = zero;
      oddSolution_ = zero;
      const int colours = params_.multiplicative ? 2 : 1;
      const int sweeps = colours * params_.cycles;
      for (int k = 0; k < sweeps; ++k) {
        sweep(colours == 1 ? even : blocks_.sites(k % 2, 0),
              colours == 1 ? odd : blocks_.sites(k % 2, 1), k == 0, k + 1 == sweeps, dagger);
      }
    });
  }
  recording->replay();
}

void Schwarz::sweep(const Subset& evens, const Subset& odds, bool first, bool last, Dagger dagger) {
  const WilsonStencil<float>& m = stencil_;
  // Solve exactly on the even sites, and take the residual on the odd ones.
  if (first && !whole_) {
    residual_[odds] = 1 * oddSource_;
  } else if (first) {
    evenSolution_[evens] = m.evenInverse * evenSource_;
    residual_[odds] = oddSource_ + 0.5 * m.hop(evenSolution_, dagger, &blocks_);
  } else {
    const auto inflow = 0.5 * m.hop(oddSolution_, dagger);
    evenSolution_[evens] = m.evenInverse * (whole_ ? evenSource_ + inflow : inflow);
    residual_[odds] = oddSource_ - m.diagonal * oddSolution_ + 0.5 * m.hop(evenSolution_, dagger);
  }
  solveBlocks(evens, odds, dagger);
  oddSolution_[odds] += correction_;
  if (whole_ || !last)
    evenSolution_[evens] += 0.5 * (m.evenInverse * m.hop(correction_, dagger, &blocks_));
}

void Schwarz::solveBlocks(const Subset& evens, const Subset& odds, Dagger dagger) {
  const WilsonStencil<float>& m = stencil_;
  for (int step = 0; step < params_.steps; ++step) {
    Table<ComplexF> alpha(blocks_.count(), m.links[0].geometry());
    hopped_[evens] = m.evenInverse * m.hop(residual_, dagger, &blocks_);
    const auto [overlap, squared] = [&] {
      Vector image(1, odd);
      image[odds] = m.diagonal * residual_ - 0.25 * m.hop(hopped_, dagger, &blocks_);
      image_[odds] = image;
      return std::pair{blocks_.sum(siteProduct(image, residual_), odds),
                       blocks_.sum(siteNorm2(image), odds)};
    }();
    alpha = params_.relaxation * quotientOrZero(overlap, squared);
    if (step == 0) {
      correction_[odds] = blocks_.at(alpha) * residual_;
    } else {
      correction_[odds] += blocks_.at(alpha) * residual_;
    }
    if (step + 1 < params_.steps) residual_[odds] -= blocks_.at(alpha) * image_;
  }
}

}  // namespace latjit::detail
