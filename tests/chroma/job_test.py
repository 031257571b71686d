"""What `latjit chroma` does beyond Chroma: checks, hints, HDF5, and keeping results."""

import json
import re
import subprocess
import unittest
import xml.etree.ElementTree as ET

from command import needs_hdf5
from inputs import (RUN, ChromaTest, cg, erase, job, numbers, plaquette, propagator, sink, source,
                    spectrum)
from h5py_finder import python_with_h5py

READ_HDF5 = """
import h5py, json
pair = h5py.File("out.h5")["update_0/004_hadspec/Wilson_hadron_measurements/0"]
mesons = pair["Point_Point_Wilson_Mesons/momenta/mesprop"][:]
print(json.dumps([mesons.shape, list(mesons.view(float).flat),
                  pair["SourceSinkType"].attrs["sink_type_1"]]))
"""


class Job(ChromaTest):
    def test_check_runs_and_writes_nothing(self):
        self.write(job(source(), source("other"), erase("other"), plaquette(), nrow="32 32 32 64"))
        result = self.succeeds(*RUN, "--check")
        self.assertEqual([path.name for path in self.files()], ["in.xml"])
        sizes = [float(size) for size in re.findall(r"([\d.]+) GiB", result.stdout)]
        self.assertAlmostEqual(sizes[3], (576 + 2304) * 2**21 / 2**30, delta=0.06)
        self.assertAlmostEqual(sizes[1] - sizes[0], 2304 * 2**21 / 2**30, delta=0.11)
        self.assertEqual(sizes[-1], sizes[1])
        self.write(job(propagator()))
        self.fails([*RUN, "--check"], "/source_id")

    def test_misspelt_names_get_a_suggestion(self):
        for root, fragment in [
                (job(plaquette() | {"Name": "PLAQEUTTE"}), "did you mean PLAQUETTE?"),
                (job(cfg_type="weak_field"), "did you mean WEAK_FIELD?"),
                (job(source(), propagator(source_id="sorce")), "did you mean source?"),
                (job(source(t_srce=None, t_src="0 0 0 0")), "did you mean it by <t_src>")]:
            self.write(root)
            self.fails(RUN, fragment)
        self.write(job(cfg_type="DWF"))
        self.assertNotIn("did you mean", self.fails(RUN, "DWF").stderr)
        self.fails(["chrmoa"], "did you mean chroma?")

    def test_unread_elements_share_one_warning(self):
        extra = {"colour": 2, "annotation": "no warning", "old": {"inner": 1}}
        self.output(job(plaquette() | extra, plaquette() | extra, cfg_file="dummy"))
        self.assertRegex(self.result.stderr,
                         r"\Alatjit: warning: in.xml: [^<]*<colour> \(lines \d+, \d+\), "
                         r"<old> \(lines \d+, \d+\)\n\Z")
        self.output(job(plaquette(), source(), propagator(), sink(), spectrum()))
        self.assertEqual(self.result.stderr, "")

    def test_a_failed_run_keeps_what_had_finished(self):
        self.write(job(plaquette(), source(), propagator(InvertParam=cg(limit=3)), sink()))
        for name in ("out.xml", "out.xml.partial"):  # the second never replaces the first
            before = self.files()
            result = self.latjit(*RUN)
            self.assertEqual(result.returncode, 1)
            self.assertRegex(result.stderr, rf"\Alatjit: .*/elem\[3\]: .* are in {name}\n\Z")
            self.assertLessEqual(before.items(), self.files().items())
            root = ET.parse(self.folder / name).getroot()
            self.assertEqual([node.tag for node in root.findall("InlineObservables/elem/*")],
                             ["Plaquette", "make_source"])
            self.assertIn("elem[3]", root.findtext("Failure"))

    @needs_hdf5
    def test_hdf5_has_the_numbers_of_the_xml(self):
        python = python_with_h5py()
        self.write(job(source(), propagator(), sink(), spectrum(mom2_max=1) | {"xml_file": "own"}))
        self.succeeds(*RUN, "--hdf5", "out.h5")
        found = json.loads(subprocess.check_output([python, "-c", READ_HDF5], cwd=self.folder))
        mesons = numbers(ET.parse(self.folder / "own").getroot(), ".//mesprop")
        self.assertEqual(found, [[16, 7, 4], mesons, "POINT_SINK"])
        self.fails([*RUN, "--hdf5", "out.xml"], "the output")
        self.fails([*RUN, "--hdf5", "absent/out.h5"], "folder")


if __name__ == "__main__":
    unittest.main()
