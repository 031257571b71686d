"""Open and Schroedinger functional boundaries in the inputs of chains and of measurements."""

import cmath
import json
import math
import shutil
import unittest
import xml.etree.ElementTree as ET

import inputs
from chains import ChainTest, chain, change, remove, with_quarks
from command import FULL
from inputs import RUN, ChromaTest, element, job, measurement, numbers

OPEN = {"Name": "OPEN_GAUGEBC", "cG": 1.1}
OPEN_QUARKS = {"FermBC": "OPEN_FERMBC"}
FIXED = {"SchrPhiMult": 1, "loop_extent": 1, "decay_dir": 3}
FIXED_LINKS = {"Name": "SCHROEDINGER_COUPLING_GAUGEBC"} | FIXED
FIXED_QUARKS = {"FermBC": "SCHROEDINGER_COUPLING_FERMBC", "theta": "0 0 0"} | FIXED


def state(boundary):
    return {"Name": "SIMPLE_GAUGE_STATE", "GaugeBC": boundary}


def quarks(boundary, **changes):
    return inputs.action(boundary=None, FermionBC=boundary, **changes)


def with_boundaries(root, links, quark=None):
    remove(root, ".//GaugeBC").find(".//GaugeAction").append(element("GaugeBC", links))
    if quark:
        remove(root, ".//boundary").find(".//FermionAction").append(element("FermionBC", quark))
    return root


def flow(**param):
    return {"Name": "WILSON_FLOW",
            "Param": {"version": 1, "wtime": 0.1, "nstep": 2, "t_dir": 3} | param,
            "NamedObject": {"gauge_in": inputs.GAUGE, "gauge_out": "flowed"}}


def transfer(name, object_id, kind="Multi1dLatticeColorMatrix"):
    return {"Name": name + "_NAMED_OBJECT", "File": {"file_name": "object"},
            "NamedObject": {"object_id": object_id, "object_type": kind}}


class Chains(ChainTest):
    def test_restarts_on_two_ranks_keep_the_bits(self):
        cases = [("hmc", OPEN, OPEN_QUARKS, "run_restart_2.xml", "run_cfg_4.lime"),
                 ("hmc", FIXED_LINKS, FIXED_QUARKS, "run_restart_2.xml", "run_cfg_4.lime"),
                 ("purgaug", OPEN, None, "run.ini.xml1", "run.lime2")][:None if FULL else 1]
        for program, links, quark, restart, last in cases:
            with self.subTest(program=program, links=links["Name"]):
                root = chain(program, n_steps=4)
                root = with_boundaries(with_quarks(root) if quark else root, links, quark)
                self.run_chain(program, root)
                expected = (self.folder / last).read_bytes()
                info = json.loads(self.succeeds("gauge", "info", "--json", last).stdout)
                self.assertEqual(info["boundary"], "open" if links is OPEN else "periodic")
                self.assertAlmostEqual(
                    info["plaquette"], numbers(ET.parse(self.folder / "out.xml"), ".//w_plaq")[-1])
                self.clear()
                self.run_chain(program, change(root, NUpdatesThisRun=2))
                self.run_on_two(program, restart, "-geom", 1, 1, 1, 2)
                self.assertEqual((self.folder / last).read_bytes(), expected)
                self.clear()

    def test_boundaries_that_do_not_fit(self):
        rectangles = with_boundaries(chain("hmc"), FIXED_LINKS)
        rectangles.find(".//GaugeAction/Name").text = "RG_GAUGEACT"
        rectangles.find(".//GaugeAction").append(element("c1", -0.331))
        for root, words in [
                (with_boundaries(with_quarks(chain("hmc")), OPEN), ["FermionAction", "open"]),
                (with_boundaries(chain("hmc"), FIXED_LINKS | {"loop_extent": 2}), ["above 4"]),
                (rectangles, ["loop_extent"])]:
            self.save(root)
            self.fails([*self.command("hmc")[1:], "--check"], *words)


