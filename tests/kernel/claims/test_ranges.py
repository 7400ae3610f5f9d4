"""Claims over ranges, counterexamples and samples."""

import pytest
from flint import fmpq

from tests.support.certificates import (
    HINGE,
    certificate,
    check,
    curvature,
    problem,
    refused,
    replaced,
    statement_of,
    stationary,
    stored,
)
from verifier.kernel.arithmetic.numbers import between
from verifier.kernel.arithmetic.signs import Cell
from verifier.kernel.claims.points import subjects, truth_at
from verifier.kernel.formats.claims import read_point_proof
from verifier.kernel.functions.pieces import value_at
from verifier.kernel.syntax import evaluation
from verifier.kernel.syntax.parser import parse, parse_proposition

OUTSIDE = {"rule": "outside"}
LOPSIDED = problem("1 +1 3/4; 1 -1 1/4")
VERTEX = stationary("1", [(0, "1/3")])
UNBOUNDED = problem("1 +1 1", "1 - z"), {"rule": "unbounded", "start": ["0"], "direction": ["1"]}
ESCAPING = problem("1 +1 1", "exp(-z)"), {"rule": "escape", "direction": ["1"]}


def holds(**proof):
    return {"rule": "claim", "proof": proof}


def tree(leaf, *splits):
    branches = [{"if": c, "else": t if "then" in t else tree(t)} for c, t in splits]
    return {"splits": branches, "then": leaf}


def proved(claim, given, cells, example, is_empty=None, **more):
    statement = {"given": given, "claim": claim, "verdict": "proved", **more}
    return check(certificate("range", statement, {"cells": cells, "example": example}), is_empty)


def refuted(claim, given, point, proof=None, trees=(), **more):
    statement = {"given": given, "claim": claim, "verdict": "refuted", "counterexample": point}
    evidence = {"point": proof or {}, "premises": list(trees)}
    return check(certificate("counterexample", {**statement, **more}, evidence))


def truth(claim, instance, proof, **more):
    statement = statement_of({"given": "", "claim": claim, "problem": instance, **more})
    return truth_at(statement, {}, read_point_proof({"solution": proof})).holds


POSITIVE = tree(holds(), ("x > 0", OUTSIDE))


