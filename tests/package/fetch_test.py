"""Builds an outside project that takes latjit by FetchContent from a local git URL."""

import os
import unittest

from command import only_in_full
from package_case import PackageTest


@only_in_full
class Fetch(PackageTest):
    def test_fetch_content(self):
        # Unoptimised, and with paths that let ccache know the files again in the next run.
        os.environ.update(CCACHE_BASEDIR=str(self.folder), CCACHE_NOHASHDIR="1")
        self.check_outside_project(self.folder / "build", "-DCMAKE_BUILD_TYPE=Debug",
                                   "-DCMAKE_CXX_FLAGS_DEBUG=-O0",
                                   f"-DLATJIT_URL={self.make_repository().as_uri()}")


if __name__ == "__main__":
    unittest.main()
