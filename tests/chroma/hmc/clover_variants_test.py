"""Twisted, symmetric and exponential clover quarks, and HEX links, in Chroma's inputs."""

import math
import unittest
import xml.etree.ElementTree as ET

from chains import ChainTest
from command import FULL
from inputs import RUN, ChromaTest, action, cg, element, job, numbers, propagator, source
from launch import RUNNERS

TWO = "TWO_FLAVOR_{}_CONSTDET_FERM_MONOMIAL"
RATIO = "TWO_FLAVOR_{}_CONSTDET_RATIO_CONV_CONV_FERM_MONOMIAL"
RATIOS = "TWO_FLAVOR_{}_CONSTDET_RATIO_CONV_CONV_MULTIHASEN_FERM_MONOMIAL"
CANCEL = "TWO_FLAVOR_{}_CONSTDET_MULTIHASEN_CANCEL_FERM_MONOMIAL"
HEX = {"Name": "HEX_FERM_STATE", "n_smear": 1, "boundary": "1 1 1 -1"}


def clover(name="CLOVER", **changes):
    return action(FermAct=name, clovCoeff=1.2) | changes


def doublet(**changes):
    return clover("TWISTED_CLOVER_DOUBLET", MuBar=0.3, EpsilonBar=0.2) | changes


def solved(quarks):
    return {"FermionAction": quarks, "InvertParam": cg()}


def ratios(form, quarks, shifts):
    return {"Name": RATIOS.format(form), "Action": solved(quarks),
            "NumofHasenTerms": len(shifts.split()) - 1, "ShiftedMass": shifts}


def cancel(form, quarks, shift):
    return {"Name": CANCEL.format(form), "ShiftedMass": shift} | solved(quarks)


def determinant(sites, quarks, flavours):
    return {"Name": f"N_FLAVOR_LOGDET_{sites}_FERM_MONOMIAL", "FermionAction": quarks,
            "num_flavors": flavours}


def rational(quarks):
    def part(root):
        return {"InvertParam": cg(), "RationalApprox": {
            "ratApproxType": "REMEZ", "lowerMin": 0.1, "upperMax": 80, "numPower": -1,
            "denPower": root, "degree": 10}}
    return {"Name": "ONE_FLAVOR_EOPREC_CONSTDET_FERM_RAT_MONOMIAL", "num_pf": 1,
            "Action": {"FermionAction": quarks, "ActionApprox": part(4), "ForceApprox": part(2)}}


def leapfrog(*monomials, steps=4, start="WEAK_FIELD"):
    ids = [f"term{i}" for i in range(len(monomials))]
    return element("LeapfrogTest", {
        "nrow": "4 2 2 4", "GaugeStartup": {"cfg_type": start},
        "Monomials": [one | {"NamedObject": {"monomial_id": name}}
                      for one, name in zip(monomials, ids)],
        "Hamiltonian": {"monomial_ids": ids},
        "MDIntegrator": {"tau0": 0.1, "Integrator": {
            "Name": "LCM_STS_LEAPFROG", "n_steps": steps, "monomial_ids": ids}}})


class PropagatorTest(ChromaTest):
    def correlator(self, quarks):
        return numbers(self.output(job(source(), propagator(FermionAction=quarks))), ".//prop_corr")

    def assertSame(self, first, second):
        for a, b in zip(self.correlator(first), self.correlator(second), strict=True):
            self.assertAlmostEqual(a / b, 1, delta=1e-9)

    def test_twisted_clover_quarks_without_their_term_are_parwilson(self):
        self.assertSame(clover("TWISTED_CLOVER", clovCoeff=0, Mu=0.2),
                        action(FermAct="UNPRECONDITIONED_PARWILSON", H=0.2))

    @unittest.skipUnless(FULL, "it needs LATJIT_FULL_TESTS")
    def test_all_forms_give_one_propagator(self):
        for name, more in (("CLOVER", {}), ("EXP_CLOVER", {}), ("TWISTED_CLOVER", {"Mu": 0.2})):
            for prefix in ("SEOPREC_", "UNPRECONDITIONED_"):
                with self.subTest(prefix + name):
                    self.assertSame(clover(name, **more), clover(prefix + name, **more))

    def test_faults_are_placed(self):
        for quarks, *fragments in [
                (action(FermAct="PARWILSON"), "<H>"),
                (clover("TWISTED_CLOVER"), "<Mu>"),
                (clover(Mu=0.1), "/Mu", "not applied"),
                (clover("UNPRECONDITIONED_CLOVER", TwistedM=0.1), "/TwistedM"),
                (clover("SEOPREC_CLOVER", TwistedM=0.1), "/TwistedM"),
                (clover("EXP_CLOVER", Mass=-4), "FermionAction", "a mass above -4"),
                (doublet(), "/FermAct", "TWISTED_CLOVER"),
                (clover(boundary=None, FermState=HEX | {"n_smear": -1}), "/n_smear"),
                (clover(boundary=None, FermState=HEX | {"rho": 0.1}), "/rho")]:
            with self.subTest(fragments[0]):
                self.write(job(source(), propagator(FermionAction=quarks)))
                self.fails([*RUN, "--check"], "in.xml:", *fragments)

    def test_the_anisotropy_that_parwilson_drops_gets_a_warning(self):
        anisotropy = {"anisoP": "true", "t_dir": 3, "xi_0": 2}
        self.write(job(source(), propagator(
            FermionAction=action(FermAct="PARWILSON", H=0.1, AnisoParam=anisotropy))))
        self.assertIn("<AnisoParam>", self.succeeds(*RUN, "--check").stderr)


