"""Chroma's measurements with quarks: identities between inputs, and bad input."""

import copy
import itertools
import struct
import unittest
import xml.etree.ElementTree as ET

from inputs import (RUN, ChromaTest, action, erase, job, measurement, numbers, propagator, sink,
                    source, spectrum, text)

GAUSSIAN = {"wvf_kind": "GAUGE_INV_GAUSSIAN", "wvf_param": 1.5, "wvfIntPar": 4, "no_smear_dir": 3}
HOP = {"DisplacementType": "SIMPLE_DISPLACEMENT", "disp_length": 1, "disp_dir": 0}
SEED = {"Seed": [1, 2, 3, 4]}
POINT_SINK = {"version": 2, "SinkType": "POINT_SINK", "j_decay": 3}
POINT_SOURCE = {"version": 2, "SourceType": "POINT_SOURCE", "j_decay": 3}


def shell(name="source", **changes):
    return source(name, **{"SourceType": "SHELL_SOURCE", "SmearingParam": GAUSSIAN} | changes)


def wall(name, kind, **more):
    return source(name, **{"version": 1, "SourceType": kind, "t_srce": None, "t_source": 1} | more)


def sequential(kind, quarks=("prop",), **changes):
    group = {"version": 1, "SeqSourceType": kind, "j_decay": 3, "t_sink": 3, "sink_mom": "0 0 0"}
    step = measurement("SEQSOURCE", {"version": 2, "SeqSource": group | changes},
                       prop_ids=list(quarks), seqsource_id="seqsource")
    return [step | {"PropSink": {"version": 5, "Sink": POINT_SINK}},
            propagator("seqprop", "seqsource")]


def loop_back(*others, gamma=0):
    step = measurement("SEQPROP_TEST", None, sink_ids=["sink", *others], seqprop_id="seqprop",
                       gamma_insertion=gamma)
    return step | {"PropSourceSmear": {"version": 6, "Source": POINT_SOURCE}}


def three_point(file="three.dat"):
    return measurement("BAR3PTFN", {"version": 7, "j_decay": 3, "mom2_max": 0}, prop_id="prop",
                       bar3ptfn_file=file,
                       seqprops=[{"seqprop_id": "seqprop", "gamma_insertion": 0}])


def mesons(gamma):
    insertion = {"SpinInsertionType": "RIGHT_GAMMA_INSERTION", "gamma": gamma}
    term = {"first_id": "sink", "second_id": "sink", "factor": 2, "SourceSpinInsertion": insertion,
            "SinkSpinInsertion": insertion}
    labels = dict.fromkeys(("source_particle", "source_wavetype", "sink_particle", "sink_wavetype"),
                           "a&b")
    return measurement("MESON_SPECTRUM", {"version": 1, "mom2_max": 0, "avg_equiv_mom": "false"},
                       correlators=[labels | {"correlator_terms": [term]}])


def diluted(name, **changes):
    group = {"version": 1, "SourceType": "RAND_DILUTE_ZN_SOURCE", "ran_seed": SEED, "N": 4,
             "j_decay": 3, "t_source": 1, "spatial_mask_size": "1 1 1", "spatial_mask": ["0 0 0"],
             "color_mask": "0 1 2", "spin_mask": "0 1 2 3"}
    return measurement("MAKE_SOURCE_FERM", {"version": 6, "Source": group | changes},
                       source_id=name)


def stored(name, kind="LatticeFermion", verb="WRITE", file=None):
    return {"Name": f"QIO_{verb}_NAMED_OBJECT", "File": {"file_name": file or name},
            "NamedObject": {"object_id": name, "object_type": kind}}


def full_job():
    """Every element is required, but those in OPTIONAL."""
    stout = {"Name": "STOUT_FERM_STATE", "rho": 0.1, "n_smear": 1, "boundary": "1 1 1 -1"}
    derivative = {"DisplacementType": "E-DERIV", "deriv_dir": 1, "deriv_length": 1}
    return job(
        wall("partial", "PARTIAL_WALL_SOURCE", FixedDirs=[{"dir": 0, "coord": 1}]),
        wall("z2", "RAND_Z2_WALL_SOURCE", ran_seed=SEED),
        wall("zn", "RAND_ZN_WALL_SOURCE", ran_seed=SEED, N=3, SmearingParam=GAUSSIAN,
             quark_smear_lastP="true", Displacement=HOP),
        source("wave", version=1, SourceType="MOMENTUM_VOLUME_SOURCE", mom="1 0 0 0",
               av_mom="false"),
        shell(version=3, quark_smear_lastP="false", Displacement=derivative),
        propagator(FermionAction=action(boundary=None, FermState=stout)),
        sink(version=3, SinkType="SHELL_SINK", SmearingParam=GAUSSIAN, quark_smear_firstP="true"),
        mesons(3),
        *sequential("DELTA-DELTA_D", Projector={"name": "Tunpol"},
                    DiquarkSpin={"name": "Cgk", "k": 2}),
        loop_back(), three_point())