class TestTrees:
    def test_a_true_claim(self):
        assert proved("x^3 > 0", "x > 0", POSITIVE, {"x": "1"}) == set()

    def test_a_split_may_have_terms_on_both_sides(self):
        assert proved("x > 1", "1 < x", tree(holds(), ("3 > 4 - x", OUTSIDE)), {"x": "2"}) == set()

    @pytest.mark.parametrize(
        ("claim", "given", "cells", "message"),
        [
            ("x > 0", "x >= 0", POSITIVE, "nothing shows"),
            ("x > 0", "x >= 0", tree(holds(), ("x >= 0", OUTSIDE)), "nothing shows"),
            ("x < 0", "x > 0", POSITIVE, "false on a cell"),
            ("x > 0", "x > 0", tree(holds()), "nothing shows"),
            ("x < 0", "x > 0", tree(OUTSIDE, ("x > 0", OUTSIDE)), "skipped cell"),
            ("x < 0", "x > 0", tree({"rule": "open"}), "left open"),
            ("x < 0", "x > 0", tree({"rule": "trust"}), "'trust' is no rule"),
            ("x/x > 0", "x >= 0", tree(holds(), ("x >= 0", OUTSIDE)), "nothing shows"),
            ("1 > 0", "1/x > 0", tree(holds()), "nothing shows"),
            ("x > 0", "x > 0", tree(holds(), ("x > 0, x < 1", OUTSIDE)), "exactly one"),
            ("x > 0", "x > 0", tree(holds(), ("1 > 0", OUTSIDE)), "irreducible"),
            (
                "x > 0",
                "x > 0",
                tree(holds(), ("x > 0", OUTSIDE), ("1/x > 1", holds())),
                "polynomials",
            ),
            ("", "x > 0", POSITIVE, "claim is empty"),
        ],
    )
    def test_trees_that_prove_nothing(self, claim, given, cells, message):
        with refused(message):
            proved(claim, given, cells, {"x": "1"})

    @pytest.mark.parametrize(
        ("example", "message"),
        [({"x": "0"}, "does not meet"), ({}, "exactly the parameters"), (None, "need a point")],
    )
    def test_the_hypotheses_need_a_point(self, example, message):
        with refused(message):
            proved("x > 0", "x > 0", POSITIVE, example)

    def test_contradictory_hypotheses_prove_nothing(self):
        with refused("does not meet"):
            proved("1 < 0", "x > 0, x < 0", tree(OUTSIDE, ("x > 0", OUTSIDE)), {"x": "1"})

    def test_only_an_oracle_closes_an_open_cell(self):
        cells = tree(holds(), ("x^2 + 1 > 0", {"rule": "open"}))
        assert proved("x^2 + 1 > 0", "", cells, None, lambda cell: bool(cell.facts)) == set()
        with refused("left open"):
            proved("x^2 + 1 > 0", "", cells, None, lambda cell: False)
        with refused("exactly the parameters"):
            proved("x^2 + 1 > 0", "", cells, {}, lambda cell: True)

    def test_masses_must_be_masses_throughout(self):
        instance = problem("1 +1 p; 1 +1 1-p")
        cells = tree(holds(solution=stationary("2")), ("p > 0", OUTSIDE))
        with refused("nothing shows"):
            proved("optimum == 0", "p > 0", cells, {"p": "1/2"}, problem=instance)

    def test_a_denominator_in_a_claim_that_is_not_reached(self):
        with refused("denominator"):
            refuted("1 < 0, 1/x > optimum", "", {"x": "0"}, {"solution": VERTEX}, problem=LOPSIDED)
        with refused("denominator"):
            refuted("1 < 0, x^-1 > 0", "", {"x": "0"})

    def test_a_false_hypothesis_outweighs_one_without_a_value(self):
        statement = statement_of({"given": "1/x > 0, x > 0", "claim": "x > 0"})
        assert not statement.applies({"x": fmpq(0)})


class TestSignCertificates:
    def cells(self, terms, relation=">"):
        absurd = {"rule": "absurd", "terms": terms}
        return tree(holds(), (f"x - 1 {relation} 0", OUTSIDE), ("x > 0", absurd))

    def test_an_empty_cell(self):
        assert proved("x > 0", "x > 1", self.cells(["x - 1", "-x", "1"]), {"x": "2"}) == set()

    @pytest.mark.parametrize(
        ("terms", "message"),
        [
            ([], "strictly positive"),
            (["-x", "0"], "strictly positive"),
            (["x - 1", "-x"], "sum to zero"),
            (["x - 1", "1 - x"], "may be negative"),
            (["1", "-1"], "may be negative"),
        ],
    )
    def test_terms_that_show_nothing(self, terms, message):
        with refused(message):
            proved("x > 0", "x > 1", self.cells(terms), {"x": "2"})


class TestBoxes:
    def proof(self, low, high, claim="worst_error == 1/4", given="1 <= a <= 1.001", mass="1/4"):
        solution = curvature("0.549", "0.01", curved=[0, 1])
        leaf = {"rule": "box", "box": {"a": [low, high]}, "proof": {"solution": solution}}
        cells = tree(leaf, ("a >= 1", OUTSIDE), ("a <= 1.001", OUTSIDE), ("a > 0", self.absurd))
        instance = problem(f"a +1 3/4; 1 -1 {mass}", "exp(-z)")
        return proved(claim, given, cells, {"a": "1"}, problem=instance)

    absurd = {"rule": "absurd", "terms": ["a - 1", "-a", "1"]}  # noqa: RUF012

    def test_a_box(self):
        assert self.proof("1", "1.001") == {"curvature"}

    def test_the_cell_must_be_inside(self):
        with refused():
            self.proof("1", "1")
        with refused("not inside"):
            self.proof("1.001", "1")

    def test_a_claim_must_hold_on_all_of_it(self):
        with refused("nothing shows"):
            self.proof("1", "1.001", "w > 0.549")

    def test_masses_are_validated_exactly(self):
        with refused():
            self.proof("1", "1.001", mass="a/4")

    def test_every_parameter_is_bounded(self):
        boxes = stored("range-boxes")
        with refused("every parameter"):
            check(replaced(boxes, ("proof", "cells", "then", "box"), {}))


