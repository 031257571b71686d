"""Launchers, as their variables show them. None is really there, so MPI finds no other rank."""

import json
import os
import pty
import subprocess
import unittest

from command import LATJIT, CommandTest
from launch import RUNNERS, mpirun

STEP = "SLURM_JOB_ID=7 SLURM_NTASKS=4 SLURM_STEP_NUM_TASKS=4 SLURM_PROCID=0"
PMI2 = "PMI_JOBID=7.0 PMI_SIZE=4 PMI_RANK=0"
PMIX = "PMIX_NAMESPACE=slurm.pmix.7.0 PMIX_RANK=0"


def settings(text):
    return dict(word.split("=") for word in text.split())


class Launchers(CommandTest):
    def info(self, variables):
        return subprocess.run([LATJIT, "info", "--json"], capture_output=True, text=True,
                              timeout=300, env=os.environ | settings(variables))

    def test_a_rank_never_runs_as_a_copy(self):
        for variables in ("PMI_SIZE=2 PMI_RANK=0", "PMI_RANK=1", "PALS_RANKID=1", "ALPS_APP_PE=3",
                          "MV2_COMM_WORLD_SIZE=2", "SLURM_STEP_NUM_TASKS=2", "SLURM_PROCID=1",
                          "OMPI_COMM_WORLD_SIZE=2", "PMI_SIZE=two"):
            with self.subTest(variables):
                result = self.info(variables)
                self.assertEqual((result.returncode, result.stdout), (1, ""))
                self.assertIn(variables.split("=")[0], result.stderr)

    def test_nor_where_mpi_itself_may_give_up(self):
        for variables in ("PMIX_RANK=1", f"{STEP} SLURM_STEP_ID=0", f"{STEP} {PMIX}",
                          f"{STEP} SLURM_STEP_ID=1 SLURM_PTY_PORT=1 SLURM_PROCID=2"):
            with self.subTest(variables):
                result = self.info(variables)
                self.assertNotEqual(result.returncode, 0)
                self.assertEqual(result.stdout, "")

    @unittest.skipUnless(RUNNERS["openmpi"], "openmpi is not installed")
    def test_one_rank_of_a_foreign_launcher_is_in_doubt(self):
        result = self.info("PALS_RANKID=0 LATJIT_MPI=openmpi")
        self.assertEqual(result.returncode, 1)
        self.assertIn("an unknown number of ranks (PALS_RANKID=0)", result.stderr)

    def test_a_shell_or_script_in_an_allocation_is_one_rank(self):
        for variables in ("SLURM_JOB_ID=7 SLURM_NTASKS=4", "SLURM_NTASKS=4 SLURM_PROCID=0",
                          f"{STEP} SLURM_STEP_ID=4294967290", f"{STEP} SLURM_STEPID=-6 {PMI2}",
                          f"{STEP} SLURM_STEP_ID=4294967290 {PMIX}", "PMI_SIZE=1 PMI_RANK=0",
                          f"{STEP} SLURM_STEP_ID=0 SLURM_STEP_NUM_TASKS=1 {PMIX}",
                          f"{STEP} SLURM_STEP_ID=0 LATJIT_MPI=off"):
            with self.subTest(variables):
                result = self.info(variables)
                self.assertEqual(result.returncode, 0, result.stderr)
                self.assertEqual(json.loads(result.stdout)["mpi"]["library"], "none")

    def test_the_terminal_of_srun(self):
        """A command in its shell is one rank. The task itself is one of four."""
        for script, alone in (('"$0" info >/dev/null; exit $?', True), ('exec "$0" info', False)):
            child, terminal = pty.fork()
            if child == 0:
                os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
                os.execvpe("sh", ["sh", "-c", script, str(LATJIT)],
                           os.environ | settings(f"{STEP} SLURM_STEP_ID=0 SLURM_PTY_PORT=1"))
            self.assertEqual(os.waitpid(child, 0)[1] == 0, alone)
            os.close(terminal)

    def test_open_mpi_joins_under_other_launchers_variables(self):
        hidden = "env -u OMPI_COMM_WORLD_SIZE -u OMPI_COMM_WORLD_RANK".split()
        for variables in ("", "PMI_SIZE=2"):
            result = mpirun(2, *hidden, *variables.split(), LATJIT, "info", "--json")
            self.assertEqual(result.returncode, 0, result.stderr)
            self.assertEqual(json.loads(result.stdout)["mpi"]["ranks"], 2)

    def test_ranks_divide_the_cores_that_they_may_use(self):
        cores = len(os.sched_getaffinity(0))
        for binding in ("false", "true"):
            result = mpirun(2, "env", "-u", "OMP_NUM_THREADS", LATJIT, "info", "--json",
                            OMP_PROC_BIND=binding)
            self.assertEqual(json.loads(result.stdout)["cpu"]["threads"], max(1, cores // 2))


if __name__ == "__main__":
    unittest.main()
