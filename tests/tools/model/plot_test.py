"""`latjit plot` on profiles and on predicted scaling."""

import json
import unittest

from machines import ModelTest


def profile(**more):
    kernels = [{"formula": "a $\\x$", "seconds": 1, "bytes": 1e9, "flops": 0, "roof": 0.1},
               {"formula": "b", "seconds": 3, "bytes": 6e9, "flops": 12e9, "roof": 0.2},
               {"formula": "on a table", "seconds": 1e-6, "bytes": 0, "flops": 0, "roof": 0}]
    return {"launches": 3, "compile_seconds": 0, "kernels": kernels} | more


class Plots(ModelTest):
    def write(self, name, content):
        (self.folder / name).write_text(json.dumps(content))

    def rows(self, *files):
        text = self.succeeds("plot", *files, "-o", "plot.svg").stdout
        return [line.split() for line in text.splitlines() if not line.startswith("#")]

    def test_profiles_with_and_without_operations(self):
        operation = {"name": "solve", "seconds": 4, "bytes": 4e9, "flops": 12e9, "roof": 0.1}
        self.write("old.json", profile())
        self.write("new.json", profile(operations=[operation], copy_gbs=10, peak_gflops_single=0,
                                       peak_gflops_double=50))
        rows = self.rows("old.json", "new.json")
        self.assertEqual(rows[0], "1 0.750 2.000 4.00 0.20 b".split())
        self.assertEqual(rows[4:], ["1 1.000 3.000 3.00 0.10 solve".split()])
        image = (self.folder / "plot.svg").read_text()
        self.assertIn("peak in double, 50", image)
        self.assertNotIn("peak in single", image)

    def test_the_scaling_curve_is_labelled_as_a_prediction(self):
        self.write("curve.json", self.predict("copy --scaling --ranks 8"))
        self.assertEqual([(row[0], row[2]) for row in self.rows("curve.json", "--every-split")],
                         [(ranks, "1.000") for ranks in "1248"])
        self.assertIn("not a measurement", (self.folder / "plot.svg").read_text())

    def test_damaged_files_are_refused(self):
        for content, fragment in [(profile(kernels=[]), "no kernel"),
                                  (profile(copy_gbs=-1), "damaged"),
                                  ({"prediction": "kernel"}, "--scaling"),
                                  ({"prediction": "scaling", "scaling": [1]}, "damaged")]:
            with self.subTest(fragment):
                self.write("bad.json", content)
                self.fails(["plot", "bad.json"], "bad.json", fragment)


if __name__ == "__main__":
    unittest.main()
