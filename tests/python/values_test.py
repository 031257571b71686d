"""Formulas are lazy, but keep their values as NumPy's arrays do."""

import copy
import random

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import latjit as lj


def test_a_formula_keeps_its_value_when_its_field_changes():
    x = lj.gaussian(lj.Real)
    a = x.numpy()
    twice, kept = 2 * x, copy.deepcopy(x)
    x += 1
    assert_array_equal(twice.numpy(), 2 * a)
    assert_array_equal(kept.numpy(), a)
    following = lj.shift(x, 0)
    x[...] = following
    assert_array_equal(following.numpy(), np.roll(a + 1, -1, 0))


def test_a_formula_without_a_name_is_not_stored():
    x, y = lj.gaussian(lj.Real), lj.gaussian(lj.Real)
    lj.synchronize()
    before = lj.statistics()["bytes"]
    x[...] = 2 * x + y
    x += x * y
    lj.synchronize()
    assert lj.statistics()["bytes"] - before <= 6 * 8 * x.lattice.volume


def test_a_loop_that_rebinds_names_needs_few_kernels():
    x, p = lj.zeros(lj.Real), lj.gaussian(lj.Real)
    start, counts = p.numpy(), []
    for _ in range(400):
        x = x + 0.5 * p
        p = -p + 0 * lj.norm2(x)
        counts.append(lj.statistics()["kernels_compiled"] + lj.statistics()["cache_hits"])
    assert counts[-1] == counts[200]
    assert_allclose(p.numpy(), start)
    assert_allclose(x.numpy(), 0, atol=1e-12)


@pytest.mark.parametrize("seed", range(3))
def test_random_programs_give_what_numpy_gives(seed):
    rng = random.Random(seed)
    ours = [lj.uniform(lj.Real) for _ in range(3)]
    plain = [x.numpy() for x in ours]
    for _ in range(25):
        i, j, k = (rng.randrange(3) for _ in range(3))
        step = rng.randrange(4)
        if step == 0 or not isinstance(ours[i], lj.Field):
            ours[i], plain[i] = ours[j] - lj.shift(ours[k], 0), plain[j] - np.roll(plain[k], -1, 0)
            ours[k], plain[k] = lj.field(ours[k]), plain[k].copy()
        elif step == 1:
            ours[i] += ours[j]
            plain[i] += plain[j]
        elif step == 2:
            ours[i][...], plain[i][...] = 0.5 * ours[j], 0.5 * plain[j]
        else:
            ours[i], plain[i] = ours[j], plain[j]
    for x, expected in zip(ours, plain):
        assert_array_equal(x.numpy(), expected)


def test_a_quark_keeps_its_links(u):
    quark, psi = lj.wilson(u, mass=0.1), lj.gaussian(lj.Fermion)
    expected = lj.wilson(u.copy(), mass=0.1)(psi)
    u[0] = 0
    assert lj.norm2(quark(psi) - expected) == 0
