"""Domain-wall quarks in Chroma's input."""

import lzma
import os
import unittest
import xml.etree.ElementTree as ET
from unittest import mock

from command import SHARED, needs_shared, only_in_full
from inputs import (RUN, ChromaTest, action, cg, element, job, measurement, numbers, propagator,
                    source)

WALLS = {"FermAct": "DWF", "OverMass": 1.2, "N5": 4}
MOEBIUS = WALLS | {"FermAct": "NEF", "b5": 1.5, "c5": 0.5}
ZOLOTAREV = MOEBIUS | {"FermAct": "ZOLO_NEF", "ApproximationType": "ZOLOTAREV", "ApproxMin": 0.5,
                       "ApproxMax": 3}


def solve(walls, name="prop", **changes):
    return propagator(name, FermionAction=action(**walls), **changes)


class DomainWalls(ChromaTest):
    def test_both_forms_agree_and_time_counts_from_the_source(self):
        plain = MOEBIUS | {"FermAct": "UNPRECONDITIONED_NEF"}
        out = self.output(job(source(), solve(MOEBIUS, obsvP="true"), solve(plain, "plain"),
                              measurement("MRES", {"version": 1}, prop_id="prop")))
        both = numbers(out, ".//prop_corr")
        for found, expected in zip(both[:4], both[4:], strict=True):
            self.assertAlmostEqual(found, expected, delta=1e-9 * expected)
        for path in (".//DWF_Psuedo_Pseudo", ".//pseudo_prop_corr"):
            self.assertEqual(numbers(out, path), both[2:4] + both[:2])

    def test_impossible_parameters_are_named(self):
        multigrid = {"invType": "QUDA_MULTIGRID_WILSON_INVERTER", "RsdTarget": 1e-8, "MaxIter": 9}
        quda = multigrid | {"invType": "QUDA_NEF_INVERTER", "NEFParams": {"b5": 2}}
        anisotropy = {"anisoP": "true", "t_dir": 3, "xi_0": 2, "nu": 1}
        for named, step in [
            ("N5", solve(WALLS | {"N5": 1})),
            ("OverMass", solve(WALLS | {"OverMass": -1.2})),
            ("a5", solve(WALLS | {"a5": 2})),
            ("b5", solve(WALLS | {"b5": 2})),
            ("b + c", solve(MOEBIUS | {"c5": -1.5})),
            ("AnisoParam", solve(MOEBIUS | {"AnisoParam": anisotropy})),
            ("ApproxMax", solve(ZOLOTAREV | {"ApproxMax": 0.1})),
            ("cF", solve(WALLS | {"boundary": None,
                                  "FermionBC": {"FermBC": "OPEN_FERMBC", "cF": 1.1}})),
            ("multigrid", solve(WALLS, InvertParam=multigrid)),
            ("b5", solve(MOEBIUS, InvertParam=quda)),
            ("N5", solve(WALLS, InvertParam=multigrid | {"invType": "MDWF_INVERTER", "N5": 8})),
        ]:
            with self.subTest(named):
                self.write(job(source(), step))
                self.fails((*RUN, "--check"), named)
        root = job(source(), solve(WALLS))
        root.find("Param").append(element("Nc", 7))
        self.write(root)
        self.fails((*RUN, "--check"), "6 colours", "SU(7)")

    @only_in_full
    def test_a_toy_run_prepares_a_machine_that_cannot_compile(self):
        steps = (source(t_srce="1 0 1 1"), solve(MOEBIUS, obsvP="true"))
        cache = {"QDP_TEMP": str(self.folder / "cache"), "LATJIT_BACKEND": "cpu"}
        with mock.patch.dict(os.environ, cache):
            self.output(job(*steps, nrow="2 2 2 2"))
            self.succeeds("cache", "compile", "--target", "native", "--lattice", "2x2x4x8",
                          "--no-halos")
            os.environ["LATJIT_JIT"] = "off"
            out = self.output(job(*steps, nrow="2 2 4 8"))
        self.assertEqual(len(numbers(out, ".//DWF_ConservedAxial")), 8)

    @needs_shared
    def test_qudas_solver_agrees_with_cg(self):
        root = ET.parse(SHARED / "inputs/moebius.xml").getroot()
        found = numbers(self.output(root), ".//prop_corr")
        self.assertEqual(self.result.stderr, "")
        root.find(".//InvertParam")[:] = element("InvertParam", cg())
        expected = numbers(self.output(root), ".//prop_corr")
        self.assertEqual(len(expected), 8)
        for one, other in zip(found, expected, strict=True):
            self.assertAlmostEqual(one, other, delta=1e-7 * other)

    @needs_shared
    def test_the_correlators_are_chromas(self):
        case = SHARED / "chroma/regression/prec_dwf"
        out = self.output((case / "ini.xml").read_text())
        chromas = ET.fromstring(lzma.decompress((case / "expected.xml.xz").read_bytes()))
        for path in (".//bulk_norm2", ".//DWF_QuarkProp4/*/mesprop"):
            self.assertTrue(numbers(chromas, path))
            for found, expected in zip(numbers(out, path), numbers(chromas, path), strict=True):
                self.assertAlmostEqual(found, expected, delta=1e-5 * abs(expected) + 3e-8)


if __name__ == "__main__":
    unittest.main()
