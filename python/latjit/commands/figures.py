"""Making and saving figures. Nothing else imports matplotlib, which is slow to load."""

from __future__ import annotations

import io
from pathlib import Path
from typing import Any

from .inputs import CommandError
from .outputs import write_whole


def new_figure(rows: int = 1, columns: int = 1) -> tuple[Any, list[Any]]:
    """A figure, and its axes row by row."""
    try:
        from matplotlib.figure import Figure
    except ImportError as error:
        raise CommandError("plotting needs matplotlib (Debian: python3-matplotlib); install it, or "
                           "set LATJIT_PYTHON to a Python that has it") from error
    figure = Figure(figsize=(6 * columns, 4.5 * rows), constrained_layout=True)
    return figure, list(figure.subplots(rows, columns, squeeze=False).flat)


def save_figure(figure: Any, path: str) -> None:
    """In the format of the name's ending, whole or not at all."""
    formats = sorted(figure.canvas.get_supported_filetypes())
    ending = Path(path).suffix.removeprefix(".").lower()
    if ending not in formats:
        raise CommandError(f"{path}: the name must end in a format, one of {', '.join(formats)}")
    image = io.BytesIO()
    figure.savefig(image, format=ending, dpi=150)
    write_whole(path, image.getvalue())


def literal(text: str) -> str:
    """Keeps matplotlib from reading a user's text as mathematics."""
    return text.replace("$", r"\$")
