// exp(iQ) = f0 + f1 Q + f2 Q^2 by the Cayley-Hamilton theorem. Q = -iX has the eigenvalues 2u and
// -u +- w. The sign of u is that of det Q, which keeps 2u away from the other two, so the common
// denominator 9u^2 - w^2 vanishes only with Q itself.
#include <latjit/gauge/su3.h>

namespace latjit {

ColorMatrixExpr exponential(const ColorMatrixExpr& x) {
  constexpr double kSeriesBelow = 1e-12;  // of tr Q^2 / 2: the cubic term is then lost in rounding
  constexpr double kSincIsOneBelow = 1e-8;

  const auto q = timesMinusI(x);
  const auto qSquared = q * q;
  const auto halfTrace = 0.5 * realTrace(qSquared);
  const auto tiny = halfTrace < kSeriesBelow;
  const auto c1 = where(tiny, 1, halfTrace);
  const auto threeDeterminants = localInnerProductReal(q, qSquared);

  const auto radius = sqrt(c1 * (1.0 / 3));
  const auto cosine = fabs(threeDeterminants) / (2 * c1 * radius);
  const auto angle = acos(where(cosine > 1, 1, cosine)) * (1.0 / 3);
  const auto u = where(threeDeterminants < 0, -radius, radius) * cos(angle);
  const auto w = sqrt(c1) * sin(angle);

  const auto uu = u * u;
  const auto ww = w * w;
  const auto cosW = cos(w);
  const auto sincW = where(w < kSincIsOneBelow, 1, sin(w) / w);
  const auto pair = cmplx(cos(u), -sin(u));  // exp(-iu)
  const auto single = conj(pair * pair);     // exp(2iu)
  const auto scale = 1 / (9 * uu - ww);
  const auto f0 = (uu - ww) * single + pair * cmplx(8 * uu * cosW, 2 * u * (3 * uu + ww) * sincW);
  const auto f1 = 2 * u * single - pair * cmplx(2 * u * cosW, (ww - 3 * uu) * sincW);
  const auto f2 = single - pair * cmplx(cosW, 3 * u * sincW);
  return where(tiny, 1, scale * f0) + where(tiny, cmplx(0.0, 1.0), scale * f1) * q +
         where(tiny, -0.5, scale * f2) * qSquared;
}

}  // namespace latjit
