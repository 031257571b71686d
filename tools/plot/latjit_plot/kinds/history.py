"""The history of a run of `hmc` or `purgaug`. Several files are the jobs of one chain."""

from __future__ import annotations

import argparse
import math
import xml.etree.ElementTree as ET
from collections.abc import Sequence
from typing import Any

from ..autocorrelation import ChainMean, chain_mean
from ..figures import new_figure
from ..inputs import Input, PlotError

UPDATES = "*/MCUpdates/elem/Update"
Series = dict[int, float]


def recognises(source: Input) -> bool:
    return source.xml is not None and source.xml.tag in ("hmc", "purgaug")


def add_options(group: argparse._ArgumentGroup) -> None:
    group.add_argument("--observable", default="w_plaq", metavar="PATH",
                       help="an element of each update, such as qtop or poly_loop/elem[4]/re "
                       "(default: %(default)s)")
    group.add_argument("--skip", type=int, default=0, metavar="N",
                       help="leave updates up to this number out of the means, as warm-ups are")


def number_at(update: ET.Element, path: str, file: str) -> float | None:
    try:
        text = update.findtext(f".//{path}")
    except (SyntaxError, KeyError, TypeError) as error:
        raise PlotError(f"--observable {path} is no path of elements") from error
    if text is None:
        return None
    try:
        number = float({"true": "1", "false": "0"}.get(text.strip(), text))
    except ValueError:
        number = math.nan
    if not math.isfinite(number):
        raise PlotError(f"{file}: expected one finite number in <{path}>, found '{text.strip()}'")
    return number


def series_of(sources: Sequence[Input], path: str) -> Series:
    """By update number. A restarted job repeats some updates, with the same values."""
    series: Series = {}
    for source in sources:
        for update in source.xml.iterfind(UPDATES) if source.xml is not None else ():
            number = number_at(update, "update_no", source.path)
            value = number_at(update, path, source.path)
            if number is None or value is None:
                continue
            if series.setdefault(int(number), value) != value:
                raise PlotError(f"{source.path}: update {number:.0f} differs from that in an "
                                "earlier file; give the outputs of one chain")
    return dict(sorted(series.items()))


def analyse(name: str, series: Series, first: int) -> tuple[ChainMean, int] | None:
    """Prints the mean from that update on. Returns it, and the updates between two samples."""
    numbers = [number for number in series if number >= first]
    if not numbers:
        return None
    gaps = [after - before for before, after in zip(numbers, numbers[1:])]
    spacing = min(gaps, default=1)
    mean = chain_mean([series[number] for number in numbers])
    notes = ["" if mean.reliable else "; too few for these errors",
             "; some updates are missing" if len(set(gaps)) > 1 else ""]
    print(f"{name} {mean.value:.8g} +- {mean.error:.2g}, tau_int {spacing * mean.tau:.3g} +- "
          f"{spacing * mean.tau_error:.2g} updates, {len(numbers)} samples{''.join(notes)}")
    return mean, spacing


def draw(sources: Sequence[Input], options: argparse.Namespace) -> Any:
    name = options.observable
    observable = series_of(sources, name)
    if not observable:
        raise PlotError(f"no update has <{name}>; give outputs, not logs, or another --observable")
    warm_ups = [number for number, warm in series_of(sources, "WarmUpP").items() if warm]
    first = max([options.skip, *warm_ups]) + 1
    result = analyse(name, observable, first)
    delta_h = series_of(sources, "deltaH")
    analyse("acceptance", series_of(sources, "AcceptP"), first)
    analyse("exp(-dH)", {number: math.exp(min(-value, 300)) for number, value in delta_h.items()},
            first)

    figure, axes = new_figure(columns=3 if delta_h else 2)
    axes[0].plot(list(observable), list(observable.values()), linewidth=0.7)
    axes[0].set(xlabel="update", ylabel=name)
    axes[1].set(xlabel="updates apart", ylabel="autocorrelation")
    if result is None:
        print(f"no means: there is no update from {first} on")
    else:
        mean, spacing = result
        axes[0].hlines(mean.value, first, max(observable), colors="black")
        axes[0].set_title(f"{mean.value:.6g} ± {mean.error:.2g}")
        axes[1].plot([spacing * lag for lag in range(len(mean.rho))], mean.rho, marker=".")
        axes[1].axhline(0, color="black", linewidth=0.7)
        axes[1].set_title(f"tau_int = {spacing * mean.tau:.3g} ± {spacing * mean.tau_error:.2g}")
    if delta_h:
        axes[2].plot(list(delta_h), list(delta_h.values()), linewidth=0.7)
        axes[2].set(xlabel="update", ylabel="dH")
    return figure
