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
    int wanted = 16;
    while (wanted > 2 && extent % (2 * wanted) != 0) wanted /= 2;
    if (mu == 0 && extent <= 32) wanted = extent;  // so that a warp or a row lies in one block
    block.push_back(std::gcd(wanted, geometry.localExtents()[mu]));
  }
  return block;
}

}  // namespace

Schwarz::Schwarz(WilsonStencil<float> stencil, const SchwarzParams& params, const Subset& sites)
    : stencil_(std::move(stencil)),
      params_(params),
      whole_(sites.selection().partition == Partition::Whole),
      blocks_(stencil_.links[0].geometry(), blockExtents(params, stencil_.links[0].geometry())),
      source_(vector(sites)),
      solution_(vector(all)),
      inflow_(vector(all)),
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
      solution_ = zero;
      const int colours = params_.multiplicative ? 2 : 1;
      const int sweeps = colours * params_.cycles;
      for (int k = 0; k < sweeps; ++k) {
        const Turn turn = colours == 1 ? Turn{all, even, odd}
                                       : Turn{blocks_.sites(k % 2), blocks_.sites(k % 2, 0),
                                              blocks_.sites(k % 2, 1)};
        sweep(turn, k == 0, k + 1 == sweeps, dagger);
      }
    });
  }
  recording->replay();
}

void Schwarz::sweep(const Turn& turn, bool first, bool last, Dagger dagger) {
  using Spinor = WilsonStencil<float>::Spinor;
  const WilsonStencil<float>& m = stencil_;
  const auto& [sites, evens, odds] = turn;
  if (first && !whole_) {
    residual_[odds] = 1 * source_;
  } else {
    // The one exchange of a sweep. Then solve exactly on the even sites, and take the residual on
    // the odd ones.
    inflow_[sites] = first ? 1 * source_ : 0.5 * m.hop(solution_, dagger);
    const Spinor onEven = whole_ && !first ? source_ + inflow_ : Spinor(inflow_);
    const Spinor onOdd = first ? Spinor(inflow_) : source_ + inflow_ - m.diagonal * solution_;
    hopped_[evens] = m.evenInverse * onEven - solution_;
    solution_[evens] += hopped_;
    residual_[odds] = onOdd + 0.5 * m.hop(hopped_, dagger, &blocks_);
  }
  solveBlocks(evens, odds, dagger);
  solution_[odds] += correction_;
  if (whole_ || !last)
    solution_[evens] += 0.5 * (m.evenInverse * m.hop(correction_, dagger, &blocks_));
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
    alpha = quotientOrZero(overlap, squared);
    fuse([&] {
      if (step == 0) {
        correction_[odds] = blocks_.at(alpha) * residual_;
      } else {
        correction_[odds] += blocks_.at(alpha) * residual_;
      }
      if (step + 1 < params_.steps) residual_[odds] -= blocks_.at(alpha) * image_;
    });
  }
}

}  // namespace latjit::detail
