"""The lowest energy in a correlator, and the dispersion relation of several."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..commands.chains import Array, Chain
from .estimates import Estimate, NoNumber, combined, covariance, derived
from .fits import Decay, fit_decay, with_signal
from .results import Picture, Result

#: An energy with a larger share of error says nothing.
LARGEST_ERROR = 0.3


class Times(NamedTuple):
    """How a correlator of so many slices behaves, and the last that may be fitted."""

    decay: Decay
    last: int

    @staticmethod
    def of_meson(slices: int) -> Times:
        return Times(Decay(slices), slices // 2)

    @staticmethod
    def of_baryon(slices: int) -> Times:
        """Its partner of the other parity comes round from the other side."""
        return Times(Decay(None), slices // 2 - max(1, slices // 8))

    @staticmethod
    def before_end(slices: int, source_time: int) -> Times:
        return Times(Decay(None), 2 * (slices - 1 - source_time) // 3)


def mirrored(samples: Array) -> Array:
    """C(T - t), where time is the second index."""
    return np.roll(samples[:, ::-1], 1, axis=1)


def prepared(samples: Array, times: Times) -> Array:
    """Real and positive, and for a meson the mean of both directions."""
    early = samples[:, min(2, samples.shape[1] - 1)].mean()
    real = samples.imag if abs(early.imag) > abs(early.real) else samples.real
    real = real * (1 if real[:, min(2, samples.shape[1] - 1)].mean() >= 0 else -1)
    return np.asarray(real if times.decay.period is None else (real + mirrored(real)) / 2)


def _effective_energies(decay: Decay, values: Array, last: int) -> Array:
    return np.array([decay.energy_of(values[t] / values[t + 1], t, t + 1) if values[t + 1] else
                     math.nan for t in range(last)])


def _picture(chain: Chain, samples: Array, times: Times) -> Picture:
    means = samples.mean(axis=0)
    energies = _effective_energies(times.decay, means, times.last)
    errors = np.full(len(energies), math.nan)
    for t in np.flatnonzero(np.isfinite(energies)):
        pair, at = np.array([t, t + 1]), energies[t:t + 1]
        early, late = (times.decay.slopes(at, pair) / times.decay.shapes(at, pair))[:, 0]
        drops = samples[:, t] / means[t] - samples[:, t + 1] / means[t + 1]
        errors[t] = chain.autocorrelation(drops / (early - late)).error
    return Picture("t / a", "effective energy", np.arange(len(energies)) + 0.5, energies, errors)


def energy_result(name: str, of: str, chain: Chain, samples: Array, times: Times,
                  states: int) -> Result:
    def find(result: Result) -> Estimate:
        positive = prepared(samples, times)
        picture = result.picture = _picture(chain, positive, times)
        fits = fit_decay(with_signal(chain, positive, times.last), times.decay, states,
                         f"{name} of {of}")
        energy = fits.estimate()
        if energy.error > LARGEST_ERROR * energy.value:
            raise NoNumber("no plateau: the fits are too uncertain; measure more configurations or "
                           "sources")
        result.fits = fits
        energies, amplitudes = fits.best.parameters.T
        first, last = fits.best.window
        model = times.decay.shapes(energies, np.arange(last + 1)) @ amplitudes
        picture.curve = (picture.x[first:last],
                         _effective_energies(times.decay, model, last)[first:])
        return energy

    return Result.attempt(name, of, chain, find)


def dispersion_result(name: str, of: str, chain: Chain,
                      levels: Sequence[tuple[float, Result]]) -> Result:
    """c^2 in E^2 = m^2 + c^2 p^2, from the energies at each p^2, of which the first is 0."""
    def find(result: Result) -> Estimate:
        levels[0][1].needed()
        found = [(p2, derived(np.square, level.estimate)) for p2, level in levels if level.estimate]
        if len(found) < 2:
            raise NoNumber("it needs an energy at some momentum, and none has a number")
        x, squares = np.array([p2 for p2, _ in found]), [square for _, square in found]
        y = np.array([square.value for square in squares])
        # Few configurations cannot tell the correlations of many energies.
        matrix = covariance(squares)
        matrix = matrix if chain.count >= 5 * len(x) else np.diag(np.diag(matrix))
        weights, design = np.linalg.pinv(matrix, hermitian=True), np.stack([x ** 0, x], axis=1)
        solution = np.linalg.pinv(design.T @ weights @ design) @ design.T @ weights
        line = design @ solution @ y
        result.chi2 = (float((y - line) @ weights @ (y - line)), len(x) - 2) if len(x) > 2 else None
        result.picture = Picture("(a p)^2", "(a E)^2", x, y, np.sqrt(np.diag(matrix)),
                                 (x, line), "")
        return combined(float(solution[1] @ y), list(zip(solution[1], squares)))

    return Result.attempt(name, of, chain, find)
