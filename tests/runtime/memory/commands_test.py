"""The pool, the profile and the benchmarks through `latjit`, on the default back end."""

import json
import os
import re
import unittest
import xml.etree.ElementTree as ET
from unittest import mock

from command import FULL
from inputs import RUN, ChromaTest, action, job, propagator, sink, source, spectrum

KERNEL_FIGURES = ("calls", "seconds", "bytes", "roof")
TOTALS = ("kernels_compiled", "compile_seconds", "tuning_trials", "tuning_seconds", "spills",
          "spilled_bytes", "working_set_bytes", "pool_high_water_bytes")


def spectrum_job(*masses):
    steps = [source()]
    for mass in masses:
        clover = action(FermAct="CLOVER", clovCoeff=1, Mass=mass)
        steps += [propagator(f"prop{mass}", FermionAction=clover),
                  sink(f"sink{mass}", f"prop{mass}")]
    steps += [spectrum(f"sink{masses[0]}", f"sink{mass}", BaryonP="true") for mass in masses]
    return job(*steps, nrow="4 4 4 4")


class Commands(ChromaTest):
    def profiled(self, *flags):
        """Returns the results, the profile and the printed text."""
        with mock.patch.dict(os.environ, LATJIT_PROFILE="profile.json"):
            printed = self.succeeds(*RUN, *flags).stdout
        results = ET.parse(self.folder / "out.xml").find("InlineObservables")
        for date in results.iter("run_date"):
            date.clear()
        return ET.tostring(results), json.loads((self.folder / "profile.json").read_text()), printed

    def test_a_third_of_the_working_set_gives_the_same_numbers(self):
        self.write(spectrum_job(0.5, 0.6, 0.7, 0.8, 0.9, 1.1, 1.3))
        expected, profile, _ = self.profiled()
        self.assertEqual(profile["spills"], 0)
        size = profile["working_set_bytes"] // 3
        for flags in ([], ["-maxpoolelement", "64k", "-qudadynamic"]):
            results, profile, _ = self.profiled("-poolsize", f"{size}b", *flags)
            self.assertEqual(results, expected)
            self.assertGreater(profile["spills"], 0)
            self.assertGreater(profile["restored_bytes"], 0)
            self.assertLessEqual(profile["pool_high_water_bytes"], size)

    def test_bad_and_hopeless_sizes(self):
        self.write(spectrum_job(0.5))
        for flag in ("-poolsize", "-maxpoolelement"):
            self.fails([*RUN, flag, "lots"], flag, "4.5g")
        result = self.latjit(*RUN, "-poolsize", "16k")
        self.assertEqual(result.returncode, 1)
        self.assertRegex(result.stderr, r"needs .* \(\d+ bytes\).*16 KiB.*-poolsize")

    def test_profile(self):
        self.write(spectrum_job(0.5))
        _, profile, printed = self.profiled("-profile")
        self.assertLessEqual(set(TOTALS), set(profile))
        kernels = profile["kernels"]
        self.assertEqual(sum(kernel["calls"] for kernel in kernels), profile["launches"])
        for kernel in kernels:
            self.assertTrue(all(kernel[figure] > 0 for figure in KERNEL_FIGURES), kernel)
            self.assertIn(kernel["formula"][:40], printed)
            self.assertIn(kernel["call_site"], printed)
            self.assertNotRegex(kernel["call_site"], "detail::|OLattice")
        plaquettes = r"latjit::plaquettes \(\w+\.cpp:\d+\)"
        self.assertTrue(any(re.fullmatch(plaquettes, kernel["call_site"])
                            and kernel["flops"] > 0 for kernel in kernels))
        for total in ("compiling: ", "tuning: ", "memory: "):
            self.assertIn(total, printed)

    def test_a_profile_that_cannot_be_written(self):
        self.fails("bench spectrum --lattice 4x4x4x4 -poolsize 16m --save-profile no/p".split(),
                   "no/p")

    def test_every_benchmark(self):
        names = re.findall(r"^  ([\w-]+) ", self.latjit("bench", "nothing").stderr, re.MULTILINE)
        quick = {"copy", "transfer", "dslash", "halo", "cg", "stout", "hisq"}
        self.assertLessEqual(quick, set(names))
        for name in names if FULL else quick:
            with self.subTest(name):
                words = ("bench", name, "--lattice", "4x4x4x4", "--json", "-poolsize",
                         "64m" if name == "gluons" else "16m")
                report = json.loads(self.succeeds(*words).stdout)
                self.assertEqual(report["name"], name)
                self.assertLess(report["error"], 1e-7)
                if name == "dslash":
                    self.assertEqual(report["flops_per_site"], 1320)


if __name__ == "__main__":
    unittest.main()
