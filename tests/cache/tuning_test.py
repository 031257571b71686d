"""Tuning in a real job changes no result."""

import json
import unittest

from cache_case import CacheTest, flip_a_bit

TUNED = ("16x16x16x16", "0.5", "64")


class Tuning(CacheTest):
    def test_cold_warm_off_and_damaged_give_the_same_bits(self):
        self.base.mkdir()
        quda = self.base / "tunecache.tsv"
        quda.write_text("QUDA's")
        off = self.job(*TUNED, LATJIT_TUNING="off")
        self.assertEqual((off.tuned, self.files("*.json")), (0, []))

        cold = self.job(*TUNED)
        self.assertGreater(cold.tuned, 0)
        stored = self.contents()
        log = self.files("*.json")[0]
        trials = json.loads(log.read_text())["trials"]
        self.assertGreater(len(trials), 1)
        self.assertTrue(all(trial["seconds"] > 0 for trial in trials))

        later = [self.job(*TUNED), self.job(*TUNED, LATJIT_TUNING="off")]
        self.assertEqual([job.tuned for job in later], [0, 0])
        self.assertEqual(self.contents(), stored)

        flip_a_bit(log)
        self.latjit("cache verify", 1)
        damaged = self.job(*TUNED)
        self.assertEqual(damaged.warnings, 1)
        self.assertGreater(damaged.tuned, 0)
        self.latjit("cache verify")

        self.assertEqual({job.bits for job in [cold, damaged] + later}, {off.bits})
        self.latjit("cache prune --max-size 0")
        self.assertEqual(quda.read_text(), "QUDA's")


if __name__ == "__main__":
    unittest.main()
