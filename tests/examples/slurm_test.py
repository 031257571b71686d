"""The scripts in examples/slurm, under stand-ins for Slurm's commands."""

import os
import shlex
import subprocess
import unittest

from chains import ChainTest, chain, change, results, with_quarks
from command import CHECKOUT, LATJIT
from inputs import job, plaquette, text

SCRIPTS = CHECKOUT / "examples/slurm"

# As Slurm does, sbatch runs a copy of the script.
STAND_INS = {
    "sbatch": 'copy=$(mktemp "$SPOOL/job.XXXX"); cp "$1" "$copy"; shift\n'
              'printf "%q " "$copy" "$@" >>"$SPOOL/queue"; echo >>"$SPOOL/queue"',
    "squeue": 'echo "$TIME_LEFT"',
    "srun": 'echo "$*" >>"$SPOOL/steps"; while [[ $1 == -* ]]; do shift; done\n'
            '[[ -n $SIGNAL ]] || exec "$@"\n'
            'mkfifo "$SPOOL/out"; "$@" >"$SPOOL/out" & task=$!\n'
            '{ while read -r line; do echo "$line"; [[ $line != update* ]] || break; done\n'
            '  kill -"$SIGNAL" $task; cat; } <"$SPOOL/out"; rm "$SPOOL/out"; wait $task',
}


class Slurm(ChainTest):
    def setUp(self):
        super().setUp()
        self.spool = self.folder / "spool"
        self.spool.mkdir()
        for name, body in STAND_INS.items():
            (self.spool / name).write_text(f"#!/bin/bash\n{body}\n")
            (self.spool / name).chmod(0o755)

    def submit(self, script, *words, most=6, **variables):
        """Runs the job and those that it submits, and returns how each ended."""
        environment = os.environ | {
            "PATH": f"{self.spool}:{os.environ['PATH']}", "SPOOL": str(self.spool),
            "LATJIT": str(LATJIT), "SLURM_JOB_ID": "7", "SLURM_CPUS_PER_TASK": "16",
            "TIME_LEFT": "1:00:00"} | variables
        queue, jobs = self.spool / "queue", []
        subprocess.run(["sbatch", SCRIPTS / script, *words], env=environment, check=True)
        while queue.exists() and len(jobs) < most:
            line, = queue.read_text().splitlines()
            queue.unlink()
            jobs.append(subprocess.run(["bash", *shlex.split(line)], cwd=self.folder, text=True,
                                       env=environment, capture_output=True))
        return jobs

    def steps(self):
        return (self.spool / "steps").read_text().splitlines()

    def test_spectrum_binds_cores_and_leaves_all_gpus_visible(self):
        (self.folder / "an input.xml").write_text(text(job(plaquette())))
        done, = self.submit("spectrum.sh", "an input.xml", "out.xml", "-l", "log.xml")
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertIn("w_plaq", (self.folder / "out.xml").read_text())
        self.assertTrue((self.folder / "log.xml").exists())
        self.assertIn("--cpus-per-task=16 --cpu-bind=cores", self.steps()[0])
        for script in SCRIPTS.iterdir():
            self.assertNotRegex(script.read_text(),
                                r"(?m)^(#SBATCH|[^#\n]).*(gpus-per-task|gpu-bind)")
        self.assertEqual(self.submit("spectrum.sh", "absent.xml", "out.xml")[0].returncode, 1)

    def test_a_chain_ends_when_complete_and_equals_the_unbroken_one(self):
        for program in ("hmc", "purgaug"):
            with self.subTest(program):
                self.run_chain(program, chain(program, 5, SavePrefix=f"whole-{program}"))
                self.save(chain(program, 5, NUpdatesThisRun=2, SavePrefix=f"in {program}"))
                jobs = self.submit("chain.sh", program, "in.xml", f"{program}.xml")
                self.assertEqual([done.returncode for done in jobs], [0, 0, 0], jobs[-1].stderr)
                joined = {}
                for path in self.folder.glob(f"{program}.xml*"):
                    joined |= results(path)
                self.assertEqual(joined, results(self.folder / "out.xml"))

    def test_the_time_that_is_left_becomes_the_wall_time(self):
        self.save(chain("purgaug", 0))
        for left, flag in [("1-02:08:09", "93689"), ("11:59:58", "42798"), ("08:00", "80"),
                           ("UNLIMITED", "")]:
            self.submit("chain.sh", "purgaug", "in.xml", "out.xml", TIME_LEFT=left)
            self.assertEqual(self.steps()[-1].partition("--walltime ")[2], flag)

    def test_the_warning_signal_leads_to_a_next_job(self):
        self.save(chain("purgaug", 10**7, SaveInterval=10**7))
        first, second = self.submit("chain.sh", "purgaug", "in.xml", "out.xml", "-l", "log.xml",
                                    most=2, SIGNAL="USR1")
        for done in (first, second):
            self.assertIn("stopped by SIGUSR1", done.stdout, done.stderr)
        self.assertRegex(self.steps()[1], r"-i run_restart_\d+.xml .* -l log.xml")

    def test_nothing_follows_a_failure_or_a_job_without_progress(self):
        cases = [(change(with_quarks(chain("hmc")), MaxCG=1), {}, "latjit failed"),
                 (chain("hmc", NUpdatesThisRun=0), {}, "finished no update"),
                 (chain("hmc"), {"TIME_LEFT": "5:00"}, "raise --time"),
                 (chain("hmc", 10**7, SaveInterval=1), {"SIGNAL": "KILL"}, "latjit failed")]
        for root, variables, fragment in cases:
            with self.subTest(fragment):
                self.save(root)
                done, = self.submit("chain.sh", "hmc", "in.xml", "out.xml", **variables)
                self.assertEqual(done.returncode, 1)
                self.assertIn(fragment, done.stderr)


if __name__ == "__main__":
    unittest.main()
