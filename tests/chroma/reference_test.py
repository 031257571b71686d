"""Runs the rows of shared/chroma/cases.tsv, and compares with the output of the real Chroma.

    reference_test.py [--latjit BINARY] [--shared FOLDER] [--ranks N ...] [--sample] [PATTERN ...]

A case runs if one of the regular expressions occurs in its name, such as `chroma/double/link_smear`
(program, set, case). With --sample only a few run on several ranks, unless LATJIT_FULL_TESTS is
set. The default is --ranks 1 --ranks 2 --sample.
"""

import argparse
import csv
import lzma
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
import unittest
import xml.etree.ElementTree as ET
from collections import defaultdict
from pathlib import Path

sys.dont_write_bytecode = True
sys.path += [str(Path(__file__).resolve().parents[1] / name) for name in ("tools", "runtime/ranks")]
os.environ.setdefault("OPENMPI_RUN", shutil.which("mpirun.openmpi") or shutil.which("mpirun") or "")

from command import FULL, LATJIT, SHARED  # noqa: E402
from launch import mpirun  # noqa: E402

# Those of wanted.tsv whose rows run too.
FAMILIES = ("sources", "twisted_mass", "symmetric_even_odd", "smeared_links", "schroedinger",
            "gauge_actions", "domain_wall", "staggered", "building_blocks_npr")
ALWAYS_ON_TWO_RANKS = ("chroma/double/spectrum_clover", "chroma/double/bar3ptfn_nucleon")

# Parts of the output that need not mirror Chroma's.
FREE = re.compile(r"/(code_version|Config_info|\w*_xml)/|^/chroma/Input/")


def rows_of(table):
    return list(csv.DictReader(table.read_text().splitlines(), delimiter="\t"))


def paths(node, above=""):
    path = f"{above}/{node.tag}"
    return {path}.union(*(paths(child, path) for child in node))


class Case(unittest.TestCase):
    """One run of a program, and the rows that compare its files."""

    def __init__(self, name, rows, ranks, options):
        super().__init__()
        self.name, self.rows, self.ranks, self.options = name, rows, ranks, options

    def __str__(self):
        return f"{self.name} on {self.ranks}"

    def runTest(self):
        first = self.rows[0]
        copy = Path(self.enterContext(tempfile.TemporaryDirectory()))
        (copy / "gauge").symlink_to(self.options.shared / "gauge")
        place = Path("chroma", first["set"], first["case"])
        folder = copy / place
        folder.mkdir(parents=True)
        for file in (self.options.shared / place).iterdir():
            shutil.copyfile(file, folder / file.name)

        words = [self.options.latjit, first["program"], *"-i ini.xml -o out.xml -l log.xml".split()]
        start = time.monotonic()
        result = (mpirun(self.ranks, *words, cwd=folder) if self.ranks > 1
                  else self.execute(words, folder))
        print(f"{time.monotonic() - start:.1f} s ", end="", file=sys.stderr)
        self.assertEqual(result.returncode, 0, result.stderr)
        for row in self.rows:
            self.compare(row, folder)

    def execute(self, words, folder):
        return subprocess.run(words, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True,
                              text=True)

    def compare(self, row, folder):
        result = self.execute([sys.executable, "-B", self.options.shared / "chroma/compare.py",
                               row["output"], row["expected"], *row["arguments"].split()], folder)
        self.assertEqual(result.returncode, 0, result.stdout + result.stderr)
        if (row["program"], row["set"], row["output"]) == ("chroma", "double", "out.xml"):
            expected = ET.fromstring(lzma.decompress((folder / row["expected"]).read_bytes()))
            missing = paths(expected) - paths(ET.parse(folder / row["output"]).getroot())
            self.assertFalse(sorted(path for path in missing if not FREE.search(path)))


def main():
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("--latjit", type=os.path.abspath, default=str(LATJIT))
    parser.add_argument("--shared", type=lambda path: Path(path).resolve(), default=SHARED)
    parser.add_argument("--ranks", type=int, action="append")
    parser.add_argument("--sample", action="store_true")
    parser.add_argument("patterns", nargs="*", default=[""])
    options = parser.parse_args()
    table = options.shared / "chroma/cases.tsv"
    if not table.exists():
        print(f"skipped: {table} is absent")
        return 77

    cases = defaultdict(list)
    wanted = [row for row in rows_of(table.with_name("wanted.tsv")) if row["family"] in FAMILIES]
    for row in rows_of(table) + wanted:
        name = "{program}/{set}/{case}".format(**row)
        if any(re.search(pattern, name) for pattern in options.patterns):
            cases[name].append(row)
    if not cases:
        parser.error("no case matches")
    everything = FULL or (options.ranks and not options.sample)
    suite = unittest.TestSuite(Case(name, rows, ranks, options)
                               for ranks in options.ranks or (1, 2) for name, rows in cases.items()
                               if everything or ranks == 1 or name in ALWAYS_ON_TWO_RANKS)
    return 0 if unittest.TextTestRunner(verbosity=2).run(suite).wasSuccessful() else 1


if __name__ == "__main__":
    sys.exit(main())
