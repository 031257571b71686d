"""Markov chains, and Wolff's Gamma method for errors along them (hep-lat/0306017)."""

from __future__ import annotations

import math
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.fft import irfft, rfft
from numpy.typing import NDArray

Array = NDArray[Any]

#: Wolff's S: the slowest mode is taken to be so many times slower than tau_int suggests.
SLOWEST_MODE = 2
SHORTEST_STREAM = 5
#: If more of a stream than this is missing, its numbers are taken to give only the order.
MOST_MISSING = 0.75


class Autocorrelation(NamedTuple):
    error: float  # of the mean
    tau: float  # 1/2 for independent samples, in steps between configurations
    tau_error: float
    rho: Array  # from lag 0 to the end of the window


@dataclass(frozen=True, eq=False)
class Stream:
    """Configurations of one run, which are independent of those of any other."""

    name: str
    members: Array  # their places among all configurations, in the order of the run
    numbers: Array  # which rise, in multiples of one step

    @cached_property
    def slots(self) -> Array:
        offsets = self.numbers - self.numbers[0]
        return np.asarray(offsets // max(int(np.gcd.reduce(offsets)), 1))


class Chain:
    def __init__(self, streams: Sequence[Stream]) -> None:
        self.streams = streams
        self.count = sum(len(stream.members) for stream in streams)
        self._lags = max(2, max(int(stream.slots[-1]) + 1 for stream in streams) // 2)
        self._pairs = np.maximum(np.rint(self._products(np.ones((self.count, 1)))), 1)

    def _products(self, deltas: Array) -> Array:
        """By lag, summed over the columns. A missing configuration adds nothing."""
        total = np.zeros(self._lags)
        for stream in self.streams:
            length = 1 << (int(stream.slots[-1]) + self._lags).bit_length()
            spread = np.zeros((length, deltas.shape[1]))
            spread[stream.slots] = deltas[stream.members]
            power = (np.abs(rfft(spread, axis=0)) ** 2).sum(axis=1)
            total += irfft(power, length)[:self._lags]
        return total

    def autocorrelation(self, deltas: Array) -> Autocorrelation:
        """`deltas` are deviations from the mean. Of several columns, it takes the mean Gamma."""
        columns = deltas.reshape(self.count, -1)
        scale = float(np.abs(columns).max())
        if scale == 0:
            return Autocorrelation(0, 0.5, 0, np.ones(1))
        gamma = self._products(columns / scale) / self._pairs / columns.shape[1]
        rho, windows, n = gamma / gamma[0], np.arange(1, self._lags), self.count
        taus = np.maximum(0.5 + np.cumsum(rho[1:]), 0.5 + 1e-12)
        slowest = SLOWEST_MODE / np.log((2 * taus + 1) / (2 * taus - 1))
        # Where a wider window would add more noise than it removes bias.
        enough = np.exp(-windows / slowest) < slowest / np.sqrt(windows * n)
        window = int(windows[enough][0] if enough.any() else windows[-1])
        found = float(taus[window - 1])
        tau = found * (1 + (2 * window + 1) / n) / (1 + 1 / n)
        return Autocorrelation(scale * math.sqrt(2 * tau * gamma[0] * (1 + 1 / n) / n), tau,
                               2 * found * math.sqrt(abs(window + 0.5 - found) / n),
                               rho[:window + 1])


def stream_of(name: str, numbered: list[tuple[int, int]]) -> Stream:
    """From each configuration's number, and its place among all."""
    numbers, members = zip(*sorted(numbered))
    if numbers[-1] < 2 ** 62 and len(set(numbers)) == len(numbers):
        stream = Stream(name, np.array(members), np.array(numbers))
        if len(members) >= (1 - MOST_MISSING) * (stream.slots[-1] + 1):
            return stream
    return Stream(name, np.array(members), np.arange(1, len(members) + 1))


def streams_by_name(names: Sequence[str]) -> list[Stream]:
    """The number in the names that takes the most values counts along a stream, and all else in a
    name tells the streams apart. If that gives no streams, there is one, in the names' order."""
    parts = [re.split(r"(\d+)", name) for name in names]
    places = range(-2, -min(map(len, parts)) - 1, -2)
    if places:
        place = max(places, key=lambda i: len({part[i] for part in parts}))
        groups = defaultdict(list)
        for member, part in enumerate(parts):
            groups["".join([*part[:place], "*", *part[place + 1:]])].append(
                (int(part[place]), member))
        if len(groups) == 1 or len(groups) * SHORTEST_STREAM <= len(names):
            return [stream_of(name, group) for name, group in sorted(groups.items())]
    order = sorted(range(len(names)),
                   key=lambda i: [(len(part), part) if part.isdigit() else (0, part)
                                  for part in parts[i]])
    return [Stream("*", np.array(order), np.arange(1, len(names) + 1))]
