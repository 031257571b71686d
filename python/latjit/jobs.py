"""Chroma's input files, their results as arrays, and inline measurements written in Python."""

import os
import sys
import xml.etree.ElementTree as ET
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from .gauge import FileName

if TYPE_CHECKING:
    from .analysis import Analysis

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
               program: Literal["chroma", "hmc", "purgaug"] = "chroma", *,
               sources: int | None = None) -> Results:
    """Runs an input file as the command does. It sets the default lattice and the random state."""
    if sources is not None and program != "chroma":
        raise ValueError(f"only the program 'chroma' has sources, not {program!r}")
    sys.stdout.flush()
    _native.run_program(program, os.fspath(input), os.fspath(output), [], sources or 0)
    return Results(output)


def run_ensemble(input: FileName, configs: Iterable[FileName], output: FileName, *,
                 sources: int | None = None) -> None:
    """`latjit chroma --configs`: the output's name has {config} in it."""
    paths = [os.fspath(path) for path in (
        [configs] if isinstance(configs, (str, os.PathLike)) else configs)]
    if not paths:
        raise ValueError("an ensemble needs at least one gauge file")
    sys.stdout.flush()
    _native.run_program("chroma", os.fspath(input), os.fspath(output), paths, sources or 0)


def analyse(files: Iterable[FileName], *, select: str | None = None, states: int = 3,
            c_a: float = 0, skip: int = 0, gevp: tuple[int, int] | None = None) -> "Analysis":
    """`latjit analyse`: masses and scales with their errors, from the outputs of an ensemble."""
    from .analysis import Options, analyse_files  # SciPy is slow to import
    paths = [files] if isinstance(files, (str, os.PathLike)) else files
    return analyse_files([os.fspath(path) for path in paths],
                         Options(select, states, c_a, skip, gevp))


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
