"""Distillation from an input file: its results, a killed job, and bad input."""

import subprocess
import time
import unittest

from command import LATJIT
from inputs import GAUGE, RUN, ChromaTest, action, cg, job, numbers


def step(name, param, ids, **more):
    return {"Name": name, "Param": param, "NamedObject": ids} | more


def vectors(name="v", **changes):
    param = {"num_vecs": 4, "decay_dir": 3, "LinkSmearing": {"LinkSmearingType": "NONE"}}
    return step("LAPLACE_EIGENVECTORS", param | changes, {"gauge_id": GAUGE, "colorvec_id": name})


def perambulators(name="light", **changes):
    ids = {"gauge_id": GAUGE, "colorvec_id": "v", "perambulator_id": name}
    param = {"FermionAction": action(), "InvertParam": cg()}
    return step("PERAMBULATORS", param | changes, ids, file_prefix=name)


def elementals(basis="v", **changes):
    param = {"mom2_max": 1, "displacement_list": [0, "1 -2"]}
    return step("MESON_ELEMENTALS", param | changes, {"colorvec_id": basis, "elemental_id": "phi"},
                file="phi.h5")


def mesons(operators=({"gamma": 15}, {"gamma": 1, "displacement": "1 -2"}), **ids):
    return step("DISTILLED_MESONS", {"operators": list(operators)},
                {"perambulator_id": "light", "elemental_id": "phi"} | ids, file="mesons.h5")


def rough(*steps, **more):
    return job(*steps, cfg_type="DISORDERED", **more)


class Jobs(ChromaTest):
    def test_a_killed_job_resumes(self):
        whole = rough(vectors(), perambulators(), elementals(), mesons(), nrow="4 2 2 16")
        expected = numbers(self.output(whole), ".//correlators")
        for path in self.folder.glob("*.h5"):
            path.unlink()

        with subprocess.Popen([LATJIT, *RUN], cwd=self.folder, stdout=subprocess.DEVNULL) as run:
            while run.poll() is None and not (self.folder / "light.t1.h5").exists():
                time.sleep(0.001)
            run.kill()
        done = {path: path.stat().st_mtime_ns for path in self.folder.glob("light.t*.h5")}
        self.assertGreaterEqual(len(done), 2)
        root = self.output(whole)
        self.assertEqual(numbers(root, ".//kept_t_sources"), list(range(len(done))))
        self.assertEqual(numbers(root, ".//solved/elem/t_source"), list(range(len(done), 16)))
        self.assertEqual(done, {path: path.stat().st_mtime_ns for path in done})
        self.assertEqual(numbers(root, ".//correlators"), expected)
        self.assertEqual(len(root.findall(".//correlators/elem/disconnected")), 14)

    def test_files_of_another_job_are_refused(self):
        self.output(rough(vectors(), perambulators(t_sources=2, InvertParam=cg("1e-8"))))
        for changed, fragment in [
            (rough(vectors(seed=1), perambulators()), "other eigenvectors"),
            (rough(vectors(), perambulators(FermionAction=action(Mass=0.6))), "another action"),
            (rough(vectors(), perambulators()), "looser tolerance"),
        ]:
            self.write(changed)
            before = {path: data for path, data in self.files().items() if path.suffix == ".h5"}
            result = self.latjit(*RUN)
            self.assertEqual(result.returncode, 1)
            self.assertIn(fragment, result.stderr)
            self.assertEqual({path: path.read_bytes() for path in self.folder.glob("*.h5")}, before)

    def test_files_with_looser_slices_are_refused(self):
        def stating(limit):
            inverter = cg() | {"RsdSlice": limit}
            return rough(vectors(), perambulators(t_sources=0, InvertParam=inverter))

        for made, kept, refused in [(None, (None, 1), 1e-10), (1e-6, (1e-6, 1e-5), 1e-7),
                                    (1, (1,), None)]:
            self.output(stating(made))
            for limit in kept:
                self.assertEqual(numbers(self.output(stating(limit)), ".//kept_t_sources"), [0])
            self.write(stating(refused))
            self.assertIn("RsdSlice", self.latjit(*RUN).stderr)
            (self.folder / "light.t0.h5").unlink()

    def test_far_slices_are_converged_along_any_direction(self):
        """On unit links, exchanging z and t changes no pion."""
        def pion(direction, nrow, boundary):
            heavy = action(Mass=3, boundary=boundary)
            return numbers(self.output(job(
                vectors(decay_dir=direction, num_vecs=3),
                perambulators(f"along{direction}", t_sources=0, FermionAction=heavy),
                elementals(mom2_max=0, displacement_list=[0]) | {"file": None},
                mesons([{"gamma": 15}], perambulator_id=f"along{direction}") | {"file": None},
                nrow=nrow, cfg_type="UNIT")), ".//connected//re")

        along_z, along_t = pion(2, "2 2 64 2", "1 1 -1 1"), pion(3, "2 2 2 64", "1 1 1 -1")
        self.assertEqual(len(along_t), 64)
        for one, other in zip(along_z, along_t, strict=True):
            self.assertAlmostEqual(one / other, 1, 6)

    def test_results_of_other_quarks_or_eigenvectors_are_not_replaced(self):
        self.output(rough(vectors(), perambulators(t_sources=0), elementals(), mesons()))
        before = {path: path.read_bytes() for path in self.folder.glob("*.h5")}
        heavy = perambulators("heavy", t_sources=0, FermionAction=action(Mass=0.6))
        for steps, message in [
            ([vectors(seed=1), elementals()], "phi.h5 exists, but was made with other eigen"),
            ([vectors(), heavy, elementals(), mesons(perambulator_id="heavy")],
             "mesons.h5 exists, but was made with another action"),
        ]:
            self.write(rough(*steps))
            result = self.latjit(*RUN)
            self.assertEqual(result.returncode, 1)
            self.assertIn(message, result.stderr)
            self.assertEqual({path: path.read_bytes() for path in before}, before)

    def test_a_damaged_perambulator_is_refused(self):
        self.output(rough(vectors(), perambulators(t_sources=1)))
        with open(self.folder / "light.t1.h5", "r+b") as file:
            file.seek(12288)
            file.write(bytes(4096))
        result = self.latjit(*RUN)
        self.assertEqual(result.returncode, 1)
        self.assertIn("light.t1.h5: wrong checksum", result.stderr)

    def test_two_flavours_have_no_loops(self):
        light = perambulators(t_sources="3 1")
        one = self.output(rough(vectors(), light, elementals(), mesons()))
        two = self.output(rough(vectors(), light, perambulators("same"), elementals(),
                                mesons(antiquark_id="same")))
        self.assertEqual(numbers(one, ".//connected"), numbers(two, ".//connected"))
        self.assertIsNone(two.find(".//disconnected"))

    def test_bad_input(self):
        for steps, fragment in [
            ([vectors(num_vecs=49)], "48"),
            ([vectors(), perambulators(t_sources="1 1")], "different times from 0 to 3"),
            ([vectors(), perambulators(t_sources=4)], "different times from 0 to 3"),
            ([vectors(), elementals(displacement_list=[4])], "which is time"),
            ([vectors(), perambulators(), elementals(), mesons([{"gamma": 1, "displacement": 3}])],
             "lack the displacement"),
            ([vectors(), vectors("w"), perambulators(), elementals("w"), mesons()],
             "different eigenvectors"),
            ([vectors(), perambulators("missing/light")], "missing"),
        ]:
            self.write(rough(*steps))
            self.fails(RUN, fragment)


if __name__ == "__main__":
    unittest.main()
