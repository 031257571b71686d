"""What the programs of docs/tutorials/first-measurement.md print, against exact results."""

import cmath
import itertools
import math
import re
import subprocess
import unittest
import xml.etree.ElementTree as ET
from pathlib import Path

from command import CHECKOUT, LATJIT, CommandTest
from pages import blocks, is_quoted_from_examples

INPUT = CHECKOUT / "examples/own_chroma.ini.xml"


def free_pion(time, mass=0.5, width=1.5, steps=8, size=4, period=8):
    """The sum of |S|^2 over a time slice, from the free Wilson propagator in momentum space."""
    total = 0
    for p in itertools.product([2 * math.pi * n / size for n in range(size)], repeat=3):
        profile = (1 - width**2 / (4 * steps) * sum(2 - 2 * math.cos(k) for k in p)) ** steps
        parts = [0] * 5  # the coefficients of 1 and of each gamma matrix
        for energy in (math.pi * (2 * n + 1) / period for n in range(period)):
            q = (*p, energy)
            terms = [mass + sum(1 - math.cos(k) for k in q), *map(math.sin, q)]
            weight = cmath.exp(1j * energy * time) / sum(term**2 for term in terms) / period
            parts = [part + weight * term for part, term in zip(parts, terms)]
        total += 12 * profile**2 * sum(abs(part) ** 2 for part in parts) / size**3
    return total


class Tutorial(CommandTest):
    def example(self, name, *words):
        """Returns the numbers that end the lines of its output, by what comes before them."""
        result = subprocess.run([Path(LATJIT).with_name(f"example_{name}"), *words],
                                cwd=self.folder, capture_output=True, text=True)
        self.assertEqual(result.returncode, 0, result.stderr)
        lines = re.findall(r"^(\w.*) (\d[\d.]*(?:e[-+]\d+)?)$", result.stdout, re.MULTILINE)
        return {label: float(number) for label, number in lines}

    def own_chroma(self):
        self.example("own_chroma", "-i", INPUT, "-o", "out.xml")
        return ET.parse(self.folder / "out.xml").getroot()

    def test_plaquette(self):
        printed = self.example("plaquette")
        library = float(self.own_chroma().findtext("Observables/w_plaq"))
        self.assertAlmostEqual(printed["plaquette"], library, 13)
        self.assertAlmostEqual(printed["after a gauge transformation"], library, 13)
        self.assertEqual(printed["bytes a site:"], 2 * 144 + 8)

    def test_smeared_correlator(self):
        printed = self.example("smeared_correlator")
        for time in range(8):
            self.assertAlmostEqual(printed[f"C({time})"] / free_pion(time), 1, 9)

    def test_own_solver(self):
        printed = self.example("own_solver")
        self.assertLess(printed["true residual"], 1.01e-10)
        self.assertLessEqual(printed["launches"], 3 * printed["iterations"] + 2)

    def test_own_chroma(self):
        out = self.own_chroma()
        small, large = (float(loop.text) for loop in out.iterfind(".//RECTANGLE/loop"))
        self.assertAlmostEqual(small, float(out.findtext("Observables/t_plaq")), 13)
        self.assertTrue(0.9 < large < small)

    def test_su2_plane(self):
        printed = self.example("su2_plane")
        self.assertEqual(printed["exact"], 0.43313)
        self.assertAlmostEqual(printed["plaquette"], printed["exact"], delta=0.004)

    def test_qdp_nucleon(self):
        printed = self.example("qdp_nucleon")
        self.assertTrue(printed["C(0)"] > printed["C(1)"] > printed["C(2)"] > 0)
        for time in range(8):
            self.assertAlmostEqual(printed[f"transformed({time})"] / printed[f"C({time})"], 1, 9)

    def test_the_page_quotes_the_programs(self):
        page = CHECKOUT / "docs/tutorials/first-measurement.md"
        for block in blocks(page, "cpp") + blocks(page, "xml"):
            self.assertTrue(is_quoted_from_examples(block), block.code)


if __name__ == "__main__":
    unittest.main()
