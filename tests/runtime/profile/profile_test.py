"""A profile that cannot be written is an error."""

import os
import subprocess
import unittest
from unittest import mock

from command import LATJIT
from inputs import RUN, ChromaTest, job, plaquette
from launch import mpirun


class Profile(ChromaTest):
    def setUp(self):
        super().setUp()
        self.write(job(plaquette()))

    def test_a_bad_name_is_refused_before_any_work(self):
        for name in ("absent/profile.json", "in.xml/profile.json", "."):
            with mock.patch.dict(os.environ, LATJIT_PROFILE=name):
                self.fails(RUN, "cannot write the profile")

    def test_a_full_disk_at_exit(self):
        with mock.patch.dict(os.environ, LATJIT_PROFILE="/dev/full"):
            result = self.latjit(*RUN)
        self.assertEqual(result.returncode, 1)
        self.assertIn("cannot write the profile to /dev/full", result.stderr)
        self.assertTrue((self.folder / "out.xml").exists())

    def test_a_full_disk_on_two_ranks(self):
        result = mpirun(2, LATJIT, "info", cwd=self.folder, LATJIT_PROFILE="/dev/full")
        self.assertEqual(result.returncode, 1)
        self.assertEqual(result.stderr.count("cannot write the profile"), 1)

    def test_a_table_that_cannot_be_printed(self):
        with open("/dev/full", "w") as full:
            result = subprocess.run([LATJIT, "info", "-profile"], stdout=full, text=True,
                                    stderr=subprocess.PIPE)
        self.assertEqual(result.returncode, 1)
        self.assertIn("cannot write the profile to the standard output", result.stderr)


if __name__ == "__main__":
    unittest.main()
