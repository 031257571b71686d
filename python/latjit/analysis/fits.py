"""Correlated fits, averaged over windows and numbers of states.

Each fit has the weight exp(-AIC / 2), with AIC = chi^2 + 2 parameters - 2 points (Jay and Neil,
arXiv:2008.01069). The covariance is itself measured, so chi^2 and the errors are corrected for the
number of independent samples, as by Hotelling and by Toussaint and Freeman (arXiv:0808.2211).
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.optimize import brentq, least_squares
from scipy.special import chdtri, fdtrc

from ..commands.chains import Array, Chain
from .estimates import Estimate, NoNumber, require_enough

LEAST_SIGNAL = 3  # standard deviations, for a slice to be used
LEAST_FREEDOM = 2
LEAST_P = 0.01
SAMPLES_FOR_A_POINT = 3
FEWEST_POINTS = 4
#: At the last slice, excited states may still raise the effective mass by this share.
MOST_EXCESS = 0.05
LIGHTEST, HEAVIEST = 1e-4, 20


class Decay(NamedTuple):
    """exp(-E t), plus exp(-E (period - t)) if there is a period."""

    period: int | None

    def shapes(self, energies: Array, times: Array) -> Array:
        forward = np.exp(-np.outer(times, energies))
        if self.period is None:
            return np.asarray(forward)
        return np.asarray(forward + np.exp(-np.outer(self.period - times, energies)))

    def slopes(self, energies: Array, times: Array) -> Array:
        """Along the energies."""
        distances = [times] if self.period is None else [times, self.period - times]
        return np.asarray(sum(-t[:, None] * np.exp(-np.outer(t, energies)) for t in distances))

    def energy_of(self, ratio: float, early: float, late: float) -> float:
        """For which C(early) / C(late) is the ratio, or NaN."""
        def miss(energy: float) -> float:
            logs = [-energy * t if self.period is None else
                    np.logaddexp(-energy * t, -energy * (self.period - t)) for t in (early, late)]
            return float(logs[0] - logs[1]) - math.log(ratio)

        if not ratio > 0 or not miss(LIGHTEST) < 0 < miss(HEAVIEST):
            return math.nan
        return float(brentq(miss, LIGHTEST, HEAVIEST, xtol=1e-14))


@dataclass(frozen=True, eq=False)
class Fit:
    states: int  # 0 for a constant
    times: Array
    parameters: Array  # by state: the energy and the amplitude
    sensitivity: Array  # of the parameters to the data at those times
    errors: Array
    chi2: float
    p: float

    @property
    def freedom(self) -> int:
        return len(self.times) - self.parameters.size

    @property
    def window(self) -> tuple[int, int]:
        return int(self.times[0]), int(self.times[-1])


def _thinned(times: Array, most: int) -> Array:
    places = np.rint(np.linspace(0, len(times) - 1, min(len(times), most))).astype(int)
    return np.asarray(times[places])


def _whitening(deltas: Array) -> Array:
    """Turns the columns into uncorrelated ones of variance 1."""
    sizes = deltas.std(axis=0, ddof=1)
    values, vectors = np.linalg.eigh((deltas / sizes).T @ (deltas / sizes) / (len(deltas) - 1))
    return np.asarray(vectors.T / np.sqrt(np.maximum(values, 1e-13 * values[-1]))[:, None] / sizes)


class Points:
    """Means by time, with their deviations, of which those at `times` may be fitted."""

    def __init__(self, chain: Chain, means: Array, deltas: Array, times: Array) -> None:
        if not deltas[:, times].any(axis=0).all():
            raise NoNumber("all configurations have the same value")
        self.chain, self.means, self.deltas, self.times = chain, means, deltas, times
        some = deltas[:, _thinned(times, max(1, chain.count // 8))]
        found = chain.autocorrelation(some @ _whitening(some).T)
        require_enough(chain, found.tau)
        self._of_mean = math.sqrt(2 * found.tau / chain.count)
        # A covariance is made of products, whose autocorrelation is rho^2.
        self._samples = max(chain.count / (2 * float(found.rho @ found.rho) - 1), FEWEST_POINTS + 4)

    def windows(self, parameters: int) -> list[Array]:
        """All end at the last time. A long one is thinned until its covariance can be measured."""
        most = max(FEWEST_POINTS, int(self._samples / SAMPLES_FOR_A_POINT))
        windows = [_thinned(self.times[first:], most) for first in range(len(self.times))]
        least = max(FEWEST_POINTS, parameters + LEAST_FREEDOM)
        return [times for times in windows if len(times) >= least]

    def whitening(self, times: Array) -> Array:
        return _whitening(self.deltas[:, times]) / self._of_mean

    def fit(self, states: int, times: Array, parameters: Array, model: Array, slopes: Array) -> Fit:
        whitening, n = self.whitening(times), self._samples
        misses, freedom = whitening @ (self.means[times] - model), len(times) - parameters.size
        p = float(fdtrc(freedom, n - freedom, misses @ misses * (n - freedom) / (n - 1) / freedom))
        sizes = np.linalg.norm(whitening @ slopes, axis=0) + 1e-300
        inverse = np.linalg.pinv(whitening @ slopes / sizes, rcond=1e-14) / sizes[:, None]
        inverse *= math.sqrt((n - 1) / (n - 1 - freedom) * (n - 2) / (n - 2 - freedom))
        return Fit(states, times, parameters, inverse @ whitening,
                   np.linalg.norm(inverse, axis=1).reshape(parameters.shape),
                   float(chdtri(freedom, max(p, 1e-300))), p)


class Average:
    """Of the fits' first parameters."""

    def __init__(self, points: Points, fits: Sequence[Fit], name: str) -> None:
        if not any(fit.p >= LEAST_P for fit in fits):
            raise NoNumber(f"no plateau: no window of {FEWEST_POINTS} slices or more up to t = "
                           f"{points.times[-1]} fits; smear the quarks, or take a longer lattice")
        criteria = np.array([fit.chi2 - 2 * fit.freedom for fit in fits])
        weights = np.exp((criteria.min() - criteria) / 2)
        self.points, self.fits, self.name = points, fits, name
        self.weights = weights / weights.sum()
        self.best = fits[int(weights.argmax())]

    def estimate(self, parameter: int = 0) -> Estimate:
        values = np.array([fit.parameters.flat[parameter] for fit in self.fits])
        mean = float(self.weights @ values)
        sensitivity = np.zeros(len(self.points.means))
        for weight, fit in zip(self.weights, self.fits):
            sensitivity[fit.times] += weight * fit.sensitivity[parameter]
        return Estimate(self.points.chain, mean, self.points.deltas @ sensitivity,
                        {self.name: np.sqrt(self.weights) * (values - mean)})