class MonomialTest(ChainTest):
    def log(self, root):
        self.run_chain("t_leapfrog", root)
        return ET.parse(self.folder / "log.xml").getroot()

    def change(self, *monomials, steps=4, part="DeltaH"):
        return float(self.log(leapfrog(*monomials, steps=steps)).findtext("DeltaE/" + part))

    def assertSameDynamics(self, first, second):
        self.assertAlmostEqual(self.change(*first, part="DeltaKE"),
                               self.change(*second, part="DeltaKE"), delta=1e-8)

    def test_a_chain_of_shifts_is_its_twisted_ratios(self):
        def ratio(top, bottom):
            return {"Name": RATIO.format("EOPREC"), "Action": solved(clover(TwistedM=top)),
                    "PrecAction": solved(clover(TwistedM=bottom))}
        self.assertSameDynamics(
            [ratios("EOPREC", clover(), "0 0.5 1"), cancel("EOPREC", clover(), 1)],
            [ratio(0, 0.5), ratio(0.5, 1), {"Name": TWO.format("EOPREC")}
             | solved(clover(TwistedM=1))])

    @unittest.skipUnless(FULL, "it needs LATJIT_FULL_TESTS")
    def test_the_symmetric_form_leaves_out_the_determinant_on_all_sites(self):
        quarks = clover("SEOPREC_CLOVER")
        self.assertSameDynamics(
            [{"Name": "TWO_FLAVOR_SEOPREC_LOGDET_FERM_MONOMIAL"} | solved(quarks)],
            [{"Name": TWO.format("SEOPREC")} | solved(quarks), determinant("DIAG", quarks, 2)])

    def test_the_free_determinant_of_a_doublet(self):
        log = self.log(leapfrog(determinant("EVEN_EVEN", doublet(), 1), steps=1, start="UNIT"))
        self.assertAlmostEqual(float(log.findtext(".//PEByMonomials//S")),
                               -32 * 12 * math.log(4.5 ** 2 + 0.3 ** 2 - 0.2 ** 2), delta=1e-9)

    @unittest.skipUnless(FULL, "it needs LATJIT_FULL_TESTS")
    def test_the_energy_is_kept_to_second_order(self):
        symmetric = clover("SEOPREC_CLOVER", TwistedM=0.05)
        smeared = clover("EXP_CLOVER", boundary=None, FermState=HEX)
        for monomials in (
                [ratios("SEOPREC", symmetric, "0 0.1"), cancel("SEOPREC", symmetric, 0.1)],
                [rational(doublet()), determinant("EVEN_EVEN", doublet(), 1)],
                [{"Name": TWO.format("EOPREC")} | solved(smeared)]):
            with self.subTest(monomials[0]["Name"]):
                self.assertAlmostEqual(self.change(*monomials) / self.change(*monomials, steps=8),
                                       4, delta=0.1)

    @unittest.skipUnless(FULL and RUNNERS["openmpi"], "it needs LATJIT_FULL_TESTS and Open MPI")
    def test_two_ranks_give_the_same_bits(self):
        one = self.log(leapfrog(rational(doublet()), cancel("EOPREC", clover("EXP_CLOVER"), 0.1),
                                steps=1)).findtext("DeltaE/DeltaH")
        self.run_on_two("t_leapfrog", "in.xml")
        self.assertEqual(ET.parse(self.folder / "log.xml").findtext("DeltaE/DeltaH"), one)

    def test_faults_are_placed(self):
        twisted = clover("SEOPREC_TWISTED_CLOVER", Mu=0.1)
        for monomial, *fragments in [
                (ratios("EOPREC", clover(), "0 1") | {"NumofHasenTerms": 2}, "/ShiftedMass"),
                (ratios("EOPREC", clover(), "0"), "/NumofHasenTerms"),
                (cancel("SEOPREC", clover(), 1), "/FermAct", "symmetric"),
                (cancel("SEOPREC", twisted, 1), "/ShiftedMass", "plain even-odd"),
                (determinant("EVEN_EVEN", twisted, 2), "/FermAct", "an even-odd action"),
                ({"Name": RATIO.format("EOPREC"), "Action": solved(doublet()),
                  "PrecAction": solved(clover())}, "/PrecAction", "doublet")]:
            with self.subTest(fragments[0]):
                self.save(leapfrog(monomial))
                self.fails(self.command("t_leapfrog")[1:], "in.xml:", *fragments)


if __name__ == "__main__":
    unittest.main()
