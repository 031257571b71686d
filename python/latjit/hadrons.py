"""Sources, quark smearing, and the two-point functions of Chroma's HADRON_SPECTRUM."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._native import Field, Formula, Lattice, SiteType
from .fields import coordinate, field
from .functions import where
from .gauge import Links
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


def smear_quark(u: Links, x: Formula, width: float, steps: int) -> Field:
    """Chroma's Gaussian smearing in space, of any field with colour."""
    return _native.smear_quark(u, x, width, steps)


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
