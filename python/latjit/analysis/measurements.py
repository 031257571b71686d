"""The measurements of Chroma's programs that can be analysed, whichever file holds them."""

from __future__ import annotations

import xml.etree.ElementTree as ET
from collections.abc import Iterator, Sequence
from typing import Protocol

import numpy as np

from ..commands.chains import Array
from .samples import Facts, Sample, facts_in, is_wanted, momentum_name, place_in

DERIVED_LINKS = ("gauge_out", "linksmear_id", "output_id")


class Group(Protocol):
    """An element of an output. A path names elements below it."""

    @property
    def tag(self) -> str: ...

    @property
    def description(self) -> ET.Element:
        """Its echo of the input, and the headers of its quarks."""

    def numbers(self, path: str) -> Array | None: ...

    def text(self, path: str) -> str: ...

    def tags(self) -> list[str]: ...

    def members(self, path: str) -> Sequence[Group]:
        """Of a list whose members hold text too."""

    def rows(self, path: str, tag: str) -> Array | None:
        """The numbers in that tag of each member of a list."""

    def correlators(self, path: str, index: str | None, tag: str) -> Iterator[Correlator]:
        """Those of a list of hadrons, or without an `index` of one."""


class Correlator(Protocol):
    number: int
    momentum: Array

    def values(self) -> Array: ...


def _needed(group: Group, path: str) -> Array:
    numbers = group.numbers(path)
    if numbers is None:
        raise ValueError(f"<{group.tag}> has no {path}")
    return numbers


def _correlators_of(pair: Group, select: str | None) -> dict[str, Array]:
    arrays = {}
    for tag in pair.tags():
        if tag.endswith("_Meson_Currents"):
            axial = pair.rows(f"{tag}/Axial_currents", "axial_current")
            arrays.update({} if axial is None else {"axial": axial[1]})
        elif tag.endswith(("Mesons", "Baryons")):
            word, index, name = (("baryon", "baryon_num", "barprop") if tag.endswith("Baryons") else
                                 ("gamma", None if tag == "Mesons" else "gamma_value", "mesprop"))
            for one in pair.correlators(tag, index, name):
                own = f"{word}={one.number}/" if index else ""
                own += momentum_name(one.momentum)
                if is_wanted(own, select):
                    arrays[own] = one.values() if index is None else one.values().real.copy()
    return arrays


def _add_spectrum(group: Group, sample: Sample, select: str | None) -> None:
    averaged = group.description.findtext("Input/Param/avg_equiv_mom", "").strip().lower()
    for pair in group.members("Wilson_hadron_measurements"):
        headers = pair.description.find("Forward_prop_headers")
        facts = [(f"Mass_{i}", f"{_needed(pair, f'Mass_{i}')[0]:.6g}") for i in (1, 2)]
        facts += [(tag, pair.text(f"SourceSinkType/{tag}")) for tag in (
            f"{end}_{kind}_{i}" for end in ("source", "sink") for kind in ("type", "disp_type")
            for i in (1, 2))]
        facts += [(tag, pair.text(tag)) for tag in (
            "source_particle", "source_wavetype", "sink_particle", "sink_wavetype")]
        _add_quarks(sample, (*facts, ("avg_equiv_mom", averaged), *facts_in(headers)),
                    int(_needed(pair, "t0")[0]), place_in(headers), _correlators_of(pair, select))


def has_ends(facts: Facts, direction: int) -> bool:
    return any("OPEN_" in value or "SCHROEDINGER_" in value
               or (path.endswith("/boundary") and value.split()[direction:direction + 1] == ["0"])
               for path, value in facts)


def _add_quarks(sample: Sample, facts: Facts, time: int, place: str,
                arrays: dict[str, Array]) -> None:
    """Between two ends, sources at different times measure different things."""
    direction = next((int(value) for path, value in facts if path.endswith("/j_decay")), 3)
    facts += (("source_time", str(time)),) if has_ends(facts, direction) else ()
    sample.add((*facts, ("time_direction", str(direction))), f"{time} {place}", arrays)


