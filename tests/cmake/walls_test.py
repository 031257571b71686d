"""The build refuses an #include that breaches a room's walls. Shown on a project of three rooms."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path

from command import CHECKOUT

FILES = {
    "CMakeLists.txt": f"""
        cmake_minimum_required(VERSION 3.25)
        project(walls CXX)
        include("{CHECKOUT}/cmake/Rooms.cmake")
        add_subdirectory(low)
        add_subdirectory(middle)
        add_subdirectory(high)""",
    "low/CMakeLists.txt": """
        latjit_inner_room(first EXPORTS offered.h REACHES_UP second/cycle.h)
        latjit_inner_room(second EXPORTS later.h)
        latjit_room(low)
        latjit_interface(low_door HEADERS first/offered.h)""",
    "middle/CMakeLists.txt": "latjit_room(middle USES low INTERNALS low_door)",
    "high/CMakeLists.txt": "latjit_room(high USES middle)",
    **dict.fromkeys(("low/include/latjit/public.h", "low/first/offered.h", "low/first/private.h",
                     "low/second/cycle.h", "low/second/later.h", "middle/own.h"), ""),
}
FIRST, SECOND = "low/first/first.cpp", "low/second/second.cpp"
MIDDLE, HIGH = "middle/part/middle.cpp", "high/high.cpp"
ALLOWED = {
    FIRST: ('"low/first/private.h"', '"low/second/cycle.h"'),
    SECOND: ('"low/first/offered.h"',),
    MIDDLE: ("<latjit/public.h>", '"low/first/offered.h"', '"../own.h"', '"middle/own.h"'),
    HIGH: ("<latjit/public.h>",),
}


class Walls(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.root = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        for name, text in (FILES | dict.fromkeys(ALLOWED, "")).items():
            (cls.root / name).parent.mkdir(parents=True, exist_ok=True)
            (cls.root / name).write_text(text + "\n")
        subprocess.run([os.environ["CMAKE"], "-S", cls.root, "-B", cls.root / "build", "-GNinja"],
                       check=True, stdout=subprocess.DEVNULL)

    def build(self, includes):
        for name, headers in includes.items():
            (self.root / name).write_text("".join(f"#include {header}\n" for header in headers))
        result = subprocess.run([os.environ["CMAKE"], "--build", self.root / "build"], text=True,
                                stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
                                env=os.environ | {"LC_ALL": "C"})
        return result.returncode, " ".join(result.stdout.split())

    def refused(self, source, header, reason):
        with self.subTest(f"{source} includes {header}"):
            status, output = self.build(ALLOWED | {source: (header,)})
            self.assertNotEqual(status, 0)
            self.assertIn(header[1:-1], output)
            self.assertRegex(output, reason)

    def test_what_is_declared_builds(self):
        status, output = self.build(ALLOWED)
        self.assertEqual(status, 0, output)

    def test_other_private_headers_are_not_found(self):
        self.refused(MIDDLE, '"low/first/private.h"', "No such file|not found")
        self.refused(HIGH, '"low/first/offered.h"', "No such file|not found")
        self.refused(FIRST, '"middle/own.h"', "No such file|not found")

    def test_no_path_goes_round(self):
        for header in ('"../../low/first/private.h"', '"../first/private.h"',
                       "<latjit/../../first/private.h>", '"middle/../low/first/private.h"',
                       f'"{self.root}/low/first/private.h"'):
            self.refused(MIDDLE, header, "goes round the walls")

    def test_inner_rooms_keep_their_order(self):
        for source, header in ((FIRST, '"low/second/later.h"'), (FIRST, '"../second/later.h"'),
                               (SECOND, '"low/first/private.h"')):
            self.refused(source, header, "no inner room before its own exports")


if __name__ == "__main__":
    unittest.main()
