"""What the tests of each way to get latjit share."""

import os
import re
import shlex
import shutil
import subprocess
import xml.etree.ElementTree as ET
from pathlib import Path

from command import CHECKOUT, LATJIT
from inputs import RUN, ChromaTest, job, numbers, propagator, sink, source, spectrum

BUILD = Path(LATJIT).parents[1]
CMAKE = os.environ["CMAKE"]
COMPILER = [os.environ["CXX"], *shlex.split(os.environ["CXXFLAGS"])]
OUTSIDE = Path(__file__).with_name("outside")
PROGRAMS = sorted(path.stem for path in OUTSIDE.glob("*.cpp"))


class PackageTest(ChromaTest):
    def call(self, *words, **variables):
        result = subprocess.run(words, cwd=self.folder, env=os.environ | variables, text=True,
                                stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        self.assertEqual(result.returncode, 0, result.stdout)
        return result.stdout

    def call_cold(self, *words, **variables):
        """With an empty kernel cache, so that the compiler's module has to be found."""
        cache = self.folder / "cache"
        shutil.rmtree(cache, ignore_errors=True)
        return self.call(*words, QDP_TEMP=str(cache), **variables)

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

    def check_program(self, path):
        self.assertIn("1536", self.call_cold(path).split())

    def check_outside_project(self, build, *options):
        project = shutil.copytree(OUTSIDE, self.folder / "outside")
        self.call(CMAKE, "-S", project, "-B", build, "-G", "Ninja", *options)
        self.call(CMAKE, "--build", build, "--parallel", "2", "--target", *PROGRAMS)
        for name in PROGRAMS:
            self.check_program(build / name)

    def check_command(self, prefix):
        """It gives the build folder's spectrum, with the libraries in `prefix`."""
        expected = self.output(job(source(), propagator(), sink(), spectrum()))
        (self.folder / "out.xml").unlink()
        self.call_cold(prefix / "bin/latjit", *RUN, LATJIT_BACKEND="cpu", LD_DEBUG="libs",
                       LD_DEBUG_OUTPUT="loader")
        found = ET.parse(self.folder / "out.xml").getroot()
        self.assertEqual(len(numbers(found, ".//mesprop")), 16 * 4 * 2)
        self.assertEqual(numbers(found, ".//mesprop"), numbers(expected, ".//mesprop"))

        searches = "".join(path.read_text() for path in self.folder.glob("loader.*"))
        loaded = {Path(name).resolve()
                  for name in re.findall(r"calling init: (.*liblatjit.*)", searches)}
        self.assertIn("liblatjit_llvm.so", [path.name for path in loaded])
        for path in loaded:
            self.assertTrue(path.is_relative_to(prefix.resolve()), path)
        for path in [prefix / "bin/latjit", *prefix.rglob("liblatjit*")]:
            for folder in (CHECKOUT, BUILD):
                self.assertNotIn(f"{folder}/", self.call("readelf", "-d", path))
