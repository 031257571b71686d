"""The package within its process: the kernel cache, signals and threads."""

import os
import subprocess
from pathlib import Path

from command import CHECKOUT, LATJIT
from pages import blocks

# The fields that readme_hop.cpp has, for the README's function.
HOP = """
lj.seed(11, "qdp")
u = [lj.gaussian(lj.ColourMatrix) for mu in range(4)]
psi = lj.gaussian(lj.Fermion)
chi = lj.zeros(lj.Fermion)
lj.synchronize()
before = lj.statistics()
chi[lj.even] = sum(hop(u, psi, mu) for mu in range(4))
lj.synchronize()
print(*(lj.statistics()[name] - before[name] for name in ("kernels_compiled", "cache_hits")))
print(lj.norm2(chi))
"""


def test_the_hop_uses_the_kernel_that_cxx_compiled(python, tmp_path):
    cache = {"QDP_TEMP": str(tmp_path / "cache"), "LATJIT_BACKEND": "cpu"}
    expected = subprocess.check_output(Path(LATJIT).with_name("readme_hop"), env=os.environ | cache)
    [readme] = blocks(CHECKOUT / "README.md", "python")
    compiled, found, norm = python(readme.code.split("u, psi, chi =")[0] + HOP, **cache).split()
    assert (int(compiled), float(norm)) == (0, float(expected))
    assert int(found) > 0


def test_ctrl_c_stops_long_work_which_lets_other_threads_run(python):
    printed = python("""
        import signal, threading
        import latjit as lj
        signal.signal(signal.SIGINT, signal.default_int_handler)
        lj.set_lattice((4, 4, 4, 8))
        u = lj.gauge_field("weak")
        energy = lj.wilson_flow(u, 0.02).energy
        threading.Timer(0.5, signal.raise_signal, [signal.SIGINT]).start()
        try:
            lj.wilson_flow(u, 1e4)
        except KeyboardInterrupt:
            print((lj.wilson_flow(u, 0.02).energy == energy).all())""")
    assert printed == "True\n"
