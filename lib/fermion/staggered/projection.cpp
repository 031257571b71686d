// The polar decomposition Y = W H, without eigenvalues. H = (Y^dagger Y)^(1/2) obeys
// H^3 - u H^2 + v H - w = 0, which gives
//
//   (u v - w) W = (u^2 - v) Y + u w (Y^dagger)^-1 - Y Y^dagger Y
//
// The factor on the left is the product of the sums of two singular values, and the inverse comes
// from the adjugate. So W is as accurate as from an SVD, also for equal or small singular values.
#include <fmt/format.h>
#include <latjit/fermion/hisq_links.h>
#include <latjit/gauge/observables.h>

#include <cmath>

namespace latjit {
namespace {

using RealExpr = Expr<LatticeReal::Site>;

/// Of a 3 x 3 matrix: the sum of its eigenvalues, of their products in pairs, and their product.
struct Invariants {
  RealExpr sum;
  RealExpr pairs;
  RealExpr product;
};

/// det(Y) Y^-1
ColorMatrixExpr adjugate(const ColorMatrixExpr& y) {
  const auto square = y * y;
  return square - trace(y) * y + 0.5 * (trace(y) * trace(y) - trace(square));
}

/// The adjugate of the adjugate is det(Y) Y, and keeps its digits when two singular values are
/// small.
Expr<LatticeComplex::Site> determinant(const ColorMatrixExpr& y) {
  return localInnerProduct(y, adjugate(adjugate(y))) / localNorm2(y);
}

/// Those of Q = Y^dagger Y.
Invariants invariantsOfSquare(const ColorMatrixExpr& y) {
  return {localNorm2(y), localNorm2(adjugate(y)), localNorm2(determinant(y))};
}

/// u, v and w of Q^(1/2) obey u^2 = tr Q + 2 v and v^2 = pairs(Q) + 2 u w. The first guess, exact
/// for equal eigenvalues, is within 1 %, and three steps of Newton's method reach rounding.
Invariants invariantsOfRoot(const Invariants& q) {
  constexpr int kNewtonSteps = 3;
  const RealExpr w = sqrt(q.product);
  const auto pairsFor = [&](const RealExpr& u) { return sqrt(q.pairs + 2 * u * w); };
  RealExpr u = sqrt(q.sum + 2 * pairsFor(sqrt(q.sum + 2 * sqrt(3 * q.pairs))));
  for (int step = 0; step < kNewtonSteps; ++step) {
    const RealExpr v = pairsFor(u);
    u = u - v * (u * u - q.sum - 2 * v) / (2 * (u * v - w));
  }
  return {u, pairsFor(u), w};
}

/// Zero where Y is singular to rounding.
ColorMatrixExpr unitaryFactor(const ColorMatrixExpr& y) {
  constexpr double kLeastRatio = 1e-14;  // of the least singular value to the largest
  const auto [u, v, w] = invariantsOfRoot(invariantsOfSquare(y));
  const auto scale = where(w > kLeastRatio * u * v, 1 / (u * v - w), 0);
  return scale * ((u * u - v) * y + (u / w) * determinant(y) * adj(adjugate(y)) - y * (adj(y) * y));
}

LatticeColorMatrix checkedUnitaryFactor(const LatticeColorMatrix& y) {
  LatticeColorMatrix w(y.geometry());
  Pending<Double> missing;
  fuse([&] {
    w = unitaryFactor(y);
    missing = later::sum(Nc - localNorm2(w));
  });
  if (std::abs(toDouble(missing.get())) < 1) return w;
  throw Error(
      "a smeared link is singular or not finite, so it has no projection onto U(3): check the "
      "gauge field");
}

}  // namespace

GaugeField projectedOntoU3(const GaugeField& y) {
  GaugeField w(y.size());
  for (int mu = 0; mu < y.size(); ++mu) w[mu] = checkedUnitaryFactor(y[mu]);
  return w;
}

}  // namespace latjit
