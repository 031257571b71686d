"""Starts programs under mpirun, with more ranks than the machine may have cores."""

import os
import shutil
import subprocess
import unittest

# CTest sets OPENMPI_RUN and MPICH_RUN; each is empty if the build has no module for that MPI.
RUNNERS = {mpi: os.environ.get(f"{mpi.upper()}_RUN", shutil.which(f"mpirun.{mpi}"))
           for mpi in ("openmpi", "mpich")}
FLAGS = {"openmpi": "--oversubscribe --bind-to none --mca mpi_yield_when_idle 1", "mpich": ""}
SETTINGS = {"OMP_NUM_THREADS": "1", "OMPI_ALLOW_RUN_AS_ROOT": "1",
            "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
            # MPI's own allocations outlive it.
            "LSAN_OPTIONS": "detect_leaks=0"}


def mpirun(ranks, *words, mpi="openmpi", cwd=None, timeout=1800, **settings):
    if not RUNNERS[mpi]:
        raise unittest.SkipTest(f"{mpi} is not installed")
    command = [RUNNERS[mpi], *FLAGS[mpi].split(), "-n", str(ranks), *map(str, words)]
    return subprocess.run(command, cwd=cwd, stdin=subprocess.DEVNULL, capture_output=True,
                          text=True, timeout=timeout, env=os.environ | SETTINGS | settings)
