"""Numeric against symbolic: each kind of wrong entry must show."""

from dataclasses import replace
from pathlib import Path

import pytest

from verifier.report import typesetting
from verifier.search.floats import solvers

PAPER = """
from verifier import Claim, Comparison, Distribution, Problem, Statement

atoms = Distribution([(-1, +1, "1/10"), ("-1/2", -1, "beta"), ("1/2", +1, "9/10 - beta")])
problem, given = Problem(atoms, "hinge"), "0 < beta < 3/20"
comparison = Comparison(problem, {{"beta": "1/8"}}, given=given, {})
claim = Claim("c", "", Statement("0 < 1"), comparisons=[comparison])
"""


@pytest.fixture
def verify(run, monkeypatch):
    monkeypatch.setattr(typesetting.shutil, "which", lambda program: None)

    def verify(options="", flags="--json"):
        Path("claims.py").write_text(PAPER.format(options))
        return run(f"verify claims.py --out out --jobs 1 {flags}")

    return verify


def test_a_row_has_the_derived_form_and_each_solver(verify):
    done = verify("over=[{'beta': '1/9'}], controls=[{'beta': '1/5'}], along=('beta', 0, '1/8')")
    (row,) = done.json["comparisons"]
    assert (done.status, row["agrees"], row["point"]) == (0, True, {"beta": "1/8"})
    assert (row["symbolic"]["optimum_formula"], row["optimum"]["lower"]) == ("2*beta", "1/4")
    assert [run["solver"] for run in row["solvers"]] == ["ECOS", "SCS"]
    assert row["solvers"][1]["minimizer"]["w0"] == pytest.approx(1, abs=1e-3)
    assert row["ranges"]["controls"] == {"points": 1, "passed": 1}


@pytest.mark.parametrize(
    "options",
    [
        "optimum='2*beta + 1e-30'",
        "minimizer=[0, '1 + 1e-30']",
        "optimum='1/4', over=[{'beta': '1/9'}]",
        "optimum='min(2*beta, 3/10)', controls=[{'beta': '1/5'}]",
    ],
)
def test_a_wrong_closed_form_or_minimizer_fails_the_run(verify, options):
    done = verify(options)
    assert (done.status, done.json["comparisons"][0]["agrees"]) == (1, False)


@pytest.mark.parametrize("key", ["value", "point"])
def test_a_solvers_miss_disagrees_but_is_no_fault_of_the_claim(verify, monkeypatch, key):
    honest = solvers._run

    def wrong(*arguments):
        run, guess = honest(*arguments)
        spoilt = {"value": run.value + 0.01, "point": [x + 1 for x in run.point]}
        return replace(run, **{key: spoilt[key]}), guess

    monkeypatch.setattr(solvers, "_run", wrong)
    done = verify()
    assert (done.status, done.json["comparisons"][0]["agrees"]) == (0, False)


def test_without_ecos_its_column_says_so(verify, monkeypatch):
    monkeypatch.setattr(solvers, "installed_solvers", lambda: ("CLARABEL", "SCS"))
    done = verify("over=[{'beta': '1/9'}]", flags="")
    assert (done.status, "not installed" in done.out.partition("Numeric against")[2]) == (0, True)
    assert "not installed" in next(Path("out").glob("*/report.tex")).read_text()
