"""Correlators and their effective masses. Each file, or each update in it, is one sample."""

from __future__ import annotations

import argparse
import math
import re
import xml.etree.ElementTree as ET
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from ...commands.figures import new_figure
from ...commands.inputs import Input, CommandError
from ..jackknife import Estimate, Row, jackknife

CORRELATOR_TAGS = ("mesprop", "barprop", "prop_corr", "vector_current", "axial_current")
# Children that tell the members of a list apart, and their words in a name.
LABEL_TAGS = {"gamma_value": "gamma", "baryon_num": "baryon", "current_value": "current",
              "sink_mom": "p"}
# The first of these that matches anything is drawn, unless the user selects.
DEFAULT_PATTERNS = (r"gamma=15/p=0,0,0$|baryon=0/p=0,0,0$", r"p=0,0,0$", r"")
MOST_CURVES = 12


@dataclass(frozen=True)
class Curve:
    name: str
    correlator: list[Estimate]
    mass: list[Estimate]
    samples: int


def recognises(source: Input) -> bool:
    return source.xml is not None and any(node.tag in CORRELATOR_TAGS for node in source.xml.iter())


def add_options(group: argparse._ArgumentGroup) -> None:
    group.add_argument("--list", action="store_true", help="print the correlators' names and stop")
    group.add_argument("--select", metavar="REGEX",
                       help="those whose names match (default: the pion and nucleon at rest)")
    group.add_argument("--mass", choices=("cosh", "log"),
                       help="the effective mass (default: log for baryons, otherwise cosh)")
    group.add_argument("--imaginary", action="store_true", help="take the imaginary parts")


def named_nodes(node: ET.Element, name: str) -> Iterator[tuple[str, ET.Element]]:
    """Each correlator below `node`, with the steps that lead to it."""
    for index, child in enumerate(node):
        labels = [f"{LABEL_TAGS[part.tag]}={','.join((part.text or '').split())}"
                  for part in child if part.tag in LABEL_TAGS]
        if child.tag in CORRELATOR_TAGS:
            yield name, child
        elif child.tag in ("momenta", "Wilson_hadron_measurements"):
            yield from named_nodes(child, name)
        else:
            step = "/".join(labels) or (str(index) if child.tag == "elem" else child.tag)
            yield from named_nodes(child, f"{name}/{step}")


def samples_in(root: ET.Element, known: set[int]) -> Iterator[dict[str, ET.Element]]:
    """A list of measurements is a sample, and so is a measurement's own xml_file.

    A restart repeats some updates with the same values. `known` has the hashes of those met so far.
    """
    lists = [observables.findall("elem/*") for observables in root.iter("InlineObservables")]
    for groups in lists or [[root]]:
        seen: Counter[str] = Counter()
        sample: dict[str, ET.Element] = {}
        for group in groups:
            seen[group.tag] += 1
            sample.update(named_nodes(group, f"{group.tag}{seen[group.tag]}"))
        if not sample:
            continue
        update = groups[0].findtext("update_no", "0").strip()
        key = hash((update, *("".join(node.itertext()) for node in sample.values())))
        if update == "0" or key not in known:
            known.add(key)
            yield sample


def values_of(node: ET.Element, part: str, where: str) -> list[float]:
    if len(node) > 0:
        words = [member.findtext(part, "") for member in node]
    else:
        words = [word if part == "re" else "0" for word in (node.text or "").split()]
    try:
        values = [float(word) for word in words]
    except ValueError:
        values = []
    if not values or not all(map(math.isfinite, values)):
        raise CommandError(f"{where}: expected finite numbers; the file is damaged")
    return values


def log_cosh(x: float) -> float:
    return abs(x) + math.log1p(math.exp(-2 * abs(x)))


def cosh_mass(drop: float, distance: float) -> float:
    """Solves drop = ln[cosh(m d) / cosh(m (d - 1))] for m, where d = T/2 - t."""
    if distance < 0.5:
        drop, distance = -drop, 1 - distance
    if not drop > 0 or distance == 0.5:
        return math.nan
    low, high = 0.0, drop + math.log(2)
    for _ in range(60):
        mass = (low + high) / 2
        if log_cosh(mass * distance) - log_cosh(mass * (distance - 1)) < drop:
            low = mass
        else:
            high = mass
    return (low + high) / 2


