"""Sources, quark smearing, and two-point and three-point functions, with Chroma's conventions."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._native import Field, Formula, Lattice, SiteType
from .fields import coordinate, field
from .functions import where
from .links import Links
from .quarks import Quark
from .runtime import _or_default
from .types import Propagator

_ORIGIN = (0, 0, 0, 0)


def point_source(site: Sequence[int] = _ORIGIN, type: SiteType = Propagator,
                 lattice: Lattice | None = None) -> Field:
    """The unit matrix at one site. Staggered quarks take the type `ColourMatrix`."""
    return field(_native.point_profile(site, _or_default(lattice)).astype(type))


def wall_source(time: int, type: SiteType = Propagator, lattice: Lattice | None = None) -> Field:
    """The unit matrix on one time slice."""
    extents = _or_default(lattice).extents
    if time not in range(extents[-1]):
        raise ValueError(f"the time goes from 0 to {extents[-1] - 1}, not {time}")
    return field(where(coordinate(len(extents) - 1, lattice) == time, 1.0, 0.0).astype(type))


def smear_quark(u: Links, x: Formula, width: float, steps: int, *,
                momentum: Sequence[float] = (0, 0, 0)) -> Field:
    """Chroma's Gaussian smearing in space, of any field with colour.

    It favours the `momentum`, in units of 2 pi / L.
    """
    return _native.smear_quark(list(u), x, width, steps, [*momentum, 0])


def momenta(max_squared: int) -> NDArray[np.int64]:
    """All integer momenta with p^2 up to this, in the order of the correlators."""
    return np.array(_native.momenta(max_squared))


def mesons(s1: Formula, s2: Formula | None = None, *, source: Sequence[int] = _ORIGIN,
           max_momentum_squared: int = 0) -> NDArray[np.complex128]:
    """tr[(g5 s2 g5)^dagger G s1 G], by the number of G, momentum, and time from the source.

    The pion is number 15.
    """
    return np.array(_native.mesons(s1, s1 if s2 is None else s2, max_momentum_squared, source))


def baryons(s1: Formula, s2: Formula | None = None, *, source: Sequence[int] = _ORIGIN,
            max_momentum_squared: int = 0, time_boundary: int = -1) -> NDArray[np.complex128]:
    """By Chroma's number, momentum and time. `s1` is the doubled flavour; 0 is the nucleon."""
    return np.array(_native.baryons(s1, s1 if s2 is None else s2, max_momentum_squared, source,
                                    time_boundary))


def currents(quark: Quark, s1: Formula, s2: Formula | None = None, *,
             source: Sequence[int] = _ORIGIN) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """The nine vector and the two axial currents of HADRON_SPECTRUM, by number and time.

    Those that are point-split hop along the quark's unsmeared links.
    """
    vector, axial = _native.currents(list(quark._links), quark._action.boundary, s1,
                                     s1 if s2 is None else s2, source)
    return np.array(vector), np.array(axial)


def meson_sequential_source(s: Formula, time: int, gamma: int = 15, *,
                            momentum: Sequence[int] = (0, 0, 0),
                            source: Sequence[int] = _ORIGIN) -> Field:
    """For the meson with this gamma matrix at the sink, on the lattice's slice `time`."""
    return _native.meson_sequential_source(s, gamma, _native.HadronSink(time, momentum, source))


def nucleon_sequential_source(s: Formula, time: int, flavour: Literal["u", "d"], *,
                              polarised: bool = False, momentum: Sequence[int] = (0, 0, 0),
                              source: Sequence[int] = _ORIGIN, time_boundary: int = -1) -> Field:
    """For the proton's two u quarks or its d quark, on the lattice's slice `time`."""
    if flavour not in ("u", "d"):
        raise ValueError(f"the flavour {flavour!r} is unknown: choose 'u' or 'd'")
    return _native.nucleon_sequential_source(
        s, flavour == "u", polarised, _native.HadronSink(time, momentum, source), time_boundary)


def three_point(quark: Quark, forward: Formula, sequential: Formula, source_gamma: int = 0, *,
                source: Sequence[int] = _ORIGIN, max_momentum_squared: int = 0
                ) -> tuple[NDArray[np.complex128], dict[int, NDArray[np.complex128]]]:
    """BAR3PTFN's local currents by gamma matrix, momentum and time, and its point-split ones.

    `sequential` is the propagator from a sequential source. A meson takes the gamma matrix at its
    source as `source_gamma`.
    """
    local, split = _native.three_point(list(quark._links), quark._action.boundary, forward,
                                       sequential, source_gamma, max_momentum_squared, source)
    return np.array(local), {gamma: np.array(one) for gamma, one in enumerate(split) if one}
