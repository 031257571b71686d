"""Predicted strong scaling, from the JSON of `latjit model --scaling`."""

from __future__ import annotations

import argparse
from collections.abc import Sequence
from typing import Any

from ...commands.figures import literal, new_figure
from ...commands.inputs import Input, CommandError, amount


def recognises(source: Input) -> bool:
    return isinstance(source.json, dict) and "prediction" in source.json


def add_options(group: argparse._ArgumentGroup) -> None:
    group.add_argument("--every-split", action="store_true",
                       help="also draw the splits that are not the best")


def positive(value: Any) -> float:
    if amount(value) == 0:
        raise ValueError("a time or count is 0")
    return amount(value)


def draw_curve(times: Any, efficiencies: Any, result: Any, every_split: bool) -> None:
    rows = result["scaling"]
    ranks = [positive(row["ranks"]) for row in rows]
    micros = [1e6 * positive(row["predicted_seconds"]) for row in rows]
    label = (f"{result['name']}, {result['precision']}, {result['reconstruct']} reals, "
             f"{result['rhs']} rhs, {result['lattice']}; {str(result['machine']):.30}")
    (line,) = times.plot(ranks, micros, ".-", label=literal(label))
    colour = line.get_color()
    times.plot(ranks, [micros[0] * ranks[0] / count for count in ranks], ":", color=colour)
    efficiencies.plot(ranks, [amount(row["efficiency"]) for row in rows], ".-", color=colour)
    if every_split:
        others = [(positive(split["ranks"]), 1e6 * positive(split["predicted_seconds"]))
                  for row in rows for split in row["splits"]]
        times.scatter(*zip(*others), marker="_", color=colour, alpha=0.2)
    print(f"# prediction for {label}\n# ranks, microseconds, efficiency, what binds, best -geom")
    labelled = 0.0
    for count, time, row in zip(ranks, micros, rows):
        geom = " ".join(map(str, row["geom"]))
        print(f"{count:7.0f} {time:12.2f} {row['efficiency']:6.3f}  {row['bound_by']:<8} {geom}")
        if count >= 4 * labelled:
            labelled = count
            efficiencies.annotate(literal(geom), (count, row["efficiency"]), xytext=(3, 4),
                                  textcoords="offset points", fontsize=7, color=colour)


def draw(sources: Sequence[Input], options: argparse.Namespace) -> Any:
    figure, (times, efficiencies) = new_figure(columns=2)
    for source in sources:
        if source.json["prediction"] != "scaling":
            raise CommandError(f"{source.path}: this prediction has no curve; make it with "
                               "`latjit model NAME --scaling --json`")
        try:
            draw_curve(times, efficiencies, source.json, options.every_split)
        except (LookupError, TypeError, ValueError, ArithmeticError) as error:
            raise CommandError(f"{source.path}: expected the JSON of `latjit model --scaling`, "
                               f"but it is damaged ({error!r}); write it again") from error
    figure.suptitle("Strong scaling: a prediction of latjit model, not a measurement")
    times.set(xscale="log", yscale="log", xlabel="ranks",
              ylabel="predicted time [µs]; dotted: ideal")
    efficiencies.set(xscale="log", xlabel="ranks",
                     ylabel="predicted efficiency, with the best -geom")
    efficiencies.margins(0.1)
    efficiencies.set_ylim(bottom=0)
    times.legend(fontsize="x-small")
    return figure
