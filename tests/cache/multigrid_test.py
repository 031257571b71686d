"""A toy run records the kernels that multigrid needs on a large lattice."""

import unittest

from cache_case import CacheTest
from command import FULL


class Multigrid(CacheTest):
    def kernels_after(self, *words):
        self.finish(self.start("multigrid_job", *words))
        return {kernel["formula"] + kernel["id"] for kernel in self.json("cache list")["kernels"]}

    @unittest.skipUnless(FULL, "it needs LATJIT_FULL_TESTS")
    def test_more_levels_and_deflation_need_no_other_kernel(self):
        toy = self.kernels_after()
        self.assertEqual(self.kernels_after("large") - toy, set())


if __name__ == "__main__":
    unittest.main()
