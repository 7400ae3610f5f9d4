"""The checks in floats hold what balls give, and each of their bounds rejects."""

import json
from base64 import b64encode
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest
from flint import arb, arb_series, fmpq

from tests.support.certificates import FIXTURES, check, refused, replaced, stored
from tests.support.tall import assert_terms_hold, lowered, outcome, seeded_problem
from verifier import Distribution, Problem
from verifier.kernel import Ellipsoid, Enclosure, Stationary, check_solution, working_precision
from verifier.kernel.arrays import meant_matrix, taylor
from verifier.kernel.arrays.sums import float_weights
from verifier.kernel.formats.tables import read_atoms
from verifier.kernel.functions.jets import jet_of
from verifier.search.floats.tall import in_floats

PACKED = FIXTURES.parent / "format-3" / "packed"


def test_the_enclosures_hold_those_of_balls():
    assert [*map(outcome, range(24))].count("holds") > 15


@pytest.mark.parametrize("seed", range(8))
def test_the_sums_hold_far_from_the_minimizer_too(seed):
    problem = seeded_problem(seed)
    rows = lowered(problem).rows.parts[0]
    sizes = np.append(np.abs(rows.rounded.points).max(axis=0), 1)[: rows.width]
    point = [fmpq(*(9 / x).as_integer_ratio()) / 3 for x in sizes.tolist()]
    assert_terms_hold(problem, Ellipsoid(point, [x / 2**30 for x in point]))


@pytest.mark.parametrize("loss", ["logistic", "exponential", "modified-huber", "hinge"])
def test_a_table_of_polynomials_holds_the_loss(loss):
    function = lowered(Problem(Distribution([(1, 1, 1)]), loss)).blocks[0][1].function
    margins = np.random.default_rng(0).normal(size=3000) * 2
    shifts, moves = np.full(3000, 1e-7), np.full(3000, 1e-4)
    with working_precision(200):
        jets, jet = (
            taylor.TaylorTable(function, margins).at(margins, shifts, moves),
            jet_of(function),
        )
        for z, *floats in list(zip(margins.tolist(), *(x.tolist() for x in jets), strict=True))[
            ::10
        ]:
            value, slope, value_error, slope_error, curvature = floats
            for side in -1, 1:
                true = jet(arb(z) + side * 1e-7)
                assert abs(true[0] - value) <= value_error
                assert abs(true[1] - slope) <= slope_error
                assert jet(arb(z) + side * 1e-4)[2] >= curvature


def sample(X=None, weights=None, loss="logistic", **options):
    random = np.random.default_rng(1)
    X = random.normal(size=(400, 2)) if X is None else X
    y = random.random(len(X)) < 0.6
    return Problem(Distribution.from_arrays(X, y, weights), loss, **options)


@pytest.fixture(scope="module")
def proof():
    return in_floats(lowered(sample()), 12).proof


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (
            lambda p: replace(p, point=[x + fmpq(1, 10**5) for x in p.point]),
            "gradient is too large",
        ),
        (lambda p: replace(p, radii=[fmpq(1, 10**14)] * 3), "gradient is too large"),
        (lambda p: replace(p, radii=[fmpq(10**9)] * 3), "curvature is not shown"),
        (lambda p: replace(p, radii=[fmpq(0)] * 3), "radius is not positive"),
        (lambda p: replace(p, radii=p.radii[1:]), None),
        (lambda p: replace(p, point=[fmpq(2**101)] * 3), "a number is too large for floats"),
    ],
)
def test_a_faulty_proof(proof, change, message):
    with refused(message):
        check_solution(lowered(sample()), change(proof))


@pytest.mark.parametrize(
    ("problem", "message"),
    [
        (lambda: sample(np.ones((400, 2))), "curvature is not shown"),
        (lambda: sample(weights=[1e-40] + [1] * 399), "weight is out of range"),
        (lambda: sample(loss="exp(-100000*z)"), "loss is too large"),
        (lambda: sample().subject_to("w0 >= -9"), "no constraints"),
    ],
)
def test_a_table_that_floats_cannot_check(proof, problem, message):
    with refused(message):
        check_solution(lowered(problem()), proof)


def test_a_series_that_the_library_cuts_short(proof, monkeypatch):
    monkeypatch.setattr(taylor, "arb_series", lambda terms, prec: arb_series(terms, prec=2))
    with refused("cut short"):
        check_solution(lowered(sample()), proof)


def test_a_weight_above_1_has_no_bound_on_its_rounding():
    assert list(float_weights([fmpq(1), fmpq(1, 2)])) == [1, 0.5]
    with refused("weight is out of range"):
        float_weights([fmpq(2), fmpq(1, 2)])


def test_an_entry_beyond_the_bounds_on_underflow(proof):
    program = lowered(sample())
    program.rows.parts[0].rounded.points[0, 0] = 2.0**101
    with refused("entry is too large"):
        check_solution(program, proof)


