"""One module for each kind of plot. A new file here is found by itself; it provides `Kind`."""

from __future__ import annotations

import argparse
import importlib
import pkgutil
from collections.abc import Sequence
from typing import Any, Protocol, cast

from ...commands.inputs import Input


class Kind(Protocol):
    def recognises(self, source: Input) -> bool:
        """Whether the file holds what this kind draws."""

    def add_options(self, group: argparse._ArgumentGroup) -> None:
        """Adds this kind's flags, whose names no other kind may have."""

    def draw(self, sources: Sequence[Input], options: argparse.Namespace) -> Any:
        """Returns a figure from `figures.new_figure`, or None if the options ask only for text."""


def all_kinds() -> dict[str, Kind]:
    return {module.name: cast(Kind, importlib.import_module(f"{__name__}.{module.name}"))
            for module in pkgutil.iter_modules(__path__)}
