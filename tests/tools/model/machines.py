"""Machine files with round numbers, and predictions on them."""

import json

from command import CommandTest

FAST = 1e9  # a rate that costs nothing

# Only its memory takes time.
PLAIN = {"launch_us": 0, "sum_to_host_us": 0, "memory_gbs": 1000, "peak_gflops_single": FAST,
         "peak_gflops_double": FAST, "node_latency_us": 0, "node_gbs": FAST,
         "network_latency_us": 0, "network_gbs": FAST, "devices_per_node": 1}


class ModelTest(CommandTest):
    def machine(self, **changes):
        (self.folder / "machine.json").write_text(json.dumps(PLAIN | changes))
        return ["--machine", "machine.json"]

    def predict(self, words, **changes):
        words = ["model", *words.split(), *self.machine(**changes), "--json"]
        return json.loads(self.succeeds(*words).stdout)

    def assertClose(self, found, expected):
        self.assertAlmostEqual(found / expected, 1, places=5)
