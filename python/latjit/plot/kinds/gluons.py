"""The distributions of H_T and the least jet separation, from the JSON of `latjit gluons`."""

from __future__ import annotations

import argparse
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ...commands.figures import new_figure
from ...commands.inputs import Input, CommandError

OBSERVABLES = {"ht": ("H_T", " [GeV]", " / GeV"), "r_min": ("R_min", "", "")}


def recognises(source: Input) -> bool:
    return isinstance(source.json, dict) and {"gluons", "histograms"} <= source.json.keys()


def add_options(group: argparse._ArgumentGroup) -> None:
    group.add_argument("--picobarns", action="store_true",
                       help="do not divide the distributions by the cross section")


def draw_histogram(axes: Any, histogram: Any, in_picobarns: bool, label: str) -> None:
    edges = [float(edge) for edge in histogram["edges"]]
    widths = [upper - lower for lower, upper in zip(edges, edges[1:])]

    def heights(key: str) -> list[float]:
        if len(histogram[key]) != len(widths):
            raise ValueError(f"{key} and the edges differ in length")
        return [float(number) / (width if in_picobarns else 1)
                for number, width in zip(histogram[key], widths)]

    values, errors = map(heights, ("pb", "error_pb") if in_picobarns else ("shape", "shape_error"))
    centres = [edge + width / 2 for edge, width in zip(edges, widths)]
    bars = axes.errorbar(centres, values, errors, fmt=".", label=label)
    axes.stairs(values, edges, baseline=None, color=bars.lines[0].get_color())
    if any(value > 0 for value in values):
        axes.set_yscale("log")


def draw(sources: Sequence[Input], options: argparse.Namespace) -> Any:
    figure, panels = new_figure(columns=len(OBSERVABLES))
    for source in sources:
        run = source.json
        try:
            label = (f"g g → {run['gluons'] - 2} g: {run['cross_section_pb']:.5g} ± "
                     f"{run['error_pb']:.2g} pb ({Path(source.path).name})")
            for axes, key in zip(panels, OBSERVABLES):
                draw_histogram(axes, run["histograms"][key], options.picobarns, label)
        except (KeyError, TypeError, ValueError, ArithmeticError) as error:
            raise CommandError(f"{source.path}: expected the JSON of `latjit gluons`, but it is "
                               f"damaged ({error!r}); write it again with -o") from error
    for axes, (name, unit, per_unit) in zip(panels, OBSERVABLES.values()):
        axes.set_xlabel(name + unit)
        axes.set_ylabel(f"dσ/d{name} [pb{per_unit}]" if options.picobarns
                        else f"(1/σ) dσ/d{name}" + (f" [1{per_unit}]" if per_unit else ""))
    panels[0].legend(fontsize="small")
    return figure
