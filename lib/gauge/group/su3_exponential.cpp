// exp(iQ) = f0 + f1 Q + f2 Q^2 by the Cayley-Hamilton theorem, where the f depend on c0 = det Q and
// c1 = tr Q^2 / 2 (Morningstar and Peardon). Q = -iX has the eigenvalues 2u and -u +- w. The sign
// of u is that of det Q, which keeps 2u away from the other two, so the common denominator 9u^2 -
// w^2 vanishes only with Q itself.
#include "su3_exponential.h"

#include <latjit/tape.h>

namespace latjit {
namespace {

using RealFormula = Expr<LatticeReal::Site>;
using ComplexFormula = Expr<LatticeComplex::Site>;
using Coefficients = std::array<ComplexFormula, 3>;

class CayleyHamilton {
 public:
  /// Where c1 is below `seriesBelow`, the closed forms hold harmless numbers and must not be used.
  CayleyHamilton(const ColorMatrixExpr& x, double seriesBelow)
      : q_(timesMinusI(x)), tiny_(halfTrace_ < seriesBelow) {}

  ColorMatrixExpr exponential() const {
    const auto [f0, f1, f2] = coefficients();
    return where(tiny_, 1, f0) + where(tiny_, cmplx(0.0, 1.0), f1) * q_ +
           where(tiny_, -0.5, f2) * qSquared_;
  }

  /// The adjoint of X. With L the adjoint of exp(iQ), conjugated and transposed, and B the
  /// derivatives of the polynomial by c0 and c1,
  ///
  ///   tr(L d exp(iQ)) = tr[(tr(L B1) Q + tr(L B0) Q^2 + f1 L + f2 (Q L + L Q)) dQ]
  ColorMatrixExpr pullBack(const ColorMatrixExpr& adjoint) const {
    const auto l = adj(adjoint);
    const Coefficients traces{trace(l), localInnerProduct(adjoint, q_),
                              localInnerProduct(adjoint, qSquared_)};
    const auto traced = [&](const Coefficients& c) {
      return c[0] * traces[0] + c[1] * traces[1] + c[2] * traces[2];
    };
    const Coefficients f = coefficients();
    const auto value = traced(f);
    const auto byU = traced(numeratorsByU());
    const auto byW = traced(numeratorsByWOverW());
    const auto [byC0, byC1] = byInvariants(value, byU, byW);

    // The series goes up to Q^4 / 24.
    const auto series = [&](int j) { return (traces[j + 1] - 4 * timesI(traces[j])) * (1.0 / 24); };
    const auto f1 = seriesOfF1();
    const auto f2 = seriesOfF2();
    return timesI(adj(where(tiny_, series(1), byC1) * q_ +
                      where(tiny_, series(0), byC0) * qSquared_ + where(tiny_, f1, f[1]) * l +
                      where(tiny_, f2, f[2]) * (q_ * l + l * q_)));
  }

  ExponentialCoefficients withDerivatives() const {
    const Coefficients f = coefficients();
    const Coefficients byU = numeratorsByU();
    const Coefficients byW = numeratorsByWOverW();
    const Coefficients series{cmplx(1, threeDeterminants_ * (-1.0 / 18)), seriesOfF1(),
                              cmplx(seriesOfF2(), 0)};
    // Its derivatives by c1 are the first three of these, and those by c0 the last three.
    const Complex slopes[]{0, cmplx(0.0, -1.0 / 6), 1.0 / 24, 0};
    ExponentialCoefficients all{f, f, f};
    for (int j = 0; j < 3; ++j) {
      const auto [byC0, byC1] = byInvariants(f[j], byU[j], byW[j]);
      all.f[j] = where(tiny_, series[j], f[j]);
      all.byHalfTrace[j] = where(tiny_, slopes[j], byC1);
      all.byDeterminant[j] = where(tiny_, slopes[j + 1], byC0);
    }
    return all;
  }

 private:
  static constexpr double kSincIsOneBelow = 1e-8;
  static constexpr double kSincSlopeSeriesBelow = 0.05;

  Coefficients coefficients() const {
    const auto h0 =
        (uu_ - ww_) * single_ + pair_ * cmplx(8 * uu_ * cosW_, 2 * u_ * (3 * uu_ + ww_) * sincW_);
    const auto h1 = 2 * u_ * single_ - pair_ * cmplx(2 * u_ * cosW_, (ww_ - 3 * uu_) * sincW_);
    const auto h2 = single_ - pair_ * cmplx(cosW_, 3 * u_ * sincW_);
    return {scale_ * h0, scale_ * h1, scale_ * h2};
  }

  ComplexFormula seriesOfF1() const {
    return cmplx(threeDeterminants_ * (1.0 / 72), 1 - halfTrace_ * (1.0 / 6));
  }
  RealFormula seriesOfF2() const { return halfTrace_ * (1.0 / 24) - 0.5; }

