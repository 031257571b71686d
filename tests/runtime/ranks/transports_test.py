"""Every transport that can run here gives the bits of one rank, on the default back end."""

import json
import os
import unittest
import xml.etree.ElementTree as ET

from command import CHECKOUT, FULL, LATJIT, CommandTest, only_in_full
from inputs import action, cg, element, job, numbers, propagator, sink, source, spectrum, text
from launch import mpirun

LATTICE = "8 4 4 16"
GRIDS = {1: "1 1 1 1", 2: "1 1 1 2", 4: "2 1 1 2"}
CLOVER = action(FermAct="CLOVER", clovCoeff=1.2)

# Both nodes have this machine's name. And NCCL refuses two ranks on one GPU, unless each seems to
# have a host of its own.
AS_RANK = 'r=$OMPI_COMM_WORLD_RANK; LATJIT_NODE=$((r / $0)) NCCL_HOSTID=$r exec "$@"'

# In place of ssh: drops the options and the host, and runs the rest here.
SECOND_NODE = """#!/bin/sh
while [ "${1#-}" != "$1" ]; do shift; done
shift
export TMPDIR="$(dirname "$0")/second-node"
mkdir -p "$TMPDIR"
exec sh -c "$*"
"""


def correlators(inverter):
    steps = source(), propagator(FermionAction=CLOVER, InvertParam=inverter), sink()
    return job(*steps, spectrum(mom2_max=1), nrow=LATTICE)


def trajectory():
    root = ET.parse(CHECKOUT / "examples/wilson_hmc.ini.xml").getroot()
    for name, value in dict(nrow=LATTICE, cfg_type="WEAK_FIELD", NWarmUpUpdates=0, tau0=0.1,
                            NProductionUpdates=1, NUpdatesThisRun=1, n_steps=1).items():
        root.find(f".//{name}").text = str(value)
    root.find(".//Integrator/Name").text = "LCM_STS_LEAPFROG"
    root.find(".//Monomials").append(element("elem", {
        "Name": "TWO_FLAVOR_EOPREC_CONSTDET_FERM_MONOMIAL", "FermionAction": CLOVER,
        "InvertParam": cg("1e-6"), "NamedObject": {"monomial_id": "quarks"}}))
    for ids in list(root.iter("monomial_ids")):
        ET.SubElement(ids, "elem").text = "quarks"
    return root


JOBS = {
    "spectrum": ("chroma", correlators(cg("1e-4"))),
    "multigrid": ("chroma", correlators({
        "invType": "QUDA_MULTIGRID_CLOVER_INVERTER", "RsdTarget": 1e-6, "MaxIter": 100})),
    "trajectory": ("hmc", trajectory()),
}


class Transports(CommandTest):
    references = {}

    def start(self, ranks, *words, transport="", nodes=1):
        flags = []
        if nodes == 2:
            agent = self.folder / "second_node"
            agent.write_text(SECOND_NODE)
            agent.chmod(0o755)
            flags = ["--host", f"localhost:{ranks // 2},127.0.0.2:{ranks // 2}",
                     "-x", "LD_LIBRARY_PATH", "-x", "LATJIT_TRANSPORT"]
            for name, value in dict(plm_rsh_agent=agent, btl="tcp,self",
                                    btl_tcp_if_include="lo", oob_tcp_if_include="lo").items():
                flags += ["--mca", name, value]
        return mpirun(ranks, *flags, "sh", "-c", AS_RANK, ranks // nodes, LATJIT, *words,
                      cwd=self.folder, timeout=900,
                      LATJIT_TRANSPORT=transport, NCCL_SOCKET_IFNAME="lo",
                      LD_LIBRARY_PATH=os.environ.get("LD_LIBRARY_PATH", ""))

    def info(self, ranks, **how):
        result = self.start(ranks, "info", "--json", **how)
        self.assertEqual(result.returncode, 0, result.stderr)
        return json.loads(result.stdout)

    def numbers_of(self, name, ranks, **how):
        program, root = JOBS[name]
        for old in self.folder.glob("wilson_hmc*"):
            old.unlink()
        (self.folder / "in.xml").write_text(text(root))
        out = self.folder / "out.xml"
        out.unlink(missing_ok=True)
        result = self.start(ranks, program, "-i", "in.xml", "-o", out, "-geom",
                            *GRIDS[ranks].split(), **how)
        self.assertEqual(result.returncode, 0, result.stderr)
        paths = (".//deltaH", ".//w_plaq") if program == "hmc" else (".//mesprop", ".//prop_corr")
        found = [numbers(ET.parse(out), path) for path in paths]
        self.assertTrue(all(found))
        return found

    def check(self, names, ranks, **how):
        for name in names:
            if name not in self.references:
                self.references[name] = self.numbers_of(name, 1)
            with self.subTest(name, ranks=ranks, **how):
                # Showing how such long lists differ would take minutes.
                self.assertTrue(self.numbers_of(name, ranks, **how) == self.references[name])

    def check_forced(self, transport):
        chosen = self.info(2, transport=transport)["transport"]
        if "unavailable" in chosen:
            self.assertIn("LATJIT_TRANSPORT", chosen["unavailable"])
            self.skipTest(chosen["unavailable"])
        if chosen["direct" if transport == "ipc" else "carried"]["name"] != transport:
            self.skipTest(f"{transport} is for GPUs")
        for ranks in (2, 4):
            self.check(JOBS, ranks, transport=transport)

    def test_two_nodes_use_two_transports(self):
        chosen = self.info(4, nodes=2, transport="ipc")["transport"]
        self.assertEqual(chosen["direct"]["name"], "ipc")
        self.assertIn("another node", chosen["carried"]["why"])
        self.check(JOBS if FULL else ["spectrum"], 4, nodes=2, transport="ipc")

    def test_a_forced_transport_that_cannot_work_is_an_error(self):
        (self.folder / "in.xml").write_text(text(JOBS["spectrum"][1]))
        for transport, fragment in (("ipc", "it is on another node"), ("pigeon", "staging")):
            result = self.start(2, "chroma", "-i", "in.xml", "-o", "out.xml", transport=transport,
                                nodes=2)
            self.assertNotEqual(result.returncode, 0)
            self.assertEqual(result.stderr.count(fragment), 1, result.stderr)

    @only_in_full
    def test_ipc(self):
        self.check_forced("ipc")

    @only_in_full
    def test_nccl(self):
        self.check_forced("nccl")

    @only_in_full
    def test_mpi(self):
        self.check_forced("mpi")

    @only_in_full
    def test_staging(self):
        self.check_forced("staging")


if __name__ == "__main__":
    unittest.main()
