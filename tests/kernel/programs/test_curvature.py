"""Enclosures in ball arithmetic. Each is compared with a minimizer known in closed form."""

from fractions import Fraction

import mpmath
import pytest

from tests.support.certificates import curvature, exactly, findings, model, problem, refused, span
from tests.support.oracles import mp
from verifier.kernel.refusals import Rejected

# 3/4 exp(-w) + 1/4 exp(w) is least at w = log(3)/2 = 0.5493061443..., where it is sqrt(3)/2.
LOPSIDED = problem("1 +1 3/4; 1 -1 1/4", "exp(-z)")
BALANCED = problem("1 +1 1/2; 1 -1 1/2", "exp(-z)")
BOTH = [0, 1]


def encloses(number, reference):
    lower, upper = span(number)
    with mpmath.workdps(60):
        return mp(lower) <= reference() <= mp(upper)


def least_radius(instance, predictor, **more):
    """The boundary between rejection and acceptance, to one percent."""
    low, high = Fraction(1, 10**12), Fraction(1, 100)
    findings(instance, curvature(predictor, str(high), **more))
    while high > low * Fraction(101, 100):
        middle = Fraction(float(low * high) ** 0.5)
        try:
            findings(instance, curvature(predictor, str(middle), **more))
            high = middle
        except Rejected:
            low = middle
    return float(high)


def test_a_minimizer_is_enclosed():
    found = findings(LOPSIDED, curvature("0.549306", curved=BOTH))
    assert encloses(found.optimum, lambda: mpmath.sqrt(3) / 2)
    assert span(found.minimizer[0]) == (Fraction("0.549305"), Fraction("0.549307"))
    assert (found.status, found.unique) == ("attained", True)
    assert exactly(found.best_error) == exactly(found.worst_error) == Fraction(1, 4)
    assert list(map(float, span(found.gap))) == [0, pytest.approx(1.25e-13, rel=0.01, abs=0)]
    assert found.lemmas == {"curvature"}


@pytest.mark.parametrize(
    ("instance", "predictor", "more", "needed"),
    [
        # The lemma needs 2 |gradient| / curvature, which is twice the distance on a line.
        (LOPSIDED, "0.549305144334", {"curved": BOTH}, 2e-6),
        (LOPSIDED, "0.549307144334", {"curved": [0]}, 4e-6),
        (problem("2 +1 1/2; 2 +1 1/2", "(1 - z)^2"), "0.500001", {"curved": BOTH}, 2e-6),
        (problem("1 +1 1", "1 - z", ridge="4"), "0.250001", {}, 2e-6),
        (problem("; ".join(["1/3 +1 1/16"] * 16), "(1 - z)^2"), "3.000001", {"curved": [0]}, 32e-6),
        (problem("1 0 +1 1/2; 0 1 +1 1/2", "z^2"), "1e-6 -2e-6", {"curved": BOTH}, 12e-6),
        (problem("1 0 +1 1", "z^2"), "1e-6 0", {"curved": [0], "flat": [["0", "1"]]}, 6e-6),
    ],
)
def test_the_radius_that_the_lemma_needs(instance, predictor, more, needed):
    assert least_radius(instance, predictor, **more) == pytest.approx(needed, rel=0.02)


def test_the_ridge_counts_in_the_optimum():
    found = findings(problem("1 +1 1", "1 - z", ridge="4"), curvature("0.2500001"))
    lower, upper = span(found.optimum)
    assert lower <= Fraction(7, 8) < upper < lower + Fraction("1e-12")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"predictor": ["0.5494"]}, "gradient is too large"),
        ({"radius": "0"}, "radius is not positive"),
        ({"radius": "-1"}, "radius"),
        ({"precision": 31}, "precision"),
        ({"precision": 32769}, "limit on precision"),
        ({"curved": []}, "no curvature"),
        ({"curved": [2]}, "no row"),
        ({"curved": [-1]}, "no row"),
        ({"predictor": ["1e30"]}, "gradient is too large|curvature"),
        ({"flat": [["1"]]}, "not flat"),
        ({"flat": [["0"]]}, "is zero"),
        ({"multipliers": ["0"]}, "expected 0"),
        ({"kinks": [[0, "1"]]}, "not within its kink"),
        ({"kinks": [[0, "0"]]}, "not within its kink"),
    ],
)
def test_proofs_that_show_nothing(change, message):
    with refused(message):
        findings(LOPSIDED, {**curvature("0.549306", curved=BOTH), **change})


def test_the_rise_must_exceed_the_descent():
    with refused("too large"):
        findings(problem("1 +1 1", "z^2"), curvature("1/4", "1/2", curved=[0]))


