"""`latjit plot`, on correlators whose masses and errors are known."""

import gzip
import math
import statistics
import unittest

from command import CommandTest
from inputs import element, text

SLICES = 12


def output(amplitude, mass=0.7, slices=SLICES, update=0):
    def hadron(label, number, tag, values):
        correlator = [{"re": amplitude * value, "im": 0} for value in values]
        return [{label: number, "momenta": [{"sink_mom": "0 0 0", tag: correlator}]}]

    pair = {"Point_Point_Wilson_Mesons": hadron(
                "gamma_value", 15, "mesprop",
                [math.cosh(mass * (time - slices / 2)) for time in range(slices)]),
            "Point_Point_Wilson_Baryons": hadron(
                "baryon_num", 0, "barprop", [math.exp(-2 * mass * time) for time in range(slices)])}
    return text(element("chroma", {
        "InlineObservables": [
            {"hadspec": {"update_no": update, "Wilson_hadron_measurements": [pair]}}]}))


class Plot(CommandTest):
    def plot(self, *words):
        """The printed rows of t, correlator, error, mass and error."""
        result = self.latjit("plot", *words)
        if "needs matplotlib" in result.stderr:
            self.skipTest("matplotlib is not installed")
        self.assertEqual(result.returncode, 0, result.stderr)
        return [[float(word) for word in line.split()] for line in result.stdout.splitlines()
                if not line.startswith("#")]

    def test_masses_and_jackknife_errors(self):
        amplitudes = [1, 1.5, 0.75, 2]
        for index, amplitude in enumerate(amplitudes):
            data = output(amplitude).encode()
            (self.folder / str(index)).write_bytes(gzip.compress(data) if index else data)
        rows = self.plot(*"0123", "-o", "plot.svg")
        self.assertIn("gamma=15", (self.folder / "plot.svg").read_text())
        pion, nucleon = rows[:SLICES], rows[SLICES:]
        self.assertAlmostEqual(nucleon[0][1], statistics.mean(amplitudes))
        self.assertAlmostEqual(nucleon[0][2], statistics.stdev(amplitudes) / 2)
        for curve, mass in (pion, 0.7), (nucleon, 1.4):
            for row in curve[:-1]:
                self.assertAlmostEqual(row[3], mass)
                self.assertAlmostEqual(row[4], 0)
        binned = self.plot(*"0123", "--bin", "2", "--select", "baryon")
        self.assertAlmostEqual(binned[0][2], statistics.stdev([1.25, 1.375]) / math.sqrt(2))
        self.assertTrue((self.folder / "plot.png").read_bytes().startswith(b"\x89PNG"))

    def test_a_repeated_update_is_one_sample(self):
        """A rejected update has the values of the one before, and another stream has others."""
        for name, amplitude, update in zip("abcde", (1, 2, 2, 2, 7), (1, 2, 2, 3, 3)):
            (self.folder / name).write_text(output(amplitude, update=update))
        self.assertAlmostEqual(self.plot(*"abcde", "--select", "baryon")[0][1], 3)

    def test_only_the_jobs_of_one_chain_are_joined(self):
        def write(name, start, links, beta="5.7", steps=5, kind="SZINQIO"):
            given = {"MCControl": {"StartUpdateNum": start, "SavePrefix": "runs/a",
                                   "Cfg": {"cfg_type": kind, "cfg_file": links}},
                     "HMCTrj": {"beta": beta, "MDIntegrator": {"n_steps": steps}}}
            updates = [{"Update": {"update_no": start + n, "w_plaq": start + n}} for n in (1, 2)]
            (self.folder / name).write_text(text(element(
                "hmc", {"Input": {"Params": given}, "doHMC": {"MCUpdates": updates}})))

        write("first", 0, "none", kind="UNIT")
        write("next", 2, "moved/a_cfg_2.lime", beta="+5.70D0", steps=9)
        self.assertRegex(self.succeeds("plot", "next", "first").stdout, r"w_plaq 2.5 .* 4 samples")
        for changes, fragment in [({"beta": 5.8}, "HMCTrj/beta differs"),
                                  ({"kind": "UNIT"}, "afresh"),
                                  ({"links": "b_cfg_2.lime"}, "b_cfg_2.lime")]:
            write("next", 2, **{"links": "a_cfg_2.lime"} | changes)
            self.fails(["plot", "first", "next"], fragment, "not the chain of first")

    def test_refusals(self):
        for name, content in [("a", output(1)), ("long", output(1, slices=16)),
                              ("cut", output(1)[:99]), ("other", "<chroma/>"),
                              ("nan", output(math.nan))]:
            (self.folder / name).write_text(content)
        self.assertEqual(len(self.succeeds("plot", "a", "--list").stdout.split()), 2)
        for words, fragment in [
                ("absent", "absent"), ("a cut", "cut: expected"), ("a long", "slices"),
                ("a other", "other: expected"), ("a nan", "finite"), ("a ./a", "twice"),
                ("a -o a", "twice"), ("a --select x", "--list"), ("a --bin 2", "--bin"),
                ("a --select (", "regular expression"), ("", "FILE")]:
            with self.subTest(words):
                self.fails(["plot", *words.split()], fragment)


if __name__ == "__main__":
    unittest.main()
