"""What `latjit plot` and `latjit analyse` run. If this Python lacks what one needs, it tries the
system's."""

import importlib.util
import os
import signal
import sys
from pathlib import Path
from types import ModuleType

SYSTEM_PYTHON = "/usr/bin/python3"
COMMANDS = {"plot": ("latjit.plot.command", ["matplotlib"]),
            "analyse": ("latjit.analysis.command", ["numpy", "scipy"])}

if __name__ == "__main__":
    module, needs = COMMANDS[sys.argv[1]]
    lacking = [name for name in needs if importlib.util.find_spec(name) is None]
    if lacking and "LATJIT_PYTHON" not in os.environ and os.access(SYSTEM_PYTHON, os.X_OK):
        os.execve(SYSTEM_PYTHON, [SYSTEM_PYTHON, "-B", *sys.argv],
                  {**os.environ, "LATJIT_PYTHON": SYSTEM_PYTHON})
    if lacking and sys.argv[1] != "plot":  # which can list and help without it
        sys.exit(f"latjit: {sys.argv[1]} needs {lacking[0]} (Debian: python3-{lacking[0]}); "
                 "install it, or set LATJIT_PYTHON to a Python that has it")
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    for threads in ("OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):  # the matrices are small
        os.environ.setdefault(threads, "1")
    # Without the package's compiled module, which may be absent or made for another Python.
    sys.modules["latjit"] = ModuleType("latjit")
    sys.modules["latjit"].__path__ = [str(Path(__file__).resolve().parents[1])]
    sys.exit(importlib.import_module(module).main(sys.argv[2:]))
