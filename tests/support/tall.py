"""Holds the check in floats against 200-bit balls: python -m tests.support.tall [COUNT]"""

import sys
from collections import Counter
from contextlib import contextmanager
from fractions import Fraction
from unittest.mock import patch

import numpy as np
from flint import arb, fmpq
from scipy import sparse

from verifier import Distribution, Problem
from verifier.api.predictor import entries_of
from verifier.kernel import WIDE, Ellipsoid, MulticlassProblem, Rejected, ends, working_precision
from verifier.kernel.arrays import packed, sums, tables
from verifier.kernel.programs import ellipsoid
from verifier.search.budget import OutOfBudget
from verifier.search.floats.softmax import softmax_in_floats
from verifier.search.floats.tall import in_floats
from verifier.search.floats.wide import ridged_in_floats

LOSSES = ["logistic", "logistic", "exponential", "log(1 + exp(-3*z)) + max(0, 1 - z)^2/10"]


def seeded_problem(seed, rows=600):
    """Its columns may be badly scaled, far from 0, heavy-tailed, or short decimals."""
    random = np.random.default_rng(seed)
    count = random.integers(1, 5)
    X = random.standard_t(random.choice([1.5, 3, 50]), (rows, count))
    y = np.tanh(X) @ random.normal(size=count) + random.logistic(size=rows) > 0
    X = X.round(2) if random.random() < 0.3 else X * 10.0 ** random.integers(-8, 9, count)
    X[:, 0] += X[:, 0].std() * random.choice([0, 0, 30, 1000])
    weights = random.integers(1, 9, rows) if random.random() < 0.3 else None
    options = [{}, {"ridge": "1/100"}, {"noise": "1/10"}, {"bias": False}][random.integers(4)]
    return Problem(Distribution.from_arrays(X, y, weights), LOSSES[seed % len(LOSSES)], **options)


@contextmanager
def every_table_tall():
    with patch.object(packed, "TALL", 1), patch.object(tables, "TALL", 1):
        yield


def lowered(problem):
    with every_table_tall():
        return problem._formal().lowered({})


def assert_terms_hold(problem, proof):
    """Each sum in floats holds the true one, and claims no more curvature than there is."""
    block, exact = lowered(problem).blocks[0][1], problem._formal().lowered({}).blocks[0][1]
    with working_precision(100):
        ours, least = block.rows.terms(block, proof)
    with working_precision(200):
        tiny = Ellipsoid(proof.point, [fmpq(1, 2**300)] * len(proof.point))
        true, hessian = ellipsoid._terms(exact, tiny)
        assert ours.value.contains(true.value)
        assert all(map(arb.contains, ours.gradient, true.gradient))
        assert not any(least[j, j] > hessian[j, j] for j in range(block.rows.width))


def seeded_wide_problem(seed):
    random = np.random.default_rng(seed)
    X = sparse.random_array((80, 1100), density=0.004, rng=random, format="csr")
    X.data = random.standard_t(random.choice([1.5, 50]), X.nnz) * 10.0 ** random.integers(-3, 2)
    X.data = X.data.round(2) if seed % 3 == 0 else X.data
    weights = random.integers(0, 9, 80) if random.random() < 0.4 else None
    options = [{}, {"noise": "1/10"}, {"bias": False}][random.integers(3)]
    table = Distribution.from_arrays(X, random.random(80) < 0.6, weights)
    return Problem(table, LOSSES[seed % len(LOSSES)], ridge=f"1e-{seed % 3 + 1}", **options)


def seeded_softmax_problem(seed, rows=120):
    random = np.random.default_rng(seed)
    X = random.standard_t(random.choice([2, 50]), (rows, 2))
    y = (np.tanh(X) @ random.normal(size=(2, 3)) + random.gumbel(size=(rows, 3))).argmax(axis=1)
    X = X.round(2) if random.random() < 0.3 else X * 10.0 ** random.integers(-4, 5, 2)
    weights = random.integers(0, 9, rows) if random.random() < 0.4 else None
    options = {"bias": seed % 2 == 0, "ridge": "1/100" if seed % 4 < 2 else 0}
    return Problem(Distribution.from_arrays(X, y, weights), "softmax", **options)


def checked_in_floats(problem):
    formal = problem._formal()
    with every_table_tall(), patch.object(sums, "_STRIP", 256), np.errstate(all="ignore"):
        if isinstance(formal, MulticlassProblem):
            return softmax_in_floats(formal, 6)
        search = ridged_in_floats if formal.table.dimension > WIDE else in_floats
        return search(formal.lowered({}), 6)


def outcome(seed, seeded=seeded_problem):
    """The other side of the comparison uses none of the rules that the floats serve."""
    problem = seeded(seed)
    try:
        solved = checked_in_floats(problem)
    except (Rejected, OutOfBudget, np.linalg.LinAlgError):
        return "refused"
    if seeded is seeded_problem:
        with patch.object(sums, "_STRIP", 256):
            assert_terms_hold(problem, solved.proof)
    true, found = problem.solve(digits=60), solved.findings
    assert "rounding" in found.lemmas
    pairs = [(found.optimum, true.optimum), (found.worst_error, true.worst_error)]
    if found.unique:
        pairs += zip(found.minimizer, entries_of(true.minimizer), strict=True)
    for ours, theirs in pairs:
        low, high = (Fraction(int(x.p), int(x.q)) for x in ends(ours))
        assert low <= theirs.lower <= theirs.upper <= high, seed
    return "holds"


if __name__ == "__main__":
    count = int(sys.argv[1]) if sys.argv[1:] else 500
    shares = {seeded_problem: count, seeded_wide_problem: count // 20}
    for seeded, share in (shares | {seeded_softmax_problem: count // 20}).items():
        print(seeded.__name__, dict(Counter(outcome(seed, seeded) for seed in range(share))))
