"""Making fields, batches, noise and subsets."""

from collections.abc import Sequence
from typing import Literal

from . import _native
from ._native import Field, Formula, Lattice, SiteType, Subset, everywhere
from .runtime import _or_default
from .types import Boolean, Integer


def zeros(type: SiteType, lattice: Lattice | None = None, *, sites: Subset = everywhere,
          members: int | None = None) -> Field:
    """A field of zeros, or a batch of so many. With `even` or `odd` it has half the size."""
    if members is not None and members < 1:
        raise ValueError(f"a batch needs at least one member, not {members}")
    return _native.zeros(type, _or_default(lattice), sites, members or 0)


def zeros_like(x: Formula) -> Field:
    """A field or batch of zeros with the type, the lattice and the sites of x."""
    if isinstance(x, Field):
        return _native.zeros(x.type, x.lattice, x.sites, x.members)
    return zeros(x.type, x.lattice)


def field(x: Formula, sites: Subset | None = None) -> Field:
    """Computes a formula once, into a new field or batch. It copies a field.

    Without `sites`, that is everywhere, or on the one parity where the formula can be evaluated.
    """
    return _native.stored(x, sites)


def _on_all_sites(x: Field) -> Field:
    """A plain copy, with 0 at the sites that a half field lacks."""
    whole = zeros(x.type, x.lattice)
    whole[x.sites] = x
    return whole


def batch(fields: Sequence[Formula]) -> Field:
    """A batch of copies. A formula with a batch in it runs for all members in one kernel."""
    if not fields:
        raise ValueError("a batch needs at least one member")
    first = field(fields[0])
    members = zeros(first.type, first.lattice, sites=first.sites, members=len(fields))
    for i, member in enumerate([first, *fields[1:]]):
        if member.type != first.type:
            raise TypeError(f"a batch has one type, not {first.type} and {member.type}")
        members[i] = member
    return members


Packing = Literal["full", "unitary", "two_rows", "eight_reals", "hermitian"]


def compressed(x: Formula, packing: Packing = "full", *, sixteen_bits: bool = False) -> Field:
    """A copy that takes less memory. Formulas read and write it like any other field."""
    return _native.store_as(field(x), packing, sixteen_bits)


def coordinate(direction: int, lattice: Lattice | None = None) -> Formula:
    """Each site's coordinate along one direction."""
    return _native.coordinate(_or_default(lattice), direction)


def seed(number: int, generator: Literal["philox", "qdp"] = "philox") -> None:
    """Sets the state that `gaussian`, `uniform` and updates draw from. It starts as QDP++'s 11."""
    if generator not in ("philox", "qdp"):
        raise ValueError(f"the generator {generator!r} is unknown: choose 'philox' or 'qdp'")
    _native.seed(number, generator == "philox")


def _drawn(normal: bool, type: SiteType, lattice: Lattice | None) -> Field:
    x = zeros(type, lattice)
    _native.draw(normal, x)
    return x


def gaussian(type: SiteType, lattice: Lattice | None = None) -> Field:
    """A field whose real and imaginary parts each have mean 0 and variance 1."""
    return _drawn(True, type, lattice)


def uniform(type: SiteType, lattice: Lattice | None = None) -> Field:
    """A field whose real and imaginary parts are each uniform in (0, 1]."""
    return _drawn(False, type, lattice)


def gaussian_noise(type: SiteType, seed: int, stream: int = 0,
                   lattice: Lattice | None = None) -> Formula:
    """Gaussian numbers as a formula, which takes no memory and is the same each time."""
    return _native.noise(True, type, seed, stream, _or_default(lattice))


def uniform_noise(type: SiteType, seed: int, stream: int = 0,
                  lattice: Lattice | None = None) -> Formula:
    """Likewise uniform in (0, 1)."""
    return _native.noise(False, type, seed, stream, _or_default(lattice))


def subset(mask: Formula) -> Subset:
    """The sites where a Boolean formula holds now."""
    if mask.type != Boolean:
        raise TypeError(f"a subset needs a {Boolean}, not a {mask.type}: compare it first")
    return _native.partition(mask.astype(Integer), 2)[1]
