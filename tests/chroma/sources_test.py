"""--sources: each source has the numbers of a plain run, and shared work is done once."""

import itertools
import json
import os
import unittest
import xml.etree.ElementTree as ET
from unittest import mock

from ensembles import OUTPUT, EnsembleTest, seed
from inputs import (RUN, action, erase, job, measurement, numbers, plaquette, propagator, sink,
                    source, spectrum)

SMEAR = measurement("LINK_SMEAR", {"LinkSmearingType": "STOUT_SMEAR", "version": 2,
                                   "link_smear_fact": 0.1, "link_smear_num": 1, "no_smear_dir": 4},
                    linksmear_id="smooth")


def on_smooth(entry):
    return entry | {"NamedObject": entry["NamedObject"] | {"gauge_id": "smooth"}}


def places(root):
    return [tuple(map(int, node.text.split()))
            for node in root.findall("InlineObservables/elem/make_source/Input//t_srce")]


class Sources(EnsembleTest):
    def repeated(self, root, count):
        self.write(root)
        self.succeeds(*RUN, "--sources", str(count))
        return ET.parse(self.folder / "out.xml").getroot()

    def test_each_source_is_a_plain_run_and_the_links_are_smeared_once(self):
        def spectrum_from(site):
            return job(plaquette(), SMEAR, source(t_srce=site), on_smooth(propagator()),
                       erase("smooth"), erase("source"), sink(), spectrum(), nrow="4 4 4 8")

        found = self.repeated(spectrum_from("0 0 0 0"), 4)
        tags = [group.tag for group in found.findall("InlineObservables/elem/*")]
        self.assertEqual([tags.count(tag) for tag in ("Plaquette", "linksmear", "hadspec")],
                         [1, 1, 4])
        sites = places(found)
        self.assertEqual(sorted((site[3] - sites[0][3]) % 8 for site in sites), [0, 2, 4, 6])
        for a, b in itertools.combinations(sites, 2):
            steps = [min((x - y) % n, (y - x) % n) for x, y, n in zip(a, b, (4, 4, 4, 8))]
            self.assertGreaterEqual(sum(step ** 2 for step in steps), 16)
        for site, hadrons in zip(sites, found.iter("hadspec")):
            alone = self.output(spectrum_from(" ".join(map(str, site))))
            self.assertEqual(numbers(hadrons, ".//mesprop"), numbers(alone, ".//mesprop"))

    def test_places_differ_between_configurations_but_not_between_ends(self):
        configs = self.make_configs(3)
        self.write(job(source(), propagator(FermionAction=action(boundary="1 1 1 0"))))
        self.succeeds("chroma", *OUTPUT, "--sources", "2", "--configs", *configs)
        sites = [tuple(places(self.output_of(f"cfg_{i}"))) for i in (10, 20, 30)]
        self.assertGreater(len(set(sites)), 1)
        self.assertEqual({site[3] for pair in sites for site in pair}, {2})

    def test_walls_noise_and_sequential_sinks_move_too(self):
        wall = source(version=1, SourceType="RAND_Z2_WALL_SOURCE", t_srce=None, t_source=1,
                      ran_seed=seed(5))
        param = {"version": 2, "SeqSource": {"version": 1, "SeqSourceType": "pion", "j_decay": 3,
                                             "t_sink": 3, "sink_mom": "0 0 0"}}
        sequential = measurement("SEQSOURCE", param, prop_ids=["prop"], seqsource_id="seq")
        found = self.repeated(job(wall, propagator(), sequential | {"PropSink": sink()["Param"]}),
                              2)
        starts = numbers(found, "InlineObservables/elem/make_source/Input/Param/t_source")
        ends = numbers(found, "InlineObservables/elem/seqsource/Input//t_sink")
        self.assertEqual((starts[1] - starts[0]) % 4, 2)
        self.assertEqual([(end - start) % 4 for start, end in zip(starts, ends)], [2, 2])
        seeds = numbers(found, "InlineObservables/elem/make_source/Input//ran_seed")
        self.assertNotEqual(seeds[:4], seeds[4:])

    def test_multigrid_is_set_up_once(self):
        def launches(count, **more):
            solver = {"invType": "QUDA_MULTIGRID_WILSON_INVERTER", "RsdTarget": 1e-8,
                      "MaxIter": 100, **more}
            last = [erase("basis") | {"Name": "ERASE_QUDA_MULTIGRID_SUBSPACE"}] * len(more)
            self.write(job(source(), propagator(InvertParam=solver), *last, nrow="4 4 4 8"))
            with mock.patch.dict(os.environ, LATJIT_PROFILE="profile.json"):
                self.succeeds(*RUN, "--sources", str(count))
            kernels = json.loads((self.folder / "profile.json").read_text())["kernels"]
            return sum(kernel["calls"] for kernel in kernels)

        for more in ({}, {"SubspaceID": "basis"}):
            one, two = launches(1, **more), launches(2, **more)
            self.assertLess(two - one, one / 2)

    def test_files_need_the_number_of_the_source(self):
        def save(name):
            return {"Name": "QIO_WRITE_NAMED_OBJECT", "File": {"file_name": name},
                    "NamedObject": {"object_id": "source", "object_type": "LatticePropagator"}}

        for root, fragment in ((job(source(), save("s.lime")), "{source}"),
                               (job(source() | {"xml_file": "s.xml"}), "{source}"),
                               (job(plaquette()), "has none"),
                               (job(source(t_srce="9 0 0 0")), "from 0 to 3")):
            self.write(root)
            self.fails((*RUN, "--sources", "2"), fragment)
        self.write(job(source()))
        self.fails((*RUN, "--sources", "65"), "no 65 places")
        self.repeated(job(source(), save("s{source}.lime")), 2)
        self.assertEqual(len(list(self.folder.glob("s[01].lime"))), 2)


if __name__ == "__main__":
    unittest.main()
