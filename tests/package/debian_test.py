"""Makes the Debian package and unpacks it; nothing is installed on the system."""

import shutil
import unittest
from pathlib import Path

from command import only_in_full
from package_case import BUILD, CMAKE, PackageTest


@only_in_full
@unittest.skipUnless(shutil.which("dpkg-shlibdeps"), "dpkg-dev is absent")
class Debian(PackageTest):
    def test_the_unpacked_package(self):
        cpack = Path(CMAKE).with_name("cpack")
        self.call(cpack, "--config", BUILD / "CPackConfig.cmake", "-B", ".")
        [package] = self.folder.glob("latjit_*.deb")
        depends = self.call("dpkg-deb", "--field", package, "Depends")
        for name in ("libllvm19", "libfmt", "libxml2"):
            self.assertIn(name, depends)
        self.assertNotRegex(depends, "libopenmpi|libmpich|cuda|nvidia")
        if (BUILD / "lib/liblatjit_openmpi.so").exists():
            self.assertIn("openmpi", self.call("dpkg-deb", "--field", package, "Recommends"))

        self.call("dpkg-deb", "-x", package, "root")
        prefix = self.folder / "root/usr"
        self.check_command(prefix)
        self.check_outside_project(self.folder / "build", f"-DCMAKE_PREFIX_PATH={prefix}")


if __name__ == "__main__":
    unittest.main()
