"""The language, against NumPy."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import latjit as lj


def close(formula, expected):
    assert_allclose(formula.numpy(), expected, rtol=1e-12, atol=1e-12)


@pytest.mark.parametrize("type", [lj.Boolean, lj.Integer, lj.Real, lj.Fermion.single,
                                  lj.SiteType("complex128", colour=(2, 2))], ids=str)
def test_arrays_go_there_and_back(type, lattice):
    parts = np.random.default_rng(1).integers(-2, 3, (2, *lattice.extents, *type.shape))
    array = (parts[0] + 1j * parts[1] if "complex" in type.dtype else parts[0]).astype(type.dtype)
    x = lj.from_numpy(array, type)
    assert np.asarray(x).dtype == array.dtype
    assert_array_equal(np.asarray(x), array)
    assert_array_equal(lj.peek_site(x, (1, 2, 3, 5)), array[1, 2, 3, 5])


def test_products_and_shifts():
    u, psi = lj.gaussian(lj.ColourMatrix), lj.gaussian(lj.Fermion)
    a, b = u.numpy(), psi.numpy()
    close(u * lj.shift(psi, 1) - 2j * lj.shift(lj.adj(u) * psi, 3, -2),
          np.einsum("...ab,...sb->...sa", a, np.roll(b, -1, 1))
          - 2j * np.roll(np.einsum("...ba,...sb->...sa", a.conj(), b), 2, 3))
    close(lj.trace(lj.outer(psi, psi), colour=False), np.einsum("...sa,...sb->...ab", b, b.conj()))
    close(lj.trace(lj.transpose(u) * u), np.einsum("...ab,...ab", a, a))
    close(lj.peek_colour(lj.peek_spin(psi, 2), 1), b[..., 2, 1])
    close(lj.peek_colour(u, 0, 2), a[..., 0, 2])


def test_gamma_matrices():
    s = lj.gaussian(lj.SpinMatrix)
    signs = np.array([1, 1, -1, -1])
    close(lj.Gamma(15) * s, signs[:, None] * s.numpy())
    close(s * lj.Gamma(15), s.numpy() * signs)
    close(s * lj.Gamma(3), (s * lj.Gamma(1) * lj.Gamma(2)).numpy())


def test_numbers_follow_pythons_rules():
    x, t = lj.gaussian(lj.Real), lj.coordinate(3) - 4
    a, n = x.numpy(), t.numpy()
    assert_array_equal(n[1, 2, 3], np.arange(8) - 4)
    close(t // 3 + t % -3 + t / 3, n // 3 + n % -3 + n / 3)
    close(x // 0.3 + x % 0.7 + x ** 2 + np.float64(2) * abs(x),
          a // 0.3 + a % 0.7 + a ** 2 + 2 * abs(a))
    close(lj.where((x > 0) & ~(t == 1), lj.exp(x), lj.arctan2(x, t)),
          np.where((a > 0) & (n != 1), np.exp(a), np.arctan2(a, n)))
    assert (0.1 * x.astype(lj.Real.single)).type == lj.Real.single


def test_sums():
    x, psi, chi = lj.gaussian(lj.Real), lj.gaussian(lj.Fermion), lj.gaussian(lj.Fermion)
    a, b, c = x.numpy(), psi.numpy(), chi.numpy()
    is_odd = np.indices(a.shape).sum(0) % 2 == 1
    assert_allclose(lj.sum(psi), b.sum((0, 1, 2, 3)))
    assert_allclose(lj.inner(psi, chi), np.vdot(b, c))
    assert_allclose(lj.norm2(psi[lj.odd]), np.vdot(b[is_odd], b[is_odd]).real)
    assert_allclose(lj.slice_sums(x), a.sum((0, 1, 2)))
    assert_allclose(lj.slice_sums(psi, 0), b.sum((1, 2, 3)))
    assert (lj.min(x), lj.max(x)) == (a.min(), a.max())
    assert (lj.min(lj.coordinate(3) - 2), lj.max(lj.coordinate(3) - 2)) == (-2, 5)
    assert lj.sum(x > 0) == (a > 0).sum()
    assert_allclose(lj.sum(x, lj.subset(x > 1)), a[a > 1].sum())


def test_subsets_and_half_fields():
    x = lj.gaussian(lj.Real)
    a = x.numpy()
    is_even = np.indices(a.shape).sum(0) % 2 == 0
    half = lj.field(2 * x, lj.even)
    close(half, 2 * a * is_even)
    assert lj.field(lj.shift(half, 0)).sites == lj.odd
    x[lj.odd] += lj.shift(half, 0)
    close(x, a + np.roll(2 * a * is_even, -1, 0))
    half += 1
    assert_allclose(lj.sum(half), (2 * a + 1)[is_even].sum())


def test_batches():
    fields = [lj.gaussian(lj.Complex) for _ in range(3)]
    arrays = np.array([x.numpy() for x in fields])
    members = lj.batch(fields)
    members *= lj.per_member([1, 2, 3])
    members[0] += 1
    arrays = (arrays.T * [1, 2, 3]).T
    arrays[0] += 1
    close(members, arrays)
    assert_allclose(lj.sum(members), arrays.sum((1, 2, 3, 4)))


def test_fold_is_the_adjoint_of_lift(lattice):
    coarse = lattice.coarsened((2, 2, 2, 2))
    x, y = lj.gaussian(lj.Complex), lj.gaussian(lj.Complex, coarse)
    close(lj.fold(x, coarse), x.numpy().reshape(2, 2, 2, 2, 2, 2, 4, 2).sum((1, 3, 5, 7)))
    assert_allclose(lj.inner(lj.lift(y, lattice), x), lj.inner(y, lj.fold(x, coarse)))


def test_noise_is_the_same_each_time():
    first, again, other = (lj.gaussian_noise(lj.Complex, 5, n).numpy() for n in (0, 0, 1))
    assert_array_equal(first, again)
    assert abs(first.real.var() - 1) < 0.2 and abs(np.mean(first * other)) < 0.3


def test_compressed_links(u):
    close(lj.compressed(u[0], "two_rows"), u[0].numpy())


def test_a_product_that_does_not_exist_names_both_types(u):
    s = lj.point_source()
    with pytest.raises(TypeError, match="Propagator.*GaugeField"):
        s * u
    with pytest.raises(TypeError, match="Fermion.*Propagator"):
        lj.zeros(lj.Fermion) * s
    with pytest.raises(TypeError, match="Fermion"):
        u[0] = lj.zeros(lj.Fermion)


def test_whole_numbers_have_no_inverse():
    with pytest.raises(TypeError, match="Integer"):
        lj.inverse_hermitian(lj.coordinate(0))