def test_a_margin_within_its_rounding_is_left_open():
    X = np.array([[1.0], [1], [1], [0]] * 50)
    problem = Problem(Distribution.from_arrays(X, [1, 1, 0, 1] * 50), "logistic", bias=False)
    point = [fmpq(*np.log(2).item().as_integer_ratio())]
    error = check_solution(
        lowered(problem), Ellipsoid(point, [fmpq(1, 2**20)])
    ).findings.worst_error
    assert isinstance(error, Enclosure)
    assert (error.lower, error.upper) == (fmpq(1, 4), fmpq(1, 2))


@pytest.mark.parametrize("seed", range(4))
def test_a_subtotal_is_exact(seed):
    random = np.random.default_rng(seed)
    floats = random.normal(size=(5000, 3)) * 10.0 ** random.integers(
        -300 * (seed % 2), 9, (5000, 3)
    )
    floats[:, 1], floats[::7, 2] = floats[:, 1].round(2), 0.1
    matrix, chosen = meant_matrix(floats), random.random(5000) < 0.5
    assert matrix.subtotal(chosen) == matrix.combine([fmpq(int(x)) for x in chosen])


@pytest.mark.parametrize("seed", range(8))
def test_merged_rows_give_the_findings_of_all_rows(seed):
    problem = seeded_problem(seed, 200)
    problem.loss = ["hinge", "max(0, 1 - z, 1 - 3*z)"][seed % 2]
    proof = problem.solve()._certificate.proof
    ours, theirs = (
        check_solution(x, proof) for x in (lowered(problem), problem._formal().lowered({}))
    )
    assert replace(ours.findings, lemmas=None) == replace(theirs.findings, lemmas=None)
    assert ("rounding" in ours.lemmas) == (ours.findings.unique is True and any(proof.point))
    if proof.negative_subgradients:
        row, a = min(proof.negative_subgradients.items())
        for listed in (
            {**proof.negative_subgradients, row: a + fmpq(1, 10**30)},
            {**proof.negative_subgradients, row + 1: fmpq(7)},
        ):
            with refused():
                check_solution(lowered(problem), replace(proof, negative_subgradients=listed))
    moved = [x + fmpq(1, 10**30) for x in proof.point]
    with refused():
        check_solution(
            lowered(problem), Stationary(moved, proof.negative_subgradients, (), proof.optimal_set)
        )


@pytest.mark.parametrize(
    ("name", "key", "value", "message"),
    [
        ("floats", "floats", "AAAA", "do not fill a row"),
        ("floats", "floats", "*", "do not fill a row"),
        ("floats", "labels", "\ud800" * 10_000, "neither"),
        ("floats", "floats", b64encode(np.full(10_000, 2.0**62).tobytes()).decode(), "or more"),
        ("decimals", "decimals", "\ud800\n" * 9999 + "1", "no decimal numeral"),
        ("floats", "labels", "", "do not fill a row"),
        ("floats", "masses", ["1/2", "1/2"], "a label and a mass"),
        ("floats", "masses", ["1/2"], "masses sum"),
        ("decimals", "labels", "?" * 10_000, "neither"),
        ("decimals", "decimals", "nan\n" * 9999 + "1", "no decimal numeral"),
        ("decimals", "decimals", "1-\n" * 9999 + "1", "no decimal numeral"),
        ("decimals", "decimals", "1e-99999\n" * 9999 + "1", "no decimal numeral"),
        ("decimals", "decimals", "1e999\n" * 9999 + "1", "no finite float"),
        ("decimals", "decimals", "1\n" * 9999 + "1,2", "differ in their features"),
    ],
    ids=lambda x: ascii(x)[:12],
)
def test_a_damaged_packed_table(name, key, value, message):
    certificate = json.loads((PACKED / f"{name}.json").read_text())
    assert "rounding" in check(certificate)
    with refused(message):
        check(replaced(certificate, ("statement", "problem", "atoms", key), value))


@pytest.mark.parametrize(
    "numeral", ["0.333333", "-123456.789", "1234567.891", "1e-400", "0.10000000000000001", "+.5"]
)
def test_a_packed_decimal_is_exact(numeral):
    table = read_atoms({"labels": "+-", "masses": ["1/2"], "decimals": f"{numeral}\n0.1"})
    rows = table.exact_rows(bias=False).rows()
    assert [Fraction(str(x)) for (x,) in rows] == [Fraction(numeral), Fraction("-0.1")]


def test_a_packed_table_of_one_row():
    assert read_atoms({"labels": "+", "masses": ["1"], "decimals": "1.5"}).floats == 1.5


def test_the_rule_also_runs_in_balls():
    certificate = stored("solution-ellipsoid")
    assert check(certificate) == {"curvature"}
    moved = f"{Fraction(certificate['proof']['predictor'][0]) + Fraction(1, 1000)}"
    with refused("gradient is too large"):
        check(replaced(certificate, ("proof", "predictor", 0), moved))