def _add_propagator(group: Group, sample: Sample) -> None:
    """Its norm on each slice is a pion."""
    source = group.description.find("Source_record_info/MakeSource/PropSource")
    norms = group.numbers("Prop_correlator/prop_corr")
    if source is None or norms is None:
        return
    time = int(source.findtext("t_source", "0"))
    facts = (("source_type_1", source.findtext("Source/SourceType", "").strip()),
             ("sink_type_1", "POINT_SINK"), *facts_in(source, "PropSource/"),
             *facts_in(group.description.find("Input/Param"), "ForwardProp/"))
    _add_quarks(sample, facts, time, place_in(source), {"gamma=15/p=0,0,0": np.roll(norms, -time)})


def _add_flow(group: Group, sample: Sample, derived: set[str], colours: str) -> None:
    results = "wilson_flow_results"
    times = _needed(group, f"{results}/wflow_step")
    arrays = {"time": times, "energy": _needed(group, f"{results}/wflow_gact4i")
              + _needed(group, f"{results}/wflow_gactij")}
    slices = group.rows(f"{results}/wflow_slices", "energy")
    charges = group.numbers(f"{results}/wflow_qtop")
    if slices is not None:  # the ends distort it near them
        quarter = slices.shape[1] // 4
        arrays["energy"] = slices[:, quarter:slices.shape[1] - quarter].mean(axis=1)
    elif charges is not None:
        arrays["charge"] = charges
    start = group.description.findtext("Input/NamedObject/gauge_in", "").strip()
    facts = (("times", f"{len(times)} up to {times[-1]:.6g}"), ("Nc", colours),
             ("smoothed_before", start if start in derived else ""),
             *facts_in(group.description.find("Input/Param")))
    sample.add(facts, "", arrays)


def samples_of(groups: Sequence[Group], path: str, config: str, plaquette: float | None,
               head: ET.Element, select: str | None) -> list[Sample]:
    """The results of one list of measurements, by family. `head` has what is said of the job."""
    def first(xpath: str) -> ET.Element | None:
        found = (element.find(xpath) for element in (head, *(one.description for one in groups)))
        return next((element for element in found if element is not None), None)

    size, colours = first(".//latt_size"), first(".//Nc")
    lattice = () if size is None else tuple(map(int, (size.text or "").split()))
    action = facts_in(first(".//GaugeAction"), "GaugeAction/")
    samples: dict[str, Sample] = {}

    def sample(family: str, group: Group | None = None) -> Sample:
        own = None if group is None else next((found for found in map(group.numbers, (
            "Observables/w_plaq", "GaugeObservables/w_plaq")) if found is not None), None)
        mark = plaquette if own is None else float(own[0])
        return samples.setdefault(family, Sample(family, path, config, mark, lattice, action))

    if plaquette is not None:
        sample("plaquette").add((), "", {"plaquette": np.array([plaquette])})
    derived = {(name.text or "").strip() for group in groups for tag in DERIVED_LINKS
               for name in group.description.iterfind(f"Input/NamedObject/{tag}")}
    spectra = [group for group in groups if "Wilson_hadron_measurements" in group.tags()]
    for group in groups:
        if group in spectra:
            _add_spectrum(group, sample("hadrons", group), select)
        elif group.tag in ("propagator", "propagator_stag") and not spectra:
            _add_propagator(group, sample("hadrons", group))
        elif "wilson_flow_results" in group.tags():
            _add_flow(group, sample("flow", group), derived,
                      "3" if colours is None else (colours.text or "").strip())
        elif group.tag == "QTop" and "qtop" in group.tags():
            sample("charge").add((("k5", str(_needed(group, "k5")[0])),), "",
                                 {"charge": _needed(group, "qtop")})
    return [one for one in samples.values() if one.measured]
