"""Each result over the points that it comes from."""

from __future__ import annotations

import math
import textwrap
from collections.abc import Sequence
from typing import Any

import numpy as np

from ..commands.figures import literal, new_figure, save_figure
from ..commands.inputs import CommandError
from .results import Picture, Result

MOST_PICTURES = 48
COLUMNS = 3
#: Beyond so many points, a line stands for them.
MOST_MARKERS = 200


def _draw_one(axes: Any, result: Result, picture: Picture) -> None:
    if len(picture.x) > MOST_MARKERS:
        axes.plot(picture.x, picture.y, linewidth=0.8)
    else:
        axes.errorbar(picture.x, picture.y, picture.errors, marker="o", markersize=3, linestyle="",
                      capsize=2)
    if picture.curve:
        axes.plot(*picture.curve, color="C3")
    found = result.estimate
    if found and picture.axis:
        band = axes.axhspan if picture.axis == "y" else axes.axvspan
        band(found.value - found.error, found.value + found.error, color="C1", alpha=0.4)
    if found and picture.axis == "y":  # or the first and the last slices would hide the plateau
        reach = max(12 * found.error, 0.1 * abs(found.value))
        above = float(np.nanmedian(picture.y)) - found.value
        axes.set_ylim(found.value - reach, found.value + max(2 * reach, 2 * above))
    verdict = f"{result.name} = {found}" if found else f"{result.name}: {result.reason}"
    title = "\n".join(textwrap.wrap(result.of, 64) + textwrap.wrap(verdict, 64))
    axes.set_title(literal(title), fontsize="medium")
    axes.set(xlabel=picture.x_label, ylabel=picture.y_label)


def draw(results: Sequence[Result], path: str) -> None:
    shown = [(result, result.picture) for result in results if result.picture][:MOST_PICTURES]
    if not shown:
        raise CommandError(f"{path}: there is nothing to draw")
    columns = min(COLUMNS, len(shown))
    figure, all_axes = new_figure(math.ceil(len(shown) / columns), columns)
    for axes, (result, picture) in zip(all_axes, shown):
        _draw_one(axes, result, picture)
    for axes in all_axes[len(shown):]:
        axes.set_visible(False)
    save_figure(figure, path)
