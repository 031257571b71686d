"""Files that not every rank sees alike. Each rank works in a folder of its own, as on two disks."""

import unittest

import gauge_files
from command import LATJIT, CommandTest
from launch import mpirun

IN_OWN_FOLDER = 'cd "disk${OMPI_COMM_WORLD_RANK:-$PMI_RANK}" && exec "$0" "$@"'


class Visibility(CommandTest):
    def setUp(self):
        super().setUp()
        self.disks = [self.folder / "disk0", self.folder / "disk1"]
        for disk in self.disks:
            disk.mkdir()
        (self.disks[0] / "conf").write_bytes(gauge_files.nersc())

    def stops(self, words, message):
        before = self.files()
        result = mpirun(2, "sh", "-c", IN_OWN_FOLDER, LATJIT, "gauge", *words.split(),
                        cwd=self.folder, timeout=300)
        self.assertEqual(result.returncode, 1)
        self.assertRegex(result.stderr, message)
        self.assertEqual(self.files(), before)

    def test_an_input_that_one_rank_lacks(self):
        self.stops("info conf", r"conf: rank 1 on \S+ cannot read the file")
        self.succeeds("gauge", "convert", "disk0/conf", "disk0/szin", "--format", "szin")
        self.stops("info szin", r"szin: rank 1 on \S+ cannot read the file")

    def test_another_input_under_the_same_name(self):
        (self.disks[1] / "conf").write_bytes(gauge_files.nersc(NOTE="another"))
        self.stops("info conf", r"conf: rank 1 on \S+ sees another file")

    def test_an_output_that_one_rank_cannot_reach(self):
        (self.disks[1] / "conf").write_bytes(gauge_files.nersc())
        self.stops("convert conf new --format ildg", r"new: rank 1 on \S+ cannot see")


if __name__ == "__main__":
    unittest.main()
