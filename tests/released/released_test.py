"""The files that release 9dd9f30 stored still give the results that it recorded."""

import json
import shutil
import sys
import unittest
import xml.etree.ElementTree as ET

from command import SHARED, CommandTest, needs_hdf5

RELEASED = SHARED / "released/9dd9f30"


def leaves(value, path=""):
    """The values of a JSON document, by their paths."""
    if not isinstance(value, (dict, list)):
        return {path: value}
    members = value.items() if isinstance(value, dict) else enumerate(value)
    return {at: leaf for key, member in members
            for at, leaf in leaves(member, f"{path}/{key}").items()}


class Released(CommandTest):
    def setUp(self):
        super().setUp()
        for path in RELEASED.rglob("*.*"):
            copy = self.folder / path.relative_to(RELEASED)
            copy.parent.mkdir(exist_ok=True)
            shutil.copyfile(path, copy)
        self.stored = self.files()

    def tearDown(self):
        self.assertEqual([path.name for path, data in self.stored.items()
                          if path.read_bytes() != data], [])

    def agrees(self, command, source, name, *groups):
        self.succeeds(command, "-i", source, "-o", "out.xml")
        roots = [ET.parse(self.folder / file) for file in ("out.xml", f"{name}.expected.xml")]
        for group in groups:
            found, recorded = ([word for node in root.iterfind(f".//{group}")
                                for word in " ".join(node.itertext()).split()] for root in roots)
            self.assertTrue(recorded, group)
            self.assertEqual(len(found), len(recorded), group)
            for word, expected in zip(found, recorded):
                if word != expected:
                    self.assertAlmostEqual(float(word), float(expected), msg=group,
                                           delta=1e-10 * abs(float(expected)) + 1e-14)

    def test_a_propagator(self):
        self.agrees("chroma", "propagator.ini.xml", "propagator", "mesprop", "barprop")

    @needs_hdf5
    def test_perambulators(self):
        self.agrees("chroma", "distillation.ini.xml", "distillation", "eigenvalues",
                    "kept_t_sources", "correlators")

    def test_a_chain_goes_on(self):
        self.agrees("hmc", "chain_restart_2.xml", "chain", "H_old", "H_new", "AcceptP", "Plaquette")

    def test_estimates_of_traces(self):
        found = leaves(json.loads(self.succeeds("thermo", "analyse", "--json", "thermo").stdout))
        recorded = leaves(json.loads((RELEASED / "thermo.expected.json").read_text()))
        for path, value in recorded.items():
            if isinstance(value, float):
                self.assertAlmostEqual(found[path], value, delta=1e-10 * abs(value), msg=path)
            else:
                self.assertEqual(found[path], value, path)

    def test_estimates_are_extended(self):
        name = "qdpxx_4x4x4x4.ildg"
        path = self.folder / f"thermo/{name}.traces.json"
        old = json.loads(self.stored.pop(path))
        words = "-o thermo --mass-light 0.1 --mass-strange 0.2 --order 4 --tolerance 1e-8"
        result = self.succeeds("thermo", "measure", SHARED / "gauge" / name, *words.split(),
                               "--vectors", str(len(old["vectors"]) + 1))
        self.assertIn("1 of them new", result.stdout)
        self.assertEqual(json.loads(path.read_text())["vectors"][:-1], old["vectors"])


if __name__ == "__main__":
    if not RELEASED.is_dir():
        print("skipped: the released files are absent")
        sys.exit(77)
    unittest.main()
