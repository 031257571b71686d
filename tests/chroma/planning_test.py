"""`--check -geom` tells one process what each rank of a job will need."""

import json
import os
import re
import unittest
import xml.etree.ElementTree as ET
from unittest import mock

from chains import add, chain, change, with_quarks
from command import LATJIT, only_in_full
from inputs import ChromaTest, cg, job, plaquette, propagator, source
from launch import mpirun


def check(program, grid):
    return (program, "-i", "in.xml", "--check", "-geom", *grid.split())


def quarks(nrow, **changes):
    return job(source(), propagator(**changes), nrow=nrow)


class Planning(ChromaTest):
    def plan(self, program, root, grid):
        """The bytes on each line about a rank."""
        self.write(root)
        self.report = self.succeeds(*check(program, grid)).stdout
        lines = re.findall(r"^  (\D+?) +([\d.]+) ([MG])iB$", self.report, re.MULTILINE)
        return {label: float(size) * 2 ** (20 if unit == "M" else 30)
                for label, size, unit in lines}

    def test_a_lattice_too_large_for_one_process_without_a_gpu(self):
        with mock.patch.dict(os.environ, LATJIT_BACKEND="cuda"):
            found = self.plan("chroma", quarks("192 192 192 384"), "6 6 6 12")
        self.assertIn("each of 2592 ranks holds 32x32x32x32 sites", self.report)
        whole = float(re.search(r"peak: ([\d.]+) GiB", self.report)[1])
        self.assertAlmostEqual(found["for fields"] / 2**30, whole / 2592, delta=0.06)
        # Half spinors of 12 columns on one parity, through 8 faces, are 144 MiB.
        self.assertIn(found["for messages"], (3 * 2**28, 3 * 2**29))
        self.assertEqual([path.name for path in self.files()], ["in.xml"])

    def test_only_directions_that_are_cut_have_messages(self):
        for program in ("hmc", "purgaug"):
            with self.subTest(program):
                few = self.plan(program, chain(program, nrow="32 32 32 64"), "1 1 1 2")
                many = self.plan(program, chain(program, nrow="64 64 64 64"), "2 2 2 2")
                self.assertEqual(many["for fields"], few["for fields"])
                self.assertEqual(many["for messages"], 4 * few["for messages"])

    def test_the_input_is_judged_on_the_whole_lattice(self):
        self.plan("chroma", job(source(t_srce="7 7 7 15"), nrow="8 8 8 16"), "2 2 2 16")
        self.assertIn("odd extent", self.report)

    def test_impossible_grids(self):
        self.write(job(plaquette(), nrow="16 16 16 32"))
        self.fails(check("chroma", "1 1 3 2"), "-geom 1 1 3 2 does not fit", "use 4 with -geom")
        self.fails(check("chroma", "32 1 1 1"), "does not fit a 16x16x16x32 lattice", "give -geom")
        self.fails(check("chroma", "999 999 999 999"), "2^24")
        self.fails(("chroma", "-i", "in.xml", "-geom", "1", "1", "1", "2"), "on 1 rank")
        self.write(job(plaquette(), nrow="256 256 256 512"))
        self.fails(check("chroma", "1 1 1 2"), "use more ranks")
        multigrid = {"invType": "QUDA_MULTIGRID_WILSON_INVERTER", "RsdTarget": 1e-8, "MaxIter": 99}
        self.plan("chroma", quarks("16 16 16 32", InvertParam=multigrid), "2 2 2 4")
        self.fails(check("chroma", "16 16 16 4"), "InvertParam", "multigrid cannot cut")

    @only_in_full
    def test_the_figures_bound_those_of_real_runs(self):
        nrow = "8 8 8 8"
        trajectory = with_quarks(chain("hmc", 1, nrow=nrow, tau0=0.05))
        two_colours = add(ET.fromstring(ET.tostring(trajectory)), "HMCTrj", "<Nc>2</Nc>")
        for program, root in [("chroma", quarks(nrow, InvertParam=cg("1e-4"))), ("hmc", trajectory),
                              ("hmc", change(two_colours, SavePrefix="two")),
                              ("purgaug", chain("purgaug", 1, nrow=nrow, SavePrefix="bath"))]:
            with self.subTest(program):
                found = self.plan(program, root, "1 1 2 1")
                run = mpirun(2, LATJIT, program, "-i", "in.xml", "-geom", 1, 1, 2, 1,
                             cwd=self.folder, LATJIT_PROFILE="profile.json")
                self.assertEqual(run.returncode, 0, run.stderr)
                profile = json.loads((self.folder / "profile.json").read_text())
                most = found.get("to solve all columns at once", found["in all"])
                fields = profile["working_set_bytes"]
                self.assertLess(fields, most)
                self.assertGreater(4 * fields, most - found["for messages"])
                sent = max(kernel["halo_bytes"] / kernel["calls"] for kernel in profile["kernels"])
                self.assertLessEqual(3 * sent, found["for messages"])


if __name__ == "__main__":
    unittest.main()
