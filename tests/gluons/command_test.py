"""`latjit gluons`: cross sections, grids as people save them, bad input, ranks and the plot."""

import json
import math
import unittest

from command import LATJIT, SHARED, CommandTest, needs_shared, only_in_full
from launch import mpirun

CTEQ = str(SHARED / "pdf/cteq6l1")
INFO = """SetDesc: "A toy: level in x,
  and rising with Q"
Format: lhagrid1
MZ: 91.2
MCharm: 1.5
MBottom: 5
MTop: 170
AlphaS_Type: ipol
AlphaS_Qs: [2, 5, 5,
  1e5]
AlphaS_Vals: [0.3, 0.2, 0.1, 0.1]
"""
GRID = """PdfType: central
---
1e-6 1
2 5
1 21
7 1
7 2
7 1
7 2
---
1e-6 1
5 1e5
21 1
2 7
3 7
2 7
3 7
---
"""
TOY = ("gluons", "--pdf", "toy", "--precision", "single", "--events", "2e4")


class Gluons(CommandTest):
    def setUp(self):
        super().setUp()
        (self.folder / "toy").mkdir()
        self.write()

    def write(self, info=INFO, grid=GRID):
        (self.folder / "toy/toy.info").write_bytes(info.encode())
        (self.folder / "toy/toy_0000.dat").write_bytes(grid.encode())

    def result(self, *words):
        return json.loads(self.succeeds(*words, "--json").stdout)

    def toy(self, *words):
        return self.result(*TOY, *words)["cross_section_pb"]

    def agrees(self, found, error, expected):
        """Interpolation may differ from the reference's by 0.2 %."""
        self.assertLess(error, 0.015 * expected)
        self.assertLess(abs(found - expected), 3 * error + 0.002 * expected)

    def matches(self, words, picobarns, **means):
        run = self.result("gluons", "--pdf", CTEQ, *words.split())
        self.agrees(run["cross_section_pb"], run["error_pb"], picobarns)
        for name, mean in means.items():
            histogram = run["histograms"][name]
            self.agrees(histogram["mean"], histogram["mean_error"], mean)

    @needs_shared
    def test_cross_sections_match_an_independent_program(self):
        self.matches("--gluons 4 --events 2e6", 2.31928e8, ht=55.883)
        self.matches("--gluons 5 --events 5e6 --precision single", 1.4287e7,
                     ht=126.54, r_min=1.6688)
        self.matches("--gluons 4 --events 2e6 --pt-min 60 --eta-max 2 --scale HT", 2.97184e6)

    @needs_shared
    @only_in_full
    def test_six_gluons(self):
        self.matches("--gluons 6 --events 2e8 --precision single", 2.834e6, ht=197.4, r_min=1.017)

    def test_every_kind_of_coupling(self):
        level = self.toy("--alpha-s", "0.1")
        self.assertAlmostEqual(self.toy() / level, 1, delta=1e-6)
        one_loop = 12 * math.pi / (23 * math.log((91.188 / 0.2) ** 2))
        run_down = 1 / (1 / 0.12 + 23 / (12 * math.pi) * math.log((91.188 / 1000) ** 2))
        for entries, alpha in (("analytic\nAlphaS_Lambda5: 0.2", one_loop),
                               ("ode\nAlphaS_MZ: 0.12\nNumFlavors: 5", run_down)):
            info = INFO.replace("ipol", f"{entries}\nAlphaS_OrderQCD: 1")
            self.write(info.replace("91.2", "1e3"))
            self.assertAlmostEqual(self.toy() / level, (alpha / 0.1) ** 2, delta=1e-5)

    def test_files_as_people_save_them(self):
        def saved(text):
            return "\ufeff# saved again\n" + text.replace("e-6", "D-6").replace("\n", " \r\n\r\n")

        clean = self.toy()
        self.write("---\n" + INFO.replace("[0.3, 0.2, 0.1, 0.1]", "\n- 0.3\n- 0.2\n- 0.1\n- 0.1"))
        self.assertEqual(self.toy(), clean)
        self.write(saved(INFO), saved(GRID.replace("21 1", "0\t1")))
        self.assertEqual(self.toy(), clean)

    def test_bad_grids(self):
        for old, new, message in (("7 2\n---", "7 2x\n---", "toy_0000.dat:9: expected row 4 of 4"),
                                  ("7 2\n---", "7\n---", "expected 2 numbers"),
                                  ("7 2\n---", "7 nan\n---", "found 'nan'"),
                                  ("3 7\n---\n", "3 7\n", "expected ---"),
                                  ("3 7\n---\n", "", "the file ends"),
                                  ("2 5", "5 2", "knots of Q"),
                                  ("5 1e5", "6 1e5", "start at 5"),
                                  ("1 21", "1 2", "has 21"),
                                  ("PdfType: central", "Format: lhagrid2", "lhagrid1"),
                                  ("1e-6", "1e-2", "starts at 0.01"),
                                  (GRID, "", "header")):
            self.write(grid=GRID.replace(old, new))
            self.fails(TOY, message)
        for old, new, message in (("ipol", "guess", "analytic, ode or ipol"),
                                  ("ipol", "analytic", "AlphaS_OrderQCD is missing"),
                                  ("0.3, ", "", "4 values"),
                                  ("MZ: 91.2", "MZ: 91.2\nMZ: 9", "twice")):
            self.write(INFO.replace(old, new))
            self.fails(TOY, "toy.info", message)
        self.fails((*TOY, "--member", "3"), "toy_0003.dat")
        self.write()
        member = "toy/toy_0000.dat"
        self.fails((*TOY[:2], member, *TOY[3:], "--member", "3"), "--member is 3", "toy_0000.dat")
        self.succeeds(*TOY[:2], member, *TOY[3:], "--member", "0")
        self.fails(("gluons", "--pdf", "absent"), "absent", "no such set")
        self.fails(("gluons", "--pdf", "."), "0 .info files")

    def test_bad_options_and_empty_cuts(self):
        for words, message in (("--pt-min 7000", "no event can pass"),
                               ("--eta-max 1e-9 -o out.json", "none of 20000 events passed"),
                               ("--gluons 13", "4 to 12"),
                               ("--gluons 5 --r-min 0", "more than 0"),
                               ("--energy nan", "energy"),
                               ("--scale 1", "covers 2 to 100000"),
                               ("--scale HT/0.0005", "above the grid's"),
                               ("--scale pt", "HT/2"),
                               ("--seed -1", "--seed"),
                               ("--ht-end 10", "more than 40"),
                               ("-o absent/out.json", "absent")):
            self.fails((*TOY, *words.split()), message)

    def test_ranks_give_the_same_bits(self):
        alone = self.result(*TOY)
        result = mpirun(3, LATJIT, *TOY, "--json", cwd=self.folder)
        self.assertEqual(result.returncode, 0, result.stderr)
        shared = json.loads(result.stdout)
        self.assertEqual(shared, alone | {"ranks": 3, "seconds": shared["seconds"]})
        self.assertNotEqual(self.toy("--seed", "2"), alone["cross_section_pb"])

    def test_table_and_plot(self):
        self.assertIn("cross section", self.succeeds(*TOY, "-o", "jets.json").stdout)
        self.succeeds("plot", "jets.json", "-o", "jets.svg")
        self.assertIn("R_min", (self.folder / "jets.svg").read_text())


if __name__ == "__main__":
    unittest.main()
