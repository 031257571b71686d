"""What an analysis is asked for and what it finds, as objects, as a table and as JSON."""

from __future__ import annotations

import json
import math
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from ..commands.inputs import CommandError
from ..commands.chains import Array, Chain
from .estimates import Estimate, NoNumber, covariance, require_enough
from .fits import Average

MOST_STATES = 4
#: Fits of less weight are left out of the JSON.
LEAST_WEIGHT = 1e-3


@dataclass(frozen=True)
class Options:
    select: str | None = None
    states: int = 3
    c_a: float = 0
    skip: int = 0
    gevp: tuple[int, int] | None = None

    def __post_init__(self) -> None:
        try:
            re.compile(self.select or "")
        except re.error as error:
            raise CommandError(f"select: {self.select} is no regular expression: {error}") from None
        for holds, wanted, found in (
                (1 <= self.states <= MOST_STATES, f"states from 1 to {MOST_STATES}", self.states),
                (math.isfinite(self.c_a), "a finite c_A", self.c_a),
                (self.skip >= 0, "0 or more to skip", self.skip),
                (not self.gevp or 0 <= self.gevp[0] < self.gevp[1], "two rising times for gevp",
                 self.gevp)):
            if not holds:
                raise CommandError(f"expected {wanted}, found {found}")


@dataclass
class Picture:
    """The points that a result comes from, and the curve that was fitted to them."""

    x_label: str
    y_label: str
    x: Array
    y: Array
    errors: Array | None = None
    curve: tuple[Array, Array] | None = None
    #: The axis along which the result is read: "x", "y" or neither.
    axis: str = "y"


@dataclass
class Result:
    """In lattice units. `estimate` is None if the data give no number, and `reason` says why."""

    name: str
    of: str
    configurations: int
    estimate: Estimate | None = None
    reason: str = ""
    fits: Average | None = field(default=None, repr=False)
    picture: Picture | None = field(default=None, repr=False)
    #: For a single fit: chi^2 and its degrees of freedom.
    chi2: tuple[float, int] | None = None

    @staticmethod
    def attempt(name: str, of: str, chain: Chain, find: Callable[[Result], Estimate]) -> Result:
        """`find` may fill in the fits and the picture, and may raise NoNumber."""
        result = Result(name, of, chain.count)
        try:
            require_enough(chain)
            estimate = find(result)
            if not math.isfinite(estimate.value + estimate.error):
                raise NoNumber("the data give no finite value")
            require_enough(chain, estimate.autocorrelation.tau)
            result.estimate = estimate
        except NoNumber as refusal:
            result.reason = str(refusal)
        return result

    def needed(self) -> Estimate:
        """Its estimate, for another result that rests on it."""
        if self.estimate is None:
            raise NoNumber(f"it needs {self.name}, which has none")
        return self.estimate

    def summary(self) -> dict[str, Any]:
        """Its entry in the JSON."""
        entry: dict[str, Any] = {"name": self.name, "of": self.of,
                                 "configurations": self.configurations}
        if self.estimate is None:
            return {**entry, "value": None, "error": None, "reason": self.reason}
        found = self.estimate
        entry.update(value=found.value, error=found.error,
                     statistical_error=found.statistical_error,
                     systematic_error=found.systematic_error, tau_int=found.autocorrelation.tau,
                     tau_int_error=found.autocorrelation.tau_error)
        if self.chi2:
            entry.update(chi2=self.chi2[0], dof=self.chi2[1])
        if self.fits:
            weights: list[float] = self.fits.weights.tolist()
            ranked = sorted(zip(weights, self.fits.fits), key=lambda pair: -pair[0])
            fits = [{"window": fit.window, "states": fit.states, "chi2": fit.chi2,
                     "dof": fit.freedom, "p": fit.p, "weight": weight,
                     "parameters": fit.parameters.tolist()}
                    for weight, fit in ranked if weight >= LEAST_WEIGHT]
            entry.update({key: fits[0][key] for key in ("window", "states", "chi2", "dof", "p")},
                         fits=fits)
        return entry


def _row(result: Result) -> list[str]:
    entry = result.summary()
    if result.estimate is None:
        return [f"  {result.name}", result.reason]
    return [f"  {result.name}", str(result.estimate),
            f"{entry['chi2']:.1f}/{entry['dof']}" if "chi2" in entry else "",
            "{}-{}".format(*entry["window"]) if "window" in entry else "",
            str(entry.get("states") or ""),
            f"{entry['tau_int']:.2f} +- {entry['tau_int_error']:.2f}"]


class Analysis:
    """`analysis["m_pi"]` is an Estimate. If several have that name, add some words of the one's
    `of`, as in `analysis["m_pi", "shell to point"]`."""

    def __init__(self, results: Sequence[Result], lattice: tuple[int, ...]) -> None:
        self.results, self.lattice = results, lattice
        self.configurations = max((result.configurations for result in results), default=0)

    def __iter__(self) -> Iterator[Result]:
        return iter(self.results)

    def __getitem__(self, key: str | tuple[str, str]) -> Estimate:
        name, of = (key, "") if isinstance(key, str) else key
        found = [result for result in self.results if result.name == name and of in result.of]
        if len(found) != 1:
            raise KeyError(f"{len(found)} results are {key}; there are "
                           f"{[(result.name, result.of) for result in found or self.results]}")
        if found[0].estimate is None:
            raise CommandError(f"{name} has no number: {found[0].reason}")
        return found[0].estimate

    def to_gvar(self) -> dict[tuple[str, str], Any]:
        """Correlated GVars, by name and `of`."""
        import gvar
        found = {(one.name, one.of): one.estimate for one in self.results if one.estimate}
        values = [estimate.value for estimate in found.values()]
        return dict(zip(found, gvar.gvar(values, covariance(list(found.values())))))

    def to_json(self) -> str:
        return json.dumps({"format": "latjit analysis", "version": 1, "lattice": self.lattice,
                           "configurations": self.configurations,
                           "results": [result.summary() for result in self.results]},
                          indent=1, allow_nan=False) + "\n"

    def draw(self, path: str) -> None:
        """Each fit over its points, in the format of the name's ending."""
        from .drawing import draw
        draw(self.results, path)

    def __str__(self) -> str:
        head = ["", "value", "chi2/dof", "window", "states", "tau_int"]
        rows = [_row(result) for result in self.results]
        widths = [max(len(row[i]) for row in (head, *rows) if i == 0 or len(row) == len(head))
                  for i in range(len(head))]

        def line(row: list[str]) -> str:
            return "  ".join(cell.ljust(width) for cell, width in zip(row, widths)).rstrip()

        size = f" of {'x'.join(map(str, self.lattice))}" if self.lattice else ""
        lines = [f"{self.configurations} configuration(s){size}, in lattice units", line(head)]
        for i, (result, row) in enumerate(zip(self.results, rows)):
            if i == 0 or result.of != self.results[i - 1].of:
                lines.append(result.of)
            lines.append(line(row))
        return "\n".join(lines)

    __repr__ = __str__


def distinct(labels: Sequence[str]) -> list[str]:
    """Numbers those that occur more than once."""
    return [label if labels.count(label) == 1 else f"{label} (#{labels[:i + 1].count(label)})"
            for i, label in enumerate(labels)]
