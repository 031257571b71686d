"""Results of the links alone: the plaquette, the scales t0 and w0, and the topological charge."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np
from scipy.interpolate import CubicSpline
from scipy.optimize import brentq

from ..commands.chains import Array
from .ensemble import Series
from .estimates import CHANCE_TAU, FEWEST_INDEPENDENT, Estimate, NoNumber, derived
from .results import Options, Picture, Result, distinct
from .samples import values_of

#: The points on each side that an interpolation uses.
NEIGHBOURS = 4
#: A charge has changed once it has moved this far.
CHARGE_STEP = 0.6
#: The mean distance from an integer is 0.25 for numbers that know nothing of them.
NEAR_INTEGERS = 0.17
LEAST_FLOW_TIME = 1


def _history(label: str, values: Array) -> Picture:
    return Picture("configuration", label, np.arange(len(values)), values, axis="")


def plaquette_results(family: Sequence[Series], options: Options) -> Iterator[Result]:
    [series] = family
    values = series.arrays["plaquette"][:, 0]

    def find(result: Result) -> Estimate:
        result.picture = _history("plaquette", values)
        return Estimate.mean_of(series.chain, values)

    yield Result.attempt("plaquette", "links", series.chain, find)


def _require_plain_flow(series: Series) -> None:
    if before := dict(series.facts)["smoothed_before"]:
        raise NoNumber(f"the flow starts from {before}, which is smoothed already")
    if any("0" in flags.split() or "false" in flags
           for flags in values_of(series.facts, "smear_dirs")):
        raise NoNumber("the flow leaves out a direction")


def _crossing(series: Series, result: Result, derivative: bool) -> Estimate:
    """The first t at which t^2 E, or t times its derivative, is 0.3 (for three colours)."""
    _require_plain_flow(series)
    colours = int(dict(series.facts)["Nc"])
    target = 0.3 * (colours ** 2 - 1) / colours * 3 / 8
    times = series.arrays["time"][0]
    samples = times ** 2 * series.arrays["energy"]
    means = samples.mean(axis=0)
    if len(times) < NEIGHBOURS or (np.diff(times) <= 0).any():
        raise NoNumber(f"the flow needs {NEIGHBOURS - 1} steps or more")
    curve = times * CubicSpline(times, means)(times, 1) if derivative else means
    result.picture = Picture("t / a^2", "t d/dt t^2 E" if derivative else "t^2 E", times, curve,
                             axis="" if derivative else "x")
    above = int(np.argmax(curve >= target))
    if above == 0:
        raise NoNumber(f"the flow ends at t = {times[-1]:g} with {curve[-1]:.3f}, short of "
                       f"{target:g}; raise wtime")
    near = slice(max(0, above - NEIGHBOURS), above + NEIGHBOURS)
    spline = CubicSpline(times, means)
    weights = CubicSpline(times[near], np.eye(len(times[near])))
    t = float(brentq(lambda t: (t * spline(t, 1) if derivative else spline(t)) - target,
                     times[above - 1], times[above]))
    slope = spline(t, 1) + t * spline(t, 2) if derivative else spline(t, 1)
    moves = (samples - means)[:, near] @ (t * weights(t, 1) if derivative else weights(t))
    return Estimate(series.chain, t, -moves / slope)


def _susceptibility(series: Series, result: Result, charges: Array) -> Estimate:
    """<Q^2> / V"""
    result.picture = _history("Q", charges)
    changes = 0
    for stream in series.chain.streams:
        level = charges[stream.members[0]]
        for charge in charges[stream.members]:
            if abs(charge - level) > CHARGE_STEP:
                changes, level = changes + 1, charge
    tau = Estimate.mean_of(series.chain, charges).autocorrelation.tau
    if changes < FEWEST_INDEPENDENT or (
            tau > CHANCE_TAU and len(charges) < 2 * tau * FEWEST_INDEPENDENT):
        raise NoNumber(f"the charge is frozen: it changes {changes} times in {len(charges)} "
                       f"configurations, with tau_int = {tau:.1f}; extend the chain")
    if not series.lattice:
        raise NoNumber("the files do not state their lattice; give the XML outputs")
    return Estimate.mean_of(series.chain, charges ** 2 / math.prod(series.lattice))


def _flowed_susceptibility(series: Series, t0: Result, result: Result) -> Estimate:
    """At t0, or else at the flow's end."""
    times = series.arrays["time"][0]
    wanted = max(t0.estimate.value, LEAST_FLOW_TIME) if t0.estimate else times[-1]
    if not t0.estimate and wanted < LEAST_FLOW_TIME:
        raise NoNumber(f"the links are too rough for a charge; raise wtime to {LEAST_FLOW_TIME}")
    step = int(np.abs(times - wanted).argmin())
    return _susceptibility(series, result, series.arrays["charge"][:, step])


def _flow_results(series: Series, label: str) -> Iterator[Result]:
    chain = series.chain
    yield (t0 := Result.attempt("t0", label, chain, partial(_crossing, series, derivative=False)))
    yield Result.attempt("w0", label, chain,
                         lambda result: derived(np.sqrt, _crossing(series, result, True)))
    if "charge" in series.arrays:
        yield (chi := Result.attempt("chi_top", label, chain,
                                     partial(_flowed_susceptibility, series, t0)))
        if t0.estimate and chi.estimate:
            yield Result("t0^2 chi_top", label, chain.count,
                         derived(lambda t, x: t * t * x, t0.estimate, chi.estimate))


def flow_results(family: Sequence[Series], options: Options) -> Iterator[Result]:
    for series, label in zip(family, distinct(["Wilson flow"] * len(family))):
        yield from _flow_results(series, label)


def _rounded_susceptibility(series: Series, result: Result) -> Estimate:
    charges = series.arrays["charge"][:, 0]
    if np.abs(charges - np.rint(charges)).mean() > NEAR_INTEGERS:
        raise NoNumber("the charges are not near integers; measure them on flowed links")
    return _susceptibility(series, result, np.rint(charges))


def topology_results(family: Sequence[Series], options: Options) -> Iterator[Result]:
    for series, label in zip(family, distinct(["QTOP_NAIVE"] * len(family))):
        yield Result.attempt("chi_top", label, series.chain,
                             partial(_rounded_susceptibility, series))
