// ln Z as a series in imaginary chemical potentials, mu_f = i theta_f for u, d and s.
//
// On one configuration F = sum over f of ln[det M_f(i theta_f) / det M_f(0)] / 4 is a real series,
// and Z(theta) / Z(0) is the ensemble mean of Y, the even part of exp F: the odd part cancels
// against the conjugate configuration. Each source gives an estimate of F. Every product of
// estimates, in exp F and in the powers of Z that its logarithm needs, takes its factors from
// different sources, so the noise leaves no bias.
#pragma once

#include <span>
#include <vector>

#include "series.h"

namespace latjit::detail {

/// Entry k estimates the cumulant of order k + 1 of Y - 1 on one configuration, from unbiased
/// estimates of its powers. Cumulants add over configurations, and without noise only the first
/// is not zero.
using NoiseCumulants = std::vector<Series>;

/// Needs at least `order` sources.
NoiseCumulants cumulantsFromNoise(std::span<const TraceEstimate> vectors, int order);
NoiseCumulants cumulantsWithoutNoise(const TraceEstimate& exact, int order);

/// ln[Z(theta) / Z(0)], from the sum of the cumulants of `count` configurations.
Series logPartitionFunction(const NoiseCumulants& sum, int count);

}  // namespace latjit::detail
