import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

import verifier
from tests.support.certificates import PATHS, replaced, stored
from tests.support.in_coq import needs_coq
from verifier.coq.checking import Coq

PAPER = """
from verifier import Claim, Statement

square = Statement("x^2 >= 0")
plain = Claim("plain", "Plain", square)
false = Claim("false", "False", Statement("x^2 >= x"), expected="refuted")
argued = Claim("argued", "Argued", square, argument="Clearly.")
leaning = Claim("leaning", "Leaning", square, assumes=["argued"])
by_hand = Claim("by-hand", "By hand", square, argument="By (1).", coq=({statement!r}, {proof!r}))
"""


def saved(*names):
    return " ".join(shutil.copy(PATHS[name], ".") for name in names)


@pytest.fixture
def without_coq(monkeypatch):
    which = shutil.which
    monkeypatch.setattr(
        shutil, "which", lambda x, **more: None if x == "coqc" else which(x, **more)
    )


@needs_coq
def test_an_export_builds_with_make_whatever_its_files_are_called(run):
    names = ['a *) Axiom oops : False. (* "', "Replay", "7", "x-1", "X_1", "théorème\n"]
    Path("in").mkdir()
    for name in names:
        shutil.copy(PATHS["range-threshold"], f"in/{name}.json")
    ran = run(f"export in {saved('samples')} --out project --json")
    assert ran.status == 0
    files = [entry["file"] for entry in ran.json["certificates"]]
    assert len({file.lower() for file in files[:-1]}) == len(names)
    assert files[-1] is None
    assert "Numerics" not in Path("project/_CoqProject").read_text()
    made = subprocess.run(["make", "-j2", "-C", "project"], capture_output=True, text=True)
    assert made.returncode == 0, made.stderr
    assert all(Path(file).with_suffix(".vo").exists() for file in files[:-1])
    assert "oops :" not in made.stdout


def test_export_needs_no_coq_and_states_the_claim(run, without_coq):
    (entry,) = run(f"export {saved('counterexample-boundary')} --out p --json").json["certificates"]
    assert "_is_false :\n  ~ (forall" in entry["statement"]
    assert entry["statement"] in Path(entry["file"]).read_text()
    assert verifier.export([stored("solution-unique"), stored("samples")], "q") == [
        None,
        "samples prove no claim",
    ]


def test_export_keeps_a_makefile_that_is_not_its_own(run):
    Path("Makefile").write_text("mine")
    ran = run(f"export {saved('solution-unique')} --out .")
    assert (ran.status, Path("Makefile").read_text()) == (2, "mine")
    assert [run("export solution-unique.json --out twice").status for _ in range(2)] == [0, 0]


@pytest.mark.parametrize("name", ["library/Convex.v", "claims/Mine.v"])
def test_export_keeps_out_of_a_folder_with_other_coq_files(run, name):
    Path(name).parent.mkdir()
    Path(name).write_text("mine")
    ran = run(f"export {saved('solution-unique')} --out .")
    assert (ran.status, Path(name).read_text(), Path("Makefile").exists()) == (2, "mine", False)


def test_make_still_checks_what_was_exported_earlier(run):
    for name in ("guarantee-logistic", "solution-unique"):
        run(f"export {saved(name)} --out p")
    listed = Path("p/_CoqProject").read_text().split()
    assert {"claims/Guarantee_logistic.v", "claims/Solution_unique.v"} < set(listed)
    assert "library/Numerics.v" in listed


@needs_coq
def test_the_cache_may_be_a_relative_path(run, monkeypatch):
    built = Coq().folder.parents[1]
    monkeypatch.setenv("XDG_CACHE_HOME", os.path.relpath(built))
    assert verifier.check(stored("solution-unique"), coq=True).coq == "accepted"


def test_export_says_when_there_is_nothing_to_write(run):
    assert run(f"export {saved('samples')} --out p").status == 3
    Path("broken.json").write_text("{")
    assert run("export broken.json --out p").status == 1
    assert not Path("p").exists()


@needs_coq
def test_check_marks_each_certificate(run):
    forged = replaced(
        stored("solution-unique"), ("statement", "optimum"), {"lower": "9", "upper": "9"}
    )
    Path("forged.json").write_text(json.dumps(forged))
    good = saved("solution-unique", "samples")
    ran = run(f"check --coq {good} forged.json --json")
    assert [entry["coq"] for entry in ran.json["certificates"]] == [
        "accepted",
        "not covered",
        "rejected",
    ]
    assert ran.status == 1
    ran = run(f"check --coq {good}")
    assert (ran.status, ran.out.splitlines()[-1]) == (
        0,
        "Coq: 1 accepted, 0 rejected, 1 not covered.",
    )
    assert "coq" not in run(f"check {good} --json").json["certificates"][0]
    assert verifier.check("solution-unique.json", coq=True).coq == "accepted"


@needs_coq
def test_check_keeps_its_time_limit(run):
    ran = run(f"check --coq {saved('guarantee-logistic')} --time-limit 1 --json")
    (entry,) = ran.json["certificates"]
    assert (entry["coq"], entry["coq_reason"]) == (
        "not covered",
        "the time limit of 1 s was reached",
    )


@pytest.mark.parametrize("line", ["check --coq solution-unique.json", "verify --coq -k equation-7"])
def test_without_coq_it_says_what_to_install(run, without_coq, line):
    saved("solution-unique")
    ran = run(line)
    assert ran.status == 2
    assert "apt-get install coq libcoq-interval" in ran.err


def verified(run, statement, proof, flag="--coq"):
    Path("paper.py").write_text(PAPER.format(statement=statement, proof=proof))
    ran = run(f"verify paper.py {flag} --jobs 1 --json")
    marks = {claim["id"]: claim.get("coq") for claim in ran.json["claims"]}
    return ran.status, marks, Path(ran.json["reports"][0]).with_suffix(".tex").read_text()


@needs_coq
def test_a_report_marks_only_what_coq_accepted(run):
    status, marks, report = verified(
        run,
        "forall y, y ^ 2 >= 0 (* \\end{document} *)",
        "Print Assumptions Rlt_0_1. exact part_1.",
    )
    assert status == 0
    assert marks == {
        **dict.fromkeys(["plain", "false", "by-hand"], "accepted"),
        **dict.fromkeys(["argued", "leaning"], "not covered"),
    }
    assert report.count("; Coq)") == report.count(r"\checkmark") == 3
    assert report.count(r"\end{document}") == 1
    assert "finite samples" in report
    assert r"Definition~is\_guarantee" in report


@needs_coq
@pytest.mark.parametrize(
    "proof",
    [
        "exact part_1.",
        "Admitted. Lemma other : True. exact I.",
        "Abort. Theorem by_hand_by_hand_holds : True. exact I.",
    ],
)
def test_a_false_step_by_hand_is_not_as_expected(run, proof):
    status, marks, report = verified(run, "forall y, y ^ 2 > 0", proof)
    assert (status, marks["by-hand"]) == (1, "rejected")
    assert "Coq rejected it" in report


def test_a_report_is_silent_on_coq_unless_it_ran(run):
    status, marks, report = verified(run, "True", "exact I.", flag="")
    assert (status, set(marks.values())) == (0, {None})
    assert "Coq" not in report
