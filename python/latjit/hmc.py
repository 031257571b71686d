"""Gradients and Hybrid Monte Carlo. Only actions are written: their forces are derived."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

from . import _native
from ._native import Ends, Field, Formula
from .links import GaugeField, Links, _apart, _ends_of, _require_ends
from .quarks import Quark, Smearing
from .solvers import Method, Precision


def gradient(density: Callable[..., Formula], *fields: Formula) -> list[Field]:
    """The gradients G of S = sum(density(*fields)), such that dS = Re inner(G, dx).

    The density is real. It may store fields and call smearings, but not sum what depends on them.
    """
    return _native.gradients(lambda copies: density(*copies), fields)


class Monomial:
    """A term of the action, for `trajectory`. It takes only links with the ends that it has."""

    def __init__(self, native: _native.Monomial, ends: Ends | None) -> None:
        """Make one with `gauge_monomial`, `monomial`, or a function for flavours."""
        self._native = native
        self.ends = ends

    def _links(self, u: Links) -> Links:
        return _require_ends(u, self.ends, "a monomial")

    def refresh(self, u: Links) -> None:
        """Draws its pseudofermions, if it has any."""
        self._native.refresh(self._links(u))

    def action(self, u: Links) -> float:
        """Its value on these links."""
        return self._native.action(self._links(u))

    def force(self, u: Links) -> GaugeField:
        """F, such that U -> exp(X) U changes the action by 2 sum tr(X F)."""
        return self._native.force(self._links(u))


def _knowing(ends: Ends | None, smearing: Smearing | None) -> Smearing | None:
    """The library hands over bare links."""
    if smearing is None or ends is None:
        return smearing
    smear = smearing
    return lambda u: list(smear(GaugeField(u, ends)))


def gauge_monomial(beta: float, action: Literal["wilson", "symanzik", "iwasaki", "dbw2"] = "wilson",
                   *, anisotropy: float = 1, ends: Ends | None = None,
                   smearing: Smearing | None = None) -> Monomial:
    """An action of plaquettes and rectangles, with Chroma's normalisation."""
    return Monomial(_native.gauge_monomial(action, beta, anisotropy, _knowing(ends, smearing),
                                           ends or _native.no_ends), ends)


def monomial(density: Callable[[GaugeField], Formula], *, ends: Ends | None = None,
             smearing: Smearing | None = None) -> Monomial:
    """The action sum(density(u)), for a real density of the links. It weights the ends itself."""
    if not callable(density):
        raise TypeError("a monomial needs a function from links to a real formula")
    return Monomial(_native.density_monomial(density, _knowing(ends, smearing),
                                             ends or _native.no_ends), ends)


def _quark_monomial(terms: list[_native.ActionTerm], quark: Quark) -> Monomial:
    ends = quark._action.ends
    return Monomial(_native.monomial(terms, _knowing(ends, quark._action.smearing)), ends)


def _pseudofermion_form(quark: Quark) -> bool:
    """Whether its monomials are even-odd."""
    if not isinstance(quark, Quark):
        raise TypeError(f"a Quark is needed, not a {type(quark).__name__}")
    if quark._action.staggered:
        raise TypeError("staggered quarks have their own monomial, staggered_flavours")
    return quark._even_odd and quark._action.known_diagonal


def _refuse_walls(quark: Quark) -> None:
    if quark._action.native.layers:
        raise ValueError("a domain-wall determinant alone holds the heavy modes between the walls: "
                         "use two_flavours(quark, over=the same action with mass 1)")


def _even_determinant(quark: Quark, even_odd: bool, flavours: int) -> list[_native.ActionTerm]:
    clover = quark._action.clover
    return [_native.even_determinant(clover, flavours)] if clover and even_odd else []


def two_flavours(quark: Quark, over: Quark | None = None, *, tolerance: float = 1e-12,
                 method: Method = "cg", precision: Precision = "double",
                 max_iterations: int = 10000) -> Monomial:
    """The weight |det M|^2, or its ratio to that of another quark. Their links play no part.

    Domain-wall quarks need the ratio, and the last of a chain is over quarks of mass 1.
    """
    even_odd = all([_pseudofermion_form(one) for one in (quark, over or quark)])
    if not over:
        _refuse_walls(quark)
    params = _native.SolverParams(method, tolerance, max_iterations, precision)
    terms = [_native.two_flavours(quark._action.native, over._action.native if over else None,
                                  even_odd, params), *_even_determinant(quark, even_odd, 2)]
    if over:
        if over._action.smearing is not quark._action.smearing:
            raise ValueError("the two quarks of a ratio need the same function as their smearing")
        _require_ends(over._links, quark._action.ends, "the other quark")
        terms += _even_determinant(over, even_odd, -2)
    return _quark_monomial(terms, quark)


def one_flavour(quark: Quark, spectrum: tuple[float, float], degree: int = 14, *,
                tolerance: float = 1e-12, precision: Precision = "double",
                max_iterations: int = 10000) -> Monomial:
    """The weight |det M|, by rational functions of this degree.

    `spectrum` bounds the eigenvalues of N^dagger N, for the N that the monomial solves with. An
    action that finds one outside raises an error.
    """
    even_odd = _pseudofermion_form(quark)
    _refuse_walls(quark)
    params = _native.SolverParams("cg", tolerance, max_iterations, precision)
    term = _native.one_flavour(quark._action.native, even_odd, params, *spectrum, degree)
    return _quark_monomial([term, *_even_determinant(quark, even_odd, 1)], quark)


def staggered_flavours(quark: Quark, flavours: int, heavier_mass: float | None = None) -> Monomial:
    """From 1 to 4 flavours of a staggered quark, perhaps divided by as many heavier ones."""
    if not isinstance(quark, Quark) or not quark._action.staggered:
        raise TypeError("staggered_flavours needs a quark from staggered()")
    native = _native.staggered_monomial(*quark._action.staggered, flavours, heavier_mass)
    return Monomial(native, None)


@dataclass(frozen=True)
class TimeScale:
    """So many steps with these monomials' forces. Each of its drifts runs the next scale."""

    monomials: Sequence[Monomial]
    steps: int
    scheme: Literal["omelyan", "leapfrog", "force_gradient", "omelyan4"] = "omelyan"


@dataclass(frozen=True, eq=False)
class Trajectory:
    """`links` are the new ones if it was accepted, and otherwise the old."""

    links: GaugeField
    delta_h: float
    accepted: bool
    iterations: int
    #: If it was asked for: how far from their start the links end, after going there and back.
    reversibility: float | None


def trajectory(u: Links, *scales: TimeScale, length: float = 1, warm_up: bool = False,
               check_reversibility: bool = False) -> Trajectory:
    """One update of Hybrid Monte Carlo, whose action is the sum of all monomials of the scales.

    The outermost scale comes first. A warm-up is accepted without a test.
    """
    monomials = [one for scale in scales for one in scale.monomials]
    if not monomials or not all(isinstance(one, Monomial) for one in monomials):
        raise TypeError("a trajectory needs time scales that hold monomials")
    if len(set(monomials)) != len(monomials):
        raise ValueError("a monomial is there twice: make another for each use")
    for one in monomials:
        one._links(u)
    given = [(scale.scheme, scale.steps, [one._native for one in scale.monomials])
             for scale in scales]
    links, delta_h, accepted, iterations, gap = _native.trajectory(*_apart(u), given, length,
                                                                   warm_up, check_reversibility)
    return Trajectory(GaugeField(links, _ends_of(u)), delta_h, accepted, iterations, gap)
