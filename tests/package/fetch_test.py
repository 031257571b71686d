"""Builds an outside project that takes latjit by FetchContent from a local git URL."""

import os
import shutil
import unittest

from command import CHECKOUT, only_in_full
from package_case import PackageTest


@only_in_full
class Fetch(PackageTest):
    def make_repository(self):
        """Of the working tree as it is, with changes that are not committed."""
        repository = self.folder / "latjit"
        shutil.copytree(CHECKOUT, repository, ignore=lambda folder, names: [
            name for name in names
            if folder == str(CHECKOUT) and name.startswith((".", "build"))])
        git = ("git", "-C", repository, "-c", "user.name=test", "-c", "user.email=test@invalid",
               "-c", "commit.gpgsign=false")
        self.call(*git, "init", "--initial-branch=main")
        self.call(*git, "add", ".")
        self.call(*git, "commit", "--message=latjit")
        return repository

    def test_fetch_content(self):
        # Unoptimised, and with paths that let ccache know the files again in the next run.
        os.environ.update(CCACHE_BASEDIR=str(self.folder), CCACHE_NOHASHDIR="1")
        self.check_outside_project(self.folder / "build", "-DCMAKE_BUILD_TYPE=Debug",
                                   "-DCMAKE_CXX_FLAGS_DEBUG=-O0",
                                   f"-DLATJIT_URL={self.make_repository().as_uri()}")


if __name__ == "__main__":
    unittest.main()