  /// The derivatives by c0 and c1 of a combination of the f, from those of its numerator.
  std::array<ComplexFormula, 2> byInvariants(const ComplexFormula& value, const ComplexFormula& byU,
                                             const ComplexFormula& byW) const {
    const auto factor = 0.5 * scale_ * scale_;
    return {factor * (byU - 3 * u_ * byW - 24 * u_ * value),
            factor * (2 * u_ * byU + (3 * uu_ - ww_) * byW - 2 * (15 * uu_ + ww_) * value)};
  }

  /// dh / du
  Coefficients numeratorsByU() const {
    const auto first = cmplx(u_ * (8 * cosW_ + (3 * uu_ + ww_) * sincW_),
                             (9 * uu_ + ww_) * sincW_ - 4 * uu_ * cosW_);
    const auto second = cmplx((3 * uu_ - ww_) * sincW_ - 2 * cosW_, u_ * (2 * cosW_ + 6 * sincW_));
    return {2 * (cmplx(u_, uu_ - ww_) * single_ + pair_ * first),
            cmplx(2, 4 * u_) * single_ + pair_ * second,
            timesI(2 * single_ + pair_ * cmplx(cosW_ - 3 * sincW_, 3 * u_ * sincW_))};
  }

  /// (dh / dw) / w
  Coefficients numeratorsByWOverW() const {
    const auto series = ww_ * (1.0 / 30 - ww_ * (1.0 / 840 - ww_ * (1.0 / 45360))) - 1.0 / 3;
    const auto slope = where(w_ < kSincSlopeSeriesBelow, series, (cosW_ - sincW_) / ww_);
    const auto sum = cosW_ + sincW_;
    return {2 * (timesI(u_ * pair_ * cmplx(sum + 3 * uu_ * slope, 4 * u_ * sincW_)) - single_),
            timesMinusI(pair_ * cmplx(sum - 3 * uu_ * slope, 2 * u_ * sincW_)),
            pair_ * cmplx(sincW_, -3 * u_ * slope)};
  }

  ColorMatrixExpr q_;
  ColorMatrixExpr qSquared_ = q_ * q_;
  RealFormula halfTrace_ = 0.5 * realTrace(qSquared_);
  RealFormula threeDeterminants_ = localInnerProductReal(q_, qSquared_);
  Expr<LatticeBoolean::Site> tiny_;
  RealFormula c1_ = where(tiny_, 1, halfTrace_);
  RealFormula radius_ = sqrt(c1_ * (1.0 / 3));
  RealFormula cosine_ = fabs(threeDeterminants_) / (2 * c1_ * radius_);
  RealFormula angle_ = acos(where(cosine_ > 1, 1, cosine_)) * (1.0 / 3);
  RealFormula u_ = where(threeDeterminants_ < 0, -radius_, radius_) * cos(angle_);
  RealFormula w_ = sqrt(c1_) * sin(angle_);
  RealFormula uu_ = u_ * u_;
  RealFormula ww_ = w_ * w_;
  RealFormula cosW_ = cos(w_);
  RealFormula sincW_ = where(w_ < kSincIsOneBelow, 1, sin(w_) / w_);
  ComplexFormula pair_ = cmplx(cos(u_), -sin(u_));  // exp(-iu)
  ComplexFormula single_ = conj(pair_ * pair_);     // exp(2iu)
  RealFormula scale_ = 1 / (9 * uu_ - ww_);
};

ColorMatrixExpr exponentialFormula(const ColorMatrixExpr& x) {
  constexpr double kSeriesBelow = 1e-12;  // the cubic term is then lost in rounding
  return CayleyHamilton(x, kSeriesBelow).exponential();
}

constexpr double kDerivativeSeriesBelow = 1e-6;  // both forms are good to about 1e-13 there

LatticeColorMatrix adjointOfExponent(const LatticeColorMatrix& x, const ColorMatrixExpr& adjoint) {
  return CayleyHamilton(x, kDerivativeSeriesBelow).pullBack(adjoint);
}

}  // namespace

ExponentialCoefficients exponentialCoefficients(const ColorMatrixExpr& q) {
  return CayleyHamilton(timesI(q), kDerivativeSeriesBelow).withDerivatives();
}

ColorMatrixExpr detail::su3Exponential(const ColorMatrixExpr& x) {
  if (!Tape::recording()) return exponentialFormula(x);
  const auto asField = [](const LatticeColorMatrix& exponent) -> LatticeColorMatrix {
    return exponentialFormula(exponent);
  };
  return withRule(LatticeColorMatrix(x), asField, adjointOfExponent);
}

}  // namespace latjit
