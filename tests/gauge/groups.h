// What the tests of SU(N) share.
#pragma once

#include <latjit/gauge/gauge_fixing.h>

#include <algorithm>
#include <cstdlib>
#include <numeric>

#include "tests/gauge/fixtures.h"

namespace latjit::test {

inline bool fullTests() { return std::getenv("LATJIT_FULL_TESTS") != nullptr; }

/// Runs the body for each of these numbers of colours, on each back end and a 4^4 lattice.
template <class Body>
void forColours(std::initializer_list<int> counts, Body body) {
  for (const int colours : counts) {
    INFO(colours, " colours");
    onEachBackend({4, 4, 4, 4}, [&] { body(GaugeGroup(colours)); });
  }
}

inline double anyDistance(const AnyField& a, const AnyField& b) { return distance(a, b); }

inline double linksApart(const AnyGaugeField& a, const AnyGaugeField& b) {
  double largest = 0;
  for (int mu = 0; mu < a.size(); ++mu) largest = std::max(largest, distance(a[mu], b[mu]));
  return largest;
}

inline AnyField anyNoise(SiteType type) {
  AnyField field(type, defaultGeometry());
  gaussian(field);
  return field;
}

/// By Leibniz's formula.
inline LatticeComplex determinantOf(const AnyField& u) {
  std::vector<int> columns(u.type().colour.size);
  std::iota(columns.begin(), columns.end(), 0);
  std::vector<LatticeComplex> entries;
  for (const int row : columns) {
    for (const int column : columns) entries.emplace_back(peekColor(u, row, column));
  }
  LatticeComplex total;
  do {
    LatticeComplex term = 1;
    for (std::size_t i = 0; i < columns.size(); ++i) {
      const auto inverted = [&](int earlier) { return earlier > columns[i]; };
      const auto inversions = std::count_if(columns.begin(), columns.begin() + i, inverted);
      term *= (inversions % 2 == 0 ? 1 : -1) * entries[i * columns.size() + columns[i]];
    }
    total += term;
  } while (std::ranges::next_permutation(columns).found);
  return total;
}

/// How far the worst matrix is from SU(N).
inline double outsideGroup(const AnyField& u) {
  return std::sqrt(
      toDouble(globalMax(localNorm2(adj(u) * u - 1) + localNorm2(determinantOf(u) - 1))));
}

/// Random links that lie within about this distance of 1.
inline AnyGaugeField linksNearOne(const GaugeGroup& group, double spread) {
  AnyGaugeField u(group, Nd, defaultGeometry());
  for (AnyField& link : u) link = exponential(spread * group.momenta(defaultGeometry()));
  return u;
}

}  // namespace latjit::test
