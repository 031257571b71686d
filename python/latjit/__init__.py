"""Lattice field theory whose formulas are compiled at run time, for a GPU or a CPU.

    import latjit as lj
    u = lj.load_gauge("config.lime")
    quark = lj.clover(u, kappa=0.125, csw=1.5)
    pion = lj.slice_sums(lj.local_norm2(lj.propagator(quark, lj.point_source((0, 0, 0, 0)))))
"""

# A process has one C++ runtime. NumPy loads that of a conda environment, which the other packages
# there need, whereas latjit would load the system's older one.
import numpy as _numpy  # noqa: F401

from ._native import (Ends, Error, Field, Formula, Lattice, Part, QuarkLinks, SiteType,
                      SolveResult, Subset, even, everywhere, odd)
from ._native import version as __version__
from .arrays import constant, from_numpy, peek_site, per_member, poke_site, to_numpy
from .distillation import distilled_mesons, elemental, laplace_eigenpairs, perambulator
from .dlpack import from_dlpack
from .fields import (batch, compressed, coordinate, field, gaussian, gaussian_noise, seed, subset,
                     uniform, uniform_noise, zeros, zeros_like)
from .files import load_field, save_field
from .functions import (Gamma, absolute, adj, arccos, arcsin, arctan, arctan2, astype, ceil, cmplx,
                        colour_contract, colour_cross, conj, cos, cosh, exp, explain, exponential,
                        floor, fold, hermitian, imag, inverse_hermitian, invert, join_spins, lift,
                        local_inner, local_inner_real, local_norm2, log, log10, lower_spins,
                        negative, outer, peek_colour, peek_spin, quark_contract, real, reunitarised,
                        shift, sin, sinh, sqrt, tan, tanh, times_i, trace, traceless_antihermitian,
                        transpose, upper_spins, where, with_colour, with_spin)
from .gauge import (Flow, ape_smear, energy_density, field_strength, fix_gauge, gauge_field,
                    gauge_transform, heat_bath, hex_smear, hyp_smear, link_trace, load_gauge,
                    plaquette, polyakov_loop, save_gauge, stout_smear, topological_charge,
                    wilson_flow, wilson_loops)
from .hadrons import (baryons, currents, meson_sequential_source, mesons, momenta,
                      nucleon_sequential_source, point_source, smear_quark, three_point,
                      wall_source)
from .hmc import (Monomial, TimeScale, Trajectory, gauge_monomial, gradient, monomial, one_flavour,
                  staggered_flavours, trajectory, two_flavours)
from .jobs import Results, analyse, measurement, run_chroma, run_ensemble
from .links import GaugeField, open_ends, schroedinger_ends, with_ends
from .operators import Operator, lowest_eigenpairs, operator
from .quarks import Quark, Stencil, clover, domain_wall, quark, staggered, wilson
from .runtime import (get_lattice, rank, rank_count, set_lattice, set_pool_size, statistics,
                      synchronize)
from .solvers import MultigridLevel, Solver, propagator, solve, solve_shifted
from .sums import inner, max, min, norm2, slice_sums, sum
from .types import (Boolean, ColourMatrix, ColourVector, Complex, Fermion, HalfFermion, Integer,
                    Propagator, Real, SpinMatrix, SpinVector)

__all__ = [
    "__version__", "Error", "Field", "Formula", "Lattice", "Monomial", "Part", "QuarkLinks",
    "SiteType", "SolveResult", "Subset", "even", "everywhere", "odd", "constant", "from_numpy",
    "peek_site", "per_member", "poke_site", "to_numpy", "batch", "compressed", "coordinate",
    "field", "gaussian", "gaussian_noise", "seed", "subset", "uniform", "uniform_noise", "zeros",
    "zeros_like", "Gamma", "absolute", "adj", "arccos", "arcsin", "arctan", "arctan2", "astype",
    "ceil", "cmplx", "colour_contract", "colour_cross", "conj", "cos", "cosh", "exp", "explain",
    "exponential", "floor", "fold", "hermitian", "imag", "inverse_hermitian", "invert",
    "join_spins", "lift", "local_inner", "local_inner_real", "local_norm2", "log", "log10",
    "lower_spins", "negative", "outer", "peek_colour", "peek_spin", "quark_contract", "real",
    "reunitarised", "shift", "sin", "sinh", "sqrt", "tan", "tanh", "times_i", "trace",
    "traceless_antihermitian", "transpose", "upper_spins", "where", "with_colour", "with_spin",
    "Flow", "ape_smear", "energy_density", "field_strength", "fix_gauge", "gauge_field",
    "gauge_transform", "heat_bath", "hex_smear", "hyp_smear", "link_trace", "load_gauge",
    "plaquette", "polyakov_loop", "save_gauge", "stout_smear", "topological_charge", "wilson_flow",
    "wilson_loops", "baryons", "mesons", "momenta", "point_source", "smear_quark", "wall_source",
    "TimeScale", "Trajectory", "gauge_monomial", "gradient", "monomial", "one_flavour",
    "staggered_flavours", "trajectory", "two_flavours", "Results", "measurement", "run_chroma",
    "GaugeField", "Operator", "lowest_eigenpairs", "operator", "Quark", "Stencil", "clover",
    "domain_wall", "quark", "staggered", "wilson", "get_lattice", "rank", "rank_count",
    "set_lattice", "set_pool_size", "statistics", "synchronize", "Solver", "propagator", "solve",
    "solve_shifted", "inner", "max", "min", "norm2", "slice_sums", "sum", "Boolean", "ColourMatrix",
    "ColourVector", "Complex", "Fermion", "HalfFermion", "Integer", "Propagator", "Real",
    "SpinMatrix", "SpinVector", "load_field", "save_field", "MultigridLevel", "from_dlpack", "Ends",
    "open_ends", "schroedinger_ends", "with_ends", "currents", "meson_sequential_source",
    "nucleon_sequential_source", "three_point", "laplace_eigenpairs", "perambulator", "elemental",
    "distilled_mesons", "run_ensemble", "analyse",
]
