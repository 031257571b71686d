"""Between fields and NumPy. An array's indices are the site's coordinates, spin, and colour."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from . import _native
from ._native import Field, Formula, Lattice, SiteType
from .fields import _on_all_sites, field, zeros


def _word(type: SiteType) -> str:
    """Whole fields of Booleans cross as integers."""
    return "int32" if type.dtype == "bool" else type.dtype


def _reversed_sites(array: NDArray[Any], dimensions: int) -> NDArray[Any]:
    """The library has x fastest."""
    return array.transpose([*reversed(range(dimensions)), *range(dimensions, array.ndim)])


def _cast(values: ArrayLike, dtype: str) -> NDArray[Any]:
    return np.asarray(values).astype(dtype, casting="same_kind", copy=False)


def _site_value(values: ArrayLike, type: SiteType) -> NDArray[Any]:
    array = _cast(values, type.dtype)
    if array.shape != type.shape:
        raise ValueError(f"a site of a {type} has the shape {type.shape}, not {array.shape}")
    return np.ascontiguousarray(array)


def to_numpy(x: Formula, *, local: bool = False) -> NDArray[Any]:
    """A copy of the whole lattice on every rank, or with `local` of this rank's box.

    A batch's first index is the member. Sites that a half field lacks are 0.
    """
    stored = field(x)
    if stored.members:
        return np.stack([to_numpy(stored[i], local=local) for i in range(stored.members)])
    whole = _on_all_sites(stored)
    extents = whole.lattice.local_extents if local else whole.lattice.extents
    array = np.empty(extents[::-1] + x.type.shape, _word(x.type))
    _native.export_sites(whole, array)
    return _reversed_sites(array, len(extents)).astype(x.type.dtype, copy=False)


def _as_array(x: Formula, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
    if copy is False:
        raise ValueError("a field has a layout of its own, so an array of it is always a copy")
    return to_numpy(x).astype(dtype or x.type.dtype, copy=False)


def from_numpy(array: ArrayLike, type: SiteType, lattice: Lattice | None = None) -> Field:
    """A field from an array of the whole lattice, or of this rank's box."""
    x = zeros(type, lattice)
    values = _cast(array, type.dtype)
    extents = x.lattice.extents
    if values.shape not in (extents + type.shape, x.lattice.local_extents + type.shape):
        raise ValueError(f"a {type} on {x.lattice} has the shape {extents + type.shape}, "
                         f"not {values.shape}")
    ordered = _reversed_sites(values, len(extents))
    _native.import_sites(x, np.ascontiguousarray(ordered, _word(type)))
    return x


def constant(values: ArrayLike, type: SiteType) -> Formula:
    """The same value at every site, such as a spin matrix."""
    return _native.constant(type, _site_value(values, type), 0)


def per_member(values: ArrayLike) -> Formula:
    """One number for each member of a batch. Integers become doubles."""
    array = np.asarray(values)
    if array.ndim != 1 or not array.size:
        raise ValueError(f"give a list of numbers, not an array of the shape {array.shape}")
    type = SiteType(array.dtype.name if array.dtype.kind in "fc" else "float64")
    return _native.constant(type, np.ascontiguousarray(_cast(array, type.dtype)), array.size)


def peek_site(x: Formula, site: Sequence[int]) -> Any:
    """The value at one site, on every rank."""
    value = np.empty(x.type.shape, x.type.dtype)
    _native.read_site(field(x), site, value)
    return value[()]


def poke_site(x: Field, site: Sequence[int], value: ArrayLike) -> None:
    """Sets the value at one site."""
    _native.write_site(x, site, _site_value(value, x.type))