OPTIONAL = ("Displacement", "elem")


class Quarks(ChromaTest):
    def assertClose(self, got, expected):
        self.assertEqual(len(got), len(expected))
        for a, b in zip(got, expected):
            self.assertAlmostEqual(a, b, delta=1e-9 * max(map(abs, expected)))

    def refused(self, root, *fragments):
        self.write(root)
        self.assertEqual(self.fails(RUN, "in.xml:", *fragments).stdout, "")

    def test_sequential_propagators_close_to_two_point_functions(self):
        steps = [source(), propagator(), sink(),
                 propagator("heavy", FermionAction=action(Mass=0.9)), sink("heavy_sink", "heavy")]
        own = {"Projector": {"name": "TpolNegPar"}, "DiquarkSpin": {"name": "CgkNR", "k": 1}}
        cases = [(sequential("pion"), loop_back()),
                 (sequential("a0-rho_y_1"), loop_back(gamma=2)),
                 (sequential("NUCL_U_POL", ("prop", "heavy")), loop_back("heavy_sink")),
                 (sequential("XI_D_MIXED_NONREL"), loop_back()),
                 (sequential("DELTA-DELTA_U", ("prop", "heavy"), **own), loop_back("heavy_sink"))]
        for making, closing in cases:
            steps += [*making, closing, erase("seqsource"), erase("seqprop")]
        tests = list(self.output(job(*steps, cfg_type="DISORDERED")).iter("LoopBackTest"))
        self.assertEqual(len(tests), len(cases))
        for test in tests:
            self.assertNotEqual(numbers(test, "twopt_sink"), [0, 0])
            self.assertClose(numbers(test, "source_value"), numbers(test, "twopt_sink"))

    def test_a_sequential_propagator_keeps_the_flavour_with_the_opposite_twist(self):
        def steps(mu):
            up, other = (action(FermAct="PARWILSON", H=h) for h in (0.3, mu))
            return job(source(), propagator(FermionAction=up), sink(), sequential("NUCL_D_POL")[0],
                       propagator("seqprop", "seqsource", FermionAction=other), loop_back(),
                       three_point(), cfg_type="DISORDERED")

        out = self.output(steps(-0.3))
        self.assertClose(numbers(out, ".//source_value"), numbers(out, ".//twopt_sink"))
        self.assertEqual(self.result.stderr, "")
        self.write(steps(0.3))
        self.assertIn("opposite sign", self.succeeds(*RUN, "--check").stderr)

    def test_a_sequential_source_on_an_open_end_is_refused(self):
        quarks = action(boundary=None, FermionBC={"FermBC": "OPEN_FERMBC"})
        self.write(job(source(), propagator(FermionAction=quarks), sequential("pion")[0],
                       propagator("seqprop", "seqsource", FermionAction=quarks)))
        self.fails((*RUN, "--check"), "slice 3")

    def test_a_later_job_measures_stored_propagators(self):
        def files(verb):
            return [{"Name": f"QIO_{verb}_NAMED_OBJECT",
                     "NamedObject": {"object_id": name, "object_type": "LatticePropagatorD"},
                     "File": {"file_name": name, "file_volfmt": "SINGLEFILE"}}
                    for name in ("prop", "sink", "seqprop")]

        last = [spectrum(BaryonP="true"), loop_back()]
        first = self.output(job(shell(), propagator(), sink(), *sequential("NUCL_D_POL"),
                                *files("WRITE"), *last, three_point("a")))
        second = self.output(job(*files("READ"), *last, three_point("b")))
        self.assertEqual((self.folder / "a").read_bytes(), (self.folder / "b").read_bytes())
        for path in (".//Shell_Point_Wilson_Baryons", ".//Mass_1", ".//LoopBackTest//re"):
            self.assertTrue(numbers(first, path))
            self.assertEqual(numbers(second, path), numbers(first, path))

    def test_both_spectra_give_the_same_meson(self):
        root = self.output(job(shell(), propagator(), sink(), spectrum(), mesons(6)))
        meson = numbers(root, ".//Shell_Point_Wilson_Mesons/elem[gamma_value='6']//mesprop")
        self.assertClose(numbers(root, ".//Mesons//mesprop"), [2 * value for value in meson])
        self.assertEqual(root.findtext(".//Wilson_hadron_measurements//sink_particle"), "a&b")

    def test_forms_of_one_displaced_source(self):
        forms = [{"Displacement": HOP}, {"version": 1, "disp_length": 1, "disp_dir": 0},
                 {"version": 3, "quark_smear_lastP": "true", "Displacement": HOP},
                 {}, {"version": 1, "Displacement": {"DisplacementType": "NONE"}}]
        steps = [step for form in forms
                 for step in (shell(**form), propagator(), erase("source"), erase("prop"))]
        root = self.output(job(*steps, cfg_type="DISORDERED"))
        found = [numbers(group, "prop_corr") for group in root.iter("Prop_correlator")]
        self.assertEqual(found, [found[0]] * 3 + [found[3]] * 2)
        self.assertNotEqual(found[0], found[3])
        self.refused(job(shell(version=1, Displacement=HOP)), "not applied beside <version> 1")
        self.refused(job(source(version=1, Displacement=HOP)), "not applied beside <version> 1")

    def test_what_published_inputs_carry_to_no_effect_gets_a_warning(self):
        plain = numbers(self.output(job(source(), propagator())), ".//prop_corr")
        root = self.output(job(source(), propagator(FermionAction=action(N5=6, OverMass=1.4))))
        self.assertEqual(numbers(root, ".//prop_corr"), plain)
        for fragment in ("<N5>", "<OverMass>"):
            self.assertIn(fragment, self.result.stderr)

    def test_point_split_currents_do_not_see_the_boundary(self):
        """On unit links a translation changes nothing, also for two twists and after a file."""
        def quarks(twist):
            group = {"FermBC": "TWISTED_FERMBC", "boundary": "-1 1 1 -1", "phases_dir": "0 1 2",
                     "phases_by_pi": f"0 {twist} 0"}
            return action(boundary=None, FermionBC=group)

        def currents(site, sink_time, *between):
            seqsource, _ = sequential("pion", t_sink=sink_time)
            root = self.output(job(
                source(t_srce=site), propagator(FermionAction=quarks(0)),
                propagator("other", FermionAction=quarks(0.4)), *between, sink(),
                sink("other_sink", "other"), spectrum(second="other_sink", CurrentP="true"),
                seqsource, propagator("seqprop", "seqsource", FermionAction=quarks(0.4)),
                three_point(), cfg_type="UNIT"))
            words = (self.folder / "three.dat").read_bytes().partition(b"pion\n")[2][32:]
            return (numbers(root, ".//vector_current") + numbers(root, ".//axial_current"),
                    [value for (value,) in struct.iter_unpack(">f", words)])

        two, three = currents("0 0 0 0", 2)
        moved_two, moved_three = currents(
            "3 1 0 3", 1, stored("other", "LatticePropagator"), erase("other"),
            stored("other", "LatticePropagator", "READ"))
        self.assertClose(moved_two, two)
        for moved, value in zip(moved_three, three, strict=True):
            self.assertAlmostEqual(moved, value, delta=1e-6 * max(map(abs, three)))

    def test_walls_along_another_direction_and_noise_everywhere(self):
        everywhere = wall("zn", "RAND_ZN_WALL_SOURCE", ran_seed=SEED, N=4, t_source=-1,
                          SmearingParam={"wvf_kind": "NONE"}, quark_smear_lastP="true")
        root = self.output(job(everywhere, wall("source", "WALL_SOURCE", j_decay=0), propagator(),
                               sink(j_decay=0), spectrum()))
        self.assertClose(numbers(root, ".//make_source//source_corr"), [192] * 4 + [0, 192, 0, 0])
        norms = numbers(root, ".//prop_corr")
        self.assertClose(numbers(root, ".//Wall_Point_Wilson_Mesons/elem[gamma_value='15']//re"),
                         norms[1:] + norms[:1])

    def values(self, name):
        """The complex numbers of a SciDAC file."""
        data = (self.folder / name).read_bytes()
        start = data.index(b"scidac-binary-data")
        [length] = struct.unpack_from(">Q", data, start - 8)
        reals = struct.unpack_from(f">{length // 8}d", data, start + 128)
        return list(map(complex, reals[::2], reals[1::2]))

    def test_diluted_noise_is_a_part_of_one_vector(self):
        part = diluted("part", spatial_mask_size="2 1 2", spatial_mask=["0 0 1", "1 0 0"],
                       color_mask="2", spin_mask="3 0")
        plain = wall("zn", "RAND_ZN_WALL_SOURCE", ran_seed=SEED, N=4,
                     SmearingParam={"wvf_kind": "NONE"}, quark_smear_lastP="true")
        self.output(job(diluted("whole"), part, plain, stored("whole"), stored("part"),
                        stored("zn", "LatticePropagator")))
        whole, part = self.values("whole"), self.values("part")
        self.assertEqual(whole[::12], self.values("zn")[::144])  # both draw that one first
        self.assertNotEqual(whole[::12], whole[1::12])
        places = itertools.product(*map(range, (4, 2, 2, 4, 4, 3)))
        for (t, z, _, x, spin, colour), a, b in zip(places, whole, part, strict=True):
            self.assertAlmostEqual(a**4, t == 1)
            self.assertEqual(b, a if x % 2 != z and colour == 2 and spin in (0, 3) else 0)
        for changes, fragment in [({"spatial_mask": ["1 0 0"]}, "cell"), ({"spin_mask": 4}, "to 3"),
                                  ({"spatial_mask": []}, "nothing"), ({"t_source": 4}, "t_source"),
                                  ({"SmearingParam": GAUSSIAN}, "not smeared"),
                                  ({"Displacement": HOP}, "needs a <Smearing>")]:
            self.refused(job(diluted("a", **changes)), fragment)

    def test_a_grid_of_one_site_is_a_column_of_a_shell_source(self):
        def grid(name, **changes):
            return diluted(name, **{
                "SourceType": "DILUTE_GRID_SOURCE", "color": 1, "spin": 2, "t_source": 2,
                **dict.fromkeys(("ran_seed", "N", "color_mask", "spin_mask"))} | changes)

        site = {"spatial_mask_size": "4 2 2", "spatial_mask": ["1 0 1"]}
        shape = {"Smearing": GAUSSIAN, "Displacement": HOP}
        root = self.output(job(
            grid("everywhere", spin=-1, t_source=-1), grid("one", **site, **shape),
            diluted("noise", N=1, color_mask=1, spin_mask=2, t_source=2, **site, **shape),
            shell(version=3, quark_smear_lastP="false", Displacement=HOP), stored("one"),
            stored("noise"), stored("source", "LatticePropagator"), cfg_type="DISORDERED"))
        self.assertEqual(numbers(root, ".//source_corr")[:4], [4 * 16] * 4)
        self.assertClose(self.values("one"), self.column("source", 2, 1))
        self.assertEqual(self.values("noise"), self.values("one"))

    def column(self, name, source_spin, source_colour):
        matrices = self.values(name)
        return [matrices[144 * site + 9 * (4 * spin + source_spin) + 3 * colour + source_colour]
                for site, spin, colour in itertools.product(range(64), range(4), range(3))]

    def test_a_wave_on_a_boundary_is_its_wall_with_phases(self):
        ends = {"FermBC": "SCHROEDINGER_NONPERT_FERMBC", "SchrPhiMult": 1, "loop_extent": 1,
                "decay_dir": 3, "theta": "0 0 0"}
        place = {"FermionBC": ends, "direction": "PLUS", "t_source": 0}
        self.output(job(wall("wall", "SF_WALL_SOURCE", **place),
                        wall("wave", "SF_WAVE_SOURCE", mom="1 0 0 0", **place),
                        stored("wall", "LatticePropagator"), stored("wave", "LatticePropagator")))
        expected = [1j**(i // 144 % 4) * value for i, value in enumerate(self.values("wall"))]
        self.assertTrue(any(expected))
        self.assertClose(self.values("wave"), expected)

    def test_one_fermion_is_a_column_of_a_propagator(self):
        def solve(name, source_id):
            return propagator(name, source_id) | {"Name": "PROPAGATOR_FERM"}

        column = diluted("b", N=1, color_mask=1, spin_mask=2)
        self.output(job(column, solve("x", "b"), wall("source", "WALL_SOURCE"), propagator(),
                        stored("b"), stored("c", verb="READ", file="b"), solve("y", "c"),
                        stored("x"), stored("y"), stored("prop", "LatticePropagator")))
        self.assertClose(self.values("x"), self.column("prop", 2, 1))
        self.assertEqual(self.values("y"), self.values("x"))

    def test_input_in_any_encoding_and_layout(self):
        def results(document):
            (self.folder / "in.xml").write_bytes(document)
            self.succeeds(*RUN)
            root = ET.parse(self.folder / "out.xml").getroot()
            return (numbers(root, ".//source_corr"), numbers(root, ".//mesprop"),
                    root.findtext("Input/chroma/annotation"),
                    (self.folder / "three.dat").read_bytes())

        clean = text(full_job()).replace("<Cfg>", "<annotation>été</annotation><Cfg>")
        expected = results(clean.encode())
        self.assertEqual(struct.unpack_from(">3i", expected[-1]), (11, 0, 3))
        spaced = clean.replace(">", ">\n\t <!-- a note --> ").replace("1.5", "+15.0D-1")
        forms = {"CRLF": clean.replace("\n", "\r\n").encode(),
                 "CR": clean.replace("\n", "\r").encode(),
                 "one line": " ".join(clean.split()).encode(),
                 "comments": spaced.replace("\n\t <!-- a note --> été", "été").encode(),
                 **{name: clean.encode(name) for name in ("utf-8-sig", "utf-16", "utf-32")},
                 **{name: f'<?xml version="1.0" encoding="{name}"?>{clean}'.encode(name)
                    for name in ("ISO-8859-1", "windows-1252")}}
        for name, document in forms.items():
            with self.subTest(name):
                self.assertEqual(results(document), expected)

    def test_each_required_element_in_turn(self):
        whole = full_job()
        for index, original in enumerate(whole.iter()):
            for position, child in enumerate(original):
                if child.tag in OPTIONAL:
                    continue
                with self.subTest(f"{index}: {original.tag}/{child.tag}"):
                    root = copy.deepcopy(whole)
                    del list(root.iter())[index][position]
                    self.refused(root, f"<{child.tag}>")

    def test_bad_values(self):
        cases = {"t_source": 4, "coord": 4, "dir": 4, "N": 0, "mom": "1 0 0", "wvfIntPar": -1,
                 "wvf_param": "nan", "wvf_kind": "GAUSSIAN", "disp_dir": 4, "disp_length": 10**6,
                 "deriv_dir": 2, "n_smear": -1, "gamma": 16, "t_sink": 4, "sink_mom": "0 0",
                 "SeqSourceType": "NUCL", "k": 0, "name": "T", "gamma_insertion": -1,
                 "bar3ptfn_file": "in.xml", "seqprop_id": "prop"}
        for tag, value in cases.items():
            with self.subTest(tag):
                root = full_job()
                root.find(".//" + tag).text = str(value)
                self.refused(root, f"/{tag}: ")

    def test_quarks_that_do_not_fit(self):
        start = [source(), propagator()]
        late = [source("late", t_srce="0 0 0 3"), propagator("other", "late")]
        self.refused(job(*start, *sequential("NUCL_U_UNPOL")), "/prop_ids", "two ids")
        self.refused(job(*start, *sequential("pion", j_decay=0)), "j_decay")
        self.refused(job(*start, *late, *sequential("NUCL_U_UNPOL", ("prop", "other"))),
                     "source time")
        self.refused(job(*start, *sequential("pion"), sink(prop_id="seqprop")), "sequential")
        wave = source(version=1, SourceType="MOMENTUM_VOLUME_SOURCE", mom="0 0 0 0", av_mom="true")
        self.refused(job(wave, propagator(), sink(), spectrum()), "MESON_SPECTRUM")
        twice = [{"dir": 0, "coord": 1}, {"dir": 0, "coord": 2}]
        self.refused(job(wall("w", "PARTIAL_WALL_SOURCE", FixedDirs=twice)), "no site")


if __name__ == "__main__":
    unittest.main()
