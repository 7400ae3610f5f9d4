from tests import replay
from tests.support.certificates import FIXTURES
from verifier import Statement, prove
from verifier.search.cells import cover


def test_cvc5_agrees_that_the_certified_cells_are_empty():
    _, cells = replay.replay(FIXTURES)
    assert set(cells) == {"agrees"}


def test_without_a_sign_certificate_z3_decides_and_cvc5_agrees(monkeypatch):
    monkeypatch.setattr(cover, "sign_certificate", lambda *_: None)
    verdict = prove(Statement("x*y < 1", "0 < x < 1, 0 < y < 1"))
    assert (verdict.verdict, verdict.evidence, verdict.certificate) == ("proved", "decided", None)
    formulas = verdict.smtlib + prove(Statement("x^2 != 2")).smtlib
    assert set(map(replay.outcome, formulas)) == {"agrees"}
    assert replay.outcome(formulas[0].replace(":status unsat", ":status sat")) == "DISAGREES"
