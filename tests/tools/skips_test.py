"""What ctest is told of tests that cannot run."""

import os
import subprocess
import sys
import unittest
from pathlib import Path

from command import CHECKOUT, LATJIT, CommandTest

SCRIPT = """
import unittest
class Cases(unittest.TestCase):
    def test_passes(self): pass
    def test_fails(self): self.fail()
    def test_skips(self): self.skipTest("no luck")
unittest.main()
"""


class Skips(CommandTest):
    def outcome(self, *words):
        """The exit status, and what was noted."""
        skips = self.folder / "skips"
        skips.write_text("")
        result = subprocess.run(words, capture_output=True,
                                env=os.environ | {"LATJIT_SKIP_LIST": str(skips)})
        return result.returncode, skips.read_text()

    def check(self, words_for, note):
        self.assertEqual(self.outcome(*words_for("passes")), (0, ""))
        self.assertEqual(self.outcome(*words_for("skips")), (77, note))
        self.assertEqual(self.outcome(*words_for("passes", "skips")), (0, note))
        self.assertEqual(self.outcome(*words_for("fails", "skips")), (1, note))

    def test_a_script(self):
        script = self.folder / "cases.py"
        script.write_text(SCRIPT)
        self.check(lambda *names: [sys.executable, CHECKOUT / "tests/run_script.py", script,
                                   *(f"Cases.test_{name}" for name in names)],
                   "Cases.test_skips: no luck\n")

    def test_a_program(self):
        program = Path(LATJIT).with_name("skipping_cases")
        self.check(lambda *names: [program, "-tc=" + ",".join(names)], "skips: no luck\n")
        self.assertEqual(self.outcome(program, "--test-suite=long"), (77, "is slow\n"))


if __name__ == "__main__":
    unittest.main()
