#include "su2.h"

#include <array>
#include <utility>

namespace latjit::detail {
namespace {

constexpr std::array<std::pair<int, int>, kSubgroups> kSubgroupRows{{{0, 1}, {1, 2}, {0, 2}}};

}  // namespace

RealExpr Quaternion::length() const { return sqrt(localNorm2(a) + localNorm2(b)); }

Quaternion Quaternion::operator*(const Quaternion& right) const {
  return {a * right.a - b * conj(right.b), a * right.b + b * conj(right.a)};
}

Quaternion quaternionPart(const ColorMatrixExpr& w, int subgroup) {
  const auto [i, j] = kSubgroupRows[subgroup];
  return {peekColor(w, i, i) + conj(peekColor(w, j, j)),
          peekColor(w, i, j) - conj(peekColor(w, j, i))};
}

Quaternion maximiser(const ColorMatrixExpr& w, int subgroup) {
  constexpr double kNoDirectionBelow = 1e-10;
  const Quaternion part = quaternionPart(w, subgroup);
  const RealExpr length = part.length();
  const auto vanishes = length <= kNoDirectionBelow;
  const auto scale = 1 / length;
  return {where(vanishes, 1, scale * conj(part.a)), where(vanishes, 0, -scale * part.b)};
}

ColorMatrixExpr embedded(const Quaternion& q, int subgroup) {
  const auto [i, j] = kSubgroupRows[subgroup];
  // The compiler folds the zeros off the diagonal of a converted scalar.
  ColorMatrixExpr matrix(nodeAs<LatticeColorMatrix::Site>(1.0));
  pokeColor(matrix, q.a, i, i);
  pokeColor(matrix, q.b, i, j);
  pokeColor(matrix, -conj(q.b), j, i);
  pokeColor(matrix, conj(q.a), j, j);
  return matrix;
}

ColorMatrixExpr sweepSubgroups(const ColorMatrixExpr& x, const ColorMatrixExpr& k,
                               const std::function<Quaternion(const Quaternion&)>& step) {
  ColorMatrixExpr result = x;
  for (int subgroup = 0; subgroup < kSubgroups; ++subgroup) {
    result = embedded(step(maximiser(result * k, subgroup)), subgroup) * result;
  }
  return result;
}

}  // namespace latjit::detail
