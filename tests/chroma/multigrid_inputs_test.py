"""The multigrid and QPhiX inputs of shared/inputs, against the same inputs with CG."""

import re
import unittest
import xml.etree.ElementTree as ET

from command import SHARED
from inputs import ChromaTest

CG = ("<InvertParam><invType>CG_INVERTER</invType><RsdCG>1e-12</RsdCG><MaxCG>2000</MaxCG>"
      "</InvertParam>")


@unittest.skipUnless((SHARED / "inputs").is_dir(), "shared/inputs is absent")
class SharedInputs(ChromaTest):
    def prepare(self, name, with_cg, nrow=None):
        tree = ET.parse(SHARED / "inputs" / f"{name}.xml")
        for extents in tree.iter("nrow"):
            extents.text = nrow or extents.text
        for inverter in list(tree.iter("InvertParam")) * with_cg:
            inverter[:] = ET.fromstring(CG)
        for old in self.folder.glob("*.*"):
            old.unlink()
        tree.write(self.folder / "in.xml")

    def results(self, program, name, tag, with_cg):
        self.prepare(name, with_cg)
        result = self.succeeds(program, "-i", "in.xml", "-o", "out.xml", "-l", "log.xml")
        self.assertEqual(result.stderr, "")
        output = ET.parse(self.folder / ("log.xml" if program == "hmc" else "out.xml"))
        return [float(word) for found in output.iter(tag) for word in found.text.split()]

    def compare(self, program, name, tag, **tolerance):
        found, expected = (self.results(program, name, tag, with_cg) for with_cg in (False, True))
        self.assertTrue(expected)
        for one, other in zip(found, expected, strict=True):
            self.assertAlmostEqual(one, other, delta=tolerance.get("delta", 1e-8 * abs(other)))

    def test_propagators(self):
        for name in ("quda_multigrid", "mg_proto", "qop_multigrid", "qphix"):
            with self.subTest(name):
                self.compare("chroma", name, "prop_corr")

    def test_a_check_counts_the_memory(self):
        def bytes_of(program, name, with_cg):
            self.prepare(name, with_cg, nrow="32 32 32 32")
            text = self.succeeds(program, "-i", "in.xml", "--check").stdout
            number, unit = re.search(r"peak: ([\d.]+) ([MG])iB", text).groups()
            return float(number) * 2 ** (20 if unit == "M" else 30)

        for job in (("chroma", "quda_multigrid"), ("hmc", "hmc_quda_multigrid")):
            self.assertGreater(bytes_of(*job, False) - bytes_of(*job, True), 5e9)

    def test_trajectories(self):
        for name in ("hmc_quda_multigrid", "hmc_qphix_multi_shift"):
            with self.subTest(name):
                self.compare("hmc", name, "deltaH", delta=1e-6)


if __name__ == "__main__":
    unittest.main()