class TestQuantities:
    @pytest.mark.parametrize(
        ("claim", "expected"),
        [
            ("optimum == 1/2, best_error == 1/4, worst_error == 1/4, w == 1", True),
            ("optimum == 1/2, w == 2", False),
            ("1/optimum == 2", True),
        ],
    )
    def test_of_a_minimizer(self, claim, expected):
        assert truth(claim, LOPSIDED, VERTEX) is expected

    def test_one_minimizer_of_many_can_refute_but_not_prove(self):
        tie = problem("1 +1 1/2; 1 -1 1/2")
        assert truth("w > 0", tie, stationary("0")) is False
        assert truth("optimum == 1", tie, stationary("0")) is True
        with refused("at every minimizer"):
            truth("w == 0", tie, stationary("0"))

    @pytest.mark.parametrize("claim", ["best_error >= 0", "worst_error <= 1", "w == w"])
    def test_without_a_minimizer_claims_on_it_are_false(self, claim):
        assert not truth(claim, *UNBOUNDED)
        assert not truth(claim, *ESCAPING)
        assert truth("optimum == 0", *ESCAPING)

    @pytest.mark.parametrize(
        ("claim", "expected"),
        [
            ("optimum < -1e9, 0 > optimum, 1 > 0", True),
            ("optimum < 0, 1 < 0", False),
            ("optimum >= 0", False),
            ("0 <= optimum", False),
            ("optimum != 0", True),
        ],
    )
    def test_an_unbounded_risk_is_below_everything(self, claim, expected):
        assert truth(claim, *UNBOUNDED) is expected

    @pytest.mark.parametrize(
        "claim", ["-optimum < 0", "optimum + 0 == optimum", "optimum < log(-1)"]
    )
    def test_but_no_arithmetic_is_done_on_it(self, claim):
        with refused("optimum is infinite|logarithm"):
            truth(claim, *UNBOUNDED)


class TestStatements:
    question = {"loss": HINGE, "nu": "n", "B": "b", "bias": True}  # noqa: RUF012

    def test_what_the_parameters_are(self):
        instance = problem("a +1 m; s +1 1-m", "max(0, g - z)", ridge="r", noise="e")
        instance |= {"subject_to": "w >= c", "set": {"s": "1"}}
        guarantees = {"EG": {**self.question, "loss": "exp(-k*z)"}}
        text = {"given": "h > 0", "claim": "optimum + EG > t + s", "guarantees": guarantees}
        assert "".join(statement_of({**text, "problem": instance}).parameters) == "abceghkmnrt"

    @pytest.mark.parametrize(
        ("change", "message"),
        [
            ({"given": "optimum > 0", "problem": LOPSIDED}, "optimum is a result"),
            ({"problem": {**LOPSIDED, "set": {"w": "1"}}}, "w is a result"),
            ({"problem": LOPSIDED, "guarantees": {"optimum": question}}, "another quantity"),
            ({"guarantees": {"EG ": question}}, "not a name"),
            ({"guarantees": {"EG": {**question, "loss": "phi(z)"}}}, "needs 'every'"),
            ({"every": "loss"}, "not one of"),
            ({"problem": {"atoms": []}}, "missing key"),
        ],
    )
    def test_meaningless_statements(self, change, message):
        with refused(message):
            statement_of({"given": "", "claim": "1 > 0", **change})

    def test_the_proof_must_be_about_the_same_things(self):
        guarantees = {"EG": {**self.question, "nu": "0", "B": "1"}}
        with refused("other guarantees"):
            proved("EG >= 0", "", tree(holds(guarantees={})), {}, guarantees=guarantees)
        with refused("another problem"):
            proved("1 > 0", "", tree(holds(solution=VERTEX)), {})

    def test_every_loss_includes_those_unbounded_below(self):
        proof = {"rule": "jensen", "direction": ["1", "0"]}
        atoms = problem("0 +1 1/4; 0 -1 1/4; 1 +1 2/5; 1 -1 1/10")["atoms"]
        witness = {"witness": {"atoms": atoms, "reference": ["0", "1"], "proof": proof}}
        question = {"EG": {"loss": "phi(z)", "nu": "1/2", "B": "1", "bias": True}}
        arguments = "EG >= 1/2", "", tree(holds(guarantees={"EG": witness})), {}
        assert proved(*arguments, guarantees=question, every="convex loss bounded below") == {
            "jensen"
        }
        with refused("bounded below"):
            proved(*arguments, guarantees=question, every="convex loss")


