"""Semidefinite programs beside Clarabel, at 8 digits and at 20: python -m benchmarks.semidefinite

Each is the relaxation of the largest cut of a seeded random graph, posed in cvxpy.
"""

import os
import sys
import time

os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", RAYON_NUM_THREADS="1")

import cvxpy as cp
import numpy as np

import verifier


def largest_cut(order):
    edges = np.triu(np.random.default_rng(0).random((order, order)) < 0.3, 1) * 1.0
    edges += edges.T
    X = cp.Variable((order, order), PSD=True)
    cut = cp.sum(cp.multiply(np.diag(edges.sum(axis=0)) - edges, X)) / 4
    return cp.Problem(cp.Maximize(cut), [cp.diag(X) == 1])


def timed(job, *arguments, **options):
    start = time.process_time()
    return job(*arguments, **options), time.process_time() - start


def main(orders):
    verifier.certify(largest_cut(5))  # imports are not timed
    print("| Order | cvxpy + Clarabel | 8 digits | Ours / theirs | 20 digits | Ours / theirs |")
    print("| --- " * 6 + "|")
    for order in orders:
        value, theirs = timed(largest_cut(order).solve, solver="CLARABEL")
        cells = [str(order), f"{theirs:.2g} s"]
        for digits in 8, 20:
            solution, ours = timed(verifier.certify, largest_cut(order), digits=digits)
            assert abs(float(solution.optimum) - value) < 1e-5 * value
            cells += [f"{ours:.2g} s", f"{ours / theirs:.2g}"]
        print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main(list(map(int, sys.argv[1:])) or [20, 50, 100])
