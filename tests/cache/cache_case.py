"""Runs small_job and `latjit` with a home and a cache of each test's own."""

import json
import os
import shlex
import shutil
import subprocess
import tempfile
import unittest
from collections import namedtuple
from pathlib import Path

from command import LATJIT

BIN = Path(LATJIT).parent
NOBODY = 65534
SMALL = ("4x4x4x4", "0.5")

Job = namedtuple("Job", "bits compiled tuned warnings")


class CacheTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(tempfile.mkdtemp())
        self.addCleanup(shutil.rmtree, self.folder)
        self.addCleanup(self.chmod, "u+rwX")
        self.folder.chmod(0o755)
        self.base = self.folder / "the cache"
        self.root = self.base / "latjit"
        self.bin = BIN
        self.process = {}
        self.environment = {name: value for name, value in os.environ.items()
                            if not name.startswith(("LATJIT_", "XDG_"))}
        self.set(HOME=self.folder / "home", TMPDIR=self.folder / "tmp", QDP_TEMP=self.base,
                 QUDA_RESOURCE_PATH=self.base, LATJIT_BACKEND="cpu", OMP_NUM_THREADS=1)

    def set(self, **variables):
        self.environment |= {name: str(value) for name, value in variables.items()}

    def chmod(self, mode, path=None):
        subprocess.run(["chmod", "-R", mode, path or self.folder], check=True)

    def start(self, program, *words, **variables):
        return subprocess.Popen([self.bin / program, *words], cwd=self.folder, text=True,
                                env=self.environment | variables, stdout=subprocess.PIPE,
                                stderr=subprocess.PIPE, **self.process)

    def finish(self, process, status=0):
        try:
            out, err = process.communicate(timeout=600)
        finally:
            process.kill()
        self.assertEqual(process.returncode, status, err)
        return out, err

    def result(self, process):
        out, err = self.finish(process)
        bits, compiled, tuned = out.split()
        return Job(bits, int(compiled), int(tuned), len(err.splitlines()))

    def job(self, *words, **variables):
        return self.result(self.start("small_job", *(words or SMALL), **variables))

    def failing_job(self, *words, **variables):
        return self.finish(self.start("small_job", *(words or SMALL), **variables), 1)[1]

    def latjit(self, line, status=0, **variables):
        """The output, or after a failure the message."""
        return self.finish(self.start("latjit", *line.split(), **variables), status)[status != 0]

    def json(self, line, **variables):
        return json.loads(self.latjit(line + " --json", **variables))

    def mend(self, message):
        """Runs the command in a miss's message, as the cache's owner, with a compiler."""
        setting, program, *words = shlex.split(message.split("run: ")[1].splitlines()[0])
        self.assertEqual(setting, f"QDP_TEMP={self.base}")
        node, self.bin, self.process = (self.bin, self.process), BIN, {}
        self.finish(self.start(program, *words, LATJIT_TRUST_CACHE="on"))
        self.bin, self.process = node

    def files(self, pattern="*"):
        return sorted(path for path in self.root.rglob(pattern) if path.is_file())

    def contents(self):
        return {path: path.read_bytes() for path in self.files()}

    def variants(self):
        return {variant["name"] for kernel in self.json("cache list")["kernels"]
                for variant in kernel["variants"]}

    def install(self, llvm=True):
        """Runs copies of the programs from now on."""
        home = Path(tempfile.mkdtemp(dir=self.folder))
        home.chmod(0o755)
        library = [f"lib/{path.name}" for path in BIN.parent.glob("lib/liblatjit.so*")]
        names = ["bin/latjit", "bin/small_job", *library]
        for name in names + ["lib/liblatjit_llvm.so"] * llvm:
            (home / name).parent.mkdir(exist_ok=True)
            shutil.copy(BIN.parent / name, home / name)
        self.bin = home / "bin"

    def make_read_only(self, llvm=True):
        """Of the cache. Root may write anywhere, so its programs run as nobody from now on."""
        self.install(llvm)
        self.chmod("a+rX")
        self.chmod("a-w", self.base)
        for name in ("home", "tmp"):
            (self.folder / name).mkdir(exist_ok=True)
            if os.geteuid() == 0:
                os.chown(self.folder / name, NOBODY, NOBODY)
        if os.geteuid() == 0:
            self.process = {"user": NOBODY, "group": NOBODY}


def flip_a_bit(path):
    data = bytearray(path.read_bytes())
    data[len(data) // 3] ^= 1
    path.write_bytes(data)