class TestRegions:
    region = {"where": "", "status": "attained", "claim": "", "minimizer": ["1"], "unique": True}  # noqa: RUF012

    def test_a_region_describes_its_points(self):
        assert truth("", LOPSIDED, VERTEX, regions=[{**self.region, "claim": "optimum == 1/2"}])
        for status, case in ("unbounded", UNBOUNDED), ("not-attained", ESCAPING):
            region = {**self.region, "status": status, "minimizer": None, "unique": None}
            assert truth("", *case, regions=[region])

    @pytest.mark.parametrize(
        "change",
        [
            {"where": "1 < 0"},
            {"status": "unbounded"},
            {"claim": "optimum == 1"},
            {"minimizer": ["2"]},
            {"unique": False},
        ],
    )
    def test_one_that_does_not(self, change):
        assert not truth("", LOPSIDED, VERTEX, regions=[{**self.region, **change}])

    @pytest.mark.parametrize(
        "change", [{"status": "great"}, {"claim": "it is so"}, {"minimizer": 5}, {"minimizer": [5]}]
    )
    def test_a_region_that_no_point_reaches_is_still_read(self, change):
        with refused():
            truth(
                "",
                LOPSIDED,
                VERTEX,
                regions=[self.region, {**self.region, "where": "1 < 0", **change}],
            )

    def test_regions_need_a_problem_and_have_no_counterexample(self):
        with refused("need a problem"):
            statement_of({"given": "", "claim": "", "regions": [self.region]})
        wrong = [{**self.region, "unique": False}]
        with refused("no counterexamples"):
            refuted("", "", {}, {"solution": VERTEX}, problem=LOPSIDED, regions=wrong)


class TestCounterexamples:
    about_phi = {"every": "convex loss", "premises": [{"given": "x > 0", "claim": "phi(x) > c"}]}  # noqa: RUF012

    def test_a_point_that_breaks_the_claim(self):
        assert refuted("x > 1", "x > 0", {"x": "1"}) == set()

    @pytest.mark.parametrize(("x", "message"), [("0", "does not meet"), ("1+1e-40", "holds")])
    def test_a_point_that_does_not(self, x, message):
        with refused(message):
            refuted("x > 1", "x > 0", {"x": x})

    def test_a_loss_must_meet_the_premises(self):
        arguments = "phi(0) > c", "", {"c": "0"}, {}
        assert refuted(*arguments, [POSITIVE], phi="z", **self.about_phi) == set()
        with refused("false on a cell"):
            refuted(*arguments, [POSITIVE], phi="-z", **self.about_phi)
        with refused("each premise"):
            refuted(*arguments, [], phi="z", **self.about_phi)

    @pytest.mark.parametrize(
        ("phi", "every", "message"),
        [
            ("-z^2", "convex loss", "not shown convex"),
            ("z", "convex loss bounded below", "not bounded below"),
            ("0*(x*z)^0", "convex loss", "more than z"),
            (None, "convex loss", "str"),
        ],
    )
    def test_a_loss_must_be_one_of_those_ranged_over(self, phi, every, message):
        with refused(message):
            refuted("phi(0) > 0", "", {}, phi=phi, every=every)

    def test_a_loss_needs_a_statement_about_losses(self):
        with refused("does not range over losses"):
            statement_of({"given": "", "claim": "phi(0) > 0"}).loss_values(parse("z"))


