"""Gradients and forces against finite differences, and trajectories."""

import pytest
from numpy.testing import assert_allclose

import latjit as lj


def wilson_density(u):
    return -2 * sum(
        lj.real(lj.trace(u[mu] * lj.shift(u[nu], mu) * lj.adj(u[nu] * lj.shift(u[mu], nu))))
        for mu in range(4) for nu in range(mu))


def test_a_gradient():
    x, y = lj.gaussian(lj.Real), lj.gaussian(lj.Real)
    by_x, by_y = lj.gradient(lambda x, y: lj.sin(x) * lj.shift(y, 0), x, y)
    assert lj.norm2(by_x - lj.cos(x) * lj.shift(y, 0)) < 1e-25
    assert lj.norm2(by_y - lj.shift(lj.sin(x), 0, -1)) < 1e-25


def test_a_monomial_of_ones_own_has_the_librarys_force(u):
    for own, known in zip(lj.monomial(wilson_density).force(u), lj.gauge_monomial(6).force(u)):
        assert lj.norm2(own - known) < 1e-24 * lj.norm2(known)


def own_wilson(links):
    return lj.Stencil(lambda x, dagger: -0.5 * links.wilson_hopping(x, dagger),
                      lambda x, _: 4.5 * x, lambda x, _: x / 4.5)


@pytest.mark.parametrize("make", [
    lambda u: lj.monomial(wilson_density, smearing=lj.stout_smear),
    lambda u: lj.two_flavours(lj.clover(u, mass=0.5, csw=1), lj.clover(u, mass=1, csw=1)),
    lambda u: lj.two_flavours(lj.quark(u, own_wilson)),
    lambda u: lj.one_flavour(lj.wilson(u, mass=0.5), (0.1, 50)),
    lambda u: lj.staggered_flavours(lj.staggered(u, 0.5, "naive"), 2)])
def test_forces_are_derivatives(u, make):
    monomial, step = make(u), 1e-5
    monomial.refresh(u)
    xs = [lj.field(lj.traceless_antihermitian(lj.gaussian(lj.ColourMatrix))) for _ in u]
    ahead, behind = (monomial.action([lj.exponential(by * x) * link for x, link in zip(xs, u)])
                     for by in (step, -step))
    slope = 2 * sum(lj.sum(lj.trace(x * f)).real for x, f in zip(xs, monomial.force(u)))
    assert_allclose((ahead - behind) / (2 * step), slope, rtol=1e-5)


def test_domain_wall_quarks_need_their_pauli_villars_fields(u):
    with pytest.raises(ValueError, match="mass 1"):
        lj.two_flavours(lj.domain_wall(u, 0.1, 4))


def test_trajectories_are_reversible_and_of_second_order(u):
    def run(steps):
        lj.seed(3)
        return lj.trajectory(u, lj.TimeScale([lj.monomial(wilson_density)], steps), length=0.5,
                             check_reversibility=True)

    coarse, fine = run(10), run(20)
    assert 3.5 < coarse.delta_h / fine.delta_h < 4.5
    assert fine.reversibility < 1e-11
