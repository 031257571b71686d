"""What the readers take from a file, and how they tell physics from circumstance."""

from __future__ import annotations

import re
import xml.etree.ElementTree as ET
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import PurePath

import numpy as np

from ..commands.chains import Array

#: The values of the elements that decide what is measured, by their paths.
Facts = tuple[tuple[str, str], ...]

#: These differ between sources whose results may be averaged.
PLACE_TAGS = frozenset({"t_srce", "t_source", "ran_seed", "coord"})
#: These change nothing that matters.
IDLE_TAGS = frozenset({"version", "annotation", "InvertParam", "obsvP", "Config_info"})
#: Unless more are selected: the pion, the nucleon, and at rest the rho and the Delta.
USUAL = re.compile(r"(gamma=15|baryon=0)/|^((gamma=[1248]|baryon=2)/)?p=0,0,0$")


@dataclass
class Sample:
    """The results of one family, in one file, on one configuration."""

    family: str
    path: str
    config: str  # the gauge file, or the chain and the update; it may be empty
    #: Equal for the same field. It is the plaquette wherever that is known.
    mark: float | str | None
    lattice: tuple[int, ...]  # empty if unknown
    action: Facts = ()
    #: By what was measured, and then by the source's place.
    measured: dict[Facts, dict[str, dict[str, Array]]] = field(default_factory=dict)
    _met: Counter[tuple[Facts, str]] = field(default_factory=Counter)

    def add(self, facts: Facts, place: str, arrays: dict[str, Array]) -> None:
        """What occurs twice for one source differs in a way that the output does not record."""
        if not all(array.size and np.isfinite(array).all() for array in arrays.values()):
            raise ValueError("a result is empty or not finite")
        self._met[facts, place] += 1
        if self._met[facts, place] > 1:
            facts += (("occurrence", str(self._met[facts, place])),)
        self.measured.setdefault(facts, {})[place] = arrays


def is_wanted(name: str, select: str | None) -> bool:
    return bool(USUAL.search(name) or (select and re.search(select, name)))


def momentum_name(momentum: Array) -> str:
    return "p=" + ",".join(str(int(component)) for component in momentum)


def config_name(path: str) -> str:
    """As for {config}, but with the folder."""
    name = PurePath(path.removesuffix(".vol0000"))
    return str(name.with_suffix("") if name.suffix[1:].isalpha() else name)


def _spelt(text: str | None) -> str:
    """The same for 0.10 and 1.0D-1."""
    def word_of(word: str) -> str:
        try:
            return f"{float(word.lower().replace('d', 'e')):.12g}"
        except ValueError:
            return word.lower() if word.lower() in ("true", "false") else word

    return " ".join(map(word_of, (text or "").split()))


def facts_in(element: ET.Element | None, path: str = "") -> Facts:
    def leaves(node: ET.Element, above: str) -> Iterator[tuple[str, str]]:
        for i, child in enumerate(node):
            name = f"{above}{i if child.tag == 'elem' else child.tag}"
            if child.tag == "Config_info":  # where links that were derived say how
                yield from facts_in(child.find("*/Param"), f"{name}/")
            elif child.tag in IDLE_TAGS or child.tag in PLACE_TAGS:
                continue
            elif len(child):
                yield from leaves(child, f"{name}/")
            else:
                yield name, _spelt(child.text)

    return () if element is None else tuple(sorted(leaves(element, path)))


def place_in(element: ET.Element | None) -> str:
    nodes = [] if element is None else [node for node in element.iter() if node.tag in PLACE_TAGS]
    return " ".join(word for node in nodes for text in node.itertext() for word in text.split())


def values_of(facts: Facts, tag: str, within: str = "") -> list[str]:
    return [value for path, value in facts if path.rpartition("/")[2] == tag and within in path]
