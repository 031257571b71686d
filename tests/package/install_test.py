"""Installs to a prefix, moves it, and uses it as a user would."""

import re
import shlex
import unittest

from command import CHECKOUT
from package_case import BUILD, CMAKE, COMPILER, OUTSIDE, PROGRAMS, PackageTest


class Install(PackageTest):
    def setUp(self):
        super().setUp()
        self.call(CMAKE, "--install", BUILD, "--prefix", self.folder / "first", "--strip")
        self.prefix = (self.folder / "first").rename(self.folder / "moved")

    @unittest.skipIf(any("-fsanitize" in word for word in COMPILER), "sanitizers name sources")
    def test_no_file_names_the_checkout_or_the_first_prefix(self):
        files = [path for path in self.prefix.rglob("*") if path.is_file()]
        self.assertLessEqual({"copyright", "first-measurement.md", "plaquette.cpp"},
                             {path.name for path in files})
        for folder in (CHECKOUT, BUILD, self.folder / "first"):
            name = re.compile(rb"(?<![\w./-])" + re.escape(bytes(folder)) + rb"\b")
            self.assertEqual([path for path in files if name.search(path.read_bytes())], [])

    def test_headers_need_only_each_other_and_the_standard_library(self):
        include = self.prefix / "include"
        for header in include.rglob("*.h"):
            for name in re.findall(r'#include [<"](.*[./].*)[>"]', header.read_text()):
                if name == "fcntl.h":  # QDP++'s BinaryStoreDB takes the flags of POSIX
                    continue
                folders = (include, include / "latjit/compat", header.parent)
                self.assertTrue(any((folder / name).exists() for folder in folders), (header, name))

    def test_find_package(self):
        self.check_outside_project(self.folder / "build", f"-DCMAKE_PREFIX_PATH={self.prefix}")

    def test_pkg_config(self):
        folder = next(self.prefix.rglob("pkgconfig"))
        flags = self.call("pkg-config", "--cflags", "--libs", "latjit", PKG_CONFIG_PATH=str(folder))
        for name in PROGRAMS:
            self.call(*COMPILER, OUTSIDE / f"{name}.cpp", *shlex.split(flags), "-o", name)
            self.check_program(self.folder / name)

    def test_as_a_qdpxx_that_is_found_only_when_named(self):
        project = self.folder / "project"
        project.mkdir()
        (project / "CMakeLists.txt").write_text(f"""cmake_minimum_required(VERSION 3.25)
            project(outside LANGUAGES CXX)
            find_package(QDPXX QUIET PATHS {self.prefix} NO_DEFAULT_PATH)
            if(QDPXX_FOUND)
              message(FATAL_ERROR "latjit's prefix hides a real QDP++")
            endif()
            find_package(QDPXX 1.46 REQUIRED)
            add_executable(single {OUTSIDE / "with_qdp.cpp"})
            target_link_libraries(single QDPXX::qdp)""")
        [single], [double] = (self.prefix.rglob(f"qdpxx-{name}") for name in ("single", "double"))
        self.call(CMAKE, "-S", project, "-B", "build", "-G", "Ninja", f"-DQDPXX_ROOT={single}")
        self.call(CMAKE, "--build", "build")
        self.assertEqual(self.call_cold(self.folder / "build/single").split()[-2:], ["1536", "32"])

        flags = self.call(double / "bin/qdp++-config", "--cxxflags", "--ldflags", "--libs").split()
        self.call(*COMPILER, OUTSIDE / "with_qdp.cpp", *flags, "-o", "double")
        self.assertEqual(self.call_cold(self.folder / "double").split()[-2:], ["1536", "64"])
        self.assertFalse((self.prefix / "bin/qdp++-config").exists())

    def test_the_command(self):
        self.check_command(self.prefix)
        self.assertIn("--kind", self.call(self.prefix / "bin/latjit", "plot", "--help"))

    @unittest.skipUnless(any(BUILD.glob("python/latjit/_native.*.so")), "the package is not built")
    def test_the_python_package(self):
        settings = (BUILD / "CMakeCache.txt").read_text()
        [python] = re.findall(r"^Python_EXECUTABLE:\w+=(.*)", settings, re.MULTILINE)
        program = ("import latjit as lj; lj.set_lattice((4, 8)); print(lj.sum(lj.coordinate(1)));"
                   "print(open('/proc/self/maps').read())")
        printed = self.call_cold(python, "-c", program,
                                 PYTHONPATH=str(self.prefix / "lib/python3/dist-packages"))
        self.assertIn("112", printed.splitlines())
        self.assertNotIn(str(BUILD), printed)


if __name__ == "__main__":
    unittest.main()
