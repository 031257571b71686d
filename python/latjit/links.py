"""The links of all directions, and the ends that they may have."""

from collections.abc import Iterable, Sequence
from typing import Literal, NoReturn, overload

from . import _native
from ._native import Ends, Field, Formula, Lattice
from .fields import field


class GaugeField(Sequence[Field]):
    """A colour matrix for each direction. `u[mu]` is a field, and can be assigned.

    `ends` is None if it is periodic. Functions take the boundary from there, or refuse it.
    """

    __array_ufunc__ = None

    def __init__(self, links: Iterable[Formula], ends: Ends | None = None) -> None:
        """Copies the links, which costs nothing until one side changes. They must have the ends."""
        self.ends = ends or _ends_of(links)
        self._links = [field(link) for link in links]
        if not self._links:
            raise ValueError("a gauge field needs a link for each direction")

    @overload
    def __getitem__(self, mu: int) -> Field: ...
    @overload
    def __getitem__(self, mu: slice) -> list[Field]: ...

    def __getitem__(self, mu: int | slice) -> Field | list[Field]:
        return self._links[mu]

    def __setitem__(self, mu: int, link: Formula | complex) -> None:
        self._links[mu][...] = link

    def __len__(self) -> int:
        return len(self._links)

    @property
    def lattice(self) -> Lattice:
        """That of its links."""
        return self._links[0].lattice

    def copy(self) -> "GaugeField":
        """A gauge field with the same values."""
        return GaugeField(self)

    __copy__ = copy

    def __repr__(self) -> str:
        ends = f", with {self.ends}" if self.ends else ""
        return f"<GaugeField: {len(self)} of {self._links[0].type} on {self.lattice}{ends}>"

    def _refuse(self, other: object) -> NoReturn:
        name = other.type if isinstance(other, Formula) else type(other).__name__
        raise TypeError(f"there is no arithmetic between a {name} and a GaugeField, which is "
                        f"{len(self)} of {self._links[0].type}: take one link, as u[mu]")

    __mul__ = __rmul__ = __add__ = __radd__ = __sub__ = __rsub__ = _refuse


Links = Sequence[Formula]


def _ends_of(u: Iterable[Formula]) -> Ends | None:
    ends: Ends | None = getattr(u, "ends", None)
    return ends


def _apart(u: Links) -> tuple[list[Formula], Ends]:
    """As the library takes them."""
    return list(u), _ends_of(u) or _native.no_ends


def _require_ends(u: Links, ends: Ends | None, user: str) -> list[Formula]:
    links, own = _apart(u)
    if not _native.freeze_alike(own, ends or _native.no_ends):
        raise ValueError(f"the links have {own}, and {user} was made for {ends or _native.no_ends}")
    return links


def open_ends(c_g: float = 1, direction: int = 3) -> Ends:
    """No link joins the last slice to the first. Loops within those two have the weight c_g / 2."""
    return _native.open_ends(c_g, direction)


def schroedinger_ends(
        background: Literal["trivial", "non_perturbative", "coupling",
                            "chromomagnetic"] = "trivial", *, strength: float = 1, c_g: float = 1,
        depth: int = 1, direction: int = 3, colours: int = 3) -> Ends:
    """The links within the first and last `depth` slices are frozen. Rectangles need 2."""
    return _native.schroedinger_ends(background, strength, colours, depth, c_g, direction)


def with_ends(u: Links, ends: Ends) -> GaugeField:
    """A copy that has these ends, with its frozen links at their values."""
    return GaugeField(_native.with_frozen_links(list(u), ends), ends)
