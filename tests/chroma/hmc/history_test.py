"""`latjit plot` on the outputs of a chain."""

import math
import random
import re
import unittest
import xml.etree.ElementTree as ET

from chains import ChainTest, chain, change


class HistoryTest(ChainTest):
    def write(self, name, values, first):
        updates = "".join(
            f"<elem><Update><update_no>{2 * number}</update_no><qtop>{value}</qtop></Update></elem>"
            for number, value in enumerate(values, first))
        (self.folder / name).write_text(
            f"<purgaug><doHB><MCUpdates>{updates}</MCUpdates></doHB></purgaug>")

    def test_the_autocorrelation_time_of_a_known_process(self):
        """x' = a x + noise has tau = (1 + a) / (2 (1 - a)), here 4.5 samples or 9 updates."""
        noise, values = random.Random(3), [0.0]
        for _ in range(20000):
            values.append(0.8 * values[-1] + noise.gauss(0, 0.6))
        self.write("a.xml", values[:12000], 1)
        self.write("b.xml", values[11000:], 11001)
        text = self.succeeds("plot", "b.xml", "a.xml", "--observable", "qtop").stdout
        mean, error, tau, tau_error, count = map(float, re.fullmatch(
            r"qtop (\S+) \+- (\S+), tau_int (\S+) \+- (\S+) updates, (\d+) samples\n",
            text).groups())
        self.assertEqual(count, len(values))
        self.assertLess(abs(tau - 9), 3 * tau_error)
        self.assertAlmostEqual(error, math.sqrt(9 / count), delta=0.15 * error)
        self.assertLess(abs(mean), 3 * error)
        self.write("b.xml", values[11000:], 11000)
        self.fails(["plot", "a.xml", "b.xml", "--observable", "qtop"], "one chain")
        self.fails(["plot", "a.xml"], "<w_plaq>")

    def test_streams_with_one_action_and_prefix_are_told_apart(self):
        def run(name, root):
            self.run_chain("hmc", root)
            (self.folder / "out.xml").rename(self.folder / name)
            return ET.parse(self.folder / "run_restart_2.xml").getroot()

        restart = run("first", chain("hmc", 4, NUpdatesThisRun=2))
        run("next", restart)
        (self.folder / "run_cfg_4.lime").unlink()
        run("branch", change(restart, Draws=1000))
        for path in self.folder.glob("run*"):
            path.unlink()
        run("stranger", run("other", chain("hmc", 4, NUpdatesThisRun=2, cfg_type="WEAK_FIELD")))
        for name in ("next", "branch"):
            self.assertIn("3 samples", self.succeeds("plot", name, "first").stdout)
        self.fails(["plot", "first", "stranger"], "chain_id", "not the chain of first")

    def test_a_real_run(self):
        self.run_chain("hmc", chain("hmc", 6))
        text = self.succeeds("plot", "out.xml", "-o", "history.png").stdout
        self.assertRegex(text, r"\Aw_plaq 0\..* 5 samples; too few.*\nacceptance .*\nexp\(-dH\) ")
        self.assertTrue((self.folder / "history.png").read_bytes().startswith(b"\x89PNG"))


if __name__ == "__main__":
    unittest.main()
