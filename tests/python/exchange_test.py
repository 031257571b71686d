"""DLPack with each library that is installed, on the device that the lattice has."""

import gc
import runpy

import numpy as np
import pytest
from command import CHECKOUT
from numpy.testing import assert_array_equal

import latjit as lj


class Library:
    """NumPy takes only the host's arrays, and CuPy only a GPU's."""

    def __init__(self, name, on_gpu):
        if name == ("numpy" if on_gpu else "cupy"):
            pytest.skip(f"{name} has no arrays on this device")
        if name == "jax":
            pytest.importorskip("jax").config.update("jax_enable_x64", True)
        self.module = pytest.importorskip("jax.numpy" if name == "jax" else name)
        self.name, self.from_dlpack = name, self.module.from_dlpack

    def on_host(self, array):
        return np.asarray(array.cpu() if self.name == "torch" else
                          array.get() if self.name == "cupy" else array)


@pytest.fixture(params=["numpy", "torch", "cupy", "jax"])
def library(request, lattice):
    return Library(request.param, lattice.backend != "cpu")


@pytest.mark.parametrize("type", [lj.Real.single, lj.ColourMatrix.single, lj.Fermion, lj.Propagator,
                                  lj.SiteType("complex64", (2, 2), (8, 8))])
@pytest.mark.parametrize("make", [lambda: lj.get_lattice(), lambda: lj.Lattice((3, 5, 2)),
                                  lambda: lj.Lattice((2, 2, 6, 2)).extended(3)])
def test_there_and_back(library, type, make):
    lattice = make()
    values = np.random.default_rng(1).normal(size=(2, *lattice.extents, *type.shape))
    values = values[0] + 1j * values[1] if "complex" in type.dtype else values[0]
    values = values.astype(type.dtype)
    x = lj.from_numpy(values, type, lattice)
    array = library.from_dlpack(x)
    assert array.__dlpack_device__() == x.__dlpack_device__()
    assert_array_equal(library.on_host(array), values)
    assert_array_equal(lj.from_dlpack(2 * array, type, lattice).numpy(), 2 * values)


def test_strides_precisions_batches_and_half_fields(library):
    u = lj.gaussian(lj.ColourMatrix)
    expected = lj.transpose(u).numpy().swapaxes(0, 1)
    turned = library.from_dlpack(u).swapaxes(4, 5).swapaxes(0, 1)
    assert_array_equal(lj.from_dlpack(turned, lj.ColourMatrix.single).numpy(),
                       expected.astype(np.complex64))
    for x in (lj.batch([u, 2 * u]), lj.field(u, lj.odd), lj.coordinate(3), lj.coordinate(0) < 2):
        assert_array_equal(library.on_host(library.from_dlpack(x)), x.numpy())


def test_arrays_and_fields_outlive_each_other(library):
    x = lj.gaussian(lj.Complex)
    expected, array = x.numpy(), library.from_dlpack(x)
    x.__dlpack__()  # which nobody takes
    x[...] = 0
    del x
    y = lj.from_dlpack(array, lj.Complex)
    del array
    gc.collect()
    assert_array_equal(y.numpy(), expected)


def test_wrong_arrays_are_refused(library):
    array = library.from_dlpack(lj.gaussian(lj.Fermion))
    with pytest.raises(ValueError, match="shape"):
        lj.from_dlpack(array, lj.ColourMatrix)
    with pytest.raises(TypeError):
        lj.from_dlpack(array[..., 0, 0], lj.Real)


def test_torch_differentiates_through_the_tape():
    torch = pytest.importorskip("torch")
    example = runpy.run_path(CHECKOUT / "examples/torch_layer.py")
    lj.set_lattice((2, 2, 2, 2))
    inputs = [torch.from_dlpack(lj.gaussian(lj.ColourMatrix)).requires_grad_() for _ in range(2)]
    layer = example["layer"](lambda a, b: a * lj.shift(lj.adj(b), 0) * a, *[lj.ColourMatrix] * 2)
    assert torch.autograd.gradcheck(layer, inputs, fast_mode=True)
    losses = example["learn_a_smearing"]()
    assert losses[-1] < losses[0] / 100
