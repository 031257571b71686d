"""Gauge fields: files, starts, measurements, smearing and flow. None changes the links it gets."""

import os
import warnings
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._native import Field, Formula, Lattice
from .links import GaugeField, Links, _apart, _ends_of
from .runtime import _or_default, set_lattice

FileName = str | os.PathLike[str]
_ALL = (0, 1, 2, 3)


def _chosen(directions: Iterable[int]) -> list[bool]:
    given = set(directions)
    if not given <= set(_ALL):
        raise ValueError(f"directions go from 0 to 3, not {sorted(given)}")
    return [mu in given for mu in _ALL]


def _default_with(extents: Sequence[int]) -> Lattice:
    try:
        if _native.default_lattice().extents == tuple(extents):
            return _native.default_lattice()
    except _native.Error:
        pass
    return set_lattice(extents)


def load_gauge(path: FileName, lattice: Lattice | None = None) -> GaugeField:
    """Reads and verifies a MILC, ILDG, SciDAC, NERSC, SZIN or openQCD file.

    Unless a lattice is given, the file's becomes the default. One of its extents stays.
    """
    name = os.fspath(path)
    extents, colours = _native.gauge_header(name, None if lattice is None else lattice.extents)
    u, ends, warning = _native.load_gauge(name, colours, lattice or _default_with(extents))
    if warning:
        warnings.warn(warning, stacklevel=2)
    return GaugeField(u, ends)


def save_gauge(path: FileName, u: Links, format: Literal["ildg", "nersc", "milc"] = "ildg", *,
               bits: Literal[32, 64] = 64) -> None:
    """Writes a file, whole or not at all. ILDG files are SciDAC files too."""
    _native.save_gauge(os.fspath(path), list(u), format, bits)


def gauge_field(start: Literal["unit", "weak", "disordered"] = "unit",
                lattice: Lattice | None = None, *, colours: int = 3) -> GaugeField:
    """Chroma's starting fields, for SU(colours)."""
    return _native.starting_field(start, colours, _or_default(lattice))


def heat_bath(u: Links, beta: float, *, updates: int = 1, over_relaxations: int = 3,
              anisotropy: float = 1) -> GaugeField:
    """The links after so many updates with the Wilson action, whose bare anisotropy is given."""
    return GaugeField(_native.heat_bath(*_apart(u), beta, anisotropy, updates, over_relaxations),
                      _ends_of(u))


def plaquette(u: Links, planes: Literal["all", "spatial", "temporal"] = "all") -> float:
    """The mean of Re tr P / N."""
    known = ("all", "spatial", "temporal")
    if planes not in known:
        raise ValueError(f"the planes {planes!r} are unknown: choose among {known}")
    return _native.plaquettes(*_apart(u))[known.index(planes)]


def link_trace(u: Links) -> float:
    """The mean of Re tr U / N."""
    return _native.link_trace(*_apart(u))


def polyakov_loop(u: Links, direction: int = 3) -> complex:
    """The mean trace of the line round the lattice, over N."""
    return _native.polyakov_loop(u, direction)


def wilson_loops(u: Links) -> NDArray[np.float64]:
    """Entry [r, t] is the mean loop of r + 1 steps along an axis by t + 1 in time."""
    return np.array(_native.wilson_loops(u))


def field_strength(u: Links, mu: int, nu: int) -> Field:
    """The anti-Hermitian clover of four plaquettes."""
    return _native.field_strength(list(u), mu, nu)


def energy_density(u: Links) -> float:
    """The mean of E, from the clover."""
    return _native.energy_and_charge(*_apart(u))[0]


def topological_charge(u: Links) -> float:
    """From the clover. It is near an integer only on smooth links."""
    return _native.energy_and_charge(*_apart(u))[1]


def stout_smear(u: Links, rho: float = 0.1, steps: int = 1, *,
                directions: Iterable[int] = _ALL) -> GaugeField:
    """Stout smearing, which can be differentiated."""
    return GaugeField(_native.stout_smear(*_apart(u), rho, _chosen(directions), steps), _ends_of(u))


def hex_smear(u: Links, alphas: Sequence[float] = (0.95, 0.76, 0.38), steps: int = 1) -> GaugeField:
    """HEX smearing, which can be differentiated."""
    return GaugeField(_native.hex_smear(*_apart(u), alphas, steps), _ends_of(u))


def ape_smear(u: Links, link_weight: float = 2.5, steps: int = 1, *,
              directions: Iterable[int] = _ALL, accuracy: float = 1e-14) -> GaugeField:
    """Each step projects link_weight U + staples onto the group.

    The projection iterates until the trace changes by less than `accuracy`. It is gauge covariant
    to about the square root of that. Chroma's default is 1e-5.
    """
    return _native.ape_smear(u, link_weight, _chosen(directions), steps, accuracy)


def hyp_smear(u: Links, alphas: Sequence[float] = (0.75, 0.6, 0.3), steps: int = 1, *,
              directions: Iterable[int] = _ALL, accuracy: float = 1e-14) -> GaugeField:
    """Hypercubic blocking, with the projection of `ape_smear`."""
    return _native.hyp_smear(u, alphas, _chosen(directions), steps, accuracy)


@dataclass(frozen=True, eq=False)
class Flow:
    """The flowed links, and measurements at time 0 and after each step."""

    links: GaugeField
    times: NDArray[np.float64]
    energy: NDArray[np.float64]
    charge: NDArray[np.float64]


def wilson_flow(u: Links, time: float, steps: int | None = None) -> Flow:
    """The gradient flow, by default in steps of at most 0.01."""
    count = max(1, int(np.ceil(100 * time - 1e-9))) if steps is None else steps
    links, history = _native.wilson_flow(*_apart(u), time, count)
    return Flow(GaugeField(links, _ends_of(u)), *np.array(history).T)


def gauge_transform(u: Links, g: Formula) -> GaugeField:
    """g(x) U_mu(x) g(x + mu)^dagger"""
    return _native.gauge_transform(u, g)


def fix_gauge(u: Links, gauge: Literal["coulomb", "landau"] = "coulomb", *,
              accuracy: float = 1e-10, max_iterations: int = 10000) -> tuple[GaugeField, Field]:
    """The fixed links, and the transformation that gives them."""
    if gauge not in ("coulomb", "landau"):
        raise ValueError(f"the gauge {gauge!r} is unknown: choose 'coulomb' or 'landau'")
    return _native.fix_gauge(u, [True, True, True, gauge == "landau"], accuracy, max_iterations)
