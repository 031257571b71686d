"""The default lattice, the ranks of a job, and what has run so far."""

import sys
from collections.abc import Sequence
from types import TracebackType

from . import _native
from ._native import Lattice


def set_lattice(lattice: Lattice | Sequence[int]) -> Lattice:
    """Makes this lattice, or a new one of these extents, the default, and returns it."""
    chosen = lattice if isinstance(lattice, Lattice) else Lattice(lattice)
    _native.set_default_lattice(chosen)
    return chosen


def get_lattice() -> Lattice:
    """The default lattice, which `set_lattice` and `load_gauge` choose."""
    try:
        return _native.default_lattice()
    except _native.Error:
        raise _native.Error("there is no lattice yet: call set_lattice or load_gauge") from None


def _or_default(lattice: Lattice | None) -> Lattice:
    return get_lattice() if lattice is None else lattice


def synchronize() -> None:
    """Waits until every statement so far has finished. Only timing needs this."""
    _native.synchronize()


def statistics() -> dict[str, float]:
    """This rank's totals so far, such as `launches`, `flops` and `kernels_compiled`."""
    return _native.statistics()


def set_pool_size(nbytes: int) -> None:
    """The most device memory that fields may take. The rest are spilled to the host."""
    _native.set_pool_bytes(nbytes)


def rank() -> int:
    """This process's number under mpirun, and otherwise 0."""
    return _native.rank()


def rank_count() -> int:
    """How many processes share the lattices."""
    return _native.rank_count()


_report_exception = sys.excepthook


def _end_all_ranks(kind: type[BaseException], error: BaseException,
                   traceback: TracebackType | None) -> None:
    """The others would wait for a rank that an exception has ended."""
    _report_exception(kind, error, traceback)
    if rank_count() > 1:
        sys.stdout.flush()
        _native.fail(f"latjit: the job ends with a {kind.__name__}", 1)


sys.excepthook = _end_all_ranks
