"""Balls, penalties, a loss for each label, flip rates, test tables and audits."""

import itertools
from fractions import Fraction

import cvxpy as cp
import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.svm import SVC, LinearSVC

from tests.support.samples import OVERLAPPING, THREE_POINTS
from verifier import Distribution, InputError, Problem, check

RANDOM = np.random.default_rng(1)
X, FLIPS = RANDOM.normal(size=(24, 3)), RANDOM.integers(0, 4, 24) / 8
Y = np.where(X @ [2, -1, 0] + RANDOM.normal(size=24) > 0, 1, -1)
TEST = RANDOM.normal(size=(10, 3)), RANDOM.choice([-1, 1], 10)
LOSSES = {
    "hinge": lambda z: cp.pos(1 - z),
    "logistic": lambda z: cp.logistic(-z),
    "squared": lambda z: cp.square(1 - z),
}
RAYS = Distribution([((1, 0), 1, "1/3"), ((0, 2), 1, "1/3"), ((3, 3), 1, "1/3")])


@pytest.mark.parametrize("loss", ["hinge", "logistic"])
@pytest.mark.parametrize("chosen", list(itertools.product([False, True], repeat=5)), ids=str)
def test_any_combination_agrees_with_cvxpy(loss, chosen):
    ball, l1, negative, flips, tested = chosen
    noise = 0.125 * (ball != l1)
    problem = Problem(
        Distribution.from_arrays(X, Y, noise_column=FLIPS if flips else None),
        loss,
        ball=0.5 if ball else None,
        l1=l1 / 32,
        noise=noise,
        negative_loss="squared" if negative else None,
        test=Distribution.from_arrays(*TEST) if tested else None,
    )
    solution, w, w0 = problem.solve(route="direct"), cp.Variable(3), cp.Variable()
    rates = noise * (1 - flips * FLIPS) + (1 - noise) * flips * FLIPS
    positive, scores = np.where(Y > 0, 1 - rates, rates), X @ w + w0
    risk = positive @ LOSSES[loss](scores) + (1 - positive) @ LOSSES[
        "squared" if negative else loss
    ](-scores)
    value = cp.Problem(
        cp.Minimize(risk / 24 + l1 / 32 * cp.norm1(w)), [cp.norm(w) <= 0.5] * ball
    ).solve("CLARABEL")
    assert float(solution.optimum) == pytest.approx(value, abs=1e-6)
    points, labels = TEST if tested else (X, Y)
    margins = labels * (points @ w.value + w0.value)
    assert solution.best_error.exact <= Fraction(int(np.sum(margins < 1e-5)), len(labels))
    assert solution.worst_error.exact >= Fraction(int(np.sum(margins < -1e-5)), len(labels))
    assert check(solution.certificate)


def test_l1_gives_exact_zeros_and_their_margins():
    solution = Problem(RAYS, "logistic", bias=False, l1="7/10").solve()
    assert solution.value("w1") == 0
    assert solution.value("w2") > 0
    assert (solution.unique, solution.best_error) == (True, Fraction(1, 3))


def test_a_ball_leaves_the_bias_free():
    solution = Problem(OVERLAPPING, "hinge", ball="1/4").solve()
    assert solution.unique is False
    assert (solution.best_error, solution.worst_error) == (Fraction(1, 10), Fraction(3, 10))


def test_a_ball_that_holds_nothing_back_changes_nothing():
    free, inside = (Problem(OVERLAPPING, "hinge", ball=B).solve() for B in (None, 9))
    assert (inside.optimum, inside.gap, inside.worst_error) == (free.optimum, 0, free.worst_error)
    assert Problem(OVERLAPPING, "hinge", ball=0).solve().optimum == 1


def test_claims_inside_a_ball():
    problem = Problem(THREE_POINTS, "hinge", ball=9).at(M="1/2")
    assert problem.prove("optimum == 2*beta", "0 < beta < nu < 1/4")
    tight = Problem(RAYS, "logistic", bias=False, ridge="r", ball="1/2")
    assert tight.prove("w1 > 1/5, worst_error == 0", "1/10 <= r <= 1/9")


