"""Staggered monomials in the input of `latjit hmc`."""

import unittest
import xml.etree.ElementTree as ET

from chains import CHECKOUT, ChainTest, add, change, remove, results
from command import FULL
from launch import RUNNERS

EXAMPLE = CHECKOUT / "examples" / "hisq_rhmc.ini.xml"
MONOMIAL = "HMCTrj/Monomials/elem"


def example(**texts):
    return change(ET.parse(EXAMPLE).getroot(), **dict(
        nrow="4 4 4 8", NWarmUpUpdates=1, NProductionUpdates=1, SaveInterval=1, tau0=0.1,
        n_steps=1) | texts)


class StaggeredInputTest(ChainTest):
    def test_the_example_passes_the_check(self):
        self.succeeds("hmc", "-i", str(EXAMPLE), "--check")

    def test_a_restart_has_the_bits_of_an_unbroken_run(self):
        self.run_chain("hmc", example())
        links = self.folder / "hisq_cfg_2.lime"
        expected = links.read_bytes(), results(self.folder / "out.xml")[2]
        links.unlink()
        if FULL and RUNNERS["openmpi"]:
            self.run_on_two("hmc", "hisq_restart_1.xml")
        else:
            self.succeeds(*self.command("hmc", "hisq_restart_1.xml")[1:])
        self.assertEqual((links.read_bytes(), results(self.folder / "out.xml")[2]), expected)

    def test_faults_are_placed(self):
        action = MONOMIAL + "/FermionAction"
        cases = [
            (example(nrow="4 4 4 5"), "FermionAction", "even extents"),
            (example(FermAct="KLEIN_GORDON"), "FermAct", "NAIVE_STAGGERED"),
            (example(FermAct="ASQTAD"), "FermionAction", "u0"),
            (add(example(), action, "<u0>0.9</u0>"), "u0", "only ASQTAD"),
            (example(Mass=0), "Mass"),
            (example(num_flavors=5), "num_flavors"),
            (example(PrecMass=0.01), "PrecMass", "a mass above"),
            (remove(example(), MONOMIAL + "/Determinants"), "Determinants"),
            (add(example(), action, "<boundary>1 1 1 0</boundary>"), "boundary", "1 or -1"),
            (add(example(), action, "<Mass>0.1</Mass>"), "FermionAction/Mass"),
            (add(example(FermAct="NAIVE_STAGGERED"), action, "<epsilon>-0.1</epsilon>"), "Naik"),
            (add(example(), MONOMIAL, "<ForceApprox><MaxError>0</MaxError></ForceApprox>"),
             "MaxError"),
        ]
        for root, *fragments in cases:
            with self.subTest(fragments[0]):
                self.save(root)
                self.fails(self.command("hmc")[1:], "in.xml:", *fragments)


if __name__ == "__main__":
    unittest.main()
