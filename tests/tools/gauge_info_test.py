"""`latjit gauge info`, on generated files and on those of other programs."""

import csv
import json
import unittest

import gauge_files
from command import SHARED, CommandTest, needs_shared


class GaugeInfo(CommandTest):
    def info(self, *words):
        return json.loads(self.succeeds("gauge", "info", "--json", *words).stdout)

    def test_known_field(self):
        (self.folder / "conf").write_bytes(gauge_files.nersc())
        info = self.info("conf")
        self.assertEqual((info["format"], info["dims"], info["checksum"]),
                         ("NERSC", list(gauge_files.DIMS), gauge_files.checksum()))
        self.assertAlmostEqual(info["plaquette"], gauge_files.PLAQUETTE, 14)
        self.assertAlmostEqual(info["link_trace"], gauge_files.LINK_TRACE, 14)
        self.assertRegex(self.succeeds("gauge", "info", "conf").stdout, r"plaquette +0\.88888")

    def test_bare_links_need_the_lattice_and_get_a_warning(self):
        (self.folder / "conf").write_bytes(gauge_files.bare_lime())
        self.fails(["gauge", "info", "conf"], "conf", "lattice")
        self.assertIsNone(self.info("conf", "--lattice", "4x2x2x4")["checksum"])
        result = self.succeeds("gauge", "info", "conf", "--lattice=4x2x2x4")
        self.assertIn("checksum", result.stderr)

    def test_bad_lattice(self):
        (self.folder / "conf").write_bytes(gauge_files.nersc())
        self.fails(["gauge", "info", "conf", "--lattice", "4x4x2x2"], "4x4x2x2", "4x2x2x4")
        for text in ("4x2x2", "4x2x2x4x2", "4x2x2x", "4x0x2x4", "4x2x2x4.5", "4x2x2x99999999999"):
            self.fails(["gauge", "info", "conf", "--lattice", text], "--lattice", text)

    def test_damaged_files(self):
        self.fails(["gauge", "info", "conf"], "conf", "no such file")
        for word, data in gauge_files.damaged_nersc().items():
            (self.folder / "conf").write_bytes(data)
            self.assertEqual(self.fails(["gauge", "info", "conf"], "conf", word).stdout, "")
        (self.folder / "conf").write_bytes(gauge_files.ildg(scale=1e200))
        self.fails(["gauge", "info", "conf"], "conf", "not finite")

    @needs_shared
    def test_files_of_other_programs(self):
        with open(SHARED / "gauge/expected.tsv") as table:
            rows = list(csv.DictReader(table, delimiter="\t"))
        for row in rows:
            path = SHARED / "gauge" / row["file"]
            with self.subTest(path.name):
                if row["format"] == "DDalphaAMG" or "FAILS" in row["verified_by"]:
                    self.fails(["gauge", "info", path], path.name)
                    continue
                info = self.info(path, *["--lattice", row["dims"]] * (row["format"] == "bare LIME"))
                self.assertIn(info["format"], row["format"])
                self.assertEqual("x".join(map(str, info["dims"])), row["dims"])
                self.assertEqual(info["checksum"] or "-", row["stored_checksum"])
                for name in ("plaquette", "link_trace"):
                    self.assertAlmostEqual(info[name], float(row[name]), delta=1e-12)


if __name__ == "__main__":
    unittest.main()
