"""Correlators and flows with known answers and autocorrelation, as arrays and as outputs."""

import numpy as np
from inputs import element, text
from scipy.signal import lfilter

from latjit.commands.chains import Chain, streams_by_name

SLICES, SIZE = 32, 16
MASS, GAP, QUARK_MASS, T0 = 0.3, 0.6, 0.02, 2.8
TIMES = np.arange(SLICES)


def chain_of(count):
    return Chain(streams_by_name([f"cfg_{i}" for i in range(count)]))


def markov(rng, tau, *shape, axis=0):
    """Noise of variance 1, whose tau_int along the axis is `tau`."""
    memory = (2 * tau - 1) / (2 * tau + 1)
    white = np.moveaxis(rng.normal(size=shape), axis, 0) * np.sqrt(1 - memory ** 2)
    white[0] /= np.sqrt(1 - memory ** 2)
    return np.moveaxis(lfilter([1], [1, -memory], white, axis=0), 0, axis)


def noisy(rng, exact, count, tau=0.5, size=0.1, growth=0.03):
    """Neighbouring slices fluctuate together, as they do on real configurations."""
    slices = markov(rng, 8, count, SLICES, axis=1)
    memory = (2 * tau - 1) / (2 * tau + 1)
    slices[1:] *= np.sqrt(1 - memory ** 2)
    noise = lfilter([1], [1, -memory], slices, axis=0)
    return exact * (1 + size * np.exp(growth * np.minimum(TIMES, SLICES - TIMES)) * noise)


def cosh(energy, sign=1):
    return np.exp(-energy * TIMES) + sign * np.exp(-energy * (SLICES - TIMES))


def meson(energy=MASS):
    return 0.5 * cosh(energy) + 0.8 * cosh(energy + GAP)


def axial():
    """Its symmetric difference is 2 m times the meson."""
    return -2 * QUARK_MASS * (0.5 * cosh(MASS, -1) / np.sinh(MASS)
                              + 0.8 * cosh(MASS + GAP, -1) / np.sinh(MASS + GAP))


def flow_energy(rng, count, times, tau=0.5):
    """t^2 E rises linearly, so that w0^2 = t0."""
    return 0.3 / T0 / np.maximum(times, 0.01) * (1 + 0.03 * markov(rng, tau, count, 1))


def words(values):
    return " ".join(map(repr, np.asarray(values).tolist()))


def spectrum_group(by_momentum, current=None, kappa=0.13, time=0, plaquette=None):
    quark = {"ForwardProp": {"FermionAction": {"FermAct": "WILSON", "Kappa": kappa}},
             "PropSource": {"Source": {"j_decay": 3, "t_srce": f"0 0 0 {time}"}}}
    types = {f"{end}_{kind}_{i}": f"POINT_{end.upper()}" if kind == "type" else "NONE"
             for end in ("source", "sink") for kind in ("type", "disp_type") for i in (1, 2)}
    momenta = [{"sink_mom": f"{p} 0 0", "mesprop": [{"re": repr(c), "im": 0} for c in row.tolist()]}
               for p, row in enumerate(by_momentum)]
    pair = {"Mass_1": 0, "Mass_2": 0, "t0": time, "SourceSinkType": types,
            "Forward_prop_headers": {"First_forward_prop": quark, "Second_forward_prop": quark},
            "Point_Point_Wilson_Mesons": [{"gamma_value": 15, "momenta": momenta}],
            "Point_Point_Meson_Currents": None if current is None else {
                "Axial_currents": [{"axial_current": words(current)}] * 2}}
    return {"hadspec": {"Observables": plaquette and {"w_plaq": repr(plaquette)},
                        "Wilson_hadron_measurements": [pair]}}


def flow_group(times, energy, charge):
    return {"WilsonFlow": {"wilson_flow_results": {
        "wflow_step": words(times), "wflow_gact4i": words(energy / 2),
        "wflow_gactij": words(energy / 2), "wflow_qtop": words(charge + 0 * times)}}}


def write_output(path, config, plaquette, *groups, size=SIZE):
    path.write_text(text(element("chroma", {
        "Input": {"chroma": {"Cfg": {"cfg_file": config}}},
        "ProgramInfo": {"Setgeom": {"latt_size": f"{size} {size} {size} {SLICES}"}},
        "Observables": {"w_plaq": repr(float(plaquette))}, "InlineObservables": list(groups)})))
    return path
