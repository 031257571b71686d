"""Finds a Python that can read HDF5 files."""

import subprocess
import sys
import unittest


def python_with_h5py():
    for python in (sys.executable, "/usr/bin/python3"):
        trial = subprocess.run(["env", python, "-c", "import h5py"], capture_output=True)
        if trial.returncode == 0:
            return python
    raise unittest.SkipTest("h5py is not installed")
