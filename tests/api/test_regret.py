from fractions import Fraction

import numpy as np
import pytest

from verifier import (
    Distribution,
    InputError,
    Problem,
    Program,
    Regret,
    Statement,
    UndecidedError,
    check,
    prove,
)

ABSTAINING = {
    "target": [[0, 1], [1, 0], ["1/4", "1/4"]],
    "link": ["z >= 1/2", "z <= -1/2", "-1/2 <= z <= 1/2"],
}


def assert_tight(ruling):
    """`ruling` takes the excess of a constant over its best value."""
    true = ruling("0")
    assert (true.verdict, true.evidence) == ("proved", "certified")
    assert check(true.certificate)
    false = ruling("1e-9")
    assert false.verdict == "refuted"
    assert check(false.certificate)


@pytest.mark.parametrize(
    ("claim", "given"),
    [
        ("exp(x) >= 1 + x + (1 + {})*x^2/2", "x >= 0"),
        ("log(1 + exp(-x)) >= log(2) - (1 + {})*x/2", ""),
        ("(1 - x)*log(1 - x) + x >= (1 + {})*x^2/2", "0 <= x < 1"),
        ("p*log(p/q) + (1 - p)*log((1 - p)/(1 - q)) >= (2 + {})*(p - q)^2", "0 < p < 1, 0 < q < 1"),
    ],
)
def test_exp_and_log_over_open_ranges(claim, given):
    assert_tight(lambda e: prove(Statement(claim.format(e), given)))


def test_every_minimizer_of_a_smooth_program():
    softmax = Program("a b", minimize="logsumexp(a, b) - p*a - (1 - p)*b")
    assert prove(Statement("a > b", "1/2 < p < 1", problem=softmax)).verdict == "proved"
    assert (
        prove(Statement("a > 0", "1/2 < p < 1", problem=softmax), time_limit=3).verdict != "proved"
    )


@pytest.mark.parametrize(
    ("regret", "claim"),
    [
        (Regret("squared"), "surrogate >= (1 + {})*target^2"),
        (Regret("exponential"), "target <= sqrt((2 - {})*surrogate)"),
        (Regret("sigmoid"), "surrogate >= (1 + {})*2^-1*target"),
        (Regret("ramp"), "(1 + {})*target <= surrogate"),
        (Regret("hinge", bound="1/2"), "target <= (2 - {})*surrogate"),
        (Regret("max(0, 1 - z, 1 - 3*z)", **ABSTAINING), "surrogate >= (2 + {})*target"),
        (Regret("lee-lin-wahba", 3), "surrogate >= (1 + {})*target"),
    ],
    ids=repr,
)
def test_a_tight_bound(regret, claim):
    assert_tight(lambda e: regret.prove(claim.format(e)))


def test_a_refutation_names_both_regrets():
    (note,) = Regret("hinge").prove("target <= 2^-1*surrogate").notes
    assert all(x in note for x in ("probabilities", "z = ", "target's regret", "surrogate's"))


def test_only_a_convex_bound_is_stated_for_excess_risks():
    (note,) = Regret("hinge", bound=1).prove("surrogate >= target").notes
    assert "every measurable function with -(1) <= z <= 1" in note
    concave = Regret("hinge").prove("surrogate >= min(target, 1/2)")
    assert (concave.verdict, concave.notes) == ("proved", ())


def test_psi_agrees_with_a_grid():
    regret = Regret("max(0, 1 - z, 1 - 3*z)", **ABSTAINING)
    eta, z = np.linspace(0, 1, 41)[:, None], np.linspace(-2, 2, 41)
    loss = np.maximum(0, np.maximum(1 - z, 1 - 3 * z))
    risks, costs = eta * loss + (1 - eta) * loss[::-1], np.hstack([1 - eta, eta, 0 * eta + 0.25])
    regions = z > 0.49, z < -0.49, abs(z) < 0.51
    surrogates = np.column_stack([risks[:, x].min(1) - risks.min(1) for x in regions])
    targets = costs - costs.min(1, keepdims=True)
    for t in "1/4", "3/4":
        least = surrogates[targets >= Fraction(t) - 1e-9].min()
        assert float(regret.psi(t)) == pytest.approx(least)
    found = regret.regions()
    assert found
    assert [(x.where, str(x.psi)) for x in found] == [
        ("0 < t < 1/2", "2*t"),
        ("1/2 < t < 1", "3*t - 1/2"),
    ]


def test_calibration():
    assert Regret("hinge").calibrated is True
    assert Regret("max(0, 1 - z, 1 - 2*z)").calibrated is False


def test_psi_at_0_needs_a_prediction_for_the_best_scores():
    assert Regret("squared").psi(0) == 0
    with pytest.raises(UndecidedError, match="no prediction"):
        Regret("squared", link=["z >= 2", "z <= -2"]).psi(0)


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: Regret("hinge", 3), "two classes"),
        (lambda: Regret("hinge", bound=-1), "negative"),
        (lambda: Regret("hinge", target=ABSTAINING["target"]), "give a link"),
        (lambda: Regret("hinge").psi(2), "between 0 and 1"),
        (lambda: Regret("hinge", bound="B").psi("1/2"), "in place of B"),
    ],
)
def test_mistakes(mistake, message):
    with pytest.raises(InputError, match=message):
        mistake()


def test_the_errors_of_three_classes_range_over_all_minimizers():
    """With no feature, Crammer and Singer's loss ties the scores unless a class has half."""
    tied = Distribution.from_arrays(np.zeros((5, 1)), [0, 0, 1, 1, 2])
    solution = Problem(tied, "crammer-singer").solve()
    assert (solution.optimum, solution.best_error, solution.worst_error) == (1, 1, 1)
    assert check(solution.certificate)
    even = Distribution.from_arrays(np.zeros((4, 1)), [0, 0, 1, 2])
    solution = Problem(even, "crammer-singer").solve()
    assert (solution.best_error, solution.worst_error) == (Fraction(1, 2), 1)


def test_softmax_fits_the_shares_of_the_classes():
    sample = Distribution.from_arrays(np.zeros((6, 1)), ["a", "a", "a", "b", "b", "c"])
    solution, shares = Problem(sample, "softmax", ridge=1).solve(), np.array([3, 2, 1]) / 6
    assert float(solution.optimum) == pytest.approx(-shares @ np.log(shares), abs=1e-14)
    assert solution.worst_error == Fraction(1, 2)
