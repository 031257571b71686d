"""Susceptibilities and freeze-out ratios, from the JSON of `latjit thermo analyse`."""

from __future__ import annotations

import argparse
from collections.abc import Sequence
from typing import Any

from ...commands.figures import new_figure
from ...commands.inputs import Input, CommandError

FORMAT = "latjit thermo analysis"
LARGEST_MU = 1.3  # mu_B / T, up to which the series are drawn
# Each panel against the temperature: its label, and its curves by group and name.
PANELS = {
    "second order": {"B": ("chi_BQS", "200"), "Q": ("chi_BQS", "020"), "S": ("chi_BQS", "002")},
    "fourth order": {"B": ("chi_BQS", "400"), "Q": ("chi_BQS", "040"), "S": ("chi_BQS", "004")},
    "tr M^-1 / V": {"light": ("condensate", "light"), "strange": ("condensate", "strange")},
    "mu_Q / mu_B and mu_S / mu_B": {"q1": ("neutral", "q1"), "s1": ("neutral", "s1")},
    "R31 of charge": {"mu_B = 0": ("neutral", "R31Q_0")},
}


def recognises(source: Input) -> bool:
    return isinstance(source.json, dict) and source.json.get("format") == FORMAT


def add_options(group: argparse._ArgumentGroup) -> None:
    """This kind has no flags."""


def value_and_error(entry: Any) -> tuple[float, float]:
    return float(entry["value"]), float(entry["error"] or 0)


def draw_against_temperature(panels: Sequence[Any], runs: Sequence[Any]) -> None:
    """Runs without a temperature stand side by side under their names."""
    heated = all(run["temperature"] is not None for run in runs)
    places = [float(run["temperature"]) if heated else index for index, run in enumerate(runs)]
    for axes, (label, curves) in zip(panels, PANELS.items()):
        for curve, (group, name) in curves.items():
            points = sorted((place, *value_and_error(run[group][name]))
                            for place, run in zip(places, runs) if name in run[group])
            if points:
                axes.errorbar(*zip(*points), marker="o", capsize=3, label=curve,
                              linestyle=":" if heated else "")
        axes.set(xlabel="T / MeV" if heated else "run", ylabel=label)
        if not heated:
            axes.set_xticks(places, [str(run["folder"]) for run in runs])


def draw_r12(axes: Any, runs: Sequence[Any]) -> None:
    """The band adds the errors of the terms, so it holds whatever their correlation."""
    potentials = [LARGEST_MU * step / 50 for step in range(51)]
    for run in runs:
        terms = {int(name.removeprefix("R12Q_")): value_and_error(entry)
                 for name, entry in run["neutral"].items() if name.startswith("R12Q_")}
        values = [sum(value * mu**n for n, (value, _) in terms.items()) for mu in potentials]
        errors = [sum(error * mu**n for n, (_, error) in terms.items()) for mu in potentials]
        label = run["folder"] if run["temperature"] is None else f"{run['temperature']:.4g} MeV"
        axes.plot(potentials, values, label=label)
        axes.fill_between(potentials, [value - error for value, error in zip(values, errors)],
                          [value + error for value, error in zip(values, errors)], alpha=0.2)
    axes.set(xlabel="mu_B / T", ylabel="R12 of charge")


def mark(axes: Any, across: Any, up: Any) -> None:
    (x, x_error), (y, y_error) = value_and_error(across), value_and_error(up)
    axes.errorbar([x], [y], [y_error], [x_error], "k*", markersize=10, label="freeze-out")


def draw(sources: Sequence[Input], options: argparse.Namespace) -> Any:
    figure, panels = new_figure(rows=2, columns=3)
    r31_axes, r12_axes = panels[-2:]
    try:
        runs = [run for source in sources for run in source.json["runs"]]
        draw_against_temperature(panels, runs)
        draw_r12(r12_axes, runs)
        for source in sources:
            if point := source.json.get("freeze_out"):
                mark(r12_axes, point["mu_B_over_T"], point["R12Q"])
                if all(run["temperature"] is not None for run in runs):
                    mark(r31_axes, point["temperature"], point["R31Q"])
    except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError) as error:
        paths = ", ".join(source.path for source in sources)
        raise CommandError(f"{paths}: expected what `latjit thermo analyse` writes, but an entry "
                           f"is missing or damaged ({error}); analyse again") from error
    for axes in panels:
        if axes.get_legend_handles_labels()[0]:
            axes.legend(fontsize="small")
    return figure
