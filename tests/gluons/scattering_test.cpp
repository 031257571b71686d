#include <doctest/doctest.h>
#include <latjit/gluons/scattering.h>
#include <latjit/gluons/spline.h>
#include <latjit/io/parton_grid.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <numbers>

namespace {

using namespace latjit;

double splineAt(const std::vector<std::vector<double>>& knots, const std::vector<double>& values,
                const std::vector<double>& position) {
  const Geometry point({1}, defaultBackend(), {.replicated = true});
  std::vector<SplineAxis<double>> axes;
  std::vector<const SplineAxis<double>*> pointers;
  std::vector<SplineAxis<double>::Place> places;
  axes.reserve(knots.size());
  for (std::size_t i = 0; i < knots.size(); ++i) {
    pointers.push_back(&axes.emplace_back(knots[i], point));
    LatticeReal coordinate(point);
    coordinate = position[i];
    places.push_back(axes[i].locate(coordinate));
  }
  return toDouble(sum(Spline<double>(pointers, values)(places)));
}

TEST_CASE("a spline follows a parabola, jumps at a repeated knot, and stays level outside") {
  const std::vector<std::vector<double>> knots{{0, 1, 2, 3, 3, 5}};
  const std::vector<double> values{0, 1, 4, 9, 20, 30};
  for (const auto& [x, y] : {std::pair{1.25, 1.5625}, {3, 20}, {4.5, 27.5}, {-7, 0}, {9, 30}}) {
    CHECK(splineAt(knots, values, {x}) == doctest::Approx(y).epsilon(1e-14));
  }
  CHECK_THROWS_AS(splineAt({{0, 2, 1}}, {0, 0, 0}, {1}), Error);
  CHECK_THROWS_AS(splineAt({{0, 1, 1}}, {0, 0, 0}, {1}), Error);
  CHECK_THROWS_AS(splineAt({{0, 1}}, {0, 0, 0}, {1}), Error);
}

TEST_CASE("CTEQ6L1 has its published gluon density and coupling") {
  const std::string set = LATJIT_SHARED_DIR "/pdf/cteq6l1";
  if (!std::filesystem::exists(set)) {
    MESSAGE("skipped: ../shared is absent");
    return;
  }
  PartonGrid grid = readPartonGrid({.set = set});
  for (auto* knots : {&grid.x, &grid.scales, &grid.couplingScales}) {
    for (double& knot : *knots) knot = std::log(knot);
  }
  const double scale = std::log(91.188);
  for (const auto& [x, expected] : {std::pair{1e-4, 122.289},
                                    {1e-3, 37.1391},
                                    {1e-2, 8.41317},
                                    {0.1, 0.796046},
                                    {0.5, 0.0059855}}) {
    const double found = splineAt({grid.x, grid.scales}, grid.values, {std::log(x), scale});
    CHECK(std::abs(found / expected - 1) < 1e-5);
  }
  CHECK(std::abs(splineAt({grid.couplingScales}, grid.couplings, {scale}) - 0.129808) < 1e-6);
}

/// x g = 1 and alpha_s = 0.1.
GluonDensity levelDensity() { return {{1e-6, 1}, {1, 1e5}, {1, 1, 1, 1}, {1, 1e5}, {0.1, 0.1}}; }

/// With the jets at the rapidities Y + y and Y - y, and c = 4 cosh^2 y = s / p_T^2,
/// d sigma = (9 pi alpha^2 / 2) (c - 1)^3 / c dp_T^2 dY dy / s^2.
double twoJetsByQuadrature(const ScatteringParams& params) {
  constexpr int kSteps = 2000;
  const double reach = params.cuts.mostEta;
  double total = 0;
  for (int i = 0; i < kSteps; ++i) {
    const double y = reach * (i + 0.5) / kSteps;
    const double c = std::pow(2 * std::cosh(y), 2);
    total += std::pow(1 - 1 / c, 3) * 2 * (reach - y) * 2 * reach / kSteps;
  }
  return 4.5 * std::numbers::pi * 0.01 * total * 3.893793721e8 / std::pow(params.cuts.leastPt, 2);
}

TEST_CASE("two jets have the cross section of the analytic formula") {
  ScatteringParams params{.events = 1 << 21, .singlePrecision = true};
  const CrossSection found = GluonScattering(params, levelDensity()).run();
  CHECK(found.picobarns.error < 0.005 * found.picobarns.value);
  CHECK(std::abs(found.picobarns.value - twoJetsByQuadrature(params)) < 4 * found.picobarns.error);

  // d sigma / dH_T falls as the third power.
  const Distribution& ht = found.ht;
  double total = ht.overflow.value;
  for (int bin = 0; bin < params.bins; ++bin) {
    const double share = std::pow(40 / ht.edges[bin], 2) - std::pow(40 / ht.edges[bin + 1], 2);
    const double width = ht.edges[bin + 1] - ht.edges[bin];
    CHECK(std::abs(ht.shape[bin].value - share / width) < 4 * ht.shape[bin].error);
    total += ht.picobarns[bin].value;
  }
  CHECK(std::abs(total / found.picobarns.value - 1) < 1e-13);
}

TEST_CASE("the size of a chunk changes only the rounding") {
  ScatteringParams params{.events = 50'001, .singlePrecision = true, .chunkBits = 12};
  const CrossSection small = GluonScattering(params, levelDensity()).run();
  params.chunkBits = 17;
  const CrossSection large = GluonScattering(params, levelDensity()).run();
  CHECK(small.evaluated == large.evaluated);
  CHECK(std::abs(small.picobarns.value / large.picobarns.value - 1) < 1e-14);
  CHECK(std::abs(small.leastSeparation.shape[3].error / large.leastSeparation.shape[3].error - 1) <
        1e-13);
}

}  // namespace
