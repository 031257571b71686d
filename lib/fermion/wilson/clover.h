// The site-diagonal part A of the clover operator (wilson.h). It commutes with gamma_5, so it is
// two Hermitian 2N x 2N blocks, of which statements read the lower triangles only.
#pragma once

#include <latjit/fermion/wilson.h>

#include <vector>

namespace latjit::detail {

/// The c_mu. Throws if the anisotropy has no meaning.
std::array<double, Nd> hoppingWeights(const Anisotropy& anisotropy);

/// m + sum_mu c_mu
double diagonalOf(const WilsonParams& params);

/// A Hermitian operator within each site.
using SiteFactor = std::function<AnyExpr(const AnyExpr& x)>;

/// A matrix of two spins and N colours.
using ChiralBlock = AnyExpr;
/// Such as a polynomial. The result must be Hermitian.
using BlockFunction = std::function<ChiralBlock(const ChiralBlock&)>;

/// exp(x), for a Hermitian x with no eigenvalue beyond +-bound. A tape can differentiate it.
AnyField blockExponential(const AnyField& x, double bound, const Subset& sites);

/// A, or a function of it.
struct ChiralBlocks {
  AnyExpr operator()(const AnyExpr& x) const {
    return joinSpins(hermitian(upper) * upperSpins(x), hermitian(lower) * lowerSpins(x));
  }

  /// f(A)^-1. Throws if a block is singular.
  ChiralBlocks inverseOf(const BlockFunction& f, const Subset& sites) const;

  AnyField upper;
  AnyField lower;
};

/// Holds the six field strengths, from which it builds blocks on all sites or on one parity.
class CloverTerm {
 public:
  /// `u` is not weighted for the anisotropy.
  CloverTerm(const QuarkLinks& u, const WilsonParams& params);

  /// The blocks are packed.
  ChiralBlocks on(const Subset& sites) const;
  /// Throws if a block is singular.
  ChiralBlocks inverseOn(const Subset& sites) const;
  /// A for a tape. The linear term does without blocks: that is slower to evaluate, but its
  /// derivative needs only the fermions.
  SiteFactor differentiable() const;

 private:
  enum class Chirality : bool { Upper, Lower };

  SiteType blockType() const;
  ChiralBlock linearBlock(Chirality chirality, double number, double scale) const;
  ChiralBlock bulkBlock(Chirality chirality, const Subset& sites) const;
  ChiralBlock block(Chirality chirality, const Subset& sites) const;

  double diagonal_;
  std::optional<AnyExpr> boundaryTerm_;
  CloverForm form_;
  std::vector<double> weights_;  // -k / 2, by plane
  std::vector<AnyField> strengths_;
};

}  // namespace latjit::detail
