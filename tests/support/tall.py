"""Holds the check in floats against 200-bit balls: python -m tests.support.tall [COUNT]"""

import sys
from collections import Counter
from contextlib import suppress
from fractions import Fraction
from unittest.mock import patch

import numpy as np
from flint import arb, fmpq

from verifier import Distribution, Problem
from verifier.kernel import Ellipsoid, Rejected, ends, working_precision
from verifier.kernel.arrays import packed, sums
from verifier.kernel.programs import ellipsoid
from verifier.search.budget import OutOfBudget
from verifier.search.floats.tall import in_floats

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


def lowered(problem):
    """With every table taken for a tall one."""
    with patch.object(packed, "TALL", 1):
        return problem._formal().lowered({})


def assert_terms_hold(problem, proof):
    """Each sum in floats holds the true one, and claims no more curvature than there is."""
    block, exact = lowered(problem).blocks[0][1], problem._formal().lowered({}).blocks[0][1]
    with working_precision(100):
        ours = block.rows.terms(block, proof)
    with working_precision(200):
        true = ellipsoid._terms(exact, Ellipsoid(proof.point, [fmpq(1, 2**300)] * len(proof.point)))
        assert ours.value.contains(true.value)
        assert all(map(arb.contains, ours.gradient, true.gradient))
        assert not any(ours.curvature[j, j] > true.curvature[j, j] for j in range(block.rows.width))


def outcome(seed):
    problem = seeded_problem(seed)
    with patch.object(sums, "_STRIP", 256), np.errstate(all="ignore"):
        solved = None
        with suppress(Rejected, OutOfBudget, np.linalg.LinAlgError):
            solved = in_floats(lowered(problem), 6)
        if solved is None:
            return "refused"
        assert_terms_hold(problem, solved.proof)
    true, found = problem.solve(digits=60), solved.findings
    entries = [*true.minimizer.w, *([true.minimizer.w0] if problem.bias else [])]
    pairs = [(found.optimum, true.optimum), (found.worst_error, true.worst_error)]
    for ours, theirs in [*pairs, *zip(found.minimizer, entries, strict=True)]:
        low, high = (Fraction(int(x.p), int(x.q)) for x in ends(ours))
        assert low <= theirs.lower <= theirs.upper <= high, seed
    return "holds"


if __name__ == "__main__":
    print(dict(Counter(map(outcome, range(int(sys.argv[1]) if sys.argv[1:] else 500)))))
