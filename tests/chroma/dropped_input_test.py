"""No element or flag is dropped if that could change the results, and stock ones get no warning."""

import unittest

from inputs import RUN, ChromaTest, action, cg, element, job, plaquette, propagator, source

CHECK = (*RUN, "--check")
ANISO = {"anisoP": "true", "t_dir": 3, "xi_0": 2}
ISOTROPIC = {"anisoP": "false", "t_dir": 3, "xi_0": 2, "nu": 0.9}
GAUSSIAN = {"wvf_kind": "GAUGE_INV_GAUSSIAN", "wvf_param": 1, "wvfIntPar": 4, "no_smear_dir": 3}
APE = {"LinkSmearingType": "APE_SMEAR", "link_smear_fact": 2, "link_smear_num": 1,
       "no_smear_dir": 3}
GLUE = {"Name": "WILSON_GAUGEACT", "beta": 5.7, "GaugeBC": {"Name": "PERIODIC_GAUGEBC"}}
CONTROL = {"RNG": {"Seed": [11, 0, 0, 0]}, "StartUpdateNum": 0, "NWarmUpUpdates": 0,
           "NProductionUpdates": 1, "NUpdatesThisRun": 1, "SaveInterval": 1, "SavePrefix": "a",
           "SaveVolfmt": "SINGLEFILE"}


def quarks(**changes):
    return job(source(), propagator(FermionAction=action(**changes)))


def shell(**changes):
    return job(source(SourceType="SHELL_SOURCE", SmearingParam=GAUSSIAN, **changes))


def hmc(level=(), **dynamics):
    integrator = {"Name": "LCM_STS_MIN_NORM_2", "n_steps": 1, "monomial_ids": ["glue"]}
    return element("Params", {
        "MCControl": CONTROL | {"Cfg": {"cfg_type": "UNIT"}},
        "HMCTrj": {"nrow": "2 2 2 2", "Hamiltonian": {"monomial_ids": ["glue"]},
                   "Monomials": [{"Name": "GAUGE_MONOMIAL", "GaugeAction": GLUE,
                                  "NamedObject": {"monomial_id": "glue"}}],
                   "MDIntegrator": {"tau0": 1, "Integrator": integrator | dict(level)} | dynamics}})


def purgaug(control=(), **glue):
    return element("purgaug", {
        "Cfg": {"cfg_type": "UNIT"}, "MCControl": CONTROL | dict(control),
        "HBItr": {"nrow": "2 2 2 2", "GaugeAction": GLUE | glue,
                  "HBParams": {"nOver": 1, "NmaxHB": 1}}})


class DroppedInput(ChromaTest):
    def words_for(self, root):
        self.write(root)
        return ["hmc" if root.tag == "Params" else root.tag, *CHECK[1:]]

    def refused(self, cases):
        for root, *fragments in cases:
            with self.subTest(fragments[0]):
                self.fails(self.words_for(root), "in.xml:", *fragments)

    def test_near_misses(self):
        listed = job(plaquette(), plaquette())
        listed.find(".//elem").tag = "Elem"
        self.refused([
            (quarks(AnisoParams=ANISO), "/AnisoParams", "did you mean <AnisoParam>?"),
            (quarks(AnisoParam=ANISO | {"Nu": 2}), "/Nu", "did you mean <nu>?"),
            (quarks(AnisoParam=ANISO | {"nu": 1, "Nu": 2}), "/Nu"),
            (job(plaquette() | {"Frequncy": 2}), "did you mean <Frequency>?"),
            (shell(LinkSmear=APE), "did you mean <LinkSmearing>?"),
            (job(source(), propagator(InvertParam=cg() | {"RsdSlices": 1e-9})), "<RsdSlice>?"),
            (listed, "/Elem", "expected <elem>"),
            (hmc({"lamda": 0.2}), "did you mean <lambda>?"),
            (purgaug(anisoParam=ANISO), "did you mean <AnisoParam>?")])

    def test_known_elements_that_are_not_applied(self):
        wave = source(version=1, SourceType="MOMENTUM_VOLUME_SOURCE", mom="1 0 0 0", av_mom="true")
        self.refused([
            (job(source(), propagator(AnisoParam=ANISO)), "Param/AnisoParam", "not applied"),
            (quarks(clovCoeff=1), "/clovCoeff", "not applied"),
            (quarks(FermAct="CLOVER", clovCoeff=1, clovCoeffT=2), "/clovCoeffT", "not applied"),
            (quarks(H=0.1), "/H", "not applied"),
            (job(source(), propagator(RsdSlice=1e-9)), "Param/RsdSlice", "not applied"),
            (quarks(Anisotropy=ANISO), "/Anisotropy", "<anisoP> would be dropped"),
            (job(source(SmearingParam=GAUSSIAN)), "/SmearingParam", "not applied"),
            (shell(LinkSmearing=APE | {"BlkAccu": 1e-9}), "/BlkAccu", "not applied"),
            (shell(quark_smear_lastP="false"), "/quark_smear_lastP", "not applied"),
            (job(wave), "/av_mom", "spatial part"),
            (hmc(xi_mom=2), "/xi_mom", "not applied"),
            (hmc(SubIntegrator={"Name": "LCM_EXP_T"}), "MDIntegrator/SubIntegrator"),
            (purgaug(c1=-0.331), "/c1", "not applied"),
            (purgaug({"InlineMeasurements": [plaquette()]}), "MCControl/InlineMeasurements")])

    def test_seeds_with_a_short_period(self):
        short = {"Seed": [0, 0, 0, 1024]}
        noise = source(version=1, SourceType="RAND_Z2_WALL_SOURCE", t_srce=None, t_source=0,
                       ran_seed=short)
        self.refused([
            (job(seed=short["Seed"]), "/chroma/RNG/Seed", "11 0 0 0"),
            (job({"Name": "SET_RNG", "RNG": short}), "/RNG/Seed", "11 0 0 0"),
            (job(noise), "/ran_seed/Seed", "11 0 0 0"),
            (purgaug({"RNG": short}), "MCControl/RNG/Seed", "11 0 0 0")])

    def test_stock_elements_get_no_warning(self):
        clover = action(FermAct="CLOVER", clovCoeff=1, clovCoeffR=1, clovCoeffT=1, u0=0.9,
                        AnisoParam=ISOTROPIC)
        nothing = {"DisplacementType": "NONE", "disp_length": 1, "disp_dir": 0}
        for root in (job(source(LinkSmearing=APE, Displacement=nothing),
                         propagator(FermionAction=clover, numRetries=1, nrow="4 2 2 4",
                                    InvertParam=cg() | {"MinCG": 0}),
                         cfg_file="dummy", parallel_io="true"),
                     shell(noLinkSmearing=APE), quarks(clovCoeff=0),
                     shell(LinkSmearing=APE | {"BlkMax": 100, "BlkAccu": "1.0e-5"}),
                     hmc(anisoP="false", t_dir=3, xi_mom=2), purgaug(AnisoParam=ISOTROPIC)):
            self.assertEqual(self.succeeds(*self.words_for(root)).stderr, "")

    def test_near_misses_of_flags(self):
        for root in (job(), hmc(), purgaug()):
            for wrong, right in [("-hdf5", "--hdf5"), ("-hdf5=a.h5", "--hdf5"), ("-O", "-o"),
                                 ("-walltime", "--walltime"), ("-gem", "-geom")]:
                self.fails([*self.words_for(root), wrong, "1"], f"did you mean {right}?")


if __name__ == "__main__":
    unittest.main()
