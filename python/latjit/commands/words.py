"""Command lines. The exit status is 1 after a failure and 2 for words that cannot be used."""

from __future__ import annotations

import argparse
import os
from collections.abc import Sequence
from typing import NoReturn

from .inputs import CommandError


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"latjit: {message}; see --help\n")


def require_distinct(paths: Sequence[str]) -> None:
    """A sample that counted twice would shrink the errors."""
    seen = set()
    for path in paths:
        if os.path.realpath(path) in seen:
            raise CommandError(f"{path}: this file is named twice; name each once")
        seen.add(os.path.realpath(path))