def test_the_least_precision():
    proof = {**curvature("0.549306", "1e-3", curved=BOTH), "precision": 32}
    assert findings(LOPSIDED, proof).status == "attained"


def test_a_separable_problem_has_no_minimizer_however_small_the_gradient():
    for radius in ("1e-9", "1", "3", "100"):
        with refused():
            findings(problem("1 +1 1", "exp(-z)"), curvature("80", radius, curved=[0]))


class TestFlatDirections:
    doubled = problem("1 1 +1 3/4; 1 1 -1 1/4", "exp(-z)")
    proof = curvature("0.549306 0", "1e-4", curved=BOTH, flat=[["1", "-1"]])

    def test_they_make_many_minimizers(self):
        assert findings(self.doubled, self.proof).unique is False

    def test_they_must_be_listed(self):
        with refused("every direction"):
            findings(self.doubled, {**self.proof, "flat": []})

    @pytest.mark.parametrize("option", [{"ridge": "1e-30"}, {"subject_to": "w1 >= 0"}])
    def test_they_move_no_penalty_or_constraint(self, option):
        with refused("not flat"):
            findings({**self.doubled, **option}, self.proof)


class TestKinks:
    # 3/4 |w - 1| + 1/4 |w + 1| is least at 1. There it rises by 1/2 to the left and 1 to the right.
    kinked = problem("1 +1 3/4; 1 -1 1/4", "abs(1 - z)")

    def test_a_kink_holds_the_minimizer(self):
        found = findings(self.kinked, curvature("1", kinks=[[0, "1/3"]], curved=[0]))
        assert (found.unique, exactly(found.worst_error)) == ("unknown", Fraction(1, 4))
        assert span(found.optimum)[0] < Fraction(1, 2) <= span(found.optimum)[1]
        assert float(span(found.gap)[1]) == pytest.approx(1.5 * 2**-64, rel=1e-3, abs=0)

    @pytest.mark.parametrize(("good", "bad"), [("0.55", "0.56"), ("-0.11", "-0.112")])
    def test_how_far_the_negative_subgradient_may_be_off(self, good, bad):
        """The gradient 3/4 |psi - 1/3| must stay below half the hold, 3/8 (1 - |psi|)."""
        assert findings(self.kinked, curvature("1", kinks=[[0, good]])).status == "attained"
        with refused("too large"):
            findings(self.kinked, curvature("1", kinks=[[0, bad]]))

    @pytest.mark.parametrize("side", "+-")
    def test_the_kink_must_be_within_one_step(self, side):
        near, far = (curvature(f"1{side}{k}/2^66", kinks=[[0, "1/3"]]) for k in (3, 5))
        assert findings(self.kinked, near | {"precision": 129}).status == "attained"
        with refused("not within its kink"):
            findings(self.kinked, far)

    @pytest.mark.parametrize("a", ["1", "-1"])
    def test_a_negative_subgradient_may_be_at_an_end_of_its_kink(self, a):
        held = problem("1 +1 1", f"abs(z - {a})", ridge="1")
        assert findings(held, curvature(a, kinks=[[0, a]])).status == "attained"

    def test_the_defects_add_up(self):
        both = problem("1 +1 1/2; 1 +1 1/2", "abs(1 - z)", subject_to="w >= 0")
        proof = curvature("1", kinks=[[0, "0"], [1, "0"]], multipliers=["0"])
        gap = span(findings(both, proof).gap)[1]
        assert float(gap) == pytest.approx(2 * 2**-64, rel=1e-3, abs=0)

    def test_a_kink_that_the_minimizer_is_not_at(self):
        with refused():
            findings(self.kinked, curvature("-1", kinks=[[1, "1"]]))

    def test_a_kink_in_reach_gives_no_curvature(self):
        with refused("no curvature"):
            findings(self.kinked, curvature("1", curved=BOTH))


