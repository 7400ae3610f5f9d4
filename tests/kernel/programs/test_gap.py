"""The gap rule, cones and infeasibility, on proofs that are written out by hand."""

import random
from fractions import Fraction

import pytest
from flint import arb, fmpq

from tests.support.certificates import (
    LOGISTIC,
    curvature,
    findings,
    gap,
    model,
    problem,
    refused,
    span,
    stationary,
    stored,
)
from verifier.kernel import EXPONENTIAL, SECOND_ORDER
from verifier.kernel.arithmetic.balls import working_precision
from verifier.kernel.arithmetic.elimination import Equation, Inequality, bound, enclose

SQUARE = problem("1 +1 1", "(1 - z)^2")
# Minimize 1 - w1 in the unit disc. The multipliers are those of (1, w1, w2).
DISC = problem("1 0 +1 1", "1 - z", ball="1")
INSIDE = "0." + "9" * 40


def contains(number, value):
    lower, upper = span(number)
    return lower <= Fraction(value) <= upper


def test_a_near_minimizer_encloses_the_true_one():
    found = findings(SQUARE, gap("1.000000000000000000000000000001", confined=[0]))
    assert (found.status, found.unique, span(found.worst_error)) == ("attained", True, (0, 0))
    assert contains(found.optimum, 0)
    assert contains(found.minimizer[0], 1)
    assert span(found.gap)[1] < Fraction(1, 10**29)


def test_a_far_point_is_rejected():
    with refused("does not balance"):
        findings(SQUARE, gap("3", confined=[0], reach="1"))


def test_an_unbalanced_variable_must_stay_within_the_radius():
    near = {"predictor": ["1.001"], "confined": [0], "reach": "1/10"}
    assert contains(findings(SQUARE, gap("") | near).minimizer[0], 1)
    with refused("does not balance"):
        findings(SQUARE, gap("", radius="1/2000") | near)


def test_a_slope_too_small_to_see_is_no_optimum():
    with refused("does not balance"):
        findings(problem("1 +1 1", "-1e-60*z"), gap("0"))
    with refused("does not balance"):
        findings(problem("1 +1 1", LOGISTIC), gap("100", confined=[0]))


@pytest.mark.parametrize("a", ["1e-20", "-1e-20"])
def test_a_listed_negative_subgradient_is_a_slope_within_the_step(a):
    with refused("not minus a slope"):
        findings(SQUARE, gap("1", [(0, a)]))


def test_a_negative_subgradient_on_a_straight_piece_is_compared_exactly():
    both = problem("1 +1 1/2; 1 -1 1/2", "max(0, 1 - z)/3")
    assert contains(findings(both, gap("0", [(0, "1/3"), (1, "1/3")])).optimum, "1/3")
    with refused("not minus a slope"):
        findings(both, gap("0", [(0, "1/3 + 1e-99"), (1, "1/3 + 1e-99")]))


def test_a_listed_negative_subgradient_pays_for_its_step():
    kinked = problem("1 +1 1", "abs(z)")
    assert contains(findings(kinked, gap("1/100", [(0, "0")], step="1/50")).optimum, 0)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"predictor": ["1.0000000001", "0"]}, "breaks constraint"),
        ({"multipliers": ["0.9999999999", "-1", "0"]}, "dual cone"),
        ({"multipliers": ["1", "-1"]}, "3 numbers"),
        ({"precision": 8}, "precision"),
        ({"radius": "0"}, "not positive"),
        ({"step": "-1"}, "not positive"),
        ({"confined": [1]}, "no row 1|no row '1'"),
        ({"flat": [["0", "1"]]}, "not flat"),
        ({"flat": [["0", "0"]]}, "echelon"),
    ],
)
def test_each_part_of_a_proof_is_checked(change, message):
    proof = gap(f"{INSIDE} 0", multipliers="1 -1 0")
    found = findings(DISC, proof)
    assert found.unique is True
    assert contains(found.minimizer[0], 1)
    with refused(message):
        findings(DISC, proof | change)


def test_the_gap_counts_the_cone_s_slack():
    found = findings(DISC, gap("1/2 0", multipliers="1 -1 0"))
    assert span(found.optimum) == (0, Fraction(1, 2))
    assert contains(found.minimizer[0], 1)


def test_a_balanced_dual_alone_shows_no_minimizer():
    """The lowering of 1/x has t with (t + x, t - x, 2) in a cone. The dual point is t >= 0."""
    found = findings(model("x", "1/x"), gap("1e30 1e-30 1", [(0, "-1")], "1/2 1/2 0 0"))
    assert (found.status, found.minimizer) == ("finite", None)
    assert contains(found.optimum, 0)


def test_flat_directions_need_their_own_first_variables():
    twice = problem("1 1 1 +1 1", "(1 - z)^2")
    flat = [["1", "0", "-1"], ["0", "1", "-1"]]
    assert findings(twice, gap("1 0 0", confined=[0], flat=flat)).unique is False
    with refused("echelon"):
        findings(twice, gap("1 0 0", confined=[0], flat=[flat[0], ["1", "-1", "0"]]))


def test_a_negative_subgradient_at_the_end_of_its_kink_gives_no_exact_zero():
    def weight(l1):
        lasso = problem("1 +1 1", "(1 - z)^2/2", l1=l1)
        return span(findings(lasso, gap("0", [(1, "-1/" + l1)], confined=[0, 1])).minimizer[0])

    assert weight("2") == (0, 0)
    assert weight("1")[0] < 0 < weight("1")[1]


