"""`latjit analyse` on files: synthetic ones with known answers, latjit's own, and Chroma's."""

import json
import subprocess

import numpy as np
import pytest
from command import CHECKOUT, LATJIT, SHARED
from inputs import job, measurement, propagator, sink, source, spectrum, text
from numpy.testing import assert_allclose
from synthetic import (MASS, QUARK_MASS, SIZE, SLICES, T0, axial, cosh, flow_energy, flow_group,
                       markov, meson, noisy, spectrum_group, write_output)

import latjit as lj
from latjit.analysis.ensemble import read_samples

FLOW_TIMES = np.linspace(0, 4, 41)


def near(estimate, truth, largest_error):
    return abs(estimate.value - truth) < 3 * estimate.error < 3 * largest_error * abs(truth)


def ensemble(folder, count=60, seed=1, kappa=0.13, plaquette=0.6, charges=None, size=SIZE):
    rng = np.random.default_rng(seed)
    common = noisy(rng, 1, count)
    moving = [noisy(rng, meson(np.hypot(MASS, 2 * np.pi * n / SIZE)), count) for n in (1, 2)]
    currents = noisy(rng, axial(), count, size=0.02) * common
    charges = np.rint(3 * rng.normal(size=count)) if charges is None else charges
    folder.mkdir(exist_ok=True)
    return [write_output(folder / f"out_{i}.xml", f"links/cfg_{5 * i}.lime",
                         plaquette + 1e-4 * rng.normal(),
                         spectrum_group([meson() * common[i], moving[0][i], moving[1][i]],
                                        currents[i], kappa),
                         flow_group(FLOW_TIMES, energy, charges[i]), size=size)
            for i, energy in enumerate(flow_energy(rng, count, FLOW_TIMES))]


def command(folder, *words):
    return subprocess.run([LATJIT, "analyse", *words], cwd=folder, capture_output=True, text=True)


def test_known_answers(tmp_path):
    found = lj.analyse(ensemble(tmp_path))
    decay_constant = 2 * QUARK_MASS / np.sinh(MASS) * np.sqrt(2 * 0.5 / MASS)
    for name, truth, error in (("m_pi", MASS, 0.01), ("c2_pi", 1, 0.02), ("t0", T0, 0.01),
                               ("w0", T0 ** 0.5, 0.01), ("m_pcac", QUARK_MASS, 0.01),
                               ("f_pi", decay_constant, 0.03),
                               ("chi_top", 9.08 / SIZE ** 3 / SLICES, 0.3)):
        assert near(found[name], truth, error), found


def test_the_command_prints_writes_and_draws(tmp_path):
    files = ensemble(tmp_path / "results", 40)
    result = command(tmp_path, *files)
    assert result.returncode == 0, result.stderr
    assert all(word in result.stdout for word in ("chi2/dof", "window", "tau_int", "kappa 0.13"))
    assert (tmp_path / "analysis.pdf").read_bytes().startswith(b"%PDF")
    written = json.loads((tmp_path / "analysis.json").read_text())
    assert written == json.loads(command(tmp_path, "--json", *reversed(files)).stdout)
    [mass] = [entry for entry in written["results"] if entry["name"] == "m_pi"]
    assert_allclose(mass["value"], lj.analyse(files)["m_pi"].value)
    assert 0.99 < sum(fit["weight"] for fit in mass["fits"]) < 1 + 1e-12
    before = files[0].read_bytes()
    assert command(tmp_path, *files, "--plot", files[0]).returncode == 1
    assert files[0].read_bytes() == before


def test_sources_are_averaged_first_and_copies_count_once(tmp_path):
    rng = np.random.default_rng(2)
    rows, spread = noisy(rng, meson(), 30), noisy(rng, meson(), 30) - meson()

    def outputs(name, *shifts):
        return [write_output(tmp_path / f"{name}{i}.xml", f"cfg_{i}", 0.6 + 1e-5 * np.sin(i),
                             *(spectrum_group([row + shift * spread[i]], time=shift % SLICES)
                               for shift in shifts)) for i, row in enumerate(rows)]

    plain = lj.analyse(outputs("mean", 0))["m_pi"]
    for files in (outputs("both", 1, -1), outputs("a", 1) + outputs("b", -1) + outputs("copy", 1)):
        found = lj.analyse(files)
        assert found.configurations == 30
        assert_allclose([found["m_pi"].value, found["m_pi"].error], [plain.value, plain.error],
                        1e-6)


def test_the_order_is_the_chains_and_not_the_shells(tmp_path):
    values = 0.6 + 1e-4 * markov(np.random.default_rng(3), 4, 1000)
    files = sorted(write_output(tmp_path / f"{i}.xml", f"cfg_{i}", value)
                   for i, value in enumerate(values))
    assert 2.5 < lj.analyse(files)["plaquette"].autocorrelation.tau < 6
    assert_allclose(lj.analyse(files, skip=100)["plaquette"].value, values[100:].mean(), 1e-13)


@pytest.mark.parametrize("change, fragment", [
    ({"kappa": 0.131}, "Kappa is 0.13 in the first, and 0.131"), ({"size": 24}, "lattice"),
    ({"plaquette": 0.605}, "plaquettes")])
