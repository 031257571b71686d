"""Every <InvertParam>, against plain CG."""

import os
import unittest
from unittest import mock

from command import FULL
from inputs import RUN, ChromaTest, action, cg, erase, job, numbers, propagator, source

CLOVER = action(FermAct="CLOVER", clovCoeff=1.2)
COPY = {"Kappa": 0.11111111, "clovCoeff": 1.2}


def inverter(name, **more):
    return {"invType": name, "RsdTarget": "1.0D-11", "MaxIter": 1000} | more


def quda(**changes):
    return inverter("QUDA_CLOVER_INVERTER", CloverParams=COPY, AntiPeriodicT="true", Delta=0.1,
                    SolverType="BICGSTAB", AsymmetricLinop="true", CudaSloppyPrecision="HALF",
                    CudaReconstruct="RECONS_12", AutotuneDslash="true") | changes


OLD_INNER = {"RsdSloppy": 0.1, "MaxIterSloppy": 4, "NKrylov": 6, "VerboseP": "false",
             "InvTypeSloppy": "MR"}
NEW_INNER = {"RsdPrecondition": 0.1, "MaxIterPrecondition": 4, "NKrylov": 6, "VerboseP": "false",
             "InvTypePrecondition": "MR", "PrecPrecondition": "HALF", "PreconditionCycle": 1,
             "ReconstructPrecondition": "RECONS_12", "SchwarzType": "ADDITIVE_SCHWARZ"}
FEW = [quda(), quda(SolverType="GCR", GCRInnerParams=OLD_INNER)]
MORE = [
    quda(SolverType="GCR", GCRInnerParams=NEW_INNER),
    quda(SolverType="CG", AsymmetricLinop="false", AxialGaugeFix="true", CloverParams=None,
         AntiPeriodicT=None, CudaSloppyPrecision="SINGLE", CudaSloppyReconstruct="RECONS_8"),
    inverter("RELIABLE_CG_MP_CLOVER_INVERTER", Delta=0.01, CloverParams=COPY),
    inverter("RELIABLE_BICGSTAB_MP_CLOVER_INVERTER", Delta=0.01),
    inverter("FGMRESDR_INVERTER", NKrylov=6, NDefl=2, PrecondParams={"invType": "NULL"}),
    {"invType": "MR_INVERTER", "RsdMR": 1e-11, "MaxMR": 1000, "MROver": 1.1},
]
INVERTERS = FEW + MORE * FULL


def solves(inverters, **cfg):
    steps = [step for each in inverters
             for step in (propagator(FermionAction=CLOVER, InvertParam=each, quarkSpinType="UPPER"),
                          erase("prop"))]
    return job(source(t_srce="1 0 1 1"), *steps, **cfg)


class Inverters(ChromaTest):
    def test_a_toy_run_prepares_each_for_a_machine_that_cannot_compile(self):
        inverters = [cg(), *INVERTERS]
        cache = {"QDP_TEMP": str(self.folder / "cache"), "LATJIT_BACKEND": "cpu"}
        with mock.patch.dict(os.environ, cache):
            self.output(solves(inverters, nrow="2 2 2 2", cfg_type="DISORDERED"))
            self.succeeds("cache", "compile", "--target", "native", "--lattice", "2x2x6x6",
                          "--no-halos")
            os.environ["LATJIT_JIT"] = "off"
            root = self.output(solves(inverters, nrow="2 2 6 6", cfg_type="DISORDERED"))
        self.assertEqual(self.result.stderr, "")
        first, *others = (numbers(group, "prop_corr") for group in root.iter("Prop_correlator"))
        self.assertEqual(len(others), len(INVERTERS))
        for other in others:
            for found, expected in zip(other, first, strict=True):
                self.assertAlmostEqual(found, expected, delta=1e-9 * max(first))

    def test_multigrid_and_qphix_blocks_give_the_propagator_of_cg(self):
        hints = {"Blocking": {"elem": "2 2 2 2"}, "NullVectors": 24}
        inverters = [
            cg(),
            inverter("QUDA_MULTIGRID_CLOVER_INVERTER", CloverParams=COPY, SubspaceID="low",
                     MULTIGRIDParams=hints),
            {"invType": "MG_PROTO_QPHIX_EO_CLOVER_INVERTER", "OuterSolverRsdTarget": 1e-11,
             "OuterSolverMaxIters": 100, "SubspaceId": "low", "VCyclePreSmootherMaxIters": 0},
            {"invType": "QOP_CLOVER_MULTIGRID_INVERTER", "Residual": 1e-11, "MaxIter": 100,
             "Mass": 0.5, "Clover": 1.2, "SubspaceId": "low", "NumNullVecs": 16},
            inverter("QPHIX_CLOVER_INVERTER", SolverType="BICGSTAB", CloverParams=COPY)]
        root = self.output(solves(inverters, nrow="4 4 4 4", cfg_type="DISORDERED"))
        self.assertEqual(self.result.stderr, "")
        self.assertEqual(self.result.stdout.count("2x2x2x2 blocks with 24 vectors"), 3)
        first, *others = (numbers(group, "prop_corr") for group in root.iter("Prop_correlator"))
        for other in others:
            for found, expected in zip(other, first, strict=True):
                self.assertAlmostEqual(found, expected, delta=1e-9 * max(first))

    def test_methods_that_others_stand_in_for(self):
        bicgstab = {"invType": "BICRSTAB_INVERTER", "RsdBiCGStab": 1e-11, "MaxBiCGStab": 1000}
        inverters = [
            cg(), bicgstab, cg() | {"invType": "EIG_CG_INVERTER", "Neig": 10},
            cg() | {"invType": "EIG_BiCG_INVERTER"},
            cg() | {"invType": "SINGLE_PREC_CG_CLOVER_INVERTER", "CloverParams": COPY},
            inverter("RICHARDSON_MP_CLOVER_INVERTER", MaxIter=6,
                     InnerSolverParams=bicgstab | {"RsdBiCGStab": 1e-2})]
        root = self.output(solves(inverters, cfg_type="DISORDERED"))
        self.assertIn("<Neig>", self.result.stderr)
        first, *others = (numbers(group, "prop_corr") for group in root.iter("Prop_correlator"))
        self.assertEqual(len(others), 5)
        for other in others:
            for found, expected in zip(other, first, strict=True):
                self.assertAlmostEqual(found, expected, delta=1e-9 * max(first))

    def test_a_copy_that_disagrees_with_the_action_is_named(self):
        for changes, fragments in [
                ({"CloverParams": {"Mass": 0.4}}, ("0.4", "0.5")),
                ({"CloverParams": COPY | {"clovCoeff": 1.25}}, ("1.25", "1.2;")),
                ({"CloverParams": {"AnisoParam": {"anisoP": "true", "xi_0": 3}}}, ("xi_0 3", "1")),
                ({"AntiPeriodicT": "false"}, ("false", "-1")),
                ({"SolverType": "BICGSTABL"}, ("BICGSTAB",)),
                ({"SolverType": "GCR", "GCRInnerParams": {"NKrylov": 0}}, ("Krylov",))]:
            self.write(solves([quda(**changes)]))
            self.fails(RUN, *fragments)


if __name__ == "__main__":
    unittest.main()
