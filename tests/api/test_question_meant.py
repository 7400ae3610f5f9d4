"""A verdict is about the question that was meant: its premises, attributes, domains and labels."""

from dataclasses import replace
from fractions import Fraction

import cvxpy as cp
import numpy as np
import pytest
from sklearn.linear_model import LinearRegression, LogisticRegression

from verifier import (
    Distribution,
    InputError,
    Problem,
    Program,
    Statement,
    certify,
    check,
    prove,
    sweep,
)
from verifier.kernel import PENALTIES, is_interpolable, parse

POINT = Distribution([(1, +1, "eta"), (1, -1, "1 - eta")])


def for_every_loss(claim, given="", premises=(), kind="convex loss", **more):
    return prove(Statement(claim, given, every=kind, premises=premises, **more))


@pytest.mark.parametrize(
    ("given", "premises", "kind"),
    [
        ("", [("", "phi(-1) == 1, phi(0) == 1, phi(1) == 0")], "convex loss"),
        ("phi(-1) == 1, phi(0) == 1, phi(1) == 0", [], "convex loss"),
        ("phi(0) < 0", [("", "phi(x) >= 0")], "convex loss"),
        ("", [("", "phi(1) >= phi(0), phi(-1) <= phi(0)")], "calibrated convex loss"),
    ],
)
def test_premises_that_no_loss_meets_are_refused(given, premises, kind):
    with pytest.raises(InputError, match="contradict each other"):
        for_every_loss("phi(0) == 7", given, premises, kind)


def test_premises_that_fail_only_far_away_prove_nothing():
    """No convex function is bounded above and falls, but finitely many points never show it."""
    premises = [("", "phi(x) <= 1"), ("", "phi(1) < phi(0)")]
    try:
        verdict = for_every_loss("phi(1) < 1", premises=premises)
    except InputError as refusal:
        assert "contradict" in str(refusal)  # noqa: PT017
    else:
        assert (verdict.verdict, "no loss was found" in verdict.notes[0]) == ("undecided", True)


@pytest.mark.parametrize(
    ("claim", "given", "premises"),
    [
        ("phi(1) + phi(-1) >= 0", "phi(0) == 0", []),
        ("phi(2) >= 7", "", [("", "phi(0) == 3, phi(1) == 5")]),
        ("phi(2) >= 12", "", [("", "phi(x) >= 3*x^2")]),
        ("phi(2*a) >= 2*a - 5", "a > 1, phi(0) == -5, phi(a) == a - 5", []),
        ("phi(3) >= 4", "", [("x >= 2", "phi(x) >= x + 1"), ("", "phi(0) == -9")]),
    ],
)
def test_a_proof_from_premises_holds_a_loss_that_meets_them(claim, given, premises):
    verdict = for_every_loss(claim, given, premises)
    assert (verdict.verdict, verdict.evidence) == ("proved", "certified")
    assert "are met by" in check(verdict.certificate).statement[-1]


def test_a_suggested_loss_serves_as_the_example():
    premises = [("", "phi(x) >= x^2 + abs(x - 1) - abs(x - 1)^2/2, phi(x) >= 2*x^2 - x")]
    verdict = for_every_loss("phi(0) >= 1/2", premises=premises, phi="3*z^2 + 9")
    assert verdict.certificate["proof"]["loss"]["phi"] == "3*z^2 + 9"


def test_hypotheses_on_phi_can_be_refuted():
    verdict = for_every_loss("phi(1) < 0", "phi(0) < 0")
    assert verdict.verdict == "refuted"
    assert check(verdict.certificate)


def test_too_few_points_are_not_blamed_on_convexity():
    even = [("", "phi(x) == phi(-x)")]
    verdict = for_every_loss("phi(a) >= phi(0)", "a > 0", even)
    assert verdict.verdict == "undecided"
    assert "add phi(x) == phi(x)" in " ".join(verdict.notes)
    assert for_every_loss("phi(a) >= phi(0), phi(-a) == phi(-a)", "a > 0", even)