class OpenFiles(ChromaTest):
    def setUp(self):
        super().setUp()
        cut = measurement("APPLY_GAUGE_STATE", {"version": 1, "GaugeState": state(OPEN)},
                          output_id="open")
        made = self.output(job(cut, transfer("QIO_WRITE", "open")))
        self.plaquette = numbers(made, ".//Link_observables/w_plaq")
        self.succeeds("gauge", "convert", "object", "open.cnfg", "--format", "openqcd")
        shutil.move(self.folder / "object", self.folder / "open.lime")

    def on_file(self, *measurements):
        return job(*measurements, cfg_type="CERN", cfg_file="open.cnfg")

    def test_measurements_that_know_the_boundary(self):
        again = inputs.plaquette()
        again["NamedObject"]["gauge_id"] = "copy"
        out = self.output(self.on_file(
            inputs.plaquette(), flow(), transfer("QIO_WRITE", "flowed"),
            transfer("QIO_READ", "copy"), again, inputs.source(),
            inputs.propagator(FermionAction=quarks(OPEN_QUARKS))))
        first, last = numbers(out, ".//Plaquette/w_plaq")
        self.assertEqual([first], self.plaquette)
        self.assertEqual([last], numbers(out, ".//WilsonFlowGaugeObservables/w_plaq"))
        self.assertTrue(0.99 < first < last < 1)
        slices = numbers(out, ".//wflow_slices/elem[3]/energy")
        self.assertAlmostEqual(
            sum(slices) / 2, sum(numbers(out, f".//wflow_gact{x}")[2] for x in ("4i", "ij")), 14)
        self.assertEqual([value > 0 for value in numbers(out, ".//prop_corr")],
                         [False, True, True, False])

    def test_periodic_measurements_are_refused(self):
        periodic = {"Name": "PERIODIC_GAUGEBC"}
        for name, measurements in [
                ("QTOP_NAIVE", [measurement("QTOP_NAIVE", {"version": 1, "k5": 0})]),
                ("PROPAGATOR", [inputs.source(), inputs.propagator()]),
                ("PLAQUETTE", [inputs.plaquette(GaugeState=state(periodic))]),
                ("WILSON_FLOW", [flow(GaugeBC=periodic)]),
                ("NERSC_WRITE", [transfer("NERSC_WRITE", inputs.GAUGE)])]:
            self.write(self.on_file(*measurements))
            self.fails([*RUN, "--check"], name, "open boundaries")
        self.fails("gauge convert open.lime two --format nersc --rows 2".split(), "open boundaries")

        root = change(chain("purgaug"), nrow="4 2 2 4", cfg_type="SCIDAC")
        root.find("Cfg").append(element("cfg_file", "open.lime"))
        self.write(root)
        self.fails("purgaug -i in.xml -o chain.xml --check".split(), "open boundaries")

    def test_a_source_on_an_end_is_an_error(self):
        self.write(self.on_file(inputs.source(t_srce="0 0 0 0"),
                                inputs.propagator(FermionAction=quarks(OPEN_QUARKS))))
        self.fails([*RUN, "--check"], "slice 0", "from 1 to 2")

    def test_a_misplaced_coefficient_is_an_error(self):
        self.write(self.on_file(inputs.source(),
                                inputs.propagator(FermionAction=quarks(OPEN_QUARKS, cF=1.1))))
        self.fails([*RUN, "--check"], "cF")


class SchroedingerFunctional(ChromaTest):
    def test_free_correlators_against_their_closed_form(self):
        """At zero momentum a massive quark falls by 1 / (1 + m) a step, in two spins."""
        trivial = FIXED_QUARKS | {"FermBC": "SCHROEDINGER_TRIVIAL_FERMBC"}
        pcac = inputs.propagator(FermionAction=quarks(trivial))
        pcac |= {"Name": "SCHROEDINGER_FUNCTIONAL_PCAC", "NamedObject": {"gauge_id": inputs.GAUGE},
                 "SFpcac": {"decay_dir": 3, "ZVfactP": "true", "ZAfactP": "false",
                            "x0": 0, "y0": 0}}
        out = self.output(job(pcac, nrow="2 2 2 6", cfg_type="UNIT"))
        expected = [0] + [6 / 1.5 ** (2 * t) for t in range(1, 5)] + [0]
        for path, sign in ((".//pseudo_prop", 1), (".//axial_prop", -1)):
            for found, value in zip(numbers(out, path), 2 * expected, strict=True):
                self.assertAlmostEqual(found, sign * value, 10)
        self.assertAlmostEqual(numbers(out, ".//f_1")[0], 2 * expected[4], 10)

    def test_wilson_loops_that_touch_zero_links_drop_out(self):
        for depth in (1, 2):
            zero = FIXED | {"Name": "SCHROEDINGER_ZERO_GAUGEBC", "loop_extent": depth}
            loops = {"version": 3, "kind": 2, "j_decay": 3, "t_dir": 3, "GaugeState": state(zero)}
            out = self.output(job(measurement("WILSLP", loops), nrow="2 2 2 8", cfg_type="UNIT"))
            expected = [max(0, 8 - 2 * depth - t) / 8 for t in range(1, 5)]
            self.assertEqual(numbers(out, ".//wloop2//loop"), 2 * expected)

    def test_a_stored_propagator_of_two_colours_has_their_background(self):
        def output(*steps):
            root = job(*steps, inputs.spectrum(CurrentP="true"))
            root.find("Param").append(element("Nc", 2))
            return numbers(self.output(root), ".//vector_current")

        made = output(inputs.source(), inputs.propagator(FermionAction=quarks(FIXED_QUARKS)),
                      inputs.sink(), transfer("QIO_WRITE", "sink", "LatticePropagatorD"))
        self.assertTrue(any(made))
        self.assertEqual(output(transfer("QIO_READ", "sink", "LatticePropagatorD")), made)

    def test_theta_is_on_every_spatial_link(self):
        twisted = FIXED_QUARKS | {"FermBC": "SCHROEDINGER_TRIVIAL_FERMBC", "theta": "0.1 0 0"}
        seen = {"version": 1, "FermState": {"Name": "SIMPLE_FERM_STATE", "FermionBC": twisted}}
        out = self.output(job(measurement("APPLY_FERM_STATE", seen, output_id="seen"),
                              cfg_type="UNIT"))
        loop = complex(*numbers(out, ".//Link_observables/pollp/elem[1]"))
        self.assertAlmostEqual(loop, cmath.exp(0.2j * math.pi), 14)
        self.assertIn("Chroma", self.result.stderr)


if __name__ == "__main__":
    unittest.main()
