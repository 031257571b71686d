"""Both GPU compilers accept every kind of kernel. No GPU is needed."""

import os
import unittest

from cache_case import CacheTest
from inputs import action, job, plaquette, propagator, sink, source, spectrum, text

COMPILERS = ("nvrtc", "llvm")
# For a GPU that is newer than they are, both compilers leave PTX.
FUTURE_GPU = "sm_990"


class GpuCompile(CacheTest):
    def setUp(self):
        super().setUp()
        missing = self.json("info")["nvrtc"].get("unavailable")
        if missing and os.environ.get("LATJIT_REQUIRE_GPU_COMPILERS") != "1":
            self.skipTest(missing)

    def compile_all(self, target):
        """With both compilers; returns the binaries."""
        for compiler in COMPILERS:
            self.latjit(f"cache compile --target {target} --compiler {compiler} --untuned")
        binaries = {path: path.read_bytes() for path in self.files(f"{target}.*.bin")}
        self.assertEqual(len(binaries), len(COMPILERS) * len(self.files("description")))
        return binaries

    def test_every_kind_of_kernel(self):
        self.finish(self.start("kernel_tour"))
        clover = propagator(FermionAction=action(FermAct="CLOVER", clovCoeff=1))
        hadrons = spectrum(CurrentP="true", BaryonP="true", mom2_max=1)
        spectrum_job = job(plaquette(), source(), clover, sink(), hadrons)
        (self.folder / "in.xml").write_text(text(spectrum_job))
        self.latjit("chroma -i in.xml -o out.xml")
        for path, binary in self.compile_all("sm_90").items():
            self.assertTrue(b"\x7fELF" in binary, path)
        ptx = self.compile_all(FUTURE_GPU)
        self.assertTrue(all(b".entry" in code for code in ptx.values()))
        kernels = self.json("cache list")["kernels"]
        formulas = {kernel["id"]: kernel["formula"] for kernel in kernels}
        self.assertEqual([(path.name, formulas[path.parent.name])
                          for path, code in ptx.items() if b".local" in code], [])

    def test_reductions_without_the_redux_instruction(self):
        self.job("3x4x4", "0.5")
        self.compile_all("sm_75")

    def test_register_caps(self):
        self.finish(self.start("kernel_tour"))
        kernels = self.json("cache list")["kernels"]
        wilson = next(kernel for kernel in kernels if kernel["variants"][0]["flops"] == 1320)
        for path in self.files("description"):
            if path.parent.name != wilson["id"]:
                path.unlink()
        for compiler in COMPILERS:
            self.latjit(f"cache compile --target sm_90 --compiler {compiler}")
            self.assertIn(f"sm_90.{compiler}.4d-evenodd.regs128", self.variants())


if __name__ == "__main__":
    unittest.main()
