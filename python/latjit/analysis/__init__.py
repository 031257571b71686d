"""From the outputs of an ensemble to masses and scales with their errors.

`samples` and its readers take numbers from files, and `ensemble` puts them in the order of their
Markov chain. `hadrons`, `gevp` and `flow` then give results, by `fits` and `estimates`.
"""

from __future__ import annotations

from collections.abc import Sequence

from .ensemble import read_ensemble
from .estimates import Estimate
from .flow import flow_results, plaquette_results, topology_results
from .gevp import gevp_results
from .hadrons import hadron_results
from .results import Analysis, Options, Result

__all__ = ["Analysis", "Estimate", "Options", "Result", "analyse_files"]


def analyse_files(paths: Sequence[str], options: Options, workers: int = 1) -> Analysis:
    """Raises a ValueError if a file cannot be read, or the files hold different physics."""
    ensemble = read_ensemble(paths, options, workers)
    analysers = {"plaquette": plaquette_results, "flow": flow_results, "charge": topology_results,
                 "hadrons": hadron_results, "distillation": gevp_results}
    results = [result for family, analyse in analysers.items() if family in ensemble
               for result in analyse(ensemble[family], options)]
    lattices = [series.lattice for family in ensemble.values() for series in family]
    return Analysis(results, max(lattices))
