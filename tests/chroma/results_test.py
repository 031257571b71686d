"""Good input: identities between runs, and the forms that input and output take."""

import math
import unittest
import xml.etree.ElementTree as ET

import gauge_files
from command import CHECKOUT
from inputs import (RUN, ChromaTest, action, cg, erase, job, numbers, plaquette, propagator, sink,
                    source, spectrum, text)


class Results(ChromaTest):
    def assertClose(self, got, expected, tolerance=1e-9):
        self.assertTrue(expected)
        self.assertEqual(len(got), len(expected))
        for a, b in zip(got, expected):
            self.assertAlmostEqual(a, b, delta=tolerance * max(map(abs, expected)))

    def correlators(self, *variants, **cfg):
        """The prop_corr of each variant of PROPAGATOR."""
        steps = [step for changes in variants for step in (propagator(**changes), erase("prop"))]
        root = self.output(job(source(), *steps, **cfg))
        return [numbers(group, "prop_corr") for group in root.iter("Prop_correlator")]

    def assertAllEqual(self, *variants, **cfg):
        first, *others = self.correlators(*variants, **cfg)
        self.assertEqual(len(others), len(variants) - 1)
        for other in others:
            self.assertClose(other, first)

    def test_generated_fields(self):
        for kind, w_plaq, link in [("UNIT", 1, 1),
                                   ("WEAK_FIELD", 0.994764948925992, 0.379317698946318),
                                   ("DISORDERED", -0.00355243237663191, 0.114362166133513)]:
            root = self.output(job(plaquette(), nrow="4 4 4 8", cfg_type=kind))
            self.assertClose(numbers(root, ".//w_plaq"), [w_plaq] * 2, 1e-11)
            self.assertClose(numbers(root, ".//link"), [link] * 2, 1e-11)
            self.assertIsNotNone(root.find(f"Config_info/{kind.lower()}"))

    def test_seed(self):
        default, same, other = (numbers(self.output(job(seed=seed)), "Observables")
                                for seed in (None, [11, 0, 0, 0], [11, 0, 0, 1]))
        self.assertEqual(default, same)
        self.assertNotEqual(default, other)

    def test_gauge_files_and_reunit(self):
        (self.folder / "nersc").write_bytes(gauge_files.nersc())
        (self.folder / "lime").write_bytes(gauge_files.ildg(scale=2))
        for cfg, scale in [({"cfg_type": "NERSC", "cfg_file": "nersc"}, 1),
                           ({"cfg_type": "SZINQIO", "cfg_file": "lime"}, 16),
                           ({"cfg_type": "ILDG", "cfg_file": "lime", "reunit": "true"}, 1)]:
            root = self.output(job(**cfg))
            self.assertClose(numbers(root, ".//w_plaq"), [scale * gauge_files.PLAQUETTE])
            self.assertEqual("checksum" in self.result.stderr, cfg["cfg_file"] == "lime")

    def test_free_quarks_at_any_twist(self):
        """On unit links, the sum of |S|^2 is 12 / V sum_p 1 / |M(p)|^2."""
        bc = {"FermBC": "TWISTED_FERMBC", "boundary": "1 1 1 -1", "phases_by_pi": "0.3 0 0.7",
              "phases_dir": "1 2 0"}
        aniso = {"anisoP": "true", "t_dir": 0, "xi_0": 2, "nu": 0.8}
        twisted = action(boundary=None, FermionBC=bc, AnisoParam=aniso)
        got, = self.correlators({"FermionAction": twisted}, cfg_type="UNIT")
        terms = [(0.5, 0)]
        for extent, twist, c in [(4, 0.7, 1), (2, 0.3, 0.4), (2, 0, 0.4), (4, 1, 0.4)]:
            momenta = [math.pi * (2 * n + twist) / extent for n in range(extent)]
            terms = [(m + c * (1 - math.cos(p)), k2 + (c * math.sin(p)) ** 2)
                     for m, k2 in terms for p in momenta]
        self.assertClose([sum(got)], [12 / 64 * sum(1 / (m * m + k2) for m, k2 in terms)])

    def test_forms_of_one_wilson_action(self):
        bc = {"FermBC": "SIMPLE_FERMBC", "boundary": "1 1 1 -1"}
        state = {"Name": "SIMPLE_FERM_STATE"}
        forms = [{}, {"Mass": None, "Kappa": 1 / 9}, {"FermAct": "UNPRECONDITIONED_WILSON"},
                 {"FermAct": "CLOVER", "clovCoeff": 0}, {"clovCoeff": 0, "TwistedM": 0},
                 {"AnisoParam": {"anisoP": "false", "xi_0": 3}},
                 {"boundary": None, "FermionBC": bc},
                 {"boundary": None, "FermState": state | {"FermionBC": bc}},
                 {"boundary": None, "FermState": state | {"boundary": "1 1 1 -1"}}]
        old = {"FermionAction": action(boundary=None), "boundary": "1 1 1 -1", "obsvP": None,
               "quarkSpinType": None}
        self.assertAllEqual(*[{"FermionAction": action(**form)} for form in forms],
                            old | {"version": 5}, old | {"version": 6, "nonRelProp": "false"})

    def test_forms_of_periodic_quarks(self):
        forms = [{"boundary": "1 1 1 1"}, {"FermionBC": {"FermBC": "PERIODIC_FERMBC"}},
                 {"FermState": {"Name": "PERIODIC_FERM_STATE"}}]
        self.assertAllEqual(*[{"FermionAction": action(**{"boundary": None} | f)} for f in forms])

    def test_forms_of_one_clover_action(self):
        isotropic = {"anisoP": "true", "t_dir": 3, "xi_0": 1}
        bicgstab = {"invType": "BICGSTAB_INVERTER", "RsdBiCGStab": 1e-12, "MaxBiCGStab": 1000}
        clover = action(FermAct="CLOVER", clovCoeff=1.3)
        self.assertAllEqual(
            {"FermionAction": clover}, {"FermionAction": clover, "InvertParam": bicgstab},
            {"FermionAction": clover | {"FermAct": "UNPRECONDITIONED_CLOVER"}},
            {"FermionAction": clover | {"AnisoParam": isotropic, "clovCoeff": 9, "clovCoeffR": 1.3,
                                        "clovCoeffT": 1.3}},
            cfg_type="DISORDERED")

    def test_spin_types(self):
        full, upper, lower, non_relativistic = self.correlators(
            {}, {"quarkSpinType": "UPPER"}, {"quarkSpinType": "LOWER"},
            {"version": 7, "nonRelProp": "true", "quarkSpinType": None}, cfg_type="DISORDERED")
        self.assertClose([(a + b) / 2 for a, b in zip(upper, lower)], full)
        self.assertNotEqual(upper, lower)
        self.assertEqual(upper, non_relativistic)

    def test_odd_extents_without_even_odd(self):
        quarks = {"FermionAction": action(FermAct="UNPRECONDITIONED_WILSON")}
        correlator, = self.correlators(quarks, nrow="3 2 2 5", cfg_type="UNIT")
        self.assertClose(correlator, correlator[::-1])

    def test_spectrum(self):
        everything = spectrum(CurrentP="true", BaryonP="true", mom2_max=1)
        root = self.output(job(source(), propagator(), sink(), erase("prop"), erase("source"),
                               everything))
        pair = root.find(".//Wilson_hadron_measurements/elem")
        self.assertEqual(numbers(pair, "Mass_1") + numbers(pair, "t0"), [0.5, 2])
        self.assertEqual([node.tag for node in pair.find(".//First_forward_prop")],
                         ["version", "PropSink", "ForwardProp", "PropSource", "Config_info"])
        self.assertEqual([len(pair.find(f".//{name}")) for name in (
            "Point_Point_Wilson_Mesons", "Point_Point_Wilson_Baryons", "momenta", "mesprop",
            "Vector_currents", "Axial_currents")], [16, 17, 7, 4, 9, 2])
        pion = numbers(pair, ".//elem[gamma_value='15']/momenta/elem[sink_mom='0 0 0']//re")
        norms = numbers(root, ".//prop_corr")
        self.assertClose(pion, norms[2:] + norms[:2])

    def test_example_of_the_manual(self):
        example = (CHECKOUT / "examples/spectrum.ini.xml").read_text()
        self.assertIsNotNone(self.output(example).find(".//barprop"))

    def test_rounding_floor_is_reported(self):
        for tolerance, at_floor in (("1e-10", False), ("1e-18", True)):
            root = self.output(job(source(), propagator(InvertParam=cg(tolerance))))
            self.assertEqual("rounding floor" in self.result.stderr, at_floor)
            self.assertEqual(root.find(".//propagator/rounding_floor") is not None, at_floor)
            self.assertEqual(root.find(".//Qprop/at_rounding_floor") is not None, at_floor)

    def test_input_as_people_save_it(self):
        clean = text(job(source(), propagator(InvertParam=cg("1.0e-8"))))
        unused = "<LinkSmearing><LinkSmearingType>APE_SMEAR</LinkSmearingType></LinkSmearing>"
        saved = ("\ufeff<?xml version='1.0'?>\n<!-- by hand -->\n" + clean
                 .replace("1.0e-8", " 1.0D-8 <!-- tight --> ").replace(">WILSON<", ">\n\tWILSON <")
                 .replace("4 2 2 4", "4  2\t2\n4").replace("</Source>", unused + "</Source>")
                 .replace("<Cfg>", "<annotation>a &lt; b &amp; c</annotation><Cfg>"))
        expected = numbers(self.output(clean), ".//prop_corr")
        root = self.output(saved.replace("\n", "\r\n"))
        self.assertEqual(numbers(root, ".//prop_corr"), expected)
        self.assertEqual(root.findtext("Input/chroma/annotation"), "a < b & c")

    def test_renamed_measurement_is_skipped_with_a_warning(self):
        root = job(plaquette(), plaquette())
        root.find(".//elem").tag = "noelem"
        self.assertEqual(len(self.output(root).find("InlineObservables")), 1)
        self.assertIn("/noelem", self.result.stderr)

    def test_xml_file(self):
        root = self.output(job(plaquette() | {"xml_file": "a&b.xml", "Frequency": 5}))
        self.assertEqual([node.text for node in root.find("InlineObservables/elem/Plaquette")],
                         ["0", "a&b.xml"])
        own = ET.parse(self.folder / "a&b.xml").getroot()
        self.assertEqual(numbers(own, "w_plaq"), numbers(root, "Observables/w_plaq"))

    def test_file_names(self):
        self.write(job(plaquette()))
        (self.folder / "run").mkdir()
        (self.folder / "run/DATA").write_text(text(job()))
        self.succeeds("chroma", "-cwd", "run")
        self.succeeds(*"chroma --chroma-i ./in.xml --chroma-o a --chroma-l ./log --chroma-cwd run"
                      .split())
        self.assertEqual({str(path.relative_to(self.folder)) for path in self.files()},
                         {"in.xml", "log", "run/DATA", "run/XMLDAT", "run/a"})
        self.assertEqual([node.text for node in ET.parse(self.folder / "log").iter("Name")],
                         ["Cfg", "PLAQUETTE"])

    def test_flags_of_job_scripts(self):
        self.write(job())
        flags = "-iogeom 1 1 1 1 -poolsize 4.5g -llvm-opt O3 -opt-shift -ptxdb db".split()
        self.assertEqual(self.succeeds(*"-geom 1 1 1 1".split(), *RUN, *flags).stderr, "")
        self.assertIn("-by 4", self.succeeds("chroma", "-by", "4", *RUN[1:]).stderr)
        self.assertEqual({path.name for path in self.files()}, {"in.xml", "out.xml"})


if __name__ == "__main__":
    unittest.main()
