"""Against the output of the real Chroma, in double precision."""

import lzma
import re
import subprocess
import sys
import unittest
import xml.etree.ElementTree as ET

from command import SHARED, needs_shared
from inputs import ChromaTest

CASES = SHARED / "chroma/double"
FREE = re.compile("/(code_version|Config_info)/|^/chroma/Input/")  # need not mirror Chroma's


def paths(node, above=""):
    path = f"{above}/{node.tag}"
    return {path}.union(*(paths(child, path) for child in node))


@needs_shared
class Reference(ChromaTest):
    def check(self, case, keep=None):
        """Runs a case, or only its measurements numbered in `keep`, counting from 0."""
        root = ET.parse(CASES / case / "ini.xml").getroot()
        expected = ET.fromstring(lzma.decompress((CASES / case / "expected.xml.xz").read_bytes()))
        if keep is not None:
            for steps in (root.find(".//InlineMeasurements"), expected.find("InlineObservables")):
                steps[:] = [steps[index] for index in keep]
        for node in root.iter():
            if node.tag == "cfg_file":
                node.text = str(CASES / case / node.text)
            elif node.tag.endswith("_id"):
                node.text = node.text.removesuffix("_read")  # of an object's copy from a file
        missing = paths(expected) - paths(self.output(root))
        self.assertEqual([path for path in missing if not FREE.search(path)], [])
        ET.ElementTree(expected).write(self.folder / "expected.xml")
        result = subprocess.run(
            [sys.executable, "-B", SHARED / "chroma/compare.py", "out.xml", "expected.xml",
             "--rtol", "1e-8"], cwd=self.folder, capture_output=True, text=True)
        self.assertEqual(result.returncode, 0, result.stdout + result.stderr)

    def test_clover_spectrum(self):
        self.check("spectrum_clover")

    def test_unpreconditioned_mesons_off_the_origin(self):
        self.check("weak_propagator_io", [0, 4, 8, 9])

    def test_free_quarks_on_unequal_extents(self):
        self.check("unit_momentum", [0, 3, 4])

    def test_observables_of_each_start(self):
        for case in ("disordered_noise", "glue_loops", "link_smear", "meson_displaced",
                     "propagator_solvers", "spectrum_aniso_stout"):
            with self.subTest(case):
                self.check(case, [])


if __name__ == "__main__":
    unittest.main()
