"""Errors of functions of averages."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

Row = Sequence[float]


class Estimate(NamedTuple):
    value: float
    error: float  # NaN with fewer than two bins


def jackknife(samples: Sequence[Row], function: Callable[[Row], Row],
              bin_size: int = 1) -> list[Estimate]:
    """The function of the mean row, with errors from leaving out each bin in turn.

    Samples that do not fill the last bin are dropped.
    """
    bins = len(samples) // bin_size
    sums = [[math.fsum(column) for column in zip(*samples[i * bin_size:(i + 1) * bin_size])]
            for i in range(bins)]
    totals = [math.fsum(column) for column in zip(*sums)]
    values = function([total / (bins * bin_size) for total in totals])
    if bins < 2:
        return [Estimate(value, math.nan) for value in values]
    others = (bins - 1) * bin_size
    replicas = [function([(total - own) / others for total, own in zip(totals, row)])
                for row in sums]
    estimates = []
    for value, column in zip(values, zip(*replicas)):
        mean = sum(column) / bins
        spread = math.hypot(*(replica - mean for replica in column))
        estimates.append(Estimate(value, spread * math.sqrt((bins - 1) / bins)))
    return estimates
