"""A chain loses nothing that is stored, and never ends well with another chain's files."""

import json
import random
import signal
import subprocess
import time
import unittest
import xml.etree.ElementTree as ET

from chains import ChainTest, add, chain, change, remove, results
from command import needs_hdf5
from h5py_finder import python_with_h5py
from inputs import element, measurement, plaquette, propagator, sink, source
from launch import mpirun

ENDLESS = dict(NUpdatesThisRun=10**9, NProductionUpdates=10**9)
PLAQUETTE = """<elem><Name>PLAQUETTE</Name><Param><version>2</version></Param>
<NamedObject><gauge_id>default_gauge_field</gauge_id></NamedObject></elem>"""
NOISE = """<elem><Name>GAUSSIAN_INIT_NAMED_OBJECT</Name><NamedObject><object_id>noise</object_id>
<object_type>LatticeFermion</object_type></NamedObject></elem>"""
READ_PLAQUETTES = """
import h5py, json, sys
print(json.dumps([{name[7:]: group["001_Plaquette/w_plaq"][()] for name, group in file.items()}
                  for file in map(h5py.File, sys.argv[1:])]))
"""


def on_links(verb, object_id="default_gauge_field", frequency=1):
    return f"""<elem><Name>QIO_{verb}_NAMED_OBJECT</Name><Frequency>{frequency}</Frequency>
    <NamedObject><object_id>{object_id}</object_id>
    <object_type>Multi1dLatticeColorMatrix</object_type></NamedObject>
    <File><file_name>links</file_name></File></elem>"""


def measuring(root, *elems):
    return add(root, "MCControl", f"<InlineMeasurements>{''.join(elems)}</InlineMeasurements>")


def reseeded(root):
    return add(remove(root, ".//RNG/Seed"), ".//RNG", "<Seed>77 0 0 0</Seed>")


