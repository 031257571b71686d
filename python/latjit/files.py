"""SciDAC files of one field, such as a propagator. `load_gauge` and `save_gauge` are for links."""

import os

from . import _native
from ._native import Field, Formula, Lattice, SiteType
from .fields import _on_all_sites, field, zeros
from .gauge import FileName
from .types import Propagator


def save_field(path: FileName, x: Formula) -> None:
    """Writes a field of the default lattice, whole or not at all. Sites that it lacks are 0."""
    stored = field(x)
    if stored.members:
        raise TypeError("a file takes one field, not a batch: save its members")
    _native.save_field(os.fspath(path), _on_all_sites(stored))


def load_field(path: FileName, type: SiteType = Propagator,
               lattice: Lattice | None = None) -> Field:
    """Reads and verifies a file's first record, which may be in either precision."""
    return _native.load_field(os.fspath(path), zeros(type, lattice))
