"""What the input of `hmc` and `purgaug` may hold, and what is refused before any work."""

import copy
import unittest
import xml.etree.ElementTree as ET

from chains import QUARKS, ChainTest, add, chain, change, remove, results, with_quarks

OPTIONAL = {"Generator", "ReproCheckFrequency", "ReverseCheckFrequency", "MonitorForces",
            "ChronologicalPredictor", "boundary", "elem"}


def delta_h(folder):
    return float(ET.parse(folder / "out.xml").findtext(".//deltaH"))


def coeffs(xy, xz, xt, yz, yt, zt):
    return (f"<coeffs><elem>9 {xy} {xz} {xt}</elem><elem>{xy} 9 {yz} {yt}</elem>"
            f"<elem>{xz} {yz} 9 {zt}</elem><elem>{xt} {yt} {zt} 9</elem></coeffs>")


def with_planes(root, markup):
    root.find(".//GaugeAction/Name").text = "PLAQ_GAUGEACT"
    return add(remove(root, ".//beta"), ".//GaugeAction", markup)


class InputTest(ChainTest):
    def refused(self, root, *fragments, program="hmc"):
        self.save(root)
        self.fails(self.command(program)[1:], *fragments)

    def test_each_required_element_is_missed(self):
        for program, root in (("hmc", with_quarks(chain("hmc"))), ("purgaug", chain("purgaug"))):
            for index, parent in enumerate(root.iter()):
                for child in (child for child in parent if child.tag not in OPTIONAL):
                    with self.subTest(f"{program}: {parent.tag}/{child.tag}"):
                        damaged = copy.deepcopy(root)
                        holder = list(damaged.iter())[index]
                        holder.remove(holder.find(child.tag))
                        self.refused(damaged, "in.xml:", child.tag, program=program)

    def test_contradictions_are_refused(self):
        self.refused(add(chain("hmc"), ".//Hamiltonian/monomial_ids", "<elem>glue</elem>"), "gauge")
        self.refused(add(chain("hmc"), ".//Hamiltonian/monomial_ids", "<elem>gauge</elem>"),
                     "already")
        self.refused(change(with_quarks(chain("hmc")), monomial_id="one"), "already")
        self.refused(change(with_quarks(chain("hmc")), FermAct="UNPRECONDITIONED_WILSON"),
                     "even-odd")
        self.refused(chain("hmc", SavePrefix="absent/run"), "SavePrefix", "folder")
        self.refused(chain("hmc", Generator="MERSENNE"), "PHILOX")
        self.refused(chain("purgaug", nrow="2 2 2 3"), "even", program="purgaug")
        self.refused(chain("purgaug"), "<Params>")

    def test_measurements_may_not_set_the_seed(self):
        for program, holder in (("hmc", "MCControl"), ("purgaug", ".")):
            self.refused(add(chain(program), holder, """<InlineMeasurements><elem>
                <Name>SET_RNG</Name><RNG><Seed>1 2 3 4</Seed></RNG></elem></InlineMeasurements>"""),
                         "SET_RNG", "wrong distribution", program=program)

    def test_a_checkpoint_may_not_replace_the_start(self):
        self.run_chain("hmc", chain("hmc"))
        restart = ET.parse(self.folder / "run_restart_2.xml").getroot()
        self.refused(change(restart, StartUpdateNum=0), "run_cfg_2.lime", "checkpoint of update 2")

    def test_a_copy_of_the_pseudofermions_gives_the_same_force(self):
        root = with_quarks(chain("hmc", 1))
        self.run_chain("hmc", root)
        expected = delta_h(self.folder)
        add(root, "HMCTrj/Monomials", QUARKS.replace(">quarks<", ">twin<"))
        root.find(".//Integrator/monomial_ids/elem[2]").text = "twin"
        add(root, ".//MDIntegrator", "<copyList><elem><copyFrom>quarks</copyFrom>"
            "<copyTo>twin</copyTo></elem></copyList>")
        self.clear()
        self.run_chain("hmc", root)
        self.assertEqual(delta_h(self.folder), expected)
        self.refused(change(root, copyFrom="twin"), "never refreshed")

    def test_every_integrator_conserves_the_energy(self):
        bounds = {"STS_LEAPFROG": 0.5, "TST_LEAPFROG": 0.5, "STS_MIN_NORM_2": 0.05,
                  "TST_MIN_NORM_2": 0.05, "STS_FORCE_GRAD": 1e-4, "4MN5FV": 1e-4, "4MN5FP": 1e-4,
                  "4MN4FP": 1e-4, "CREUTZ_GOCKSCH_4": 0.01}
        found = {}
        for name, bound in bounds.items():
            root = chain("hmc", 1, n_steps=32)
            root.find(".//Integrator/Name").text = "LCM_" + name
            self.clear()
            self.run_chain("hmc", root)
            found[name] = delta_h(self.folder)
            self.assertLess(abs(found[name]), bound, name)
        self.assertEqual(len(set(found.values())), len(bounds))
        root.find(".//Integrator/Name").text = "LCM_STS_MIN_NORM_2_DTAU"
        add(remove(root, ".//n_steps"), ".//Integrator", "<delta_tau_max>0.016</delta_tau_max>")
        add(root, ".//Integrator", "<SubIntegrator><Name>LCM_EXP_T</Name></SubIntegrator>")
        self.clear()
        self.run_chain("hmc", root)
        self.assertEqual(delta_h(self.folder), found["STS_MIN_NORM_2"])

    def test_gauge_actions_on_unit_links(self):
        aniso = "<AnisoParam><anisoP>true</anisoP><t_dir>3</t_dir><xi_0>2</xi_0></AnisoParam>"
        per_site = {
            "RG_GAUGEACT</Name><beta>2</beta><c1>-0.25</c1>": 6 * 2 - 12 * 0.5,
            "RBC_GAUGEACT</Name><beta>2</beta><c1>-0.25</c1>": 6 * 6 - 12 * 0.5,
            "LW_1LOOP_GAUGEACT</Name><beta>5</beta><u0>1</u0>": 6 * 5 - 12 * 0.25,
            f"LW_TREE_GAUGEACT</Name><beta>4</beta><u0>0.5</u0>{aniso}": 3 * 8 + 3 * 2 - 12 * 0.8,
            "PG_GAUGEACT</Name><coeff>2</coeff>": 16 * 2,
            "ANISO_SYM_SPATIAL_GAUGEACT</Name><beta>2</beta><u_s>1</u_s>"
            f"<ZeroEnergy>6</ZeroEnergy>{aniso}": 5 - 6 / 12 - 2,
            "PLAQ_PLUS_SPATIAL_TWO_PLAQ_GAUGEACT</Name><coeff_two_plaq>4</coeff_two_plaq>"
            f"<coeff_plaq_s>2</coeff_plaq_s><coeff_plaq_t>5</coeff_plaq_t>{aniso}": 3 + 3 + 30,
            "PLAQ_GAUGEACT</Name>" + coeffs(1, 2, 4, 8, 16, 32): 63,
            f"RECT_GAUGEACT</Name><coeff_s>1</coeff_s><coeff_t1>7</coeff_t1><coeff_t2>3</coeff_t2>"
            f"<no_temporal_2link>true</no_temporal_2link>{aniso}": 6 * 0.5 + 3 * 6}
        for markup, total in per_site.items():
            root = remove(chain("hmc", 1), ".//GaugeAction")
            remove(root, ".//Integrator/monomial_ids/elem")
            add(root, "HMCTrj/Monomials/elem", f"<GaugeAction><Name>{markup}<GaugeBC>"
                "<Name>PERIODIC_GAUGEBC</Name></GaugeBC></GaugeAction>")
            self.clear()
            self.assertIn("no time scale has the force", self.run_chain("hmc", root).stderr)
            action = float(ET.parse(self.folder / "log.xml").findtext(".//H_old//GaugeMonomial/S"))
            self.assertAlmostEqual(action, -32 * total, 9, markup)

    def test_couplings_by_plane(self):
        aniso = "<AnisoParam><anisoP>true</anisoP><t_dir>1</t_dir><xi_0>2</xi_0></AnisoParam>"
        for program in ("hmc", "purgaug"):
            found = []
            for root in (add(chain(program, 2, beta=6), ".//GaugeAction", aniso),
                         with_planes(chain(program, 2), coeffs(12, 3, 3, 12, 12, 3))):
                self.run_chain(program, root)
                found.append(results(self.folder / "out.xml"))
                self.clear()
            self.assertEqual(*found)
        unequal = coeffs(1, 2, 3, 4, 5, 6)
        self.refused(with_planes(chain("hmc"), unequal.replace("9 1", "9 7")), "symmetric")
        self.refused(add(with_planes(chain("hmc"), unequal), ".//GaugeAction", aniso), "AnisoParam")

    def test_the_heat_bath_has_a_coupling_for_each_plane(self):
        """Planes that share no link have the plaquette of two dimensions, about 1 - 4 / beta."""
        root = chain("purgaug", 20, NWarmUpUpdates=10, SaveInterval=20)
        self.run_chain("purgaug", with_planes(root, coeffs(0, 80, 0, 0, 20, 0)))
        updates = [dict(update) for update in results(self.folder / "out.xml").values()]
        for plane, mean in {"01": 0, "02": 0.96, "03": 0, "12": 0, "13": 0.82, "23": 0}.items():
            found = sum(float(update[f"plane_{plane}_plaq"]) for update in updates) / 20
            self.assertAlmostEqual(found, mean, delta=0.04, msg=plane)

    def test_a_chain_of_jobs_may_not_pass_the_period(self):
        """This seed gives 2^29 numbers, and an update draws 144 (V + 1) of them, or one more."""
        def job(start):
            root = chain("hmc", 1, StartUpdateNum=start, NProductionUpdates=10**6, Generator="QDP")
            return add(remove(root, ".//RNG/Seed"), ".//RNG", "<Seed>0 16 0 0</Seed>")

        last = 2**29 // (144 * 33)
        self.run_chain("hmc", job(last - 100))
        self.clear()
        self.save(job(last + 100))
        result = self.latjit(*self.command("hmc")[1:])
        self.assertEqual(result.returncode, 1)
        self.assertIn("PHILOX", result.stderr)
        self.run_chain("hmc", change(job(last + 100), Generator="PHILOX"))

    def test_each_pseudofermion_of_a_rational_monomial_has_its_mean_taken_off(self):
        """Each adds |eta|^2 - 12 n, whose variance is 12 n."""
        root = with_quarks(chain("hmc", 1))
        quarks = root.find("HMCTrj/Monomials/elem[2]")
        quarks.find("Name").text = "ONE_FLAVOR_EOPREC_CONSTDET_FERM_RAT_MONOMIAL"
        action, solver = (ET.tostring(quarks.find(tag), "unicode")
                          for tag in ("FermionAction", "InvertParam"))
        for tag in ("FermionAction", "InvertParam", "ChronologicalPredictor"):
            quarks.remove(quarks.find(tag))
        parts = "".join(
            f"<{tag}><RationalApprox><ratApproxType>REMEZ</ratApproxType><numPower>-1</numPower>"
            f"<denPower>{power}</denPower><lowerMin>0.5</lowerMin><upperMax>60</upperMax>"
            f"<degree>4</degree></RationalApprox>{solver}</{tag}>"
            for tag, power in (("ActionApprox", 12), ("ForceApprox", 6)))
        add(add(quarks, ".", f"<Action>{action}{parts}</Action>"), ".", "<num_pf>3</num_pf>")
        self.run_chain("hmc", root)
        found = ET.parse(self.folder / "log.xml").findtext(
            ".//H_old//elem[2]/OneFlavorRatExactEvenOddPrecWilsonTypeFermMonomial/S")
        self.assertLess(abs(float(found)), 4 * (3 * 12 * 16) ** 0.5)

    def test_lines_checks_and_the_end_of_production(self):
        result = self.run_chain("hmc", chain("hmc", NUpdatesThisRun=100))
        self.assertEqual(result.stderr, "")
        lines = result.stdout.splitlines()
        self.assertEqual(len(lines), 6)
        self.assertEqual(lines[5], "the chain is complete after update 4; "
                         "the last checkpoint is run_restart_4.xml")
        self.assertRegex(lines[2], r"update 2: dH \S+ \w+ \(\d of 1\), reversible to \S+, "
                         r"0 iterations, plaquette 0\.\d+ \(\S+ s\)")
        self.assertIn(("ReproCheck", "true"), results(self.folder / "out.xml")[3])
        self.assertGreater(float(ET.parse(self.folder / "log.xml").findtext(".//F_max")), 0)
        self.assertIn("nothing is left",
                      self.succeeds(*self.command("hmc", "run_restart_4.xml")[1:]).stdout)

    def test_output_to_a_pipe(self):
        self.save(chain("hmc"))
        result = self.succeeds("hmc", "-i", "in.xml", "-o", "/dev/stderr", "-l", "/dev/null")
        self.assertEqual(len(ET.fromstring(result.stderr).findall(".//Update")), 4)


if __name__ == "__main__":
    unittest.main()
