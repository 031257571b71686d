"""Bad input gives one message that says where, starts no computing and changes no file."""

import copy
import unittest

import gauge_files
from inputs import (GAUGE, RUN, ChromaTest, action, cg, erase, job, plaquette, propagator, sink,
                    source, spectrum, text)

TWISTED = {"FermBC": "TWISTED_FERMBC", "boundary": "1 1 1 -1", "phases_by_pi": "1 0 0",
           "phases_dir": "0 1 2"}
NERSC = {"cfg_type": "NERSC", "cfg_file": "conf"}


def full_job():
    """Holds each required element, and no optional one but the groups in OPTIONAL."""
    clover = action(FermAct="CLOVER", Mass=None, Kappa=0.12, clovCoeffR=1, clovCoeffT=1,
                    AnisoParam={"anisoP": "true", "t_dir": 3, "xi_0": 2}, boundary=None,
                    FermState={"Name": "SIMPLE_FERM_STATE", "FermionBC": TWISTED})
    bicgstab = {"invType": "BICGSTAB_INVERTER", "RsdBiCGStab": 1e-8, "MaxBiCGStab": 100}
    return job(plaquette(GaugeState={"Name": "SIMPLE_GAUGE_STATE",
                                     "GaugeBC": {"Name": "PERIODIC_GAUGEBC"}}),
               source(Displacement={"DisplacementType": "NONE"}),
               propagator(FermionAction=clover),
               propagator("other", FermionAction=action(FermAct="CLOVER", clovCoeff=1),
                          InvertParam=bicgstab),
               sink(), spectrum(), erase("prop"), seed=[1, 2, 3, 4], **NERSC)


OPTIONAL = ("RNG", "GaugeState", "Displacement", "AnisoParam", "elem")


def walk(node, path):
    """Yields each element with its path, as messages spell it."""
    yield node, path
    for index, child in enumerate(node, 1):
        yield from walk(child, f"{path}/{child.tag}" + f"[{index}]" * (child.tag == "elem"))


def line_of(root, node):
    node.set("here", "")
    line = text(root).partition(' here=""')[0].count("\n") + 1
    del node.attrib["here"]
    return line


