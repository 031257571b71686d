// The temperature and baryon chemical potential at which R12 and R31 take measured values.
#include <fmt/format.h>
#include <latjit/error.h>
#include <latjit/thermo/analysis.h>

#include <cmath>
#include <numbers>
#include <utility>

namespace latjit {
namespace {

/// The coefficients of x^n, x = mu_B / T, at one temperature: R12 has the odd n and R31 the even.
struct RatioSeries {
  double temperature = 0;
  std::vector<double> terms;

  double sum(int parity, double x) const {
    double total = 0;
    for (std::size_t n = parity; n < terms.size(); n += 2) total += terms[n] * std::pow(x, n);
    return total;
  }
};

/// What the derivatives through `order` tell: from the central values, or a jackknife sample.
RatioSeries ratioSeries(double temperature, const Susceptibilities::Group& neutral, int order,
                        std::optional<std::size_t> sample = {}) {
  RatioSeries series{temperature, std::vector<double>(order)};
  for (int n = 0; n < order; ++n) {
    if (n == order - 2) continue;  // R31 ends at x^(order - 4)
    const Jackknifed& term = neutral.at(fmt::format("{}_{}", n % 2 == 0 ? "R31Q" : "R12Q", n));
    series.terms[n] = sample && !term.samples.empty() ? term.samples.at(*sample) : term.value;
  }
  return series;
}

/// The root of f from two guesses; NaN if the secant method finds none.
template <class Function>
double secantRoot(const Function& f, double a, double b) {
  constexpr int kSteps = 100;
  double fa = f(a);
  for (int step = 0; step < kSteps && std::isfinite(b); ++step) {
    const double fb = f(b);
    if (fb == 0 || std::abs(b - a) <= 1e-12 * std::abs(b)) return b;
    const double next = b - fb * (b - a) / (fb - fa);
    a = std::exchange(b, next);
    fa = fb;
  }
  return NAN;
}

struct MeasuredRatios {
  double r12, r31;

  /// Where R12 first reaches its measured value, going out from 0.
  double potential(const RatioSeries& series) const {
    constexpr double kStep = 0.01;
    constexpr int kSteps = 314;  // the series cannot converge beyond pi
    const auto miss = [&](double x) { return series.sum(1, x) - r12; };
    const double step = std::copysign(kStep, r12 * series.terms[1]);
    for (int i = 1; i <= kSteps; ++i) {
      if (miss(i * step) * r12 >= 0) return secantRoot(miss, i * step, (i - 1) * step);
    }
    throw Error(
        fmt::format("R12 does not reach {} for |mu_B / T| below pi at T = {:.5g}, so the "
                    "expansion cannot describe it; check the value, or measure more",
                    r12, series.temperature));
  }