def test_phi_in_a_program():
    with pytest.raises(InputError, match="phi cannot stand in a Program"):
        for_every_loss("optimum >= 0", problem=Program("x", minimize="phi(x)"))


def test_the_rule_for_every_loss_allows_only_the_options_that_it_knows(monkeypatch):
    monkeypatch.setitem(PENALTIES, "quartic", parse("c*z^4"))
    statement = Statement(
        "w >= 0", "0 < eta < 1", problem=Problem(POINT, "phi"), every="convex loss"
    )
    formal = statement._goal().statement
    penalties = [{name: parse("1")} for name in ("ridge", "l1", "quartic")]
    problems = [replace(formal.problem, penalties=x) for x in penalties]
    assert [is_interpolable(replace(formal, problem=x)) for x in problems] == [True, False, False]


def test_a_theorem_records_its_oracle():
    assert prove(Statement("x > 0", "x > 1"))._theorem.oracles == set()
    decided = prove(Statement("x > 1", "x^2 == 2, x > 0"))
    assert (decided._theorem.oracles, decided.evidence) == ({"z3"}, "decided")


def distance_to(**attributes):
    x, p = cp.Variable(name="x"), cp.Parameter(name="p", **attributes)
    return Program.from_cvxpy(cp.Problem(cp.Minimize(cp.square(x - p)), [x >= 0, x <= 1]))


@pytest.mark.parametrize(
    ("attributes", "claim", "given", "outside"),
    [
        ({"nonneg": True}, "optimum == 0", "p <= 1", -1),
        ({"pos": True}, "x > 0", "", 0),
        ({"nonpos": True}, "x == 0", "", 1),
        ({"bounds": [0, 1]}, "optimum == 0", "", 2),
        ({"boolean": True}, "x^2 == x", "", "1/2"),
    ],
)
def test_attributes_are_hypotheses(attributes, claim, given, outside, tmp_path):
    program = distance_to(**attributes)
    assert program.prove(claim, given)
    assert prove(Statement(claim, given, problem=program))
    with pytest.raises(InputError, match="breaks its attribute"):
        program.at(p=outside)
    with pytest.raises(InputError, match="breaks its attribute"):
        sweep(program, {"p": (outside, outside, 1)}, tmp_path / "table.csv")


def test_attributes_that_no_comparison_states():
    whole = distance_to(integer=True)
    assert whole.at(p=3).solve().optimum == 4
    with pytest.raises(InputError, match="breaks its attribute integer"):
        whole.at(p="1/2")
    with pytest.raises(InputError, match="cannot be a hypothesis"):
        whole.prove("optimum == 0", "0 <= p <= 1")


@pytest.mark.parametrize(
    ("attribute", "bad"),
    [("symmetric", [[1, 2], [3, 1]]), ("diag", [[1, 2], [2, 1]]), ("PSD", [[1, 2], [2, 1]])],
)
def test_attributes_of_a_matrix(attribute, bad):
    x, P = cp.Variable(2), cp.Parameter((2, 2), name="P", **{attribute: True})
    program = Program.from_cvxpy(cp.Problem(cp.Minimize(cp.sum_squares(x - P[0]))))
    assert program.at(P=[[1, 0], [0, 2]]).solve().optimum == 0
    with pytest.raises(InputError, match=f"breaks its attribute {attribute}"):
        program.at(P=bad)
    if attribute == "PSD":
        with pytest.raises(InputError, match="whole"):
            program.at(P_0_0=-1)


@pytest.mark.parametrize("term", ["c/x", "-c*log(x)", "c*quad_over_lin(1, x)", "c*rel_entr(1, x)"])
def test_a_coefficient_of_0_keeps_an_open_domain(term):
    assert Program("x", minimize=f"x + {term}").at(c=0).solve().status != "attained"
    inside = Program("x", minimize=f"(x - 1)^2 + {term}").at(c=0).solve()
    assert (inside.status, inside.value("x")) == ("attained", 1)


