"""The command line of `latjit analyse`."""

from __future__ import annotations

import argparse
import importlib.util
import os
import sys
from collections.abc import Sequence

from ..commands.inputs import CommandError
from ..commands.outputs import write_whole
from ..commands.words import Parser, require_distinct
from . import Analysis, Options, analyse_files

MOST_WORKERS = 16
USUAL_JSON, USUAL_IMAGE = "analysis.json", "analysis.pdf"


def parse(words: Sequence[str]) -> tuple[argparse.Namespace, Options]:
    parser = Parser(prog="latjit analyse", allow_abbrev=False,
                    description="Find masses and scales, with errors, from an ensemble's outputs",
                    epilog="Example: latjit analyse results/*.xml")
    add = parser.add_argument
    add("files", nargs="+", metavar="FILE", help="outputs in XML (perhaps gzip or xz) or HDF5")
    add("--json", action="store_true",
        help="print JSON instead of the table, and write only the files that are named")
    add("-o", "--output", metavar="FILE", help=f"for the JSON (default: {USUAL_JSON})")
    add("--plot", metavar="IMAGE", help=f"a .pdf, .png or .svg file (default: {USUAL_IMAGE})")
    add("--select", metavar="REGEX", help="also fit these correlators, such as gamma=7/p=0,0,0")
    add("--states", type=int, default=Options.states, metavar="N",
        help="the most states in a fit (default: %(default)s)")
    add("--c-a", type=float, default=Options.c_a, metavar="C",
        help="the improvement coefficient of the axial current (default: %(default)s)")
    add("--skip", type=int, default=Options.skip, metavar="N",
        help="leave out the first N configurations of each stream")
    add("--gevp", type=int, nargs=2, metavar=("T0", "T1"),
        help="the times of the generalised eigenvalue problem")
    given = parser.parse_intermixed_args(words)
    if given.output and given.output.lower().endswith((".pdf", ".png", ".svg", ".xml", ".h5")):
        parser.error(f"-o names the JSON file, not {given.output}; --plot names the image")
    try:
        return given, Options(given.select, given.states, given.c_a, given.skip,
                              (given.gevp[0], given.gevp[1]) if given.gevp else None)
    except CommandError as error:
        parser.error(str(error))


def save(analysis: Analysis, given: argparse.Namespace) -> list[str]:
    output = given.output or (None if given.json else USUAL_JSON)
    can_draw = importlib.util.find_spec("matplotlib") and any(one.picture for one in analysis)
    image = given.plot or (USUAL_IMAGE if can_draw and not given.json else None)
    written = [path for path in (output, image) if path]
    require_distinct([*given.files, *written])
    if output:
        write_whole(output, analysis.to_json().encode())
    if image:
        analysis.draw(image)
    return written


def main(words: Sequence[str]) -> int:
    given, options = parse(words)
    try:
        analysis = analyse_files(given.files, options,
                                 min(len(os.sched_getaffinity(0)), MOST_WORKERS))
        written = save(analysis, given)
        print(analysis.to_json().rstrip() if given.json else
              f"{analysis}\n\nwritten: {', '.join(written)}")
        asked = [one for one in analysis if one.name != "plaquette"] or analysis.results
        if not any(one.estimate for one in asked):
            raise CommandError("these files give no number" + "".join(
                f"; for {one.name}, {one.reason}" for one in asked[:1]))
    except CommandError as error:
        print(f"latjit: {error}", file=sys.stderr)
        return 1
    return 0
