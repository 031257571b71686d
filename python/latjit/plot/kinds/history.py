"""The history of a run of `hmc` or `purgaug`. Several files are the jobs of one chain."""

from __future__ import annotations

import argparse
import math
import os
import re
import xml.etree.ElementTree as ET
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

from ...commands.figures import new_figure
from ...commands.inputs import Input, CommandError

if TYPE_CHECKING:
    from ...commands.chains import Autocorrelation

UPDATES = "*/MCUpdates/elem/Update"
Series = dict[int, float]
# Groups of the input that may be tuned from job to job, since they leave the ensemble as it is.
TUNING = ("MDIntegrator", "InvertParam", "ChronologicalPredictor", "ActionApprox", "ForceApprox",
          "ForceFilter", "LargestEigenvalue", "HBParams", "annotation")
CHECKPOINT = re.compile(r"(?P<prefix>.*)(_cfg_\d+(_less_\d+)?\.lime|\.lime\d+)")
GENERATED_STARTS = ("UNIT", "WEAK_FIELD", "DISORDERED")
# A chain of fewer autocorrelation times than this underestimates them.
RELIABLE_LENGTH = 50


def recognises(source: Input) -> bool:
    return source.xml is not None and source.xml.tag in ("hmc", "purgaug")


def add_options(group: argparse._ArgumentGroup) -> None:
    group.add_argument("--observable", default="w_plaq", metavar="PATH",
                       help="an element of each update, such as qtop or poly_loop/elem[4]/re "
                       "(default: %(default)s)")
    group.add_argument("--skip", type=int, default=0, metavar="N",
                       help="leave updates up to this number out of the means, as warm-ups are")


def settings(node: ET.Element, path: str) -> Iterator[tuple[str, str]]:
    """The path and value of each setting that defines the ensemble, however it is spelt."""
    if len(node) == 0:
        yield path, " ".join(map(plain_word, (node.text or "").split()))
    for child in node:
        if child.tag not in TUNING:
            yield from settings(child, f"{path}/{child.tag}")


def plain_word(word: str) -> str:
    try:
        return repr(float(word.lower().replace("d", "e")))
    except ValueError:
        return word


def require_one_stream(sources: Sequence[Input]) -> None:
    """Each job has the chain_id of the one before, or branches off from links that have it."""
    jobs = [(number_at(source.xml, "Input//StartUpdateNum", source.path) or 0, source.path,
             source.xml.findtext("chain_id"), source.xml.findtext("Config_info//chain_id"))
            for source in sources if source.xml is not None and source.xml.findtext("chain_id")]
    jobs.sort(key=lambda job: job[0])
    for (_, earlier_path, earlier, _), (_, path, own, parent) in zip(jobs, jobs[1:]):
        if earlier not in (own, parent):
            raise CommandError(f"{path}: its chain_id is {own}, so it is not the chain of "
                               f"{earlier_path}; plot each run by itself")


def require_one_chain(sources: Sequence[Input]) -> None:
    """Jobs share their lattice and action, and each later one starts from links that were saved."""
    jobs = [(number_at(given, "StartUpdateNum", source.path) or 0, source.path, given)
            for source in sources if source.xml is not None
            for given in source.xml.iterfind("Input/*")]
    jobs.sort(key=lambda job: job[0])

    def ensemble(given: ET.Element) -> Counter[tuple[str, str]]:
        return Counter(setting for group in given if group.tag in ("HMCTrj", "HBItr")
                       for setting in settings(group, group.tag))

    def name_in(given: ET.Element, tag: str) -> str:
        return os.path.basename(given.findtext(f".//{tag}", "").strip())

    for (earlier_start, earlier_path, earlier), (start, path, given) in zip(jobs, jobs[1:]):
        remedy = f"so it is not the chain of {earlier_path}; plot each run by itself"
        one, other = ensemble(earlier), ensemble(given)
        for setting, _ in (other - one) + (one - other):
            raise CommandError(f"{path}: {setting} differs, {remedy}")
        if start == earlier_start:
            continue  # they share updates, which must agree
        origin, prefix = name_in(given, "cfg_type"), name_in(earlier, "SavePrefix")
        if origin in GENERATED_STARTS:
            raise CommandError(f"{path}: this job starts afresh from {origin}, {remedy}")
        checkpoint = CHECKPOINT.fullmatch(name_in(given, "cfg_file"))
        if checkpoint and checkpoint["prefix"] != prefix:
            raise CommandError(f"{path}: this job starts from {checkpoint[0]}, which lacks "
                               f"the prefix {prefix}, {remedy}")


