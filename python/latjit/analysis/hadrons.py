"""Masses, dispersion relations, PCAC masses and decay constants, from pairs of quarks."""

from __future__ import annotations

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from ..commands.chains import Array
from .energies import Times, dispersion_result, energy_result, mirrored, prepared
from .ensemble import Series
from .estimates import Estimate, NoNumber, derived
from .fits import FEWEST_POINTS, Points, fit_constant
from .results import Options, Picture, Result, distinct
from .samples import Facts, values_of

AT_REST = "p=0,0,0"
PION = f"gamma=15/{AT_REST}"


def _label(facts: Facts) -> str:
    known = dict(facts)
    ends = " to ".join(re.sub("_(SOURCE|SINK)$", "", known.get(f"{end}_type_1", "")).lower()
                       for end in ("source", "sink"))
    masses = [f"{tag.lower()} {value}" for tag in ("Kappa", "Mass")
              for value in values_of(facts, tag, "FermionAction")]
    masses = masses or [f"mass {known[f'Mass_{i}']}" for i in (1, 2) if f"Mass_{i}" in known]
    particles = [known.get(f"{end}_particle") for end in ("source", "sink")]
    parts = [" and ".join(dict.fromkeys(values_of(facts, "FermAct"))),
             " and ".join(dict.fromkeys(masses)), ends, " to ".join(filter(None, particles))]
    return ", ".join(filter(None, parts))


