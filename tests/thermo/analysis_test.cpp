// The analysis on made-up estimates, whose partition function is known in closed form.
#include <doctest/doctest.h>
#include <latjit/error.h>
#include <latjit/thermo/analysis.h>

#include <cmath>
#include <complex>
#include <random>

#include "tests/io/support.h"

namespace latjit {
namespace {

using Group = Susceptibilities::Group;

constexpr std::array kLattice{2, 4, 2, 2};

auto near(double value, double tolerance = 1e-11) {
  return doctest::Approx(value).epsilon(tolerance);
}

TraceEstimate inventTraces(int order, unsigned seed) {
  std::mt19937 generator(seed);
  TraceEstimate traces;
  for (std::vector<double>& flavour : traces)
    for (int n = 0; n <= order; ++n) flavour.push_back(generator() / 0x1p30 + (n == 2 ? 20 : -2));
  return traces;
}

Estimates fromVectors(const std::vector<TraceEstimate>& vectors, Sources sources) {
  const int order = static_cast<int>(vectors[0][0].size()) - 1;
  return {"cfg", kLattice, {true, {0.1, 0.2}, 0, order, sources}, 0, "", vectors};
}

Estimates exactly(const TraceEstimate& traces) {
  return fromVectors(std::vector(3 * 32 / 2, traces), Sources::Basis);
}

Susceptibilities analyse(const std::vector<Estimates>& run, const AnalysisParams& params = {}) {
  return analyseEstimates(static_cast<int>(run.size()), [&](int i) { return run[i]; }, params);
}

/// p / T^4 at mu / T for B, Q and S, less its value at 0.
double toyPressure(const std::vector<Estimates>& run, const std::array<double, 3>& mu) {
  const double down = (mu[0] - mu[1]) / 3;
  const std::array quarks{down + mu[1], down, down - mu[2]};
  double z = 0;
  for (const Estimates& field : run) {
    std::complex<double> exponent;
    for (int f = 0; f < 3; ++f) {
      for (int n = 1; n <= field.params.order; ++n) {
        exponent += std::complex<double>(n % 2 == 0, n % 2) * field.vectors[0][f / 2][n] / 4.0 *
                    std::pow(quarks[f] / kLattice[3], n) / std::tgamma(n + 1);
      }
    }
    z += std::exp(exponent).real() / static_cast<double>(run.size());
  }
  return std::log(z) * 8 / 16;
}

/// A derivative of the Taylor polynomial with these coefficients.
double taylor(const Group& chi, const std::array<double, 3>& mu, std::array<int, 3> taken = {}) {
  double sum = 0;
  for (const auto& [key, coefficient] : chi) {
    double term = coefficient.value;
    for (int i = 0; i < 3; ++i) {
      const int n = key[i] - '0' - taken[i];
      term *= n < 0 ? 0 : std::pow(mu[i], n) / std::tgamma(n + 1);
    }
    sum += term;
  }
  return sum;
}

double powerSum(const Group& neutral, const std::string& prefix, double x) {
  double sum = 0;
  for (int n = 0; n < ThermoParams::kMaxOrder; ++n) {
    const auto term = neutral.find(prefix + std::to_string(n));
    if (term != neutral.end()) sum += term->second.value * std::pow(x, n);
  }
  return sum;
}

TEST_CASE("the series miss the pressure, the constraints and the ratios only at the next order") {
  for (const int order : {4, 6, 8}) {
    CAPTURE(order);
    std::vector<Estimates> run;
    run.reserve(3);
    for (unsigned i = 0; i < 3; ++i) run.push_back(exactly(inventTraces(order, i)));
    const Susceptibilities found = analyse(run, {.chargeRatio = 0.37});
    const auto misses = [&](double x) {
      const std::array anywhere{x, -0.7 * x, 0.6 * x};
      const std::array mu{x, powerSum(found.neutral, "q", x), powerSum(found.neutral, "s", x)};
      const auto charge = [&](int n) { return taylor(found.chiBqs, mu, {0, n, 0}); };
      return std::array{toyPressure(run, anywhere) - taylor(found.chiBqs, anywhere),
                        taylor(found.chiBqs, mu, {0, 0, 1}),
                        charge(1) - 0.37 * taylor(found.chiBqs, mu, {1, 0, 0}),
                        charge(1) / charge(2) - powerSum(found.neutral, "R12Q_", x),
                        charge(3) / charge(1) - powerSum(found.neutral, "R31Q_", x)};
    };
    const std::array powers{order + 2, order + 1, order + 1, order + 1, order - 2};
    const double x = order * order / 50.0;  // so that the misses are well above rounding
    for (std::size_t i = 0; i < powers.size(); ++i)
      CHECK(std::abs(std::log2(misses(x)[i] / misses(x / 2)[i]) - powers[i]) < 0.5);
  }
}

TEST_CASE("the mean over every outcome of the noise is the exact susceptibility") {
  for (const auto& [order, fields] : {std::pair(6, 1), std::pair(4, 2)}) {
    std::vector<Estimates> exact;
    std::vector<std::array<TraceEstimate, 2>> draws;  // with the chances 1/4 and 3/4
    for (int c = 0; c < fields; ++c) {
      draws.push_back({inventTraces(order, 2 * c), inventTraces(order, 2 * c + 1)});
      TraceEstimate mean = draws[c][0];
      for (int f = 0; f < 2; ++f)
        for (int n = 0; n <= order; ++n) mean[f][n] = (mean[f][n] + 3 * draws[c][1][f][n]) / 4;
      exact.push_back(exactly(mean));
    }
    std::map<std::string, double> expectation;
    for (int outcome = 0; outcome < 1 << (order * fields); ++outcome) {
      std::vector<Estimates> run;
      double chance = 1;
      for (int c = 0, bits = outcome; c < fields; ++c) {
        std::vector<TraceEstimate> vectors;
        for (int i = 0; i < order; ++i, bits /= 2) {
          vectors.push_back(draws[c][bits % 2]);
          chance *= bits % 2 == 0 ? 0.25 : 0.75;
        }
        run.push_back(fromVectors(vectors, Sources::Z2));
      }
      for (const auto& [key, chi] : analyse(run).chiUds) expectation[key] += chance * chi.value;
    }
    for (const auto& [key, chi] : analyse(exact).chiUds) CHECK(expectation[key] == near(chi.value));
  }
}

TEST_CASE("three free flavours of one mass") {
  const std::vector<double> traces{1, 0, 30, 0, 50};
  const Susceptibilities found = analyse({exactly({traces, traces})});
  CHECK(found.neutral.at("q1").value == near(-1.0 / 23));
  CHECK(found.neutral.at("s1").value == near(8.0 / 23));
  CHECK(found.neutral.at("R12Q_1").value == near(3.0 / 23));
  CHECK(found.neutral.at("R31Q_0").value ==
        near(8.0 / 9 * found.chiUds.at("400").value / found.chiUds.at("200").value));
  CHECK_FALSE(found.neutral.at("q1").error().has_value());
}

TEST_CASE("a jackknife sample is the analysis without one bin") {
  std::vector<Estimates> run;
  run.reserve(7);
  for (unsigned i = 0; i < 7; ++i) run.push_back(exactly(inventTraces(6, i)));
  const Jackknifed ratio = analyse(run, {.bin = 2}).neutral.at("R31Q_2");
  REQUIRE(ratio.samples.size() == 3);
  CHECK(ratio.samples[2] == near(analyse({run.begin(), run.begin() + 4}).neutral["R31Q_2"].value));
  CHECK_THROWS_WITH_AS(analyse(run, {.bin = 4}), doctest::Contains("smaller bin"), Error);

  // On one configuration the error of a mean is that of its vectors.
  std::vector<TraceEstimate> vectors;
  vectors.reserve(10);
  for (unsigned i = 0; i < 10; ++i) vectors.push_back(inventTraces(4, i));
  const Susceptibilities alone = analyse({fromVectors(vectors, Sources::Z4)});
  CHECK(*alone.condensate.at("strange").error() == near(alone.configurations[0].errors[1][0] / 32));
}

TEST_CASE("unfinished configurations are left out, and other parameters refused") {
  std::vector run(2, exactly(inventTraces(4, 0)));
  run[1].params.masses[1] = 0.3;
  CHECK_THROWS_WITH_AS(analyse(run), doctest::Contains("strange mass"), Error);
  run[1].vectors.pop_back();
  CHECK(analyse(run).unfinished.size() == 1);
  CHECK_THROWS_WITH_AS(analyse({run[1]}), doctest::Contains("enough sources"), Error);
}

TEST_CASE("freeze-out is where both ratios take their measured values") {
  const auto at = [](double t) {
    const double r31 = 2 - 0.05 * (t - 150);
    return Group{{"R12Q_1", {0.1 + 1e-3 * (t - 150)}},
                 {"R12Q_3", {-0.004}},
                 {"R12Q_5", {0.001}},
                 {"R31Q_0", {r31, {r31 - 0.1, r31 + 0.1}}},
                 {"R31Q_2", {-0.1}}};
  };
  std::map<double, Group> runs;
  for (const double t : {140, 150, 160, 175}) runs[t] = at(t);
  for (const double x : {0.6, 0.0, -0.3}) {
    const FreezeOut found =
        solveFreezeOut(runs, {powerSum(at(164), "R12Q_", x)}, {powerSum(at(164), "R31Q_", x)});
    CHECK(found.temperature.value == near(164));
    CHECK(found.muOverT.value == near(x));
    CHECK(found.mu.value == near(164 * x));
  }
  // Halfway between two runs, each gives half of its error of 0.1, over the slope of 0.05.
  CHECK(solveFreezeOut(runs, {0}, {1.125, 0.2}).temperature.error ==
        near(std::sqrt(1 + 1 + 16), 0.02));
  CHECK(solveFreezeOut(runs, {0}, {1.5}).temperature.value == near(160));

  CHECK_THROWS_WITH_AS(solveFreezeOut(runs, {0.03}, {9}), doctest::Contains("add a run"), Error);
  CHECK_THROWS_WITH_AS(solveFreezeOut(runs, {5}, {1}), doctest::Contains("does not reach"), Error);
  runs[180] = at(150);
  CHECK_THROWS_WITH_AS(solveFreezeOut(runs, {0.03}, {1}), doctest::Contains("leave out"), Error);
}

TEST_CASE("the scale of the HISQ/tree action") {
  for (const auto& [beta, fermi] : {std::pair(5.9, 0.246), {6.1, 0.203}, {6.664, 0.117}})
    CHECK(std::abs(197.327 / (8 * hisqTreeTemperature(beta, 8)) - fermi) < 5e-4);
  CHECK_THROWS_AS(hisqTreeTemperature(5.5, 4), Error);
}

TEST_CASE("saved estimates give way only to more of the same") {
  const test::Scratch scratch;
  const std::string folder = scratch.path("");
  const TraceEstimate row{std::vector{1.5, 0.0, -2.0}, std::vector{0.1, 3.0, 1e-20}};
  Estimates field{"cfg", {2, 2, 2, 2}, {.masses = {0.1, 0.2}, .order = 2}, 0.5, "", {}};
  for (const int count : {2, 4, 3}) {
    field.vectors.assign(count, row);
    saveEstimates(folder, field);
  }
  field.vectors.assign(5, row);
  field.plaquette = 0.6;
  CHECK_HAS(ERROR_OF(saveEstimates(folder, field)), "plaquette 0.6");
  CHECK(loadEstimates(folder, "cfg").vectors == std::vector(4, row));
  CHECK(scratch.entries() == 1);
}

}  // namespace
}  // namespace latjit
