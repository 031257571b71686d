"""The `latjit` that pip puts on the path. It hands over to the program within the package."""

import os
import signal
import sys
from pathlib import Path


def main() -> None:
    os.environ.setdefault("LATJIT_PYTHON", sys.executable)
    for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored_by_python, signal.SIG_DFL)
    program = str(Path(__file__).parent / "bin/latjit")
    os.execv(program, [program, *sys.argv[1:]])
