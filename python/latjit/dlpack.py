"""DLPack: fields to and from PyTorch, CuPy and JAX, as copies that stay on their device."""

from typing import Any

import numpy as np

from . import _native
from ._native import Field, Formula, Lattice, SiteType
from .arrays import from_numpy, to_numpy
from .fields import _on_all_sites, field
from .runtime import _or_default
from .types import Boolean, Integer

_HOST = (1, 0)
_CUDA = 2
_HOST_MEMORY = (1, 3)  # plain or pinned


def _device_of(lattice: Lattice) -> tuple[int, int]:
    return _HOST if lattice.backend == "cpu" else (_CUDA, _native.gpu_ordinal(lattice))


def _dlpack_device(x: Formula) -> tuple[int, int]:
    return _device_of(x.lattice)


def _dlpack(x: Formula, *, stream: Any = None, max_version: Any = None,
            dl_device: tuple[int, int] | None = None, copy: bool | None = None) -> Any:
    """The copy is complete on return, so any stream may use it."""
    if copy is False:
        raise BufferError("a field has a layout of its own, so an array of it is always a copy")
    stored = field(x.astype(Integer) if x.type == Boolean else x)
    device = tuple(dl_device or _dlpack_device(x))
    if device == _HOST:
        return np.ascontiguousarray(to_numpy(stored, local=True)).__dlpack__()
    if device != _dlpack_device(x):
        raise BufferError(f"a field on {x.lattice} cannot go to DLPack's device {device}")
    members = [stored[i] for i in range(stored.members)] or [stored]
    return _native.export_tensor([_on_all_sites(one) for one in members], stored.members != 0)


def from_dlpack(array: Any, type: SiteType, lattice: Lattice | None = None) -> Field:
    """A field from this rank's box in an array of PyTorch, CuPy, JAX or NumPy, with any strides.

    The other way is that library's own `from_dlpack(x)`.
    """
    if not hasattr(array, "__dlpack__"):
        raise TypeError(f"an array with __dlpack__ is needed, not a {array.__class__.__name__}")
    lattice = _or_default(lattice)
    device = tuple(array.__dlpack_device__())
    if device[0] in _HOST_MEMORY:
        return from_numpy(array if isinstance(array, np.ndarray) else np.from_dlpack(array), type,
                          lattice)
    if device != _device_of(lattice):
        raise ValueError(f"the array is on DLPack's device {device}, and {lattice} on "
                         f"{_device_of(lattice)}: move the array there, or to the host")
    capsule = array.__dlpack__(stream=_native.gpu_stream(lattice))
    x = _native.import_tensor(capsule, type, lattice)
    return x if x.type == type else field(x.astype(type))
