"""The cache under several ranks."""

import os
import shutil
import unittest

from cache_case import BIN, CacheTest, flip_a_bit

MPIRUN = shutil.which("mpirun")
SMALL = "4 4 4 8"
TUNED = "16 32 32 32"


@unittest.skipUnless(MPIRUN and list(BIN.parent.glob("lib/liblatjit_*mpi*.so")), "MPI is absent")
class Ranks(CacheTest):
    def setUp(self):
        super().setUp()
        (self.folder / "tmp").mkdir()
        self.set(OMPI_ALLOW_RUN_AS_ROOT=1, OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1,
                 OMPI_MCA_rmaps_base_oversubscribe=1, OMPI_MCA_mpi_yield_when_idle=1,
                 PRTE_MCA_rmaps_default_mapping_policy=":oversubscribe")

    def launch(self, *groups, words=SMALL, **variables):
        """Each group is a number of ranks, and the words that go before their program."""
        line = []
        for count, *prefix in groups:
            line += [":", "-n", str(count), *prefix, self.bin / "ranks_job", *words.split()]
        return self.start(MPIRUN, *line[1:], **variables)

    def run_on(self, count, words=SMALL, **variables):
        return self.result(self.launch([count], words=words, **variables))

    def alone(self, words=SMALL, **variables):
        return self.result(self.start("ranks_job", *words.split(), **variables))

    def test_one_rank_records_for_any_split(self):
        bits = self.alone().bits
        self.latjit("cache compile --target native")
        self.set(LATJIT_JIT="off")
        self.assertEqual(self.run_on(2), (bits, 0, 0, 0))
        self.assertEqual(self.run_on(4, "8 8 8 8 -geom 2 1 1 2")[1:], (0, 0, 0))
        self.assertEqual(self.run_on(4), (bits, 0, 0, 1))
        thin = SMALL + " -geom 1 1 2 2"
        out, warning = self.finish(self.launch([4], words=thin))
        self.assertEqual(out.split()[0], bits)
        self.mend(warning)
        self.assertEqual(self.run_on(4, thin), (bits, 0, 0, 0))

    def test_a_loop_with_another_count_runs_though_one_rank_lacks_its_kernels(self):
        self.result(self.start("loop_job", "2"))
        self.latjit("cache compile --target native")
        full = self.folder / "full"
        shutil.copytree(self.base, full)
        bits = self.result(self.start("loop_job", "5", QDP_TEMP=str(full))).bits
        self.latjit("cache compile --target native", QDP_TEMP=str(full))
        self.set(LATJIT_JIT="off")
        job = [self.bin / "loop_job", "5"]
        for prefix in ([], ["env", f"QDP_TEMP={full}"]):
            both = self.start(MPIRUN, "-n", "1", *prefix, *job, ":", "-n", "1", *job)
            self.assertEqual(self.result(both).bits, bits)

    def test_a_grid_gets_only_its_faces_and_a_miss_mends_the_rest(self):
        bits = self.alone().bits
        self.latjit("cache compile --target native --no-halos")
        self.assertEqual(self.files("*.face*"), [])
        self.latjit("cache compile --target native --lattice 4x4x4x8 -geom 1 1 1 2")
        self.assertEqual(len(self.files("*.face*.bin")), 1)
        self.set(LATJIT_JIT="off")
        self.assertEqual(self.run_on(2), (bits, 0, 0, 0))
        other = "8 4 4 8 -geom 2 1 1 1"
        message = self.finish(self.launch([2], words=other), 1)[1]
        self.assertEqual(message.count("latjit cache compile"), 1)
        self.mend(message)
        self.assertEqual(self.run_on(2, other).warnings, 0)
        for grid in ("-geom 3 1 1 1", "--geom 1 1 1 16"):
            line = "cache compile --target native --lattice 4x4x4x8 " + grid
            self.assertIn("does not fit", self.latjit(line, 1))

    def test_two_jobs_fill_one_cache(self):
        bits = self.alone(QDP_TEMP=str(self.folder / "other")).bits
        jobs = [self.result(process) for process in [self.launch([4]), self.launch([4])]]
        self.assertEqual({(job.bits, job.warnings) for job in jobs}, {(bits, 0)})
        self.assertEqual(self.json("cache verify")["damaged"], [])
        self.assertEqual(self.files("*.partial"), [])
        self.assertLessEqual(sum(job.compiled for job in jobs), 1.25 * len(self.files("*.bin")))

    def test_stale_claims_and_an_unwritable_folder_stop_nothing(self):
        first = self.run_on(2)
        for path in self.files("*.bin"):
            claim = path.rename(f"{path}.claim.partial")
            os.utime(claim, (1, 1))
        self.assertEqual(self.run_on(2).bits, first.bits)
        self.assertEqual(self.files("*.partial"), [])
        flip_a_bit(self.files("*.boundary.*.bin")[0])
        self.assertEqual(self.run_on(2), (first.bits, 1, 0, 1))
        (self.folder / "file").touch()
        job = self.run_on(2, QDP_TEMP=str(self.folder / "file"))
        self.assertEqual((job.bits, job.warnings), (first.bits, 1))

    def test_ranks_with_different_folders(self):
        empty = self.folder / "empty"
        elsewhere = [1, "env", f"QDP_TEMP={empty}", f"QUDA_RESOURCE_PATH={empty}"]
        first = self.run_on(2, TUNED)
        warm = self.result(self.launch([1], elsewhere, words=TUNED, LATJIT_JIT="off"))
        self.assertEqual(warm, self.run_on(2, TUNED))
        self.assertEqual((warm.bits, warm.compiled), (first.bits, 0))
        self.assertLess(warm.tuned, first.tuned / 2)
        self.assertFalse(empty.exists())
        cold = self.result(self.launch(elsewhere, [1], words=TUNED))
        self.assertEqual((cold.bits, cold.warnings), (first.bits, 0))


if __name__ == "__main__":
    unittest.main()
