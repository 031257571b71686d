"""BUILDING_BLOCKS, NPR and NPR_VERTEX: what their files hold, and bad input."""

import struct
import unittest
import xml.etree.ElementTree as ET
import zlib

from command import LATJIT, SHARED, needs_hdf5, needs_shared
from inputs import (GAUGE, RUN, ChromaTest, action, job, measurement, numbers, propagator, sink,
                    source)
from launch import mpirun
from quark_test import loop_back, sequential, three_point

TIMES, SOURCE_TIME = 4, 1
MOMENTA = "_qz%c%1d_qy%c%1d_qx%c%1d"
AT_REST = "_qz+0_qy+0_qx+0"
WAVE = source(version=1, SourceType="MOMENTUM_VOLUME_SOURCE", mom="1 0 0 -1", av_mom="false",
              t_srce="0 0 0 0")
PERIODIC = propagator(FermionAction=action(boundary="1 1 1 1"))


def quarks(**changes):
    return [source(t_srce=f"1 0 1 {SOURCE_TIME}"), propagator(), *sequential("pion", **changes)]


def blocks(name, backward=(), **changes):
    param = {"version": 5, "use_sink_offset": "false", "canonical": "false", "links_max": 1,
             "mom2_max": 0, "time_reverse": "false", "translate": "true"}
    one = {"BkwdPropId": "seqprop", "BkwdPropG5Format": "G5_B_G5", "GammaInsertion": 0,
           "Flavor": "D", "BBFileNamePattern": name + MOMENTA}
    return {"Name": "BUILDING_BLOCKS", "Param": param | changes,
            "BuildingBlocks": {"OutFileName": "log.txt", "GaugeId": GAUGE, "FrwdPropId": "prop",
                               "BkwdProps": [one | dict(backward)]}}


def npr(**changes):
    return measurement("NPR", None, prop_id="prop") | {"max_mom2": 2, "filename": "npr"} | changes


def vertex(**changes):
    param = {"version": 1, "links_max": 1, "file_name": "vertex"}
    return measurement("NPR_VERTEX", param | changes, prop_id="prop")


def complexes(reals):
    return [complex(*pair) for pair in zip(reals[::2], reals[1::2])]


class Words:
    def __init__(self, data):
        self.data, self.at = data, 0

    def take(self, layout):
        values = struct.unpack_from(">" + layout, self.data, self.at)
        self.at += struct.calcsize(">" + layout)
        return values


def lime_values(data):
    """The XML and the numbers of each record."""
    words, found = Words(data), {"scidac-record-xml": [], "scidac-binary-data": []}
    while words.at < len(data):
        length, kind = words.take("8xQ128s")
        found.get(kind.rstrip(b"\0").decode(), []).extend(words.take(f"{length}s{-length % 8}x"))
    return [(ET.fromstring(xml.rstrip(b"\0")), complexes(struct.unpack(">288d", values)))
            for xml, values in zip(*found.values(), strict=True)]


