"""latjit's HDF5 files: the results of --hdf5, and distillation's meson correlators."""

from __future__ import annotations

import xml.etree.ElementTree as ET
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..commands.inputs import CommandError
from ..commands.chains import Array
from .measurements import samples_of
from .samples import Sample, facts_in, is_wanted, momentum_name


def _attribute(node: Any, name: str) -> str:
    value = node.attrs.get(name, "")
    return value.decode() if isinstance(value, bytes) else str(value)


def _description(node: Any) -> ET.Element:
    return ET.fromstring(_attribute(node, "description") or "<none/>")


@dataclass
class _Correlator:
    number: int
    momentum: Array
    array: Array

    def values(self) -> Array:
        return self.array.copy()


@dataclass(eq=False)
class _Group:
    node: Any
    tag: str
    description: ET.Element

    def numbers(self, path: str) -> Array | None:
        return np.atleast_1d(self.node[path][()]) if path in self.node else None

    def text(self, path: str) -> str:
        owner, _, name = path.rpartition("/")
        return _attribute(self.node[owner or "."], name) if (owner or ".") in self.node else ""

    def tags(self) -> list[str]:
        return list(self.node)

    def members(self, path: str) -> Sequence[_Group]:
        described = self.description.findall(f"{path}/elem")
        return [_Group(self.node[f"{path}/{i}"], "elem",
                       described[i] if described else self.description)
                for i in range(len(self.node[path]))]

    def rows(self, path: str, tag: str) -> Array | None:
        return self.numbers(f"{path}/{tag}")

    def correlators(self, path: str, index: str | None, tag: str) -> Iterator[_Correlator]:
        values, momenta = (self.node[f"{path}/momenta/{name}"][()] for name in (tag, "sink_mom"))
        hadrons = zip(self.node[f"{path}/{index}"][()], momenta, values) if index else [
            (0, momenta, values)]
        for number, its_momenta, its_values in hadrons:
            for momentum, array in zip(its_momenta, its_values):
                yield _Correlator(int(number), momentum, array)


def _distilled_mesons(path: str, file: Any, select: str | None) -> Sample:
    description = _description(file)
    lattice = tuple(map(int, description.findtext("latt_size", "").split()))
    sample = Sample("distillation", path, "", _attribute(file, "basis_mark"), lattice)
    facts = (*((name, _attribute(file, name))
               for name in ("num_vecs", "decay_dir", "displacement_length")),
             *((name, str(file[name][()].tolist())) for name in ("gammas", "displacements")),
             *facts_in(description))
    names = [momentum_name(momentum) for momentum in file["momenta"][()]]
    sample.add(facts, str(file["t_sources"][()].tolist()),
               {name: file["connected"][:, i].mean(axis=0) for i, name in enumerate(names)
                if is_wanted(name, select)})
    return sample


def hdf5_samples(path: str, select: str | None) -> list[Sample]:
    try:
        import h5py
    except ImportError as error:
        raise CommandError(f"{path}: reading HDF5 needs h5py (Debian: python3-h5py)") from error
    with h5py.File(path, "r") as file:
        if "Failure" in file.attrs:
            raise CommandError(f"{path}: the job that wrote this failed; run it again, or leave it "
                               "out")
        if _attribute(file, "format") == "latjit distilled mesons":
            return [_distilled_mesons(path, file, select)]
        samples = []
        for update in (name for name in file if name.startswith("update_")):
            named = sorted((int(name.split("_")[0]), name) for name in file[update])
            groups = [_Group(file[update][name], name.partition("_")[2],
                             _description(file[update][name])) for _, name in named]
            config = _attribute(file, "config") if update == "update_0" else update
            samples += samples_of(groups, path, config, None, ET.Element("head"), select)
        return samples
