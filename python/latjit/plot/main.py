"""What `latjit plot` runs. If this Python lacks matplotlib, it tries the system's."""

import importlib.util
import os
import signal
import sys
from pathlib import Path
from types import ModuleType

SYSTEM_PYTHON = "/usr/bin/python3"

if __name__ == "__main__":
    if (importlib.util.find_spec("matplotlib") is None and "LATJIT_PYTHON" not in os.environ
            and os.access(SYSTEM_PYTHON, os.X_OK)):
        os.execve(SYSTEM_PYTHON, [SYSTEM_PYTHON, "-B", *sys.argv],
                  {**os.environ, "LATJIT_PYTHON": SYSTEM_PYTHON})
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    # Without the package's compiled module, which may be absent or made for another Python.
    sys.modules["latjit"] = ModuleType("latjit")
    sys.modules["latjit"].__path__ = [str(Path(__file__).resolve().parents[1])]
    sys.exit(importlib.import_module("latjit.plot.command").main(sys.argv[1:]))
