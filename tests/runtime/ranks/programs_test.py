"""C++ programs under mpirun."""

import unittest
from pathlib import Path

from command import LATJIT
from launch import mpirun

PROGRAMS = Path(LATJIT).parent


class Programs(unittest.TestCase):
    def succeeds(self, ranks, name, *words, **settings):
        result = mpirun(ranks, PROGRAMS / name, *words, **settings)
        self.assertEqual(result.returncode, 0, result.stdout + result.stderr)
        return result

    def test_splits_and_files(self):
        for ranks in (2, 3, 4):
            self.succeeds(ranks, "test_ranks_split")
        self.succeeds(3, "test_ranks_split", "-tce=*file*,*records*,*format*",
                      LATJIT_TRANSPORT="staging")

    def test_files_under_mpich(self):
        self.succeeds(2, "test_ranks_split", "-tc=site records*", mpi="mpich")

    def test_random_programs(self):
        for ranks in (2, 3, 4):
            self.succeeds(ranks, "test_random_programs", LATJIT_FUZZ_COUNT="10",
                          LATJIT_FUZZ_SEED=str(100 * ranks))

    def test_a_statement_on_the_last_rank_alone(self):
        self.succeeds(3, "ranks_lone_rank")

    def test_a_failure_on_one_rank_ends_the_job(self):
        result = mpirun(3, PROGRAMS / "ranks_lone_rank", "throw", timeout=60)
        self.assertEqual(result.returncode, 1)
        self.assertIn("the last rank gave up (on rank 2 of 3)", result.stderr)
        self.assertEqual(mpirun(3, PROGRAMS / "ranks_lone_rank", "exit", timeout=60).returncode, 3)

    def test_a_rank_that_stalls_ends_the_job(self):
        for transport in ("ipc", "mpi"):
            result = mpirun(2, PROGRAMS / "ranks_lone_rank", "stall", timeout=120,
                            LATJIT_TIMEOUT="4", LATJIT_TRANSPORT=transport)
            self.assertEqual(result.returncode, 1)
            self.assertIn("have not answered for 4 s", result.stderr)

    def test_a_death_that_the_launcher_ignores_ends_the_job(self):
        result = mpirun(2, "--enable-recovery", PROGRAMS / "ranks_lone_rank", "die", timeout=120)
        self.assertIn("rank 1 has died", result.stderr)

    @unittest.skipUnless((PROGRAMS / "ranks_halves").exists(), "needs Open MPI's headers")
    def test_a_program_with_its_own_communicators(self):
        self.assertEqual(sorted(self.succeeds(4, "ranks_halves").stdout.split()), ["2:40", "2:8"])

    @unittest.skipUnless((PROGRAMS / "ranks_own_messages").exists(), "needs Open MPI's headers")
    def test_no_rank_waits_for_a_statement_of_one_that_is_in_its_own_call_of_mpi(self):
        self.assertEqual(self.succeeds(2, "ranks_own_messages", timeout=60).stdout, "6 56\n")


if __name__ == "__main__":
    unittest.main()
