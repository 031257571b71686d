// The site-diagonal part A of the clover operator (wilson.h). It commutes with gamma_5, so it is
// two Hermitian 6x6 blocks, of which statements read the lower triangles only.
#pragma once

#include <latjit/fermion/wilson.h>

#include <vector>

namespace latjit::detail {

/// The c_mu. Throws if the anisotropy has no meaning.
std::array<double, Nd> hoppingWeights(const Anisotropy& anisotropy);

/// A, or its inverse, in the precision W.
template <class W>
struct ChiralBlocks {
  using Block = OLattice<HalfPropagatorSite<W>>;

  ChiralBlocks(const Geometry& geometry, const Subset& sites)
      : upper(geometry, sites), lower(geometry, sites) {}
  template <class Other>
  ChiralBlocks(const ChiralBlocks<Other>& other, const Subset& sites)
      : ChiralBlocks(other.upper.geometry(), sites) {
    upper = other.upper;
    lower = other.lower;
  }

  template <LatticeValue X>
  auto operator*(const X& x) const {
    return joinSpins(hermitian(upper) * upperSpins(x), hermitian(lower) * lowerSpins(x));
  }

  Block upper;
  Block lower;
};

/// Holds the six field strengths, from which it builds blocks on all sites or on one parity.
class CloverTerm {
 public:
  /// `links` carry the boundary phases but no anisotropy; `diagonal` is m + sum_mu c_mu.
  CloverTerm(const GaugeField& links, const WilsonParams& params, double diagonal);

  /// The blocks are packed.
  ChiralBlocks<double> on(const Subset& sites) const;
  /// Throws if a block is singular.
  ChiralBlocks<double> inverseOn(const Subset& sites) const;
  /// A x without the blocks: slower to evaluate, but its derivative needs only the fermions.
  Expr<LatticeFermion::Site> operator*(const LatticeFermion& x) const;

 private:
  enum class Chirality : bool { Upper, Lower };

  Expr<LatticeHalfPropagator::Site> block(Chirality chirality) const;

  double diagonal_;
  std::vector<double> weights_;  // -k / 2, by plane
  std::vector<LatticeColorMatrix> strengths_;
};

}  // namespace latjit::detail
