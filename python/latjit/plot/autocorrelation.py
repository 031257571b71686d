"""Errors of means along a Markov chain."""

from __future__ import annotations

import math
import operator
from collections.abc import Sequence
from dataclasses import dataclass

# The sum over lags stops at the first that is this many times the sum so far (Madras and Sokal).
WINDOW_FACTOR = 6
# A chain of fewer autocorrelation times than this underestimates them.
RELIABLE_LENGTH = 50


@dataclass(frozen=True)
class ChainMean:
    value: float
    error: float  # NaN for a single sample
    tau: float  # 1/2 + the sum of rho over the window; 1/2 for independent samples
    tau_error: float
    rho: list[float]  # the normalised autocorrelation, from lag 0 to the end of the window
    reliable: bool


def chain_mean(samples: Sequence[float]) -> ChainMean:
    count = len(samples)
    mean = math.fsum(samples) / count
    deviations = [sample - mean for sample in samples]

    def covariance(lag: int) -> float:
        return math.fsum(map(operator.mul, deviations, deviations[lag:])) / (count - lag)

    variance = covariance(0)
    rho, tau = [1.0], 0.5
    while variance > 0 and len(rho) <= min(WINDOW_FACTOR * tau, count // 2):
        rho.append(covariance(len(rho)) / variance)
        tau += rho[-1]
    tau = max(tau, 0.5)
    error = math.sqrt(2 * tau * variance / (count - 1)) if count > 1 else math.nan
    return ChainMean(mean, error, tau, tau * math.sqrt((4 * len(rho) - 2) / count), rho,
                     count >= RELIABLE_LENGTH * tau)
