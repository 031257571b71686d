"""The kernels and operations of a profile (LATJIT_PROFILE), under the machine's limits."""

from __future__ import annotations

import argparse
import math
import statistics
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ...commands.figures import literal, new_figure
from ...commands.inputs import Input, CommandError, amount

# Work with fewer flops a byte is drawn here, at the height that keeps its rate of bytes.
LEAST_INTENSITY = 0.01
MOST_LABELS = 10
LEAST_DRAWN_SHARE = 0.001  # of the time
GOLDEN_ANGLE = 2.4  # turns each number away from those before it


@dataclass(frozen=True)
class Point:
    name: str
    precision: str
    seconds: float
    bytes: float
    flops: float
    roof: float

    @property
    def intensity(self) -> float:
        return max(self.flops / self.bytes, LEAST_INTENSITY)

    @property
    def gflops(self) -> float:
        return 1e-9 * self.intensity * self.bytes / self.seconds


def recognises(source: Input) -> bool:
    return (isinstance(source.json, dict)
            and {"kernels", "launches", "compile_seconds"} <= source.json.keys())


def add_options(group: argparse._ArgumentGroup) -> None:
    group.add_argument("--labels", type=int, default=MOST_LABELS, metavar="N",
                       help="how many of the longest are named (default: %(default)s)")


def points_of(rows: Any, name: str) -> list[Point]:
    """The longest first, without those that moved nothing."""
    points = [Point(" ".join(str(row[name]).split()), str(row.get("precision", "")),
                    *(amount(row[key]) for key in ("seconds", "bytes", "flops", "roof")))
              for row in rows]
    return sorted((point for point in points if point.seconds > 0 and point.bytes > 0),
                  key=lambda point: -point.seconds)


def copy_rate(profile: Any, kernels: Sequence[Point]) -> float:
    """In GB/s. A profile that does not state it has it in each kernel's roof."""
    implied = [1e-9 * point.bytes / point.seconds / point.roof
               for point in kernels if point.roof > 0]
    return amount(profile.get("copy_gbs", 0)) or statistics.median(implied or [0])


def draw_limits(axes: Any, rate: float, peaks: dict[str, float], points: Sequence[Point]) -> None:
    if rate == 0:
        return
    left = min(point.intensity for point in points) / 2
    right = 3 * max([point.intensity for point in points] + [peak / rate
                                                             for peak in peaks.values()])
    top = min(right, max(peaks.values(), default=math.inf) / rate)
    axes.plot([left, top], [rate * left, rate * top], color="black",
              label=f"copy, {rate:,.0f} GB/s")
    for (precision, peak), style in zip(peaks.items(), ("--", ":")):
        axes.plot([peak / rate, right], [peak, peak], style, color="black",
                  label=f"peak in {precision}, {peak:,.0f} Gflop/s")


def print_points(points: Sequence[Point], what: str, total: float) -> None:
    print(f"# {what}: number, share of the time, flops a byte, Gflop/s, roof, name")
    for number, point in enumerate(points, 1):
        print(f"{number:4} {point.seconds / total:6.3f} {point.flops / point.bytes:8.3f} "
              f"{1e-9 * point.flops / point.seconds:10.2f} {point.roof:5.2f}  {point.name:.100}")


def draw_points(axes: Any, points: Sequence[Point], what: str, total: float) -> None:
    """Each area is a share of the time."""
    for precision in sorted({point.precision for point in points}):
        some = [point for point in points if point.precision == precision]
        axes.scatter([point.intensity for point in some], [point.gflops for point in some],
                     [8 + 900 * point.seconds / total for point in some], alpha=0.5,
                     color="C1" if precision == "single" else "C0",
                     label=literal(f"{what} in {precision}" if precision else what))


def name_points(axes: Any, points: Sequence[Point], total: float) -> None:
    names = []
    for number, point in enumerate(points, 1):
        away = 22 * math.cos(GOLDEN_ANGLE * number), 22 * math.sin(GOLDEN_ANGLE * number)
        axes.annotate(str(number), (point.intensity, point.gflops), away, fontsize=7,
                      textcoords="offset points", ha="center", va="center",
                      arrowprops={"arrowstyle": "-", "linewidth": 0.3, "shrinkA": 0})
        names.append(f"{number}  {point.seconds / total:.0%}  {point.name:.30}")
    axes.text(0.98, 0.02, literal("\n".join(names)), transform=axes.transAxes, fontsize=6.5,
              ha="right", va="bottom", multialignment="left")


def draw_profile(source: Input, panels: Sequence[Any], labels: int) -> None:
    profile = source.json
    groups = {"kernels": points_of(profile["kernels"], "formula"),
              "operations": points_of(profile.get("operations", []), "name")}
    if not groups["kernels"]:
        raise CommandError(f"{source.path}: the profile has no kernel that took time; "
                           "profile a job that runs some")
    rate = copy_rate(profile, groups["kernels"])
    peaks = {precision: peak for precision in ("single", "double")
             if (peak := amount(profile.get(f"peak_gflops_{precision}", 0))) > 0}
    for axes, (what, points) in zip(panels, groups.items()):
        if not points:
            axes.set_axis_off()
            continue
        total = sum(point.seconds for point in points)
        print_points(points, what, total)
        drawn = [point for point in points
                 if point is points[0] or point.seconds >= LEAST_DRAWN_SHARE * total]
        draw_limits(axes, rate, peaks, drawn)
        draw_points(axes, drawn, what, total)
        name_points(axes, drawn[:labels], total)
        roof = sum(point.roof * point.seconds for point in points) / total
        axes.set(xscale="log", yscale="log", xlabel=f"flops a byte (at least {LEAST_INTENSITY})",
                 ylabel="Gflop/s",
                 title=literal(f"{Path(source.path).name}: {what}, roof {roof:.2f}"))
        axes.legend(loc="upper left", fontsize="x-small", markerscale=0.4)


def draw(sources: Sequence[Input], options: argparse.Namespace) -> Any:
    columns = 2 if any(source.json.get("operations") for source in sources) else 1
    figure, panels = new_figure(len(sources), columns)
    for row, source in enumerate(sources):
        try:
            draw_profile(source, panels[row * columns:][:columns], max(options.labels, 0))
        except (KeyError, TypeError, ValueError, AttributeError, ArithmeticError) as error:
            raise CommandError(f"{source.path}: expected a profile, but it is damaged ({error!r}); "
                               "write it again with LATJIT_PROFILE") from error
    return figure
