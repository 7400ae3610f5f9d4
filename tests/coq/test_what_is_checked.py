"""Coq checks the statement that is shown, and runs no text of a certificate's."""

import json
from pathlib import Path

import pytest

from tests.support.certificates import FIXTURES, stored
from tests.support.in_coq import judged, needs_coq
from verifier import Program, Statement, check, export, prove
from verifier.api.exporting import modules_of
from verifier.coq import modules
from verifier.coq.checking import Coq

TEXT = 'y» := 0). Abort. Redirect "marker" Check 0. Theorem t : True. Proof. pose («y'


def with_text_for_a_name(place):
    if place == "counterexample":
        certificate = prove(Statement("x > 1")).certificate
        certificate["statement"]["counterexample"][TEXT] = "0"
    elif place == "example":
        certificate = prove(Statement("x > 0", "x > 1")).certificate
        certificate["proof"]["example"][TEXT] = "0"
    else:
        certificate = prove(Statement("exp(x) < 3", "0 <= x <= 1")).certificate
        text = json.dumps(certificate).replace(
            '"box": {', f'"box": {{{json.dumps(TEXT)}: ["0", "1"], '
        )
        certificate = json.loads(text)
        assert TEXT in str(certificate)
    return certificate


@pytest.mark.parametrize("place", ["counterexample", "example", "box"])
def test_no_text_of_a_certificate_reaches_coq(place, tmp_path):
    (reason,) = export(with_text_for_a_name(place), tmp_path / "project")
    assert "is not a name" in reason
    assert not list(tmp_path.iterdir())


@needs_coq
def test_a_file_that_proves_something_else_is_rejected():
    (module,) = modules_of([prove(Statement("x > 0", "x > 1")).certificate], 60)
    swapped = module._replace(statement=module.statement.replace("x > 0", "x > 2"))
    without_example = module._replace(source=module.source.partition("Example")[0])
    marks = [Coq().judge([x], 60)[0].status for x in (module, swapped, without_example)]
    assert marks == ["accepted", "rejected", "rejected"]


@needs_coq
def test_a_vacuous_theorem_is_not_accepted():
    certificate = prove(Statement("x > 0", "x > 1")).certificate
    certificate["proof"]["example"] = None
    old = FIXTURES.parent / "format-2" / "migrated" / "range-without-a-loss.json"
    other_loss = stored("range-premises")
    other_loss["proof"]["loss"]["phi"] = "1 + z^2"
    statuses = [status for status, _ in judged([certificate, old, other_loss])]
    assert statuses == ["not covered", "not covered", "rejected"]


@needs_coq
@pytest.mark.parametrize("claim", ["phi(1) + phi(-1) >= 0", "phi(1) >= 0"])
def test_hypotheses_on_phi(claim):
    verdict = prove(Statement(claim, "phi(0) == 0", every="convex loss"))
    assert check(verdict.certificate, coq=True).coq == "accepted"


@needs_coq
def test_a_proof_by_hand_may_use_a_part_that_needs_intervals(run):
    Path("mine").mkdir()
    Path("mine/claims.py").write_text(
        "from verifier import Claim, Statement\n"
        "c = Claim('c', 'C', Statement('exp(1) < 3'), argument='By (1).',\n"
        "          coq=('exp 1 < 3', 'exact part_1.'))\n"
    )
    assert run("verify mine --coq --jobs 1 --json").json["claims"][0]["coq"] == "accepted"


def test_a_bug_in_the_export_shows_as_a_bug(monkeypatch, tmp_path):
    monkeypatch.setattr(modules, "theorem_of", lambda *_: [][0])
    certificate = prove(Statement("x > 0", "x > 1")).certificate
    with pytest.raises(IndexError):
        export(certificate, tmp_path)
    certificate["statement"]["claim"] = "x > 2"
    assert "does not fit its statement" in export(certificate, tmp_path)[0]


def test_an_export_keeps_a_users_theorem_and_drops_an_outdated_one(run):
    prove(Statement("x > 0", "x > 1")).save_certificate("c.json")
    run("export c.json --out project")
    prove(Statement("sqrt(x) > 0", "x > 1")).save_certificate("c.json")
    assert run("export c.json --out project").status == 3
    assert not list(Path("project").glob("*/Claim_c.v"))
    assert "Claim_c" not in Path("project/_CoqProject").read_text()
    Path("project/claims/Claim_c.v").write_text("(* mine *)")
    prove(Statement("x > 0", "x > 1")).save_certificate("c.json")
    assert run("export c.json --out project").status == 2
    assert Path("project/claims/Claim_c.v").read_text() == "(* mine *)"


def test_an_export_loses_no_edit_and_no_other_certificates_theorem(run):
    for folder, claim in ("a", "x > 0"), ("b", "x > 1/2"):
        prove(Statement(claim, "x > 1")).save_certificate(f"{folder}/c.json")
        run(f"export {folder}/c.json --out project")
        export(prove(Statement(claim, "x > 2")).certificate, "project")
    with Path("project/Makefile").open("a") as makefile:
        makefile.write("mine:\n")
    assert run("export a/c.json --out project").status == 0
    assert len(list(Path("project/claims").iterdir())) == 4
    assert Path("project/Makefile").read_text().endswith("mine:\n")
    with Path("project/claims/Claim_c.v").open("a") as theorem:
        theorem.write("Lemma mine : True. Proof. exact I. Qed.\n")
    assert "was changed after" in run("export a/c.json --out project").err


@needs_coq
def test_two_terms_that_agree_on_a_cell():
    program = Program("x", minimize="abs(x - a) + abs(x - b) + abs(x - b)")
    answers = [program.at(a=1, b=1).solve(), program.prove("optimum >= 0", "0 <= a <= b")]
    answers.append(program.at(b=0).prove("optimum == a", "a >= 0"))
    marks = judged([answer.certificate for answer in answers if answer.certificate])
    assert {status for status, _ in marks} == {"accepted"}
