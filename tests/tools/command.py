"""Runs the `latjit` command, as a user would, in an empty folder of each test's own."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[2]
SHARED = CHECKOUT.parent / "shared"
LATJIT = os.environ.get("LATJIT_COMMAND", CHECKOUT / "build/bin/latjit")

FULL = "LATJIT_FULL_TESTS" in os.environ

only_in_full = unittest.skipUnless(FULL, "LATJIT_FULL_TESTS is not set")
needs_shared = unittest.skipUnless(SHARED.is_dir(), "../shared is absent")
needs_hdf5 = unittest.skipUnless((Path(LATJIT).parents[1] / "lib/liblatjit_hdf5.so").exists(),
                                 "this build has no HDF5")


class CommandTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def latjit(self, *words):
        return subprocess.run([LATJIT, *words], cwd=self.folder, stdin=subprocess.DEVNULL,
                              capture_output=True, text=True)

    def succeeds(self, *words):
        result = self.latjit(*words)
        self.assertEqual(result.returncode, 0, result.stderr)
        return result

    def files(self):
        return {path: path.read_bytes() for path in self.folder.rglob("*") if path.is_file()}

    def fails(self, words, *fragments):
        """Expects one message that holds the fragments, and no change to any file."""
        before = self.files()
        result = self.latjit(*words)
        self.assertIn(result.returncode, (1, 2), result.stderr)
        self.assertRegex(result.stderr, r"\Alatjit: .*\n\Z")
        for fragment in fragments:
            self.assertIn(fragment, result.stderr)
        self.assertEqual(self.files(), before)
        return result
