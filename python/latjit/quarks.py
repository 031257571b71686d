"""Quark actions, normalised as in Chroma: the library's, and those written in Python."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

from . import _native
from ._native import Ends, Field, Formula, QuarkLinks, SiteType
from .links import GaugeField, Links, _apart, _ends_of, _require_ends
from .operators import Operator
from .types import Fermion

Smearing = Callable[[GaugeField], Links]
LinearFormula = Callable[[Formula, bool], Formula]
_ANTIPERIODIC = (1, 1, 1, -1)
_NO_TWIST = (0.0, 0.0, 0.0, 0.0)


class Stencil(NamedTuple):
    """M = diagonal + hop, where the hop joins sites of opposite parity.

    Each is a function of x and dagger. Even-odd solves need the inverse of the diagonal.
    """

    hop: LinearFormula
    diagonal: LinearFormula
    inverse_diagonal: LinearFormula | None = None


@dataclass(frozen=True)
class _Action:
    name: str
    native: _native.FermionAction
    boundary: _native.FermionBoundary
    ends: Ends | None
    smearing: Smearing | None = None
    even_odd: bool = True
    #: Whether the even-odd determinant lacks no factor that depends on the links, but that of ...
    known_diagonal: bool = True
    #: ... this clover term.
    clover: _native.WilsonParams | None = None
    staggered: tuple[_native.StaggeredParams, float] | None = None


class Quark:
    """An action on a copy of some links. Calling it applies M."""

    def __init__(self, action: _Action, u: Links) -> None:
        """Make one with `wilson`, `clover`, `staggered`, `domain_wall` or `quark`."""
        _require_ends(u, action.ends, "the quark")
        self._action = action
        self._links = GaugeField(u)

    def on(self, u: Links) -> "Quark":
        """The same action on other links."""
        return Quark(self._action, u)

    @cached_property
    def _smeared(self) -> Links:
        smear = self._action.smearing
        return list(smear(self._links.copy()) if smear else self._links)

    @property
    def _even_odd(self) -> bool:
        return self._action.even_odd and all(n % 2 == 0 for n in self._links.lattice.extents)

    @cached_property
    def _system(self) -> _native.System:
        return self._action.native.system(self._smeared, self._even_odd)

    @property
    def type(self) -> SiteType:
        """That of its fields."""
        return self._action.native.type_on(list(self._links))

    @cached_property
    def operator(self) -> Operator:
        """M, on all sites."""
        return Operator(self._action.native.system(self._smeared, False).operator)

    @property
    def preconditioned(self) -> Operator:
        """What solvers iterate on: the Schur complement on one parity, if there is one."""
        return Operator(self._system.operator)

    def __call__(self, x: Formula, dagger: bool = False) -> Field:
        return self.operator(x, dagger)

    def __repr__(self) -> str:
        return f"<Quark: {self._action.name} on {self._links.lattice}>"


def _boundary(u: Links, factors: Sequence[int], twists: Sequence[float],
              c_f: float = 1) -> _native.FermionBoundary:
    return _native.FermionBoundary(factors, twists, _apart(u)[1], c_f)


def clover(u: Links, *, kappa: float | None = None, mass: float | None = None,
           csw: float | tuple[float, float], exponential: bool = False, twisted_mass: float = 0,
           splitting: float | None = None, anisotropy: tuple[float, float] = (1, 1),
           boundary: Sequence[int] = _ANTIPERIODIC, twists: Sequence[float] = _NO_TWIST,
           c_f: float = 1, smearing: Smearing | None = None) -> Quark:
    """Clover quarks, with `kappa` or with mass = 1 / (2 kappa) - 4.

    `boundary` has a factor for each direction, and `twists` an angle in units of pi. `smearing` is
    any function from links to links. With the `anisotropy` (xi_0, nu), `csw` may have a spatial
    and a temporal value. `splitting` makes a twisted doublet, whose fields have twice the colours.
    If the links have ends, c_f - 1 is added to the diagonal beside them.
    """
    if (kappa is None) == (mass is None):
        raise TypeError("give either kappa or mass")
    if mass is None:
        if kappa is None or not 0 < kappa < math.inf:
            raise ValueError(f"kappa must be above 0, not {kappa}")
        mass = 1 / (2 * kappa) - 4
    both = csw if isinstance(csw, Sequence) else (csw, csw)
    ends = _boundary(u, boundary, twists, c_f)
    params = _native.WilsonParams(mass, both, anisotropy, exponential, twisted_mass, splitting,
                                  ends)
    name = f"{'clover' if any(both) else 'Wilson'} of mass {mass:.6g}"
    return Quark(_Action(name, _native.wilson_action(params), ends, _ends_of(u), smearing,
                         clover=params if any(both) else None), u)


def wilson(u: Links, *, kappa: float | None = None, mass: float | None = None,
           twisted_mass: float = 0, splitting: float | None = None,
           anisotropy: tuple[float, float] = (1, 1), boundary: Sequence[int] = _ANTIPERIODIC,
           twists: Sequence[float] = _NO_TWIST, c_f: float = 1,
           smearing: Smearing | None = None) -> Quark:
    """`clover` with no clover term."""
    return clover(u, kappa=kappa, mass=mass, csw=0, twisted_mass=twisted_mass, splitting=splitting,
                  anisotropy=anisotropy, boundary=boundary, twists=twists, c_f=c_f,
                  smearing=smearing)


def staggered(u: Links, mass: float, action: Literal["hisq", "asqtad", "naive"] = "hisq", *,
              naik_epsilon: float = 0, tadpole: float = 1, boundary: Sequence[int] = _ANTIPERIODIC,
              twists: Sequence[float] = _NO_TWIST) -> Quark:
    """Staggered quarks, M = mass + D, on colour vectors. The links may have no ends."""
    ends = _boundary(u, boundary, twists)
    params = _native.StaggeredParams(action, naik_epsilon, tadpole, ends)
    return Quark(_Action(f"{action} of mass {mass:.6g}", _native.staggered_action(mass, params),
                         ends, None, staggered=(params, mass)), u)


def domain_wall(u: Links, mass: float, layers: int, *, height: float = 1.8, b: float = 1,
                c: float = 0, zolotarev: tuple[float, float] | None = None,
                boundary: Sequence[int] = _ANTIPERIODIC, twists: Sequence[float] = _NO_TWIST,
                smearing: Smearing | None = None) -> Quark:
    """Moebius quarks, by default Shamir's. M acts on `u.lattice.extended(layers)`.

    Solvers and propagators take and give fields of the links' lattice. `zolotarev` is the interval
    on which the layers approximate the sign function best.
    """
    ends = _boundary(u, boundary, twists)
    native = _native.domain_wall_action(mass, height, layers, b, c, zolotarev, ends)
    return Quark(_Action(f"domain wall of mass {mass:.6g}", native, ends, _ends_of(u), smearing), u)


def quark(u: Links, formulas: Callable[[QuarkLinks], Stencil], type: SiteType = Fermion, *,
          boundary: Sequence[int] = _ANTIPERIODIC, twists: Sequence[float] = _NO_TWIST,
          smearing: Smearing | None = None) -> Quark:
    """An action of your own. Its even-odd form, mixed precision and force follow from the formulas.

    Monomials use M on all sites, since the diagonal may depend on the links.
    """
    links = GaugeField(u)
    if not callable(formulas):
        raise TypeError("a quark needs a function from its links to a Stencil")
    ends = _boundary(u, boundary, twists)
    even_odd = Stencil(*formulas(QuarkLinks(list(links), ends))).inverse_diagonal is not None
    native = _native.FermionAction(lambda given: Stencil(*formulas(given)), type, ends)
    name = getattr(formulas, "__name__", "own action")
    return Quark(_Action(name, native, ends, links.ends, smearing, even_odd, known_diagonal=False),
                 links)
