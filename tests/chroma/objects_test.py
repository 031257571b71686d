"""Named objects in files: what the files hold, that they read back, and what is refused."""

import itertools
import os
import random
import re
import struct
import subprocess
import unittest

import gauge_files
from command import LATJIT
from inputs import GAUGE, RUN, ChromaTest, erase, job, numbers, propagator, sink, source, spectrum
from launch import mpirun

LINKS, PROP = "Multi1dLatticeColorMatrix", "LatticePropagator"


def task(verb, name, kind=PROP, file=None, **more):
    return {"Name": f"{verb}_NAMED_OBJECT", "NamedObject": {"object_id": name, "object_type": kind},
            "File": file and {"file_name": file, **more}}


def lime_records(data):
    records = {}
    while data:
        length, kind = struct.unpack_from(">8xQ128s", data)
        records[kind.rstrip(b"\0").decode()] = data[144:144 + length]
        data = data[144 + (length + 7) // 8 * 8:]
    return records


class Objects(ChromaTest):
    def read(self, name):
        return (self.folder / name).read_bytes()

    def test_a_spectrum_in_three_jobs(self):
        whole = self.output(job(source(), propagator(), sink(), spectrum()))
        self.output(job(source(), task("QIO_WRITE_ERASE", "source", file="source")))
        self.output(job(task("QIO_READ", "source", file="source"), propagator(),
                        task("QIO_WRITE", "prop", file="prop", file_volfmt="MULTIFILE")))
        parts = self.output(job(task("QIO_READ", "prop", file="prop"), sink(),
                                task("QIO_WRITE_ERASE", "sink", file="sink"),
                                task("QIO_READ", "sink", file="./sink"), spectrum()))
        self.assertEqual(numbers(parts, ".//mesprop"), numbers(whole, ".//mesprop"))
        for name, root in [("source", b"<MakeSource>"), ("prop", b"<Propagator>"),
                           ("sink", b"<SinkSmear>")]:
            self.assertIn(root, lime_records(self.read(name))["scidac-record-xml"])

    def test_another_jobs_file_is_not_read_back(self):
        """The job waits at two pipes, between which its file is replaced."""
        for family, kind in (("QIO", PROP), ("SZIN", PROP), ("NERSC", None)):
            name = "a" if kind else GAUGE
            steps = [task("GAUSSIAN_INIT", "a"), task(f"{family}_WRITE", name, kind, "file")]
            self.output(job(*steps, seed=[77, 0, 0, 0]))
            (self.folder / "file").rename(self.folder / "theirs")
            pipes = [self.folder / f"{family}{n}" for n in (1, 2)]
            for pipe in pipes:
                os.mkfifo(pipe)
                steps.append({"Name": "LIST_NAMED_OBJECT", "xml_file": pipe.name})
            self.write(job(*steps, task(f"{family}_READ", "b", kind, "file")))
            with subprocess.Popen([LATJIT, *RUN], cwd=self.folder, text=True,
                                  stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as run:
                pipes[0].read_bytes()
                (self.folder / "theirs").replace(self.folder / "file")
                pipes[1].read_bytes()
                self.assertIn("file: expected the file that this job wrote", run.communicate()[1])
            self.assertEqual(run.returncode, 1)

    def test_each_type_and_precision(self):
        sizes = {LINKS: 72, PROP: 288, "LatticeFermion": 24, "LatticeColorMatrix": 18,
                 "LatticeStaggeredPropagator": 18}
        for kind, reals in sizes.items():
            self.output(job(task("GAUSSIAN_INIT", "a", kind), task("QIO_WRITE", "a", kind, "64"),
                            task("QIO_WRITE", "a", kind + "F", "32"),
                            task("QIO_READ", "b", kind, "32"),
                            task("QIO_WRITE", "b", kind + "D", "back")))
            data = "ildg-binary-data" if kind == LINKS else "scidac-binary-data"
            self.assertEqual(lime_records(self.read("64")).get("ildg-data-lfn"),
                             b"lfn://unregistered\0" if kind == LINKS else None)
            double, single, back = (lime_records(self.read(name))[data]
                                    for name in ("64", "32", "back"))
            self.assertEqual(len(double), 8 * 64 * reals)
            self.assertEqual(single, struct.pack(f">{64 * reals}f", *gauge_files.reals(double)))
            self.assertEqual(gauge_files.reals(back), struct.unpack(f">{64 * reals}f", single))

    def test_szin_propagators(self):
        window = {"trunc": "true", "j_decay": 3, "t_start": 3, "t_end": 1}
        self.output(job(task("GAUSSIAN_INIT", "a"), task("QIO_WRITE", "a", file="lime"),
                        task("SZIN_WRITE", "a", file="szin"), task("SZIN_READ", "b", file="szin"),
                        task("SZIN_WRITE", "a", file="cut", **window),
                        task("QIO_WRITE", "b", file="back")))
        data, back = (lime_records(self.read(name))["scidac-binary-data"]
                      for name in ("lime", "back"))
        self.assertEqual(data, back)
        reals = gauge_files.reals(data)
        for name, times in ("szin", [0, 1, 2, 3]), ("cut", [3, 0, 1]):
            sites = sorted(itertools.product(range(len(times)), range(2), range(2), range(4)),
                           key=lambda site: sum(site) % 2)
            expected = [reals[288 * (x + 4 * y + 8 * z + 16 * times[t]) + 72 * sink + 18 * spin
                              + 6 * row + 2 * column + part] for t, z, y, x in sites
                        for spin, sink, column, row, part
                        in itertools.product(*map(range, (4, 4, 3, 3, 2)))]
            self.assertTrue(gauge_files.reals(self.read(name)) == (0, *expected))

    def test_two_ranks_write_and_read_the_same(self):
        window = {"trunc": "true", "j_decay": 0, "t_start": 3, "t_end": 0}
        self.output(job(task("GAUSSIAN_INIT", "a"), task("SZIN_WRITE", "a", PROP + "F", "1"),
                        task("SZIN_READ", "b", file="1"), task("QIO_WRITE", "b", file="2"),
                        task("QIO_READ", "c", file="2"), task("SZIN_WRITE", "c", file="3"),
                        task("SZIN_WRITE", GAUGE, LINKS, "4", **window)))
        alone = [self.read(name) for name in "1234"]
        result = mpirun(2, LATJIT, *RUN, "-geom", 2, 1, 1, 1, cwd=self.folder)
        self.assertEqual(result.returncode, 0, result.stderr)
        self.assertTrue([self.read(name) for name in "1234"] == alone)
        self.assertIn("2x2x2x4", self.succeeds("gauge", "info", "4").stdout)

    def test_faults_are_found_before_any_work(self):
        self.output(job(source(), task("QIO_WRITE", "source", file="lime"),
                        task("NERSC_WRITE", GAUGE, None, "conf")))
        (self.folder / "cut").write_bytes(self.read("lime")[:9000])
        planned = [source(), task("QIO_WRITE", "source", file="new")]
        for root, fragment in [
                (job(task("QIO_READ", "a", file="absent")), "no such file"),
                (job(task("QIO_READ", "a", file="cut")), "truncated"),
                (job(task("QIO_READ", "a", file="lime"), nrow="4 2 4 2"), "lattice differs"),
                (job(task("QIO_READ", "a", "LatticeFermion", "lime")), "object_type"),
                (job(task("QIO_READ", "a", LINKS, "lime")), "not a gauge configuration"),
                (job(task("QIO_READ", "a", LINKS, "conf")), "NERSC format"),
                (job(task("SZIN_READ", "a", file="lime")), "SZIN propagator"),
                (job(task("QIO_READ", "a", file="lime"), sink("b", "a")), "is a source"),
                (job(task("GAUSSIAN_INIT", "prop"), sink()), "without the record"),
                (job(task("QIO_WRITE", GAUGE, file="new")), "is a gauge field"),
                (job(task("QIO_WRITE", GAUGE, LINKS, "no/new")), "folder"),
                (job(task("QIO_WRITE", GAUGE, LINKS, "out.xml")), "the output"),
                (job(task("NERSC_WRITE", GAUGE, None, "conf"), cfg_type="NERSC", cfg_file="conf"),
                 "the gauge file"),
                (job(*planned, task("SZIN_READ", "a", file="new")), "with QIO"),
                (job(*planned, task("QIO_READ", "a", LINKS, "new")), "writes a " + PROP),
                (job(source(), task("QIO_WRITE_ERASE", "source", file="new"), erase("source")),
                 "erased on line")]:
            with self.subTest(fragment):
                self.write(root)
                self.assertEqual(self.fails(RUN, "in.xml:", fragment).stdout, "")

    def test_a_flipped_bit_is_refused(self):
        self.output(job(source(), task("QIO_WRITE", "source", file="lime")))
        data = bytearray(self.read("lime"))
        data[len(data) // 2] ^= 1
        (self.folder / "lime").write_bytes(data)
        self.write(job(task("QIO_READ", "a", file="lime")))
        self.fails(RUN, "lime", "checksum")

    def test_fuzzed_records_are_read_or_refused(self):
        self.output(job(source(), propagator(), task("QIO_WRITE", "prop", file="lime")))
        sound = self.read("lime")
        values = list(re.finditer(rb">([^<>\n]+)</", sound[:sound.index(b"scidac-binary-data")]))
        self.write(job(task("QIO_READ", "prop", file="lime"), sink(), spectrum()))
        for seed in range(int(os.environ.get("LATJIT_FUZZ_COUNT", 60))):
            dice, data = random.Random(seed), bytearray(sound)
            start, end = dice.choice(values).span(1)
            word = dice.choice([b"", b"0", b"-1", b"7", b"x", b"<", b"9" * 30, b"1 1", b"\xff"])
            data[start:end] = word.ljust(end - start)[:end - start]
            (self.folder / "lime").write_bytes(data)
            result = self.latjit(*RUN)
            self.assertIn(result.returncode, (0, 1), seed)
            if result.returncode == 1:
                self.assertRegex(result.stderr, r"(?m)^latjit: in.xml:\d+: ", seed)

    def test_list_and_seed(self):
        def noise(name):
            return [{"Name": "SET_RNG", "RNG": {"Seed": [5, 0, 0, 0]}},
                    task("GAUSSIAN_INIT", name), task("SZIN_WRITE", name, file=name)]

        root = self.output(job(*noise("a"), *noise("b"), erase("a"), {"Name": "LIST_NAMED_OBJECT"}))
        self.assertEqual([node.text for node in root.find(".//list_named_obj/objects")],
                         ["b", GAUGE])
        self.assertEqual(self.read("a"), self.read("b"))


if __name__ == "__main__":
    unittest.main()
