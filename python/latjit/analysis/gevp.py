"""Energy levels from matrices of correlators, by the generalised eigenvalue problem.

C(t1) v = lambda C(t0) v is solved once, for the means. Each v^dagger C(t) v is then dominated by
one level, and is fitted like any other correlator. The noise of v changes it only to second order.
"""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence

import numpy as np
from scipy.sparse.csgraph import connected_components

from ..commands.chains import Array
from .energies import Times, energy_result, mirrored
from .ensemble import Series
from .estimates import FEWEST_CONFIGURATIONS
from .measurements import has_ends
from .results import Options, Result, distinct
from .samples import values_of

#: In standard deviations: for two operators to mix, and for a combination to be kept.
LEAST_MIXING = 5
LEAST_SIGNAL = 3


def _is_significant(samples: Array, deviations: float) -> Array:
    return np.asarray(np.abs(samples.mean(axis=0)) * np.sqrt(len(samples) - 1)
                      > deviations * samples.std(axis=0))


def _channels(folded: Array, t0: int) -> list[Array]:
    """The sets of operators that mix. Folding has removed what is odd in time."""
    at_t0 = folded[:, t0]
    sizes = np.sqrt(np.abs(np.diagonal(at_t0.mean(axis=0))))
    mixes = _is_significant(at_t0, LEAST_MIXING) & (
        np.abs(at_t0.mean(axis=0)) > 1e-10 * np.outer(sizes, sizes))
    count, numbers = connected_components(mixes, directed=False)
    return [np.flatnonzero(numbers == number) for number in range(count)]


def _level_vectors(samples: Array, t0: int, t1: int) -> Array:
    """As columns, from the lowest level up. Combinations that are noise at t0 are left out."""
    means = samples.mean(axis=0)
    sizes = np.sqrt(np.abs(np.diagonal(means[t0]))) + 1e-300
    values, vectors = np.linalg.eigh(means[t0] / np.outer(sizes, sizes))
    vectors = vectors / sizes[:, None]
    own = np.einsum("an,cab,bn->cn", vectors.conj(), samples[:, t0], vectors).real
    kept = (values > 1e-12 * values[-1]) & _is_significant(own, LEAST_SIGNAL)
    if values[-1] <= 0 or not kept.any():
        return np.eye(len(sizes), 1)
    basis = vectors[:, kept] / np.sqrt(values[kept])
    return np.asarray(basis @ np.linalg.eigh(basis.conj().T @ means[t1] @ basis)[1][:, ::-1])


def _levels(series: Series, label: str, momentum: str, options: Options) -> Iterator[Result]:
    facts, samples = dict(series.facts), series.arrays[momentum]
    slices = samples.shape[1]
    label = f"{label}, {momentum}"
    start = min(max(1, slices // 12), 3)
    t0, t1 = options.gevp or (start, 2 * start)
    if t1 > slices // 2 or has_ends(series.facts, int(facts["decay_dir"])):
        yield Result("E0", label, len(samples),
                     reason=f"it needs a periodic lattice, and times up to {slices // 2}")
        return
    hermitian = (samples + samples.conj().swapaxes(2, 3)) / 2
    folded = (hermitian + mirrored(hermitian)) / 2
    enough = len(samples) >= FEWEST_CONFIGURATIONS
    gammas = json.loads(facts["gammas"])
    for channel in _channels(folded, t0) if enough else [np.arange(len(gammas))]:
        own = folded[:, :, channel[:, None], channel]
        of = (f"{label}, operators {','.join(map(str, channel))} with gamma "
              f"{','.join(dict.fromkeys(str(gammas[i]) for i in channel))}")
        for level, vector in enumerate(_level_vectors(own, t0, t1).T[:None if enough else 1]):
            yield energy_result(f"E{level}", of, series.chain, (own @ vector @ vector.conj()).real,
                                Times.of_meson(slices), options.states)


def gevp_results(family: Sequence[Series], options: Options) -> Iterator[Result]:
    labels = distinct([", ".join([f"distillation with {dict(one.facts)['num_vecs']} vectors",
                                  *dict.fromkeys(f"{tag.lower()} {value}"
                                                 for tag in ("Kappa", "Mass")
                                                 for value in values_of(one.facts, tag))])
                       for one in family])
    for series, label in zip(family, labels):
        for momentum in series.arrays:
            yield from _levels(series, label, momentum, options)
