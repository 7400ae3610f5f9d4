"""Measures verifier beside its peers, and prints Markdown tables.

    python benchmarks/run.py [peers] [shapes] [programs] [startup]

Every job has a process of its own, and one thread.
"""

import itertools
import json
import math
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ONE_THREAD = {f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL", "RAYON")}
FORMS = {0: "float arrays", 3: "3-decimal CSV"}
CONTESTS = [
    ("Logistic, 100,000 x 20", "logistic", 100_000, "scikit_learn", "scikit-learn"),
    ("Logistic, 1,000,000 x 20", "logistic", 1_000_000, "scikit_learn", "scikit-learn"),
    ("Hinge, 100,000 x 20", "hinge", 100_000, "clarabel", "cvxpy + Clarabel"),
    ("Hinge, 10,000 x 20", "hinge", 10_000, "qsopt_ex", "QSopt_ex"),
]
MODELS = {
    "linear": (100, 1000),
    "transport": (10_000, 100_000),
    "quadratic": (100, 1000),
    "portfolio": (50, 500),
    "second_order": (100, 1000),
    "softmax": (100, 1000),
}
SHAPED = {
    "dense:hinge": "Hinge, 2,500 x 200",
    "dense:logistic": "Logistic, 2,500 x 200",
    "wide:hinge": "Hinge, 60 x 1,000",
    "rare:hinge": "Hinge, 5,000 x 15, a rare class",
    "quasi_separated:logistic": "Logistic, 2,000 x 60, quasi-separated, no ridge",
    "text:hinge": "Hinge, sparse 2,000 x 50,000",
    "text:logistic": "Logistic, sparse 2,000 x 50,000",
}


def measured(jobs: list[str], *arguments: object) -> list[dict[str, float]]:
    """For each job, the run with the median time of five, or a single run if it is long.

    The jobs take turns, so that a slow spell of the machine falls on them alike.
    """
    script = [sys.executable, str(Path(__file__).with_name("workloads.py"))]
    runs: dict[str, list[dict[str, float]]] = {job: [] for job in jobs}
    for _, (job, own) in itertools.product(range(5), runs.items()):
        if not own or own[0]["seconds"] < 5:
            command = [*script, job, *map(str, arguments)]
            own.append(json.loads(subprocess.check_output(command, env=os.environ | ONE_THREAD)))
    return [sorted(own, key=lambda run: run["seconds"])[len(own) // 2] for own in runs.values()]


def shown(run: dict[str, float]) -> str:
    return f"{run['seconds']:.3g} s, {run['megabytes']:,.0f} MB"


def row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def header(*titles: str) -> None:
    print()
    row(*titles)
    row(*["---"] * len(titles))


def contest(work: str, name: str, ours: dict[str, float], peer: dict[str, float]) -> None:
    if math.isnan(peer["optimum"]):
        row(work, shown(ours), name, "fails", "")
        return
    if abs(ours["optimum"] - peer["optimum"]) > 1e-5:
        sys.exit(f"{work}: {name} found {peer['optimum']}, and verifier {ours['optimum']}")
    row(work, shown(ours), name, shown(peer), f"{ours['seconds'] / peer['seconds']:.2g}")


def peers() -> None:
    header("Work", "verifier", "Peer", "Peer's figures", "Ours / theirs")
    for work, loss, rows, peer, name in CONTESTS:
        if peer == "qsopt_ex" and not shutil.which("esolver"):
            row(work, "", name, "not installed (Debian: qsopt-ex)", "")
            continue
        for decimals, form in FORMS.items():
            runs = measured(["certified", peer], loss, rows, decimals)
            contest(f"{work}, {form}", name, *runs)
    runs = measured(["certified_classes", "scikit_learn_classes"], "softmax", 100_000, 0)
    contest("Softmax, 100,000 x 20, 5 classes, float arrays", "scikit-learn", *runs)
    for decimals, form in FORMS.items():
        runs = measured(["saved_and_checked", "scikit_learn"], "logistic", 100_000, decimals)
        contest(f"Saving and checking 100,000 rows, {form}", "scikit-learn", *runs)
    runs = measured(["certified_sweep", "ecos_sweep"], "hinge", 200, 0)
    contest("Sweep, 200 x 200", "cvxpy + ECOS", *runs)


def shapes() -> None:
    header("Work", "verifier", "Peer", "Peer's figures", "Ours / theirs")
    for key, work in SHAPED.items():
        further = ["scikit_learn_shape"] * (key == "text:logistic")
        ours, *theirs = measured(["certified_shape", "clarabel_shape", *further], key, 0, 0)
        for name, peer in zip(("cvxpy + Clarabel", "scikit-learn"), theirs, strict=False):
            contest(work, name, ours, peer)


def programs() -> None:
    header("Model", "Variables", "`certify`", "Peer", "cvxpy with it", "Ours / theirs")
    for kind, sizes in MODELS.items():
        solver = "HiGHS" if kind in ("linear", "transport") else "Clarabel"
        for size in sizes:
            ours, peer = measured(["certified_model", f"{solver.lower()}_model"], kind, size, 0)
            if abs(ours["optimum"] - peer["optimum"]) > 1e-5 * abs(peer["optimum"]):
                sys.exit(
                    f"{kind}: {solver} found {peer['optimum']}, and verifier {ours['optimum']}"
                )
            ratio = f"{ours['seconds'] / peer['seconds']:.2g}"
            row(kind.replace("_", "-"), f"{size:,}", shown(ours), solver, shown(peer), ratio)


def startup() -> None:
    from verifier import Distribution, Problem

    header("Command", "Median of 11 runs")
    with tempfile.TemporaryDirectory() as folder:
        sample = Distribution([(-1, +1, "1/10"), ("-1/2", -1, "1/8"), ("1/2", +1, "31/40")])
        Problem(sample, "hinge").solve().save_certificate(Path(folder, "small.json"))
        for words in (["--help"], ["check", "small.json"]):
            times = []
            for _ in range(11):
                start = time.perf_counter()
                subprocess.check_output([sys.executable, "-m", "verifier", *words], cwd=folder)
                times.append(time.perf_counter() - start)
            row(f"`verifier {' '.join(words)}`", f"{statistics.median(times):.2f} s")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (peers, shapes, programs, startup)}
    if not set(sys.argv[1:]) <= set(parts):
        sys.exit(__doc__)
    for name in sys.argv[1:] or parts:
        parts[name]()
