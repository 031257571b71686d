"""QPROPADD, EIGBNDSMDAGM, PLAQ_DENSITY and MOM_GAUSSIAN, and that all of shared/inputs runs."""

import math
import unittest
import xml.etree.ElementTree as ET

from command import FULL, SHARED, needs_shared
from inputs import (GAUGE, RUN, ChromaTest, action, job, measurement, numbers, plaquette,
                    propagator, sink, source)


def bounds(fermions, **more):
    ritz = {"RsdR": 1e-3, "RsdA": 1e-7, "RsdZero": 1e-9, "ProjApsiP": "false", "Nmin": 4,
            "MaxCG": 500, "Nrenorm": 8}
    return {"Name": "EIGBNDSMDAGM", "Ritz": ritz, "FermionAction": fermions,
            "NamedObject": {"gauge_id": GAUGE}, **more}


class GroupInputs(ChromaTest):
    def assert_close(self, found, expected, relative):
        for one, other in zip(found, expected, strict=True):
            self.assertAlmostEqual(one, other, delta=relative * abs(other))

    def test_the_sum_of_propagators_obeys_the_parallelogram_law(self):
        def added(name, factor):
            return {"Name": "QPROPADD", "NamedObject": {
                "factorA": 1, "propA": "prop", "factorB": factor, "propB": "heavy",
                "propApB": name}}

        root = self.output(job(source(), propagator(),
                               propagator("heavy", FermionAction=action(Mass=1)), added("plus", 2),
                               added("minus", -2), sink("a", "plus"), sink("b", "minus")))
        light, heavy, plus, minus = (numbers(group, ".//prop_corr") or numbers(
            group, ".//forward_prop_corr") for tag in ("propagator", "sink_smear")
            for group in root.iterfind(f"InlineObservables/elem/{tag}"))
        self.assert_close([p + m for p, m in zip(plus, minus)],
                          [2 * a + 8 * b for a, b in zip(light, heavy)], 1e-13)
        self.assertGreater(plus[2], minus[2])
        self.assertEqual(numbers(root, ".//sink_smear/Prop_record_info//Mass"), [0.5, 0.5])

    def test_the_free_spectrum_has_its_bounds(self):
        root = self.output(job(bounds(action(FermAct="UNPRECONDITIONED_WILSON")), cfg_type="UNIT"))
        turn = math.pi / 4  # the lowest and the highest antiperiodic momentum differ in cos alone
        self.assert_close(numbers(root, ".//lambda"),
                          [(1.5 - math.cos(turn)) ** 2 + 0.5, -(7.5 + math.cos(turn)) ** 2 - 0.5],
                          1e-7)

    def test_pauli_villars_fields_have_the_mass_1(self):
        walls = action(FermAct="DWF", OverMass=1.4, N5=4)
        root = self.output(job(bounds(walls, usePV="true"), bounds(walls | {"Mass": 1})))
        values = numbers(root, ".//lambda")
        self.assertEqual(values[:2], values[2:])
        whole, plus, minus = (numbers(root, f".//EigenVectorProfile{end}")
                              for end in ("", "Plus", "Minus"))
        self.assertAlmostEqual(sum(whole), 2)
        self.assert_close([p + m for p, m in zip(plus, minus)], whole, 1e-12)

    def test_the_density_of_each_plane_has_its_plaquette_as_mean(self):
        root = self.output(job(plaquette(), measurement("PLAQ_DENSITY", {"version": 1},
                                                        out_file="density.xml")))
        planes = ET.parse(self.folder / "density.xml").getroot()
        self.assertEqual(planes.tag, "plaq_site")
        self.assert_close([1 - sum(numbers(plane, ".")) / 64 for plane in planes],
                          [numbers(root, f".//Plaquette/plane_{name}_plaq")[0]
                           for name in ("01", "02", "12", "03", "13", "23")], 1e-13)

    def test_momentum_smearing_keeps_its_own_plane_wave(self):
        def shell(name, momentum):
            return sink(name, SinkType="SHELL_SINK", SmearingParam={
                "wvf_kind": "MOM_GAUSSIAN", "wvf_param": 1, "wvfIntPar": 2, "no_smear_dir": 3,
                "mom": f"{momentum} 0 0 0", "qudaSmearingP": "true"})

        wave = source(version=1, SourceType="MOMENTUM_VOLUME_SOURCE", mom="1 0 0 0", av_mom="false")
        root = self.output(job(wave, propagator(), shell("a", 1), shell("b", 0.5), shell("c", -1),
                               cfg_type="UNIT"))
        self.assertEqual(self.result.stderr, "")
        plain = sum(numbers(root, ".//prop_corr"))
        self.assert_close([sum(numbers(node, ".")) for node in root.iter("sink_smeared_prop_corr")],
                          [plain * (1 - (1 - math.cos(math.pi / 2 * (1 - k))) / 4) ** 4
                           for k in (1, 0.5, -1)], 1e-10)
        dropped = shell("a", 1)
        dropped["Param"]["Sink"]["SmearingParam"]["smear_dir"] = 2
        self.write(job(wave, propagator(), dropped))
        self.fails(RUN, "smear_dir")

    @needs_shared
    def test_every_shared_input_runs(self):
        for path in sorted((SHARED / "inputs").glob("*.xml")):
            with self.subTest(path.name):
                program = "chroma" if ET.parse(path).getroot().tag == "chroma" else "hmc"
                (self.folder / path.stem).mkdir()
                self.folder /= path.stem
                result = self.latjit(program, "-i", path, *([] if FULL else ["--check"]))
                self.folder = self.folder.parent
                self.assertEqual(result.returncode, 0, result.stderr)


if __name__ == "__main__":
    unittest.main()
