"""However a run is cut into jobs, it has the bits of an unbroken one."""

import random
import re
import signal
import time
import unittest
import xml.etree.ElementTree as ET

from chains import ChainTest, add, chain, change, remove, results, with_quarks
from command import FULL

NOISE = """<InlineMeasurements><elem><Name>GAUSSIAN_INIT_NAMED_OBJECT</Name><NamedObject>
<object_id>noise</object_id><object_type>LatticeFermion</object_type></NamedObject></elem>
</InlineMeasurements>"""


class RestartTest(ChainTest):
    def unbroken(self, program, root, links):
        """The last links and the updates. Leaves only the input."""
        self.run_chain(program, root)
        expected = (self.folder / links).read_bytes(), results(self.folder / "out.xml")
        self.clear()
        self.save(root)
        return expected

    def assert_same(self, expected, links):
        self.assertEqual((self.folder / links).read_bytes(), expected[0])
        found = {}
        for path in self.folder.glob("out.xml*"):
            for number, update in results(path).items():
                self.assertEqual(update, found.setdefault(number, update))
        self.assertEqual(found, expected[1])

    def test_two_and_two_on_another_grid_are_four(self):
        quarks = add(with_quarks(chain("hmc", n_steps=2)), "MCControl", NOISE)
        cases = [("hmc", quarks, "run_restart_2.xml", "run_cfg_4.lime"),
                 ("hmc", remove(chain("hmc"), ".//Generator"), "run_restart_2.xml",
                  "run_cfg_4.lime"),
                 ("purgaug", chain("purgaug"), "run.ini.xml1", "run.lime2")]
        for program, root, restart, links in cases:
            with self.subTest(program):
                expected = self.unbroken(program, root, links)
                self.run_chain(program, change(root, NUpdatesThisRun=2))
                self.run_on_two(program, restart, "-geom", 1, 1, 1, 2)
                self.assert_same(expected, links)
                self.clear()

    def test_kills_at_random_moments(self):
        updates = 300 if FULL else 40
        last = f"run_cfg_{updates}.lime"
        expected = self.unbroken("hmc", chain("hmc", updates, SaveInterval=1, tau0=0.9), last)
        self.assertIn(("AcceptP", "false"), sum(expected[1].values(), []))
        moments = random.Random(1)
        done = kills = 0
        while done < updates:
            process = self.start("hmc", f"run_restart_{done}.xml" if done else "in.xml")
            process.stdout.readline()
            began = time.monotonic()
            process.stdout.readline()
            time.sleep(moments.uniform(0, 3) * (time.monotonic() - began))
            process.kill()
            process.communicate()
            kills += process.returncode == -signal.SIGKILL
            done = max((int(path.stem.split("_")[-1])
                        for path in self.folder.glob("run_restart_*.xml")), default=0)
        self.assertGreater(kills, 0)
        self.assert_same(expected, last)

    def test_a_restart_mends_a_torn_output(self):
        self.run_chain("hmc", chain("hmc", 3))
        output, kept = self.folder / "out.xml", self.folder / "out.xml.before3"
        whole, expected = output.read_bytes(), results(output)
        del expected[3]
        start = whole.rindex(b"      <elem>\n        <Update>")
        closing = whole[whole.rindex(b"    </MCUpdates>"):]
        for written in (*range(5, len(closing) + 2, 3), 300, 301, 1000):
            with self.subTest(written):
                output.write_bytes(whole[:start + written] + closing[written:])
                result = self.succeeds(*self.command("hmc", "run_restart_2.xml")[1:])
                self.assertEqual(results(kept), expected)
                kept.unlink()
        self.assertIn("unfinished end", result.stderr)
        for other in (whole, whole.replace(b"<Input>", b"<!-- <a> --><Input>"), b"notes"):
            output.write_bytes(other)
            self.succeeds(*self.command("hmc", "run_restart_2.xml")[1:])
            self.assertEqual(kept.read_bytes(), other)
            kept.unlink()

    def test_a_signal_stops_at_the_last_finished_update(self):
        endless = dict(NUpdatesThisRun=10**9, NProductionUpdates=10**9, SaveInterval=10**9)
        for program, lines, stop in (("hmc", 3, signal.SIGTERM), ("purgaug", 3, signal.SIGUSR1)):
            with self.subTest(program):
                self.save(chain(program, **endless))
                process = self.start(program, "in.xml")
                for _ in range(lines):
                    process.stdout.readline()
                process.send_signal(stop)
                rest, errors = process.stdout.read(), process.stderr.read()
                self.assertEqual(process.wait(), 0, errors)
                done = int(re.search(rf"stopped by {stop.name} after update (\d+)", rest)[1])
                self.assertEqual(max(results(self.folder / "log.xml")), done)
                restart = ET.parse(self.folder / f"run_restart_{done}.xml").getroot()
                self.run_chain(program, change(restart, NUpdatesThisRun=2))
                found = results(self.folder / "out.xml")
                self.clear()
                self.run_chain(program, chain(program, done + 2))
                self.assertEqual(found[done + 2], results(self.folder / "out.xml")[done + 2])
                self.clear()

    def test_the_wall_time_stops_a_trajectory_that_would_not_end(self):
        self.save(chain("hmc", n_steps=10**6))
        self.run_on_two("hmc", "in.xml", "--walltime", "0:00:01")
        self.assertEqual(results(self.folder / "out.xml"), {})
        self.assertFalse(list(self.folder.glob("run*")))

    def test_warm_ups_of_the_heat_bath_are_continued(self):
        self.save(chain("purgaug", NWarmUpUpdates=10**6))
        process = self.start("purgaug", "in.xml")
        process.stdout.readline()
        process.terminate()
        process.communicate()
        [path] = self.folder.glob("run_restart_0_less_*.xml")
        restart = ET.parse(path).getroot()
        done = 10**6 - int(restart.findtext(".//NWarmUpUpdates"))
        self.run_chain("purgaug", change(restart, NWarmUpUpdates=1))
        found = results(self.folder / "out.xml")
        self.clear()
        self.run_chain("purgaug", chain("purgaug", NWarmUpUpdates=done + 1))
        self.assertEqual(found, results(self.folder / "out.xml"))

    def test_a_failure_reaches_no_checkpoint(self):
        for root, cause in ((chain("hmc", beta="1e308"), "not finite"),
                            (change(with_quarks(chain("hmc")), MaxCG=1), "iteration")):
            self.save(root)
            result = self.latjit(*self.command("hmc")[1:])
            self.assertEqual(result.returncode, 1)
            self.assertRegex(result.stderr, f"warm-up 1: .*{cause}.*no checkpoint")
            self.assertEqual(results(self.folder / "out.xml"), {})
            self.assertFalse(list(self.folder.glob("run*")))

    def test_a_flipped_bit_is_refused(self):
        self.run_chain("hmc", chain("hmc", NUpdatesThisRun=2))
        path = self.folder / "run_cfg_2.lime"
        data = bytearray(path.read_bytes())
        data[-5000] ^= 1
        path.write_bytes(data)
        self.fails(self.command("hmc", "run_restart_2.xml")[1:], "checksum")


if __name__ == "__main__":
    unittest.main()
