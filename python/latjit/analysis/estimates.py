"""Numbers with errors, which keep their correlations."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from ..commands.chains import Array, Autocorrelation, Chain

FEWEST_CONFIGURATIONS = 10
FEWEST_INDEPENDENT = 8
#: A short chain gives up to this tau_int by chance.
CHANCE_TAU = 1.5


class NoNumber(Exception):
    """The data cannot give a result. The message says why, and what would help."""


def require_enough(chain: Chain, tau: float = 0.5) -> None:
    if chain.count < FEWEST_CONFIGURATIONS:
        raise NoNumber(f"too few configurations: {chain.count}, and an error needs "
                       f"{FEWEST_CONFIGURATIONS}")
    if tau > CHANCE_TAU and chain.count < 2 * tau * FEWEST_INDEPENDENT:
        raise NoNumber(f"too few configurations: {chain.count} with tau_int = {tau:.1f} are under "
                       f"{FEWEST_INDEPENDENT} independent ones; extend the chain")


@dataclass(frozen=True, eq=False)
class Estimate:
    """A function of means, with how each configuration moves it, to first order."""

    chain: Chain
    value: float
    deltas: Array
    #: For each average over fits: each fit's distance from it, times the root of its weight.
    spreads: dict[str, Array] = field(default_factory=dict)

    @staticmethod
    def mean_of(chain: Chain, samples: Array) -> Estimate:
        mean = float(samples.mean())
        return Estimate(chain, mean, samples - mean)

    @cached_property
    def autocorrelation(self) -> Autocorrelation:
        return self.chain.autocorrelation(self.deltas)

    @property
    def statistical_error(self) -> float:
        return self.autocorrelation.error

    @property
    def systematic_error(self) -> float:
        """From the choice of windows and of the number of states."""
        return math.sqrt(_systematic_covariance(self, self))

    @property
    def error(self) -> float:
        return math.hypot(self.statistical_error, self.systematic_error)

    def to_pyerrors(self) -> Any:
        """An Obs with the same streams, whose `gamma_method` gives the same error."""
        import pyerrors
        streams = self.chain.streams
        names = [f"latjit|{stream.name.replace('|', '_')}" for stream in streams]
        result = pyerrors.Obs([self.value + self.deltas[stream.members] for stream in streams],
                              names, idl=[stream.numbers.tolist() for stream in streams])
        for name, spread in self.spreads.items():
            units = pyerrors.cov_Obs([0.0] * len(spread), np.eye(len(spread)),
                                     name.replace("|", "_"))
            result = result + np.dot(spread, np.atleast_1d(units))
        return result

    def __str__(self) -> str:
        """Such as 0.2988(17)."""
        if self.error == 0:
            return f"{self.value:.10g}(0)"
        power = math.floor(math.log10(max(abs(self.value), self.error)))
        power = 0 if -4 < power < 5 else power
        value, error = self.value / 10 ** power, float(f"{self.error / 10 ** power:.2g}")
        digits = max(0, 1 - math.floor(math.log10(error)))
        shown = f"{error:.1f}" if 1 <= error < 10 else f"{error * 10 ** digits:.0f}"
        return f"{value:.{digits}f}({shown})" + (f"e{power}" if power else "")

    def __repr__(self) -> str:
        return f"<Estimate {self}>"


def combined(value: float, terms: Sequence[tuple[float, Estimate]]) -> Estimate:
    """A function with this value, and these slopes along estimates of one chain."""
    spreads: dict[str, Any] = {}
    for slope, term in terms:
        for name, spread in term.spreads.items():
            spreads[name] = spreads.get(name, 0) + slope * spread
    deltas = np.sum([slope * term.deltas for slope, term in terms], axis=0)
    return Estimate(terms[0][1].chain, value, deltas, spreads)


def derived(function: Callable[..., Any], *given: Estimate) -> Estimate:
    """The function must be analytic, and take complex numbers: their step gives exact slopes."""
    values = np.array([one.value for one in given])
    steps = 1e-20 * np.where(values == 0, 1, np.abs(values))
    slopes = [function(*(values + 1j * step * unit)).imag / step
              for step, unit in zip(steps, np.eye(len(given)))]
    return combined(float(function(*values)), list(zip(slopes, given)))


def _systematic_covariance(a: Estimate, b: Estimate) -> float:
    return sum(float(spread @ b.spreads[name]) for name, spread in a.spreads.items()
               if name in b.spreads)


def covariance(estimates: Sequence[Estimate]) -> Array:
    """The correlation at equal times, scaled to the errors. Different chains have none."""
    def entry(a: Estimate, b: Estimate) -> float:
        norms = float(np.linalg.norm(a.deltas) * np.linalg.norm(b.deltas))
        shared = float(a.deltas @ b.deltas) / norms if a.chain is b.chain and norms else 0
        return shared * a.statistical_error * b.statistical_error + _systematic_covariance(a, b)

    return np.array([[entry(a, b) for b in estimates] for a in estimates])
