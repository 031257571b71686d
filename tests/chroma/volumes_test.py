"""Sets of QIO's volumes read as the single file that they were cut from."""

import struct
import unittest
import xml.etree.ElementTree as ET

from command import LATJIT
from ensembles import OUTPUT, EnsembleTest
from gauge_files import lime_record
from inputs import RUN, job, numbers, plaquette, propagator, sink, source
from launch import mpirun

SITES = 64
#: Two nodes that divide x, each in the lattice's order; and three with their sites backwards.
PARTFILE = {0: [s for s in range(SITES) if s % 4 < 2], 4: [s for s in range(SITES) if s % 4 >= 2]}
MULTIFILE = {node: list(range(SITES - 1 - node, -1, -3)) for node in range(3)}


def records(data):
    while data:
        length, kind = struct.unpack(">Q128s", data[8:144])
        yield kind.rstrip(b"\0"), data[144:144 + length]
        data = data[144 + (length + 7) // 8 * 8:]


def volume(single, sites, is_first):
    kept = []
    for kind, data in records(single):
        if kind.endswith(b"binary-data"):
            size = len(data) // SITES
            kept.append((kind, b"".join(data[site * size:(site + 1) * size] for site in sites)))
        elif is_first:
            kept.append((kind, data.replace(b"<volfmt>0", b"<volfmt>2")))
    kept.insert(is_first, (b"scidac-sitelist", struct.pack(f">{len(sites)}I", *sites)))
    return b"".join(lime_record(kind, data) + bytes(-len(data) % 8) for kind, data in kept)


class Volumes(EnsembleTest):
    def cut(self, name, pattern, layout):
        single = (self.folder / name).read_bytes()
        for node, sites in layout.items():
            path = self.folder / pattern.format(node)
            path.parent.mkdir(exist_ok=True)
            path.write_bytes(volume(single, sites, node == 0))

    def test_gauge_fields(self):
        [name] = self.make_configs(1)
        self.cut(name, "part.lime.vol{:04}", PARTFILE)
        self.cut(name, "vol{:04}/multi.lime", MULTIFILE)
        self.write(job(plaquette()))
        self.succeeds("chroma", *OUTPUT, "--configs", name, "part.lime.vol0000", "multi.lime")
        expected, *found = (numbers(self.output_of(one), "Observables")
                            for one in ("cfg_10", "part", "multi"))
        self.assertEqual(found, [expected, expected])

    def test_faults(self):
        [name] = self.make_configs(1)
        self.cut(name, "a.vol{:04}", PARTFILE)
        second = self.folder / "a.vol0004"
        whole = second.read_bytes()
        self.fails(("gauge", "info", "a.vol0004"), "one part")
        for contents, fragment in ((whole[:-8], "truncated"), (whole[:-1] + b"x", "checksum"),
                                   ((self.folder / "a.vol0000").read_bytes(), "another has")):
            second.write_bytes(contents)
            self.fails(("gauge", "info", "a"), fragment)
        second.unlink()
        self.fails(("gauge", "info", "a"), "site 2 of 64")

    def test_propagators_on_two_ranks(self):
        def stored(verb, name):
            return {"Name": f"QIO_{verb}_NAMED_OBJECT", "File": {"file_name": name},
                    "NamedObject": {"object_id": "prop", "object_type": "LatticePropagator"}}

        expected = numbers(self.output(job(source(), propagator(), stored("WRITE", "whole"))),
                           ".//prop_corr")
        self.cut("whole", "cut.vol{:04}", MULTIFILE)
        self.assertEqual(numbers(self.output(job(stored("READ", "cut"), sink())),
                                 ".//forward_prop_corr"), expected)
        result = mpirun(2, LATJIT, *RUN[:-1], "results.xml", cwd=self.folder)
        self.assertEqual(result.returncode, 0, result.stderr)
        self.assertEqual(numbers(ET.parse(self.folder / "results.xml"), ".//forward_prop_corr"),
                         expected)


if __name__ == "__main__":
    unittest.main()
