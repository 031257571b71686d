"""What `latjit plot` runs. If this Python lacks matplotlib, it tries the system's."""

import importlib.util
import os
import signal
import sys

from latjit_plot.command import main

SYSTEM_PYTHON = "/usr/bin/python3"

if __name__ == "__main__":
    if (importlib.util.find_spec("matplotlib") is None and "LATJIT_PYTHON" not in os.environ
            and os.access(SYSTEM_PYTHON, os.X_OK)):
        os.execve(SYSTEM_PYTHON, [SYSTEM_PYTHON, "-B", *sys.argv],
                  {**os.environ, "LATJIT_PYTHON": SYSTEM_PYTHON})
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    sys.exit(main(sys.argv[1:]))
