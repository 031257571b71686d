"""Many files as one ensemble: the same physics, each configuration once, and in their order."""

from __future__ import annotations

import gc
import multiprocessing
import os
from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial
from xml.etree.ElementTree import ParseError

import numpy as np

from ..commands.inputs import CommandError, read_input
from ..commands.words import require_distinct
from ..commands.chains import Array, Chain, Stream, streams_by_name
from .hdf5_outputs import hdf5_samples
from .results import Options
from .samples import Facts, Sample
from .xml_outputs import xml_samples

FILES_AT_ONCE = 16
#: Two runs of one measurement agree this well, whatever their solvers and precisions.
SAME_NUMBERS = 1e-4

#: The samples of one gauge field.
Configuration = list[Sample]


@dataclass(frozen=True, eq=False)
class Series:
    """One measurement along the chain. Each array's first index is the configuration."""

    facts: Facts
    arrays: dict[str, Array]  # means over the sources
    chain: Chain
    lattice: tuple[int, ...]


def _is_hdf5(path: str) -> bool:
    if not os.path.isfile(path) or not os.access(path, os.R_OK):
        return False
    with open(path, "rb") as file:
        return file.read(8) == b"\x89HDF\r\n\x1a\n"


def read_samples(path: str, select: str | None) -> list[Sample]:
    collects = gc.isenabled()
    gc.disable()  # which would look at each element of the tree many times
    try:
        if _is_hdf5(path):
            samples = hdf5_samples(path, select)
        else:
            root = read_input(path).xml
            samples = [] if root is None else xml_samples(path, root, select)
    except CommandError:
        raise
    except (ValueError, LookupError, OSError, RuntimeError, ParseError) as error:
        raise CommandError(f"{path}: the file is damaged ({error}); make it again, or leave it "
                           "out") from error
    finally:
        if collects:
            gc.enable()
    if not samples:
        raise CommandError(f"{path}: expected an output with correlators, a flow or a plaquette, "
                           "found none; check that it is the right file")
    return samples


