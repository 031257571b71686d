"""Builds a wheel from a local git URL, and uses it in a clean environment of another Python."""

import os
import shutil
import unittest
from pathlib import Path

from command import CHECKOUT, only_in_full
from package_case import PackageTest

PROGRAM = """
import latjit as lj
lj.set_lattice((4, 4, 4, 8))
s = lj.propagator(lj.wilson(lj.gauge_field(), mass=1, boundary=(1, 1, 1, 1)),
                  lj.field(0.0 * lj.coordinate(0) + 1).astype(lj.Propagator))
print(lj.__file__, round(lj.slice_sums(lj.local_norm2(s))[3], 6))
"""


@only_in_full
@unittest.skipUnless(shutil.which("micromamba"), "micromamba, which fetches pip's tools, is absent")
class Wheel(PackageTest):
    def test_the_wheel_needs_no_sources(self):
        prefix = self.folder / "environment"
        self.call("micromamba", "create", "-qy", "-p", prefix, "--override-channels", "-c",
                  "conda-forge", "python=3.12", "pip", "numpy", "scikit-build-core", "pybind11",
                  "pytest", "scipy", "h5py", "matplotlib-base", "pyerrors")
        helpers = os.environ.pop("PYTHONPATH")
        pip = (prefix / "bin/python", "-m", "pip", "--no-cache-dir")
        repository = self.make_repository()
        self.call(*pip, "wheel", "--no-build-isolation", "--no-deps", f"git+{repository.as_uri()}",
                  "-Ccmake.define.CMAKE_CXX_FLAGS_RELEASE=-O0", CMAKE_BUILD_PARALLEL_LEVEL="2")
        shutil.rmtree(repository)
        self.call(*pip, "install", "--no-index", *self.folder.glob("latjit-*.whl"))

        # A constant is an eigenvector of the free matrix, with the mass as its eigenvalue.
        where, norm = self.call_cold(prefix / "bin/python", "-c", PROGRAM).split()[-2:]
        self.assertTrue(where.startswith(str(prefix)), where)
        self.assertEqual(float(norm), 12 * 4**3)
        self.check_command(Path(where).parent)
        self.assertIn("--kind", self.call(prefix / "bin/latjit", "plot", "--help"))
        self.assertIn("--states", self.call(prefix / "bin/latjit", "analyse", "--help"))
        tests = [CHECKOUT / f"tests/python/{name}_test.py"
                 for name in ("language", "values", "jobs", "exchange", "statistics")]
        self.call(prefix / "bin/python", "-B", "-m", "pytest", "-p", "no:cacheprovider", *tests,
                  PYTHONPATH=helpers)


if __name__ == "__main__":
    unittest.main()