class Pair:
    """The results of two quarks with one kind of source and of sink."""

    def __init__(self, series: Series, label: str, options: Options) -> None:
        self.series, self.label, self.options = series, label, options
        self.facts = dict(series.facts)
        self.time = int(self.facts["time_direction"])
        self.space = [n for mu, n in enumerate(series.lattice) if mu != self.time]
        self.slices = next(iter(series.arrays.values())).shape[1]
        self.is_local = all(value in ("NONE", "") for path, value in series.facts
                            if "_disp_type_" in path)
        has_pion = self.is_local and PION in series.arrays
        self.pion = self._energy("m_pi", [PION]) if has_pion else None

    def _times(self, name: str) -> Times:
        if "source_time" in self.facts:
            return Times.before_end(self.slices, int(self.facts["source_time"]))
        return (Times.of_baryon if name.startswith("baryon") else Times.of_meson)(self.slices)

    def _energy(self, name: str, keys: Sequence[str]) -> Result:
        times = self._times(keys[0])
        mean = np.mean([prepared(self.series.arrays[key], times) for key in keys], axis=0)
        return energy_result(name, self.label, self.series.chain, mean, times, self.options.states)

    def _moving(self, hadron: str, channel: str, at_rest: Result) -> Iterator[Result]:
        """Momenta that a rotation or a reflection relates are averaged."""
        is_cubic = len(set(self.space)) <= 1
        classes = defaultdict(list)
        for key in self.series.arrays:
            if key.startswith(f"{channel}/") and not key.endswith(AT_REST):
                sizes = [abs(int(n)) for n in key.rpartition("=")[2].split(",")]
                classes[tuple(sorted(sizes, reverse=True) if is_cubic else sizes)].append(key)
        levels = [(0.0, at_rest)]
        for p in sorted(classes, key=lambda p: (np.dot(p, p), p)):
            levels.append((sum((2 * math.pi * n / size) ** 2 for n, size in zip(p, self.space)),
                           self._energy(f"E_{hadron}({','.join(map(str, p))})", classes[p])))
            yield levels[-1][1]
        momenta_are_known = self.space and "TWISTED_FERMBC" not in self.facts.values() and (
            is_cubic or self.facts.get("avg_equiv_mom") == "false")
        if classes and momenta_are_known:
            yield dispersion_result(f"c2_{hadron}", self.label, self.series.chain, levels)

    def energies(self) -> Iterator[Result]:
        arrays = self.series.arrays
        named = {"rho": [f"gamma={1 << mu}/{AT_REST}" for mu in range(4) if mu != self.time],
                 "N": [f"baryon=0/{AT_REST}"], "Delta": [f"baryon=2/{AT_REST}"]}
        if self.pion:
            yield self.pion
            yield from self._moving("pi", "gamma=15", self.pion)
        for hadron, keys in named.items():
            if self.is_local and all(key in arrays for key in keys):
                yield (mass := self._energy(f"m_{hadron}", keys))
                yield from self._moving(hadron, "baryon=0", mass) if hadron == "N" else ()
        for key in arrays:
            is_selected = bool(self.options.select and re.search(self.options.select, key))
            if is_selected or key == AT_REST or (key == PION and not self.is_local):
                yield self._energy(f"E({key})", [key])

    def _currents(self) -> tuple[Array, Array, int]:
        """C_AP, with dC_AP / dt = 2 m C_PP; C_PP; and the last slice for both."""
        times = self._times(PION)
        pp = self.series.arrays[PION]
        ap = self.series.arrays["axial"]
        if times.decay.period is not None:
            ap, pp = (ap - mirrored(ap)) / 2, (pp + mirrored(pp)) / 2
        return ap, pp, times.last

    def _plateau(self, result: Result, top: Array, bottom: Array, last: int,
                 label: str) -> Estimate:
        """A constant through the ratio of two means. Contact terms spoil the first slices."""
        chain, times = self.series.chain, np.arange(2, last + 1)
        if len(times) < FEWEST_POINTS or not (bottom.mean(axis=0)[times] > 0).all():
            raise NoNumber(f"no plateau: a fit needs {FEWEST_POINTS} slices with a signal")
        means, deltas = np.zeros(last + 1), np.zeros((chain.count, last + 1))
        means[times] = top[:, times].mean(axis=0) / bottom[:, times].mean(axis=0)
        deltas[:, times] = ((top[:, times] - means[times] * bottom[:, times])
                            / bottom[:, times].mean(axis=0))
        errors = np.array([chain.autocorrelation(deltas[:, t]).error for t in times])
        result.picture = Picture("t / a", label, times, means[times], errors)
        fits = result.fits = fit_constant(Points(chain, means, deltas, times),
                                          f"{result.name} of {self.label}")
        result.picture.curve = fits.best.times, fits.best.parameters * np.ones(len(fits.best.times))
        return fits.estimate()

    def _pcac_mass(self, result: Result) -> Estimate:
        ap, pp, last = self._currents()
        curvature = np.roll(pp, -1, axis=1) - 2 * pp + np.roll(pp, 1, axis=1)
        return self._plateau(result, _slope(ap) + self.options.c_a * curvature, 2 * pp, last,
                             "PCAC mass")

    def _shape(self, end: str) -> Facts:
        """The smearing of its sources or of its sinks."""
        return tuple((path.replace(f"/Prop{end}/{end}/", "/"), value)
                     for path, value in self.series.facts
                     if f"/Prop{end}/{end}/" in path and "Smearing" in path)

    def _has_quarks_of(self, other: Pair) -> bool:
        def apart_from_sinks(facts: Facts) -> Facts:
            return tuple(fact for fact in facts if "sink" not in fact[0].lower())

        return apart_from_sinks(self.series.facts) == apart_from_sinks(other.series.facts)

    def _amplitude(self) -> Estimate:
        if not self.pion or not self.pion.fits:
            raise NoNumber(f"it needs m_pi of {self.label}, which has none")
        return self.pion.fits.estimate(1)

    def _local_amplitude(self, others: Sequence[Pair]) -> Estimate:
        """|<0|P|pi>|^2 / 2 m, which is the pion's amplitude from a point to a point."""
        sources = {self.facts["source_type_1"], self.facts["source_type_2"]}
        if sources == {"POINT_SOURCE"}:
            return self._amplitude()
        if sources == {"RAND_Z2_WALL_SOURCE"} and self.space:
            return derived(lambda a: a / math.prod(self.space), self._amplitude())
        for other in others if sources == {"SHELL_SOURCE"} and self._shape("Source") else ():
            if other._has_quarks_of(self) and other._shape("Sink") == self._shape("Source"):
                return derived(lambda a, b: a * a / b, self._amplitude(), other._amplitude())
        raise NoNumber("it needs a point or Z2 wall source, or a second sink that is smeared as "
                       "the source is")

    def _decay_constant(self, result: Result, pion: Result, others: Sequence[Pair]) -> Estimate:
        """The ground state has -C_AP / C_PP = R tanh m (T/2 - t), with R = f m / <0|P|pi>."""
        if "true" in values_of(self.series.facts, "anisoP"):
            raise NoNumber("an anisotropic lattice needs factors that the output does not have")
        amplitude, mass = self._local_amplitude(others), pion.needed()
        ap, pp, last = self._currents()
        period = self._times(PION).decay.period
        distances = np.full(self.slices, 1e3) if period is None else period / 2 - np.arange(
            self.slices)
        bend = np.tanh(mass.value * distances)
        bottom = pp * bend + np.outer(mass.deltas, pp.mean(axis=0) * distances * (1 - bend ** 2))
        ratio = self._plateau(result, -ap - self.options.c_a * _slope(pp), bottom,
                              last if period is None else last - 1, "f m / <0|P|pi>")
        if result.picture:
            result.picture.axis = ""
        return derived(lambda r, a, m: r * np.sqrt(2 * a / m), ratio, amplitude, mass)

    def from_currents(self, others: Sequence[Pair]) -> Iterator[Result]:
        pion = self.pion
        if pion and "axial" in self.series.arrays:
            chain = self.series.chain
            yield Result.attempt("m_pcac", self.label, chain, self._pcac_mass)
            yield Result.attempt("f_pi", self.label, chain,
                                 partial(self._decay_constant, pion=pion, others=others))


def _slope(samples: Array) -> Array:
    return np.asarray((np.roll(samples, -1, axis=1) - np.roll(samples, 1, axis=1)) / 2)


def hadron_results(family: Sequence[Series], options: Options) -> Iterator[Result]:
    family = [series for series in family if series.arrays]
    labels = distinct([_label(series.facts) for series in family])
    pairs = [Pair(series, label, options) for series, label in zip(family, labels)]
    for pair in pairs:
        yield from pair.energies()
        yield from pair.from_currents(pairs)