class TestConstraints:
    # The slope of 1 - w is -1, so 2 w <= 1 has the multiplier 1/2.
    held = problem("1 +1 1", "1 - z", subject_to="2*w <= 1")

    def test_a_constraint_holds_the_minimizer(self):
        found = findings(self.held, curvature("1/2", multipliers=["1/2"]))
        assert (exactly(found.optimum), found.unique) == (Fraction(1, 2), "unknown")

    def test_slack_needs_a_larger_radius(self):
        radius = least_radius(self.held, "0.499999", multipliers=["1/2"])
        assert radius == pytest.approx(2e-6, rel=0.02)

    def test_how_far_the_multiplier_may_be_off(self):
        assert findings(self.held, curvature("1/2", multipliers=["0.251"])).status == "attained"
        with refused("too large"):
            findings(self.held, curvature("1/2", multipliers=["0.249"]))

    def test_an_idle_constraint(self):
        idle = {**LOPSIDED, "subject_to": "w >= 0"}
        assert findings(idle, curvature("0.549306", curved=BOTH, multipliers=["0"])).unique is True

    def test_a_predictor_outside(self):
        with refused("breaks constraint 0"):
            findings(self.held, curvature("1/2+1e-40", multipliers=["1/2"]))

    def test_a_negative_multiplier(self):
        with refused("negative"):
            findings({**self.held, "subject_to": "w >= 0"}, curvature("0", multipliers=["-1"]))


class TestZeroMargins:
    def test_balls_alone_leave_them_open(self):
        found = findings(BALANCED, curvature("0", curved=BOTH))
        assert span(found.best_error) == span(found.worst_error) == (0, 1)

    def test_a_balance_settles_them(self):
        found = findings(BALANCED, curvature("0", curved=BOTH, zero=BOTH))
        assert (exactly(found.worst_error), found.minimizer) == (1, [0])
        assert found.lemmas == {"curvature", "zero-margins"}

    def test_a_near_balance_does_not(self):
        almost = problem("1 +1 1/2+1e-40; 1 -1 1/2-1e-40", "exp(-z)")
        with refused("exactly zero"):
            findings(almost, curvature("0", curved=BOTH, zero=BOTH))

    def test_a_symmetry_settles_some_margins(self):
        mixed = problem("1 0 +1 3/8; 1 0 -1 1/8; 0 1 +1 1/4; 0 1 -1 1/4", "exp(-z)")
        proof = curvature("0.549306 0", "1e-5", curved=[0, 1, 2, 3], zero=[2, 3])
        found = findings(mixed, proof)
        assert (exactly(found.worst_error), found.minimizer[1]) == (Fraction(5, 8), 0)
        assert encloses(found.minimizer[0], lambda: mpmath.log(3) / 2)
        with refused("exactly zero"):
            findings(mixed, {**proof, "zero": [0]})

    def test_atoms_with_different_margins_do_not_share_a_negative_subgradient(self):
        tilted = problem("1 1e-40 +1 3/8; 1 0 -1 1/8; 0 1 +1 1/4; 0 1 -1 1/4", "exp(-z)")
        with refused("exactly zero"):
            findings(tilted, curvature("0.549306 0", "1e-5", curved=[0, 1, 2, 3], zero=[2, 3]))

    def test_a_ridge_can_break_the_symmetry(self):
        """The margin w + w0 of the first two atoms is 0 at the minimizer only without a ridge."""
        rows = "1 +1 1/4; 1 -1 1/4; 0 +1 3/8; 0 -1 1/8"
        proof = curvature("-0.549306 0.549306", "1e-4", curved=[0, 1, 2, 3], zero=BOTH)
        found = findings(problem(rows, "exp(-z)", True), proof)
        assert exactly(found.worst_error) == Fraction(5, 8)
        with refused("exactly zero"):
            findings(problem(rows, "exp(-z)", True, ridge="1e-30"), proof)

    def test_they_need_a_free_and_smooth_minimizer(self):
        idle = {**BALANCED, "subject_to": "w >= -1"}
        with refused("smooth, free"):
            findings(idle, curvature("0", curved=BOTH, zero=BOTH, multipliers=["0"]))
        with refused("smooth, free"):
            findings(problem("1 +1 1", "abs(z)"), curvature("0", kinks=[[0, "0"]], zero=[0]))

    def test_an_atom_at_the_origin_is_an_error(self):
        with_origin = problem("1 +1 3/8; 1 -1 1/8; 0 +1 1/2", "exp(-z)")
        found = findings(with_origin, curvature("0.549306", curved=BOTH))
        assert exactly(found.best_error) == Fraction(5, 8)


def test_a_fixed_variable_needs_no_balance_but_no_other_equation_is_taken():
    def found(equation, point):
        program = model("x y", "(x - y)^2 + 5*y", equation)
        return findings(program, curvature(point, multipliers=["0", "0"]))

    lower, upper = span(found("2*y == 4", "2 2 1").optimum)
    assert lower <= 10 <= upper
    with refused("gradient is too large"):
        found("2*y == 4", "3 2 1")
    with refused("breaks constraint"):
        found("2*y == 4", "3 3 1")
    for equation in "x - y == 0", "0*y == 0":
        with refused("fixed variables"):
            found(equation, "2 2 1")
