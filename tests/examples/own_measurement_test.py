"""registerMeasurement and chromaMain, through rescaling_chroma.cpp."""

import os
import subprocess
import unittest
import xml.etree.ElementTree as ET
from pathlib import Path
from unittest import mock

from command import LATJIT
from inputs import RUN, ChromaTest, job, measurement, numbers, plaquette, propagator, source


def rescale(old_id="source", **param):
    return measurement("RESCALE_QUARK", param, gauge_id=None, old_id=old_id, new_id="double")


class OwnMeasurement(ChromaTest):
    def latjit(self, *words):
        """Runs the user's program in place of `latjit chroma`."""
        return subprocess.run([Path(LATJIT).with_name("rescaling_chroma"), *words[1:]],
                              cwd=self.folder, capture_output=True, text=True)

    def test_a_new_source_serves_a_built_in_solve(self):
        out = self.output(job(source(), rescale(), propagator(), propagator("other", "double")))
        self.assertEqual(numbers(out, ".//RESCALE_QUARK/norm2"), [48])
        plain, doubled = (numbers(step, ".//Prop_correlator") for step in out.iter("propagator"))
        self.assertEqual(len(plain), 4)
        self.assertEqual([4 * value for value in plain], doubled)

    def test_new_links_serve_a_built_in_measurement(self):
        step = measurement("RESCALE_LINKS", {}, new_id="double")
        out = self.output(job(step, plaquette(), measurement("PLAQUETTE", {"version": 2},
                                                             gauge_id="double")))
        plain, doubled = numbers(out, ".//Plaquette/w_plaq")
        self.assertEqual(16 * plain, doubled)

    def test_xml_file(self):
        self.output(job(source(), rescale() | {"xml_file": "own.xml"}))
        self.assertEqual(numbers(ET.parse(self.folder / "own.xml").getroot(), "norm2"), [48])

    def test_mistakes_are_placed_in_the_input(self):
        for step, fragment in [(rescale("sorce"), "no earlier measurement makes"),
                               (rescale("default_gauge_field"), "is a gauge field"),
                               (rescale(misuse="early"), "while the input was being read"),
                               (rescale() | {"Name": "RESCALE"}, "RESCALE_QUARK")]:
            with self.subTest(fragment):
                self.write(job(source(), step))
                self.fails(RUN, "in.xml:", "elem[2]", fragment)

    def test_mistakes_that_show_only_when_it_runs(self):
        for misuse, fragment in [("unset", "before it was set"),
                                 ("forget", 'did not set its new object "double"')]:
            self.write(job(source(), rescale(misuse=misuse)))
            result = self.latjit(*RUN)
            self.assertEqual(result.returncode, 1)
            self.assertRegex(result.stderr, rf"\Alatjit: in.xml:.*elem\[2\].*{fragment}")

    def test_names_are_checked(self):
        for name, fragment in [("PLAQUETTE", "already"), ("a b", "letter"), ("", "letter")]:
            with self.subTest(name), mock.patch.dict(os.environ, NAME_FOR_LINKS=name):
                self.fails(RUN, f'"{name}"', fragment)

    def test_the_command_line_is_that_of_latjit_chroma(self):
        text = self.succeeds("chroma", "--help").stdout
        self.assertIn("Example: rescaling_chroma -i", text)
        self.assertIn("RESCALE_QUARK", text)
        self.write(job(plaquette()))
        self.succeeds("chroma", "--chroma-i=in.xml", "-poolsize", "1g", "-geom", *"1111")
        self.assertTrue((self.folder / "XMLDAT").exists())
        self.fails(["chroma", "-i", "in.xml", "-i", "in.xml"], "twice")
        self.fails(["chroma", "-i", "in.xml", "-poolsize", "much"], "-poolsize")


if __name__ == "__main__":
    unittest.main()
