"""The command line itself."""

import unittest

from command import CommandTest


class Usage(CommandTest):
    def test_version(self):
        self.assertRegex(self.succeeds("--version").stdout, r"\Alatjit \d+\.\d+\.\d+\n\Z")

    def test_the_help_of_every_command_has_an_example(self):
        commands = ["latjit"]
        for command in commands:
            text = self.succeeds(*command.split()[1:], "--help").stdout
            self.assertIn(f"Example: {command} ", text)
            listed = text.partition("Subcommands:\n")[2].partition("\n\n")[0]
            commands += [f"{command} {line.split()[0]}" for line in listed.splitlines()]
        self.assertLessEqual({"latjit chroma", "latjit cache prune"}, set(commands))

    def test_a_chain_shows_only_its_own_flags(self):
        text = self.succeeds("hmc", "--help").stdout
        self.assertIn("--walltime", text)
        self.assertNotIn("--configs", text)
        self.assertIn("--configs", self.succeeds("chroma", "--help").stdout)

    def test_a_missing_or_unknown_command_gets_the_choices(self):
        self.fails([], "chroma", "gauge")
        self.fails(["chrome"], "'chrome'", "chroma", "gauge")
        self.fails(["gauge"], "info")
        self.fails(["gauge", "inf", "file"], "'inf'", "info")

    def test_stray_words_are_refused(self):
        self.fails(["chroma", "in.xml"], "in.xml")
        self.fails(["chroma", "--ouput", "out.xml"], "--ouput")
        self.fails(["chroma", "-i"], "--chroma-i")

    def test_geom_takes_four_values(self):
        self.fails("chroma -geom 1 1 -i in.xml".split(), "-geom takes 4")


if __name__ == "__main__":
    unittest.main()
