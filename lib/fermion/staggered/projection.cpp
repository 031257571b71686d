// The polar decomposition Y = W H, without eigenvalues. H = (Y^dagger Y)^(1/2) obeys
// H^3 - u H^2 + v H - w = 0, which gives
//
//   (u v - w) W = (u^2 - v) Y + u w (Y^dagger)^-1 - Y Y^dagger Y
//
// The factor on the left is the product of the sums of two singular values, and the inverse comes
// from the adjugate. So W is as accurate as from an SVD, also for equal or small singular values.
#include <fmt/format.h>
#include <latjit/fermion/hisq_links.h>
#include <latjit/tape.h>

#include <array>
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

/// The host waits once for all directions.
void checkProjection(const GaugeField& w) {
  std::vector<Pending<Double>> missing;
  missing.reserve(w.size());
  for (const LatticeColorMatrix& link : w) missing.push_back(later::sum(Nc - localNorm2(link)));
  const auto isNone = [](const Pending<Double>& sum) { return std::abs(toDouble(sum.get())) < 1; };
  if (std::ranges::all_of(missing, isNone)) return;
  throw Error(
      "a smeared link is singular or not finite, so it has no projection onto U(3): check the "
      "gauge field");
}

/// Those of Q + shift.
Invariants shiftedInvariants(const Invariants& q, const RealExpr& shift) {
  return {q.sum + 3 * shift, q.pairs + shift * (2 * q.sum + 3 * shift),
          q.product + shift * (q.pairs + shift * (q.sum + shift))};
}

/// The threshold where Q has an eigenvalue below it, which is where Q less the threshold has an
/// invariant that is negative. Elsewhere 0.
RealExpr filterShift(const Invariants& q, double threshold) {
  const auto none = 0 * q.sum;
  const auto [sum, pairs, product] = shiftedInvariants(q, none - threshold);
  return where(sum < 0 || pairs < 0 || product < 0, threshold, none);
}

/// The Z with H Z + Z H = M, for H = Q^(1/2) with the invariants u, v, w. For eigenvalues a and b,
/// 2 (u a^2 + w) / (a + b) = a^2 - a b + b^2 + u (a - b) + v.
ColorMatrixExpr solveSylvester(const ColorMatrixExpr& q, const ColorMatrixExpr& h,
                               const Invariants& ofH, const ColorMatrixExpr& m) {
  const auto [u, v, w] = ofH;
  const auto hm = h * m;  // the adjoint of M H, since M is Hermitian
  const auto hhm = h * hm;
  return 0.5 * inverseHermitian(u * q + w) * (hhm + adj(hhm) - hm * h + u * (hm - adj(hm)) + v * m);
}

/// From the adjoint G of W, that of Y: (G - Y H^-1 Z) H^-1, with H Z + Z H = Y^dagger G + G^dagger
/// Y.
LatticeColorMatrix pullBackToY(const LatticeColorMatrix& y, const ColorMatrixExpr& g,
                               const ForceFilter& filter) {
  const Invariants unfiltered = invariantsOfSquare(y);
  const LatticeReal shift = filterShift(unfiltered, filter.threshold);
  const Invariants ofH = invariantsOfRoot(shiftedInvariants(unfiltered, shift));
  const LatticeReal u = ofH.sum;
  const LatticeReal v = ofH.pairs;
  const LatticeReal w = ofH.product;
  Pending<Integer> filtered;
  if (filter.count) filtered = later::sum(shift > 0);
  const auto q = adj(y) * y + shift;
  const auto h = ((u * u - v) * q - q * q + u * w) * (1 / (u * v - w));
  const auto inverse = (q - u * h + v) * (1 / w);
  const auto overlap = adj(y) * g;
  LatticeColorMatrix pulled =
      (g - y * (inverse * solveSylvester(q, h, {u, v, w}, overlap + adj(overlap)))) * inverse;
  if (filter.count) filter.count(toInt(filtered.get()));
  return pulled;
}

}  // namespace

GaugeField projectedOntoU3(const GaugeField& y, const ForceFilter& filter) {
  if (!(filter.threshold >= 0) || !std::isfinite(filter.threshold)) {
    throw Error(fmt::format(
        "the threshold of the force filter must be 0 or a finite positive number, not {}",
        filter.threshold));
  }
  const auto project = [](const LatticeColorMatrix& link) -> LatticeColorMatrix {
    return unitaryFactor(link);
  };
  const auto pullBack = [filter](const LatticeColorMatrix& link, const ColorMatrixExpr& adjoint) {
    return pullBackToY(link, adjoint, filter);
  };
  GaugeField w(y.size());
  for (int mu = 0; mu < y.size(); ++mu) w[mu] = withRule(y[mu], project, pullBack);
  untaped([&] { checkProjection(w); });
  return w;
}

}  // namespace latjit