class BadInput(ChromaTest):
    def setUp(self):
        super().setUp()
        (self.folder / "conf").write_bytes(gauge_files.nersc())
        (self.folder / "out.xml").write_text("an earlier result")

    def refused(self, root, *fragments):
        self.write(root)
        self.assertEqual(self.fails(RUN, "in.xml:", *fragments).stdout, "")

    def test_each_required_element_in_turn(self):
        self.output(full_job())
        for index, (original, path) in enumerate(walk(full_job(), "/chroma")):
            for position, child in enumerate(original):
                if child.tag in OPTIONAL:
                    continue
                with self.subTest(f"{path}/{child.tag}"):
                    root = full_job()
                    parent = list(root.iter())[index]
                    del parent[position]
                    self.refused(root, f"in.xml:{line_of(root, parent)}: {path}: ",
                                 f"<{child.tag}>")

    def test_bad_values(self):
        cases = {
            "nrow": ["4 2 2", "4 2 0 4", "4 2 -2 4", "4 2 2 4.5", "4 2 2 99999999999"],
            "Seed/elem": ["-1", "4096"],
            "t_srce": ["4 0 0 0", "0 0 0 -1", "0 0 0"],
            "Source/j_decay": ["4", "-1"],
            "Sink/j_decay": ["4"],
            "Param/version": ["99"],
            "Kappa": ["0", "-0.1", "nan", "inf", "1e-320", "0,12", ""],
            "Mass": ["NaN", "1e999"],
            "clovCoeff": ["nan"],
            "xi_0": ["0"],
            "t_dir": ["4"],
            "boundary": ["1 1 1 2", "1 1 -1"],
            "phases_dir": ["0 1 4"],
            "RsdCG": ["0", "-1e-8", "nan", "1e8"],
            "MaxCG": ["0", "1.5"],
            "mom2_max": ["-1", "1000000"],
            "MesonP": ["perhaps"],
            "prop_id": [""],
        }
        for path, values in cases.items():
            for value in values:
                with self.subTest(path=path, value=value):
                    root = full_job()
                    node = root.find(".//" + path)
                    node.text = value
                    place = f"in.xml:{line_of(root, node)}: " if node.tag != "elem" else "/Seed"
                    self.refused(root, place, "/" + path.removesuffix("/elem"))
        self.refused(job(nrow="16384 16384 16384 16384"), "/chroma/Param/nrow")
        self.refused(job(seed=[0, 0, 0, 0]), "/chroma/RNG/Seed")
        self.refused(job(plaquette() | {"Frequency": 0}), "/Frequency")

    def test_unsupported_names_get_the_choices(self):
        cases = [
            ("elem/Name", "NOISY_BUILDING_BLOCK", "HADRON_SPECTRUM"),
            ("cfg_type", "CPPACS", "WEAK_FIELD"),
            ("SourceType", "NORM_SHELL_SOURCE", "POINT_SOURCE"),
            ("SinkType", "NORM_SHELL_SINK", "POINT_SINK"),
            ("DisplacementType", "GAMMA_DISPLACEMENT", "D-DERIV"),
            ("FermAct", "SLRC", "UNPRECONDITIONED_CLOVER"),
            ("FermState/Name", "SLIC_FERM_STATE", "SIMPLE_FERM_STATE"),
            ("FermBC", "BACKGROUND_FERMBC", "TWISTED_FERMBC"),
            ("GaugeState/Name", "HEX_GAUGE_STATE", "SIMPLE_GAUGE_STATE"),
            ("GaugeBC/Name", "TWISTED_GAUGEBC", "PERIODIC_GAUGEBC"),
            ("invType", "OVERLAP_INVERTER", "BICGSTAB_INVERTER"),
            ("quarkSpinType", "HALF", "UPPER"),
        ]
        for path, value, choice in cases:
            with self.subTest(value):
                root = full_job()
                node = root.find(".//" + path)
                node.text = value
                self.refused(root, f"in.xml:{line_of(root, node)}: ", value, choice)

    def test_nothing_that_changes_numbers_is_ignored(self):
        self.refused(job(source(), propagator(boundary="1 1 1 1")), "/Param/boundary")
        periodic = {"FermBC": "PERIODIC_FERMBC", "boundary": "1 1 1 -1"}
        for changes, word in [({"TwistedM": 0.1}, "/TwistedM"), ({"Kappa": 0.1}, "both"),
                              ({"FermionBC": TWISTED}, "both"),
                              ({"FermionBC": periodic, "boundary": None}, "contradicts")]:
            self.refused(job(source(), propagator(FermionAction=action(**changes))), word)

    def test_even_odd_needs_even_extents(self):
        self.refused(job(source(), propagator(), nrow="4 3 2 4"), "/FermAct", "4 3 2 4",
                     "UNPRECONDITIONED_WILSON")

    def test_named_objects(self):
        made = [source(), propagator(), sink()]
        self.refused(job(source(), propagator(source_id="sorce")), "/source_id", '"sorce"',
                     "the choices are source")
        self.refused(job(propagator(), source()), "/source_id", "none")
        self.refused(job(*made, source("prop")), "elem[4]/NamedObject/source_id", "already")
        self.refused(job(source(GAUGE)), "already a gauge field")
        self.refused(job(*made, propagator("next", "prop")), "/source_id", "is a propagator")
        self.refused(job(*made, sink("next", "source")), "/prop_id", "is a source")
        self.refused(job(*made, sink("next", "sink")), "/prop_id", "the choices are prop")
        self.refused(job(*made, spectrum(second="prop")), "/second_id", "SINK_SMEAR", "are sink")
        self.refused(job(*made, erase("sink"), spectrum()), "/first_id", "erased on line")
        self.refused(job(erase(GAUGE), plaquette()), "/gauge_id", "erased on line")
        self.refused(job(erase("prop")), "/object_id", GAUGE)

    def test_pairs_must_match(self):
        def pair(second_source, **changes):
            return job(source(), propagator(), sink(), source("s2", **second_source),
                       propagator("p2", "s2", **changes), sink("k2", "p2"), spectrum(second="k2"))

        self.refused(pair({"t_srce": "1 0 1 3"}), "/sink_pairs/elem", "source time")
        self.refused(pair({"j_decay": 0}), "/sink_pairs/elem", "j_decay")
        self.refused(pair({}, FermionAction=action(boundary="1 1 1 1")), "time boundary")
        self.refused(job(source(j_decay=0), propagator(), sink(), spectrum(CurrentP="true")),
                     "j_decay 3")
        root = full_job()
        root.find(".//sink_pairs").clear()
        self.refused(root, "/sink_pairs", "first_id")

    def test_malformed_documents(self):
        good = text(full_job())
        for bad in (good[:len(good) // 2], good.replace("</nrow>", "</row>"), good + good, ""):
            self.write(bad)
            self.fails(RUN, "in.xml")
        self.refused("<Params/>", "<chroma>")
        root = full_job()
        root.find("Param").append(copy.copy(root.find("Param/nrow")))
        self.refused(root, "/chroma/Param/nrow", "second")
        self.fails(["chroma", "-i", "absent.xml"], "absent.xml", "no such file")

    def test_gauge_files(self):
        self.refused(job(**NERSC, nrow="4 2 4 2"), "/Cfg/cfg_file", "4x2x4x2", "4x2x2x4")
        self.refused(job(cfg_type="NERSC", cfg_file="absent"), "/Cfg/cfg_file", "absent")
        self.refused(job(cfg_type="MILC", cfg_file="conf"), "/Cfg/cfg_type", "write NERSC")
        for word, data in gauge_files.damaged_nersc().items():
            (self.folder / "conf").write_bytes(data)
            self.refused(full_job(), "/Cfg/cfg_file", "conf", word)

    def test_outputs(self):
        self.write(full_job())
        (self.folder / "link").symlink_to("new.xml")
        for words, fragment in [("-o absent/out.xml", "absent"), ("-o .", "directory"),
                                ("-l absent/log.xml", "absent"), ("-o ./in.xml", "the input"),
                                ("-o conf", "the gauge file"), ("-o new.xml -l link", "the log")]:
            result = self.fails(["chroma", "-i", "in.xml", *words.split()], fragment)
            self.assertEqual(result.stdout, "")
        (self.folder / "alias").hardlink_to(self.folder / "conf")
        for name in ("absent/own.xml", "out.xml", "in.xml", "conf", "alias"):
            self.refused(job(plaquette() | {"xml_file": name}, **NERSC), "/xml_file", name)
        self.refused(job(*[plaquette() | {"xml_file": "own.xml"}] * 2), "elem[2]/xml_file")

    def test_failed_solves_leave_the_old_output(self):
        for changes in ({"InvertParam": cg(limit=3)}, {"FermionAction": action(Mass=-4)},
                        {"InvertParam": {"invType": "MR_INVERTER", "RsdMR": 1e-9, "MaxMR": 2}}):
            self.write(job(source(), propagator(**changes)))
            result = self.latjit(*RUN)
            self.assertEqual(result.returncode, 1)
            self.assertRegex(result.stderr, r"\Alatjit: in.xml:.*/InlineMeasurements/elem\[2\]: ")
            self.assertEqual((self.folder / "out.xml").read_text(), "an earlier result")


if __name__ == "__main__":
    unittest.main()
