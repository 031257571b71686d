#include <latjit/gauge/su3.h>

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

}  // namespace

ColorMatrixExpr reunitarised(const ColorMatrixExpr& u) {
  const auto first = normalised(u * axis(0));
  const auto given = u * axis(1);
  const auto second = normalised(given - localInnerProduct(first, given) * first);
  const auto third = conj(colorCrossProduct(first, second));
  return outerProduct(first, axis(0)) + outerProduct(second, axis(1)) +
         outerProduct(third, axis(2));
}

void reunitarise(LatticeColorMatrix& u) {
  const LatticeColorMatrix result = reunitarised(u);
  if (!isfinite(result)) {
    throw Error(
        "cannot reunitarise a matrix that is not finite or whose first two columns are dependent: "
        "check where the links came from");
  }
  u = result;
}

}  // namespace latjit
