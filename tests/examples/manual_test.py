"""manual_test.py COMPILER...: the manual's examples work, and its links lead somewhere.

CONTRIBUTING.md tells how a page declares what its examples need.
"""

import os
import re
import subprocess
import sys
import unittest
from pathlib import Path

from command import CHECKOUT, FULL, LATJIT, CommandTest
from launch import FLAGS, RUNNERS, SETTINGS
from pages import PAGES, anchors, blocks, is_quoted_from_examples, links

COMPILER = [*sys.argv[1:], "-std=c++20"]
BUILD = Path(LATJIT).parents[1]

INCLUDE = re.compile(r"^#include .*$", re.MULTILINE)
# A function or a class, which cannot stand inside a function. It starts and ends at the margin.
DEFINITION = re.compile(r"^(?:template .*\n)?(?:(?:struct|class) .*|[\w:<>,&* ]+ \w+\([^=\n]*\)) "
                        r"\{(?:.*\};?|\n(?:(?: .*)?\n)*\};?)$", re.MULTILINE)


def is_program(block):
    return "int main(" in block.code


def fragments(page):
    return [block for block in blocks(page, "cpp")
            if not is_program(block) and not is_quoted_from_examples(block)]


def source_of(page, number):
    """One function, in which each fragment is in the scope of those before it."""
    includes, definitions, statements = [], [], []
    for block in fragments(page):
        includes += INCLUDE.findall(block.code)
        code = INCLUDE.sub("", block.code)
        for match in DEFINITION.finditer(code):
            line = block.line + code.count("\n", 0, match.start())
            definitions.append(f'#line {line} "{page}"\n{match[0]}')
        code = DEFINITION.sub(lambda match: "\n" * match[0].count("\n"), code)
        statements.append(f'{{\n#line {block.line} "{page}"\n{code}')
    names = "QDP" if any("qdp.h" in include for include in includes) else "latjit"
    return "\n".join(["#include <latjit/dsl.h>", *includes,
                      f"namespace page{number} {{", f"using namespace {names};", *definitions,
                      "void examples() {", *statements, "}" * len(statements), "}}\n"])


class Links(unittest.TestCase):
    def test_each_leads_to_a_file_and_a_heading(self):
        for page in PAGES:
            for link in links(page):
                with self.subTest(page=page.name, link=link):
                    name, _, anchor = link.partition("#")
                    target = page.parent / name if name else page
                    self.assertTrue(target.exists())
                    if anchor:
                        self.assertIn(anchor, anchors(target))

    def test_the_indexes_list_every_page(self):
        manual = set(CHECKOUT.glob("docs/*/*.md"))
        for index in (CHECKOUT / "README.md", CHECKOUT / "docs/README.md"):
            listed = {(index.parent / link).resolve() for link in links(index)}
            self.assertEqual(manual - listed, set(), index)


class Examples(CommandTest):
    def call(self, *words, **options):
        result = subprocess.run(words, **{"cwd": self.folder, "input": ""} | options, text=True,
                                stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        if result.returncode and "needs matplotlib" in result.stdout:
            self.skipTest("matplotlib is not installed")
        self.assertEqual(result.returncode, 0, result.stdout)

    def test_fragments_compile(self):
        sources = [source_of(page, n) for n, page in enumerate(PAGES) if fragments(page)]
        self.assertTrue(sources)
        # Together they take seconds, but one page's headers may stand in for another's.
        for source in sources if FULL else ["".join(sources)]:
            self.call(*COMPILER, "-fsyntax-only", "-x", "c++", "-", input=source)

    def test_programs_run(self):
        programs = [(page, block) for page in PAGES for block in blocks(page, "cpp")
                    if is_program(block) and not is_quoted_from_examples(block)]
        self.assertTrue(programs)
        for page, block in programs:
            with self.subTest(page=page.name, line=block.line):
                self.call(*COMPILER, "-x", "c++", "-", f"-L{BUILD}/lib", "-llatjit",
                          f"-Wl,-rpath,{BUILD}/lib", "-o", "program",
                          input=f'#line {block.line} "{page}"\n{block.code}')
                self.call("./program")

    def run_commands(self, code, mark, folder):
        self.assertIn(mark, ("run", "check", "slow"))
        if mark == "slow" and not FULL:
            self.skipTest("LATJIT_FULL_TESTS is not set")
        if "mpirun" in code and not RUNNERS["openmpi"]:
            self.skipTest("openmpi is not installed")
        if "distillation" in code and not (BUILD / "lib/liblatjit_hdf5.so").exists():
            self.skipTest("this build has no HDF5")
        script = f'mpirun() {{ "{RUNNERS["openmpi"]}" {FLAGS["openmpi"]} "$@"; }}\n'
        if mark == "check":
            script += 'latjit() { command latjit "$@" --check; }\n'
        path = {"PATH": f"{BUILD}/bin:{os.environ['PATH']}"}
        self.call("bash", "-euc", script + code, cwd=folder, env=os.environ | SETTINGS | path)

    def test_commands_run(self):
        """A page's first block of commands, and each other that has a mark."""
        for number, page in enumerate(PAGES):
            folder = self.folder / str(number)
            folder.mkdir()
            (folder / "examples").symlink_to(CHECKOUT / "examples")
            (folder / "build").symlink_to(BUILD)
            for place, block in enumerate(blocks(page, "sh")):
                mark = block.mark or ("run" if place == 0 else "not run: it is not the first")
                if not mark.startswith("not run: "):
                    with self.subTest(page=page.name, line=block.line):
                        self.run_commands(block.code, mark, folder)


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
