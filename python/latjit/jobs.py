"""Chroma's input files, their results as arrays, and inline measurements written in Python."""

import os
import sys
import xml.etree.ElementTree as ET
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from .gauge import FileName

Measure = TypeVar("Measure", bound=Callable[..., Mapping[str, ArrayLike]])


def _numbers(element: ET.Element) -> Any:
    real, imaginary = element.find("re"), element.find("im")
    if real is not None and imaginary is not None:
        return complex(_numbers(real), _numbers(imaginary))
    if len(element):
        if any(child.tag != "elem" for child in element):
            raise ValueError(f"<{element.tag}> is a group: name one of its elements")
        return [_numbers(child) for child in element]
    values = [float(word) for word in (element.text or "").split()]
    return values[0] if len(values) == 1 else values


class Results:
    """An XML output of latjit or of Chroma. `results["prop_corr"]` is an array.

    A name is a tag anywhere in the file, or a path such as "Plaquette/w_plaq".
    """

    def __init__(self, path: FileName) -> None:
        self.path = os.fspath(path)
        self.xml = ET.parse(self.path).getroot()

    def all(self, name: str) -> list[NDArray[Any]]:
        """Every element of that name, in the order of the file."""
        return [np.array(_numbers(element)) for element in self.xml.iterfind(f".//{name}")]

    def __getitem__(self, name: str) -> NDArray[Any]:
        found = self.all(name)
        if len(found) != 1:
            raise KeyError(f"{self.path} has {len(found)} of {name}: use all(), or a longer path")
        return found[0]

    def __repr__(self) -> str:
        return f"<Results of {self.path}>"


def run_chroma(input: FileName, output: FileName,
               program: Literal["chroma", "hmc", "purgaug"] = "chroma") -> Results:
    """Runs an input file as the command does. It sets the default lattice and the random state."""
    sys.stdout.flush()
    _native.run_program(program, os.fspath(input), os.fspath(output))
    return Results(output)


def measurement(name: str, parameters: Mapping[str, type] | None = None,
                propagators: Sequence[str] = ()) -> Callable[[Measure], Measure]:
    """A decorator that lets input files name a function as an inline measurement.

    The function gets the links of `gauge_id`, then the propagators that these elements of
    `NamedObject` name, then by keyword these elements of `Param`: each a bool, int, float, str or
    list of floats. It returns real numbers or lists of them, by name, for the output.
    """
    kinds = dict(parameters or {})
    if not set(kinds.values()) <= {bool, int, float, str, list}:
        raise TypeError("a parameter is a bool, an int, a float, a str or a list")

    def register(measure: Measure) -> Measure:
        def run(u: Any, fields: list[Any], values: list[Any]) -> list[tuple[str, list[float]]]:
            results = measure(u, *fields, **dict(zip(kinds, values)))
            return [(key, np.ravel(value).astype(float, casting="same_kind").tolist())
                    for key, value in results.items()]

        _native.register_measurement(name, [(key, kind.__name__) for key, kind in kinds.items()],
                                     propagators, run)
        return measure

    return register