@np.errstate(over="ignore")  # the errors of a state that the data do not show
def _fit_states(points: Points, times: Array, decay: Decay, start: Array) -> Fit:
    """Only the energies are searched for, by the logarithms of the first and of the gaps."""
    whitening = points.whitening(times)
    data = whitening @ points.means[times]

    def solved(logs: Array) -> tuple[Array, Array, Array]:
        energies = np.cumsum(np.exp(np.clip(logs, math.log(LIGHTEST), math.log(HEAVIEST))))
        shapes = whitening @ decay.shapes(energies, times)
        sizes = np.abs(shapes).max(axis=0) + 1e-150
        amplitudes = np.linalg.lstsq(shapes / sizes, data, rcond=None)[0] / sizes
        return energies, amplitudes, shapes @ amplitudes - data

    found = least_squares(lambda logs: solved(logs)[2], np.log(np.diff(start, prepend=0)),
                          method="lm", max_nfev=200)
    energies, amplitudes, _ = solved(found.x)
    shapes = decay.shapes(energies, times)
    slopes = np.stack([decay.slopes(energies, times) * amplitudes, shapes], axis=2)
    return points.fit(len(energies), times, np.stack([energies, amplitudes], axis=1),
                      shapes @ amplitudes, slopes.reshape(len(times), -1))


def _is_resolved(fit: Fit, decay: Decay) -> bool:
    """Whether the data show each state, and end in a plateau of the first."""
    energies, amplitudes = fit.parameters.T
    if not (amplitudes[0] > 0 and 2 * LIGHTEST < energies[0] and energies[-1] < HEAVIEST / 2):
        return False
    if fit.states == 1:
        return True
    last = fit.times[-2:]
    early, late = decay.shapes(energies, last) @ amplitudes
    return bool(abs(decay.energy_of(early / late, *last) / energies[0] - 1) < MOST_EXCESS
                and amplitudes[0] > 2 * fit.errors[0, 1]
                and (np.diff(energies) > 2 * fit.errors[1:, 0]).all())


def with_signal(chain: Chain, samples: Array, last: int) -> Points:
    """A positive correlator, from t = 1 up to `last`, or until its signal ends."""
    require_enough(chain)
    means = samples.mean(axis=0)
    deltas = samples - means
    end = 1
    while end <= last and means[end] > LEAST_SIGNAL * chain.autocorrelation(deltas[:, end]).error:
        end += 1
    if end <= FEWEST_POINTS:
        raise NoNumber(f"no plateau: a fit needs {FEWEST_POINTS} slices, and " + (
            f"this lattice has {max(last, 0)}" if end > last else
            f"the signal ends at t = {end}; measure more configurations or sources"))
    return Points(chain, means, deltas, np.arange(1, end))


def fit_decay(points: Points, decay: Decay, most_states: int, name: str) -> Average:
    """Its estimates 0 and 1 are the lowest energy and its amplitude."""
    fits: list[Fit] = []
    for times in points.windows(2):
        energy = decay.energy_of(points.means[times[0]] / points.means[times[-1]], *times[[0, -1]])
        if not math.isnan(energy):
            fits.append(_fit_states(points, times, decay, np.array([energy])))
    fits = [fit for fit in fits if _is_resolved(fit, decay)]
    for states in range(2, most_states + 1):
        fewer = [fit for fit in fits if fit.states == states - 1]
        if not fewer:
            break
        best = min(fewer, key=lambda fit: fit.chi2 - 2 * fit.freedom).parameters[:, 0]
        start = np.append(best, best[-1] + 0.5)
        failures = 0
        for times in points.windows(2 * states):
            fit = _fit_states(points, times, decay, start)
            if _is_resolved(fit, decay):
                fits.append(fit)
                start, failures = fit.parameters[:, 0], 0
            elif (failures := failures + 1) == 3 and fits[-1].states == states:
                break  # later windows see even less of the highest state
    return Average(points, fits, name)


def fit_constant(points: Points, name: str) -> Average:
    fits = []
    for times in points.windows(1):
        whitening, ones = points.whitening(times), np.ones((len(times), 1))
        value = np.linalg.lstsq(whitening @ ones, whitening @ points.means[times], rcond=None)[0]
        fits.append(points.fit(0, times, value, ones @ value, ones))
    return Average(points, fits, name)