def test_different_physics_is_refused(tmp_path, change, fragment):
    files = ensemble(tmp_path / "a", 10) + ensemble(tmp_path / "b", 10, seed=2, **change)
    result = command(tmp_path, *files)
    assert (result.returncode, result.stdout) == (1, "")
    assert "different physics" in result.stderr and fragment in result.stderr


def test_poor_ensembles_give_no_number(tmp_path):
    stuck = np.repeat([2, 3, 2], 20) + 0.05 * np.sin(np.arange(60))
    files = ensemble(tmp_path, charges=stuck)
    with pytest.raises(ValueError, match="frozen: it changes 2 times"):
        lj.analyse(files)["chi_top"]
    result = command(tmp_path, "--json", *files[:3])
    assert result.returncode == 1 and "too few" in result.stderr
    assert {entry["value"] for entry in json.loads(result.stdout)["results"]} == {None}


def test_bad_files_are_named(tmp_path):
    files = ensemble(tmp_path, 2)
    good = files[0].read_text()
    for contents, fragment in ((good[:-100], "expected an output"), ("<other/>", "found none"),
                               (good.replace("<im>0", "<im>x", 1), "damaged"),
                               (good.replace("<wflow_step>0.0", "<wflow_step>nan"), "damaged"),
                               (good.replace("<Input>", "<Failure/><Input>"), "failed")):
        files[0].write_text(contents)
        with pytest.raises(ValueError, match=f"out_0.xml: .*{fragment}"):
            lj.analyse(files)
    with pytest.raises(ValueError, match="twice"):
        lj.analyse([files[1], files[1]])


def test_the_levels_of_a_matrix(tmp_path):
    h5py = pytest.importorskip("h5py")
    rng = np.random.default_rng(5)
    energies, mixing = [0.3, 0.55, 0.9], np.array([[1, 0.5j, 0.2], [0.6, -1, 0.5], [0.3j, 0.7, 1]])
    states = np.stack([noisy(rng, cosh(energy), 50, size=0.03) for energy in [*energies, 0.45]], 2)
    for i, weights in enumerate(states):
        matrix = np.zeros((SLICES, 4, 4), complex)
        matrix[:, :3, :3] = np.einsum("an,tn,bn->tab", mixing, weights[:, :3], mixing.conj())
        matrix[:, 3, 3] = weights[:, 3]
        matrix += 1e-3 * cosh(0.9)[:, None, None] * rng.normal(size=matrix.shape)
        with h5py.File(tmp_path / f"mesons_{i}.h5", "w") as file:
            file.attrs.update(format="latjit distilled mesons", basis_mark=str(i), num_vecs=8,
                              decay_dir=3, displacement_length=1)
            file.update(connected=matrix[None, None], momenta=[[0, 0, 0]], t_sources=[0],
                        gammas=[15, 15, 15, 1], displacements=[[0], [1], [2], [0]])
    found = lj.analyse(tmp_path.glob("*.h5"))
    assert near(found["E0", "operators 3"], 0.45, 0.01), found
    for level, energy in enumerate(energies):
        assert near(found[f"E{level}", "operators 0,1,2"], energy, 0.02), found


def test_latjits_xml_and_hdf5_hold_the_same(tmp_path):
    pytest.importorskip("h5py")
    flow = measurement("WILSON_FLOW", {"version": 1, "nstep": 4, "wtime": 0.1, "t_dir": 3})
    flow["NamedObject"] = {"gauge_in": "default_gauge_field", "gauge_out": "flowed"}
    (tmp_path / "in.xml").write_text(text(job(
        flow, source(), propagator(), sink(),
        spectrum(CurrentP="true", BaryonP="true", mom2_max=1))))
    subprocess.run([LATJIT, "chroma", "-i", "in.xml", "-o", "out.xml", "--hdf5", "out.h5",
                    "--sources", "2"], cwd=tmp_path, check=True)
    _, *from_xml = read_samples(str(tmp_path / "out.xml"), "gamma=7")
    from_hdf5 = read_samples(str(tmp_path / "out.h5"), "gamma=7")
    assert [one.family for one in from_xml] == ["flow", "hadrons"]
    for one, other in zip(from_xml, from_hdf5, strict=True):
        assert (one.mark, one.lattice) == (other.mark, other.lattice)
        np.testing.assert_equal(one.measured, other.measured)
    assert lj.analyse([tmp_path / "out.xml", tmp_path / "out.h5"]).configurations == 1


def test_the_distillation_example_can_be_read(tmp_path):
    pytest.importorskip("h5py")
    subprocess.run([LATJIT, "chroma", "-i", CHECKOUT / "examples/distillation.ini.xml"],
                   cwd=tmp_path, check=True)
    [result] = lj.analyse(tmp_path / "mesons.h5")
    assert "vectors, " in result.of and "too few" in result.reason


@pytest.mark.skipif(not SHARED.is_dir(), reason="../shared is absent")
@pytest.mark.parametrize("case, name", [
    ("spectrum_clover", "m_N"), ("spectrum_wilson_shell", "m_pcac"), ("wilson_flow", "w0"),
    ("meson_displaced", "E(p=0,0,0)"), ("propagator_solvers", "m_pi"), ("hmc_gauge", "plaquette")])
def test_chromas_own_outputs_can_be_read(case, name):
    found = lj.analyse(SHARED / f"chroma/double/{case}/expected.xml.xz")
    assert name in [result.name for result in found]
