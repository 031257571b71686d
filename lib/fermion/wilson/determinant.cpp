// The determinant of the clover term, which even-odd preconditioning leaves out.
#include <latjit/tape.h>

#include "twist.h"

namespace latjit {
namespace {

/// Of a Hermitian colour matrix. Unless it has three colours, it is the product of the pivots.
AnyExpr colourDeterminant(const AnyExpr& m) {
  const int n = typeOfNode(m.node()).colour.size;
  if (n == Nc) return real(colorContract(m, m, m)) / 6;
  std::vector<std::vector<AnyExpr>> lower(n);
  for (int i = 0; i < n; ++i) {
    for (int j = 0; j <= i; ++j) lower[i].push_back(peekColor(m, i, j));
  }
  AnyExpr product = real(lower[0][0]);
  for (int k = 0; k + 1 < n; ++k) {
    for (int i = k + 1; i < n; ++i) {
      const AnyExpr factor = lower[i][k] / real(lower[k][k]);
      for (int j = k + 1; j <= i; ++j) lower[i][j] = lower[i][j] - factor * conj(lower[j][k]);
    }
    product = product * real(lower[k + 1][k + 1]);
  }
  return product;
}

/// Of a Hermitian block [P, Q^dagger; Q, R]: det P det(R - Q P^-1 Q^dagger).
LatticeReal blockDeterminant(const AnyField& block, const Subset& sites) {
  const auto a = hermitian(block);
  const auto p = peekSpin(a, 0, 0);
  const auto q = peekSpin(a, 1, 0);
  LatticeReal result(block.geometry(), sites);
  result = colourDeterminant(p) *
           colourDeterminant(peekSpin(a, 1, 1) - q * inverseHermitian(p) * adj(q));
  return result;
}

/// d det A = det A tr(A^-1 dA)
LatticeReal differentiableDeterminant(const AnyField& block, const Subset& sites) {
  return withRule(
             block, [sites](const AnyField& a) { return blockDeterminant(a, sites); },
             [sites](const AnyField& a, const AnyExpr& adjoint) {
               AnyField result(a.type(), a.geometry(), sites);
               result = adjoint * blockDeterminant(a, sites) * inverseHermitian(a);
               return result;
             })
      .as<LatticeReal>();
}

}  // namespace

Expr<LatticeReal::Site> cloverLogDeterminant(const AnyGaugeField& u, const WilsonParams& params,
                                             const Subset& sites) {
  // While it lives, a tape keeps the field strengths, which both blocks need.
  const detail::CloverTerm term(QuarkLinks(u, params.boundary), params);
  const auto blocks = term.on(sites);
  const detail::Twist twist(params, u[0].geometry(), sites);
  const auto determinant = [&](const AnyField& a) {
    if (twist.absent()) return differentiableDeterminant(a, sites);
    AnyField denominator(a.type(), a.geometry(), sites);
    denominator = twist.denominator()(hermitian(a));
    return differentiableDeterminant(denominator, sites);
  };
  // det (A^2 - B^2) on one flavour is the determinant of two.
  auto product = determinant(blocks.upper) * determinant(blocks.lower);
  if (!params.boundary.ends.periodic() && !params.boundary.determinantAtEnds)
    product = where(interiorSites(params.boundary.ends, u[0].geometry()), product, 1);
  const auto logarithm = log(product);
  return twist.absent() || params.splitting ? logarithm : 0.5 * logarithm;
}

}  // namespace latjit
