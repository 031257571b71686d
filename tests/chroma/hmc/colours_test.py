"""<Nc> in `purgaug`, `hmc` and `chroma`."""

import json
import unittest
import xml.etree.ElementTree as ET

from chains import ChainTest, add, chain, results, with_quarks
from command import LATJIT, only_in_full
from inputs import (RUN, ChromaTest, action, cg, job, measurement, numbers, plaquette, propagator,
                    sink, source, spectrum)
from launch import mpirun

LINKS = "Multi1dLatticeColorMatrix"


def coloured(root, colours):
    return add(root, ".//nrow/..", f"<Nc>{colours}</Nc>")


def transfer(verb, name, kind, file="file"):
    return {"Name": f"{verb}_NAMED_OBJECT", "File": {"file_name": file},
            "NamedObject": {"object_id": name, "object_type": kind}}


def staggered(step):
    return step | {"Name": step["Name"] + "_STAG"}


class ChainsTest(ChainTest):
    def assert_restarts_on_two_ranks(self, program, root, restart, links):
        self.run_chain(program, root)
        whole = results(self.folder / "out.xml")
        last = (self.folder / links).read_bytes()
        (self.folder / links).unlink()
        self.run_on_two(program, restart)
        self.assertEqual(results(self.folder / "out.xml"), {n: whole[n] for n in (3, 4)})
        self.assertEqual((self.folder / links).read_bytes(), last)

    def test_a_heat_bath_restarts_with_the_same_bits_and_its_files_state_the_group(self):
        self.assert_restarts_on_two_ranks("purgaug", coloured(chain("purgaug", beta=2.3), 2),
                                          "run.ini.xml1", "run.lime2")
        info = json.loads(self.succeeds("gauge", "info", "--json", "run.lime2").stdout)
        self.assertEqual(info["colours"], 2)
        last = dict(results(self.folder / "out.xml")[4])
        self.assertAlmostEqual(info["plaquette"], float(last["w_plaq"]), delta=1e-14)
        self.fails(("gauge", "convert", "run.lime2", "new", "--format", "milc"), "MILC",
                   "only for three")

    @only_in_full
    def test_hmc_with_quarks_restarts_with_the_same_bits(self):
        for colours in (2, 4):
            root = coloured(with_quarks(chain("hmc", n_steps=4)), colours)
            self.assert_restarts_on_two_ranks("hmc", root, "run_restart_2.xml", "run_cfg_4.lime")
            self.clear()

    def test_check_refuses_impossible_groups(self):
        check = (*self.command("hmc")[1:], "--check")
        for root, fragment in [
                (coloured(chain("hmc"), 1), "Nc"),
                (add(chain("hmc"), ".//GaugeAction", "<Nc>2</Nc>"), "beside <nrow>"),
                (add(chain("hmc"), "HMCTrj", "<NC>2</NC>"), "Nc")]:
            self.save(root)
            self.fails(check, fragment)
        root = add(coloured(chain("hmc"), 4), ".//GaugeAction", "<u0>0.9</u0>")
        root.find(".//GaugeAction/Name").text = "LW_1LOOP_GAUGEACT"
        self.save(root)
        self.fails(check, "LW_1LOOP_GAUGEACT is only for three colours", "SU(4)")


class MeasurementsTest(ChromaTest):
    def assert_free_quarks_count_the_colours(self, colours):
        steps = (source(), propagator(), sink(), spectrum(CurrentP="true"),
                 sink("wall", version=1, SinkType="WALL_SINK"), spectrum("wall", "wall"))
        three = self.output(job(*steps, cfg_type="UNIT"))
        other = self.output(coloured(job(*steps, cfg_type="UNIT"), colours))
        self.assertEqual(len(other.findall(".//Qprop")), 4 * colours)
        for path in (".//prop_corr", ".//mesprop", ".//vector_current"):
            self.assertTrue(numbers(three, path))
            for found, expected in zip(numbers(other, path), numbers(three, path), strict=True):
                self.assertAlmostEqual(found, expected * colours / 3,
                                       delta=1e-11 * max(1, abs(expected)))

    def test_free_mesons_of_two_colours(self):
        self.assert_free_quarks_count_the_colours(2)

    @only_in_full
    def test_free_mesons_of_four_colours(self):
        self.assert_free_quarks_count_the_colours(4)

    def test_objects_pass_through_files_of_their_own_group(self):
        first = self.output(coloured(job(
            plaquette(), source(), propagator(), sink(), spectrum(),
            transfer("QIO_WRITE", "default_gauge_field", LINKS, "links"),
            transfer("QIO_WRITE", "prop", "LatticePropagator")), 2))
        again = job(plaquette(), transfer("QIO_READ", "prop", "LatticePropagator"), sink(),
                    spectrum(), cfg_type="SCIDAC", cfg_file="links")
        self.write(again)
        self.fails((*RUN, "--check"), "SU(3) was asked for, but the file holds SU(2)")
        second = self.output(coloured(again, 2))
        for path in (".//Plaquette/w_plaq", ".//mesprop"):
            self.assertEqual(numbers(second, path), numbers(first, path))

    @only_in_full
    def test_measurements_have_the_same_bits_on_two_ranks(self):
        gaussian = {"wvf_kind": "GAUGE_INV_GAUSSIAN", "wvf_param": 1, "wvfIntPar": 2,
                    "no_smear_dir": 3}
        flow = {"Name": "WILSON_FLOW",
                "Param": {"version": 1, "wtime": 0.1, "nstep": 2, "t_dir": 3},
                "NamedObject": {"gauge_in": "default_gauge_field", "gauge_out": "flowed"}}
        naive = {"FermAct": "NAIVE_STAGGERED", "Mass": 0.25, "boundary": "1 1 1 -1"}
        steps = (flow, source(SourceType="SHELL_SOURCE", SmearingParam=gaussian),
                 propagator(FermionAction=action(FermAct="CLOVER", clovCoeff=1)), sink(),
                 spectrum(), staggered(source("s")),
                 staggered(propagator("p", "s", FermionAction=naive)))
        for colours in (2, 4):
            alone = self.output(coloured(job(*steps, cfg_type="DISORDERED"), colours))
            result = mpirun(2, LATJIT, *RUN, cwd=self.folder)
            self.assertEqual(result.returncode, 0, result.stderr)
            split = ET.parse(self.folder / "out.xml").getroot()
            for path in (".//wflow_gactij", ".//prop_corr", ".//mesprop"):
                self.assertTrue(numbers(alone, path))
                self.assertEqual(numbers(split, path), numbers(alone, path))

    def test_check_refuses_by_name_what_is_only_for_three_colours(self):
        quda = {"invType": "QUDA_WILSON_INVERTER", "RsdTarget": 1e-8, "MaxIter": 100,
                "SolverType": "CG", "CudaReconstruct": "RECONS_8"}
        hisq = {"FermAct": "HISQ", "Mass": 0.1}
        for name, steps in {
                "a baryon": (source(), propagator(), sink(), spectrum(BaryonP="true")),
                "RECONS_8": (source(), propagator(InvertParam=quda)),
                "HISQ": (staggered(source()),
                         staggered(propagator(FermionAction=hisq, InvertParam=cg()))),
                "SEQSOURCE": (measurement("SEQSOURCE", {}),),
                "NERSC_WRITE_NAMED_OBJECT": (transfer("NERSC_WRITE", "default_gauge_field", None),),
        }.items():
            with self.subTest(name):
                self.write(coloured(job(*steps), 2))
                self.fails((*RUN, "--check"), f"{name} is only for three colours", "SU(2)")


if __name__ == "__main__":
    unittest.main()
