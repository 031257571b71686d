"""The command line of `latjit plot`."""

from __future__ import annotations

import argparse
import contextlib
import io
import sys
from collections.abc import Sequence

from ..commands.figures import save_figure
from ..commands.inputs import Input, CommandError, read_input
from ..commands.words import Parser, require_distinct
from .kinds import Kind, all_kinds


def parse(words: Sequence[str], kinds: dict[str, Kind]) -> argparse.Namespace:
    parser = Parser(prog="latjit plot", description="Draw results from one or many outputs",
                    epilog="Example: latjit plot spectrum.*.xml -o pion.pdf", allow_abbrev=False)
    parser.add_argument("files", nargs="+", metavar="FILE", help="outputs, perhaps in gzip or xz")
    parser.add_argument("-o", "--output", default="plot.png", metavar="IMAGE",
                        help="a .png, .pdf or .svg file (default: %(default)s)")
    parser.add_argument("--kind", choices=list(kinds),
                        help="what to draw (default: the first of these that the files hold)")
    parser.add_argument("--bin", type=int, default=1, metavar="N",
                        help="samples in a jackknife bin (default: %(default)s)")
    for name, kind in kinds.items():
        kind.add_options(parser.add_argument_group(name))
    options = parser.parse_intermixed_args(words)
    if options.bin < 1:
        parser.error(f"--bin must be 1 or more, found {options.bin}")
    return options


def choose(kinds: dict[str, Kind], sources: Sequence[Input]) -> Kind:
    for source in sources:
        fitting = {name: kind for name, kind in kinds.items() if kind.recognises(source)}
        if not fitting:
            raise CommandError(f"{source.path}: expected {' or '.join(kinds)}, found none; "
                               "check that it is the right file")
        kinds = fitting
    return next(iter(kinds.values()))


def main(words: Sequence[str]) -> int:
    kinds = all_kinds()
    options = parse(words, kinds)
    try:
        require_distinct([*options.files, options.output])
        sources = [read_input(path) for path in options.files]
        kind = choose({options.kind: kinds[options.kind]} if options.kind else kinds, sources)
        with contextlib.redirect_stdout(io.StringIO()) as text:  # a closed pipe must lose no image
            figure = kind.draw(sources, options)
        if figure is not None:
            save_figure(figure, options.output)
    except CommandError as error:
        print(f"latjit: {error}", file=sys.stderr)
        return 1
    sys.stdout.write(text.getvalue())
    return 0
