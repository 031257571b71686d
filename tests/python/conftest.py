"""Each test starts on a 4^3 x 8 lattice with a fixed seed, and its skip is told to ctest."""

import os
import subprocess
import sys
import textwrap

import pytest

import latjit as lj

LATTICE = lj.Lattice((4, 4, 4, 8))


@pytest.fixture(autouse=True)
def lattice():
    lj.seed(11, "qdp")
    return lj.set_lattice(LATTICE)


@pytest.fixture
def u():
    return lj.gauge_field("weak")


@pytest.fixture
def python(tmp_path):
    """Runs a program in a new interpreter, and returns what it prints."""
    def run(code, **variables):
        result = subprocess.run([sys.executable, "-B", "-c", textwrap.dedent(code)], cwd=tmp_path,
                                env=os.environ | variables, capture_output=True, text=True)
        assert result.returncode == 0, result.stdout[-2000:] + result.stderr
        return result.stdout
    return run


def pytest_runtest_logreport(report):
    if report.skipped and "LATJIT_SKIP_LIST" in os.environ:
        with open(os.environ["LATJIT_SKIP_LIST"], "a") as skips:
            print(f"{report.head_line}: {report.longrepr[2].removeprefix('Skipped: ')}", file=skips)
