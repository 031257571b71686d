// A set gives alpha_s at knots (ipol), by Lambda for each number of flavours (analytic), or by its
// value at one scale (ode). AlphaS_OrderQCD counts loops.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <numbers>

#include "metadata.h"

namespace latjit::detail {
namespace {

constexpr double kLeastCouplingScale = 1;
constexpr double kMostCouplingScale = 1e6;
constexpr double kLogScaleStep = 0.06;
constexpr int kMostFlavours = 6;

/// d alpha / d ln Q^2 = -(b0 alpha^2 + b1 alpha^3 + b2 alpha^4), with the terms of so many loops.
std::array<double, 3> betaCoefficients(int flavours, int loops) {
  using std::numbers::pi;
  const double n = flavours;
  std::array b{(33 - 2 * n) / (12 * pi), (153 - 19 * n) / (24 * pi * pi),
               (2857 - 5033 * n / 9 + 325 * n * n / 27) / (128 * pi * pi * pi)};
  std::fill(b.begin() + loops, b.end(), 0);
  return b;
}

int wholeEntry(const PartonMetadata& metadata, const std::string& key, int least, int most) {
  const double number = metadata.number(key);
  if (number >= least && number <= most && number == std::floor(number))
    return static_cast<int>(number);
  metadata.fail(key, fmt::format("{} to {}; or give alpha_s yourself", least, most));
}

double positiveEntry(const PartonMetadata& metadata, const std::string& key) {
  if (metadata.number(key) <= 0) metadata.fail(key, "a number above 0");
  return metadata.number(key);
}

/// The first of the two that the set has, or else the second.
std::string eitherKey(const PartonMetadata& metadata, const std::string& key,
                      const std::string& other) {
  return metadata.has(key) ? key : other;
}

/// The scales with one number of flavours.
struct FlavourRange {
  int flavours;
  double from;
  double to;
};

std::vector<FlavourRange> flavourRanges(const PartonMetadata& metadata, int least, int most) {
  const std::string count = eitherKey(metadata, "AlphaS_NumFlavors", "NumFlavors");
  const std::string scheme = eitherKey(metadata, "AlphaS_FlavorScheme", "FlavorScheme");
  if (metadata.has(count)) most = std::min(most, wholeEntry(metadata, count, 3, kMostFlavours));
  if (metadata.has(scheme) && metadata.word(scheme) == "fixed") least = most;
  std::vector<FlavourRange> ranges{{std::min(least, most), 0, kMostCouplingScale}};
  for (int flavours = least + 1; flavours <= most; ++flavours) {
    const std::string quark = std::array{"Charm", "Bottom", "Top"}[flavours - 4];
    const std::string key = eitherKey(metadata, "Threshold" + quark, "M" + quark);
    const double threshold = metadata.number(key);
    if (threshold >= kMostCouplingScale) break;
    if (threshold <= ranges.back().from) metadata.fail(key, "more than that of the lighter quark");
    ranges.back().to = threshold;
    ranges.push_back({flavours, threshold, kMostCouplingScale});
  }
  return ranges;
}

struct RunningCoupling {
  std::vector<FlavourRange> ranges;
  std::function<double(double scale, int flavours)> at;
};

RunningCoupling analyticCoupling(const PartonMetadata& metadata) {
  const int loops = wholeEntry(metadata, "AlphaS_OrderQCD", 1, 3);
  const auto lambda = [](int flavours) { return fmt::format("AlphaS_Lambda{}", flavours); };
  int least = 3;
  while (least < 5 && !metadata.has(lambda(least))) ++least;
  int most = least;
  while (most < kMostFlavours && metadata.has(lambda(most + 1))) ++most;
  const auto at = [&metadata, lambda, loops](double scale, int flavours) {
    const auto [b0, b1, b2] = betaCoefficients(flavours, loops);
    const double t = 2 * std::log(scale / positiveEntry(metadata, lambda(flavours)));
    const double l = std::log(t);
    const double u = 1 / (b0 * b0 * t);
    const double third = loops < 3 ? 0 : b1 * b1 * (l * l - l - 1) + b0 * b2;
    return (1 - b1 * l * u + third * u * u) / (b0 * t);
  };
  return {flavourRanges(metadata, least, most), at};
}

/// Up to two loops, alpha_s is continuous at thresholds.
RunningCoupling integratedCoupling(const PartonMetadata& metadata) {
  constexpr int kSteps = 200;
  const int loops = wholeEntry(metadata, "AlphaS_OrderQCD", 1, 2);
  const double start = positiveEntry(metadata, "MZ");
  const double value = positiveEntry(metadata, "AlphaS_MZ");
  const std::vector<FlavourRange> ranges = flavourRanges(metadata, 3, kMostFlavours);
  const auto at = [=](double scale, int /*flavours*/) {
    std::vector<FlavourRange> way = ranges;
    if (scale < start) std::ranges::reverse(way);
    double inverse = 1 / value;
    for (const FlavourRange& range : way) {
      const auto b = betaCoefficients(range.flavours, loops);
      const auto inside = [&](double q) { return std::clamp(q, range.from, range.to); };
      const double step = 2 * std::log(inside(scale) / inside(start)) / kSteps;
      const auto slope = [&](double y) { return b[0] + b[1] / y; };
      for (int i = 0; i < kSteps; ++i) inverse += step * slope(inverse + step / 2 * slope(inverse));
    }
    return 1 / inverse;
  };
  return {ranges, at};
}

}  // namespace

void readCoupling(const PartonMetadata& metadata, double leastScale, std::vector<double>& scales,
                  std::vector<double>& values) {
  const auto usable = [&] {
    return std::ranges::all_of(values, [](double alpha) { return alpha > 0 && alpha < 100; });
  };
  const std::string type = metadata.word("AlphaS_Type");
  if (type == "ipol") {
    scales = metadata.numbers("AlphaS_Qs");
    values = metadata.numbers("AlphaS_Vals");
    if (!areKnots(scales, true)) metadata.fail("AlphaS_Qs", "scales above 0 in rising order");
    if (values.size() != scales.size() || !usable())
      metadata.fail("AlphaS_Vals", fmt::format("{} values above 0", scales.size()));
    return;
  }
  if (type != "analytic" && type != "ode") metadata.fail("AlphaS_Type", "analytic, ode or ipol");
  const RunningCoupling coupling =
      (type == "ode" ? integratedCoupling : analyticCoupling)(metadata);
  for (const FlavourRange& range : coupling.ranges) {
    const double from = std::max({range.from, leastScale, kLeastCouplingScale});
    const int steps = static_cast<int>(std::ceil(std::log(range.to / from) / kLogScaleStep));
    for (int i = 0; steps > 0 && i <= steps; ++i) {
      scales.push_back(i == steps ? range.to : from * std::pow(range.to / from, 1.0 * i / steps));
      values.push_back(coupling.at(scales.back(), range.flavours));
    }
  }
  if (!usable())
    metadata.fail("AlphaS_Type", "parameters for it that keep alpha_s finite at the grid's scales");
}

}  // namespace latjit::detail
