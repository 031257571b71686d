"""Small Chroma inputs, as nested dictionaries; a list stands for <elem>s."""

import xml.etree.ElementTree as ET

from command import CommandTest

GAUGE = "default_gauge_field"
RUN = ("chroma", "-i", "in.xml", "-o", "out.xml")


def measurement(name, param, **ids):
    return {"Name": name, "Param": param, "NamedObject": {"gauge_id": GAUGE, **ids}}


def plaquette(**param):
    return measurement("PLAQUETTE", {"version": 2, **param})


def source(name="source", **changes):
    group = {"version": 2, "SourceType": "POINT_SOURCE", "j_decay": 3, "t_srce": "1 0 1 2"}
    return measurement("MAKE_SOURCE", {"version": 6, "Source": group | changes}, source_id=name)


def action(**changes):
    """A change to None removes the element."""
    return {"FermAct": "WILSON", "Mass": 0.5, "boundary": "1 1 1 -1"} | changes


def cg(tolerance="1.0e-12", limit=1000):
    return {"invType": "CG_INVERTER", "RsdCG": tolerance, "MaxCG": limit}


def propagator(name="prop", source_id="source", **changes):
    param = {"version": 10, "quarkSpinType": "FULL", "obsvP": "false", "FermionAction": action(),
             "InvertParam": cg()}
    return measurement("PROPAGATOR", param | changes, source_id=source_id, prop_id=name)


def sink(name="sink", prop_id="prop", **changes):
    group = {"version": 2, "SinkType": "POINT_SINK", "j_decay": 3}
    return measurement("SINK_SMEAR", {"version": 5, "Sink": group | changes}, prop_id=prop_id,
                       smeared_prop_id=name)


def spectrum(first="sink", second="sink", **changes):
    param = {"version": 1, "MesonP": "true", "CurrentP": "false", "BaryonP": "false",
             "time_rev": "false", "mom2_max": 0, "avg_equiv_mom": "false"}
    return measurement("HADRON_SPECTRUM", param | changes,
                       sink_pairs=[{"first_id": first, "second_id": second}])


def erase(name):
    return {"Name": "ERASE_NAMED_OBJECT", "NamedObject": {"object_id": name}}


def element(name, content):
    node = ET.Element(name)
    if isinstance(content, dict):
        node.extend(element(key, value) for key, value in content.items() if value is not None)
    elif isinstance(content, list):
        node.extend(element("elem", value) for value in content)
    else:
        node.text = str(content)
    return node


def job(*measurements, nrow="4 2 2 4", seed=None, **cfg):
    return element("chroma", {
        "Param": {"InlineMeasurements": list(measurements), "nrow": nrow},
        "RNG": seed and {"Seed": seed},
        "Cfg": {"cfg_type": "WEAK_FIELD"} | cfg,
    })


def text(root):
    """One tag a line."""
    ET.indent(root)
    return ET.tostring(root, encoding="unicode")


def numbers(root, path):
    words = " ".join(part for node in root.findall(path) for part in node.itertext()).split()
    return [float(word) for word in words]


class ChromaTest(CommandTest):
    def write(self, root):
        document = text(root) if ET.iselement(root) else root
        (self.folder / "in.xml").write_bytes(document.encode())

    def output(self, root):
        self.write(root)
        self.result = self.succeeds(*RUN)
        return ET.parse(self.folder / "out.xml").getroot()
