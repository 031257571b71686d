#include "codegen/rules/su3_coordinates.h"

#include <span>

#include "codegen/rules/colour_algebra.h"

namespace latjit::detail {
namespace {

using ir::Value;

/// Appends the projection of a unit vector from -e0.
void project(std::span<const Entry> point, std::vector<Value>& coordinates) {
  std::vector<Value> rest{point[0].im};
  for (const Entry& entry : point.subspan(1)) rest.insert(rest.end(), {entry.re, entry.im});
  const Value first = point[0].re;
  const auto squareSum = [&] {
    Value sum = ir::constant(first.type, 0);
    for (const Value& x : rest) sum = fma(x, x, sum);
    return sum;
  };
  // The pole itself is moved by less than a rounding error.
  const Value nudge = ir::constant(first.type, first.type == ir::Type::F32 ? 0x1p-25 : 0x1p-54);
  rest[0] = select((first < 0) & (squareSum() < nudge * nudge), nudge, rest[0]);
  // 1 + x0 cancels near the pole, whereas (1 - x0^2) / (1 - x0) does not.
  const Value factor = select(first < 0, (1 - first) / squareSum(), 1 / (1 + first));
  for (const Value& x : rest) coordinates.push_back(x * factor);
}

/// The point with these coordinates is `twiceD` u - e0.
struct Lifted {
  explicit Lifted(std::span<const Value> y) : u{{ir::constant(y[0].type, 1), y[0]}} {
    Value squared = u[0].re;
    for (const Value& x : y) squared = fma(x, x, squared);
    twiceD = 2 / squared;
    for (std::size_t k = 1; k < y.size(); k += 2) u.push_back({y[k], y[k + 1]});
  }

  Block point() const {
    Block result;
    for (const Entry& entry : u) result.push_back(scaled(entry, twiceD));
    result[0].re = result[0].re - 1;
    return result;
  }

  /// 2 d / conj(u_0)
  Entry reflection() const { return scaled(u[0], twiceD / fma(u[0].im, u[0].im, u[0].re)); }

  Block u;
  Value twiceD;
};

}  // namespace

std::vector<Value> su3Coordinates(const Block& matrix) {
  std::vector<Value> coordinates;
  project(std::span(matrix).first(3), coordinates);
  // The second row is taken in the frame that will be rebuilt, so that frame's errors cancel.
  const Lifted first(coordinates);
  const Entry zero = zeroLike(matrix[0]);
  Entry overlap = zero;
  for (int j = 0; j < 3; ++j) overlap = multiplyAdd(matrix[3 + j], conjugate(first.u[j]), overlap);
  const Entry along = multiplyAdd(conjugate(first.reflection()), overlap, zero);
  const Block second{multiplyAdd(-along, first.u[1], matrix[4]),
                     multiplyAdd(-along, first.u[2], matrix[5])};
  project(second, coordinates);
  return coordinates;
}

Block su3Rows(const std::vector<Value>& coordinates) {
  const Lifted first{std::span(coordinates).first(5)};
  const Block second = Lifted(std::span(coordinates).last(3)).point();
  const Entry zero = zeroLike(second[0]);
  const Entry overlap = multiplyAdd(second[1], conjugate(first.u[2]),
                                    multiplyAdd(second[0], conjugate(first.u[1]), zero));
  const Entry along = multiplyAdd(first.reflection(), overlap, zero);
  Block rows = first.point();
  for (int j = 0; j < 3; ++j)
    rows.push_back(multiplyAdd(-along, first.u[j], j == 0 ? zero : second[j - 1]));
  return rows;
}

}  // namespace latjit::detail
