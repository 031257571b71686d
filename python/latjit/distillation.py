"""Distillation: quarks in the space of the Laplacian's lowest modes on each time slice."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._native import Field, Formula
from .links import Links
from .solvers import Solver

Matrices = NDArray[np.complex128]


def laplace_eigenpairs(u: Links, count: int, *,
                       tolerance: float = 1e-10) -> tuple[NDArray[np.float64], list[Field]]:
    """The eigenvalues by time slice, and the vectors V. Smear the links first."""
    values, vectors = _native.laplace_eigenpairs(list(u), count, tolerance)
    return np.array(values), vectors


def perambulator(vectors: Sequence[Formula], solver: Solver, source_time: int) -> Matrices:
    """V(t)^dagger M^-1 V(source_time), by t. Spin s of vector i is row or column s N + i."""
    return _native.perambulator(vectors, solver._native, source_time)


def elemental(vectors: Sequence[Formula], u: Links, momentum: Sequence[int] = (0, 0, 0),
              path: Sequence[int] = ()) -> Matrices:
    """V(t)^dagger exp(i p x) D V(t), by t. The path D has the steps +-1, +-2 and +-3."""
    return _native.elemental(vectors, list(u), momentum, path)


def distilled_mesons(tau: ArrayLike, source_time: int, operators: Sequence[tuple[int, ArrayLike]],
                     antiquark: ArrayLike | None = None) -> Matrices:
    """The connected correlators, by time from the source, sink operator and source operator.

    An operator is the number of a gamma matrix, and an elemental.
    """
    return _native.distilled_mesons(tau, tau if antiquark is None else antiquark, source_time,
                                    operators)