def number_at(update: ET.Element, path: str, file: str) -> float | None:
    try:
        text = update.findtext(f".//{path}")
    except (SyntaxError, KeyError, TypeError) as error:
        raise CommandError(f"--observable {path} is no path of elements") from error
    if text is None:
        return None
    try:
        number = float({"true": "1", "false": "0"}.get(text.strip(), text))
    except ValueError:
        number = math.nan
    if not math.isfinite(number):
        raise CommandError(f"{file}: expected one finite number in <{path}>, "
                           f"found '{text.strip()}'")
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
                raise CommandError(f"{source.path}: update {number:.0f} differs from that in an "
                                   "earlier file; give the outputs of one chain")
    return dict(sorted(series.items()))


def analyse(name: str, series: Series, first: int) -> tuple[float, Autocorrelation, int] | None:
    """Prints the mean from that update on. Returns it, its errors, and the updates in a step."""
    # NumPy comes with matplotlib, without which the command still gives its help.
    import numpy as np
    from ...commands.chains import Chain, stream_of

    numbers = [number for number in series if number >= first]
    if not numbers:
        return None
    gaps = [after - before for before, after in zip(numbers, numbers[1:])]
    stream = stream_of(name, [(number, place) for place, number in enumerate(numbers)])
    spacing = max(1, (numbers[-1] - numbers[0]) // max(1, int(stream.slots[-1])))
    samples = np.array([series[number] for number in numbers])
    mean = math.fsum(samples) / len(samples)
    spread = Chain([stream]).autocorrelation(samples - mean)
    if len(samples) == 1:
        spread = spread._replace(error=math.nan)
    notes = ["" if len(samples) >= RELIABLE_LENGTH * spread.tau else "; too few for these errors",
             "; some updates are missing" if len(set(gaps)) > 1 else ""]
    print(f"{name} {mean:.8g} +- {spread.error:.2g}, tau_int {spacing * spread.tau:.3g} +- "
          f"{spacing * spread.tau_error:.2g} updates, {len(numbers)} samples{''.join(notes)}")
    return mean, spread, spacing


def draw(sources: Sequence[Input], options: argparse.Namespace) -> Any:
    require_one_chain(sources)
    require_one_stream(sources)
    name = options.observable
    observable = series_of(sources, name)
    if not observable:
        raise CommandError(f"no update has <{name}>; give outputs, not logs, "
                           "or another --observable")
    warm_ups = [number for number, warm in series_of(sources, "WarmUpP").items() if warm]
    first = max([options.skip, *warm_ups]) + 1
    delta_h = series_of(sources, "deltaH")
    figure, axes = new_figure(columns=3 if delta_h else 2)
    result = analyse(name, observable, first)
    analyse("acceptance", series_of(sources, "AcceptP"), first)
    analyse("exp(-dH)", {number: math.exp(min(-value, 300)) for number, value in delta_h.items()},
            first)

    axes[0].plot(list(observable), list(observable.values()), linewidth=0.7)
    axes[0].set(xlabel="update", ylabel=name)
    axes[1].set(xlabel="updates apart", ylabel="autocorrelation")
    if result is None:
        print(f"no means: there is no update from {first} on")
    else:
        mean, spread, spacing = result
        axes[0].hlines(mean, first, max(observable), colors="black")
        axes[0].set_title(f"{mean:.6g} ± {spread.error:.2g}")
        axes[1].plot([spacing * lag for lag in range(len(spread.rho))], spread.rho, marker=".")
        axes[1].axhline(0, color="black", linewidth=0.7)
        axes[1].set_title(f"tau_int = {spacing * spread.tau:.3g} ± "
                          f"{spacing * spread.tau_error:.2g}")
    if delta_h:
        axes[2].plot(list(delta_h), list(delta_h.values()), linewidth=0.7)
        axes[2].set(xlabel="update", ylabel="dH")
    return figure
