"""The question asked, the statement checked and the words shown are one thing."""

import csv
import dataclasses
from fractions import Fraction
from pathlib import Path

import pytest

from tests.support.certificates import check as lemmas_of
from tests.support.samples import OVERLAPPING, SEPARABLE, THREE_POINTS
from verifier import (
    Distribution,
    ErrorGuarantee,
    InputError,
    Problem,
    Solution,
    Statement,
    UndecidedError,
    Verdict,
    check,
    prove,
    sweep,
)
from verifier.api.quantity import Quantity
from verifier.kernel import Enclosure, FormalProblem, parse
from verifier.kernel.theorem import Theorem
from verifier.printing import latex
from verifier.printing.numbers import as_fmpq
from verifier.printing.statements import as_text, problem_in_words, statement_in_words
from verifier.search.plan import Search
from verifier.search.ranges import proving
from verifier.sweeps.guarantees import GuaranteeTable
from verifier.sweeps.rows import _triple


def test_only_the_kernel_builds_a_theorem():
    with pytest.raises(TypeError, match="only the kernel"):
        Theorem(object(), None, None, None, frozenset())


def test_an_answer_about_another_problem_is_not_reported(monkeypatch, tmp_path):
    other = Search(Problem(SEPARABLE, "hinge")._formal().lowered({})).certify()
    monkeypatch.setattr(Search, "certify", lambda search: other)
    with pytest.raises(RuntimeError, match="another question"):
        Problem(OVERLAPPING, "hinge").solve()
    with pytest.raises(RuntimeError, match="another question"):
        sweep(Problem(OVERLAPPING, "logistic", noise="r"), {"r": (0, "1/9", 2)}, tmp_path / "t.csv")


def test_a_verdict_on_another_statement_is_not_reported(monkeypatch):
    other = proving.settle(Statement("0 < 1")._goal(), 10, print)
    monkeypatch.setattr(proving, "settle", lambda *arguments: other)
    with pytest.raises(RuntimeError, match="another question"):
        prove(Statement("1 < 0"))


def test_nothing_undecided_is_a_truth_value():
    solution = Problem(OVERLAPPING, "logistic").subject_to("w >= 1").solve()
    unknown = type(solution.unique)("unknown") if isinstance(solution.unique, str) else None
    for undecided in unknown, Solution("undecided"), Verdict("undecided"), Quantity(-1, 1):
        with pytest.raises(UndecidedError):
            bool(undecided)


def test_a_field_without_words_stops_the_printer():
    extended = dataclasses.make_dataclass(
        "Extended", [("secret", int, 0)], bases=(FormalProblem,), frozen=True
    )
    with pytest.raises(TypeError, match="no words are given for secret"):
        problem_in_words(extended(OVERLAPPING._table, parse("z^2"), True))


def test_a_premise_is_printed_with_its_quantifier():
    def words(claim):
        statement = Statement(claim, every="convex loss", premises=[("", "phi(2*z) >= 0")])
        return " ".join(map(as_text, statement_in_words(statement._goal().statement)))

    assert "phi(2*z) >= 0 for all z." in words("phi(x) >= 0")
    assert "phi(2*z) >= 0, at the same z as in the claim." in words("phi(z + 1) >= 0")


def test_check_tells_large_tables_apart(run):
    for far in (100, 200):
        rows = "".join(f"{x},{x % 3},{x % 2}\n" for x in range(16))
        Path(f"{far}.csv").write_text(f"a,b,label\n{rows}{far},{far},1\n")
        run(f"solve {far}.csv --loss perceptron --ridge 1 --certificate {far}.json")
    assert check("100.json").statement != check("200.json").statement
    assert run("check 100.json --table 100.csv").status == 0
    assert "another table" in run("check 100.json --table 200.csv").out


def test_a_wide_enclosure_is_never_shown_as_one_number():
    assert _triple(Enclosure(*map(as_fmpq, (Fraction(0), Fraction(1)))))[2] == ""
    wide = Quantity(Fraction(1, 3), Fraction(2, 3), _is_settled=False)
    table = GuaranteeTable("nu", [(Fraction(1, 9), Fraction(2))], {"hinge": [wide]})
    assert next(csv.DictReader(table.csv().splitlines()))["decimal"] == ""
    assert "[0.33333, 0.66667]" in table.latex()
    assert f"{wide:.3f}" == "1/3 to 2/3"
    with pytest.raises(UndecidedError):
        float(wide)


def test_text_is_the_same_in_any_font_encoding():
    assert not set("<>|") & set(latex.prose("a < b > |c|"))


def test_a_verdict_says_what_it_is_about():
    refuted = Problem(SEPARABLE, "logistic").prove("worst_error <= 1")
    assert "No minimizer exists" in " ".join(refuted.notes)
    fixed = Problem(THREE_POINTS, "hinge").at(M="1/2", nu="1/10", beta="1/10")
    with pytest.raises(InputError, match="M is set to 1/2, and also has a range"):
        fixed.prove("optimum > 0", "0 < M < 9")
    assert not fixed.prove("optimum > 1", "0 < M < 9")


def test_advice_names_what_is_missing():
    hinge = {"EG": ErrorGuarantee("hinge")}
    verdict = prove(Statement("EG <= 2*B*nu", "0 < nu < 1/100, 1 < B < 2", guarantees=hinge))
    assert "duals=" in " ".join(verdict.notes)
    assert "nothing shows" not in " ".join(verdict.notes)
    with pytest.raises(InputError, match="not convex"):
        Problem(OVERLAPPING, "zero-one")


def test_a_duality_gap_is_named_only_with_a_dual_point(run):
    line = "solve three-points.csv --set M=1/2,nu=1/10,beta=1/8 --certificate c.json --loss"
    for loss, has_dual in ("hinge", True), ("logistic", False):
        assert ("duality gap" in run(f"{line} {loss}").out) is has_dual
        assert ("weak-duality" in check("c.json").assumes) is has_dual


def test_the_bound_on_softplus_is_a_lemma():
    verdict = prove(Statement("log(1 + exp(x)) <= x + 0.7", "x >= 0"))
    assert lemmas_of(verdict.certificate) == set(verdict.assumes) == {"softplus"}


def test_an_irrational_penalty_is_no_internal_error():
    solution = Problem(SEPARABLE, "logistic", ridge="exp(1)").solve(route="direct")
    assert solution.optimum < Problem(SEPARABLE, "logistic", ridge=3).solve().optimum


def test_l1_gives_exact_zeros():
    rays = Distribution([((1, 0), +1, "1/3"), ((0, 2), +1, "1/3"), ((3, 3), +1, "1/3")])
    solution = Problem(rays, "hinge", bias=False, l1="1/2").solve()
    assert (solution.optimum, *solution.minimizer.w) == (Fraction(7, 12), 0, Fraction(1, 2))
    assert (solution.certificate["format"], bool(check(solution.certificate))) == (3, True)
    assert not check({**solution.certificate, "format": 1})
