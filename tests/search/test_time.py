"""Methods take turns and resume, and notes about time are true. No test here measures a speed."""

import cvxpy as cp
import pytest
from flint import fmpz

from verifier import Distribution, Problem, Statement, certify, prove
from verifier.kernel import OutOfTime, Rejected
from verifier.kernel.arithmetic import radicals
from verifier.search import plan, strategies
from verifier.search.analysis.cover import AnalyticCover
from verifier.search.cells.cover import SymbolicCover
from verifier.search.ranges.losses import LossCover
from verifier.search.ranges.subdividing import Subdivision

EXPONENTIAL = Problem(Distribution([(1, 1, "eta"), (1, -1, "1 - eta")]), "exponential", bias=False)
CLAIM = "optimum == 2*sqrt(eta*(1 - eta))"


def out_of_time(*_):
    raise OutOfTime


def test_a_method_whose_turn_ends_is_resumed(monkeypatch):
    turns, build = [], SymbolicCover.build

    def slowly(cover):
        turns.append(cover)
        return build(cover) if len(turns) > 2 else out_of_time()

    monkeypatch.setattr(SymbolicCover, "build", slowly)
    monkeypatch.setattr(Subdivision, "build", out_of_time)
    monkeypatch.setattr(LossCover, "build", out_of_time)
    monkeypatch.setattr(AnalyticCover, "build", out_of_time)
    assert EXPONENTIAL.prove(CLAIM, "0 < eta < 1")
    assert turns == [turns[0]] * 3


def test_an_unfinished_exact_proof_asks_for_time_and_not_for_a_closed_range(monkeypatch):
    for cover in SymbolicCover, Subdivision, LossCover:
        monkeypatch.setattr(cover, "build", out_of_time)
    notes = " ".join(EXPONENTIAL.prove(CLAIM, "0 < eta < 1", time_limit=3).notes)
    assert ("time limit" in notes, "closed range" in notes) == (True, False)


def test_a_long_number_is_never_tested_for_primality():
    rest = fmpz(10) ** 5000 + 961
    factors = radicals._integer_factors(2**7000 * 3**2 * rest)
    assert factors[:2] == [(2, 7000), (3, 2)]
    assert prove(Statement("log(4*(1e2000 + 1)*x) == log(4) + log(1e2000 + 1) + log(x)", "x > 1"))


def test_a_note_speaks_in_the_users_terms(monkeypatch):
    def reject(*_):
        raise Rejected("the negative subgradient of row 17 is not minus a slope")

    for name in "check_solution", "gap_theorem":
        monkeypatch.setattr(strategies, name, reject)
    monkeypatch.setattr(plan, "PLAN", [x for x in plan.PLAN if x.name == "duality gap"])
    x = cp.Variable(2)
    solution = certify(cp.Problem(cp.Minimize(cp.log_sum_exp(x) + cp.sum_squares(x))))
    with pytest.raises(ArithmeticError, match="no candidate solution passed the exact check"):
        bool(solution)
