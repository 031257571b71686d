"""Chroma's numbers and Chroma's input files."""

import importlib.util
import lzma
import sys

import pytest
from command import CHECKOUT, SHARED
from launch import mpirun
from numpy.testing import assert_allclose

import latjit as lj

PION = """
import latjit as lj
u = lj.load_gauge({path!r})
quark = lj.clover(u, kappa=0.125, csw=1.5, boundary=(1, 1, 1, -1))
s = lj.propagator(quark, lj.point_source((0, 0, 0, 0)), tolerance=1e-12)
pion = lj.slice_sums(lj.local_norm2(s))
if lj.rank() == 0:
    print(*pion.tolist(), lj.rank_count())
"""


@pytest.mark.skipif(not SHARED.is_dir(), reason="../shared is absent")
def test_the_pion_is_chromas(python, tmp_path):
    expected = tmp_path / "expected.xml"
    expected.write_bytes(
        lzma.open(SHARED / "chroma/double/spectrum_clover/expected.xml.xz").read())
    printed = python(PION.format(path=str(SHARED / "gauge/milc_be_4x4x4x8.lat"))).split()
    assert_allclose([float(word) for word in printed[:-1]],
                    lj.Results(expected).all("prop_corr")[0], rtol=1e-8)


def test_two_ranks_give_the_bits_of_one(u, python, tmp_path):
    lj.save_gauge(tmp_path / "links", u)
    program = PION.format(path=str(tmp_path / "links"))
    split = mpirun(2, sys.executable, "-B", "-c", program)
    assert split.returncode == 0, split.stderr
    assert split.stdout.split() == [*python(program).split()[:-1], "2"]


@pytest.mark.skipif(not importlib.util.find_spec("mpi4py"), reason="mpi4py is absent")
def test_beside_mpi4py():
    result = mpirun(2, sys.executable, "-B", "-c", """
from mpi4py import MPI
import latjit as lj
lj.set_lattice((4, 4, 4, 8))
t = lj.coordinate(3)
assert MPI.COMM_WORLD.allreduce(t.numpy(local=True).sum()) == lj.sum(t) == 64 * 28
assert (lj.rank(), lj.rank_count()) == (MPI.COMM_WORLD.rank, 2)""", timeout=300)
    assert result.returncode == 0, result.stderr


def test_an_exception_on_one_rank_ends_all():
    result = mpirun(2, sys.executable, "-B", "-c", """
import latjit as lj
lj.set_lattice((4, 4, 4, 8))
1 / lj.rank()
lj.norm2(lj.gaussian(lj.Real))""", timeout=300)
    assert result.returncode != 0 and "ZeroDivisionError" in result.stderr


def test_a_measurement_of_ones_own_in_an_input_file(tmp_path):
    @lj.measurement("RECTANGLE", {"side": int})
    def rectangle(u, side):
        return {"loop": lj.wilson_loops(u)[side - 1, side - 1], "sides": [side, side]}

    text = (CHECKOUT / "examples/own_chroma.ini.xml").read_text()
    start, end = text.index("<InlineMeasurements>"), text.index("</InlineMeasurements>")
    (tmp_path / "in.xml").write_text(f"""{text[:start]}<InlineMeasurements><elem>
        <Name>RECTANGLE</Name><Param><side>1</side></Param>
        <NamedObject><gauge_id>default_gauge_field</gauge_id></NamedObject></elem>{text[end:]}""")
    results = lj.run_chroma(tmp_path / "in.xml", tmp_path / "out.xml")
    assert_allclose(results["RECTANGLE/loop"], results["Observables/t_plaq"], rtol=1e-13)
    assert results["sides"].tolist() == [1, 1]
