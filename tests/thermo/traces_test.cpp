// The estimates of traces against sums over momenta, and against one another.
#include <doctest/doctest.h>
#include <latjit/gauge/start.h>
#include <latjit/thermo/analysis.h>
#include <latjit/thermo/measure.h>

#include <numbers>

namespace latjit {
namespace {

using Number = std::complex<double>;
constexpr double kPi = std::numbers::pi;

/// ln det M(mu) / det M(0) of free quarks.
Number freeLogDeterminant(const Geometry& geometry, const ThermoParams& params, Number mu) {
  const double epsilon = params.naikEpsilon;
  const auto squared = [&](Number p) {
    const Number naik = (9 + epsilon) / 8 * std::sin(p) - (1 + epsilon) / 24 * std::sin(3.0 * p);
    return std::pow(params.hisq ? naik : std::sin(p), 2);
  };
  const std::vector<int>& n = geometry.extents();
  Number sum;
  for (int i = 0; i < geometry.volume(); ++i) {
    Number rest = params.masses[0] * params.masses[0];
    int digits = i;
    for (int nu = 0; nu < 3; digits /= n[nu++]) rest += squared(2 * kPi * digits / n[nu]);
    const double time = (2 * digits + 1) * kPi / n[3];
    sum += 1.5 * std::log((rest + squared(time - Number(0, 1) * mu)) / (rest + squared(time)));
  }
  return sum;
}

/// By Cauchy's formula, on a circle well inside the nearest zero.
double freeDerivative(const Geometry& geometry, const ThermoParams& params, int n) {
  constexpr int kPoints = 48;
  const double radius = 1.6 / geometry.extents()[3];
  Number sum;
  for (int j = 0; j < kPoints; ++j) {
    const Number mu = std::polar(radius, 2 * kPi * j / kPoints);
    sum += freeLogDeterminant(geometry, params, mu) / std::pow(mu, n);
  }
  return std::tgamma(n + 1) * sum.real() / kPoints;
}

/// On unit links all sources of a basis give the same, so that one is exact.
TraceEstimate freeTraces(const Geometry& geometry, const ThermoParams& params) {
  return traceEstimator(startingField(GaugeStart::Unit, geometry),
                        params)(thermoSources(geometry, Sources::Basis, 0, 100, 1))[0];
}

TEST_CASE("free quarks have the derivatives of the sum over momenta, through eighth order") {
  const Geometry geometry({4, 4, 8, 4});
  for (const auto& [hisq, epsilon] : {std::pair(true, -0.1), std::pair(false, 0.0)}) {
    const ThermoParams params{hisq, {0.3, 0.3}, epsilon, 8, Sources::Basis, 0, 1e-12};
    const TraceEstimate traces = freeTraces(geometry, params);
    for (int n = 1; n <= params.order; ++n) {
      const double exact = n % 2 == 0 ? freeDerivative(geometry, params, n) : 0;
      CHECK(traces[0][n] == doctest::Approx(exact).epsilon(1e-9));
    }
  }
}

TEST_CASE("a free massless flavour has the known susceptibilities") {
  const Geometry geometry({8, 8, 8, 4});
  for (const auto& [hisq, second, fourth] :
       {std::tuple(true, 0.858367, 0.244914), std::tuple(false, 2.326403, 1.388515)}) {
    Estimates field{"unit", {8, 8, 8, 4}, {hisq, {1e-4, 1e-4}, 0, 4, Sources::Basis}, 1, "", {}};
    field.vectors.assign(field.basisSize(), freeTraces(geometry, field.params));
    const Susceptibilities found = analyseEstimates(1, [&](int) { return field; });
    CHECK(std::abs(found.chiUds.at("200").value - second) < 1e-6);
    CHECK(std::abs(found.chiUds.at("004").value - fourth) < 1e-6);
  }
}

TEST_CASE("noise has unit covariance, and depends on its number alone") {
  const Geometry geometry({8, 8, 8, 4});
  const double entries = Nc * 2048;
  for (const Sources kind : {Sources::Z2, Sources::Z4, Sources::Gaussian}) {
    const Batch<LatticeColorVector> xi = thermoSources(geometry, kind, 5, 0, 2);
    const double width = 4 / std::sqrt(entries);
    CHECK(std::abs(toDouble(norm2(xi[0])) / entries - 1) <
          (kind == Sources::Gaussian ? width : 1e-15));
    CHECK(std::abs(toDouble(innerProductReal(xi[0], xi[1]))) / entries < width);
    const double square = toDouble(innerProductReal(conj(xi[0]), xi[0])) / entries;
    CHECK(std::abs(square - (kind == Sources::Z2)) < width);
    CHECK(toDouble(norm2(xi[1] - thermoSources(geometry, kind, 5, 1, 1)[0])) == 0);
    CHECK(toDouble(norm2(xi[1] - thermoSources(geometry, kind, 6, 1, 1)[0])) > entries);
  }
}

TEST_CASE("estimates do not depend on the batch, nor beyond the tolerance on the solver") {
  const Geometry geometry({4, 4, 8, 4});
  RNG::setrn(Seed(3));
  const GaugeField u = startingField(GaugeStart::Disordered, geometry);
  const ThermoParams params{true, {0.1, 0.4}, 0, 2, Sources::Z4, 0, 1e-11};
  const auto sources = [&](int first) {
    return thermoSources(geometry, params.sources, 1, first, 3 - first);
  };
  const TraceEstimator mixed = traceEstimator(u, params);
  const TraceEstimate last = mixed(sources(0))[2];
  CHECK(mixed(sources(2))[0] == last);
  for (const ThermoSolving& solving : {ThermoSolving{.mixedPrecision = false}, {.deflation = 8}}) {
    const TraceEstimate other = traceEstimator(u, params, solving)(sources(2))[0];
    for (int f = 0; f < 2; ++f)
      for (int n = 0; n <= 2; ++n) CHECK(std::abs(other[f][n] - last[f][n]) < 1e-7);
  }
  CHECK_THROWS_AS(traceEstimator(u, params, {.maxIterations = 3})(sources(2)), Error);
}

}  // namespace
}  // namespace latjit