def test_each_label_keeps_its_own_loss_at_a_zero_margin():
    point = Distribution([(1, +1, "1/2"), (1, -1, "1/2")])
    heavier = Problem(point, "(1 + 1e-30)*log(1 + exp(-z))", negative_loss="logistic", bias=False)
    assert heavier.solve().worst_error == Fraction(1, 2)
    assert Problem(point, "logistic", bias=False).solve().worst_error == 1


def test_test_errors_range_over_all_minimizers():
    test = Distribution([(-2, -1, "1/4"), ("-1/4", 1, "1/4"), ("1/4", 1, "1/4"), (3, 1, "1/4")])
    solution = Problem(THREE_POINTS, "hinge", test=test).at(nu="1/10", beta="3/20", M="1/2").solve()
    assert (solution.best_error, solution.worst_error) == (0, Fraction(1, 4))


def test_a_test_table_must_mean_the_same(tmp_path):
    def table(text):
        (tmp_path / "t.csv").write_text(text)
        return Distribution.from_file(tmp_path / "t.csv")

    first = table("a,b,label\n1,2,1\n3,4,2\n")
    for text, cause in [
        ("a,label\n1,1\n3,2\n", "1 feature"),
        ("b,a,label\n1,2,1\n3,4,2\n", "--features"),
        ("a,b,label\n1,2,1\n", "positive in only one"),
    ]:
        with pytest.raises(InputError, match=cause):
            Problem(first, "hinge", test=table(text))


def test_an_audit_is_exact():
    problem = Problem(OVERLAPPING, "hinge", ball=1)
    audit = problem.audit(["1/4"], 0)
    assert (audit.risk, audit.error, audit.feasible) == (Fraction(5, 8), Fraction(3, 10), True)
    assert audit.excess == Fraction(5, 8) - problem.solve().optimum.exact
    assert not problem.audit([2], 0).feasible
    with pytest.raises(InputError, match="2 entries"):
        problem.audit([1, 2])


@pytest.mark.parametrize("positive", ["yes", "no"])
def test_scikit_learn_s_fits_are_nearly_optimal(positive):
    words = np.where(Y > 0, "yes", "no")
    sample = Distribution.from_arrays(X, words, positive=positive)
    for model, loss in (
        (LogisticRegression(C=2, tol=1e-9), "logistic"),
        (SVC(kernel="linear", C=2, tol=1e-9), "hinge"),
    ):
        audit = Problem(sample, loss, ridge="1/48").audit(model.fit(X, words))
        assert audit.excess < "1e-6"
        assert float(audit.error) == pytest.approx(1 - model.score(X, words))


def test_liblinear_s_bias_is_one_more_feature():
    model = LinearSVC(C=2, tol=1e-10, intercept_scaling=3).fit(X, Y)
    sample = Distribution.from_arrays(np.column_stack([X, np.full(24, 3)]), Y)
    problem = Problem(sample, "squared-hinge", bias=False, ridge="1/48")
    assert problem.audit([*model.coef_[0], model.intercept_[0] / 3]).excess < "1e-9"
    with pytest.raises(InputError, match="not fitted"):
        problem.audit(LinearSVC())


def test_the_flags(run, tmp_path):
    (tmp_path / "a.csv").write_text(
        "x,label,flip\n-2,-1,0\n-1,-1,2/5\n1,-1,1/10\n2,+1,9/20\n4,+1,0\n"
    )
    (tmp_path / "b.csv").write_text("x,label\n-9,+1\n9,+1\n")
    options = "--loss hinge --negative-loss squared-hinge --noise-column flip --ball 2 --l1 1/100"
    answer = run(f"solve a.csv {options} --test b.csv --audit 0,0 --json").json
    assert answer["worst_error"]["lower"] == "1/2"
    assert (answer["audit"]["risk"]["lower"], answer["audit"]["error"]["lower"]) == ("1", "1")
    assert "flip rates from column 3" in answer["input"]