  double skewness(const RatioSeries& series) const { return series.sum(0, potential(series)); }
};

using FreezeOutPoint = std::array<double, 3>;  // T, mu_B / T, mu_B

/// On the line through two runs, which may be followed beyond them.
FreezeOutPoint solveOnLine(const std::array<RatioSeries, 2>& ends, const MeasuredRatios& measured) {
  const auto at = [&](double temperature) {
    const double t =
        (temperature - ends[0].temperature) / (ends[1].temperature - ends[0].temperature);
    RatioSeries series{temperature, {}};
    for (std::size_t n = 0; n < ends[0].terms.size(); ++n)
      series.terms.push_back(std::lerp(ends[0].terms[n], ends[1].terms[n], t));
    return series;
  };
  const double temperature =
      secantRoot([&](double t) { return measured.skewness(at(t)) - measured.r31; },
                 ends[0].temperature, ends[1].temperature);
  if (!std::isfinite(temperature)) {
    throw Error(
        fmt::format("within its errors R31 does not change from T = {:.5g} to {:.5g}, so "
                    "it fixes no temperature; measure more",
                    ends[0].temperature, ends[1].temperature));
  }
  const double x = measured.potential(at(temperature));
  return {temperature, x, x * temperature};
}

/// The two neighbouring runs between which R31 passes its measured value.
std::array<RatioSeries, 2> bracket(const std::vector<RatioSeries>& runs,
                                   const MeasuredRatios& measured) {
  std::vector<std::size_t> crossings;
  std::vector<std::string> found;
  double before = 0;
  for (std::size_t i = 0; i < runs.size(); ++i) {
    const double r31 = measured.skewness(runs[i]);
    found.push_back(fmt::format("{:.4g} at T = {:.5g}", r31, runs[i].temperature));
    const double miss = r31 - measured.r31;
    if (i > 0 && (miss == 0 || before * miss < 0 || (i == 1 && before == 0)))
      crossings.push_back(i);
    before = miss;
  }
  if (crossings.size() != 1) {
    throw Error(fmt::format("R31 must pass {} once, but it is {}; {}", measured.r31,
                            fmt::join(found, ", "),
                            crossings.empty() ? "add a run at another temperature"
                                              : "measure more, or leave out some runs"));
  }
  return {runs[crossings[0] - 1], runs[crossings[0]]};
}

}  // namespace

FreezeOut solveFreezeOut(const std::map<double, Susceptibilities::Group>& neutralByTemperature,
                         WithError r12, WithError r31) {
  if (neutralByTemperature.size() < 2) {
    throw Error(fmt::format("freeze-out needs runs at two temperatures or more, found {}",
                            neutralByTemperature.size()));
  }
  for (const WithError& ratio : {r12, r31}) {
    if (!std::isfinite(ratio.value + ratio.error) || ratio.error < 0) {
      throw Error(fmt::format("a ratio must be finite and its error not negative, found {} +- {}",
                              ratio.value, ratio.error));
    }
  }
  int order = ThermoParams::kMaxOrder;  // the lowest of any run
  for (const auto& [temperature, neutral] : neutralByTemperature) {
    while (order > 0 && !neutral.contains(fmt::format("R12Q_{}", order - 1))) order -= 2;
  }
  if (order < 4) throw Error("R31 needs the fourth order; measure with --order 4 or more");

  std::vector<RatioSeries> runs;
  runs.reserve(neutralByTemperature.size());
  for (const auto& [temperature, neutral] : neutralByTemperature)
    runs.push_back(ratioSeries(temperature, neutral, order));
  const MeasuredRatios measured{r12.value, r31.value};
  const std::array<RatioSeries, 2> ends = bracket(runs, measured);
  const FreezeOutPoint centre = solveOnLine(ends, measured);

  // The two runs and the two measurements are independent. Each is varied by itself.
  FreezeOutPoint variance{};
  const auto addSpread = [&](const std::vector<FreezeOutPoint>& samples) {
    for (std::size_t i = 0; i < variance.size(); ++i) {
      Jackknifed component;
      for (const FreezeOutPoint& sample : samples) component.samples.push_back(sample[i]);
      variance[i] += std::pow(component.error().value_or(0), 2);
    }
  };
  for (int end = 0; end < 2; ++end) {
    const Susceptibilities::Group& neutral = neutralByTemperature.at(ends[end].temperature);
    std::vector<FreezeOutPoint> samples;
    std::array<RatioSeries, 2> varied = ends;
    for (std::size_t s = 0; s < neutral.at("R31Q_0").samples.size(); ++s) {
      varied[end] = ratioSeries(ends[end].temperature, neutral, order, s);
      samples.push_back(solveOnLine(varied, measured));
    }
    addSpread(samples);
  }
  // The jackknife error of two samples is half their difference.
  addSpread({solveOnLine(ends, {r12.value - r12.error, r31.value}),
             solveOnLine(ends, {r12.value + r12.error, r31.value})});
  addSpread({solveOnLine(ends, {r12.value, r31.value - r31.error}),
             solveOnLine(ends, {r12.value, r31.value + r31.error})});
  const auto component = [&](int i) { return WithError{centre[i], std::sqrt(variance[i])}; };
  return {component(0), component(1), component(2)};
}

double hisqTreeTemperature(double beta, int timeExtent) {
  constexpr double kLowest = 5.9, kHighest = 7.825;
  if (!(beta >= kLowest && beta <= kHighest)) {
    throw Error(
        fmt::format("the scale is known for beta from {} to {}, found {}; give the "
                    "temperature instead",
                    kLowest, kHighest, beta));
  }
  // The fit of arXiv:1407.6387 to a / r1, around the two-loop running f.
  constexpr double kLoop = 16 * std::numbers::pi * std::numbers::pi;
  constexpr double kB0 = 9 / kLoop, kB1 = 64 / (kLoop * kLoop);
  constexpr double kR1InFermi = 0.3106, kMevFermi = 197.3269804;
  const double g2 = 10 / beta;
  const double f = std::pow(kB0 * g2, -kB1 / (2 * kB0 * kB0)) * std::exp(-1 / (2 * kB0 * g2));
  const double spacing = kR1InFermi * f * (43.1 + 343236 * g2 * f * f) / (1 + 5514 * g2 * f * f);
  return kMevFermi / (spacing * timeExtent);
}

}  // namespace latjit
