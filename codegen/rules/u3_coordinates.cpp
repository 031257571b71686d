#include "codegen/rules/u3_coordinates.h"

#include <numbers>

#include "codegen/rules/colour_algebra.h"
#include "codegen/rules/elementary.h"
#include "codegen/rules/elementary/polynomial.h"
#include "codegen/rules/scalar_rules.h"

namespace latjit::detail {
namespace {

/// In t^2: cos(pi t / 2) for `first` 0, and sin(pi t / 2) / t for 1.
ir::Polynomial quarterTurnSeries(int first, ir::Type type) {
  return {type == ir::Type::F64 ? 9 : 5, 0, 1, [first](int n) {
            double term = ir::alternating(n) * ir::inverseFactorial(2 * n + first);
            for (int i = 0; i < 2 * n + first; ++i) term *= std::numbers::pi / 2;
            return term;
          }};
}

}  // namespace

Entry thirdRowFactor(const Block& matrix) {
  const Block cross =
      crossProduct({matrix.begin(), matrix.begin() + 3}, {matrix.begin() + 3, matrix.begin() + 6});
  Entry determinant = zeroLike(matrix[0]);
  ir::Value size = determinant.re;
  for (int i = 0; i < 3; ++i) {
    determinant = multiplyAdd(cross[i], matrix[6 + i], determinant);
    size = fma(cross[i].re, cross[i].re, fma(cross[i].im, cross[i].im, size));
  }
  return scaled(determinant, 1 / select(size == 0, ir::constant(size.type, 1), size));
}

ir::Value halfTurnsOf(const Entry& factor) {
  const ir::Value angle = ir::atan2(convert(withPositiveZero(factor.im), ir::Type::F64),
                                    convert(withPositiveZero(factor.re), ir::Type::F64));
  return convert(angle * std::numbers::inv_pi, factor.re.type);
}

Entry phaseOfHalfTurns(ir::Value t) {
  const ir::Value cosine = quarterTurnSeries(0, t.type)(t * t);
  const ir::Value sine = t * quarterTurnSeries(1, t.type)(t * t);
  return {fma(cosine, cosine, -(sine * sine)), (sine + sine) * cosine};
}

}  // namespace latjit::detail
