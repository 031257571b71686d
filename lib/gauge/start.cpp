#include <latjit/gauge/start.h>

#include <numbers>
#include <vector>

namespace latjit {
namespace {

/// The host matrix that is 1 where `isOne` holds for the row and column, and 0 elsewhere.
template <class Predicate>
AnyExpr onesWhere(const GaugeGroup& group, Predicate isOne) {
  const int n = group.colours();
  std::vector<double> words(group.linkType().words());
  for (int i = 0; i < n * n; ++i) words[2 * i] = isOne(i / n, i % n) ? 1 : 0;
  return AnyExpr(hostValue(group.linkType(), words.data()));
}

/// Multiplies by one random element of each SU(2) subgroup.
void rotateWeakly(AnyField& u, const GaugeGroup& group) {
  constexpr double kLargestAngle = 0.04 * std::numbers::pi;
  const auto entry = [&](int row, int column) {
    return onesWhere(group, [=](int r, int c) { return r == row && c == column; });
  };
  LatticeReal first(u.geometry());
  LatticeReal second(u.geometry());
  for (const GaugeGroup::Subgroup rows : group.subgroups()) {
    const int i = rows.first;
    const int j = rows.second;
    random(first);
    random(second);
    const auto p = kLargestAngle * first;
    const auto q = kLargestAngle * second;
    const auto a = cmplx(cos(p), sin(q)) / std::numbers::sqrt2;
    const auto b = cmplx(cos(q), sin(p)) / std::numbers::sqrt2;
    u *= a * entry(i, i) + b * entry(i, j) - conj(b) * entry(j, i) + conj(a) * entry(j, j) +
         onesWhere(group, [=](int r, int c) { return r == c && r != i && r != j; });
  }
}

/// Turns the unit matrix into exp TA(G), for a Gaussian G, with the series cut as Chroma cuts it.
void disorder(AnyField& u) {
  constexpr int kLastOrder = 12;
  AnyField generator(u.type(), u.geometry());
  gaussian(generator);
  for (int n = kLastOrder; n > 0; --n) u = 1 + tracelessAntiHermitian(generator) * u / n;
  reunitarise(u);
}

}  // namespace

AnyGaugeField startingField(GaugeStart start, const GaugeGroup& group, const Geometry& geometry) {
  AnyGaugeField u(group, geometry.dimensions(), geometry);
  for (AnyField& link : u) {
    link = 1;
    if (start == GaugeStart::WeakField) rotateWeakly(link, group);
    if (start == GaugeStart::Disordered) disorder(link);
  }
  return u;
}

GaugeField startingField(GaugeStart start, const Geometry& geometry) {
  return startingField(start, GaugeGroup(), geometry);
}

}  // namespace latjit
