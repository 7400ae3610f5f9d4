"""Times `certify` on each MPS file of a folder, beside HiGHS and, if it is installed, QSopt_ex.

    python benchmarks/files.py FOLDER [SECONDS]

Times are CPU seconds on one thread, and include reading the file. Each program gets SECONDS for a
file (60 by default). The table is in Markdown, and its last rows compare the files that both solve.
"""

import os

os.environ |= {f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL", "RAYON")}

import re
import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import highspy
from run import header, row

from verifier import InputError, Program, certify

Result = tuple[float, float | None] | None  # the seconds and the optimum, unless it failed


def with_verifier(path: Path, limit: float) -> Result:
    start = time.process_time()
    try:
        solution = certify(path, exact=True, relax=True, time_limit=limit)
    except InputError as error:
        print(error, file=sys.stderr)
        return None
    seconds, optimum = time.process_time() - start, solution.optimum
    if solution.status == "undecided":
        return None
    return seconds, None if optimum is None else float(optimum)


def with_highs(path: Path, limit: float) -> Result:
    start, highs = time.process_time(), highspy.Highs()
    options = {"output_flag": False, "threads": 1, "time_limit": limit, "solve_relaxation": True}
    for name, value in options.items():
        highs.setOptionValue(name, value)
    highs.readModel(str(path))
    highs.run()
    seconds, status = time.process_time() - start, highs.getModelStatus().name
    if status == "kOptimal":
        return seconds, highs.getObjectiveValue()
    return (seconds, None) if re.search("Infeasible|Unbounded", status) else None


def with_qsopt_ex(path: Path, limit: float) -> Result:
    """Its optimum is not compared, since it drops the objective's constant."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    with tempfile.TemporaryDirectory() as folder:
        answer = Path(folder, "answer.sol")
        try:
            command = ["esolver", "-O", str(answer), str(path)]
            subprocess.run(command, capture_output=True, timeout=limit, check=True)
        except subprocess.SubprocessError:
            return None
        if not answer.exists() or not re.search("OPTIMAL|INFEASIBLE|UNBOUNDED", answer.read_text()):
            return None
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, None


def main(folder: Path, limit: float) -> None:
    peers = {"HiGHS": with_highs} | ({"QSopt_ex": with_qsopt_ex} if shutil.which("esolver") else {})
    paths = sorted(x for x in folder.iterdir() if x.suffix.lower() == ".mps")
    Program("x", minimize="x", subject_to="x >= 1").solve()  # imports are not timed
    header("File", "verifier", *peers)
    table = []
    for path in paths:
        table.append(results := [job(path, limit) for job in (with_verifier, *peers.values())])
        row(path.stem, *(f"{x[0]:.3g} s" if x else "fails" for x in results))
        ours, theirs = (x and x[1] for x in results[:2])
        if ours is not None and theirs is not None and abs(ours - theirs) > 1e-6 * (1 + abs(ours)):
            print(f"{path.name}: HiGHS found {theirs}, and verifier {ours}", file=sys.stderr)
    columns = list(zip(*table, strict=True))
    row("solved", *(f"{sum(map(bool, column))} of {len(paths)}" for column in columns))
    shared = [
        [(a[0], b[0]) for a, b in zip(columns[0], x, strict=True) if a and b] for x in columns[1:]
    ]
    totals = (sum(a for a, _ in pairs) / sum(b for _, b in pairs) for pairs in shared)
    row("ours / theirs, in total", "", *(f"{x:.2g}" for x in totals))
    medians = (statistics.median(a / max(b, 1e-4) for a, b in pairs) for pairs in shared)
    row("ours / theirs, at the median", "", *(f"{x:.2g}" for x in medians))


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    main(Path(sys.argv[1]), float(sys.argv[2]) if sys.argv[2:] else 60.0)
