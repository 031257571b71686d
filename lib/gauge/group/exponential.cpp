// exp(X) for a traceless anti-Hermitian X. The tape derives the rules of all but SU(3)'s.
#include <latjit/detail/device_graph.h>
#include <latjit/tape.h>

#include <cmath>

#include "su3_exponential.h"

namespace latjit {
namespace {

/// X^2 = -t^2, so exp(X) = cos t + X sin(t) / t.
AnyExpr su2Exponential(const AnyExpr& x) {
  constexpr double kSeriesBelow = 1e-8;  // t^4 is then lost in rounding
  const auto square = 0.5 * localNorm2(x);
  const auto tiny = square < kSeriesBelow;
  const auto t = sqrt(where(tiny, 1, square));
  return where(tiny, 1 - 0.5 * square, cos(t)) +
         where(tiny, 1 - square * (1.0 / 6), sin(t) / t) * x;
}

/// The first term that `seriesLessOne` leaves out is below 1e-16 up to this norm.
constexpr double kLargestNormOfSeries = 1.0 / 3;

/// exp(Y) - 1 up to Y^12, in five products (Paterson and Stockmeyer).
AnyExpr seriesLessOne(const AnyExpr& y) {
  const AnyExpr y2 = y * y;
  const AnyExpr y3 = y2 * y;
  const AnyExpr y4 = y2 * y2;
  double factor = 1;
  int order = 0;
  const auto nextFourTerms = [&] {
    AnyExpr terms = (factor /= ++order) * y;
    for (const AnyExpr& power : {y2, y3, y4}) terms = terms + (factor /= ++order) * power;
    return terms;
  };
  const AnyExpr low = nextFourTerms();
  const AnyExpr middle = nextFourTerms();
  return low + y4 * (middle + y4 * nextFourTerms());
}

/// The largest matrix on the lattice decides how often to square. That is at least once, so that
/// the kernels do not depend on the data. Leaving out the 1 keeps the digits of a small exponent.
AnyExpr scaledAndSquared(const AnyField& x) {
  double norm = 0;
  untaped([&] { norm = std::sqrt(toDouble(globalMax(localNorm2(x)))); });
  int squarings = 1;
  while (std::isfinite(norm) && norm > std::ldexp(kLargestNormOfSeries, squarings)) ++squarings;
  const detail::Undeferred undeferred;  // or they would depend on how often
  AnyField lessOne = seriesLessOne(std::ldexp(1.0, -squarings) * x);
  for (int i = 0; i < squarings; ++i) lessOne = lessOne * (lessOne + 2);
  return lessOne + 1;
}

}  // namespace

AnyExpr GaugeGroup::exponential(const AnyExpr& x) const {
  const AnyExpr exponent(converted(x.node(), linkType()));
  if (colours_ == 2) return su2Exponential(exponent);
  if (colours_ == 3) return detail::su3Exponential(ColorMatrixExpr(exponent.node()));
  return scaledAndSquared(exponent);
}

}  // namespace latjit
