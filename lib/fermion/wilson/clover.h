// The site-diagonal part A of the clover operator (wilson.h). It commutes with gamma_5, so it is
// two Hermitian 6x6 blocks, of which statements read the lower triangles only.
#pragma once

#include <latjit/fermion/wilson.h>

#include <vector>

namespace latjit::detail {

/// The c_mu. Throws if the anisotropy has no meaning.
std::array<double, Nd> hoppingWeights(const Anisotropy& anisotropy);

/// m + sum_mu c_mu
double diagonalOf(const WilsonParams& params);

/// A, or its inverse.
struct ChiralBlocks {
  template <LatticeValue X>
  auto operator*(const X& x) const {
    return joinSpins(hermitian(upper) * upperSpins(x), hermitian(lower) * lowerSpins(x));
  }

  LatticeHalfPropagator upper;
  LatticeHalfPropagator lower;
};

/// Holds the six field strengths, from which it builds blocks on all sites or on one parity.
class CloverTerm {
 public:
  /// `links` carry the boundary phases but no anisotropy.
  CloverTerm(const GaugeField& links, const WilsonParams& params);

  /// The blocks are packed.
  ChiralBlocks on(const Subset& sites) const;
  /// Throws if a block is singular.
  ChiralBlocks inverseOn(const Subset& sites) const;
  /// A x without the blocks: slower to evaluate, but its derivative needs only the fermions.
  AnyExpr operator*(const AnyExpr& x) const;

 private:
  enum class Chirality : bool { Upper, Lower };

  Expr<LatticeHalfPropagator::Site> block(Chirality chirality) const;

  double diagonal_;
  std::vector<double> weights_;  // -k / 2, by plane
  std::vector<LatticeColorMatrix> strengths_;
};

}  // namespace latjit::detail
