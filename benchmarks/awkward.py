"""Solves seeded awkward tables beside Clarabel: python -m benchmarks.awkward [COUNT] [FIRST]"""

import contextlib
import statistics
import sys
import time
import warnings

import cvxpy as cp

from tests.support.awkward import awkward
from verifier import Distribution, Problem

TERMS = {
    "hinge": lambda z: cp.pos(1 - z),
    "logistic": lambda z: cp.logistic(-z),
    "squared-hinge": lambda z: cp.square(cp.pos(1 - z)),
}


def clarabel_seconds(seed: int) -> float:
    X, y, loss, ridge = awkward(seed)
    start, w = time.perf_counter(), cp.Variable(X.shape[1])
    risk = cp.sum(TERMS[loss](cp.multiply(y, X @ w + cp.Variable()))) / len(y)
    with warnings.catch_warnings(action="ignore"), contextlib.suppress(cp.SolverError):
        cp.Problem(cp.Minimize(risk + ridge / 2 * cp.sum_squares(w))).solve("CLARABEL")
    return time.perf_counter() - start


def main(count: int = 500, first: int = 0) -> None:
    times, ratios, unanswered, enclosed = [], [], 0, 0
    Problem(Distribution.from_arrays(*awkward(1)[:2]), "hinge").solve()  # imports are not timed
    for seed in range(first, first + count):
        X, y, loss, ridge = awkward(seed)
        start = time.perf_counter()
        solution = Problem(Distribution.from_arrays(X, y), loss, ridge=ridge).solve(time_limit=20)
        times.append(time.perf_counter() - start)
        ratios.append(times[-1] / clarabel_seconds(seed))
        unanswered += solution.status == "undecided"
        errors = (solution.best_error, solution.worst_error)
        enclosed += any(error is not None and not error.is_exact for error in errors)
        if solution.status == "undecided" or times[-1] > 3:
            print(
                seed,
                X.shape,
                loss,
                ridge,
                f"{times[-1]:.1f} s",
                solution.status,
                *solution.notes,
                flush=True,
            )
    print(
        f"{count - unanswered} of {count} answered, {enclosed} of them with an error only enclosed"
    )
    print(f"seconds: median {statistics.median(times):.2g}, most {max(times):.2g}")
    print(f"ours / Clarabel's: median {statistics.median(ratios):.2g}, most {max(ratios):.3g}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