class FilesTest(ChainTest):
    def refused(self, program, root, *fragments):
        self.save(root)
        self.assertEqual(self.fails(self.command(program)[1:], *fragments).stdout, "")

    def checkpoints(self):
        return {path.name: path.read_bytes() for path in self.folder.glob("run*")}

    def restart(self, name="run_restart_2.xml"):
        return ET.parse(self.folder / name).getroot()

    def test_another_chain_with_the_same_prefix_is_refused_before_any_work(self):
        for program in ("hmc", "purgaug"):
            self.run_chain(program, chain(program))
            for other in (chain(program, beta=5.7), reseeded(chain(program)),
                          chain(program, NWarmUpUpdates=2), chain(program, cfg_type="WEAK_FIELD"),
                          chain(program, 1, beta=5.7)):
                self.refused(program, other, "run", "SavePrefix")
            self.clear()

    def test_a_longer_interval_of_the_heat_bath_does_not_reuse_a_number(self):
        self.run_chain("purgaug", chain("purgaug", NProductionUpdates=100))
        self.refused("purgaug", change(self.restart("run.ini.xml2"), SaveInterval=4),
                     "run.lime2", "update 8")

    def test_a_file_that_is_no_checkpoint_stays(self):
        (self.folder / "run_cfg_4.lime").write_text("notes")
        self.refused("hmc", chain("hmc"), "run_cfg_4.lime", "cannot be read")

    def test_the_same_updates_may_be_written_again(self):
        for program, restart in (("hmc", "run_restart_2.xml"), ("purgaug", "run.ini.xml1")):
            self.run_chain(program, chain(program))
            links = {name: data for name, data in self.checkpoints().items() if "lime" in name}
            first = (self.folder / "out.xml").read_bytes()
            self.run_chain(program, chain(program, beta="6.00"))
            self.assertEqual((self.folder / "out.xml.before1").read_bytes(), first)
            self.run_chain(program, chain(program))
            self.run_on_two(program, restart)
            self.assertLessEqual(links.items(), self.checkpoints().items())
            self.clear()

    def test_a_tuned_chain_may_go_on_and_may_repeat_its_first_job(self):
        first = chain("hmc", NUpdatesThisRun=2)
        self.run_chain("hmc", first)
        self.run_chain("hmc", change(self.restart(), n_steps=2))
        self.run_chain("hmc", first)
        self.refused("hmc", self.restart(), "run_cfg_4.lime", "another <HMCTrj>")

    def test_links_that_only_the_work_shows_to_differ_are_not_written(self):
        self.run_chain("hmc", chain("hmc", NWarmUpUpdates=2))
        before = self.checkpoints()
        self.save(measuring(chain("hmc", NWarmUpUpdates=2), NOISE))
        for result in (self.latjit(*self.command("hmc")[1:]),
                       mpirun(2, *self.command("hmc"), cwd=self.folder)):
            self.assertEqual(result.returncode, 1)
            self.assertIn("run_cfg_2.lime: this name is for a checkpoint", result.stderr)
            self.assertEqual(self.checkpoints(), before)
        self.assertEqual(list(self.folder.glob(".*")), [])

    def test_a_restart_needs_its_own_links(self):
        self.run_chain("hmc", chain("hmc", NUpdatesThisRun=2))
        self.run_chain("hmc", reseeded(chain("hmc", NUpdatesThisRun=2, SavePrefix="other")))
        (self.folder / "other_cfg_2.lime").replace(self.folder / "run_cfg_2.lime")
        self.refused("hmc", self.restart(), "Cfg/checksum", "other links")
        unchecked = remove(self.restart(), ".//checksum")
        self.refused("hmc", unchecked, "another <RNG>")
        result = self.run_chain("hmc", change(unchecked, SavePrefix="branch"))
        self.assertIn("branches off", result.stderr)

    def test_an_object_has_a_file_for_each_update_which_no_other_field_replaces(self):
        copy = (on_links("WRITE"), on_links("READ", "copy", 2),
                PLAQUETTE.replace("default_gauge_field", "copy").replace(
                    "<Param>", "<Frequency>2</Frequency><Param>"))
        for _ in range(2):
            self.run_chain("hmc", measuring(chain("hmc", NWarmUpUpdates=4), *copy))
        for update in ET.parse(self.folder / "out.xml").findall(".//Update")[1::2]:
            own, read = (node.text for node in update.iter("w_plaq"))
            self.assertEqual(own, read)
        links = {path: path.read_bytes() for path in self.folder.glob("links*")}
        self.assertEqual(len(set(links.values())), 4)
        self.save(measuring(chain("hmc", beta=5, SavePrefix="other"), *copy))
        result = self.latjit(*self.command("hmc")[1:])
        self.assertEqual(result.returncode, 1)
        self.assertIn("links.1: the file holds other results", result.stderr)
        self.assertLessEqual(links.items(), self.files().items())
        self.refused("hmc", measuring(chain("hmc"), *2 * [on_links("WRITE")]), "this file too")
        self.refused("hmc", measuring(chain("hmc"), on_links("WRITE", frequency=2),
                                      on_links("READ", "copy")), "every 2 updates")

    def test_results_are_replaced_only_by_the_same(self):
        def measure(root, *elems):
            return measuring(root, *(ET.tostring(element("elem", one), "unicode") for one in elems))

        pion = {"version": 1, "SeqSourceType": "pion", "j_decay": 3, "t_sink": 3,
                "sink_mom": "0 0 0"}
        three_point = [
            source(), propagator(),
            measurement("SEQSOURCE", {"version": 2, "SeqSource": pion}, prop_ids=["prop"],
                        seqsource_id="sequential") | {"PropSink": sink()["Param"]},
            propagator("back", "sequential"),
            measurement("BAR3PTFN", {"version": 7, "j_decay": 3, "mom2_max": 0}, prop_id="prop",
                        bar3ptfn_file="kept",
                        seqprops=[{"seqprop_id": "back", "gamma_insertion": 0}])]
        for elems in ([plaquette() | {"xml_file": "kept"}],
                      [source(), propagator() | {"xml_file": "kept"}], three_point):
            self.run_chain("hmc", measure(chain("hmc", 1), *elems))
            self.save(change(measure(chain("hmc", 1), *elems), MaxCG=999))
            self.run_on_two("hmc", "in.xml")
            before = (self.folder / "kept.1").read_bytes()
            self.save(measure(chain("hmc", 1, beta=5, SavePrefix="other"), *elems))
            result = self.latjit(*self.command("hmc")[1:])
            self.assertEqual(result.returncode, 1)
            self.assertIn("kept.1: the file holds other results", result.stderr)
            self.assertEqual((self.folder / "kept.1").read_bytes(), before)
            self.clear()

    @needs_hdf5
    def test_an_output_belongs_to_one_running_job(self):
        self.save(measuring(chain("hmc", **ENDLESS), PLAQUETTE))
        self.save(chain("hmc", SavePrefix="other"), "other.xml")
        for name, flags in (("out.xml", ["-o", "out.xml"]),
                            ("r.h5", ["-o", "other.out", "--hdf5", "r.h5"])):
            process = self.start("hmc", "in.xml", "--hdf5", "r.h5")
            result = self.latjit("hmc", "-i", "other.xml", *flags)
            self.assertEqual(result.returncode, 1)
            self.assertIn(f"{name}: another job is writing", result.stderr)
            while process.poll() is None:  # as a job on a node that sees no lock would
                (self.folder / "theirs").write_text("theirs")
                (self.folder / "theirs").replace(self.folder / name)
                process.stdout.readline()
            self.assertEqual(process.returncode, 1)
            self.assertIn(f"{name}: something has moved or replaced", process.stderr.read())

    def test_a_chain_that_joins_the_prefix_later_is_noticed(self):
        self.save(chain("hmc", SaveInterval=10**9, **ENDLESS))
        process = self.start("hmc", "in.xml")
        self.save(chain("hmc", 1, beta=5), "other.xml")
        self.succeeds("hmc", "-i", "other.xml", "-o", "other.out")
        process.terminate()
        self.assertIn("run_cfg_1.lime", process.communicate()[1])
        self.assertEqual(process.returncode, 1)

    def test_history_behind_a_symbolic_link_is_kept(self):
        (self.folder / "out.xml").symlink_to("real.xml")
        self.run_chain("hmc", chain("hmc", NUpdatesThisRun=2))
        self.run_chain("hmc", self.restart())
        self.assertEqual(list(results(self.folder / "real.xml.before3")), [1, 2])
        self.assertEqual(list(results(self.folder / "out.xml")), [3, 4])

    @needs_hdf5
    def test_results_that_cannot_be_written_are_errors(self):
        self.save(chain("hmc"))
        for flags in (["-o", "/dev/full"], ["-o", "/dev/null", "-l", "/dev/full"],
                      ["-o", "/dev/null", "--hdf5", "/dev/full"]):
            self.fails(["hmc", "-i", "in.xml", *flags], "/dev/full")

    @needs_hdf5
    def test_hdf5_has_what_the_checkpoints_cover_after_any_kill(self):
        python = python_with_h5py()
        self.save(measuring(chain("hmc", SaveInterval=1, **ENDLESS), PLAQUETTE))
        moments, start_file, covered = random.Random(2), "in.xml", []
        for _ in range(10):
            process = self.start("hmc", start_file, "--hdf5", "r.h5")
            for _ in range(3):
                began = time.monotonic()
                process.stdout.readline()
            time.sleep(moments.uniform(0, 2) * (time.monotonic() - began))
            process.send_signal(signal.SIGKILL)
            process.communicate()
            done = max(int(path.stem.split("_")[-1]) for path in self.folder.glob("run_restart*"))
            start_file = f"run_restart_{done}.xml"
            covered.append(done)
        self.run_chain("hmc", change(self.restart(start_file), NUpdatesThisRun=2), "--hdf5", "r.h5")
        self.assertEqual([*self.folder.glob(".*"), *self.folder.glob("next*")], [])
        suffixes = [f".before{done + 1}" for done in covered] + [""]
        files = json.loads(subprocess.check_output(
            [python, "-c", READ_PLAQUETTES, *("r.h5" + end for end in suffixes)], cwd=self.folder))
        for start, end, suffix, found in zip([0, *covered], [*covered, done + 2], suffixes, files):
            updates = results(self.folder / ("out.xml" + suffix))
            for number in range(start + 1, end + 1):
                self.assertEqual(found[str(number)], float(dict(updates[number])["w_plaq"]))


if __name__ == "__main__":
    unittest.main()
