"""Small inputs of `hmc` and `purgaug`, made from the shipped examples."""

import subprocess
import xml.etree.ElementTree as ET

from command import CHECKOUT, LATJIT, CommandTest
from launch import mpirun

EXAMPLES = {"hmc": "wilson_hmc.ini.xml", "purgaug": "wilson_heat_bath.ini.xml"}

QUARKS = """<elem>
  <Name>TWO_FLAVOR_EOPREC_CONSTDET_FERM_MONOMIAL</Name>
  <FermionAction><FermAct>WILSON</FermAct><Mass>0.5</Mass><boundary>1 1 1 -1</boundary>
  </FermionAction>
  <InvertParam><invType>CG_INVERTER</invType><RsdCG>1e-8</RsdCG><MaxCG>500</MaxCG></InvertParam>
  <ChronologicalPredictor><Name>LAST_SOLUTION_4D_PREDICTOR</Name></ChronologicalPredictor>
  <NamedObject><monomial_id>quarks</monomial_id></NamedObject>
</elem>"""


def change(root, **texts):
    for name, text in texts.items():
        for element in root.iter(name):
            element.text = str(text)
    return root


def remove(root, path):
    root.find(path + "/..").remove(root.find(path))
    return root


def add(root, path, markup):
    root.find(path).append(ET.fromstring(markup))
    return root


def chain(program, updates=4, **texts):
    """One warm-up, then production up to this update."""
    root = ET.parse(CHECKOUT / "examples" / EXAMPLES[program]).getroot()
    production = updates - 1 if program == "hmc" else updates
    return change(root, **dict(
        nrow="2 2 2 4", NWarmUpUpdates=1, NProductionUpdates=production, NUpdatesThisRun=updates,
        SaveInterval=2, SavePrefix="run", tau0=0.5, n_steps=1, ReproCheckFrequency=3,
        ReverseCheckFrequency=2, MonitorForces="true") | texts)


def with_quarks(root):
    add(root, "HMCTrj/Monomials", QUARKS)
    for ids in list(root.iter("monomial_ids")):
        ET.SubElement(ids, "elem").text = "quarks"
    return root


def results(path):
    """The text of each update of an output, apart from its times."""
    return {int(update.findtext("update_no")):
            [(node.tag, node.text) for node in update.iter() if "seconds" not in node.tag]
            for update in ET.parse(path).iterfind("*/MCUpdates/elem/Update")}


class ChainTest(CommandTest):
    def save(self, root, name="in.xml"):
        ET.ElementTree(root).write(self.folder / name)

    def command(self, program, source="in.xml"):
        return [LATJIT, program, "-i", source, "-o", "out.xml", "-l", "log.xml"]

    def run_chain(self, program, root, *flags):
        self.save(root)
        return self.succeeds(*self.command(program)[1:], *flags)

    def run_on_two(self, program, source, *flags):
        result = mpirun(2, *self.command(program, source), *flags, cwd=self.folder)
        self.assertEqual(result.returncode, 0, result.stderr)

    def start(self, program, source, *flags):
        """Returns the process once it is about to begin its first update."""
        process = subprocess.Popen([*self.command(program, source), *flags], cwd=self.folder,
                                   text=True, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
        self.enterContext(process)
        self.addCleanup(process.kill)
        self.assertIn("start", process.stdout.readline())
        return process

    def clear(self):
        for path in self.files():
            path.unlink()
