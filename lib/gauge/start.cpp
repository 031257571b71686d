#include <latjit/gauge/start.h>
#include <latjit/gauge/su3.h>

#include <numbers>
#include <utility>

namespace latjit {
namespace {

/// The matrix with a single 1.
ColorMatrix entry(int row, int column) {
  ColorMatrix matrix;
  return pokeColor(matrix, Complex(1), row, column);
}

/// Multiplies by one random element of each SU(2) subgroup.
void rotateWeakly(LatticeColorMatrix& u) {
  constexpr double kLargestAngle = 0.04 * std::numbers::pi;
  LatticeReal first(u.geometry());
  LatticeReal second(u.geometry());
  for (const auto& [i, j] : {std::pair{0, 1}, {1, 2}, {0, 2}}) {
    random(first);
    random(second);
    const auto p = kLargestAngle * first;
    const auto q = kLargestAngle * second;
    const auto a = cmplx(cos(p), sin(q)) / std::numbers::sqrt2;
    const auto b = cmplx(cos(q), sin(p)) / std::numbers::sqrt2;
    const int other = Nc - i - j;
    u *= a * entry(i, i) + b * entry(i, j) - conj(b) * entry(j, i) + conj(a) * entry(j, j) +
         entry(other, other);
  }
}

/// Turns the unit matrix into exp TA(G), for a Gaussian G, with the series cut as Chroma cuts it.
void disorder(LatticeColorMatrix& u) {
  constexpr int kLastOrder = 12;
  LatticeColorMatrix generator(u.geometry());
  gaussian(generator);
  for (int n = kLastOrder; n > 0; --n) u = 1 + tracelessAntiHermitian(generator) * u / n;
  reunitarise(u);
}

}  // namespace

GaugeField startingField(GaugeStart start, const Geometry& geometry) {
  GaugeField u(geometry.dimensions());
  for (LatticeColorMatrix& link : u) {
    link = LatticeColorMatrix(geometry);
    link = 1;
    if (start == GaugeStart::WeakField) rotateWeakly(link);
    if (start == GaugeStart::Disordered) disorder(link);
  }
  return u;
}

}  // namespace latjit
