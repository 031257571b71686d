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

    def compile_all(self, target, flags="--no-halos", compilers=COMPILERS):
        """Returns the binaries."""
        for compiler in compilers:
            self.latjit(f"cache compile --target {target} --compiler {compiler} --untuned {flags}")
        binaries = {path: path.read_bytes() for path in self.files(f"{target}.*.bin")}
        self.assertEqual(len({(path.parent, path.name.split(".")[1]) for path in binaries}),
                         len(compilers) * len(self.files("description")))
        return binaries

    def tour(self, keep):
        """Records those of the tour's kernels that `keep` likes."""
        self.finish(self.start("kernel_tour"))
        for kernel in self.json("cache list")["kernels"]:
            if not keep(kernel):
                (self.root / "kernels" / kernel["id"] / "description").unlink()

    def test_every_kind_of_kernel(self):
        self.finish(self.start("kernel_tour"))
        clover = propagator(FermionAction=action(FermAct="CLOVER", clovCoeff=1))
        hadrons = spectrum(CurrentP="true", BaryonP="true", mom2_max=1)
        spectrum_job = job(plaquette(), source(), clover, sink(), hadrons)
        (self.folder / "in.xml").write_text(text(spectrum_job))
        self.latjit("chroma -i in.xml -o out.xml")
        # The assembler judges the PTX that LLVM makes; NVRTC's is NVIDIA's own.
        for path, binary in self.compile_all("sm_90", compilers=["llvm"]).items():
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

    def test_halo_parts(self):
        self.tour(lambda kernel: "shift" in kernel["formula"])
        binaries = self.compile_all("sm_90", "-geom 1 2 2 1")
        self.assertTrue(all(b"\x7fELF" in binary for binary in binaries.values()))
        for compiler in COMPILERS:
            for part in ("faces0", "interior", "boundary"):
                self.assertIn(f"sm_90.{compiler}.4d-evenodd.{part}", self.variants())

    def test_register_caps(self):
        self.tour(lambda kernel: any(one["flops"] == 1320 for one in kernel["variants"]))
        self.files("description")[1].unlink()
        for compiler, flags, part in [("nvrtc", "--no-halos", ""),
                                      ("llvm", "-geom 1 1 1 2", ".interior")]:
            self.latjit(f"cache compile --target sm_90 --compiler {compiler} {flags}")
            self.assertIn(f"sm_90.{compiler}.4d-evenodd{part}.regs128", self.variants())


if __name__ == "__main__":
    unittest.main()
