"""Ends, anisotropy, three-point functions and distillation, by identities and against inputs."""

import numpy as np
import pytest
from inputs import action, job, propagator, source, text
from numpy.testing import assert_allclose

import latjit as lj

ENDS = [lj.open_ends(), lj.schroedinger_ends("non_perturbative")]


@pytest.mark.parametrize("change, options", [
    ({"AnisoParam": {"anisoP": "true", "t_dir": 3, "xi_0": 2, "nu": 1.1}, "clovCoeffR": 1.2,
      "clovCoeffT": 0.7}, {"anisotropy": (2, 1.1), "csw": (1.2, 0.7)}),
    ({"clovCoeff": 1, "boundary": None, "FermionBC": {"FermBC": "OPEN_FERMBC", "cF": 1.1}},
     {"csw": 1, "c_f": 1.1})])
def test_quarks_are_those_of_an_input_file(tmp_path, change, options):
    (tmp_path / "in.xml").write_text(text(job(
        source(), propagator(FermionAction=action(FermAct="CLOVER", **change)), nrow="4 4 4 8")))
    expected = lj.run_chroma(tmp_path / "in.xml", tmp_path / "out.xml")["prop_corr"]
    lj.seed(11, "qdp")
    u = lj.gauge_field("weak")
    quark = lj.clover(lj.with_ends(u, ENDS[0]) if "c_f" in options else u, mass=0.5, **options)
    solved = lj.propagator(quark, lj.point_source((1, 0, 1, 2)))
    assert_allclose(lj.slice_sums(lj.local_norm2(solved)), expected, rtol=1e-9)


@pytest.mark.parametrize("ends", ENDS)
def test_links_keep_their_ends(u, ends):
    u = lj.with_ends(u, ends)
    quarks = lj.two_flavours(lj.wilson(u, mass=1, smearing=lj.stout_smear))
    moved = lj.trajectory(u, lj.TimeScale([lj.gauge_monomial(6, ends=ends), quarks], 4), length=0.1,
                          check_reversibility=True)
    assert abs(moved.delta_h) < 0.1 and moved.reversibility < 1e-10
    for links in (moved.links, lj.heat_bath(u, 6), lj.stout_smear(u),
                  lj.wilson_flow(u, 0.02).links):
        assert links.ends is ends and lj.norm2(links[0] - u[0]) > 0
        assert all(lj.norm2(a - b) == 0 for a, b in zip(links, lj.with_ends(links, ends)))
    for refused in (lambda: lj.ape_smear(u), lambda: lj.staggered(u, 0.1),
                    lambda: lj.trajectory(u, lj.TimeScale([lj.gauge_monomial(6)], 1)),
                    lambda: quarks.action(lj.gauge_field())):
        with pytest.raises((ValueError, lj.Error)):
            refused()


def test_an_open_field_is_open_after_loading(tmp_path):
    lj.save_gauge(tmp_path / "links", lj.with_ends(lj.gauge_field(), ENDS[0]))
    assert lj.plaquette(lj.load_gauge(tmp_path / "links")) == pytest.approx(1)


def test_the_conserved_current_counts_the_quarks_of_a_hadron(u):
    quark = lj.wilson(u, mass=0.5)
    s = lj.propagator(quark, lj.point_source())
    for sequential, gamma, two_point in (
            (lj.meson_sequential_source(s, 4), 15, lj.mesons(s)[15, 0, 4]),
            (lj.nucleon_sequential_source(s, 4, "u"), 0, 2 * lj.baryons(s)[9, 0, 4]),
            (lj.nucleon_sequential_source(s, 4, "d"), 0, lj.baryons(s)[9, 0, 4])):
        charge = lj.three_point(quark, s, lj.propagator(quark, sequential), gamma)[1][8][0]
        assert_allclose(abs(charge[1] - charge[6]), abs(two_point), rtol=1e-8)
    assert_allclose(lj.currents(quark, s)[1][1],
                    -lj.slice_sums(lj.local_inner_real(lj.Gamma(15) * s * lj.Gamma(15),
                                                       lj.Gamma(7) * s * lj.Gamma(15))), atol=1e-14)


def test_distillation_with_every_mode_is_the_sum_of_point_sources():
    lj.set_lattice((2, 2, 2, 4))
    u = lj.gauge_field("weak")
    solver = lj.Solver(lj.wilson(u, mass=1))
    _, vectors = lj.laplace_eigenpairs(u, 24)
    pion = lj.distilled_mesons(lj.perambulator(vectors, solver, 0), 0,
                               [(15, lj.elemental(vectors, u))])
    points = sum(lj.mesons(solver.propagator(lj.point_source((*site, 0))))[15, 0]
                 for site in np.ndindex(2, 2, 2))
    assert_allclose(pion[:, 0, 0], points, rtol=1e-8)


def test_momentum_smearing_keeps_its_plane_wave():
    wave = lj.exp(0.5j * np.pi * lj.coordinate(1)) * lj.constant([1, 0, 0], lj.ColourVector)
    assert lj.norm2(lj.smear_quark(lj.gauge_field(), wave, 1, 4, momentum=(0, 1, 0)) - wave) < 1e-25


def test_whole_powers(u):
    z = lj.gaussian(lj.Complex)
    assert_allclose((z ** 3).numpy(), z.numpy() ** 3, rtol=1e-13)
    for power in (0, 5):
        assert_allclose((u[0] ** power).numpy(), np.linalg.matrix_power(u[0].numpy(), power),
                        atol=1e-13)
