"""Functions of formulas, site by site. None computes anything before a field or sum needs it."""

from dataclasses import dataclass

from . import _native
from ._native import Formula, Lattice, SiteType, Subset, apply, everywhere
from ._native import operations as _op
from .types import Boolean, Integer, Real

Operand = Formula | complex
_LONGEST_SHIFT = 1024
# Looked up once, since loops call these operations most.
_SHIFT, _ADJ, _GAMMA_LEFT = _op["Shift"], _op["Adj"], _op["GammaLeft"]
_STEP_CODES = {(mu, sign): _native.shift_code(sign, mu) for mu in range(4) for sign in (1, -1)}
_GAMMA_CODES = {n: _native.gamma_code(n, False) for n in range(16)}


def _formula(x: Operand, beside: Operand = 0) -> Formula:
    """A number takes the precision of the formula beside it."""
    if isinstance(x, Formula):
        return x
    return _native.number(x, beside.type if isinstance(beside, Formula) else Real)


def _unary(name: str, x: Formula, variant: int = 0, code: int = 0) -> Formula:
    return apply(_op[name], variant, code, x)


def _binary(name: str, a: Operand, b: Operand, variant: int = 0, code: int = 0) -> Formula:
    return apply(_op[name], variant, code, _formula(a, b), _formula(b, a))


def astype(x: Formula, type: SiteType) -> Formula:
    """In another precision, as a complex number, or as a multiple of the unit matrix."""
    return _native.converted(x, type)


def shift(x: Formula, direction: int, steps: int = 1) -> Formula:
    """x(site + steps along direction), periodic. Negative steps look backward. At most 1,024."""
    if (code := _STEP_CODES.get((direction, steps))) is not None:
        return apply(_SHIFT, 0, code, x)
    if abs(steps) > _LONGEST_SHIFT:
        raise ValueError(f"a shift takes at most {_LONGEST_SHIFT} steps, not {steps}")
    code = _native.shift_code(1 if steps > 0 else -1, direction)
    for _ in range(abs(steps)):
        x = _unary("Shift", x, 0, code)
    return x


def lift(x: Formula, fine: Lattice) -> Formula:
    """At each site of `fine`, the value at the coarse site whose block, or layers, hold it."""
    return _native.lift(x, fine)


def fold(x: Formula, coarse: Lattice, sites: Subset = everywhere) -> Formula:
    """At each site of `coarse`, the sum over its block or its layers: the adjoint of `lift`."""
    return _native.fold(x, coarse, sites)


def where(mask: Formula, a: Operand, b: Operand) -> Formula:
    """`a` where the mask holds, and `b` elsewhere. The number 0 stands for any type's zero."""
    def beside(x: Operand, other: Operand) -> Formula:
        if isinstance(other, Formula) and isinstance(x, int) and x == 0:
            return _native.zero(other.type)
        if isinstance(x, int) and isinstance(other, int):
            return _native.number(x, Integer)
        return _formula(x, other)

    return apply(_op["Where"], 0, 0, mask, beside(a, b), beside(b, a))


def negative(x: Formula) -> Formula:
    """-x"""
    return _unary("Neg", x)


def invert(x: Formula) -> Formula:
    """~x, of Booleans or integers."""
    return _unary("Not", x)


def absolute(x: Formula) -> Formula:
    """abs(x), of a real or complex number."""
    if x.type.dtype.startswith("complex") and not x.type.shape:
        return astype(sqrt(local_norm2(x)), real(x).type)
    return _unary("Fabs", x)


def adj(x: Formula) -> Formula:
    """The Hermitian conjugate. Of a vector, its complex conjugate."""
    return apply(_ADJ, 0, 0, x)


def conj(x: Formula) -> Formula:
    """The complex conjugate."""
    return _unary("Conj", x)


def real(x: Formula) -> Formula:
    """The real part of each component."""
    return _unary("RealPart", x)


def imag(x: Formula) -> Formula:
    """The imaginary part of each component."""
    return _unary("ImagPart", x)


def cmplx(re: Operand, im: Operand) -> Formula:
    """re + i im"""
    return _binary("Cmplx", re, im)


def times_i(x: Formula) -> Formula:
    """i x, with no multiplication."""
    return _unary("TimesI", x)


def transpose(x: Formula, *, spin: bool = True, colour: bool = True) -> Formula:
    """In spin, in colour, or in both."""
    x = _unary("TransposeColour", x) if colour else x
    return _unary("TransposeSpin", x) if spin else x


def trace(x: Formula, *, spin: bool = True, colour: bool = True) -> Formula:
    """Over spin, over colour, or over both."""
    return _unary("Trace", x, 2 if spin and colour else int(spin)) if spin or colour else x


def local_inner(a: Formula, b: Formula) -> Formula:
    """The sum of conj(a) b over spin and colour, in double precision."""
    return _binary("Inner", a, b)


def local_inner_real(a: Formula, b: Formula) -> Formula:
    """Its real part."""
    return _binary("Inner", a, b, 1)


def local_norm2(x: Formula) -> Formula:
    """The sum of |x|^2 over spin and colour, in double precision."""
    return apply(_op["Inner"], 1, 0, x, x)


