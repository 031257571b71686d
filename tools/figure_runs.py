"""The commands behind the figures, and arithmetic on what they report.

`bench("copy")["gbs"] / 1e3` is a Quantity. Nothing runs until its value is asked of a Runner, which
runs each command once, one at a time, in an empty folder.
"""

from __future__ import annotations

import contextlib
import json
import operator
import os
import shlex
import signal
import subprocess
import tempfile
import time
import xml.etree.ElementTree as ET
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

CHECKOUT = Path(__file__).resolve().parents[1]


class Failure(Exception):
    """A figure could not be had; the message says why."""


@dataclass(frozen=True)
class Quantity:
    value: Callable[[Runner], float]
    runs: tuple[Run, ...] = ()

    def combined(self, other: Quantity | float, how: Callable[[float, float], float]) -> Quantity:
        second = other if isinstance(other, Quantity) else constant(other)
        return Quantity(lambda runner: how(self.value(runner), second.value(runner)),
                        self.runs + second.runs)

    def __add__(self, other: Quantity | float) -> Quantity:
        return self.combined(other, operator.add)

    def __mul__(self, other: Quantity | float) -> Quantity:
        return self.combined(other, operator.mul)

    def __truediv__(self, other: Quantity | float) -> Quantity:
        return self.combined(other, operator.truediv)


def constant(number: float) -> Quantity:
    return Quantity(lambda runner: number)


@dataclass(frozen=True)
class Run:
    """A command, which may start with NAME=VALUE and may name {latjit}, {checkout}, {includes} and
    {libraries}. Its keys are those of the JSON that it prints, and `wall_seconds`; `profile.KEY`,
    if it writes profile.json; and `plaquette`, over the second half of a chain in out.xml."""

    command: str
    cold: bool = False  # with empty caches
    pool_bytes: Quantity | None = None

    def __getitem__(self, key: str) -> Quantity:
        return Quantity(lambda runner: runner.number(self, key), (self,))

    def __str__(self) -> str:
        return self.command.format(latjit="latjit", checkout=".", includes="-I...",
                                   libraries="-llatjit")


def bench(words: str, before: str = "", cold: bool = False,
          pool_bytes: Quantity | None = None) -> Run:
    return Run(f"{before} {{latjit}} bench {words} --json".strip(), cold, pool_bytes)


def flattened(value: Any, prefix: str = "") -> dict[str, Any]:
    """Such as {"cases.0.ratio": 1}."""
    if not isinstance(value, (dict, list)):
        return {prefix.removesuffix("."): value}
    members = value.items() if isinstance(value, dict) else enumerate(value)
    return {key: leaf for name, member in members
            for key, leaf in flattened(member, f"{prefix}{name}.").items()}


def results_in(folder: Path, printed: str) -> dict[str, Any]:
    results = flattened(json.loads(printed)) if printed.startswith("{") else {}
    if (folder / "profile.json").exists():
        results |= flattened(json.loads((folder / "profile.json").read_text()), "profile.")
    if (folder / "out.xml").exists():
        chain = [float(element.text or "")
                 for element in ET.parse(folder / "out.xml").iter("w_plaq")]
        settled = chain[len(chain) // 2:]
        results |= {"plaquette": sum(settled) / len(settled)} if settled else {}
    return results


@dataclass
class Runner:
    latjit: Path
    timeout: float
    results: dict[Run, dict[str, Any] | Failure] = field(default_factory=dict)

    def report(self, run: Run) -> dict[str, Any]:
        if run not in self.results:
            try:
                with tempfile.TemporaryDirectory() as folder:
                    self.results[run] = self.execute(run, Path(folder))
            except (Failure, OSError, ValueError, ET.ParseError) as error:
                self.results[run] = Failure(f"{run}: {error}")
        result = self.results[run]
        if isinstance(result, Failure):
            raise result
        return result

    def number(self, run: Run, key: str) -> float:
        number = self.report(run).get(key)
        if not isinstance(number, (int, float)):
            raise Failure(f"{run}: it reported no {key}")
        return float(number)

    def words(self, run: Run) -> list[str]:
        includes = [*CHECKOUT.glob("*/include"), *CHECKOUT.glob("lib/*/include")]
        words = shlex.split(run.command.format(
            latjit=shlex.quote(str(self.latjit)), checkout=shlex.quote(str(CHECKOUT)),
            includes=shlex.join(f"-I{folder}" for folder in includes),
            libraries=shlex.join([f"-L{self.latjit.parents[1] / 'lib'}", "-llatjit"])))
        if run.pool_bytes is not None:
            words += ["-poolsize", f"{run.pool_bytes.value(self):.0f}b"]
        return words

    def execute(self, run: Run, folder: Path) -> dict[str, Any]:
        words = self.words(run)
        settings = dict(os.environ)
        for cache in {"QDP_TEMP", "QUDA_RESOURCE_PATH"} & {name
                                                           for name in settings if settings[name]}:
            settings[cache] = os.path.abspath(settings[cache])
        if run.cold:
            settings.update(QDP_TEMP=str(folder), QUDA_RESOURCE_PATH=str(folder),
                            CUDA_CACHE_DISABLE="1")
        while words[0].partition("=")[0].isidentifier() and "=" in words[0]:
            name, _, settings[name] = words.pop(0).partition("=")
        start = time.monotonic()
        with subprocess.Popen(words, cwd=folder, env=settings, stdin=subprocess.DEVNULL,
                              stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True,
                              errors="replace", start_new_session=True) as process:
            try:
                printed, complaints = process.communicate(timeout=self.timeout)
            except subprocess.TimeoutExpired:
                raise Failure(f"stopped after {self.timeout:g} s; raise --timeout") from None
            finally:
                if process.returncode is None:
                    stop(process)
        seconds = time.monotonic() - start
        if process.returncode != 0:
            cause = " ".join(complaints.split())[-300:]
            raise Failure(f"exit status {process.returncode}: {cause}")
        return results_in(folder, printed) | {"wall_seconds": seconds}


def stop(process: subprocess.Popen[str]) -> None:
    """With its children. mpirun needs a moment to end its ranks."""
    for how in (signal.SIGTERM, signal.SIGKILL):
        with contextlib.suppress(ProcessLookupError, subprocess.TimeoutExpired):
            os.killpg(process.pid, how)
            process.wait(3)
