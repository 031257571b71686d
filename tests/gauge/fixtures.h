// What the tests of the physics rooms share.
#pragma once

#include <doctest/doctest.h>
#include <latjit/dsl.h>
#include <latjit/gauge/start.h>

#include <cmath>
#include <vector>

namespace latjit::test {

/// Runs the body on each back end, with a default geometry of these extents and the seed 11.
template <class Body>
void onEachBackend(const std::vector<int>& extents, Body body) {
  for (const Backend backend : availableBackends()) {
    INFO("back end ", nameOf(backend));
    setDefaultGeometry(Geometry(extents, backend));
    RNG::setrn(11);
    body();
  }
}

/// |a - b| / |b|
template <class Field>
double distance(const Field& a, const Field& b, const Subset& sites = all) {
  return std::sqrt(toDouble(norm2(a - b, sites) / norm2(b, sites)));
}

template <class Field>
Field noise() {
  Field field;
  gaussian(field);
  return field;
}

/// A random gauge transformation.
struct Rotation {
  GaugeField operator()(const GaugeField& u) const {
    GaugeField result(Nd);
    for (int mu = 0; mu < Nd; ++mu) result[mu] = g * u[mu] * shift(adj(g), FORWARD, mu);
    return result;
  }

  LatticeColorMatrix g = startingField(GaugeStart::Disordered)[0];
};

}  // namespace latjit::test