def outer(a: Formula, b: Formula) -> Formula:
    """a_i conj(b_j), in spin and in colour."""
    return _binary("Outer", a, b)


def hermitian(x: Formula) -> Formula:
    """The Hermitian matrix with the lower triangle of x."""
    return _unary("Hermitian", x)


def inverse_hermitian(x: Formula) -> Formula:
    """The inverse of `hermitian(x)`, which should be definite."""
    return _unary("InverseHermitian", x)


def traceless_antihermitian(x: Formula) -> Formula:
    """(x - adj(x)) / 2, less its trace."""
    difference = x - adj(x)
    size = (x.type.spin or (1,))[0] * (x.type.colour or (1,))[0]
    return 0.5 * difference - trace(difference) / (2 * size)


def exponential(x: Formula) -> Formula:
    """exp(x), of a traceless anti-Hermitian colour matrix."""
    return _native.exponential(x)


def reunitarised(u: Formula) -> Formula:
    """The matrix of SU(N) that orthonormalising the columns gives."""
    return _native.reunitarised(u)


@dataclass(slots=True, unsafe_hash=True)
class Gamma:
    """g0^n0 g1^n1 g2^n2 g3^n3 for n = n0 + 2 n1 + 4 n2 + 8 n3, in Chroma's basis. 15 is g5."""

    n: int

    def __init__(self, n: int) -> None:
        if n not in _GAMMA_CODES:
            raise ValueError(f"Gamma takes a number from 0 to 15, not {n}")
        self.n = n

    def __mul__(self, x: Formula) -> Formula:
        return apply(_GAMMA_LEFT, 0, _GAMMA_CODES[self.n], x)

    def __rmul__(self, x: Formula) -> Formula:
        return _unary("GammaRight", x, 0, _native.gamma_code(self.n, True))


def peek_spin(x: Formula, row: int, column: int = 0) -> Formula:
    """One spin component."""
    return _unary("PeekSpin", x, 0, _native.index_code(True, x.type, row, column))


def peek_colour(x: Formula, row: int, column: int = 0) -> Formula:
    """One colour component."""
    return _unary("PeekColour", x, 0, _native.index_code(False, x.type, row, column))


def with_spin(x: Formula, value: Operand, row: int, column: int = 0) -> Formula:
    """x with one spin component replaced."""
    return _binary("PokeSpin", x, value, 0, _native.index_code(True, x.type, row, column))


def with_colour(x: Formula, value: Operand, row: int, column: int = 0) -> Formula:
    """x with one colour component replaced."""
    return _binary("PokeColour", x, value, 0, _native.index_code(False, x.type, row, column))


def upper_spins(x: Formula) -> Formula:
    """Spins 0 and 1 of a vector, or that diagonal block of a matrix: where g5 is 1."""
    return _unary("SpinHalf", x)


def lower_spins(x: Formula) -> Formula:
    """Likewise spins 2 and 3."""
    return _unary("SpinHalf", x, 0, 1)


def join_spins(upper: Formula, lower: Formula) -> Formula:
    """The spin vector with these halves."""
    return _binary("JoinSpins", upper, lower)


def quark_contract(a: Formula, b: Formula, pair: int = 13) -> Formula:
    """QDP++'s quarkContract13 and its kin: `pair` names the spin indices that are summed."""
    if pair not in (12, 13, 14, 23, 24, 34):
        raise ValueError(f"the pair is 12, 13, 14, 23, 24 or 34, not {pair}")
    return _binary("QuarkContract", a, b, 0, pair)


def colour_contract(a: Formula, b: Formula, c: Formula) -> Formula:
    """The antisymmetric product of three colour vectors, or of three colour matrices."""
    return apply(_op["ColourContract"], 0, 0, a, b, c)


def colour_cross(a: Formula, b: Formula) -> Formula:
    """eps^{ijk} a^i b^j"""
    return _binary("ColourCross", a, b)


def _as_float(x: Formula) -> Formula:
    return astype(x, Real) if isinstance(x, Formula) and x.type in (Boolean, Integer) else x


@dataclass(frozen=True)
class _RealFunction:
    """A function of real numbers, which is within 2 ulp and has the same bits on every device."""

    name: str

    def __call__(self, x: Formula) -> Formula:
        return _unary(self.name, _as_float(x))


sqrt, log, log10, floor, ceil = map(_RealFunction, "Sqrt Log Log10 Floor Ceil".split())
sin, cos, tan, arcsin, arccos, arctan = map(_RealFunction, "Sin Cos Tan Asin Acos Atan".split())
sinh, cosh, tanh = map(_RealFunction, "Sinh Cosh Tanh".split())


def exp(x: Formula) -> Formula:
    """Of a real or complex number. For a matrix, see `exponential`."""
    if isinstance(x, Formula) and x.type.dtype.startswith("complex") and not x.type.shape:
        return exp(real(x)) * cmplx(cos(imag(x)), sin(imag(x)))
    return _unary("Exp", _as_float(x))


def arctan2(y: Formula, x: Formula) -> Formula:
    """The angle of the point (x, y)."""
    return _binary("Atan2", _as_float(y), _as_float(x))


def explain(x: Formula) -> str:
    """The kernels that assigning the formula would run, with their flops and bytes."""
    return _native.explain(x)