def _read_all(paths: Sequence[str], select: str | None, workers: int) -> list[Sample]:
    read = partial(read_samples, select=select)
    workers = min(workers, len(paths) // FILES_AT_ONCE)
    if workers < 2:
        return [sample for path in paths for sample in read(path)]
    with ProcessPoolExecutor(workers, multiprocessing.get_context("fork")) as pool:
        return [one for some in pool.map(read, paths, chunksize=FILES_AT_ONCE) for one in some]


def _refuse_mix(one: Sample, other: Sample, difference: str) -> CommandError:
    return CommandError(f"{one.path} and {other.path} hold different physics: {difference}; "
                        "analyse each kind by itself")


def _difference(one: Facts, other: Facts) -> str:
    ours, theirs = dict(one), dict(other)
    paths = [path for path in {**ours, **theirs} if ours.get(path) != theirs.get(path)]
    path = next((path for path in paths if "/" in path and path in ours and path in theirs),
                paths[0])
    return (f"{path.rpartition('/')[2]} is {ours.get(path, 'absent')} in the first, and "
            f"{theirs.get(path, 'absent')} in the second")


def _require_one_ensemble(samples: Sequence[Sample]) -> None:
    def require_same(facts_of: Callable[[Sample], Facts]) -> None:
        stating = [sample for sample in samples if facts_of(sample)]
        for sample in stating:
            if facts_of(sample) != facts_of(stating[0]):
                raise _refuse_mix(stating[0], sample,
                                  _difference(facts_of(stating[0]), facts_of(sample)))

    require_same(lambda one: (("the lattice", "x".join(map(str, one.lattice))),)
                 if one.lattice else ())
    require_same(lambda one: one.action)


def _layout(arrays: dict[str, Array]) -> Facts:
    return tuple((f"the size of {name.replace('/', ' ')}", str(array.shape))
                 for name, array in arrays.items())


def _require_same_measurements(samples: Sequence[Sample]) -> None:
    first = samples[0]
    layouts = {facts: _layout(next(iter(by_place.values())))
               for facts, by_place in first.measured.items()}
    for sample in samples:
        ours = [facts for facts in first.measured if facts not in sample.measured]
        theirs = [facts for facts in sample.measured if facts not in first.measured]
        if ours or theirs:
            raise _refuse_mix(first, sample, _difference(ours[0], theirs[0]) if ours and theirs else
                              f"the {'first' if ours else 'second'} has more measurements")
        for facts, by_place in sample.measured.items():
            for layout in map(_layout, by_place.values()):
                if dict(layout) != dict(layouts[facts]):
                    raise _refuse_mix(first, sample, _difference(layouts[facts], layout))


def _contradict(samples: Sequence[Sample]) -> bool:
    """Whether one source has two different results among them."""
    known: dict[tuple[Facts, str], dict[str, Array]] = {}
    for sample in samples:
        for facts, by_place in sample.measured.items():
            for place, arrays in by_place.items():
                earlier = known.setdefault((facts, place), arrays)
                if earlier is not arrays and any(
                        np.abs(array - earlier[name]).max() > SAME_NUMBERS * np.abs(array).max()
                        for name, array in arrays.items()):
                    return True
    return False


def _configurations(samples: Sequence[Sample], level: int = 0) -> list[Configuration]:
    """By the field's mark, or where that proves to be no mark, by its name, or else by the file."""
    def key(sample: Sample) -> Hashable:
        if level == 0:
            return f"{sample.mark:.13g}" if isinstance(sample.mark, float) else sample.mark
        return os.path.basename(sample.config) if level == 1 else id(sample)

    groups = defaultdict(list)
    for sample in samples:
        groups[key(sample)].append(sample)
    return [one for known, group in groups.items() for one in (
        [group] if known and not _contradict(group) else _configurations(group, level + 1))]


def _names(configurations: Sequence[Configuration]) -> list[str]:
    """The shortest that tell them apart."""
    firsts = [min(group, key=lambda sample: (sample.config, sample.path))
              for group in configurations]
    for names in ([os.path.basename(one.config) for one in firsts], [one.config for one in firsts],
                  [os.path.basename(one.path) for one in firsts]):
        if len(set(names)) == len(names):
            return names
    return [f"{one.path} {one.config}" for one in firsts]


def _require_one_plaquette(configurations: Sequence[Configuration]) -> None:
    """Most files do not state their action, but two ensembles leave a gap between plaquettes."""
    firsts = [(group[0].mark, group[0]) for group in configurations]
    marked = sorted(((mark, one) for mark, one in firsts if isinstance(mark, float)),
                    key=lambda pair: pair[0])
    values = np.array([mark for mark, _ in marked])
    if len(np.unique(values)) < 6:
        return
    cut = int(np.diff(values).argmax()) + 1
    squares = sum(side.var() * len(side) for side in (values[:cut], values[cut:]))
    gap = (values[cut] - values[cut - 1]) / max(np.sqrt(squares / (len(values) - 2)), 1e-300)
    if gap > 6 + 1000 / len(values) ** 2:
        raise _refuse_mix(marked[cut - 1][1], marked[cut][1],
                          f"{cut} of the plaquettes are up to {values[cut - 1]:.6f} and "
                          f"{len(values) - cut} from {values[cut]:.6f} on, which is {gap:.0f} "
                          "times their spread apart (--skip drops the start of a chain that was "
                          "not yet thermalised)")


def _in_order(configurations: list[Configuration], skip: int,
              chains: dict[Hashable, Chain]) -> tuple[list[Configuration], Chain]:
    """Families with the same configurations share their chain, and so are correlated."""
    streams: list[Stream] = []
    kept: list[Configuration] = []
    for stream in streams_by_name(_names(configurations)):
        members = stream.members[skip:]
        if len(members):
            streams.append(Stream(stream.name, len(kept) + np.arange(len(members)),
                                  stream.numbers[skip:]))
            kept += [configurations[member] for member in members]
    if not kept:
        raise CommandError(f"--skip {skip} leaves none of the {len(configurations)} configurations")
    key = tuple((stream.name, *stream.numbers) for stream in streams)
    return kept, chains.setdefault(key, Chain(streams))


def _means(configurations: Sequence[Configuration], facts: Facts) -> dict[str, Array]:
    rows = defaultdict(list)
    for group in configurations:
        sources = {place: arrays for sample in group
                   for place, arrays in sample.measured[facts].items()}
        for name in next(iter(sources.values())):
            rows[name].append(sum(sources[place][name] for place in sorted(sources)) / len(sources))
    return {name: np.array(values) for name, values in rows.items()}


def read_ensemble(paths: Sequence[str], options: Options, workers: int) -> dict[str, list[Series]]:
    """By family."""
    if not paths:
        raise CommandError("an analysis needs at least one file")
    require_distinct(paths)
    samples = _read_all(paths, options.select, workers)
    _require_one_ensemble(samples)
    families = defaultdict(list)
    for sample in samples:
        families[sample.family].append(sample)
    chains: dict[Hashable, Chain] = {}
    lattice = max(sample.lattice for sample in samples)
    ensemble = {}
    for family, own in families.items():
        _require_same_measurements(own)
        configurations, chain = _in_order(_configurations(own), options.skip, chains)
        _require_one_plaquette(configurations)
        ensemble[family] = [Series(facts, _means(configurations, facts), chain, lattice)
                            for facts in own[0].measured]
    return ensemble
