"""tools/figures, on a stand-in for latjit that reports known numbers."""

import json
import re
import subprocess
import unittest

from command import CHECKOUT, CommandTest

STAND_IN = """#!/bin/sh
case "$*" in
  info*) echo '{"backend": "%s"}' ;;
  *" smear "*) echo '{"seconds": 0.003}' ;;
  *" stout "*) echo '{"seconds": 0.001}' ;;
  *" hadspec "*) echo "out of memory" >&2; exit 1 ;;
  *" gauge-force "*) sleep 60 ;;
  *) echo '{}' ;;
esac
"""


class Figures(CommandTest):
    def figures(self, *words, backend="cuda-nvrtc"):
        program = self.folder / "a {stand}-in"
        program.write_text(STAND_IN % backend)
        program.chmod(0o755)
        return subprocess.run([CHECKOUT / "tools/figures", "--latjit", program, *words],
                              cwd=self.folder, capture_output=True, text=True)

    def test_it_goes_on_after_failures_and_says_so(self):
        result = self.figures("bench (hadspec|smear|stout)", "gauge-force", "hisq-links",
                              "--timeout", "1", "--json", "out.json")
        self.assertEqual(result.returncode, 1, result.stderr)
        rows = json.loads((self.folder / "out.json").read_text())["figures"]
        self.assertEqual([(row["value"], row["verdict"]) for row in rows],
                         [(None, "FAILED"), (3, "MISSED"), (1, "met"), (None, "FAILED"),
                          (None, "FAILED")])
        for fragment in ("out of memory", "--timeout", "no seconds", "<= 2.3"):
            self.assertIn(fragment, result.stdout)

    def test_a_missed_target_is_no_failure(self):
        self.assertEqual(self.figures("bench smear").returncode, 0)

    def test_a_pattern_must_match_on_this_device(self):
        self.assertIn("CPU matches 'smear'", self.figures("smear", backend="cpu").stderr)
        self.assertEqual(self.figures("(").returncode, 2)

    def test_it_names_only_benchmarks_that_exist(self):
        listed = "".join(self.figures("--list", backend=backend).stdout
                         for backend in ("cpu", "cuda-llvm"))
        known = self.latjit("bench", "--help").stdout
        for name in set(re.findall(r"latjit bench ([\w-]+)", listed)):
            self.assertIn(f"\n  {name} ", known)


if __name__ == "__main__":
    unittest.main()
