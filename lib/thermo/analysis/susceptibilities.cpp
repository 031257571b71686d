// The jackknife, from each configuration's estimates through to the final ratios.
#include <fmt/format.h>
#include <latjit/error.h>
#include <latjit/thermo/analysis.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "expansion.h"
#include "partition_function.h"

namespace latjit {
namespace {

using detail::NamedValues;
using detail::Series;

constexpr int kNoiseBins = 50;

/// All that is needed of some configurations. It adds.
struct EnsembleSums {
  detail::NoiseCumulants cumulants;
  std::array<double, 2> condensates{};
  int count = 1;

  EnsembleSums& add(int sign, const EnsembleSums& other) {
    for (std::size_t k = 0; k < cumulants.size(); ++k) cumulants[k].add(sign, other.cumulants[k]);
    for (int f = 0; f < 2; ++f) condensates[f] += sign * other.condensates[f];
    count += sign * other.count;
    return *this;
  }
};

ConfigurationTraces averageSources(const Estimates& estimates) {
  ConfigurationTraces traces{estimates.name, static_cast<int>(estimates.vectors.size()), {}, {}};
  const double count = traces.vectors;
  const bool exact = estimates.params.sources == Sources::Basis;
  for (int f = 0; f < 2; ++f) {
    for (int n = 0; n <= estimates.params.order; ++n) {
      double mean = 0, squares = 0;
      for (const TraceEstimate& estimate : estimates.vectors) mean += estimate[f].at(n);
      mean /= count;
      for (const TraceEstimate& estimate : estimates.vectors)
        squares += std::pow(estimate[f][n] - mean, 2);
      traces.means[f].push_back(mean);
      traces.errors[f].push_back(exact ? 0 : std::sqrt(squares / (count * (count - 1))));
    }
  }
  return traces;
}

EnsembleSums sumsOf(const Estimates& estimates) {
  const TraceEstimate means = averageSources(estimates).means;
  const int order = estimates.params.order;
  const auto volume = static_cast<double>(estimates.volume());
  return {estimates.params.sources == Sources::Basis
              ? detail::cumulantsWithoutNoise(means, order)
              : detail::cumulantsFromNoise(estimates.vectors, order),
          {means[0][0] / volume, means[1][0] / volume}};
}

bool hasEnoughSources(const Estimates& estimates) {
  const bool exact = estimates.params.sources == Sources::Basis;
  return std::ssize(estimates.vectors) >= (exact ? estimates.basisSize() : estimates.params.order);
}

/// The first call sets the values, and each later one adds a jackknife sample.
void recordSample(Susceptibilities& result, const EnsembleSums& sums, double chargeRatio) {
  const auto record = [](Susceptibilities::Group& group, const NamedValues& values) {
    for (const auto& [name, value] : values) {
      if (!std::isfinite(value)) {
        throw Error(
            fmt::format("{} is not finite, as a susceptibility that it is divided by is "
                        "zero; measure more, or choose another charge ratio",
                        name));
      }
      const auto [entry, isNew] = group.try_emplace(name, Jackknifed{value});
      if (!isNew) entry->second.samples.push_back(value);
    }
  };
  const Series quarks = detail::quarkPressure(
      detail::logPartitionFunction(sums.cumulants, sums.count), result.lattice);
  const Series charges = detail::chargePressure(quarks);
  record(result.condensate, {{"light", sums.condensates[0] / sums.count},
                             {"strange", sums.condensates[1] / sums.count}});
  record(result.chiUds, detail::evenDerivatives(quarks));
  record(result.chiBqs, detail::evenDerivatives(charges));
  record(result.neutral, detail::neutralExpansion(charges, chargeRatio));
}

void leaveOutVectors(Susceptibilities& result, const Estimates& only, double chargeRatio) {
  const std::ptrdiff_t count = std::ssize(only.vectors);
  if (only.params.sources == Sources::Basis || count == only.params.order) return;
  const std::ptrdiff_t bins = std::min<std::ptrdiff_t>(count, kNoiseBins);
  for (std::ptrdiff_t b = 0; b < bins; ++b) {
    Estimates rest = only;
    const auto first = rest.vectors.begin();
    rest.vectors.erase(first + b * count / bins, first + (b + 1) * count / bins);
    recordSample(result, sumsOf(rest), chargeRatio);
  }
}

/// Bins differ in size by one at most, so that no configuration is dropped.
void leaveOutConfigurations(Susceptibilities& result, const std::vector<EnsembleSums>& each,
                            const EnsembleSums& total, const AnalysisParams& params) {
  const std::size_t bins = each.size() / params.bin;
  for (std::size_t b = 0; b < bins; ++b) {
    EnsembleSums rest = total;
    for (std::size_t i = b * each.size() / bins; i < (b + 1) * each.size() / bins; ++i)
      rest.add(-1, each[i]);
    recordSample(result, rest, params.chargeRatio);
  }
}

}  // namespace

std::optional<double> Jackknifed::error() const {
  if (samples.empty()) return std::nullopt;
  const auto count = static_cast<double>(samples.size());
  const double mean = std::accumulate(samples.begin(), samples.end(), 0.0) / count;
  double squares = 0;
  for (const double sample : samples) squares += (sample - mean) * (sample - mean);
  return std::sqrt(squares * (count - 1) / count);
}

Susceptibilities analyseEstimates(int count, const std::function<Estimates(int)>& read,
                                  const AnalysisParams& params) {
  if (params.bin < 1) throw Error(fmt::format("a bin must be 1 or more, found {}", params.bin));
  if (!std::isfinite(params.chargeRatio) || params.chargeRatio == 0)
    throw Error(fmt::format("n_Q / n_B must be finite and not 0, found {}", params.chargeRatio));

  Susceptibilities result;
  std::vector<EnsembleSums> each;
  std::optional<Estimates> first;
  for (int i = 0; i < count; ++i) {
    Estimates estimates = read(i);
    checkParams(estimates.params);
    if (!hasEnoughSources(estimates)) {
      result.unfinished.push_back(estimates.name);
      continue;
    }
    if (first) checkSameRun(*first, estimates);
    result.configurations.push_back(averageSources(estimates));
    each.push_back(sumsOf(estimates));
    if (!first) first = std::move(estimates);
  }
  if (!first) {
    throw Error(
        "no configuration has enough sources (as many as the order, or a whole basis); "
        "run `latjit thermo measure` to its end");
  }
  if (params.bin > 1 && std::ssize(each) / 2 < params.bin) {
    throw Error(
        fmt::format("two bins of {} configurations are needed, found {} configurations; "
                    "choose a smaller bin",
                    params.bin, each.size()));
  }
  result.lattice = first->lattice;
  result.params = first->params;

  EnsembleSums total = each[0];
  for (std::size_t i = 1; i < each.size(); ++i) total.add(1, each[i]);
  recordSample(result, total, params.chargeRatio);
  if (each.size() == 1) {
    leaveOutVectors(result, *first, params.chargeRatio);
  } else {
    leaveOutConfigurations(result, each, total, params);
  }
  return result;
}

}  // namespace latjit
