"""No state of the cache changes a result, or costs more than a recompile and one warning."""

import os
import resource
import shutil
import stat
import time
import unittest

from cache_case import NOBODY, SMALL, CacheTest, flip_a_bit


def replace_with(make):
    def damage(path):
        path.unlink()
        make(path)
    return damage


DAMAGES = {
    "flipped": flip_a_bit,
    "cut short": lambda path: os.truncate(path, path.stat().st_size - 1),
    "emptied": lambda path: os.truncate(path, 0),
    "a folder": replace_with(os.mkdir),
    "a FIFO": replace_with(os.mkfifo),
}


class Faults(CacheTest):
    def setUp(self):
        super().setUp()
        self.first = self.job()
        self.assertGreater(self.first.compiled, 0)
        self.assertEqual(self.first.warnings, 0)

    def check(self, compiled, warnings, **variables):
        self.assertEqual(self.job(**variables),
                         self.first._replace(compiled=compiled, warnings=warnings))

    def test_nothing_is_compiled_twice(self):
        before = self.contents()
        self.check(0, 0)
        self.assertEqual(self.job("4x4x4x4", "0.75").compiled, 0)
        self.assertEqual(self.job("8x4x12x16", "0.5").compiled, 0)
        self.assertEqual(self.contents(), before)

    def test_damaged_files_are_made_again(self):
        for name, damage in DAMAGES.items():
            for pattern, compiled in [("*.bin", 2), ("description", 0), ("*.wanted", 0)]:
                with self.subTest(damage=name, files=pattern):
                    for path in self.files(pattern)[:2]:
                        damage(path)
                    self.assertIn("2 of", self.latjit("cache verify", 1))
                    self.check(compiled, 1)
                    self.latjit("cache verify")

    def test_a_run_needs_no_source(self):
        compile_all = "cache compile --target native --lattice 4x4x4x4 --no-halos"
        source = self.files("*.ll")[0]
        self.latjit(compile_all)
        flip_a_bit(source)
        self.check(0, 0)
        self.latjit("cache verify", 1)
        self.assertIn(" 1 variants compiled", self.latjit(compile_all))
        self.latjit("cache verify")

    def test_a_binary_under_another_name_is_not_run(self):
        shutil.copy(*self.files("*.bin")[:2])
        self.check(1, 1)

    def test_other_builds_are_left_alone(self):
        generator = self.json("info")["generator"]
        others = [path.rename(str(path).replace(generator, "0" * len(generator)))
                  for path in self.files("*.bin")]
        self.check(self.first.compiled, 0)
        self.assertTrue(all(path.exists() for path in others))

    def test_a_file_where_a_folder_belongs(self):
        entry = self.files("description")[0].parent
        for path, compiled, warnings in [(entry, 1, 0), (entry.parent, self.first.compiled, 1),
                                         (self.root, self.first.compiled, 1),
                                         (self.base, self.first.compiled, 1)]:
            shutil.rmtree(path)
            path.write_text("mine")
            self.check(compiled, warnings)
            self.assertTrue(path == entry or path.read_text() == "mine")

    def test_a_full_disk(self):
        shutil.rmtree(self.base)
        limit = (1024, 1024)  # Clang's OpenMP library makes a file of this size at its start
        self.process = {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_FSIZE, limit)}
        self.check(self.first.compiled, 1)
        self.assertIn("cannot be written", self.latjit("cache compile --target native", 1))
        self.assertEqual(self.files("*.partial"), [])
        self.latjit("cache verify")

    def test_a_read_only_cache(self):
        self.files("*.wanted")[0].unlink()
        self.make_read_only()
        self.check(0, 0, LATJIT_JIT="off")
        self.assertEqual(self.json("info")["cache"]["state"], "read-only")
        self.check(self.first.compiled, 1, QDP_TEMP=str(self.base / "not there"))

    def test_eight_processes_at_once(self):
        shutil.rmtree(self.base)
        for process in [self.start("small_job", *SMALL) for _ in range(8)]:
            job = self.result(process)
            self.assertEqual((job.bits, job.warnings), (self.first.bits, 0))
        self.latjit("cache verify")
        self.check(0, 0)

    def test_kills_while_it_fills(self):
        for count in range(1, len(self.files()), 2):
            shutil.rmtree(self.base)
            with self.start("small_job", *SMALL) as process:
                while process.poll() is None and len(self.files()) < count:
                    time.sleep(0.0005)
                process.kill()
            self.latjit("cache verify")
            job = self.job()
            self.assertEqual((job.bits, job.warnings), (self.first.bits, 0))


class Permissions(CacheTest):
    def mode(self, path):
        return stat.S_IMODE(path.stat().st_mode)

    def test_nothing_is_world_writable_whatever_the_umask(self):
        self.process = {"umask": 0}
        self.job()
        self.job(QDP_TEMP="")
        self.assertEqual(self.mode(self.folder / "home/.cache/latjit"), 0o700)
        self.assertEqual([path for path in self.folder.rglob("*") if self.mode(path) & 2], [])

    def test_world_writable_places_are_refused_unless_trusted(self):
        self.job()
        binary = self.files("*.bin")[0]
        for path in (self.base, self.root, binary.parent.parent, binary.parent, binary):
            mode = self.mode(path)
            path.chmod(0o777)
            self.assertRegex(self.failing_job(), f"write to {path} .*LATJIT_TRUST_CACHE=on")
            self.assertEqual(self.job(LATJIT_TRUST_CACHE="on").compiled, 0)
            path.chmod(mode)

    def test_a_folder_like_tmp_gets_a_private_one(self):
        self.base.mkdir()
        self.base.chmod(0o1777)
        self.assertEqual(self.job().warnings, 0)
        self.assertEqual(self.mode(self.root), 0o700)

    @unittest.skipUnless(os.geteuid() == 0, "only root can give a folder away")
    def test_a_stranger_may_not_own_a_private_folder(self):
        for base, variable in [(self.base, str(self.base)), (self.folder / "home/.cache", "")]:
            (base / "latjit").mkdir(parents=True)
            base.chmod(0o755 if variable == "" else 0o1777)
            os.chown(base / "latjit", NOBODY, NOBODY)
            self.assertIn("another user", self.failing_job(QDP_TEMP=variable))


if __name__ == "__main__":
    unittest.main()
