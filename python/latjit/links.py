"""The links of all directions."""

from collections.abc import Iterable, Sequence
from typing import NoReturn, overload

from ._native import Field, Formula, Lattice
from .fields import field


class GaugeField(Sequence[Field]):
    """A colour matrix for each direction. `u[mu]` is a field, and can be assigned."""

    __array_ufunc__ = None

    def __init__(self, links: Iterable[Formula]) -> None:
        """Copies the links, which costs nothing until one side changes."""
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
        return f"<GaugeField: {len(self)} of {self._links[0].type} on {self.lattice}>"

    def _refuse(self, other: object) -> NoReturn:
        name = other.type if isinstance(other, Formula) else type(other).__name__
        raise TypeError(f"there is no arithmetic between a {name} and a GaugeField, which is "
                        f"{len(self)} of {self._links[0].type}: take one link, as u[mu]")

    __mul__ = __rmul__ = __add__ = __radd__ = __sub__ = __rsub__ = _refuse