def test_a_dropped_cvxpy_function_keeps_its_domain():
    x = cp.Variable()
    assert certify(cp.Problem(cp.Minimize(x - 0 * cp.log(x)))).status != "attained"
    assert certify(cp.Problem(cp.Minimize(x - 0 * cp.sqrt(x)))).value(x) == 0


def test_the_statement_says_what_a_function_is_on_the_edge():
    program = Program("x y", minimize="quad_over_lin(x, y) + y")
    assert "taking quad_over_lin(0, 0) = 0" in repr(program)


@pytest.mark.parametrize("function", [cp.loggamma, lambda x: -cp.log_normcdf(x)])
@pytest.mark.parametrize("shape", [(), (2,)])
def test_an_approximation_is_not_certified(function, shape):
    x = cp.Variable(shape)
    with pytest.raises(InputError, match="by an approximation"):
        certify(cp.Problem(cp.Minimize(cp.sum(function(x))), [x >= 1, x <= 2]))


X = np.c_[[0.5, 1.25, 2, 3, 0.2, 2.5, 1, 3.5]]
WORDS, BITS = np.array(["ill", "well"] * 4), np.array([0, 1] * 4)


def audited(labels, classes, **options):
    fit = LogisticRegression(tol=1e-10).fit(X, classes)
    table = Distribution.from_arrays(X, labels, **options)
    return Problem(table, "logistic", ridge="1/8").audit(fit)


@pytest.mark.parametrize(
    ("labels", "classes", "options"),
    [
        (WORDS, WORDS, {}),
        (WORDS, WORDS, {"positive": "ill"}),
        (BITS, BITS == 1, {}),
        (2 * BITS - 1, BITS, {}),
    ],
)
def test_a_model_with_the_same_classes_is_audited(labels, classes, options):
    assert audited(labels, classes, **options).excess < "1e-9"


@pytest.mark.parametrize(
    ("labels", "classes", "options"),
    [(WORDS, WORDS == "ill", {}), (BITS + 1, BITS, {}), (BITS, BITS == 0, {"positive": 0})],
)
def test_a_model_with_other_classes_is_refused(labels, classes, options):
    with pytest.raises(InputError, match="the model's classes are"):
        audited(labels, classes, **options)


def test_a_regression_has_no_classes_to_match_words():
    with pytest.raises(InputError, match="no classes"):
        Problem(Distribution.from_arrays(X, WORDS), "squared").audit(
            LinearRegression().fit(X, BITS)
        )


def test_a_test_table_with_other_labels():
    train = Distribution.from_arrays(X, WORDS)
    others = np.where(WORDS == "ill", "sick", "healthy")
    for labels in others, BITS:
        with pytest.raises(InputError, match="which the first table lacks"):
            Problem(train, "hinge", test=Distribution.from_arrays(X, labels))
    named = Distribution.from_arrays(X, WORDS, positive="well")
    test = Distribution.from_arrays(X, others, positive="healthy")
    assert Problem(named, "squared", test=test).solve().worst_error == Fraction(1, 4)


def test_a_test_table_in_another_code_needs_both_positive_labels_named():
    train = Distribution.from_arrays(X, BITS, positive=0)
    with pytest.raises(InputError, match="which the first table lacks"):
        Problem(train, "hinge", test=Distribution.from_arrays(X, BITS == 1))


def test_weights_by_name_must_be_in_the_tables_order():
    import pandas as pd

    table = Distribution.from_arrays(pd.DataFrame({"a": [1, 2], "b": [4, 3]}), [0, 1])
    with pytest.raises(InputError, match="indexed by 'b, a'"):
        Problem(table, "squared").audit(pd.Series({"b": 0, "a": 1}))


def test_a_premise_does_not_capture_a_parameter():
    with pytest.raises(InputError, match="use another name"):
        for_every_loss("phi(-2) >= 1", "0 < x < 1", [("x <= 0", "phi(x) >= 1")])
    with pytest.raises(InputError, match="pairs"):
        for_every_loss("phi(0) >= 0", premises=[("phi(x) >= 0",)])
