"""`latjit gauge convert`: round trips, other programs' bytes, and refusals."""

import csv
import json
import unittest

import gauge_files
from command import LATJIT, SHARED, CommandTest, needs_shared
from launch import mpirun

# The options of each form, and the most that its rounding may change a link's mean.
FORMS = {"ildg": 0, "scidac": 0, "nersc": 0, "openqcd": 0, "milc": 1e-7, "szin": 1e-7,
         "ildg --precision single": 1e-7, "nersc --rows 2 --precision 32": 1e-6}


class Convert(CommandTest):
    def convert(self, source, target, form, *more):
        self.succeeds("gauge", "convert", source, target, "--format", *form.split(), *more)
        return (self.folder / target).read_bytes()

    def info(self, name):
        return json.loads(self.succeeds("gauge", "info", "--json", name).stdout)

    def test_known_links_come_back_exactly(self):
        (self.folder / "conf").write_bytes(gauge_files.nersc(NOTE="x" * 200, SEQUENCE_NUMBER=77))
        self.assertIn(b"SEQUENCE_NUMBER = 77\n", self.convert("conf", "copy", "NERSC"))
        for form in FORMS:
            with self.subTest(form):
                self.convert("conf", "new", form)
                self.assertEqual(self.info("new")["format"].lower(), form.split()[0])
                back = self.convert("new", "back", "nersc --precision 64")
                links = back.partition(b"END_HEADER\n")[2]
                self.assertEqual(list(gauge_files.reals(links)),
                                 list(gauge_files.reals(gauge_files.links())))

    def test_refusals_change_nothing(self):
        (self.folder / "conf").write_bytes(gauge_files.nersc())
        (self.folder / "large").write_bytes(gauge_files.ildg(scale=1e50))
        (self.folder / "cut").write_bytes(gauge_files.nersc()[:-1])
        (self.folder / "old").write_text("an earlier result")
        for words, fragment in [
                ("conf old --format ildq", "did you mean ILDG"), ("conf old", "--format"),
                ("conf old --format milc --precision 64", "give 32"),
                ("conf old --format ildg --precision half", "--precision"),
                ("conf old --format ildg --rows 2", "2 rows"),
                ("cut old --format ildg", "truncated"), ("conf ./conf --format milc", "the input"),
                ("conf no/new --format milc", "folder"), ("large old --format milc", "not finite"),
                ("large old --format szin", "not finite"),
                ("large old --format nersc --rows 2", "SU(3)")]:
            with self.subTest(words):
                before = self.files()
                result = self.latjit("gauge", "convert", *words.split())
                self.assertIn(result.returncode, (1, 2))
                self.assertIn(fragment, result.stderr)
                self.assertEqual(self.files(), before)

    @needs_shared
    def test_the_bytes_of_other_programs(self):
        for name, form, payload in [
                ("milc_be_4x4x4x8.lat", "milc", slice(None)),
                ("openqcd_8x8x8x8.cnfg", "openqcd", slice(24, None)),
                ("chroma_4x4x4x8.szin", "szin", slice(-288 * 512, None)),
                ("qdpxx_4x4x4x8.nersc", "nersc --rows 2", slice(-192 * 512, None))]:
            original = SHARED / "gauge" / name
            self.assertTrue(self.convert(original, "new", form)[payload]
                            == original.read_bytes()[payload], name)
        self.convert(SHARED / "gauge/chroma_4x4x4x8.szin", "new", "scidac")
        self.assertEqual(self.info("new")["checksum"], "de931ab9 ca9d9e81")  # that of its twin

    @needs_shared
    def test_each_sample_through_each_form(self):
        with open(SHARED / "gauge/expected.tsv") as table:
            rows = list(csv.DictReader(table, delimiter="\t"))
        for row in rows:
            words = ["gauge", "convert", SHARED / "gauge" / row["file"], "new", "--lattice",
                     row["dims"], "--format"]
            if row["format"] == "DDalphaAMG" or "FAILS" in row["verified_by"]:
                self.fails([*words, "ildg"], "wrong")
                continue
            for form, rounding in FORMS.items():
                with self.subTest(row["file"], form=form):
                    self.succeeds(*words, *form.split())
                    info = self.info("new")
                    # Two rows of 32 bits give a third that has more.
                    loss = rounding or (1e-7 if "2-row" in row["format"] else 0)
                    for name in ("plaquette", "link_trace"):
                        self.assertAlmostEqual(info[name], float(row[name]), delta=1e-12 + loss)

    def test_files_do_not_depend_on_the_grid(self):
        (self.folder / "in.xml").write_text(
            "<chroma><Param><nrow>6 2 4 2</nrow><InlineMeasurements><elem>"
            "<Name>NERSC_WRITE_NAMED_OBJECT</Name><File><file_name>conf</file_name></File>"
            "<NamedObject><object_id>default_gauge_field</object_id></NamedObject></elem>"
            "</InlineMeasurements></Param><Cfg><cfg_type>DISORDERED</cfg_type></Cfg></chroma>")
        self.succeeds("chroma", "-i", "in.xml", "-o", "out.xml")
        source = "conf"
        for form, grid in [("openqcd", "2 1 1 1"), ("szin", "1 1 1 2"), ("milc", "2 1 1 1"),
                           ("nersc", "1 1 2 1")]:
            result = mpirun(2, LATJIT, "gauge", "convert", source, "split", "--format", form,
                            "-geom", *grid.split(), cwd=self.folder)
            self.assertEqual(result.returncode, 0, result.stderr)
            alone = self.convert(source, form, form)
            self.assertTrue(alone == (self.folder / "split").read_bytes())
            source = form


if __name__ == "__main__":
    unittest.main()
