// What the tests of SU(N) share.
#pragma once

#include <latjit/gauge/gauge_fixing.h>
#include <latjit/gauge/heat_bath.h>
#include <latjit/gauge/observables.h>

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

/// diag(U, 1, ...) in a larger group.
inline AnyGaugeField embeddedIn(const GaugeGroup& group, const AnyGaugeField& u) {
  AnyGaugeField large = startingField(GaugeStart::Unit, group);
  const int n = u.group().colours();
  for (int mu = 0; mu < Nd; ++mu) {
    AnyExpr link = large[mu];
    for (int i = 0; i < n * n; ++i) pokeColor(link, peekColor(u[mu], i / n, i % n), i / n, i % n);
    large[mu] = link;
  }
  return large;
}

struct MeanAndError {
  double mean = 0;
  double error = 0;
};

/// Of `count` values of `next`, in ten bins, after half as many that are dropped.
template <class Next>
MeanAndError binned(int count, Next next) {
  constexpr int kBins = 10;
  for (int i = 0; i < count / 2; ++i) next();
  std::vector<double> bins(kBins);
  for (int i = 0; i < count; ++i) bins[i * kBins / count] += next() * kBins / count;
  const double mean = std::reduce(bins.begin(), bins.end()) / kBins;
  double squares = 0;
  for (const double bin : bins) squares += (bin - mean) * (bin - mean);
  return {mean, std::sqrt(squares / (kBins * (kBins - 1)))};
}

/// The mean plaquette of the Wilson action on the default geometry.
inline MeanAndError plaquetteOfHeatBath(const GaugeGroup& group, double beta, int updates) {
  AnyGaugeField u = startingField(GaugeStart::Unit, group);
  return binned(updates, [&] {
    heatBathUpdate(u, {.beta = beta, .overRelaxations = 2, .maxTrials = 20});
    return plaquettes(u).mean;
  });
}

}  // namespace latjit::test