class TestSamples:
    def test_every_point_must_hold(self):
        samples = stored("samples")
        with refused("fails at a point"):
            check(replaced(samples, ("statement", "claim"), "optimum == 1/5"))
        with refused("does not meet"):
            check(replaced(samples, ("statement", "given"), "beta < 1/8"))

    def test_each_point_has_a_proof(self):
        samples = stored("samples")
        with refused("each point"):
            check(replaced(samples, ("proof",), samples["proof"][:1]))
        with refused("each point"):
            check(replaced(replaced(samples, ("proof",), []), ("statement", "points"), []))

    def test_samples_are_never_a_proof(self):
        with refused("has the verdict undecided"):
            check(replaced(stored("samples"), ("statement", "verdict"), "proved"))


def sampled(claim, instance, proof, **more):
    statement = {"given": "", "claim": claim, "problem": instance, "verdict": "undecided", **more}
    return check(
        certificate("samples", {**statement, "points": [{"p": "1"}]}, [{"solution": proof}])
    )


def test_parameters_reach_every_part_of_a_point_proof():
    unbounded = {"rule": "unbounded", "start": ["p"], "direction": ["p"]}
    assert sampled("optimum < p, p > 0", UNBOUNDED[0], unbounded) == {"recession"}
    pinned = stationary("p", [(0, "0")], "0", pinned=[[0, "p"], [1, "p"]])
    region = {**TestRegions.region, "minimizer": ["p"]}
    assert sampled("w == p", problem("1 +1 1", subject_to="w <= 1"), pinned, regions=[region])
    flat = problem("1 0 +1 1/2; 0 1 +1 1/2", "exp(-z)", subject_to="w2 <= p")
    with refused("piecewise polynomial"):
        sampled(
            "optimum > 0",
            flat,
            {**ESCAPING[1], "direction": ["p", "0"], "rest": stationary("0 p", [], "p")},
        )


def test_masses_are_validated_at_a_point():
    with refused("masses sum"):
        sampled("optimum == 0", problem("1 +1 p/2"), stationary("2"))
    with refused("masses sum"):
        subjects(statement_of({"given": "", "claim": "1 > 0", "problem": problem("1 +1 2")}), {})


def test_a_doubt_comes_before_a_missing_value():
    values = {"x": between(fmpq(-1), fmpq(1))}
    with refused("nothing shows"):
        evaluation.holds(parse_proposition("1/0 > 0, x > 0"), values)


def test_an_oracle_may_close_a_cell_of_a_premise():
    statement = {"given": "", "claim": "phi(0) > 0", "verdict": "refuted", "counterexample": {}}
    statement |= {
        "every": "convex loss",
        "phi": "z",
        "premises": [{"given": "", "claim": "x^2 > -1"}],
    }
    cells = tree(holds(), ("x^2 + 1 > 0", {"rule": "open"}))
    opened = certificate("counterexample", statement, {"point": {}, "premises": [cells]})
    assert check(opened, lambda cell: True) == set()
    with refused("left open"):
        check(opened)


def test_a_box_may_be_a_point():
    cells = tree({"rule": "box", "box": {"x": ["1", "1"]}, "proof": {}}, ("x == 1", OUTSIDE))
    assert proved("x > 0", "x == 1", cells, {"x": "1"}) == set()


def test_without_a_problem_any_name_is_a_parameter():
    assert statement_of({"given": "optimum > 0", "claim": "optimum > 0"}).parameters == ["optimum"]


def test_a_cubic_piece_at_a_symbolic_margin():
    values = Cell(["a"]).parameters()
    assert str(value_at([fmpq(1)] * 4, values["a"])) == "a^3 + a^2 + a + 1"
