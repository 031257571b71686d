"""Input files, which are told apart by content."""

from __future__ import annotations

import gzip
import json
import lzma
import xml.etree.ElementTree as ET
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any


class CommandError(ValueError):
    """Says what is wrong and what to do; it is all that the user sees."""


@dataclass(frozen=True)
class Input:
    """Exactly one of `xml` and `json` is set."""

    path: str
    xml: ET.Element | None = None
    json: Any = None


def read_input(path: str) -> Input:
    """Reads XML or JSON, which may be compressed with gzip or xz."""
    try:
        data = Path(path).read_bytes()
        if data.startswith(b"\x1f\x8b"):
            data = gzip.decompress(data)
        elif data.startswith(b"\xfd7zXZ"):
            data = lzma.decompress(data)
    except (OSError, EOFError, lzma.LZMAError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or error
        raise CommandError(f"{path}: cannot read the file: {cause}") from error
    try:
        if data.removeprefix(b"\xef\xbb\xbf").lstrip().startswith((b"{", b"[")):
            return Input(path, json=json.loads(data))
        return Input(path, xml=ET.fromstring(data))
    except (ET.ParseError, ValueError, LookupError, RecursionError) as error:
        raise CommandError(f"{path}: expected an output in XML or JSON: {error}") from error


def amount(value: Any) -> float:
    """A JSON number that is finite and not negative."""
    if isinstance(value, bool) or not 0 <= value < 1e100:
        raise ValueError(f"{value} is no amount")
    return float(value)
