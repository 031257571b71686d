"""CPU nodes that cannot compile."""

import platform
import re
import unittest

from cache_case import CacheTest, flip_a_bit

on_x86 = unittest.skipUnless(platform.machine() == "x86_64", "this is no x86-64 machine")


class Precompile(CacheTest):
    @on_x86
    def test_record_small_and_run_large_without_llvm(self):
        large = ("12x8x8x16", "0.25")
        expected = self.job(*large, QDP_TEMP=str(self.folder / "other")).bits
        self.job("8x8x8x8", "0.5")
        self.assertIn("0 failed",
                      self.latjit("cache compile --target haswell,x86-64-v4 --no-halos"))
        self.assertIn(" 0 variants compiled",
                      self.latjit("cache compile --target native --no-halos"))
        self.make_read_only(llvm=False)
        self.assertIn("llvm-19", self.json("info")["llvm"]["unavailable"])
        for variables in ({}, {"LATJIT_JIT": "off"}, {"LATJIT_CPU": "x86-64-v3"}):
            self.assertEqual(self.job(*large, **variables), (expected, 0, 0, 0))

    def test_a_toy_lattice_prepares_large_ones_and_those_named(self):
        self.job("2x2x2x4", "0.5")
        self.job("2x6x2", "0.5")
        self.latjit("cache compile --target native --no-halos")
        for lattice in ("8x8x8x12", "4x4x12", "8x8x16"):
            self.job(lattice, "0.5", LATJIT_JIT="off")
        one_lane = self.job("6x4x10x2", "0.5", LATJIT_JIT="off")
        self.assertEqual(one_lane.warnings, 1)
        self.latjit("cache compile --target native --lattice 6x4x10x2")
        self.assertEqual(self.job("6x4x10x2", "0.5", LATJIT_JIT="off"), (one_lane.bits, 0, 0, 0))

    def test_a_loop_with_another_count_than_the_toy_runs_statement_by_statement(self):
        other = str(self.folder / "other")
        expected = self.result(self.start("loop_job", "70", QDP_TEMP=other)).bits
        self.result(self.start("loop_job", "2"))
        self.latjit("cache compile --target native --no-halos")
        out, warning = self.finish(self.start("loop_job", "70", LATJIT_JIT="off"))
        self.assertEqual(out.split()[0], expected)
        self.assertIn("one by one", warning)
        self.mend(warning)
        self.assertEqual(self.result(self.start("loop_job", "70", LATJIT_JIT="off")),
                         (expected, 0, 0, 0))

    def test_the_command_in_a_miss_mends_it(self):
        self.job()
        self.install(llvm=False)
        message = self.failing_job("3x4x5x8", "0.5")
        self.assertRegex(message, r"kernel \w{12} \(f\d = .*no compiler here")
        self.mend(message)
        self.assertNotEqual(self.failing_job("3x4x5x8", "0.5"), message)

    def test_a_miss_in_a_read_only_cache_leaves_the_description_elsewhere(self):
        self.base.mkdir()
        self.make_read_only()
        messages = set()
        for home, place in [(self.folder / "home", "home/.cache"), (self.base, "tmp")]:
            message = self.failing_job(LATJIT_JIT="off", HOME=str(home))
            self.assertIn(f"--from {self.folder / place}", message)
            messages.add(re.search(r"kernel (\w{12})", message)[1])
            self.chmod("u+w", self.base)
            self.mend(message)
            self.chmod("a+rX,a-w", self.base)
        self.assertEqual(len(messages), 2)

    def test_every_kind_of_kernel_compiles_for_arm(self):
        self.finish(self.start("kernel_tour"))
        self.latjit("cache compile --target grace --lattice 8x8x8x8 -geom 1 1 1 2 --untuned")
        binaries = self.files("aarch64.*.bin")
        self.assertEqual({path.parent for path in binaries},
                         {path.parent for path in self.files("description")})
        self.assertTrue(any(".boundary." in path.name for path in binaries))
        returns = bytes.fromhex("c0035fd6")
        self.assertEqual([path for path in binaries if returns not in path.read_bytes()], [])

    @on_x86
    def test_a_wide_image_never_runs_on_a_narrow_processor(self):
        self.set(LATJIT_CPU="x86-64-v3")
        self.job("2x2x2x2", "0.5")
        self.latjit("cache compile --target x86-64-v4 --lattice 2x2x2x2 --no-halos")
        for path in self.files("x86-64-v3.*.bin"):
            path.unlink()
        self.assertEqual(self.variants(), {"x86-64-v4.llvm.4d-evenodd.lanes1x1x1x1"})
        self.assertIn("--target x86-64-v3", self.failing_job("2x2x2x2", "0.5", LATJIT_JIT="off"))

    def test_failures(self):
        self.assertIn("no kernels are recorded", self.latjit("cache compile --target native", 1))
        self.job()
        for line, fragment in [("pentium", "x86-64-v3"), ("sm_9", "sm_90"), ("sm_90a", "sm_90"),
                               ("native --lattice 4x4", "--lattice"),
                               ("native --from nowhere", "nowhere")]:
            self.assertIn(fragment, self.latjit("cache compile --target " + line, 1))
        self.assertIn("CUDA_HOME", self.latjit("cache compile --target sm_90 --compiler nvrtc", 1,
                                               CUDA_HOME=str(self.folder)))
        flip_a_bit(self.files("description")[0])
        self.assertIn("damaged", self.latjit("cache compile --target native", 1))


if __name__ == "__main__":
    unittest.main()
