"""A few small gauge fields, and what the tests of --configs and --sources share."""

import re
import xml.etree.ElementTree as ET

from inputs import GAUGE, ChromaTest, job

OUTPUT = ("-i", "in.xml", "-o", "results/{config}.xml")


def seed(number):
    return {"Seed": [number, 0, 0, 0]}


def write_links(name):
    return {"Name": "QIO_WRITE_NAMED_OBJECT", "File": {"file_name": name},
            "NamedObject": {"object_id": GAUGE, "object_type": "Multi1dLatticeColorMatrix"}}


def timeless(text):
    return re.sub("<run_date>.*</run_date>", "", text)


def results_of(element):
    return timeless("".join(ET.tostring(element, encoding="unicode").split()))


class EnsembleTest(ChromaTest):
    def make_configs(self, count, nrow="4 2 2 4"):
        (self.folder / "links").mkdir()
        names = [f"links/cfg_{10 * (i + 1)}.lime" for i in range(count)]
        for i, name in enumerate(names):
            self.output(job(write_links(name), nrow=nrow, seed=[2 * i + 1, 0, 0, 0]))
        (self.folder / "out.xml").unlink()
        return names

    def outputs(self, folder="results"):
        """All that is in the folder, hidden files too."""
        return {path.name: timeless(path.read_text("latin-1"))
                for path in (self.folder / folder).iterdir()}

    def output_of(self, name):
        return ET.parse(self.folder / f"results/{name}.xml").getroot()
