"""A build of latjit, run directly or under qemu, and work whose bits must not depend on which."""

import os
import re
import subprocess
import tempfile
import unittest
import xml.etree.ElementTree as ET
from dataclasses import dataclass
from pathlib import Path

from chains import add, chain, with_quarks
from command import LATJIT
from inputs import action, job, measurement, propagator, sink, source, spectrum, text

NATIVE = Path(LATJIT).parents[1]

# The C library's and the compiler's, whose last bit depends on the processor. Those in long double
# only start an iteration in lib/hmc/remez.
INEXACT = re.compile(r"(c?(a?(sin|cos|tan)h?|exp|log|log10|pow)|exp2|exp10|expm1|log1p|log2|sincos"
                     r"|atan2|hypot|cbrt|cabs|carg|csqrt|erfc?|[lt]gamma)f?|__(mul|div)[sd]c3")

RATIONAL = """<elem>
  <Name>ONE_FLAVOR_EOPREC_CONSTDET_FERM_RAT_MONOMIAL</Name> <num_pf>1</num_pf>
  <Action>
    <FermionAction><FermAct>WILSON</FermAct><Mass>0.8</Mass><boundary>1 1 1 -1</boundary>
    </FermionAction>
    <ActionApprox>{0}</ActionApprox> <ForceApprox>{0}</ForceApprox>
  </Action>
  <NamedObject><monomial_id>strange</monomial_id></NamedObject>
</elem>""".format("""
  <RationalApprox><ratApproxType>REMEZ</ratApproxType><numPower>-1</numPower><denPower>4</denPower>
    <lowerMin>0.1</lowerMin><upperMax>100</upperMax><degree>4</degree></RationalApprox>
  <InvertParam><invType>CG_INVERTER</invType><RsdCG>1e-8</RsdCG><MaxCG>500</MaxCG></InvertParam>""")


def clover_spectrum():
    """A solve in mixed precision, with 16-bit fields, and contractions with momenta."""
    inverter = {"invType": "QUDA_CLOVER_INVERTER", "RsdTarget": "1e-10", "MaxIter": 1000,
                "SolverType": "BICGSTAB", "CudaSloppyPrecision": "HALF"}
    quark = propagator(FermionAction=action(FermAct="CLOVER", clovCoeff=1), InvertParam=inverter)
    return job(source(), quark, sink(), spectrum(mom2_max=1), nrow="2 2 4 4")


def dense_algebra():
    """Eigen's work on the host: deflated restarts of FGMRES, and Lanczos."""
    inverter = {"invType": "FGMRESDR_INVERTER", "RsdTarget": "1e-10", "MaxIter": 1000,
                "NKrylov": 6, "NDefl": 2}
    laplace = {"num_vecs": 4, "decay_dir": 3, "LinkSmearing": {"LinkSmearingType": "NONE"}}
    return job(source(), propagator(quarkSpinType="UPPER", InvertParam=inverter),
               measurement("LAPLACE_EIGENVECTORS", laplace, colorvec_id="basis"), nrow="2 2 4 4")


def trajectories():
    root = with_quarks(chain("hmc", updates=2, nrow="2 2 4 4"))
    add(root, "HMCTrj/Monomials", RATIONAL)
    for ids in list(root.iter("monomial_ids")):
        ET.SubElement(ids, "elem").text = "strange"
    return root


JOBS = {"spectrum": ("chroma", clover_spectrum), "dense algebra": ("chroma", dense_algebra),
        "trajectories": ("hmc", trajectories),
        "heat bath": ("purgaug", lambda: chain("purgaug", updates=2, nrow="2 2 4 4"))}


@dataclass
class Machine:
    build: Path = NATIVE
    emulator: tuple = ()

    def run(self, program, *words, cwd=None, **variables):
        """Returns the output."""
        result = subprocess.run([*self.emulator, self.build / "bin" / program, *words], cwd=cwd,
                                env=os.environ | {"LATJIT_BACKEND": "cpu"} | variables, text=True,
                                stdin=subprocess.DEVNULL, capture_output=True, timeout=3000)
        assert result.returncode == 0, result.stdout + result.stderr
        assert "not in the cache" not in result.stderr, result.stderr
        return result.stdout

    def random_programs(self, count, **variables):
        """Tests them, and returns a digest of the results of each."""
        with tempfile.NamedTemporaryFile("r") as file:
            self.run("test_random_programs", LATJIT_FUZZ_COUNT=str(count),
                     LATJIT_FUZZ_DIGESTS=file.name, **variables)
            digests = file.read().splitlines()
        assert len(digests) == count
        return digests

    def results(self, name, **variables):
        """All that one of the JOBS writes as XML, with its checkpoints' checksums, but no time."""
        program, make = JOBS[name]
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "in").write_text(text(make()))
            self.run("latjit", program, "-i", "in", "-o", "out.xml", "-l", "log.xml", cwd=folder,
                     **variables)
            return [(node.tag, node.text) for path in sorted(Path(folder).glob("*.xml*"))
                    for node in ET.parse(path).iter() if not re.search("second|date", node.tag)]

    def inexact_functions(self):
        """Those that the library takes from the system."""
        listing = subprocess.check_output(["readelf", "--wide", "--dyn-syms",
                                           self.build / "lib/liblatjit.so"], text=True)
        names = re.findall(r" UND (\w+)", listing)
        assert "expf128" in names
        return [name for name in names if INEXACT.fullmatch(name)]


class SameBits(unittest.TestCase):
    def assert_same(self, found, expected):
        self.assertEqual([pair for pair in zip(found, expected) if pair[0] != pair[1]][:3], [])
        self.assertEqual(len(found), len(expected))
