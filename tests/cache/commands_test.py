"""`latjit info` and `latjit cache list|show|verify|prune`."""

import json
import os
import unittest

from cache_case import CacheTest, flip_a_bit


class Commands(CacheTest):
    def test_info(self):
        found = self.json("info", CUDA_HOME=str(self.folder))
        self.assertEqual((found["backend"], found["cpu"]["threads"]), ("cpu", 1))
        self.assertIn("CUDA_HOME", found["nvrtc"]["unavailable"])
        self.assertEqual(found["cache"]["state"], "made at first use")
        self.assertIn(str(self.root), self.latjit("info"))
        self.assertIn("LATJIT_JIT", self.latjit("info", 1, LATJIT_JIT="never"))

    def test_the_profile_names_the_function_of_a_program(self):
        self.job(LATJIT_PROFILE="profile.json")
        kernels = json.loads((self.folder / "profile.json").read_text())["kernels"]
        self.assertTrue(kernels)
        for kernel in kernels:
            self.assertRegex(kernel["call_site"], r"^(::)?run\b")

    def test_list_and_show(self):
        self.assertEqual(self.json("cache list")["kernels"], [])
        compiled = self.job().compiled
        kernels = [kernel for kernel in self.json("cache list")["kernels"] if kernel["variants"]]
        self.assertEqual(len(kernels), compiled)
        prefix, formula = kernels[0]["id"][:8], kernels[0]["formula"]
        variant = self.variants().pop()
        self.assertIn(formula, self.latjit("cache list"))
        for line in (prefix, f"{prefix} {variant}"):
            for fragment in (formula, "\nstatement ", "define void"):
                self.assertIn(fragment, self.latjit("cache show " + line))
        self.assertIn(variant, self.latjit(f"cache show {prefix} sm_90", 1))
        self.assertIn("0 kernels", self.latjit("cache show ../x", 1))

    def test_repair_removes_only_what_is_damaged(self):
        self.job()
        sound = self.files()
        victim = sound.pop(3)
        flip_a_bit(victim)
        self.assertIn("--repair", self.latjit("cache verify", 1))
        self.assertEqual(self.json("cache verify --repair")["removed"], [str(victim)])
        self.assertEqual(self.files(), sound)

    def test_prune_takes_the_least_useful_first_and_only_its_own(self):
        self.job()
        entries = [path.parent for path in self.files("description")]
        for path in entries[2].iterdir():
            os.utime(path, (1, 1))
        leftover = entries[1] / "description.7-0123456789abcdef.partial"
        other_build = entries[0] / "sm_90.nvrtc.4d-evenodd.000000000000.bin"
        foreign = [self.root / "notes.txt", self.root / "kernels/notes", entries[0] / "data.bin"]
        for path in [leftover, other_build] + foreign:
            path.write_text("some bytes")
        for victims in ([leftover], [other_build], list(entries[2].iterdir())):
            before = set(self.files())
            self.latjit(f"cache prune --max-size {self.json('cache list')['bytes'] - 1}")
            self.assertEqual(before - set(self.files()), set(victims))
        before = self.files()
        self.latjit("cache prune --max-size 1.5G")
        for size in ("lots", "5x", "nan", "1e30", "m"):
            self.assertIn("500m", self.latjit("cache prune --max-size " + size, 1))
        self.assertEqual(self.files(), before)
        self.latjit("cache prune --max-size 0")
        self.assertEqual(self.files(), sorted(foreign))


if __name__ == "__main__":
    unittest.main()
