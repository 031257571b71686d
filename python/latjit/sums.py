"""Sums over sites. They are exact to double precision, and the same on every device and grid.

Each takes a formula and perhaps a subset, or `field[subset]`. A half field stands for its own
sites. A batch gives one result a member.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._native import Field, Formula, Part, Subset, everywhere
from .functions import local_inner, local_norm2

_SUM, _SUM_EACH_SUBSET, _MAX = range(3)


def _split(x: Formula | Part, sites: Subset) -> tuple[Formula, Subset]:
    if isinstance(x, Formula):
        return x, x.sites if isinstance(x, Field) and sites == everywhere else sites
    if not isinstance(x, Part):
        raise TypeError(f"a field or formula is needed, not a {type(x).__name__}")
    if sites not in (everywhere, x.sites):
        raise ValueError("a sum was given two subsets: give one")
    return x.field, x.sites


def _reduced(kind: int, x: Formula, sites: Subset, groups: tuple[int, ...] = ()) -> Any:
    words, batched = _native.reduce(kind, x, sites)
    dtype = x.type.dtype
    if len(words) == 1 and not batched and not groups:
        return words[0] if dtype.startswith("float") else int(words[0])
    array = np.array(words)
    if dtype.startswith("complex"):
        array = array.view(np.complex128)
    elif not dtype.startswith("float"):
        array = array.astype(np.int64)
    array = array.reshape((-1,) * batched + groups + x.type.shape)
    return array if array.ndim else array.item()


def sum(x: Formula | Part, sites: Subset = everywhere) -> Any:
    """A number, or an array with the site's shape."""
    return _reduced(_SUM, *_split(x, sites))


def norm2(x: Formula | Part, sites: Subset = everywhere) -> Any:
    """The sum of |x|^2."""
    formula, sites = _split(x, sites)
    return _reduced(_SUM, local_norm2(formula), sites)


def inner(a: Formula | Part, b: Formula | Part, sites: Subset = everywhere) -> Any:
    """The sum of conj(a) b."""
    left, sites = _split(a, b.sites if isinstance(b, Part) and sites == everywhere else sites)
    right, sites = _split(b, sites)
    return _reduced(_SUM, local_inner(left, right), sites)


def max(x: Formula | Part, sites: Subset = everywhere) -> Any:
    """The largest value of a real number, or NaN if there is one."""
    formula, sites = _split(x, sites)
    if formula.type.shape or formula.type.dtype.startswith("complex"):
        raise TypeError(f"max and min need real numbers, not a {formula.type}")
    return _reduced(_MAX, formula, sites)


def min(x: Formula | Part, sites: Subset = everywhere) -> Any:
    """The smallest."""
    formula, sites = _split(x, sites)
    if formula.type.dtype in ("bool", "int32"):
        return ~max(~(formula * 1), sites)
    return 0 - max(-formula, sites)


def slice_sums(x: Formula, direction: int = -1) -> NDArray[Any]:
    """The sum over each slice along a direction, by default the last."""
    if not isinstance(x, Formula):
        raise TypeError(f"slice_sums needs a whole field or formula, not a {type(x).__name__}")
    lattice = x.lattice
    slices = _native.slices(direction + len(lattice.extents) * (direction < 0), lattice)
    return np.asarray(_reduced(_SUM_EACH_SUBSET, x, slices[0], (len(slices),)))
