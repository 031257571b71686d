"""`latjit model`: its counts, and its formulas on machines with round numbers."""

import itertools
import json
import math
import os
import unittest
from unittest import mock

from command import LATJIT, only_in_full
from launch import mpirun
from machines import ModelTest

DSLASH = "dslash --lattice 32x32x32x32"
SITES = 32**4 // 2
BYTES = SITES * (8 * 18 + 2 * 24) * 8
FACE = 32**3 // 2 * 12 * 8  # half spinors on half a slice


class Counts(ModelTest):
    def test_the_wilson_term_on_a_lattice_that_no_memory_holds(self):
        sites = 96**3 * 192 // 2
        result = self.predict("dslash --lattice 96x96x96x192")
        self.assertEqual((result["prediction"], result["launches"]), ("kernel", 1))
        self.assertEqual((result["flops"], result["bytes"]), (1320 * sites, 1536 * sites))
        self.assertEqual(result["kernels"][0]["halo_reals_per_face_site"], 12)

    def test_right_hand_sides_share_links_and_a_large_batch_takes_two_launches(self):
        result = self.predict(DSLASH + " --rhs 20")
        self.assertEqual(result["launches"], 2)
        self.assertEqual(result["bytes"], SITES * (2 * 144 + 20 * 48) * 8)

    def test_an_iteration_of_cg_has_four_stencils_and_two_sums(self):
        result = self.predict("cg --lattice 32x32x32x32 --geom 1 1 1 2")
        self.assertEqual((result["messages"], result["halo_bytes"]), (8, 8 * FACE))
        self.assertEqual(sum(kernel["sums"] for kernel in result["kernels"]), 2)
        waiting = self.predict("cg --lattice 32x32x32x32 --geom 1 1 1 2", sum_over_ranks_us=20)
        self.assertClose(waiting["predicted_seconds"] - result["predicted_seconds"], 40e-6)

    @only_in_full
    def test_they_are_the_benchmarks_own_on_another_lattice(self):
        for words in ("copy", "axpy", "dslash --precision half --reconstruct 12", "halo", "stout",
                      "hisq --precision single --reconstruct 13 --rhs 3", "clover-operator"):
            with self.subTest(words):
                words += " --lattice 8x4x4x12"
                report = json.loads(self.succeeds("bench", *words.split(), "--json").stdout)
                result = self.predict(words)
                for key in {"bytes", "flops", "halo_bytes"} & report.keys():
                    self.assertEqual(result[key], report[key], key)

    def test_a_profile_is_priced_by_its_own_counts(self):
        with mock.patch.dict(os.environ, LATJIT_PROFILE="profile.json"):
            self.predict("axpy")
        kernels = json.loads((self.folder / "profile.json").read_text())["kernels"]
        result = self.predict("--profile profile.json", launch_us=3)
        self.assertEqual(len(result["kernels"]), len(kernels))
        self.assertClose(result["predicted_seconds"],
                         sum(3e-6 * row["calls"] + row["bytes"] / 1e12 for row in kernels))
        self.assertClose(result["measured_seconds"], sum(row["seconds"] for row in kernels))


class Formulas(ModelTest):
    def check(self, words, binding, seconds, **machine):
        result = self.predict(words, **machine)
        self.assertEqual(result["bound_by"], binding)
        self.assertClose(result["predicted_seconds"], seconds)

    def test_each_path_of_one_device(self):
        memory, flops = BYTES / 1e12, 1320 * SITES / 50e9
        slow = {"peak_gflops_double": 100, "sustained_double": 0.5}
        self.check(DSLASH, "memory", 4e-6 + memory, launch_us=4)
        self.check(DSLASH, "latency", 1 + memory, launch_us=1e6)
        self.check(DSLASH, "flops", flops, **slow)
        self.check(DSLASH, "flops", flops + memory / 4, **slow, overlap_double=0.75)
        self.check(DSLASH + " --precision single", "memory", memory / 2, **slow)
        self.check(DSLASH, "cache", memory / 5, cache_mb=1000, cache_gbs=5000)
        self.check(DSLASH, "cache", SITES * 7 * 192 / 100e9, reload_gbs=100)
        self.check(DSLASH + " --precision half", "flops", SITES * (8 * 18 + 9 * 26) / 1e9,
                   conversions_per_ns=1)
        self.check(DSLASH, "memory", 2 * memory, stencil_gbs=500)
        self.check("copy --lattice 32x32x32x32", "memory", 32**4 * 384 / 1e12, stencil_gbs=500)
        half = {"cache_mb": BYTES / 2e6, "cache_gbs": 2000}
        self.check(DSLASH, "memory", memory * (1 / 2 + 1 / 4), **half)
        self.check(DSLASH, "memory", memory * (3 / 4 + 1 / 8), **half, cache_falloff=2)

    def test_self_exchange_is_staged_and_hides_behind_the_interior(self):
        halo, work = "halo --lattice 32x32x32x32", BYTES / 1e12
        packing = 2 * (work + SITES * 7 * 192 / 1e12) / 32 / 8
        staged = {"messages_staged": True, "pcie_latency_us": 5, "pcie_to_host_gbs": 1,
                  "pcie_to_device_gbs": 2, "node_gbs": 10, "node_latency_us": 1}
        wire = 11e-6 + 2 * FACE * (1 / 1e9 + 1 / 2e9 + 1 / 10e9)
        self.check(halo, "pcie", packing + wire + work, **staged)
        self.check(halo, "pcie", packing + wire + work / 16, **staged, messages_hidden=True)
        self.check(halo, "memory", packing + work, node_gbs=100, messages_hidden=True)

    def test_direct_messages_take_one_launch_and_hide_only_if_large_and_not_along_x(self):
        direct = {"messages_direct": True, "messages_hidden": True, "devices_per_node": 2,
                  "launch_us": 1}
        for lattice, grid, launches in [("32x32x32x64", "1 1 1 2", 3), ("8x8x8x16", "1 1 1 2", 2),
                                        ("64x32x32x32", "2 1 1 1", 2)]:
            result = self.predict(f"dslash --lattice {lattice} --geom {grid}", **direct)
            self.assertEqual(result["launches"], launches)

    @only_in_full
    def test_bench_scaling_leaves_a_machine_file_and_the_same_solution(self):
        words = "bench scaling --lattice 8x4x4x8 -o here.json --json -poolsize 32m"
        report = json.loads(self.succeeds(*words.split()).stdout)
        self.assertLess(report["error"], 1e-9)
        self.assertTrue(report["messages_direct"])
        self.assertGreater(report["split_predicted_seconds"], report["unsplit_predicted_seconds"])
        (self.folder / "report.json").write_text(json.dumps(report))
        self.assertEqual(*(self.succeeds("model", *DSLASH.split(), "--machine", name).stdout
                           for name in ("here.json", "report.json")))

    def test_only_faces_that_leave_the_node_use_the_network(self):
        words = "dslash --lattice 64x32x32x64 --geom 2 1 1 2"
        for devices, faces in [(1, 4), (2, 2)]:
            paths = self.predict(words, network_gbs=1, devices_per_node=devices)["path_seconds"]
            self.assertClose(paths["network"], faces * FACE / 1e9)
        paths = self.predict(words, network_gbs=1, devices_per_node=4)["path_seconds"]
        self.assertLess(paths["network"], 1e-9)


