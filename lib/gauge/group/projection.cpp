// Back onto the group, by Gram and Schmidt's method.
#include <latjit/gauge/su3.h>

#include <optional>
#include <vector>

namespace latjit {
namespace {

ColorVector axis(int colour) {
  ColorVector unit;
  return pokeColor(unit, Complex(1), colour);
}

template <LatticeValue X>
auto normalised(const X& column) {
  return column / sqrt(localNorm2(column));
}

ColorMatrixExpr ontoSu3(const ColorMatrixExpr& u) {
  const auto first = normalised(u * axis(0));
  const auto given = u * axis(1);
  const auto second = normalised(given - localInnerProduct(first, given) * first);
  const auto third = conj(colorCrossProduct(first, second));
  return outerProduct(first, axis(0)) + outerProduct(second, axis(1)) +
         outerProduct(third, axis(2));
}

/// The compiler folds its zeros.
AnyExpr axisOf(const GaugeGroup& group, int colour) {
  AnyExpr unit(apply(detail::Op::Zero, group.fundamental(siteTypeOf<LatticeColorVector>), 0));
  return pokeColor(unit, Complex(1), colour);
}

/// Of a unitary matrix [a, b; c, D], with these columns. If f is the phase of a, it is f times that
/// of D - c b / (a + f), which is unitary too. No divisor is smaller than 1, so no pivot is needed.
AnyExpr determinantOfUnitary(std::vector<AnyExpr> columns) {
  constexpr double kNoPhaseBelow = 1e-200;
  std::optional<AnyExpr> product;
  for (int k = 0; k < std::ssize(columns); ++k) {
    const AnyExpr a = peekColor(columns[k], k);
    const auto square = localNorm2(a);
    const AnyExpr phase = where(square < kNoPhaseBelow, 1, a / sqrt(square));
    product = product ? *product * phase : phase;
    const AnyExpr reciprocal = conj(phase) / (1 + sqrt(square));
    for (int j = k + 1; j < std::ssize(columns); ++j)
      columns[j] = columns[j] - reciprocal * peekColor(columns[j], k) * columns[k];
  }
  return *product;
}

AnyExpr ontoGroup(const GaugeGroup& group, const AnyExpr& u) {
  std::vector<AnyExpr> columns;
  for (int k = 0; k < group.colours(); ++k) {
    AnyExpr column = u * axisOf(group, k);
    for (const AnyExpr& old : columns) column = column - localInnerProduct(old, column) * old;
    columns.push_back(normalised(column));
  }
  columns.back() = conj(determinantOfUnitary(columns)) * columns.back();
  AnyExpr result = outerProduct(columns[0], axisOf(group, 0));
  for (int k = 1; k < group.colours(); ++k)
    result = result + outerProduct(columns[k], axisOf(group, k));
  return result;
}

}  // namespace

AnyExpr GaugeGroup::reunitarised(const AnyExpr& u) const {
  const AnyExpr matrix(converted(u.node(), linkType()));
  if (colours_ == 3) return ontoSu3(ColorMatrixExpr(matrix.node()));
  return ontoGroup(*this, matrix);
}

void reunitarise(AnyField& u) {
  const AnyField result = reunitarised(u);
  if (!isfinite(result)) {
    throw Error(
        "cannot reunitarise a matrix that is not finite or whose columns are dependent: check "
        "where the links came from");
  }
  u = result;
}

}  // namespace latjit
