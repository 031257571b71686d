"""Linear operators and their eigenpairs."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._native import Field, Formula, Lattice, SiteType, Subset, everywhere
from .runtime import _or_default


class Operator:
    """A linear operator on the fields of one type, on all sites or on one parity."""

    def __init__(self, native: _native.Operator) -> None:
        """Make one with `operator`, or take it from a `Quark`."""
        self._native = native

    @property
    def type(self) -> SiteType:
        """That of the fields that it acts on."""
        return self._native.type

    @property
    def sites(self) -> Subset:
        """Those that it acts on."""
        return self._native.sites

    @property
    def lattice(self) -> Lattice:
        """That of its fields."""
        return self._native.lattice

    def __call__(self, x: Formula, dagger: bool = False) -> Field:
        """The operator or its adjoint on a field, batch or formula."""
        _require_type(x, self.type)
        return self._native.apply(x, dagger)

    def adjoint(self) -> "Operator":
        """N^dagger"""
        return Operator(self._native.adjoint())

    def normal(self, shift: float = 0) -> "Operator":
        """N^dagger N + shift"""
        return Operator(self._native.normal(shift))

    def __repr__(self) -> str:
        return f"<Operator on {self.type}, on {self.sites} of {self.lattice}>"


def _require_type(x: Any, wanted: SiteType) -> None:
    if not isinstance(x, Formula) or x.type != wanted:
        found = x.type if isinstance(x, Formula) else type(x).__name__
        raise TypeError(f"an operator on a {wanted} was given a {found}")


def operator(formula: Callable[[Formula, bool], Formula], type: SiteType, *,
             sites: Subset = everywhere, lattice: Lattice | None = None,
             positive: bool = False) -> Operator:
    """The operator whose value, or that of its adjoint, is `formula(x, dagger)`.

    A solver calls the function a few times, and then runs its statements without it, in any
    precision. So make a new solver when the fields or numbers that it reads have changed: the old
    one checks its result with the function itself, but converges slowly or raises an error.
    `positive` promises that the operator is Hermitian and positive.
    """
    if not callable(formula):
        raise TypeError("an operator needs a function of x and dagger")
    return Operator(_native.Operator(formula, type, _or_default(lattice), sites, positive))


def lowest_eigenpairs(op: Operator, count: int, *, tolerance: float = 1e-10,
                      direction: int | None = None) -> tuple[NDArray[np.float64], list[Field]]:
    """The lowest eigenvalues of a Hermitian operator, and orthonormal eigenvectors.

    If it does not couple the slices of a `direction`, each is solved by itself, and the values are
    by slice.
    """
    if direction is not None and direction < 0:
        direction += len(op.lattice.extents)
    values, vectors = _native.lowest_eigenpairs(op._native, count, tolerance, direction)
    return np.array(values[0] if direction is None else values), vectors
