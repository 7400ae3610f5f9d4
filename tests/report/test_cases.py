"""Each formula of a printed proof is evaluated at points of its own case, by another route."""

from collections import Counter
from contextlib import suppress
from fractions import Fraction
from itertools import product
from random import Random

import pytest
from flint import fmpq

from tests.support.in_coq import random_inequality_verdict, random_regret_verdict
from verifier import Distribution, Problem
from verifier.kernel import evaluate, holds, satisfies, subjects, truth_at
from verifier.report.cases import cases_of
from verifier.search.ranges.goals import Goal
from verifier.search.ranges.proposals import propose, solved_directly

VALUES = [fmpq(*Fraction(x).as_integer_ratio()) for x in "-3 -1 -1/2 0 1/4 1/2 3/4 1 2 7/2".split()]  # noqa: SIM905


def assert_every_sentence_is_true(verdict, random):
    statement, proof = verdict._theorem.statement, verdict._theorem.proof
    cases, seen = cases_of(statement, proof), Counter()
    grid = list(product(VALUES, repeat=len(statement.parameters)))
    points = (
        dict(zip(statement.parameters, x, strict=True)) for x in random.sample(grid, len(grid))
    )
    for point in filter(statement.applies, points):
        (k,) = [k for k, case in enumerate(cases) if holds(case.conditions, point)]
        seen[k] += 1
        if seen[k] > 3:
            continue
        assert holds(cases[k].signs, point)
        subjects(statement, point)
        known = truth_at(statement, point, propose(Goal(statement), point, solved_directly)).known
        assert cases[k].derivations
        for (left, _, right), relation, value, sign in cases[k].derivations:
            shown = evaluate(value, point)
            assert satisfies(evaluate(left, known) - evaluate(right, known) - shown, relation)
            assert satisfies(shown, sign)
    return len(seen)


def test_the_regret_of_the_modified_huber_loss():
    point = Distribution([(1, 1, "eta"), (1, -1, "1 - eta")])
    claim = "risk(a) - optimum >= (2*eta - 1 - max(-1, min(1, a)))^2"
    verdict = Problem(point, "modified-huber", bias=False).prove(claim, "0 < eta < 1, -5 < a < 5")
    assert assert_every_sentence_is_true(verdict, Random(0)) >= 5


@pytest.mark.parametrize("kind", [random_regret_verdict, random_inequality_verdict])
def test_random_proofs(kind):
    proved = []
    for seed in range(24):
        with suppress(ArithmeticError):
            verdict = kind(Random(seed))
            proved += [verdict] if verdict else []
    assert len(proved) >= 4
    assert all(assert_every_sentence_is_true(verdict, Random(0)) for verdict in proved)
