"""Errors cover the truth as often as they claim, and agree with outside numbers."""

import numpy as np
import pytest
from command import FULL
from numpy.testing import assert_allclose
from synthetic import (MASS, QUARK_MASS, SLICES, T0, TIMES, axial, chain_of, cosh, flow_energy,
                       markov, meson, noisy)

from latjit.analysis import Analysis, Estimate, Options, Result
from latjit.commands.chains import Chain, streams_by_name
from latjit.analysis.energies import Times, energy_result
from latjit.analysis.ensemble import Series
from latjit.analysis.estimates import derived
from latjit.analysis.flow import flow_results
from latjit.analysis.hadrons import Pair

TRIALS = 600 if FULL else 100


def pion(rng, count, tau, exact=None, **noise):
    samples = noisy(rng, meson() if exact is None else exact, count, tau, **noise)
    return energy_result("m", "", chain_of(count), samples, Times.of_meson(SLICES), 3)


def nucleon(rng, count, tau):
    samples = noisy(rng, np.exp(-0.7 * TIMES) + 2 * np.exp(-1.3 * TIMES), count, tau, growth=0.2)
    return energy_result("m", "", chain_of(count), samples, Times.of_baryon(SLICES), 3)


def pcac_mass(rng, count, tau):
    common = noisy(rng, 1, count, tau)
    arrays = {"gamma=15/p=0,0,0": meson() * common,
              "axial": noisy(rng, axial(), count, tau, 0.02) * common}
    series = Series((("time_direction", "3"),), arrays, chain_of(count), ())
    pair = Pair(series, "", Options(states=1))
    return Result.attempt("m", "", series.chain, pair._pcac_mass)


def scale(rng, count, tau):
    times = np.linspace(0, 4, 41)
    arrays = {"time": times[None], "energy": flow_energy(rng, count, times, tau)}
    series = Series((("Nc", "3"), ("smoothed_before", "")), arrays, chain_of(count), ())
    return next(flow_results([series], Options()))


def coverage(measure, truth, count, tau, trials=TRIALS):
    rng = np.random.default_rng(count)
    found = [one for one in (measure(rng, count, tau).estimate for _ in range(trials)) if one]
    assert len(found) > 0.9 * trials
    return np.mean([abs(one.value - truth) < one.error for one in found])


@pytest.mark.parametrize("measure, truth", [(pion, MASS), (nucleon, 0.7), (pcac_mass, QUARK_MASS),
                                            (scale, T0)])
@pytest.mark.parametrize("count, tau", [(40, 0.5), (400, 3)])
def test_one_sigma_covers_the_truth(measure, truth, count, tau):
    assert abs(coverage(measure, truth, count, tau) - 0.683) < 0.05 + 2 * 0.47 / TRIALS ** 0.5


def test_tau_int_and_the_error_of_a_known_process():
    found = Estimate.mean_of(chain_of(40000), markov(np.random.default_rng(1), 8, 40000))
    assert abs(found.autocorrelation.tau - 8) < 2 * found.autocorrelation.tau_error < 1.5
    assert_allclose(found.error, (16 / 40000) ** 0.5, rtol=0.08)


def test_streams_and_their_order_come_from_the_names():
    names = [f"b{beta}_cfg_{n}.v2" for n in (100, 1000, 200, 300, 500, 900) for beta in "xy"]
    first, second = streams_by_name(names)
    assert [names[i] for i in second.members[-2:]] == ["by_cfg_900.v2", "by_cfg_1000.v2"]
    assert first.slots.tolist() == [0, 1, 2, 4, 8, 9]


def with_gaps():
    names = [f"{run}_{4 * n}" for run in "ab" for n in range(300) if n % 7 != 3]
    chain, noise = Chain(streams_by_name(names)), markov(np.random.default_rng(2), 4, len(names), 2)
    for stream in chain.streams:  # pyerrors gives each stream a mean of its own
        noise[stream.members] -= noise[stream.members].mean(axis=0)
    return [Estimate.mean_of(chain, 10 + column) for column in (noise[:, 0], noise.sum(axis=1))]


def test_pyerrors_finds_the_same():
    pytest.importorskip("pyerrors")
    a, b = with_gaps()
    mass = pion(np.random.default_rng(3), 300, 2).estimate
    for ours, theirs in ((derived(lambda a, b: np.log(a / b), a, b),
                          np.log(a.to_pyerrors() / b.to_pyerrors())), (mass, mass.to_pyerrors())):
        theirs.gamma_method()
        assert_allclose([ours.value, ours.error, *ours.autocorrelation[1:3]],
                        [theirs.value, theirs.dvalue, theirs.e_tauint["latjit"],
                         theirs.e_dtauint["latjit"]], rtol=1e-9, atol=1e-14)


def test_gvar_gets_the_correlations():
    pytest.importorskip("gvar")
    a, b = with_gaps()
    both = Analysis([Result("a", "", 0, a), Result("b", "", 0, b)], ()).to_gvar()
    assert_allclose([both["a", ""].sdev, both["b", ""].mean], [a.error, b.value])
    assert_allclose((both["a", ""] - both["b", ""]).sdev, derived(np.subtract, a, b).error,
                    rtol=0.2)


@pytest.mark.parametrize("reason, count, tau, exact, size", [
    ("too few configurations: 9", 9, 0.5, meson(), 0.1),
    ("too few configurations: 40 with tau_int", 40, 10, meson(), 0.1),
    ("no plateau", 60, 200, meson(), 0.1),
    ("the signal ends", 50, 0.5, meson(), 20),
    ("no window", 200, 0.5, cosh(MASS) * (1 + 0.1 * np.cos(np.pi * TIMES / 2)), 0.01),
    ("no window", 200, 0.5, np.exp(-0.5 * np.minimum(TIMES, SLICES - TIMES) ** 0.5), 0.001)])
def test_poor_data_give_no_number(reason, count, tau, exact, size):
    result = pion(np.random.default_rng(4), count, tau, exact, size=size)
    assert result.estimate is None and reason in result.reason


def test_numbers_print_with_their_errors():
    def shown(value, error):
        return str(Estimate(chain_of(2), value, np.zeros(2), {"": np.array([error])}))

    assert [shown(0.29876, 0.00171), shown(2.7854, 0.00996), shown(-31.4, 2.5), shown(1234, 56),
            shown(8.3e-5, 1.2e-5)] == ["0.2988(17)", "2.785(10)", "-31.4(2.5)", "1234(56)",
                                       "8.3(1.2)e-5"]
