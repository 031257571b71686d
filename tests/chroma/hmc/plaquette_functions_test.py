"""Gauge actions that are not linear in the plaquette, and the parts of an action in the log."""

import unittest
import xml.etree.ElementTree as ET

from chains import ChainTest, chain, change
from clover_variants_test import TWO, clover, determinant, leapfrog, solved
from command import FULL
from inputs import element, numbers

PLAQUETTES = 6 * 4 * 2 * 2 * 4


def glue(name, ends="PERIODIC", **couplings):
    return {"Name": "GAUGE_MONOMIAL", "GaugeAction": {
        "Name": name + "_GAUGEACT", "GaugeBC": {"Name": ends + "_GAUGEBC"}} | couplings}


def power(name, q, beta=0, gamma=1, **more):
    return glue(name, beta=beta, gamma=gamma, q=q, **more)


class PlaquetteFunctions(ChainTest):
    def log(self, *monomials, steps=1, start="DISORDERED"):
        self.run_chain("t_leapfrog", leapfrog(*monomials, steps=steps, start=start))
        return ET.parse(self.folder / "log.xml").getroot()

    def test_the_powers_expand_into_each_other(self):
        """With p = r + i j: Re (1 - p)^2 = (1 - r)^2 - j^2, and 1 - |p|^2 = 1 - r^2 - j^2."""
        log = self.log(glue("WILSON", beta=-1), glue("PLAQ_PLUS_TWO_PLAQ", beta_F=3, beta_A=-2),
                       power("CONSTRAINED_PLAQ", 2, beta=5), power("PLAQ_PLUS_PLAQ_POWER", 2),
                       glue("PLAQ_PLUS_ADJOINT", beta_F=2, beta_A=1),
                       power("PLAQ_PLUS_ADJ_POWER", 2))
        r, two, constrained, squared, adjoint, bare = (
            value / PLAQUETTES for value in numbers(log, "mesE[1]//S"))
        r2 = two + 3 * r
        self.assertAlmostEqual(r2, 1 / 18, delta=0.015)  # the mean over SU(3)
        self.assertAlmostEqual(constrained, 5 * (1 - r) + 1 - 2 * r + r2, 12)
        self.assertAlmostEqual(adjoint, 2 * (1 - r) + bare, 12)
        self.assertAlmostEqual(squared - (1 - 2 * r + r2), bare - (1 - r2), 12)

    def test_the_first_power_has_the_force_of_wilson_between_open_ends(self):
        first, second = (numbers(self.log(one), "DeltaE/*") for one in (
            glue("WILSON", "OPEN", beta=5), power("CONSTRAINED_PLAQ", 1, 2, 3, ends="OPEN")))
        for found, expected in zip(second, first, strict=True):
            self.assertAlmostEqual(found, expected, 9)

    def test_the_energy_violation_is_of_second_order(self):
        for name in ("PLAQ_PLUS_PLAQ_POWER", "PLAQ_PLUS_ADJ_POWER")[:2 if FULL else 1]:
            coarse, fine = (numbers(self.log(power(name, 6), steps=steps), "DeltaE/DeltaH")[0]
                            for steps in (64, 128))
            self.assertAlmostEqual(coarse / fine, 4, delta=0.05)

    def test_faults_are_placed(self):
        for monomial, words in [(power("PLAQ_PLUS_ADJ_POWER", 3), "even"),
                                (power("CONSTRAINED_PLAQ", 0), "/q"),
                                (glue("WILSON", beta=5, beta_A=1), "/beta_A")]:
            self.save(leapfrog(monomial))
            self.fails(self.command("t_leapfrog")[1:], words)
        root = chain("purgaug")
        root.find(".//GaugeAction").extend([element("gamma", 1), element("q", 2)])
        change(root.find(".//GaugeAction"), Name="CONSTRAINED_PLAQ_GAUGEACT")
        root.find(".//GaugeBC/Name").text = "PERIODIC_GAUGEBC"
        self.save(root)
        self.fails(self.command("purgaug")[1:], "latjit hmc")

    def test_the_parts_of_two_flavours_are_those_of_two_monomials(self):
        whole = self.log({"Name": "TWO_FLAVOR_EOPREC_LOGDET_FERM_MONOMIAL"} | solved(clover()))
        split = self.log(determinant("EVEN_EVEN", clover(), 2),
                         {"Name": TWO.format("EOPREC")} | solved(clover()))
        mean = PLAQUETTES  # 12 for each odd site
        for when in ("mesE[1]//", "mesE[2]//"):
            even, odd = numbers(split, when + "S")
            self.assertAlmostEqual(numbers(whole, when + "S_ee")[0], even, 7)
            self.assertAlmostEqual(numbers(whole, when + "S_oo")[0], odd + mean, 7)


if __name__ == "__main__":
    unittest.main()
