"""`latjit thermo` as a user runs it: resuming, refusing, analysing and plotting."""

import itertools
import json
import math
import subprocess
import time
import unittest

import gauge_files
from command import LATJIT, CommandTest
from launch import mpirun

MEASURE = "thermo measure --mass-light 0.3 --mass-strange 0.6 --order 4".split()


class Thermo(CommandTest):
    def setUp(self):
        super().setUp()
        for name in ("cfg.9", "cfg.10"):
            (self.folder / name).write_bytes(gauge_files.nersc())

    def measure(self, words):
        return self.succeeds(*MEASURE, *words.split())

    def refuses(self, words, *fragments):
        self.fails([*MEASURE, *words.split()], *fragments)

    def saved(self, folder):
        return {path.name: path.read_text() for path in (self.folder / folder).glob("*.json")}

    def analysed(self, words):
        return json.loads(self.succeeds("thermo", "analyse", "--json", *words.split()).stdout)

    def test_a_killed_run_resumes_with_the_same_numbers(self):
        words = "cfg.9 -o killed --vectors 100000 --batch 2 --save-seconds 0".split()
        with subprocess.Popen([LATJIT, *MEASURE, *words], cwd=self.folder) as job:
            while not self.saved("killed") and job.poll() is None:
                time.sleep(0.01)
            job.kill()
        done = len(json.loads(self.saved("killed")["cfg.9.traces.json"])["vectors"])
        resumed = self.measure(f"cfg.9 cfg.10 -o killed --vectors {done + 5}")
        self.assertIn(f"cfg.9: {done + 5} vectors, 5 of them new", resumed.stdout)
        self.measure(f"cfg.10 cfg.9 -o whole --vectors {done + 5} -poolsize 200k")
        self.assertEqual(self.saved("killed"), self.saved("whole"))
        self.assertEqual(len(set(self.saved("whole").values())), 2, "each has its own noise")
        self.assertIn("0 of them new", self.measure("cfg.9 -o whole --vectors 4").stdout)
        self.assertEqual(self.saved("killed"), self.saved("whole"))

    def test_two_ranks_write_the_same_files(self):
        self.measure("cfg.9 -o one --vectors 5")
        self.measure("cfg.9 -o two --vectors 4")
        result = mpirun(2, LATJIT, *MEASURE, *"cfg.9 -o two --vectors 5".split(), cwd=self.folder)
        self.assertEqual(result.stdout, "cfg.9: 5 vectors, 1 of them new\n", result.stderr)
        self.assertEqual(self.saved("two"), self.saved("one"))

    def test_runs_are_not_mixed(self):
        self.measure("cfg.9 -o run --vectors 4")
        self.refuses("cfg.10 -o run --seed 2", "seed is 2", "saved with 1")
        self.refuses("cfg.9 -o run --noise z2", "noise")
        self.refuses("cfg.9 -o run --action naive", "action")
        self.refuses("unit --lattice 4x4x4x4 -o run", "lattice")
        self.measure("unit --lattice 4x2x2x4 -o run --vectors 4")
        (self.folder / "other").mkdir()
        (self.folder / "cfg.10").rename(self.folder / "other/unit")
        self.refuses("other/unit -o run --vectors 4", "plaquette")

    def test_a_field_with_the_same_plaquette_is_told_apart(self):
        self.measure("cfg.9 -o run --vectors 4")
        (self.folder / "negated").write_bytes(gauge_files.ildg(-1))
        self.succeeds("gauge", "convert", "negated", "cfg.9", "--format", "nersc")
        self.refuses("cfg.9 -o run --vectors 4", "link trace")

    def test_a_running_job_leaves_what_another_has_saved(self):
        self.measure("cfg.9 -o other --vectors 4 --seed 2")
        other = self.saved("other")["cfg.9.traces.json"]
        path = self.folder / "run/cfg.9.traces.json"
        words = "cfg.9 -o run --vectors 100000 --batch 2 --save-seconds 0".split()
        with subprocess.Popen([LATJIT, *MEASURE, *words], cwd=self.folder, text=True,
                              stderr=subprocess.PIPE) as job:
            while job.poll() is None:
                if path.exists() and path.read_text() != other:
                    (self.folder / "copy").write_text(other)
                    (self.folder / "copy").replace(path)
                time.sleep(0.01)
            self.assertIn("saved with 2", job.stderr.read())
        self.assertEqual((job.returncode, path.read_text()), (1, other))

    def test_bad_input(self):
        self.refuses("-o run", "no gauge files")
        self.refuses("cfg.9 absent -o run", "absent")
        self.refuses("cfg.9 ./cfg.9 -o run", "two gauge files")
        self.refuses("cfg.9 -o cfg.10", "folder")
        self.refuses("cfg.9 -o run --vectors 3", "from 4")
        self.refuses("cfg.9 -o run --noise basis --vectors 8", "--vectors")
        self.refuses("cfg.9 -o run --vectors 4 --max-iterations 1", "iteration")
        self.refuses("cfg.9 -o run --deflate -1", "modes")
        self.refuses("unit -o run", "--lattice")
        self.refuses("unit --lattice 4x4x3x4 -o run", "even")
        self.refuses("--list . -o run", "directory")
        self.fails("thermo pion cfg.9 --mass 0".split(), "positive")
        self.fails("thermo pion cfg.9 --mass 1 --source 0 2 0 0".split(), "outside", "4x2x2x4")
        self.fails("thermo pion cfg.9 --mass 1 --action naive --naik-epsilon -0.1".split(), "Naik")
        self.fails("thermo analyse cfg.9".split(), "folder")
        self.fails("thermo analyse .".split(), "found 0")

    def test_every_slice_of_a_heavy_pion_is_converged(self):
        """Against the free quark, whose 1 / (m^2 - D^2) is a sum of exponentials on even slices."""
        expected = [0.0] * 96
        for waves in itertools.product(range(4), repeat=3):
            square = 2**2 + sum(math.sin(math.pi * n / 2)**2 for n in waves)
            energy = math.asinh(math.sqrt(square))
            g = [2 * (math.exp(-energy * t) - math.exp(-energy * (96 - t))) / math.sinh(2 * energy)
                 for t in range(97)]
            for t in range(96):
                term = (g[t + 1] - g[t - 1])**2 / 4 if t % 2 else square * g[t]**2
                expected[t] += 3 * term / 4**3
        words = "thermo pion unit --lattice 4x4x4x96 --action naive --mass 2 --json".split()
        found = json.loads(self.succeeds(*words).stdout)["correlator"]
        for t in range(96):
            scale = expected[t] or expected[t - 1]  # the middle slice vanishes
            self.assertAlmostEqual(found[t], expected[t], delta=1e-8 * scale, msg=t)

    def test_damaged_estimates_are_refused(self):
        self.measure("cfg.9 -o run --vectors 4")
        path = self.folder / "run/cfg.9.traces.json"
        text = path.read_text()
        for damaged, fragment in ((text[:-20], "parse"), (text.replace("[[", "[[1"), "digest"),
                                  (text.replace('"version": 2', '"version": 3'), "version 3"),
                                  (text.replace('"version": 2', '"version": 1'), "digest"),
                                  (text.replace('"seed": 1', '"seed": 3'), "digest"),
                                  (text.replace("link_trace", "link_tracf"), "digest"),
                                  ("[" * 100000, "nested")):
            path.write_text(damaged)
            self.fails("thermo analyse run".split(), str(path.name), fragment)
            self.refuses("cfg.9 -o run", fragment)
        path.write_bytes(b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode())
        self.analysed("run")

    def test_from_a_list_to_freeze_out_and_a_plot(self):
        (self.folder / "list").write_bytes(b"\xef\xbb\xbfcfg.10\r\n# more\r\n\r\n  cfg.9 \r\n")
        self.measure("--list list -o cold --vectors 48")
        self.measure("unit --lattice 4x2x2x4 -o hot --vectors 48")
        cold, hot = self.analysed("cold hot")["runs"]
        self.assertEqual([field["name"] for field in cold["configurations"]], ["cfg.9", "cfg.10"])
        self.assertEqual([cold["jackknife_over"], hot["jackknife_over"]],
                         ["configurations", "vectors"])
        self.assertEqual(len(self.analysed("cold --skip 1")["runs"][0]["configurations"]), 1)

        r31 = sum(run["neutral"]["R31Q_0"]["value"] for run in (cold, hot)) / 2
        words = f"thermo analyse --temperature 150,170 cold hot --r12 0 --r31={r31},0.01".split()
        self.assertRegex(self.succeeds(*words, "-o", "all.json").stdout, r"T in MeV +160 \+-")
        found = json.loads((self.folder / "all.json").read_text())["freeze_out"]
        self.assertAlmostEqual(found["temperature"]["value"], 160)
        self.fails("thermo analyse cold hot --beta 6".split(), "each of the 2 runs")
        self.fails("thermo analyse cold hot --beta 6,6 --r12 0 --r31 1".split(), "two runs are at")
        self.succeeds("plot", "all.json", "-o", "all.svg")
        self.assertIn("freeze-out", (self.folder / "all.svg").read_text())


if __name__ == "__main__":
    unittest.main()
