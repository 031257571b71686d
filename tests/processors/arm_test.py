"""The build for Arm in LATJIT_ARM_BUILD, under qemu, against this one. tools/check-arm runs it."""

import json
import os
import tempfile
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from emulation import JOBS, Machine, SameBits

BUILD = Path(os.environ["LATJIT_ARM_BUILD"])
LIBRARIES = ":".join(f"{BUILD}/sysroot/{lib}/aarch64-linux-gnu" for lib in ("lib", "usr/lib"))
# With pages of 64 kB, as Grace's usually are.
ARM = Machine(BUILD, ("qemu-aarch64", "-cpu", "neoverse-n1", "-p", "65536",
                      "-L", "/usr/aarch64-linux-gnu", "-E", f"LD_LIBRARY_PATH={LIBRARIES}"))
X86 = Machine()


class Arm(SameBits):
    def cache(self):
        """The settings for a new one."""
        folder = self.enterContext(tempfile.TemporaryDirectory())
        return {"QDP_TEMP": folder, "QUDA_RESOURCE_PATH": folder, "LATJIT_TUNING": "off",
                "OMP_NUM_THREADS": "1"}

    def in_parallel(self, work, cases):
        with ThreadPoolExecutor(2) as pool:
            for case, outcome in [(case, pool.submit(work, case)) for case in cases]:
                with self.subTest(case):
                    outcome.result()

    def test_info(self):
        found = json.loads(ARM.run("latjit", "info", "--json", **self.cache()))
        self.assertEqual(found["cpu"]["target"], "aarch64")
        self.assertEqual(found["generator"],
                         json.loads(X86.run("latjit", "info", "--json"))["generator"])

    def test_host_arithmetic_takes_no_rounding_from_the_system(self):
        self.assertEqual(ARM.inexact_functions(), [], "add to runtime/process/host_math.cpp")

    def test_threads(self):
        # qemu itself fails when the child of a fork starts threads.
        ARM.run("test_threads", "--test-case-exclude=*fork*",
                **self.cache() | {"OMP_NUM_THREADS": "2"})

    def test_the_language(self):
        cache = self.cache()
        self.in_parallel(lambda name: ARM.run("test_dsl", f"--source-file=*/{name}.cpp", **cache),
                         ["codecs", "functions", "reductions", "random"])

    def test_random_programs_with_kernels_compiled_on_arm(self):
        def compare(first):
            settings = self.cache() | {"LATJIT_FUZZ_SEED": str(first), "OMP_NUM_THREADS": "2"}
            self.assert_same(ARM.random_programs(10, **settings),
                             X86.random_programs(10, **settings))

        self.in_parallel(compare, range(0, 80, 10))

    def test_jobs_with_kernels_from_x86(self):
        def compare(name):
            cache = self.cache()
            expected = X86.results(name, **cache)
            X86.run("latjit", "cache", "compile", "--target", "grace", "--lattice", "2x2x4x4",
                    "--untuned", "--no-halos", "-j", "1", **cache)
            self.assert_same(ARM.results(name, LATJIT_JIT="off", **cache), expected)

        self.in_parallel(compare, JOBS)


if __name__ == "__main__":
    unittest.main()
