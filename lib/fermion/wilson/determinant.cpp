// The determinant of the clover term, which even-odd preconditioning leaves out.
#include <latjit/tape.h>

#include "twist.h"

namespace latjit {
namespace {

/// Of a Hermitian block [P, Q^dagger; Q, R]: det P det(R - Q P^-1 Q^dagger).
LatticeReal blockDeterminant(const LatticeHalfPropagator& block, const Subset& sites) {
  const auto determinant = [](const auto& m) { return real(colorContract(m, m, m)) / 6; };
  const auto a = hermitian(block);
  const auto p = peekSpin(a, 0, 0);
  const auto q = peekSpin(a, 1, 0);
  LatticeReal result(block.geometry(), sites);
  result = determinant(p) * determinant(peekSpin(a, 1, 1) - q * inverseHermitian(p) * adj(q));
  return result;
}

/// d det A = det A tr(A^-1 dA)
LatticeReal differentiableDeterminant(const LatticeHalfPropagator& block, const Subset& sites) {
  return withRule(
      block, [sites](const LatticeHalfPropagator& a) { return blockDeterminant(a, sites); },
      [sites](const LatticeHalfPropagator& a, const Expr<LatticeReal::Site>& adjoint) {
        LatticeHalfPropagator result(a.geometry(), sites);
        result = adjoint * blockDeterminant(a, sites) * inverseHermitian(a);
        return result;
      });
}

}  // namespace

Expr<LatticeReal::Site> cloverLogDeterminant(const GaugeField& u, const WilsonParams& params,
                                             const Subset& sites) {
  const auto blocks = detail::CloverTerm(QuarkLinks(u, params.boundary), params).on(sites);
  const detail::Twist twist(params, u[0].geometry(), sites);
  const auto determinant = [&](const LatticeHalfPropagator& a) {
    if (twist.absent()) return differentiableDeterminant(a, sites);
    LatticeHalfPropagator denominator(a.geometry(), sites);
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
