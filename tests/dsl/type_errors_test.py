"""Formulas without a meaning give one short compile error that names their operands."""

import os
import re
import shutil
import subprocess
import unittest

COMPILERS = {os.environ["CXX"], shutil.which("clang++-19")} - {None}
INCLUDES = [f"-I{folder}" for folder in os.environ["LATJIT_INCLUDES"].split(":") if folder]
PROGRAM = """#include <latjit/dsl.h>
using namespace latjit;
void f(LatticeFermion& psi, LatticeHalfFermionF& half, LatticeColorMatrix& u,
       ColorMatrixN<2>& su2, LatticeComplex& c) {
  %s;
}
"""
CASES = {
    "c = psi * psi + c": ("CannotMultiply", "LatticeFermion", "LatticeFermion"),
    "psi += half": ("CannotAddOrSubtract", "LatticeFermion", "LatticeHalfFermionF"),
    "u = u - su2": ("CannotAddOrSubtract", "LatticeColorMatrix", "ColorMatrixN<2>"),
    "u = 1 / u": ("CannotDivide", "Real", "LatticeColorMatrix"),
    "c = trace(psi)": ("OperationHasNoMeaningFor", "LatticeFermion"),
}


class TypeErrors(unittest.TestCase):
    def test_each_names_its_operands(self):
        for compiler in COMPILERS:
            for statement, (fault, *operands) in CASES.items():
                with self.subTest(compiler=compiler, statement=statement):
                    result = subprocess.run(
                        [compiler, "-std=c++20", "-fsyntax-only", *INCLUDES, "-xc++", "-"],
                        input=PROGRAM % statement, capture_output=True, text=True)
                    lines = result.stderr.splitlines()
                    errors = [line for line in lines if " error: " in line]
                    self.assertEqual(len(errors), 1, result.stderr)
                    self.assertIn(fault, errors[0])
                    self.assertEqual(re.findall('"(.*?)"', errors[0]), operands)
                    self.assertIn("<stdin>:5:", result.stderr)
                    self.assertLessEqual(len(lines), 20, result.stderr)


if __name__ == "__main__":
    unittest.main()
