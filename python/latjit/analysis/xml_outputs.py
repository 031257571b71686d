"""The XML outputs of latjit and of Chroma: of a job, of a chain, or of one measurement."""

from __future__ import annotations

import xml.etree.ElementTree as ET
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ..commands.inputs import CommandError
from ..commands.chains import Array
from .measurements import samples_of
from .samples import Sample, config_name


def _numbers(element: ET.Element) -> Array:
    return np.array(" ".join(element.itertext()).split(), float)


@dataclass
class _Correlator:
    number: int
    momentum: Array
    element: ET.Element

    def values(self) -> Array:
        numbers = _numbers(self.element)
        return numbers.view(complex) if len(self.element) else numbers


class _Group:
    def __init__(self, element: ET.Element) -> None:
        self.tag, self.description = element.tag, element

    def numbers(self, path: str) -> Array | None:
        element = self.description.find(path)
        return None if element is None else _numbers(element)

    def text(self, path: str) -> str:
        return self.description.findtext(path, "").strip()

    def tags(self) -> list[str]:
        return [child.tag for child in self.description]

    def members(self, path: str) -> Sequence[_Group]:
        return [_Group(member) for member in self.description.iterfind(f"{path}/elem")]

    def rows(self, path: str, tag: str) -> Array | None:
        found = self.description.findall(f"{path}/elem/{tag}")
        return np.stack([_numbers(element) for element in found]) if found else None

    def correlators(self, path: str, index: str | None, tag: str) -> Iterator[_Correlator]:
        for hadron in self.description.iterfind(f"{path}/elem" if index else path):
            number = int(hadron.findtext(index, "")) if index else 0
            for entry in hadron.iterfind("momenta/elem"):
                [values] = entry.findall(tag)
                yield _Correlator(number, np.array(entry.findtext("sink_mom", "").split(), int),
                                  values)


def _plaquette(holder: ET.Element, path: str) -> float | None:
    text = holder.findtext(f"{path}/w_plaq")
    return None if text is None else float(text)


def xml_samples(path: str, root: ET.Element, select: str | None) -> list[Sample]:
    if root.find("Failure") is not None:
        raise CommandError(f"{path}: the job that wrote this failed; run it again, or leave it out")
    head = ET.Element("head")
    head.extend(child for child in root if child.tag in ("Input", "ProgramInfo", "Config_info"))
    is_job = root.find("InlineObservables") is not None
    lists = [root] if is_job else root.findall(".//InlineObservables/..")
    if not lists:  # a measurement's xml_file
        update = root.findtext("update_no", "0").strip()
        return samples_of([_Group(root)], path, "" if update == "0" else update, None, head, select)
    samples = []
    for holder in lists:
        groups = [_Group(group) for group in holder.iterfind("InlineObservables/elem/*")]
        if holder is root:
            config = config_name(head.findtext(".//Cfg/cfg_file", "").strip())
            plaquette = _plaquette(root, "Observables")
        elif holder.findtext("WarmUpP", "").strip() == "true":
            continue
        else:
            chain = head.findtext(".//SavePrefix", "").strip()
            config = f"{chain}_{int(holder.findtext('update_no', '0'))}"
            plaquette = _plaquette(holder, "InlineObservables/elem/Plaquette")
        samples += samples_of(groups, path, config, plaquette, head, select)
    return samples
