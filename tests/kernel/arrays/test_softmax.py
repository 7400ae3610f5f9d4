"""The rule `ellipsoid` for several classes, in floats and in balls."""

from dataclasses import replace

import numpy as np
import pytest
from flint import arb, fmpq

import verifier
from tests.support.certificates import refused
from tests.support.tall import checked_in_floats, every_table_tall, outcome, seeded_softmax_problem
from verifier import Distribution, Problem
from verifier.kernel import Ellipsoid, Enclosure, check_softmax, parse, working_precision
from verifier.kernel.classification import softmax


def in_floats(formal, proof):
    with every_table_tall():
        return check_softmax(formal, proof)


def test_the_enclosures_hold_those_of_the_cones():
    small = lambda seed: seeded_softmax_problem(seed, 30)  # noqa: E731
    assert [outcome(seed, small) for seed in range(4)].count("holds") > 2


@pytest.mark.parametrize("seed", range(6))
def test_the_sums_hold_those_of_balls_at_any_point(seed):
    formal = seeded_softmax_problem(seed, 900)._formal()
    with every_table_tall():
        rows, masses = formal.table.rows(formal.has_bias, {})
    classes = [formal.classes[i] for i in formal.table.live({})]
    sizes = np.repeat(np.append(abs(rows.rounded.points).mean(axis=0), 1)[: rows.width], 3)
    point = [fmpq(*(1 / x).as_integer_ratio()) * (k * k % 5 - 2) / 3 for k, x in enumerate(sizes)]
    radii = [fmpq(*(2.0**-30 / x).as_integer_ratio()) for x in sizes]
    with working_precision(200):
        ours, least = rows.softmax_terms(classes, masses, Ellipsoid(point, radii))
        tiny = Ellipsoid(point, [x / 2**200 for x in radii])
        true, grams = softmax._terms_in_balls(rows.exact, classes, masses, tiny)
    assert ours.value.contains(true.value)
    assert all(map(arb.contains, ours.gradient, true.gradient))
    assert ours.error(arb(1)) == true.error(arb(1))
    for pair, gram in grams.items():
        assert all(gram[j, j] / 4 < least[pair][j, j] < gram[j, j] for j in range(rows.width))


def test_the_hessian_is_the_gradients_rate_of_change():
    formal = seeded_softmax_problem(2, 20)._formal()
    rows, masses = formal.table.rows(True, {})
    classes, step = [formal.classes[i] for i in formal.table.live({})], fmpq(1, 2**80)

    def terms(moved):
        point = [fmpq(k % 4, 10**5) + step * (k == moved) for k in range(9)]
        return softmax._terms_in_balls(rows, classes, masses, Ellipsoid(point, [step] * 9))

    with working_precision(300):
        here, grams = terms(None)
        hessian = softmax._hessian(grams, 3, 3)
        for j in range(9):
            rates = [
                (a - b) / step for a, b in zip(terms(j)[0].gradient, here.gradient, strict=True)
            ]
            assert list(map(float, rates)) == pytest.approx(
                [float(hessian[i, j]) for i in range(9)]
            )


@pytest.mark.parametrize("seed", range(4))
def test_only_a_ridge_without_a_bias_leaves_one_minimizer(seed):
    assert checked_in_floats(seeded_softmax_problem(seed)).findings.unique == (seed == 1)


@pytest.mark.parametrize("check", [in_floats, check_softmax])
@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda p: replace(p, point=[p.point[0] + p.radii[0], *p.point[1:]]), "gradient is too"),
        (lambda p: replace(p, point=[*p.point[:-1], p.point[-1] + 1]), "gradient is too large"),
        (lambda p: replace(p, radii=[x / 2**80 for x in p.radii]), "gradient is too large"),
        (lambda p: replace(p, radii=[x * 2**30 for x in p.radii]), "curvature"),
        (lambda p: replace(p, radii=[fmpq(0), *p.radii[1:]]), "radius is not positive"),
        (lambda p: replace(p, radii=p.radii[1:]), "expected 9 numbers"),
        (lambda p: replace(p, point=p.point[1:]), "expected 9 numbers"),
        (lambda p: replace(p, point=p.point[1:], radii=p.radii[1:]), "expected 9 numbers"),
    ],
)
def test_a_faulty_proof(check, change, message):
    problem = seeded_softmax_problem(2)
    proof = checked_in_floats(problem).proof
    assert check(problem._formal(), proof).findings.optimum > 0
    with refused(message):
        check(problem._formal(), change(proof))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda f: {"losses": f.losses[::-1]}, "only softmax"),
        (lambda f: {"losses": [parse("logsumexp(f1, f2) - f1"), *f.losses[1:]]}, "only softmax"),
        (lambda f: {"sums_to_zero": True}, "only softmax"),
        (lambda f: {"penalties": {"l1": parse("1")}}, "only softmax"),
        (lambda f: {"penalties": {"ridge": parse("-1e-30")}}, "is negative"),
    ],
)
def test_another_problem(change, message):
    problem = seeded_softmax_problem(2)
    formal, proof = problem._formal(), checked_in_floats(problem).proof
    with refused(message):
        check_softmax(replace(formal, **change(formal)), proof)


def test_scores_whose_rounding_hides_the_probabilities():
    formal = seeded_softmax_problem(2)._formal()
    with refused("score is too large"):
        in_floats(formal, Ellipsoid([fmpq(0)] * 6 + [fmpq(2**50)] * 3, [fmpq(1)] * 9))


@pytest.mark.parametrize("check", [in_floats, check_softmax])
def test_a_tie_is_left_open(check):
    table = Distribution.from_arrays([[1.0]] * 60, [0, 1, 2] * 20)
    proof = Ellipsoid([fmpq(0)] * 3, [fmpq(1, 2**20)] * 3)
    error = check(Problem(table, "softmax", bias=False)._formal(), proof).findings.worst_error
    assert isinstance(error, Enclosure)
    assert (error.lower, error.upper) == (0, 1)


def test_a_tall_table_is_solved_saved_and_checked_without_cones():
    solution = seeded_softmax_problem(0, 12_000).solve()
    assert solution.attempts == (("vectorized check", "certified"),)
    assert solution.value("w").shape == (2, 3)
    assert verifier.check(solution.certificate).assumes == ("curvature", "rounding")
    assert verifier.check(solution.certificate, balls=True).assumes == ("curvature",)
