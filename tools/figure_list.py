"""Every figure of docs/reference/performance.md, under its heading there, with its target.

To add one, add a line: `gpu`, `cpu` or `both`, with a label that ends in the unit, a quantity from
figure_runs, and perhaps a target and a note.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

from figure_runs import Quantity, Run, bench, constant


@dataclass(frozen=True)
class Target:
    least: float = -math.inf
    most: float = math.inf

    def holds(self, value: float) -> bool:
        return self.least <= value <= self.most

    def __str__(self) -> str:
        if self.most == math.inf:
            return f">= {self.least:g}"
        if self.least == -math.inf:
            return f"<= {self.most:g}"
        return f"{self.least:g} to {self.most:g}"


@dataclass(frozen=True)
class Figure:
    devices: tuple[str, ...]
    label: str
    quantity: Quantity
    target: Target | None = None
    note: str = ""


gpu, cpu, both = (partial(Figure, devices) for devices in [("gpu",), ("cpu",), ("gpu", "cpu")])
US, MS = 1e6, 1e3
ONE_CORE = "OMP_NUM_THREADS=1"
QUICK = "LATJIT_TUNING=quick"


def at_most(limit: float | None) -> Target | None:
    return None if limit is None else Target(most=limit)


def at_least(limit: float | None) -> Target | None:
    return None if limit is None else Target(least=limit)


def lattice(space: int, time: int = 0) -> str:
    return f"--lattice {space}x{space}x{space}x{time or space}"


def on(name: str, extent: int, precision: str = "double", reals: int = 18, rhs: int = 1,
       before: str = "") -> Run:
    return bench(f"{name} {lattice(extent)} --precision {precision} --reconstruct {reals} "
                 f"--rhs {rhs}", before)


def quda(time: float | None) -> str:
    return "" if time is None else f"QUDA {time:,g} on an H100"


def machine() -> Iterator[Figure]:
    copy = bench(f"copy {lattice(16)}")
    yield both("copy, GB/s", copy["copy_gbs"])
    yield both("peak in double, Gflop/s", copy["peak_gflops"])


def plain_code() -> Iterator[Figure]:
    run = bench(f"plain {lattice(32)}", QUICK)
    for name in ("cg", "bicgstab", "smear", "smear_propagator", "mesons", "nucleon", "force",
                 "stout", "flow", "clover"):
        ways = ["", "_at_once"] + ([] if name in ("bicgstab", "nucleon") else ["_library"])
        for way in ways:
            yield gpu(f"{name}{way}, ms", run[f"{name}{way}_seconds"] * MS)


def wilson() -> Iterator[Figure]:
    for precision, reals, rhs, limit, peer, roof in [
            ("double", 18, 1, 303, 312.3, 0.9), ("double", 12, 1, 234, 240.5, None),
            ("double", 8, 1, None, None, None), ("single", 18, 1, 149, 149.3, 0.9),
            ("single", 12, 1, 107, 116.9, None), ("single", 8, 1, None, None, None),
            ("half", 18, 1, 82.9, 82.9, None), ("half", 12, 1, 67.5, 67.5, None),
            ("double", 12, 12, 149.6, 149.6, None), ("single", 12, 12, 67.8, 67.8, None),
            ("half", 12, 12, 54.2, 54.2, None)]:
        run = on("dslash", 32, precision, reals, rhs)
        name = f"32^4 {precision}, {reals} reals" + (f", {rhs} at once" if rhs > 1 else "")
        yield gpu(f"{name}, us", run["seconds"] * (US / rhs), at_most(limit), quda(peer))
        if rhs == 1:
            yield gpu(f"{name}, roof", run["roof"], at_least(roof))
    for precision in ("double", "single"):
        through_llvm = on("dslash", 32, precision, before="LATJIT_COMPILER=llvm")
        yield gpu(f"32^4 {precision}, through LLVM, us", through_llvm["seconds"] * US)
        yield gpu(f"48^4 {precision}, roof", on("dslash", 48, precision)["roof"], at_least(0.85))
    for extent, precision, rate, share in [(16, "single", 48, 0.27), (24, "single", 33, 0.19),
                                           (16, "double", 18, 0.20), (24, "double", 16, 0.18)]:
        run = on("dslash", extent, precision)
        yield cpu(f"{extent}^4 {precision}, Gflop/s", run["gflops"],
                  note=f"Grid {rate} on Zen 3")
        yield cpu(f"{extent}^4 {precision}, of the peak", run["of_peak"], at_least(share), "Grid's")
    for precision, share in [("single", 0.19), ("double", 0.18)]:
        run = on("dslash", 24, precision, 12)
        useful = constant(1320 * 24**4 / 2e9) / run["seconds"]
        yield cpu(f"24^4 {precision}, 12 reals, Gflop/s at 1,320 a site", useful)
        yield cpu(f"24^4 {precision}, 12 reals, of the peak", useful / run["peak_gflops"],
                  at_least(1.2 * share), "1.2 times Grid's")


def solvers() -> Iterator[Figure]:
    for name, precision, extent, limit, peer, count in [
            ("cg", "double", 32, 1650, 1883, 223), ("cg", "single", 32, 800, 982, 223),
            ("cg", "half", 32, 500, 627, 224), ("bicgstab", "half", 32, 620, 762, 137),
            ("cg", "half", 16, 60, 121, 133)]:
        run, label = on(name, extent, precision, 12), f"{name}, {precision}, {extent}^4"
        yield gpu(f"{label}, us an iteration", run["seconds"] * US, at_most(limit), quda(peer))
        yield gpu(f"{label}, iterations", run["iterations"], Target(0.9 * count, 1.1 * count),
                  quda(count))
    light = {precision: on("light-quark", 32, precision, 12)
             for precision in ("double", "single", "half")}
    for precision, run in light.items():
        for method in ("cg", "bicgstab", "schwarz_gcr", "fgmres"):
            yield gpu(f"light quark, {method}, {precision}, iterations",
                      run[f"{method}_iterations"])
    half = light["half"]
    for method in ("cg", "bicgstab", "schwarz_gcr"):
        yield gpu(f"light quark, {method}, half, s", half[f"{method}_seconds"])
    yield gpu("light quark, cg's iterations, half over double",
              half["cg_iterations"] / light["double"]["cg_iterations"], at_most(1.3))
    for key, limit_of_ratio in [("seconds", 2), ("exchanges", 0.2)]:
        yield gpu(f"light quark, {key}, schwarz_gcr over bicgstab",
                  half[f"schwarz_gcr_{key}"] / half[f"bicgstab_{key}"], at_most(limit_of_ratio))
    large = on("propagator", 32, "single", 12)
    small = bench(f"propagator {lattice(8, 16)} --precision single --reconstruct 12", ONE_CORE)
    for method, chroma in [("cg", 15.9), ("bicgstab", 6.6)]:
        together, apart = f"{method}_seconds", f"{method}_seconds_one_by_one"
        yield gpu(f"propagator, {method}, 12 columns at once, s", large[together])
        yield gpu(f"propagator, {method}, one by one, s", large[apart])
        yield gpu(f"propagator, {method}, at once over one by one", large[together] / large[apart],
                  at_most(0.65))
        for label, key in [("12 columns at once", together), ("one by one", apart)]:
            yield cpu(f"propagator, {method}, {label}, one core, s", small[key],
                      at_most(chroma / 5), f"Chroma {chroma}")


def multigrid() -> Iterator[Figure]:
    one, twelve = (bench(f"multigrid {lattice(32)} --rhs {rhs}") for rhs in (1, 12))
    unit = one["bicgstab_seconds"]
    for label, seconds, limit in [("one solve", one["seconds"], 0.115),
                                  ("twelve sources", twelve["seconds"], 0.8),
                                  ("set-up", one["setup_seconds"], 2.2),
                                  ("rebuild", one["rebuild_seconds"], 0.15)]:
        yield gpu(f"{label}, s", seconds)
        yield gpu(f"{label}, in BiCGStab solves", seconds / unit, at_most(limit))
    yield gpu("peak memory, GB", one["peak_bytes"] / 1e9, at_most(9), "QUDA 11.3")
    chain = bench(f"multigrid-hmc {lattice(24, 48)} --kappa 0.1349")
    yield gpu("a trajectory, BiCGStab over multigrid",
              chain["bicgstab_seconds"] / chain["seconds"], at_least(2))
    small = bench(f"multigrid {lattice(16)}")
    for label, key, limit in [("one solve", "seconds", 1 / 3), ("set-up", "setup_seconds", 2.5)]:
        yield cpu(f"{label}, in BiCGStab solves", small[key] / small["bicgstab_seconds"],
                  at_most(limit))


def other_quarks() -> Iterator[Figure]:
    for precision in ("double", "single", "half"):
        options = f"--precision {precision} --reconstruct 12"
        small = lattice(8, 16)
        for figure, box, walls_box in [(gpu, lattice(32), lattice(24)), (cpu, small, small)]:
            plain, twisted = (bench(f"{name} {box} {options}") for name in ("cg", "twisted-cg"))
            yield figure(f"clover CG, {precision}, us", plain["seconds"] * US)
            yield figure(f"twisted CG, {precision}, us", twisted["seconds"] * US)
            yield figure(f"twisted CG over clover CG, {precision}",
                         twisted["seconds"] / plain["seconds"], at_most(1.2))
            walls = bench(f"moebius {walls_box} {options}")
            for key in ("seconds", "two_hops_seconds", "cg_iteration_seconds"):
                yield figure(f"Moebius, {key}, {precision}, us", walls[key] * US)
            for key, limit in [("over_two_hops", 1.35), ("cg_over_operator", 2.6)]:
                yield figure(f"Moebius, {key}, {precision}", walls[key],
                             at_most(limit) if figure is gpu else None)


def measurements() -> Iterator[Figure]:
    for name, space, time, limit in [
            ("hadspec", 32, 32, 250), ("smear", 32, 32, 2.3), ("stout", 32, 32, 2.5),
            ("clover", 32, 32, 4), ("gauge-force", 32, 32, 2), ("clover-force", 32, 32, 20),
            ("hisq-links", 32, 8, 5), ("hisq-force", 32, 8, 25), ("projection", 16, 128, 100),
            ("eigenvectors", 16, 128, 5000)]:
        yield gpu(f"{name}, ms", bench(f"{name} {lattice(space, time)}")["seconds"] * MS,
                  at_most(limit))
    hmc = bench(f"hmc {lattice(32)}")
    for key in ("seconds", "iterations", "all_quark_kicks_seconds", "refresh_and_actions_seconds",
                "all_gauge_kicks_seconds", "drifts_and_momenta_seconds"):
        yield gpu(f"hmc, {key}", hmc[key])
    for key in ("host_bytes", "pool_growth_bytes"):
        yield gpu(f"hmc, {key}", hmc[key], at_most(0))
    for program, example in [("hmc", "wilson_hmc"), ("purgaug", "wilson_heat_bath")]:
        chain = Run(f"{{latjit}} {program} -i {{checkout}}/examples/{example}.ini.xml -o out.xml")
        yield gpu(f"{example}, plaquette", chain["plaquette"])
    for threads in (4, 1):
        read = bench(f"read {lattice(32)}", f"OMP_NUM_THREADS={threads}")
        yield gpu(f"read, {threads} thread(s), s", read["seconds"])
        yield gpu(f"read, {threads} thread(s), of the disk's rate", read["of_disk"])
    for gluons, nanoseconds in [(4, 0.3), (12, 5)]:
        run = bench(f"gluons --gluons {gluons} --precision single")
        yield gpu(f"{gluons} gluons, ns an event", run["ns_per_evaluated_event"],
                  at_most(nanoseconds))


def hisq() -> Iterator[Figure]:
    for precision, rhs, peer in [("single", 1, 187.7), ("single", 8, 463.0), ("single", 16, 864.4),
                                 ("double", 1, 378.0), ("double", 8, 918.8),
                                 ("double", 16, 1757.1)]:
        yield gpu(f"{precision}, {rhs} at once, us",
                  on("hisq", 32, precision, 13, rhs)["seconds"] * US,
                  at_most(round(peer * 1.03 if rhs == 1 else peer / 1.15)), quda(peer))
    yield gpu("hisq-cg, us a vector and iteration",
              on("hisq-cg", 32, "single", 13, 8)["seconds"] * US,
              at_most(190), quda(492))


def jobs() -> Iterator[Figure]:
    for name, small, large in [("spectrum", lattice(16, 32), lattice(32, 40)),
                               ("hmc", lattice(16, 32), lattice(32, 40)),
                               ("rhmc", lattice(24, 8), lattice(48, 12) + " -poolsize 16g"),
                               ("thermo", lattice(24, 8), lattice(48, 12))]:
        for figure, roof, sizes in [(gpu, 0.75, (small, large)),
                                    (cpu, 0.6, (lattice(8), "--lattice 8x16x16x20"))]:
            # The GPU's variants of its many kernels take minutes to compile.
            before = QUICK if name == "rhmc" and figure is gpu else ""
            runs = [bench(f"{name} {size} --precision single", before) for size in sizes]
            for size, run in zip(("small", "large"), runs):
                yield figure(f"{name}, {size}, s", run["seconds"])
                yield figure(f"{name}, {size}, roof", run["job_roof"], at_least(roof))
                yield figure(f"{name}, {size}, roof by bytes alone", run["job_roof_of_bytes"])
            for key in ("seconds_per_site", "bytes_per_site"):
                yield figure(f"{name}, {key}, large over small", runs[1][key] / runs[0][key],
                             at_most(1.2))
            if name == "rhmc" and figure is gpu:
                yield gpu("rhmc, large, spills in 16 GB", runs[1]["spills"], at_most(0))


def compiling() -> Iterator[Figure]:
    for name, limit in [("spectrum", 15), ("hmc", 60)]:
        run = bench(f"{name} {lattice(4, 8)} --precision single", cold=True)
        yield both(f"cold start of {name}, s", run["first_seconds"], at_most(limit))
    chroma = Run("{latjit} chroma -i {checkout}/examples/spectrum.ini.xml -o run.xml", cold=True)
    yield both("cold start of examples/spectrum.ini.xml, s", chroma["wall_seconds"], at_most(15))
    compiler = "g++ -std=c++20 -O2 {includes} {checkout}/"
    yield cpu("g++ on examples/pion.cpp, with linking, s",
              Run(compiler + "examples/pion.cpp {libraries}")["wall_seconds"], at_most(3))
    yield cpu("g++ on examples/qdp_nucleon.cpp, s",
              Run(compiler + "examples/qdp_nucleon.cpp -c")["wall_seconds"], at_most(2))


def statement() -> Iterator[Figure]:
    run = bench(f"statement {lattice(2)}")
    for name, limit in [("axpy", 2), ("wilson", 10)]:
        yield both(f"{name}, host alone, us", run[f"{name}_host_seconds"] * US, at_most(limit))
        yield gpu(f"{name}, with the launch, us", run[f"{name}_seconds"] * US)
    yield gpu("norm2, to the host, us", run["norm2_seconds"] * US)
    for figure, extent in [(gpu, 32), (cpu, 16)]:
        yield figure("ten Laplacians nested, over ten statements",
                     bench(f"nesting {lattice(extent)}")["ratio"], at_most(1.3))


def spilling() -> Iterator[Figure]:
    transfer, job = bench("transfer"), f"spectrum {lattice(24)}"
    for key in ("to_device_gbs", "to_host_gbs", "both_ways_gbs"):
        yield gpu(f"transfer, {key}", transfer[key])
    yield gpu("transfer, latency, us", transfer["latency_seconds"] * US)
    working_set = bench(job)["bytes_per_site"] * 24**4
    tight = bench(job, "LATJIT_PROFILE=profile.json", pool_bytes=working_set * 0.4)
    moved = tight["profile.spilled_bytes"] + tight["profile.restored_bytes"]
    rate = moved / tight["profile.transfer_seconds"] / 1e9
    yield gpu("spectrum on 24^4, working set, GB", working_set / 1e9)
    yield gpu("spills with 0.4 of that as the pool, GB/s", rate)
    yield gpu("spills, of the transfer rate",
              rate * 2 / (transfer["to_device_gbs"] + transfer["to_host_gbs"]), at_least(0.8))


def messages() -> Iterator[Figure]:
    for figure, extent, most in [(gpu, 32, 1.2), (gpu, 16, 1.7), (cpu, 16, 1.4)]:
        run = bench(f"scaling {lattice(extent)}")
        for case in ("unsplit", "split_in_time", "split"):
            seconds = run[f"{case}_seconds"]
            yield figure(f"CG on {extent}^4, {case}, us", seconds * US)
            yield figure(f"CG on {extent}^4, {case}, predicted over measured",
                         run[f"{case}_predicted_seconds"] / seconds, Target(0.8, 1.2))
        yield figure(f"CG on {extent}^4, split over unsplit",
                     run["split_seconds"] / run["unsplit_seconds"], at_most(most))
    for name in ("dslash", "cg"):
        threads, ranks = (bench(f"{name} {lattice(16, 32)}", before)["seconds"]
                          for before in ("OMP_NUM_THREADS=2", f"{ONE_CORE} mpirun -n 2"))
        yield cpu(f"{name}, speed of two ranks over two threads", threads / ranks, at_least(0.85))


def model() -> Iterator[Figure]:
    for figure, size, before, case in [
            (gpu, lattice(32), "", ""), (cpu, lattice(16, 32), f"{ONE_CORE} ", ", one thread"),
            (cpu, lattice(16, 32), "OMP_NUM_THREADS=2 ", ", two threads")]:
        run = Run(f"{before}{QUICK} {{latjit}} model main {size} --compare --json")
        for index, name in enumerate(["copy", "axpy", "dslash, double", "dslash, single",
                                      "dslash, half",
                                      "hisq", "clover-operator", "cg", "bicgstab", "halo"]):
            yield figure(f"{name}{case}, predicted over measured", run[f"cases.{index}.ratio"],
                         Target(0.8, 1.2))


FIGURES = {heading: list(section()) for heading, section in {
    "The machine": machine,
    "Whole jobs": jobs,
    "Plain code": plain_code,
    "The Wilson hopping term": wilson,
    "Solvers": solvers,
    "Multigrid": multigrid,
    "Twisted and domain-wall quarks": other_quarks,
    "Measurements and forces": measurements,
    "The HISQ hopping term": hisq,
    "Compiling": compiling,
    "The cost of a statement": statement,
    "Spilling": spilling,
    "Messages": messages,
    "The model": model}.items()}
