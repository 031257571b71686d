"""An x86-64 processor without AVX2 gives the same bits as any other. arm_test.py does Arm."""

import json
import platform
import shutil
import unittest

from command import FULL, only_in_full
from emulation import JOBS, Machine, SameBits

on_x86 = unittest.skipUnless(platform.machine() == "x86_64", "this is no x86-64 machine")
needs_qemu = unittest.skipUnless(shutil.which("qemu-x86_64"), "qemu-user is not installed")


def old_machine(cpu):
    return Machine(emulator=("qemu-x86_64", "-cpu", cpu))


class Processors(SameBits):
    def test_host_arithmetic_takes_no_rounding_from_the_system(self):
        self.assertEqual(Machine().inexact_functions(), [], "add to runtime/process/host_math.cpp")

    @on_x86
    def test_random_programs_without_avx2(self):
        count = 60 if FULL else 8
        self.assert_same(Machine().random_programs(count, LATJIT_CPU="x86-64"),
                         Machine().random_programs(count))

    @on_x86
    @only_in_full
    @needs_qemu
    def test_each_missing_instruction_is_noticed(self):
        levels = {"qemu64": "x86-64", "IvyBridge": "x86-64", "Haswell,-fma": "x86-64",
                  "Haswell,-f16c": "x86-64", "Haswell,-bmi2": "x86-64", "Haswell": "x86-64-v3"}
        for cpu, level in levels.items():
            found = json.loads(old_machine(cpu).run("latjit", "info", "--json", LATJIT_CPU=""))
            self.assertEqual(found["cpu"]["target"], level, cpu)

    @on_x86
    @only_in_full
    @needs_qemu
    def test_jobs_on_a_processor_with_only_sse2(self):
        for name in JOBS:
            with self.subTest(name):
                expected = Machine().results(name)
                # This also compiles the kernels, which is slow under qemu.
                self.assert_same(Machine().results(name, LATJIT_CPU="x86-64"), expected)
                self.assert_same(old_machine("qemu64").results(name, LATJIT_CPU=""), expected)


if __name__ == "__main__":
    unittest.main()