class LinkPathTest(ChromaTest):
    def assertClose(self, found, expected, tolerance=1e-6):
        self.assertGreater(max(map(abs, expected)), 0)
        for have, want in zip(found, expected, strict=True):
            self.assertLessEqual(abs(have - want), tolerance * max(map(abs, expected)))

    def read_blocks(self, name):
        """The footer, and the correlators by path, gamma matrix and momentum."""
        data = (self.folder / name).read_bytes()
        *footer, checksum, kind, version = struct.unpack(">2h64s14hI2h", data[-104:])
        self.assertEqual((checksum, kind, version), (zlib.crc32(data[:-8]), 0, 3))
        last_time, _, paths, momenta = footer[-7:-3]
        words, values = Words(data), {}
        for _ in range(paths):
            path = words.take(f"{words.take('h')[0]}h")
            for n in range(16 * momenta):
                key = path, n // momenta, words.take("3h")
                values[key] = complexes(words.take(f"{2 * (last_time + 1)}f"))
        self.assertEqual(words.at, len(data) - 104)
        return footer, values

    def read_currents(self):
        """Those of BAR3PTFN, by gamma matrix and momentum: the local and the point-split ones."""
        words = Words((self.folder / "three.dat").read_bytes().partition(b"pion\n")[2][36:])
        currents = {}
        for _ in range(16):
            n, momenta = words.take("2i")
            for _ in range(momenta):
                key = n, words.take("8x3i")
                currents[key] = [complexes(words.take(f"{2 * words.take('i')[0]}f"))
                                 for _ in range(2)]
        return currents

    def test_blocks_add_up_to_the_currents_of_bar3ptfn(self):
        moving = three_point()
        moving["Param"]["mom2_max"] = 1
        moving["NamedObject"]["seqprops"][0]["gamma_insertion"] = 15
        self.output(job(*quarks(sink_mom="1 0 0"), moving,
                        blocks("b", {"GammaInsertion": 15}, use_sink_offset="true", mom2_max=1)))
        self.assertEqual(self.result.stderr, "")
        files = [self.read_blocks(path.name) for path in self.folder.glob("b_*")]
        self.assertEqual(len(files), 7)
        self.assertEqual(files[0][0], [1, 0, b"pion".ljust(64, b"\0"), 15, 4, 2, 2, 4, 3, 0, 3,
                                       1, 9, 1, 1, 0, 0])
        self.assertIn(((), 0, (1, -1, 0)), self.read_blocks("b_qz+0_qy-1_qx+1")[1])
        found = {key: values for _, part in files for key, values in part.items()}
        currents = self.read_currents()
        self.assertClose([x for n, q in currents for x in found[(), n, q]],
                         [x for local, _ in currents.values() for x in local])
        # The step forward ends one site later, which in x is a quarter turn for each unit of q.
        for mu, q in (3, (0, 0, 0)), (3, (1, 0, 1)), (0, (1, 0, 0)):
            ahead, behind = ([found[(step,), n, q] for n in (0, 1 << mu)] for step in (mu, mu + 4))
            later, phase = (1, 1) if mu == 3 else (0, (-1j)**q[0])
            split = [phase * sum(part[(t + later) % TIMES] for part in ahead) / 2
                     - (behind[0][t] - behind[1][t]) / 2 for t in range(TIMES)]
            self.assertClose(split, currents[1 << mu, q][1], 1e-5)
        self.assertIn("b_qz+0_qy+0_qx+2\n", (self.folder / "log.txt").read_text())

    def test_noisy_blocks_obey_the_dirac_equation(self):
        """With M F = S, the terms of M between S and F add up to the norm of the noise S."""
        noise = source(version=1, SourceType="RAND_Z2_WALL_SOURCE", t_srce=None, t_source=3,
                       ran_seed={"Seed": [1, 2, 3, 4]})
        step = blocks("loop", translate=None) | {"Name": "NOISY_BUILDING_BLOCKS"}
        del step["BuildingBlocks"]["BkwdProps"]
        step["BuildingBlocks"] |= {"NoisySrcId": "source", "NoisySrcG5Format": "G5_B_G5",
                                   "GammaInsertion": 0, "Flavor": "S",
                                   "BBFileNamePattern": "loop" + MOMENTA}
        self.output(job(noise, propagator(), step))
        self.assertEqual(self.result.stderr, "")
        footer, found = self.read_blocks("loop" + AT_REST)
        self.assertEqual(footer[2].rstrip(b"\0"), b"RAND_Z2_WALL_SOURCE")
        terms = [(4.5, (), 0)] + [term for mu in range(4) for term in (
            (-0.5, (mu,), 0), (-0.5, (mu,), 1 << mu),
            (-0.5, (mu + 4,), 0), (0.5, (mu + 4,), 1 << mu))]
        self.assertClose([sum(c * found[path, n, (0, 0, 0)][t] for c, path, n in terms)
                          for t in range(TIMES)], [0, 0, 0, 12 * 16])

    def test_times_classes_of_momenta_and_old_versions(self):
        old = dict.fromkeys(("use_sink_offset", "canonical", "time_reverse", "translate"))
        state = {"Name": "SIMPLE_FERM_STATE", "boundary": "1 1 1 -1"}
        periodic = {"Name": "PERIODIC_FERM_STATE"}
        self.output(job(*quarks(), blocks("shifted", mom2_max=1),
                        blocks("plain", version=1, **old),
                        blocks("stated", translate="false", FermState=state),
                        blocks("bare", translate="false", FermState=periodic),
                        blocks("both", time_reverse="true"),
                        blocks("mirrored", time_reverse="true", translate="false"),
                        blocks("left", {"BkwdPropG5Format": "B_G5"}),
                        blocks("class", canonical="true", mom2_max=1)))
        self.assertEqual(self.result.stderr.count("cross the boundary"), 1)
        shifted, plain, stated, bare, both, mirrored, left = (
            self.read_blocks(name + AT_REST)[1]
            for name in ("shifted", "plain", "stated", "bare", "both", "mirrored", "left"))
        self.assertEqual(stated, plain)
        times = range(TIMES)
        for (path, n, q), values in shifted.items():
            self.assertEqual(plain[path, n, q], [values[t - SOURCE_TIME] for t in times])
            crossing = {(3,): 0, (7,): TIMES - 1}.get(path)
            self.assertEqual(bare[path, n, q], [-x if t == crossing else x
                                                for t, x in enumerate(plain[path, n, q])])
            turned = tuple({3: 7, 7: 3}.get(step, step) for step in path), n, q
            sign = -1 if n < 8 else 1
            self.assertEqual(both[turned], [sign * values[-t] for t in times])
            self.assertEqual(mirrored[turned], [sign * values[SOURCE_TIME - t] for t in times])
        self.assertClose(left[(), 15, (0, 0, 0)], shifted[(), 0, (0, 0, 0)])

        self.assertEqual(len(list(self.folder.glob("class*"))), 2)
        together = self.read_blocks("class_qz+0_qy+0_qx+1")[1]
        self.assertEqual([q for path, n, q in together if (path, n) == ((), 0)],
                         [(0, 0, -1), (0, -1, 0), (-1, 0, 0), (1, 0, 0), (0, 1, 0), (0, 0, 1)])
        self.assertLessEqual(self.read_blocks("shifted_qz+0_qy+0_qx-1")[1].items(),
                             together.items())

    def test_a_meson_with_derivatives_loops_back(self):
        steps = sequential("a0-rhoxNABLA_E", deriv_dir=1, deriv_length=1, sink_mom="1 0 0")
        root = self.output(job(source(), propagator(), sink(), *steps, loop_back(gamma=1)))
        self.assertClose(complexes(numbers(root, ".//source_value")),
                         complexes(numbers(root, ".//twopt_sink")), 1e-7)

    def test_the_files_of_npr(self):
        root = self.output(job(WAVE, PERIODIC, npr(), npr(output_type="XML", filename=None),
                               vertex()))
        self.assertEqual(self.result.stderr, "")
        transforms = lime_values((self.folder / "npr").read_bytes())
        self.assertEqual([record.findtext("mom") for record, _ in transforms],
                         [mom.text for mom in root.iterfind(".//FT_prop//mom")])
        self.assertEqual([x for _, values in transforms for x in values],
                         complexes(numbers(root, ".//FT_prop/prop")))

        (record, mean), *vertices = lime_values((self.folder / "vertex").read_bytes())
        self.assertEqual(record.findtext("mom"), "1 0 0 -1")
        opposite, = (values for xml, values in transforms if xml.findtext("mom") == "-1 0 0 1")
        self.assertClose([64 * x for x in mean], opposite, 1e-14)
        self.assertEqual([(xml.findtext("linkDirs"), xml.findtext("gamma")) for xml, _ in vertices],
                         [(path, str(n)) for path in ("", *"01234567") for n in range(16)])
        # tr[g5 V] of the pseudoscalar vertex is the mean of |S|^2.
        traced = sum(sign * vertices[15][1][45 * spin + 4 * colour]
                     for spin, sign in enumerate((1, 1, -1, -1)) for colour in range(3))
        self.assertClose([64 * traced], [sum(numbers(root, ".//PropCheck"))], 1e-13)

    def test_two_ranks_write_the_same_bytes(self):
        self.output(job(*quarks(), blocks("b", links_max=2), npr(), nrow="4 2 2 8"))
        names = "b" + AT_REST, "npr"
        alone = [(self.folder / name).read_bytes() for name in names]
        for name in names:
            (self.folder / name).unlink()
        result = mpirun(2, LATJIT, *RUN, cwd=self.folder)
        self.assertEqual(result.returncode, 0, result.stderr)
        self.assertTrue([(self.folder / name).read_bytes() for name in names] == alone)
        self.assertEqual(result.stderr.count("periodic quarks"), 1)

    @needs_hdf5
    def test_hdf5_gets_the_numbers_of_the_files(self):
        self.write(job(*quarks(), blocks("b"), npr(output_type="XML")))
        self.succeeds(*RUN, "--hdf5", "out.h5")
        data = (self.folder / "out.h5").read_bytes()
        self.assertTrue(b"blocks_0_8" in data and b"transform" in data)

    @needs_shared
    def test_the_input_of_a_working_group(self):
        self.succeeds("chroma", "-i", str(SHARED / "inputs/building_blocks.xml"), "-o", "out.xml")
        self.assertEqual(len(self.read_blocks(f"u{AT_REST}.bb")[1]), 9 * 16)

    def test_faults_are_placed(self):
        def pattern(text, **changes):
            return [*quarks(), blocks("", {"BBFileNamePattern": text}, **changes)]

        along_x = [source(j_decay=0), propagator(), *sequential("pion", j_decay=0)]
        cases = [
            ([*quarks(), blocks("b", links_max=6)], "links_max"),
            ([*quarks(), blocks("b", version=4)], "translate", "<version> 5"),
            ([*quarks(), blocks("b", {"Flavor": "X"})], "Flavor"),
            ([*quarks(), blocks("b", {"BkwdPropG5Format": "G5BG5"})], "G5_B_G5"),
            ([*quarks(), blocks("b", {"GammaInsertion": 16})], "GammaInsertion"),
            ([*quarks(), blocks("b", {"BkwdPropId": "prop"})], "a sequential propagator"),
            ([*quarks(sink_mom="40000 0 0"), blocks("b")], "sink_mom"),
            ([*quarks(), blocks("b"), blocks("b")], "a name of its own"),
            ([*along_x, blocks("b", time_reverse="true")], "time_reverse", "j_decay 3"),
            (pattern("b%s"), "BBFileNamePattern", "%c and %d"),
            (pattern("b%"), "BBFileNamePattern", "%c and %d"),
            (pattern(MOMENTA + "%c"), "BBFileNamePattern", "%c and %d"),
            (pattern("b%c%d", mom2_max=1), "BBFileNamePattern", "a name of its own"),
            (pattern("absent/b"), "BBFileNamePattern", "absent"),
            (pattern("log.txt"), "OutFileName", "a name of its own"),
            ([source(), propagator(), *sequential("a0-b1xD_E", deriv_dir=2, deriv_length=1)],
             "deriv_dir"),
            ([*along_x[:2], *sequential("a0-b1xD_A2", j_decay=0, deriv_length=1)], "j_decay"),
            ([WAVE, PERIODIC, npr(output_type="TEXT")], "output_type", "LIME"),
            ([WAVE, PERIODIC, npr(filename=None)], "filename"),
            ([WAVE, PERIODIC, npr(max_mom2=-1)], "max_mom2"),
            ([source(), PERIODIC, vertex()], "prop_id", "MOMENTUM_VOLUME_SOURCE"),
        ]
        for steps, *fragments in cases:
            with self.subTest(fragments):
                self.write(job(*steps))
                self.fails((*RUN, "--check"), "in.xml:", *fragments)


if __name__ == "__main__":
    unittest.main()
