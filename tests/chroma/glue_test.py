"""The gauge measurements of `latjit chroma`, through their XML."""

import unittest

from inputs import GAUGE, RUN, ChromaTest, job, measurement, numbers, plaquette

LATTICE = "4 4 4 8"
STOUT = {"LinkSmearingType": "STOUT_SMEAR", "link_smear_fact": 0.1, "link_smear_num": 2,
         "no_smear_dir": -1}
HYP = {"LinkSmearingType": "HYP_SMEAR", "alpha1": 0.75, "alpha2": 0.6, "alpha3": 0.3}


def smear(param, name="smeared"):
    return measurement("LINK_SMEAR", param, linksmear_id=name)


def loops(**changes):
    return measurement("WILSLP", {"version": 3, "kind": 7, "j_decay": 3, "t_dir": 3} | changes)


def flow(**changes):
    return {"Name": "WILSON_FLOW",
            "Param": {"version": 1, "nstep": 2, "wtime": 0.1, "t_dir": 3} | changes,
            "NamedObject": {"gauge_in": GAUGE, "gauge_out": "flowed"}}


def fix(**changes):
    param = {"version": 1, "j_decay": 3, "GFAccu": 1e-6, "GFMax": 500, "OrDo": "false", "OrPara": 1}
    return measurement("COULOMB_GAUGEFIX", param | changes, gfix_id="fixed", gauge_rot_id="g")


class GlueInputTest(ChromaTest):
    def test_a_stout_state_is_stout_smearing(self):
        state = {"Name": "STOUT_GAUGE_STATE", "rho": 0.1, "n_smear": 2,
                 "GaugeBC": {"Name": "PERIODIC_GAUGEBC"}}
        out = self.output(job(smear(STOUT), plaquette(GaugeState=state), loops(GaugeState=state),
                              nrow=LATTICE))
        smeared = numbers(out, ".//linksmear/Link_observables/w_plaq")
        self.assertNotEqual(smeared, numbers(out, "Observables/w_plaq"))
        self.assertEqual(numbers(out, ".//Plaquette/w_plaq"), smeared)
        self.assertAlmostEqual(numbers(out, ".//wloop2/elem/loop")[0],
                               numbers(out, ".//linksmear/Link_observables/t_plaq")[0], 13)

    def test_the_versions_of_hyp_have_the_same_defaults(self):
        newest = {"version": 5, "num_smear": 1, "no_smear_dir": 4, "BlkMax": 100, "BlkAccu": 1e-5}
        out = self.output(job(smear(HYP | {"version": 2}), smear(HYP | newest, "b"), nrow=LATTICE))
        first, second = numbers(out, ".//Link_observables/link")
        self.assertEqual(first, second)

    def test_the_flow_lists_each_time(self):
        results = self.output(job(flow(), nrow=LATTICE)).find(".//wilson_flow_results")
        self.assertEqual(numbers(results, "wflow_step"), [0, 0.05, 0.1])
        for name in ("wflow_gact4i", "wflow_gactij", "wflow_qtop"):
            self.assertEqual(len(numbers(results, name)), 3)

    def test_a_flow_without_a_time_direction_has_only_spatial_planes(self):
        usual = self.output(job(flow(), nrow=LATTICE))
        for direction in (-1, 5):
            out = self.output(job(flow(t_dir=direction), nrow=LATTICE))
            self.assertEqual(numbers(out, ".//wflow_gact4i"), [0, 0, 0])
            for total, temporal, spatial in zip(numbers(out, ".//wflow_gactij"),
                                                numbers(usual, ".//wflow_gact4i"),
                                                numbers(usual, ".//wflow_gactij"), strict=True):
                self.assertAlmostEqual(total, temporal + spatial, 13)

    def test_gauge_fixing_that_is_cut_short_fails_unless_no_accuracy_is_asked(self):
        self.write(job(fix(GFMax=2), nrow=LATTICE))
        self.fails(RUN, "has not reached the accuracy 1e-06 in 2 iterations")
        out = self.output(job(fix(GFMax=2, GFAccu=0), nrow=LATTICE))
        self.assertEqual(numbers(out, ".//iterations"), [2])

    def test_bad_input_is_refused_before_any_work(self):
        for bad, nrow, *fragments in (
                (loops(kind=8), LATTICE, "Param/kind"),
                (loops(), "2 4 6 8", "Param/kind", "equal extent"),
                (flow(nstep=0), LATTICE, "Param/nstep"),
                (flow(wtime=-1), LATTICE, "Param/wtime"),
                (flow(version=2, smear_dirs="1 1 1"), LATTICE, "Param/smear_dirs"),
                (fix(OrDo="true", OrPara=2), LATTICE, "Param/OrPara"),
                (fix(), "4 3 4 8", "Param/j_decay", "even extents"),
                (smear(STOUT | {"link_smear_num": -1}), LATTICE, "Param/link_smear_num"),
                (smear(STOUT | {"LinkSmearingType": "STOUT"}), LATTICE, "STOUT_SMEAR"),
                (smear(STOUT, GAUGE), LATTICE, "linksmear_id")):
            with self.subTest(fragments[0]):
                self.write(job(bad, nrow=nrow))
                self.assertEqual(self.fails(RUN, *fragments).stdout, "")


if __name__ == "__main__":
    unittest.main()
