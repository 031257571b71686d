#include <latjit/gauge/gauge_fixing.h>
#include <latjit/gauge/heat_bath.h>

#include <cstdlib>
#include <limits>

#include "fields.h"

namespace latjit::test {
namespace {

/// The mean over the updates that follow some for warming up.
Plaquettes thermalPlaquettes(const HeatBathParams& params, int warmUp, int updates) {
  GaugeField u = startingField(GaugeStart::Unit);
  Plaquettes mean;
  for (int update = -warmUp; update < updates; ++update) {
    heatBathUpdate(u, params);
    if (update < 0) continue;
    const Plaquettes now = plaquettes(u);
    mean.mean += now.mean / updates;
    mean.spatial += now.spatial / updates;
    mean.temporal += now.temporal / updates;
  }
  CHECK(groupDefect(u) < 1e-15);
  return mean;
}

TEST_CASE("over-relaxation moves the links and keeps the action") {
  onEachBackend(kGlueExtents, [] {
    const HeatBathParams params{.xi = 2};
    const auto action = [&](const GaugeField& u) {
      const Plaquettes planes = plaquettes(u);
      return planes.spatial / params.xi + planes.temporal * params.xi;
    };
    const GaugeField before = startingField(GaugeStart::Disordered);
    GaugeField u = before;
    overRelax(u, params);
    CHECK(linkDistance(u, before) > 0.5);
    CHECK(std::abs(action(u) - action(before)) < 1e-14);
    CHECK(groupDefect(u) < 1e-14);
  });
}

TEST_CASE("the heat bath follows the strong-coupling series, plane by plane") {
  onEachBackend(kGlueExtents, [] {
    const auto series = [](double c) { return c / 18 + c * c / 216; };
    constexpr double kFourSigma = 0.004;  // of 40 times 1,536 plaquettes
    for (const double beta : {0.0, 1.0}) {
      const Plaquettes mean =
          thermalPlaquettes({.beta = beta, .xi = 1.5, .overRelaxations = 0}, 5, 40);
      CHECK(std::abs(mean.spatial - series(beta / 1.5)) < kFourSigma);
      CHECK(std::abs(mean.temporal - series(beta * 1.5)) < kFourSigma);
    }
  });
}

TEST_CASE("with a limit on the trials the heat bath draws a known count of numbers") {
  onEachBackend(kGlueExtents, [] {
    GaugeField u = startingField(GaugeStart::Unit);
    constexpr int kTrials = 3;
    heatBathUpdate(u, {.overRelaxations = 0, .maxTrials = kTrials});
    Seed afterUpdate;
    RNG::savern(afterUpdate);

    RNG::setrn(11);
    LatticeReal field;
    Real number;
    for (int draw = 0; draw < 2 * Nd * 3 * (2 * kTrials + 2); ++draw) {
      random(field);
      random(number);
    }
    Seed afterDraws;
    RNG::savern(afterDraws);
    CHECK(afterUpdate == afterDraws);
  });
}

TEST_CASE("the plaquette at beta 6 is the large-volume value 0.59368" *
          doctest::test_suite("long") *
          doctest::skip(std::getenv("LATJIT_FULL_TESTS") == nullptr)) {
  onEachBackend({12, 12, 12, 12},
                [] { CHECK(std::abs(thermalPlaquettes({}, 60, 200).mean - 0.59368) < 4e-4); });
}

TEST_CASE("Coulomb and Landau gauge have no divergence") {
  onEachBackend(kGlueExtents, [] {
    const GaugeField u = Rotation()(UniformFlux::links());
    for (const GaugeFixParams& params :
         {GaugeFixParams{.accuracy = 1e-14},
          GaugeFixParams{.directions = kAllDirections, .accuracy = 1e-14, .overRelaxation = 1.6}}) {
      const FixedGauge fixed = fixGauge(u, params);
      CHECK(linkDistance(fixed.links, Rotation{fixed.rotation}(u)) < 1e-15);
      CHECK(plaquettes(fixed.links).mean == doctest::Approx(plaquettes(u).mean).epsilon(1e-14));
      LatticeColorMatrix divergence;
      for (int mu = 0; mu < Nd; ++mu) {
        if (params.directions[mu])
          divergence += fixed.links[mu] - shift(fixed.links[mu], BACKWARD, mu);
      }
      CHECK(toDouble(norm2(tracelessAntiHermitian(divergence))) / Layout::vol() < 1e-11);
    }
  });
}

TEST_CASE("Coulomb gauge meets its accuracy on a slice that lags behind the others") {
  onEachBackend(kGlueExtents, [] {
    GaugeField u = startingField(GaugeStart::Disordered);
    const LatticeBoolean lags = Layout::latticeCoordinate(3) == 5;
    for (LatticeColorMatrix& link : u) link = where(lags, link, 1);
    const auto functionalAfter = [&](int iterations) {
      const GaugeField v =
          fixGauge(u, {.accuracy = 0, .maxIterations = iterations, .mustConverge = false}).links;
      return toDouble(sum(where(lags, real(trace(v[0] + v[1] + v[2])), zero)));
    };
    const int iterations = fixGauge(u, {.accuracy = 1e-9}).iterations;
    const double last = functionalAfter(iterations), previous = functionalAfter(iterations - 1);
    CHECK(last - previous <= 1e-9 * last);
    CHECK(previous - functionalAfter(iterations - 2) > 1e-9 * previous);
    CHECK(fixGauge(u, {.accuracy = 1e-9, .sliceAllowance = 8}).iterations == iterations);
    CHECK(fixGauge(u, {.accuracy = 1e-9, .sliceAllowance = 100}).iterations < iterations);
  });
}

TEST_CASE("axial gauge leaves the Polyakov line on the last slice") {
  onEachBackend(kGlueExtents, [] {
    const GaugeField u = startingField(GaugeStart::Disordered);
    const FixedGauge fixed = fixAxialGauge(u, 3);
    CHECK(linkDistance(fixed.links, Rotation{fixed.rotation}(u)) < 1e-14);
    CHECK(toDouble(norm2(where(Layout::latticeCoordinate(3) < 7, fixed.links[3] - 1, zero))) == 0);
  });
}

TEST_CASE("updates and gauge fixing refuse what they cannot do") {
  onEachBackend(kGlueExtents, [] {
    GaugeField u = startingField(GaugeStart::Disordered);
    CHECK_THROWS_AS(fixGauge(u, {.maxIterations = 3}), Error);
    CHECK_FALSE(fixGauge(u, {.maxIterations = 3, .mustConverge = false}).converged);
    CHECK_THROWS_AS(fixGauge(u, {.overRelaxation = 2}), Error);
    CHECK_THROWS_AS(heatBathUpdate(u, {.xi = 0}), Error);
    u[2] = std::numeric_limits<double>::quiet_NaN();
    CHECK_THROWS_AS(fixGauge(u), Error);
    CHECK_THROWS_AS(heatBathUpdate(u, {}), Error);
  });
  onEachBackend({4, 3, 4, 8}, [] {
    GaugeField u(Nd);
    CHECK_THROWS_AS(heatBathUpdate(u, {}), Error);
    CHECK_THROWS_AS(fixGauge(u), Error);
  });
}

}  // namespace
}  // namespace latjit::test
