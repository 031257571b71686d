"""`latjit thermo` against ../shared/hisq. LATJIT_FULL_TESTS adds the slow cases."""

import json
import re
import statistics
import sys
import unittest

from command import FULL, SHARED, CommandTest, only_in_full


def expected(group):
    return json.loads((SHARED / "hisq/expected.json").read_text())[group]


def fields(names):
    """Each name holds its lattice, which one of the files does not."""
    files = ["unit" if name.startswith("unit") else str(SHARED / "gauge" / name) for name in names]
    return [*files, "--lattice", re.search(r"(\d+x){3}\d+", names[0])[0]]


def quark(case):
    return ["--action", case["action"], "--naik-epsilon", str(case.get("naik_epsilon", 0))]


def values(run, case):
    """The name, the result and the reference of each number of an ensemble."""
    for group in ("chi_uds", "chi_BQS"):
        for key, value in case[group].items():
            yield f"{group} {key}", run[group][key], value
    for key, result in run["neutral"].items():
        yield key, result, case[key]


class Reference(CommandTest):
    def close(self, found, value, what, tolerance=1e-9):
        self.assertLess(abs(found - value), tolerance * max(1, abs(value)), what)

    def analysed(self, names, case, *flags):
        light, strange = (case.get(f"mass_{name}") or case["mass"] for name in ("light", "strange"))
        folder = f"run{len(list(self.folder.iterdir()))}"
        self.succeeds("thermo", "measure", *fields(names), *quark(case),
                      "--mass-light", str(light), "--mass-strange", str(strange),
                      "--order", "4", "-o", folder, *flags)
        return json.loads(self.succeeds("thermo", "analyse", folder, "--json").stdout)["runs"][0]

    def test_pion(self):
        for case in expected("pion"):
            with self.subTest(case=case):
                output = self.succeeds("thermo", "pion", *fields([case["field"]]), *quark(case),
                                       "--mass", str(case["mass"]),
                                       "--source", *map(str, case["source"]), "--json").stdout
                found = json.loads(output)["correlator"]
                for number, value in zip(found, case["correlator"], strict=True):
                    self.assertLess(abs(number - value), 1e-10 * value + 1e-20)

    def test_derivatives_from_a_basis(self):
        for case in expected("dense") if FULL else expected("dense")[2:3]:
            run = self.analysed([case["field"]], case, "--noise", "basis")
            found = run["configurations"][0]["light"]
            self.close(found["trace_inverse"], case["trace_inverse"], case)
            for number, value in zip(found["dmu"], case["dmu"], strict=True):
                self.close(complex(*number), complex(*value), case)

    @only_in_full
    def test_susceptibilities_from_a_basis(self):
        for case in expected("susceptibilities"):
            run = self.analysed(case["fields"], case, "--noise", "basis")
            for name, result, value in values(run, case):
                self.close(result["value"], value, name)

    def test_derivatives_from_noise(self):
        case = expected("dense")[2]
        for noise in ("z2", "z4", "gaussian"):
            run = self.analysed([case["field"]], case, "--noise", noise,
                                "--vectors", "1500" if FULL else "48")
            found = run["configurations"][0]["light"]
            self.assertLess(abs(found["trace_inverse"] - case["trace_inverse"]),
                            4 * found["trace_inverse_error"])
            for number, error, value in zip(found["dmu"], found["dmu_error"], case["dmu"]):
                self.assertLess(abs(complex(*number) - complex(*value)), 4 * error, noise)

    @only_in_full
    def test_susceptibilities_from_few_vectors_have_no_bias(self):
        case = expected("susceptibilities")[0]
        runs = [self.analysed(case["fields"], case, "--vectors", "8", "--seed", str(seed))
                for seed in range(100)]
        for results in zip(*(values(run, case) for run in runs)):
            name, _, value = results[0]
            numbers = [result["value"] for _, result, _ in results]
            if name.startswith("chi"):
                self.assertLess(abs(statistics.mean(numbers) - value),
                                4 * statistics.stdev(numbers) / len(runs)**0.5, name)


if __name__ == "__main__":
    if not SHARED.is_dir():
        sys.exit(77)
    unittest.main()