def effective_masses(form: str, correlator: Row) -> list[float]:
    """From each slice and the next; NaN where no mass fits them."""
    masses = []
    for time, (here, after) in enumerate(zip(correlator, correlator[1:])):
        drop = math.log(here / after) if after != 0 and here / after > 0 else math.nan
        masses.append(drop if form == "log" else cosh_mass(drop, len(correlator) / 2 - time))
    return masses


def chosen_names(names: Sequence[str], pattern: str | None) -> list[str]:
    for candidate in DEFAULT_PATTERNS if pattern is None else (pattern,):
        try:
            chosen = [name for name in names if re.search(candidate, name)]
        except re.error as error:
            raise CommandError(f"--select {candidate} is no regular expression: {error}") from error
        if chosen:
            return chosen
    raise CommandError("no correlator matches; --list prints their names")


def curve_of(name: str, samples: Sequence[tuple[str, dict[str, ET.Element]]],
             options: argparse.Namespace) -> Curve:
    lacking = {path for path, _ in samples} - {path for path, sample in samples if name in sample}
    if lacking:
        raise CommandError(f"{min(lacking)}: there is no {name}; give outputs of the same input")
    nodes = [(path, sample[name]) for path, sample in samples if name in sample]
    rows = [values_of(node, "im" if options.imaginary else "re", f"{path}: {name}")
            for path, node in nodes]
    for (path, _), row in zip(nodes, rows):
        if len(row) != len(rows[0]):
            raise CommandError(f"{path}: {name} has {len(row)} slices, but {len(rows[0])} in "
                               f"{nodes[0][0]}; give outputs of one lattice")
    if options.bin > len(rows):
        raise CommandError(f"--bin {options.bin} is more than the {len(rows)} samples of {name}")
    tag = nodes[0][1].tag
    if tag == "prop_corr":  # the only one that does not start at the source, where it peaks
        peaks = [row.index(max(row)) for row in rows]
        rows = [row[peak:] + row[:peak] for row, peak in zip(rows, peaks)]
    masses = partial(effective_masses, options.mass or ("log" if tag == "barprop" else "cosh"))
    return Curve(name, jackknife(rows, list, options.bin), jackknife(rows, masses, options.bin),
                 len(rows) - len(rows) % options.bin)


def print_table(curve: Curve) -> None:
    print(f"# {curve.name}: {curve.samples} sample(s)\n# t correlator error mass error")
    masses = [*curve.mass, Estimate(math.nan, math.nan)]
    for time, (point, mass) in enumerate(zip(curve.correlator, masses)):
        print(time, *(f"{number:.12g}" for number in (*point, *mass)))


def add_points(axes: Any, offset: float, points: Sequence[Estimate], **style: Any) -> None:
    errors = [0 if math.isnan(point.error) else point.error for point in points]
    axes.errorbar([time + offset for time in range(len(points))], [point.value for point in points],
                  errors, marker="o", markersize=3, linestyle="", capsize=2, **style)


def draw(sources: Sequence[Input], options: argparse.Namespace) -> Any:
    known: set[int] = set()
    samples = [(source.path, sample) for source in sources if source.xml is not None
               for sample in samples_in(source.xml, known)]
    names = list(dict.fromkeys(name for _, sample in samples for name in sample))
    if options.list:
        print("\n".join(chosen_names(names, options.select or "")))
        return None
    curves = [curve_of(name, samples, options) for name in chosen_names(names, options.select)]
    for curve in curves:
        print_table(curve)

    figure, (left, right) = new_figure(columns=2)
    for index, curve in enumerate(curves[:MOST_CURVES]):
        sizes = [Estimate(abs(point.value) or math.nan, point.error) for point in curve.correlator]
        add_points(left, 0.02 * index, sizes, label=curve.name.replace("$", r"\$"))
        add_points(right, 0.5 + 0.02 * index, curve.mass)
    if any(point.value for curve in curves[:MOST_CURVES] for point in curve.correlator):
        left.set_yscale("log")
    left.set(xlabel="t / a", ylabel="|C(t)|", title=f"{curves[0].samples} sample(s)")
    right.set(xlabel="t / a", ylabel="a m", title="effective mass")
    shown = f"the first {MOST_CURVES} of {len(curves)}" if len(curves) > MOST_CURVES else None
    figure.set_figheight(4.5 + 0.15 * min(len(curves), MOST_CURVES))
    left.legend(fontsize="x-small", title=shown, loc="upper center", bbox_to_anchor=(0.5, -0.14))
    return figure
