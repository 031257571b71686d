"""The command line itself."""

import unittest

from command import CommandTest


class Usage(CommandTest):
    def test_version(self):
        self.assertRegex(self.succeeds("--version").stdout, r"\Alatjit \d+\.\d+\.\d+\n\Z")

    def test_help_has_an_example(self):
        for command in ("chroma", "gauge", "gauge info"):
            result = self.succeeds(*command.split(), "-h")
            self.assertIn(f"Example: latjit {command}", result.stdout)

    def test_a_missing_or_unknown_command_gets_the_choices(self):
        self.fails([], "chroma", "gauge")
        self.fails(["chrome"], "'chrome'", "chroma", "gauge")
        self.fails(["gauge"], "info")
        self.fails(["gauge", "inf", "file"], "'inf'", "info")

    def test_stray_words_are_refused(self):
        self.fails(["chroma", "in.xml"], "in.xml")
        self.fails(["chroma", "--ouput", "out.xml"], "--ouput")
        self.fails(["chroma", "-i"], "--chroma-i")

    def test_geom_must_be_one_rank(self):
        self.fails("chroma -geom 1 1 1 2".split(), "-geom 1 1 1 2", "1 1 1 1")
        self.fails("chroma -geom 1 1 -i in.xml".split(), "-geom takes 4")


if __name__ == "__main__":
    unittest.main()
