"""Solving M x = b. A solve that meets NaN, stagnates or runs out of iterations raises `Error`."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from . import _native
from ._native import Field, Formula, SiteType, SolveResult, everywhere
from .operators import Operator, _require_type
from .quarks import Quark

Method = Literal["cg", "bicgstab", "mr", "gcr", "schwarz", "fgmres", "multigrid"]
Precision = Literal["double", "single", "half"]


class MultigridLevel(NamedTuple):
    """One coarsening of multigrid. What is empty or 0 is chosen from the lattice."""

    block: Sequence[int] = ()
    vectors: int = 0
    smoothing_steps: int = 0
    relaxation_steps: int = 0
    coarse_steps: int = 0


class Solver:
    """Solves with a quark's M or with an operator. It keeps its set-up, such as multigrid's.

    `precision` is that of the iteration; the true residual meets the tolerance in any. As in
    Chroma, that is the residual of the even-odd system, and for CG of its normal equations.
    `results` has an entry for each right-hand side of the latest call.
    """

    def __init__(self, matrix: Quark | Operator, *, tolerance: float = 1e-12, method: Method = "cg",
                 precision: Precision = "double", max_iterations: int = 10000,
                 levels: Sequence[MultigridLevel] = ()) -> None:
        if levels and method != "multigrid":
            raise ValueError(f"levels are for the method 'multigrid', not for {method!r}")
        params = _native.SolverParams(method, tolerance, max_iterations, precision)
        for level in levels:
            params.add_level(*level)
        if isinstance(matrix, Quark):
            self._native = _native.system_solver(matrix._system, params)
            self._sites, self._layers = everywhere, matrix._action.native.layers
        elif isinstance(matrix, Operator):
            self._native = _native.operator_solver(matrix._native, params)
            self._sites, self._layers = matrix.sites, 0
        else:
            raise TypeError(f"a solver needs a Quark or an Operator, not a {type(matrix).__name__}")
        self._type = matrix.type
        self._description = f"<Solver: {method} to {tolerance:g} for {matrix}>"
        self.results: list[SolveResult] = []

    def __call__(self, b: Formula) -> Field:
        """The solution for a field, or for all members of a batch at once."""
        _require_type(b, self._type)
        x, self.results = self._native.solve(b, self._sites)
        return x

    def propagator(self, source: Formula) -> Field:
        """The solution for each column of a source, which has matrices in place of vectors."""
        vector = self._type
        _require_type(source, SiteType(vector.dtype, vector.spin * 2, vector.colour * 2))
        s, self.results = self._native.propagator(source, self._layers)
        return s

    def __repr__(self) -> str:
        return self._description


def solve(matrix: Quark | Operator, b: Formula, *, tolerance: float = 1e-12, method: Method = "cg",
          precision: Precision = "double", max_iterations: int = 10000) -> Field:
    """x with M x = b, by a `Solver` for this one call."""
    return Solver(matrix, tolerance=tolerance, method=method, precision=precision,
                  max_iterations=max_iterations)(b)


def propagator(quark: Quark, source: Formula, *, tolerance: float = 1e-12, method: Method = "cg",
               precision: Precision = "double", max_iterations: int = 10000) -> Field:
    """M^-1 source, with all columns at once if they fit."""
    return Solver(quark, tolerance=tolerance, method=method, precision=precision,
                  max_iterations=max_iterations).propagator(source)


def solve_shifted(op: Operator, b: Formula, shifts: Sequence[float], *, tolerance: float = 1e-12,
                  precision: Precision = "double", max_iterations: int = 10000) -> list[Field]:
    """(op + shift)^-1 b for each shift, by one CG. The operator must be marked positive."""
    _require_type(b, op.type)
    params = _native.SolverParams("cg", tolerance, max_iterations, precision)
    return _native.solve_shifted(op._native, params, shifts, b)
