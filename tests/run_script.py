"""run_script.py SCRIPT [ARGUMENT...]: runs a script of tests, and tells ctest of its skips.

Each skipped case is noted in the file LATJIT_SKIP_LIST. If none passed or failed, the status is 77.
"""

import functools
import os
import runpy
import sys
import unittest

SKIPPED = 77


def note_skip(line):
    if "LATJIT_SKIP_LIST" in os.environ:
        with open(os.environ["LATJIT_SKIP_LIST"], "a") as skips:
            print(line, file=skips)


class Result(unittest.TextTestResult):
    passed = False

    def addSuccess(self, test):
        super().addSuccess(test)
        self.passed = True


class Runner(unittest.TextTestRunner):
    resultclass = Result

    def run(self, test):
        result = super().run(test)
        for case, reason in result.skipped:
            note_skip(f"{case.id().removeprefix('__main__.')}: {reason}")
        if result.skipped and result.wasSuccessful() and not result.passed:
            sys.exit(SKIPPED)
        return result


if __name__ == "__main__":
    del sys.argv[0]
    sys.path[0] = os.path.dirname(os.path.abspath(sys.argv[0]))
    unittest.main = functools.partial(unittest.main, testRunner=Runner)
    runpy.run_path(sys.argv[0], run_name="__main__")
