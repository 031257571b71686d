"""The measurements with staggered quarks: identities between inputs, and bad input."""

import unittest

from inputs import RUN, ChromaTest, erase, job, numbers, propagator, sink, source, spectrum
from quark_test import GAUSSIAN, HOP, SEED

TYPE = "LatticeStaggeredPropagator"
NAIVE = {"FermAct": "NAIVE_STAGGERED", "Mass": 0.25, "boundary": "1 1 1 -1"}
NABLA = {"DisplacementType": "NABLA-DERIV", "deriv_length": 1, "deriv_dir": 0}


def staggered(step):
    return step | {"Name": step["Name"] + "_STAG"}


def solve(name="prop", source_id="source", **changes):
    return staggered(propagator(name, source_id, FermionAction=NAIVE | changes))


def transfer(verb, name, file, kind=TYPE):
    return {"Name": f"QIO_{verb}_NAMED_OBJECT", "File": {"file_name": file},
            "NamedObject": {"object_id": name, "object_type": kind}}


class StaggeredTest(ChromaTest):
    def assert_close(self, found, expected, tolerance):
        self.assertEqual(len(found), len(expected))
        for have, want in zip(found, expected):
            self.assertAlmostEqual(have, want, delta=tolerance * max(expected))

    def test_sources_are_those_of_one_spin(self):
        wall = {"version": 1, "t_srce": None, "t_source": 1}
        shell = {"SourceType": "SHELL_SOURCE", "SmearingParam": GAUSSIAN}
        groups = [shell | {"Displacement": HOP}, shell | {"Displacement": NABLA},
                  wall | {"SourceType": "RAND_Z2_WALL_SOURCE", "ran_seed": SEED}]
        steps = [source(f"w{i}", **group) for i, group in enumerate(groups)]
        steps += [staggered(source(f"s{i}", **group)) for i, group in enumerate(groups)]
        root = self.output(job(*steps))
        self.assert_close([4 * x for x in numbers(root, ".//make_source_stag//source_corr")],
                          numbers(root, ".//make_source//source_corr"), 1e-14)

    def test_a_uniform_free_quark_has_the_propagator_one_over_twice_its_mass(self):
        uniform = staggered(source(version=1, SourceType="MOMENTUM_VOLUME_SOURCE", mom="0 0 0 0",
                                   av_mom="false"))
        actions = [{}, {"FermAct": "ASQTAD", "u0": 0.9}, {"FermAct": "HISQ", "u0": 1}]
        solves = [solve(f"p{i}", boundary="1 1 1 1", **more) for i, more in enumerate(actions)]
        wall = staggered(sink(prop_id="p0", version=1, SinkType="WALL_SINK"))
        root = self.output(job(uniform, *solves, wall, cfg_type="UNIT"))
        slice_norm = 3 * 16 / (2 * NAIVE["Mass"])**2
        self.assert_close(numbers(root, ".//prop_corr"), [slice_norm] * 12, 1e-12)
        self.assert_close(numbers(root, ".//sink_smeared_prop_corr"), [16**2 * slice_norm] * 4,
                          1e-12)

    def test_a_free_scalar_wave_is_divided_by_its_eigenvalue(self):
        wave = staggered(source(version=1, SourceType="MOMENTUM_VOLUME_SOURCE", mom="1 0 0 2",
                                av_mom="false"))
        scalar = solve(FermAct="KLEIN_GORDON", boundary="1 1 1 1",
                       AnisoParam={"anisoP": "true", "t_dir": 3, "xi_0": 2, "nu": 0.8})
        eigenvalue = NAIVE["Mass"] + 0.8 / 2 * (1 - 0) + (1 + 1)  # the cosines are 0 and -1
        self.assert_close(numbers(self.output(job(wave, scalar, cfg_type="UNIT")), ".//prop_corr"),
                          [3 * 16 / eigenvalue**2] * 4, 1e-12)

    def test_a_job_goes_on_from_the_files_of_another(self):
        shell = staggered(sink(SinkType="SHELL_SINK", SmearingParam=GAUSSIAN))
        first = self.output(job(staggered(source()), transfer("WRITE", "source", "source.lime"),
                                solve(), erase("source"), shell,
                                transfer("WRITE_ERASE", "prop", "prop.lime")))
        self.assertIn(b"<spins>1</spins>", (self.folder / "prop.lime").read_bytes()[:1000])
        second = self.output(job(transfer("READ", "source", "source.lime"), solve("again"),
                                 transfer("READ", "prop", "prop.lime"), shell))
        for path in ".//prop_corr", ".//sink_smeared_prop_corr":
            self.assertEqual(numbers(first, path), numbers(second, path))
        self.assertEqual(second.findtext(".//sink_smear_stag//FermAct"), "NAIVE_STAGGERED")

    def test_taste_operators_say_that_they_are_not_those_of_chroma(self):
        taste = {"DisplacementType": "VECTOR_STAG_FLAV", "mu": 3}
        root = self.output(job(staggered(source(Displacement=taste))))
        self.assert_close(numbers(root, ".//source_corr"), [0, 3, 0, 3], 1e-14)
        self.assertIn("staggered signs", self.result.stderr)

    def test_faults_are_placed(self):
        point = staggered(source())
        rho = NABLA | {"DisplacementType": "RHOxNABLA_T1-DERIV"}
        tensor = {"DisplacementType": "TENSOR_STAG_FLAV", "mu": 1, "nu": 1}
        multigrid = {"invType": "QUDA_MULTIGRID_WILSON_INVERTER", "RsdTarget": 1e-8, "MaxIter": 9}
        schwarz = multigrid | {"invType": "QUDA_WILSON_INVERTER", "SolverType": "GCR",
                               "GCRInnerParams": {"NKrylov": 8}}
        cases = [
            ([source(), solve()], "source_id", "MAKE_SOURCE_STAG"),
            ([point, propagator()], "source_id", "is a source from MAKE_SOURCE_STAG"),
            ([point, solve(), sink()], "prop_id", "PROPAGATOR_STAG"),
            ([point, solve(), staggered(sink()), spectrum()], "first_id", "SINK_SMEAR_STAG"),
            ([point, transfer("WRITE", "source", "file", "LatticePropagator")], "object_id"),
            ([point, staggered(propagator())], "FermAct", "ASQTAD"),
            ([point, solve(Mass=None)], "FermionAction", "Mass"),
            ([point, solve(Mass=0)], "FermionAction/Mass"),
            ([point, solve(FermAct="ASQTAD")], "u0"),
            ([point, solve(FermAct="ASQTAD", u0=0)], "FermionAction/u0"),
            ([point, solve(FermAct="ASQTAD", u0=1, epsilon=0.1)], "epsilon", "HISQ"),
            ([point, solve(FermAct="HISQ", u0=0.9)], "u0", "only ASQTAD"),
            ([point, staggered(propagator(FermionAction=NAIVE, quarkSpinType="UPPER"))], "FULL"),
            ([point, staggered(propagator(FermionAction=NAIVE, InvertParam=multigrid))],
             "InvertParam", "multigrid"),
            ([point, staggered(propagator(FermionAction=NAIVE, InvertParam=schwarz))],
             "InvertParam", "Schwarz"),
            ([point, staggered(propagator(FermionAction=NAIVE, InvertParam=multigrid | {
                "invType": "QUDA_WILSON_INVERTER", "BackupSolverParam": multigrid}))],
             "BackupSolverParam", "multigrid"),
            ([staggered(source(Displacement=rho))], "Displacement", "no spin"),
            ([staggered(source(Displacement=tensor))], "Displacement", "distinct"),
            ([source(Displacement=tensor | {"nu": 2})], "Displacement", "has spin"),
        ]
        for steps, *fragments in cases:
            with self.subTest(fragments):
                self.write(job(*steps))
                self.fails((*RUN, "--check"), "in.xml:", *fragments)
        self.write(job(point, solve(), nrow="4 2 2 3"))
        self.fails(RUN, "FermAct", "even extents")


if __name__ == "__main__":
    unittest.main()
