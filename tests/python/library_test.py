"""Gauge fields, quarks and solvers: the library's, and those written in Python."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import latjit as lj


def gap(x, y):
    return (lj.norm2(x - y) / lj.norm2(y)) ** 0.5


@pytest.mark.parametrize("format, bits", [("ildg", 64), ("nersc", 64), ("milc", 32)])
def test_files(u, tmp_path, format, bits):
    lj.save_gauge(tmp_path / "links", u, format, bits=bits)
    loaded = lj.load_gauge(tmp_path / "links")
    assert max(map(gap, loaded, u)) < (1e-15 if bits == 64 else 1e-6)


def test_files_of_other_fields(tmp_path):
    s = lj.gaussian(lj.Propagator)
    lj.save_field(tmp_path / "s", 2 * s)
    assert gap(lj.load_field(tmp_path / "s"), 2 * s) == 0
    with pytest.raises(lj.Error):
        lj.load_field(tmp_path / "s", lj.Fermion)
    with pytest.raises(lj.Error, match="lattice"):
        lj.save_field(tmp_path / "s", lj.zeros(lj.Real, lj.Lattice((4, 4, 4, 4))))
    assert gap(lj.load_field(tmp_path / "s"), 2 * s) == 0


def test_the_plaquette_is_its_formula(u, lattice):
    loops = sum(lj.real(lj.trace(u[mu] * lj.shift(u[nu], mu) * lj.adj(u[nu] * lj.shift(u[mu], nu))))
                for mu in range(4) for nu in range(mu))
    assert_allclose(lj.sum(loops) / (18 * lattice.volume), lj.plaquette(u), rtol=1e-13)
    assert_allclose(lj.wilson_loops(u)[0, 0], lj.plaquette(u, "temporal"), rtol=1e-13)


@pytest.mark.parametrize("smear, limit", [
    (lj.stout_smear, 1e-13), (lj.hex_smear, 1e-13),
    (lambda u: lj.wilson_flow(u, 0.02).links, 1e-13),
    (lj.ape_smear, 1e-7), (lj.hyp_smear, 1e-7)])  # the square root of the projection's accuracy
def test_smearings_smooth_and_are_covariant(u, smear, limit):
    g = lj.field(lj.reunitarised(lj.gaussian(lj.ColourMatrix)))
    smeared = smear(u)
    assert lj.energy_density(smeared) < lj.energy_density(u)
    assert max(map(gap, smear(lj.gauge_transform(u, g)), lj.gauge_transform(smeared, g))) < limit


def test_gauge_fixing_and_the_heat_bath_leave_their_input(u):
    before = u.copy()
    fixed, g = lj.fix_gauge(u, "landau")
    assert lj.link_trace(fixed) > lj.link_trace(u)
    assert max(map(gap, lj.gauge_transform(u, g), fixed)) < 1e-12
    assert 0.55 < lj.plaquette(lj.heat_bath(u, 6.0, updates=5)) < 0.65
    assert max(map(gap, u, before)) == 0


@pytest.mark.parametrize("make, options", [
    (lambda u: lj.clover(u, kappa=0.11, csw=1.2), {"precision": "half"}),
    (lambda u: lj.wilson(u, mass=0.3, smearing=lj.stout_smear), {"method": "bicgstab"}),
    (lambda u: lj.wilson(u, mass=0.3),
     {"method": "multigrid", "levels": [lj.MultigridLevel((2, 2, 2, 2), 6)]}),
    (lambda u: lj.staggered(u, 0.3), {})])
def test_solutions_solve(u, make, options):
    quark = make(u)
    b, solver = lj.gaussian(quark.type), lj.Solver(quark, tolerance=1e-10, **options)
    assert gap(quark(solver(b)), b) < 1e-10 / 0.3  # staggered quarks divide it by their mass
    assert solver.results[0].iterations > 3


def test_domain_wall_quarks_are_gamma5_hermitian(u):
    solver = lj.Solver(lj.domain_wall(u, 0.3, 4))
    a, b, g5 = lj.gaussian(lj.Fermion), lj.gaussian(lj.Fermion), lj.Gamma(15)
    assert_allclose(lj.inner(a, g5 * solver(b)), lj.inner(g5 * solver(a), b), rtol=1e-9)


def test_not_converging_is_an_error(u):
    with pytest.raises(lj.Error, match="iterations"):
        lj.solve(lj.wilson(u, mass=0.3), lj.gaussian(lj.Fermion), max_iterations=2)


def laplacian(x, dagger):
    return 8.5 * x - sum(lj.shift(x, mu) + lj.shift(x, mu, -1) for mu in range(4))


def test_an_operator_of_ones_own_against_fourier(lattice):
    calls = []
    op = lj.operator(lambda *given: calls.append(1) or laplacian(*given), lj.Complex, positive=True)
    momenta = np.meshgrid(*(2 * np.pi * np.fft.fftfreq(n) for n in lattice.extents), indexing="ij")
    values = 8.5 - 2 * np.cos(momenta).sum(0)
    b = lj.gaussian(lj.Complex)

    def exact(shift):
        return np.fft.ifftn(np.fft.fftn(b.numpy()) / (values + shift))

    solver = lj.Solver(op, precision="single")
    assert_allclose(solver(b).numpy(), exact(0), atol=1e-10)
    assert len(calls) < solver.results[0].iterations / 2
    for shift, x in zip((0.1, 2), lj.solve_shifted(op, b, (0.1, 2))):
        assert_allclose(x.numpy(), exact(shift), atol=1e-10)
    assert_allclose(lj.lowest_eigenpairs(op, 3)[0], np.sort(values, None)[:3], atol=1e-9)


def test_normal_and_adjoint_operators(u):
    m, x = lj.wilson(u, mass=0.3).preconditioned, lj.gaussian(lj.Fermion)
    x = lj.field(x, m.sites)
    assert lj.norm2(m.normal(2)(x) - m.adjoint()(m(x)) - 2 * x, m.sites) < 1e-22


def test_an_action_of_ones_own_is_the_librarys(u):
    def wilson(links):
        def hop(x, dagger):
            sign = -1 if dagger else 1
            return -0.5 * sum(links.forward(x - sign * (lj.Gamma(1 << mu) * x), mu)
                              + links.backward(x + sign * (lj.Gamma(1 << mu) * x), mu)
                              for mu in range(4))
        return lj.Stencil(hop, lambda x, _: 4.3 * x, lambda x, _: x / 4.3)

    b = lj.gaussian(lj.Fermion)
    assert gap(lj.solve(lj.quark(u, wilson), b, precision="single"),
               lj.solve(lj.wilson(u, mass=0.3), b)) < 1e-10


def test_the_pion_is_the_propagators_norm(u):
    s = lj.propagator(lj.wilson(u, mass=0.3), lj.point_source((1, 0, 0, 2)))
    assert_allclose(lj.mesons(s, source=(1, 0, 0, 2))[15, 0],
                    np.roll(lj.slice_sums(lj.local_norm2(s)), -2), rtol=1e-12)
