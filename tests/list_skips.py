"""list_skips.py FOLDER [--status]: prints the cases that the tests skipped.

With --status it exits with 77 if there are any.
"""

import sys
from pathlib import Path

skips = [f"  {path.name}: {line}" for path in sorted(Path(sys.argv[1]).glob("*"))
         for line in dict.fromkeys(path.read_text().splitlines())]
if skips:
    print("Skipped cases:", *skips, sep="\n")
sys.exit(77 if skips and "--status" in sys.argv else 0)
