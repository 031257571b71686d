"""The `latjit` command under mpirun."""

import json
import os
import unittest

from command import LATJIT, only_in_full
from inputs import RUN, ChromaTest, cg, job, numbers, propagator, sink, source, spectrum
from launch import mpirun


class OnRanks(ChromaTest):
    ranks = 2
    flags = ""
    settings = {}

    def latjit(self, *words):
        return mpirun(self.ranks, LATJIT, *words, *self.flags.split(), cwd=self.folder,
                      **self.settings)


class Commands(OnRanks):
    def spectrum(self, nrow, ranks, grid, **settings):
        self.ranks, self.flags, self.settings = ranks, f"-geom {grid}", settings
        steps = source(), propagator(InvertParam=cg("1e-3")), sink(), spectrum(mom2_max=1)
        root = self.output(job(*steps, nrow=nrow))
        self.assertEqual(root.findtext("ProgramInfo/Setgeom/logical_size"), grid)
        self.assertEqual(self.result.stdout.count("[1/5]"), 1)
        found = numbers(root, "Observables") + numbers(root, ".//mesprop")
        self.assertGreater(len(found), 1000)
        return found

    def test_the_same_numbers_on_any_grid_and_threads(self):
        expected = self.spectrum("6 6 6 6", 1, "1 1 1 1")
        self.assertEqual(self.spectrum("6 6 6 6", 1, "1 1 1 1", OMP_NUM_THREADS="3"), expected)
        self.assertEqual(self.spectrum("6 6 6 6", 2, "1 1 1 2", OMP_NUM_THREADS="2"), expected)
        self.assertEqual(self.spectrum("6 6 6 6", 3, "1 1 1 3"), expected)
        self.assertEqual(self.spectrum("6 6 6 6", 4, "2 1 1 2"), expected)

    @only_in_full
    def test_sixteen_ranks(self):
        self.assertEqual(self.spectrum("4 4 4 8", 16, "2 2 2 2"),
                         self.spectrum("4 4 4 8", 1, "1 1 1 1"))

    def test_wilson_halos_hold_half_spinors(self):
        self.spectrum("6 6 6 6", 3, "1 1 1 3", LATJIT_PROFILE="profile.json")
        kernels = json.loads((self.folder / "profile.json").read_text())["kernels"]
        busiest = max(kernels, key=lambda kernel: kernel["halo_bytes"])
        self.assertEqual(busiest["halo_reals_per_face_site"], 12)

    def test_errors_are_printed_once(self):
        self.write(job())
        for words, fragment in ((("-geom", 1, 1, 1, 3), "-geom 1 1 1 2"),
                                (("--chroma-l", "absent/log"), "create its folder")):
            result = self.latjit(*RUN, *words)
            self.assertEqual(result.returncode, 1)
            self.assertEqual(result.stderr.count(fragment), 1, result.stderr)
        self.assertEqual(os.listdir(self.folder), ["in.xml"])

    def test_info_on_each_mpi(self):
        for mpi, library in (("openmpi", "Open MPI"), ("mpich", "MPICH")):
            with self.subTest(mpi):
                self.settings = {"mpi": mpi}
                found = json.loads(self.succeeds("info", "--json").stdout)["mpi"]
                self.assertEqual(found["ranks"], 2)
                self.assertIn(library, found["library"])


if __name__ == "__main__":
    unittest.main()
