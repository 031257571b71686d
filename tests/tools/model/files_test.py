"""Machine files: measured, edited and spoilt."""

import json
import unittest

from machines import PLAIN, ModelTest

EDITED = """\ufeff// a cluster
{
  "device": "say \\"#1\\" // of $many$",  # text stays text
  /* over
     two lines */ "launch_us": +0, "sum_to_host_us": 0., "memory_gbs": 1.0D+3,
  "peak_gflops_single": 1e9, "peak_gflops_double": .1d10, "node_latency_us": 0, "node_gbs": 1e9,
  "network_latency_us": 0, "network_gbs": 1e9, "devices_per_node": 1.0, // last
}
""".replace("\n", "\r\n")


class MachineFiles(ModelTest):
    def test_a_measured_file_and_the_printed_json_both_serve(self):
        printed = self.succeeds(*"bench machine -o m.json --json -poolsize 16m".split()).stdout
        (self.folder / "printed.json").write_text(printed)
        self.assertLessEqual(PLAIN.keys(), json.loads((self.folder / "m.json").read_text()).keys())
        tables = [self.succeeds("model", "copy", "--machine", name).stdout
                  for name in ("m.json", "printed.json")]
        self.assertEqual(tables[0], tables[1])

    def test_a_file_that_cannot_be_written_is_refused(self):
        self.fails("bench machine -o nowhere/m.json -poolsize 16m".split(), "nowhere")
        self.fails("bench copy -o m.json".split(), "--output")

    def test_an_edited_file_reads_like_a_clean_one(self):
        (self.folder / "edited.json").write_bytes(EDITED.encode())
        printed = self.succeeds(*"model copy --machine edited.json --json".split()).stdout
        self.assertEqual(json.loads(printed), self.predict("copy", device='say "#1" // of $many$'))

    def test_nonsense_is_refused_by_its_key(self):
        for changes, fragment in [
                ({"memory_gbs": 0}, "memory_gbs"), ({"launch_us": -1}, "launch_us"),
                ({"node_gbs": "fast"}, "fast"), ({"overlap_single": 1.5}, "0 to 1"),
                ({"network_gbs": None}, "null"), ({"devices_per_node": 2.5}, "whole"),
                ({"memory_gps": 1}, "did you mean"), ({"device": 5}, "text"),
                ({"messages_hidden": 1}, "true or false"), ({"cache_mb": 50}, "cache_gbs"),
                ({"messages_staged": True}, "pcie_latency_us")]:
            with self.subTest(changes):
                self.fails(["model", "copy", *self.machine(**changes)], "machine.json", fragment)

    def test_what_is_no_machine_file_is_refused(self):
        for text, fragment in [
                ("", "expected JSON"), ("[1]", "object"), ("{}", "launch_us"),
                ('{"launch_us": 1, "launch_us": 2}', "twice"), ('{"a": 1 /*', "never ends"),
                ('/*\n*/\n{"launch_us": NaN}', "line 3"), ('{"launch_us": 1e999}', "1e999"),
                ('{"launch_us": .}', "expected JSON"), ("[" * 100000, "deep"),
                (" " * 2000000, "1 MiB")]:
            with self.subTest(text[:30]):
                (self.folder / "bad.json").write_text(text)
                self.fails("model copy --machine bad.json".split(), "bad.json", fragment)
        for path, fragment in (("absent.json", "no such file"), (".", "directory")):
            self.fails(["model", "copy", "--machine", path], path, fragment)


if __name__ == "__main__":
    unittest.main()