class Splits(ModelTest):
    def test_every_grid_is_listed_and_a_slow_network_wants_the_least_surface(self):
        extents = (32, 32, 32, 128)
        result = self.predict("dslash --lattice 32x32x32x128 --ranks 16", network_gbs=0.01)
        grids = [grid
                 for grid in itertools.product((1, 2, 4, 8, 16), repeat=4) if math.prod(grid) == 16]
        self.assertCountEqual([tuple(split["geom"]) for split in result["splits"]], grids)
        for split in result["splits"]:
            faces = sum(parts / extent for parts,
                        extent in zip(split["geom"], extents) if parts > 1)
            self.assertEqual(split["halo_bytes"], faces * math.prod(extents) / 16 * 96)
        times = [split["predicted_seconds"] for split in result["splits"]]
        self.assertClose(result["predicted_seconds"], min(times))
        self.assertEqual(result["geom"], [1, 1, 1, 16])
        self.assertEqual(self.predict("dslash --lattice 32x32x32x128 -geom 1 1 1 16",
                                      network_gbs=0.01)["predicted_seconds"], times[0])

    def test_a_copy_scales_perfectly_from_the_fewest_ranks_that_hold_it(self):
        rows = self.predict("copy --lattice 96x96x96x192 --scaling", memory_gb=10,
                            devices_per_node=4)["scaling"]
        self.assertEqual([row["ranks"] for row in rows[:3]], [8, 12, 16])
        self.assertEqual(rows[-1]["ranks"], 4096)
        for row in rows:
            self.assertClose(row["efficiency"], 1)

    def test_tables_say_that_they_are_predictions(self):
        for words in ("", "--ranks 4", "--scaling --ranks 64"):
            text = self.succeeds("model", *DSLASH.split(), *words.split(), *self.machine()).stdout
            self.assertTrue(text.startswith("Prediction for dslash on 32x32x32x32"), text)

    def test_what_cannot_be_predicted_is_refused(self):
        machine = self.machine(memory_gb=1e-6)
        for words, fragment in [
                ("", "found none"), ("dslsh", "did you mean"), ("read", "dslash"),
                ("dslash --lattice 4x4x4x5", "even"), ("copy --precision half", "single"),
                ("dslash --geom 1 1 1 3", "does not fit"), ("dslash --ranks 7", "no grid"),
                ("dslash --ranks 0", "--ranks"), ("dslash -geom 1 1 1 2 --scaling", "give one"),
                ("dslash --geom 1 1 1 2 --compare", "mpirun -n 2"), ("halo --ranks 2", "dslash"),
                ("dslash --geom 999 999 999 999", "at most"), ("main --rhs 2", "fixed set"),
                ("dslash --rhs 999", "at most"), ("copy --scaling --ranks 2", "memory_gb"),
                ("copy --lattice 99999x99999x99999x99999", "2^46"),
                ("--profile machine.json", "LATJIT_PROFILE")]:
            with self.subTest(words):
                self.fails(["model", *words.split(), *machine], fragment)

    @only_in_full
    def test_two_ranks_measure_their_machine_and_compare(self):
        words = "model dslash --lattice 8x8x8x8 --compare --json -geom 1 1 2 1 -poolsize 32m"
        job = mpirun(2, LATJIT, *words.split(), cwd=self.folder)
        self.assertEqual(job.returncode, 0, job.stderr)
        result = json.loads(job.stdout)
        self.assertEqual(result["geom"], [1, 1, 2, 1])
        self.assertClose(result["ratio"], result["predicted_seconds"] / result["measured_seconds"])


if __name__ == "__main__":
    unittest.main()
