"""--configs: the numbers of single runs, names, resuming, and jobs that share a list."""

import os
import random
import shutil
import signal
import subprocess
import time
import unittest

from command import LATJIT, needs_hdf5
from ensembles import OUTPUT, EnsembleTest, results_of, seed
from inputs import GAUGE, action, cg, job, numbers, plaquette, propagator, sink, source, spectrum
from launch import mpirun

SPECTRUM = (source(), propagator(), sink(), spectrum())
NOISE = source(version=1, SourceType="RAND_Z2_WALL_SOURCE", t_srce=None, t_source=1,
               ran_seed=seed(5))


class Ensembles(EnsembleTest):
    def measure(self, *configs):
        return self.succeeds("chroma", *OUTPUT, "--configs", *configs)

    def test_each_configuration_has_the_numbers_of_its_own_run(self):
        first, second, third = self.make_configs(3)
        self.succeeds("gauge", "convert", second, "b.nersc", "--format", "nersc")
        self.succeeds("gauge", "convert", third, "milc.30", "--format", "milc")
        self.write(job(*SPECTRUM))
        printed = self.measure(first, "b.nersc", "milc.30").stdout
        self.assertRegex(printed,
                         r"\[1/3\] links/cfg_10.lime .* left\n(.*\n){2}the ensemble is com")
        self.assertEqual(set(self.outputs()), {"cfg_10.xml", "b.xml", "milc.30.xml"})
        for name, path, kind in (("cfg_10", first, "SCIDAC"), ("b", "b.nersc", "NERSC"),
                                 ("milc.30", "milc.30", "MILC")):
            alone = self.output(job(*SPECTRUM, cfg_type=kind, cfg_file=path))
            for part in ("Observables", "RNG", "InlineObservables"):
                self.assertEqual(results_of(self.output_of(name).find(part)),
                                 results_of(alone.find(part)))

    def test_lists_as_people_save_them(self):
        configs = self.make_configs(2)
        self.write(job(plaquette()))
        (self.folder / "mine").write_text(
            f"\ufeff# run 1\r\n  {configs[0]}  \r\n\r\n{configs[1]} # good", newline="")
        (self.folder / "links/all.txt").write_text("cfg_10.lime\ncfg_20.lime\n")
        for word in ("mine", "@mine", "links/all.txt"):
            self.measure(word)
            self.assertEqual(set(self.outputs()), {"cfg_10.xml", "cfg_20.xml"})
            shutil.rmtree(self.folder / "results")

    def test_noise_differs_between_configurations_and_is_reproducible(self):
        [first] = self.make_configs(1)
        shutil.copy(self.folder / first, self.folder / "twin.lime")
        gaussian = {"Name": "GAUSSIAN_INIT_NAMED_OBJECT",
                    "NamedObject": {"object_id": "g", "object_type": "LatticeFermion"}}
        self.write(job(NOISE, propagator(), gaussian))
        self.measure(first, "twin.lime")
        for path in (".//prop_corr", "RNG"):
            self.assertNotEqual(numbers(self.output_of("cfg_10"), path),
                                numbers(self.output_of("twin"), path))
        together = self.outputs()["twin.xml"]
        shutil.rmtree(self.folder / "results")
        self.measure("twin.lime")
        self.assertEqual(self.outputs(), {"twin.xml": together})

    def test_names_inside_the_input(self):
        configs = self.make_configs(2)
        ids = {"object_id": "prop", "object_type": "LatticePropagator"}
        file = {"file_name": "props/{config}/quark.lime"}
        read = {"Name": "QIO_READ_NAMED_OBJECT", "NamedObject": ids, "File": file}
        last = spectrum() | {"xml_file": "results/{config}.hadrons"}
        self.write(job(source(), propagator(), read | {"Name": "QIO_WRITE_ERASE_NAMED_OBJECT"},
                       read, sink(), last))
        self.measure(*configs)
        hadrons = {name: text for name, text in self.outputs().items() if "hadrons" in name}
        self.assertEqual(len(set(hadrons.values())), 2)
        shutil.rmtree(self.folder / "results")
        self.write(job(read, sink(), last))
        self.measure(*configs)
        self.assertLessEqual(hadrons.items(), self.outputs().items())

    def test_names_that_collide_are_refused_before_any_work(self):
        first, second = self.make_configs(2)
        shutil.copy(self.folder / first, self.folder / "cfg_10.ildg")
        shutil.copy(self.folder / first, self.folder / "cfg_10.a.lime")
        for extra, configs, words, fragment in (
                ({}, [first, "cfg_10.ildg"], OUTPUT, "rename one"),
                ({}, [first, "./" + first], OUTPUT, "twice"),
                ({}, [first, second], ("-i", "in.xml", "-o", "out.xml"), "put {config}"),
                ({}, [first, second], (*OUTPUT, "-l", "log.xml"), "put {config}"),
                ({}, [first], ("-i", "in.xml", "-o", "links/{config}.lime"), "the gauge file"),
                ({"xml_file": "own.xml"}, [first, second], OUTPUT, "xml_file"),
                ({"xml_file": "results/{config}.a.xml"}, [first, "cfg_10.a.lime"], OUTPUT,
                 "for both")):
            with self.subTest(fragment):
                self.write(job(plaquette() | extra))
                self.fails(("chroma", *words, "--configs", *configs), fragment)
                self.assertFalse((self.folder / "results").exists())

    def test_a_rerun_skips_what_is_finished_and_refuses_other_results(self):
        configs = self.make_configs(3)
        self.write(job(*SPECTRUM))
        self.measure(*configs[:2])
        words = ("chroma", *OUTPUT, "--configs", *configs)
        self.assertIn("2 of 3", self.succeeds(*words, "--check").stdout)
        self.write(job(source(), propagator(FermionAction=action(Mass=0.4)), sink(), spectrum()))
        self.fails(words, "results/cfg_10.xml", "different input")
        self.write(job(source(), propagator(FermionAction=action(Mass="5.0D-1")), sink(),
                       spectrum()))
        self.fails((*words, "--sources", "2"), "--sources")
        cut = self.folder / "results/cfg_20.xml"
        cut.write_bytes(cut.read_bytes()[:-50])
        self.assertRegex(self.measure(*configs).stdout, r"\A\[2/3\] links/cfg_20.*\n\[3/3\]")
        shutil.copy(self.folder / configs[1], self.folder / configs[0])
        self.fails(words, "different gauge field")
        self.succeeds("chroma", "-i", "in.xml", "-o", "results/cfg_10.xml")
        self.fails(words, "its input is unknown")

    @needs_hdf5
    def test_arrays_are_outputs_too(self):
        configs = self.make_configs(1)
        self.write(job(plaquette()))
        self.measure(*configs)
        self.assertIn("[1/1]", self.measure(*configs, "--hdf5", "arrays/{config}.h5").stdout)
        self.assertNotIn("[1/1]", self.measure(*configs, "--hdf5", "arrays/{config}.h5").stdout)
        self.write(job(plaquette(), plaquette()))
        self.fails(("chroma", "-i", "in.xml", "-o", "{config}.xml", "--hdf5", "arrays/{config}.h5",
                    "--configs", *configs), "cfg_10.h5", "different input")

    def damage(self, configs):
        for name, harm in zip(configs, (lambda data: data[:300],
                                        lambda data: data[:-2000] + b"x" + data[-1999:])):
            (self.folder / name).write_bytes(harm((self.folder / name).read_bytes()))

    def test_damaged_configurations_are_named_and_the_others_go_on(self):
        configs = self.make_configs(4)
        self.damage([configs[0], configs[2]])
        self.write(job(*SPECTRUM))
        result = self.latjit("chroma", *OUTPUT, "--configs", *configs, "absent.lime")
        self.assertEqual(result.returncode, 1)
        self.assertRegex(result.stderr,
                         "cfg_10.*truncated.*\n.*cfg_30.*checksum.*\n.*absent.*\n.*3 f")
        self.assertEqual(set(self.outputs()), {"cfg_20.xml", "cfg_40.xml"})

    def test_a_failed_measurement_is_no_finished_output(self):
        configs = self.make_configs(2)
        self.write(job(source(), propagator(InvertParam=cg(limit=2))))
        self.assertEqual(self.latjit("chroma", *OUTPUT, "--configs", *configs).returncode, 1)
        self.assertEqual(set(self.outputs()), {"cfg_10.xml.partial", "cfg_20.xml.partial"})
        self.write(job(source(), propagator()))
        self.measure(*configs)
        self.assertEqual(set(self.outputs()), {"cfg_10.xml", "cfg_20.xml"})

    def test_two_ranks_go_on_together(self):
        configs = self.make_configs(4)
        self.damage([configs[0], configs[2]])
        self.write(job(*SPECTRUM))
        self.latjit("chroma", *OUTPUT, "--configs", *configs)
        expected = [numbers(self.output_of(name), ".//mesprop") for name in ("cfg_20", "cfg_40")]
        for grid in ("1 1 1 2", "2 1 1 1"):
            shutil.rmtree(self.folder / "results")
            result = mpirun(2, LATJIT, "chroma", *OUTPUT, "--configs", *configs, "-geom",
                            *grid.split(), cwd=self.folder)
            self.assertIn("2 failed", result.stderr)
            self.assertEqual([numbers(self.output_of(name), ".//mesprop")
                              for name in ("cfg_20", "cfg_40")], expected)

    def start(self, *words):
        process = subprocess.Popen([LATJIT, "chroma", *words], cwd=self.folder, text=True,
                                   stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        self.addCleanup(process.communicate)
        self.addCleanup(process.kill)
        return process

    def test_three_jobs_that_are_killed_leave_the_outputs_of_one(self):
        [first] = self.make_configs(1)
        configs = [f"links/copy_{i}.lime" for i in range(40)]
        for name in configs:
            shutil.copy(self.folder / first, self.folder / name)
        self.write(job(NOISE, propagator(), sink(),
                       spectrum() | {"xml_file": "results/{config}.h"}))
        words = (*OUTPUT, "--configs", *configs)
        self.succeeds("chroma", *words)
        expected = self.outputs()
        shutil.rmtree(self.folder / "results")
        chance, printed = random.Random(1), ""
        jobs = [self.start(*words) for _ in range(3)]
        for _ in range(6):
            victim = chance.randrange(3)
            printed += jobs[victim].stdout.readline()
            time.sleep(0.02 * chance.random())
            jobs[victim].kill()
            printed += jobs[victim].stdout.read()
            jobs[victim].wait()
            jobs[victim] = self.start(*words)
        printed += "".join(one.stdout.read() for one in jobs)
        self.assertEqual([one.wait() for one in jobs], [0, 0, 0], printed)
        self.assertEqual(self.outputs(), expected)
        self.assertLessEqual(max(printed.count(f" {name} ") for name in configs), 1)

    def test_the_claim_of_another_machine_holds_until_it_is_old(self):
        configs = self.make_configs(2)
        self.write(job(plaquette()))
        claim = self.folder / "results/.cfg_10.xml.claim0"
        claim.parent.mkdir()
        claim.write_text("another machine")
        waiting = self.start(*OUTPUT, "--configs", *configs)
        self.assertIn("cfg_20", waiting.stdout.readline())
        self.assertIn("waiting for the 1", waiting.stdout.readline())
        waiting.send_signal(signal.SIGUSR1)
        self.assertRegex(waiting.stdout.read(), "stopped by SIGUSR1: 1 of 2")
        self.assertIn("stopped by the wall time", self.measure(*configs, "--walltime", "1").stdout)
        os.utime(claim, (0, time.time() - 400))
        self.measure(*configs)
        self.assertEqual(set(self.outputs()), {"cfg_10.xml", "cfg_20.xml"})

    def test_bad_words(self):
        configs = self.make_configs(1)
        self.write(job({"Name": "PLAQUETTE", "NamedObject": {"gauge_id": GAUGE}}))
        for words, fragment in ((("chroma", "--configs"), "needs the names"),
                                (("chroma", "--sources", "0"), "1 to 1024"),
                                (("chroma", "--walltime", "5"), "without --configs"),
                                (("hmc", "--configs", "a"), "neither"),
                                (("chroma", *OUTPUT, "--configs", "absent"), "no such file"),
                                (("chroma", *OUTPUT, "--configs", *configs), "<Param>")):
            self.fails(words, fragment)


if __name__ == "__main__":
    unittest.main()