def test_a_straight_row_gives_no_uniqueness():
    both = problem("1 +1 1/2; 1 -1 1/2")
    found = findings(both, gap("0", [(0, "1"), (1, "1")], probes=["1.001"]))
    assert found.unique == "unknown"
    assert contains(found.minimizer[0], -1)
    assert contains(found.minimizer[0], 1)


def test_only_cuts_that_hold_a_minimizer_count():
    certificate = stored("solution-ball")
    posed, proof = certificate["statement"]["problem"], certificate["proof"]
    outside = findings(posed, proof | {"cuts": ["-5", "5"]})
    assert outside.unique == "unknown"
    assert contains(outside.best_error, "1/10")
    assert contains(outside.worst_error, "3/10")
    assert findings(posed, proof | {"cuts": proof["cuts"][:1] * 2}).unique == "unknown"
    with refused("every variable enclosed"):
        findings(problem("1 +1 1"), gap("2", cuts=["3"]))


def test_a_program_with_auxiliary_variables_takes_no_cuts():
    bowl, proof = model("x", "x^2"), gap("0 1", multipliers="0", confined=[0])
    assert contains(findings(bowl, proof).minimizer[0], 0)
    with refused("every variable enclosed"):
        findings(bowl, proof | {"cuts": ["1"]})


def test_other_rules_respect_the_cones():
    hinge = problem("1 +1 1", ball="2")
    assert findings(hinge, stationary("3/2", multipliers="0 0", others=[["2"]])).unique is False
    for proof, message in [
        (stationary("3", multipliers="0 0"), "breaks constraint"),
        (stationary("3/2", multipliers="0 0", others=[["3"]]), "not a minimizer"),
        (stationary("2", multipliers="1 0"), "slack constraint has a multiplier"),
        (curvature("1", multipliers=["0", "0"]), "only linear inequalities"),
        ({"rule": "unbounded", "start": ["0"], "direction": ["1"]}, "ray is infeasible"),
        ({"rule": "unbounded", "start": ["3"], "direction": ["0"]}, "start is infeasible"),
    ]:
        with refused(message):
            findings(hinge, proof)


@pytest.mark.parametrize(
    ("limit", "multipliers", "message"),
    [
        ("0", "1 1 0", None),
        ("1", "1 1 0", "contradict"),
        ("0", "2 1 0", "cancel"),
        ("2", "-1 -1 0", "negative"),
    ],
)
def test_infeasibility(limit, multipliers, message):
    posed = model("x", "x", "x >= 1", f"x <= {limit}")
    proof = {"rule": "infeasible", "multipliers": multipliers.split()}
    if message is None:
        assert findings(posed, proof).status == "infeasible"
    else:
        with refused(message):
            findings(posed, proof)


@pytest.mark.parametrize(
    ("point", "primal", "dual"),
    [
        ("0 1 1", True, True),
        ("1 1 27/10", False, False),
        ("1 1 28/10", True, False),
        ("-1 0 0", True, False),
        ("1 0 1", False, False),
        ("0 -1 1", False, False),
        ("0 1 -1", False, False),
        ("-1 -1 1", False, True),
        ("-1 -1 99/100", False, False),
    ],
)
def test_the_exponential_cone(point, primal, dual):
    numbers = list(map(fmpq, point.split()))
    assert (EXPONENTIAL.contains(numbers), EXPONENTIAL.dual_contains(numbers)) == (primal, dual)


@pytest.mark.parametrize("cone", [SECOND_ORDER, EXPONENTIAL])
def test_a_cone_s_confinements_hold_of_its_points(cone):
    draw, tried = random.Random(0), 0
    with working_precision(128):
        while tried < 300:
            s, z = ([fmpq(draw.randint(-40, 40), 10) for _ in range(3)] for _ in range(2))
            if cone.contains(s) and cone.dual_contains(z) and any(z):
                tried += 1
                slack = arb(sum(a * b for a, b in zip(s, z, strict=True))).upper()
                for form, value in cone.confinements(list(map(arb, z)), slack):
                    assert sum(c * s[k] for k, c in form.items()).overlaps(value)
                assert not any(
                    sum(c * s[k] for k, c in form.items()) < 0 for form in cone.inequalities(3)
                )


@pytest.mark.parametrize(("size", "entries"), [(6, 2), (30, 3), (24, 24)])
def test_elimination_encloses_the_solution(size, entries):
    draw = random.Random(size)
    x = [draw.randint(-9, 9) for _ in range(size)]
    forms = [
        {j: arb(draw.randint(1, 99)) for j in {k % size, *draw.sample(range(size), entries)}}
        for k in range(size + 3)
    ]
    noise = (arb(draw.uniform(-1e-12, 1e-12), 1e-12) for _ in forms)
    with working_precision(128):
        equations = [Equation(f, sum(c * x[j] for j, c in f.items()) + next(noise)) for f in forms]
        found = enclose(equations, {})
    assert all(found[j].contains(x[j]) and found[j].rad() < 1e-6 for j in range(size))


def test_what_the_equations_leave_free_is_not_enclosed():
    one = arb(1)
    equations = [
        Equation({0: one, 1: one}, one),
        Equation({0: 2 * one, 1: 2 * one}, 2 * one),
        Equation({2: one}, one),
    ]
    assert list(enclose(equations, {})) == [2]
    simplex = [
        Inequality({0: one}, arb(0)),
        Inequality({1: one}, arb(0)),
        Inequality({0: -one, 1: -one}, -one),
    ]
    found = bound([*simplex, Inequality({2: one, 0: -one}, one)], {})
    assert sorted(found) == [0, 1]
    assert all(found[0].contains(end) for end in (0, 1))
