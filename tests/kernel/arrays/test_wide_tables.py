"""The rule `ridge`, in floats and in balls, and wide tables in certificates."""

from base64 import b64encode
from dataclasses import replace

import numpy as np
import pytest
from flint import arb, fmpq
from scipy import sparse

import verifier
from tests.support.certificates import FIXTURES, check, refused, replaced
from tests.support.tall import checked_in_floats, outcome, seeded_wide_problem
from verifier import Distribution, Problem
from verifier.kernel import Ellipsoid, Ridge, check_solution, working_precision
from verifier.kernel.programs import ridge


def both_programs(problem):
    formal = problem._formal()
    return formal.lowered({}), replace(formal, table=formal.table.without_floats()).lowered({})


def test_the_enclosures_hold_those_of_another_rule():
    assert [outcome(seed, seeded_wide_problem) for seed in range(4)].count("holds") > 2


@pytest.mark.parametrize("seed", range(6))
def test_the_sums_hold_those_of_balls_at_any_point(seed):
    blocks = [program.blocks[0][1] for program in both_programs(seeded_wide_problem(seed))]
    size = max(1, int(abs(blocks[0].rows.nonzeros.floats).max()))
    point = [fmpq(k % 17 - 8, 7 * size) for k in range(blocks[0].rows.width)]
    with working_precision(200):
        ours, least = ridge._terms(blocks[0], Ridge(point, fmpq(1, 2**40)), 1100)
        true, curvature = ridge._terms(blocks[1], Ridge(point, fmpq(1, 2**300)), 1100)
    assert ours.value.contains(true.value)
    assert all(map(arb.contains, ours.gradient, true.gradient))
    assert not least.bias > curvature.bias
    assert least.weights > curvature.weights / 2


def test_the_bound_on_the_bias_is_below_the_true_curvature():
    """The bias and the one weight nearly cancel, so that only the ridge tells them apart."""
    table = Distribution([(100, +1, "1/3"), (100, -1, "2/3")])
    problem = Problem(table, "logistic", ridge="1/1000")
    true = problem.solve().minimizer.w0
    w = fmpq(1, 10**12)
    point = [w, fmpq(true.lower.numerator, true.lower.denominator) - 100 * w]
    found = check_solution(problem._formal().lowered({}), Ridge(point, fmpq(1, 10**4))).findings
    assert found.minimizer[1].upper > point[1] + 100 * w


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda p: replace(p, point=[*p.point[:-1], p.point[-1] + p.radius]), "gradient is too"),
        (lambda p: replace(p, point=[p.point[0] + p.radius, *p.point[1:]]), "gradient is too"),
        (lambda p: replace(p, radius=fmpq(1, 10**40)), "gradient is too large"),
        (lambda p: replace(p, radius=fmpq(10**9)), "gradient is too large"),
        (lambda p: replace(p, radius=fmpq(0)), "radius is not positive"),
        (lambda p: replace(p, point=p.point[1:]), "expected 1101 numbers"),
    ],
)
def test_a_faulty_proof(change, message):
    problem = seeded_wide_problem(2)
    proof = checked_in_floats(problem).proof
    for program in both_programs(problem):
        assert check_solution(program, proof).findings.unique
        with refused(message):
            check_solution(program, change(proof))


@pytest.mark.parametrize(
    ("options", "entry", "message"),
    [
        ({}, 1, "needs a ridge"),
        ({"l1": 1}, 1, "needs a ridge"),
        ({"ridge": 1, "ball": 9}, 1, "no constraints"),
        ({"ridge": 1}, 2.0**101, "entry is too large"),
    ],
)
def test_a_problem_that_the_rule_does_not_take(options, entry, message):
    table = Distribution.from_arrays(entry * sparse.eye_array(2, 1100, format="csr"), [1, -1])
    program = Problem(table, "logistic", **options)._formal().lowered({})
    with refused(message):
        check_solution(program, Ridge([fmpq(0)] * 1101, fmpq(1)))


@pytest.mark.parametrize("kind", ["f2", ">f8", ">i4"])
def test_a_wide_array_of_any_type(kind):
    table = Distribution.from_arrays(np.eye(2, 1100).astype(kind), [0, 1])
    assert Problem(table, "hinge", ridge=2, bias=False).solve().optimum == "7/8"


def test_a_matrix_in_so_many_variables_is_refused():
    table = Distribution.from_arrays(sparse.eye_array(2, 20_000, format="csr"), [1, -1])
    program = Problem(table, "logistic", bias=False)._formal().lowered({})
    with refused("dense unknowns"):
        check_solution(program, Ellipsoid([fmpq(0)] * 20_000, [fmpq(1)] * 20_000))


@pytest.fixture(scope="module")
def saved():
    X = sparse.random_array((30, 10_000), density=0.001, rng=0, format="csr")
    table = Distribution.from_arrays(X, np.arange(30) % 3 == 0)
    solution = Problem(table, "logistic", ridge="1/10").solve()
    assert solution.attempts == (("vectorized check with a ridge", "certified"),)
    return table, solution.certificate


def test_a_wide_table_is_packed_and_has_a_second_opinion(saved):
    table, certificate = saved
    assert "columns" in certificate["statement"]["problem"]["atoms"]
    assert verifier.check(certificate, table=table).assumes == ("curvature", "rounding")
    assert verifier.check(certificate, balls=True).assumes == ("curvature",)


def test_a_stored_wide_table():
    assert "rounding" in verifier.check(FIXTURES.parent / "format-3/packed/sparse.json").assumes


def packed(numbers, kind):
    return b64encode(np.array(numbers, kind).tobytes()).decode()


@pytest.mark.parametrize(
    ("key", "value", "message"),
    [
        ("counts", packed([1] * 30, "<u4"), "do not fit"),
        ("counts", "AAA=", "indices are damaged"),
        ("columns", packed([0] * 300, "<u4"), "out of order"),
        ("columns", packed([10_000] * 300, "<u4"), "past the dimension"),
        ("floats", packed([0] * 300, "<f8"), "is 0"),
        ("floats", packed([np.nan] * 300, "<f8"), "no finite float"),
        ("dimension", 1000, "more than 1,000 features"),
        ("labels", "+" * 29, "a label and a mass"),
    ],
    ids=lambda x: str(x)[:12],
)
def test_a_damaged_wide_table(saved, key, value, message):
    with refused(message):
        check(replaced(saved[1], ("statement", "problem", "atoms", key), value))
