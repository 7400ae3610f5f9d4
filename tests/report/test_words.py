"""What a report says of derivations, figures and characters is true."""

from pathlib import Path

import pytest

from verifier.printing.latex import escaped


def verified(run, options):
    Path("mine").mkdir()
    Path("mine/claims.py").write_text(
        "from verifier import *\n"
        f"c = Claim('c', 'Title', Statement('a^2 >= 0', '0 < a < 1'), {options})\n"
    )
    done = run("verify mine --out out --jobs 1")
    return done, Path("out/mine/claims/c.tex").read_text()


@pytest.mark.parametrize(
    ("step", "mark"),
    [
        (("Hence `a^2` equals", "a*a"), "(checked)"),
        (("It is small", "a^2 < a"), "(checked)"),
        (("The derivative of `a^2`", "a - 17"), "(not checked)"),
        (("`b`", "a - 17"), "(not checked)"),
    ],
)
def test_a_step_is_checked_where_it_is_in_formulas(run, step, mark):
    done, fragment = verified(run, f"derivation=[{step!r}]")
    assert (done.status, mark in fragment) == (0, True)


def test_a_false_step_fails_the_run(run):
    done, fragment = verified(run, "derivation=[('Hence `a^2` equals', 'a - 17')]")
    assert (done.status, "Step 1 of its derivation is false at a = " in done.out) == (1, True)
    assert "17" not in fragment


@pytest.mark.parametrize("curve", ["'b'", "Program('x', minimize='b*x^2')"])
def test_a_bad_figure_costs_only_itself(run, curve):
    done, fragment = verified(run, f"figures=[CurvesFigure('Bad', 'a', (0, 1), {{'f': {curve}}})]")
    assert (done.status, "could not be drawn" in done.err) == (2, True)
    assert "could not be drawn" in fragment


@pytest.mark.parametrize(
    ("text", "typeset"),
    [
        ("\N{ROMAN NUMERAL FOUR} \N{LATIN SMALL LIGATURE FI}rst", "IV first"),
        ("e\N{COMBINING ACUTE ACCENT}", "é"),
        ("\N{LATIN SMALL LETTER S WITH COMMA BELOW}", r"\textcommabelow{s}"),
        ("\N{DOUBLE-STRUCK CAPITAL R}", "{[}U+211D{]}"),
        ("\N{SUPERSCRIPT LATIN SMALL LETTER N}", "{[}U+207F{]}"),
        ("\N{TRADE MARK SIGN}", "{[}U+2122{]}"),
    ],
)
def test_no_character_is_cut_short(text, typeset):
    assert escaped(text) == typeset


def test_a_phase_diagram_of_a_range_with_a_root(run):
    Path("coin.csv").write_text("x,label,mass\na,+1,eta\na,-1,1-eta\n")
    given = "'0 < eta < 1, 0 < a, sqrt(a) < 2'"
    assert run(f"regions coin.csv --loss hinge --no-bias --given {given} --plot p.png").status == 0
    assert Path("p.png").stat().st_size > 0


def test_a_false_step_fails_a_claim_on_every_loss(run):
    Path("mine").mkdir()
    Path("mine/claims.py").write_text(
        "from verifier import *\n"
        "s = Statement('phi(a) + phi(-a) >= 2*phi(0)', 'a > 0', every='convex loss')\n"
        "c = Claim('c', 'Title', s, derivation=[('Clearly', 'a + a == 3*a')])\n"
    )
    assert run("verify mine --jobs 1").status == 1
