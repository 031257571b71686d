"""Wrong types, shapes, lifetimes and orders of destruction raise exceptions, and never crash."""

import gc
import inspect
import operator
import random
import sys
from pathlib import Path

import numpy as np
import pytest
from command import FULL

import latjit as lj

# These would write files, take minutes, or change the process for the calls that follow.
LEFT_OUT = {"save_gauge", "save_field", "run_chroma", "run_ensemble", "measurement",
            "laplace_eigenpairs", "set_pool_size", "fix_gauge",
            "heat_bath", "wilson_flow", "wilson_loops", "baryons", "mesons", "Error"}
EXPECTED = (TypeError, ValueError, LookupError, AttributeError, ArithmeticError, OSError, lj.Error)


def arity(function, rng):
    """Mostly one that the function accepts."""
    try:
        parameters = inspect.signature(function).parameters.values()
    except ValueError:
        return rng.randint(1, 3)
    return sum(one.default is one.empty for one in parameters) + (rng.random() < 0.3)


def misuse(seed, calls):
    rng = random.Random(seed)
    lattice = lj.set_lattice((4, 4, 4, 8))
    functions = [getattr(lj, name) for name in lj.__all__ if name not in LEFT_OUT]
    functions = [function for function in functions if callable(function)]
    functions += 5 * [operator.add, operator.mul, operator.imul, operator.lt, operator.mod,
                      operator.getitem, operator.setitem, operator.call, repr, lj.zeros]
    plain = [None, -1, 0, 2, 7, 2**70, 0.5, 1j, float("nan"), "x", ..., (), (0, 1), (4, 4, 4, 8),
             [None], np.ones(3), np.float32(1), lj.even, lj.odd, lj.Real, lj.Fermion, lj.Boolean,
             lambda *_: None, lambda x, *_: x]

    def fresh():
        return [lj.zeros(lj.Real), lj.zeros(lj.Boolean), lj.coordinate(0), lj.gauge_field(),
                lj.zeros(lj.Fermion, sites=lj.odd), lj.zeros(lj.ColourMatrix, members=2), lattice,
                lj.zeros(lj.Complex, lj.Lattice((4, 8))), lj.wilson(lj.gauge_field(), mass=1)]

    made, succeeded = fresh(), 0
    for _ in range(calls):
        function = rng.choice(functions)
        arguments = [rng.choice(rng.choice((plain, made))) for _ in range(arity(function, rng))]
        print(function, [type(argument) for argument in arguments], flush=True)
        try:
            made.append(function(*arguments))
            succeeded += 1
        except EXPECTED:
            pass
        if len(made) > 25:
            rng.shuffle(made)
            lj.set_lattice(lattice)
            made[8:] = fresh()
            gc.collect()
    assert succeeded > calls / 50
    return made


@pytest.mark.parametrize("seed", range(20 if FULL else 2))
def test_random_calls(seed, python):
    """What is left dies with the interpreter."""
    python(f"""import sys; sys.path.append({str(Path(__file__).parent)!r})
import misuse_test; left = misuse_test.misuse({seed}, 4000)""", MALLOC_PERTURB_="165")


def test_things_outlive_what_made_them():
    lattice = lj.Lattice((4, 8))
    members = lj.zeros(lj.Real, lattice, members=2)
    member, part = members[1], members[0][lj.even]
    formula = member + 1
    del lattice, members, member
    gc.collect()
    assert (lj.sum(formula), lj.sum(part)) == (32, 0)


def test_an_exception_in_a_callback_reaches_the_caller():
    def broken(x, dagger):
        raise KeyError("mine")

    b = lj.gaussian(lj.Complex)
    with pytest.raises(KeyError, match="mine"):
        lj.solve(lj.operator(broken, lj.Complex), b)
    assert lj.norm2(2 * b) == 4 * lj.norm2(b)


def test_a_long_chain_does_not_overflow_the_stack():
    x = lj.zeros(lj.Integer)
    for _ in range(5 * sys.getrecursionlimit()):
        x = x + 1
    assert lj.max(x) == 5 * sys.getrecursionlimit()
