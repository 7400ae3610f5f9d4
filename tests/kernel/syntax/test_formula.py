from fractions import Fraction

import pytest
from flint import fmpq

from tests.support.certificates import exactly, read, refused
from verifier.kernel.refusals import InputError, Rejected, Undefined, excerpt, expect, require
from verifier.kernel.syntax.evaluation import evaluate, holds
from verifier.kernel.syntax.parser import parse, parse_proposition, plain


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("1 - z^2/2", "-7/2"),
        ("-z^2", "-9"),
        ("2*-z", "-6"),
        ("+z - +1", "2"),
        ("--z", "3"),
        ("z**2", "9"),
        ("z^-2", "1/9"),
        ("z^0", "1"),
        ("12/z/2", "2"),
        ("10 - z - 2", "5"),
        ("(1 + z)*(2 - z)", "-4"),
        ("lambda + 0.1", "11/10"),
        ("0.150000000000000000001", "150000000000000000001/1000000000000000000000"),
        ("max(1, z, 2) + min(4, z, 5)", "6"),
        ("abs(1 - z) + abs(z)", "5"),
        ("huber(z, 4)", "9"),
        ("huber(z, 2)", "8"),
        ("huber(-z, 1)", "5"),
        ("exp(0) + log(1)", "1"),
    ],
)
def test_formulas_mean_what_they_do_on_paper(text, value):
    assert exactly(read(text, {"z": fmpq(3), "lambda": fmpq(1)})) == Fraction(value)


@pytest.mark.parametrize("text", ["0.1", "-.5", "+5.", "1e3", "2.5E-3", "1e+2", "-007", "-2/6"])
def test_plain_numbers_are_exact(text):
    assert exactly(plain(text)) == Fraction(text)


@pytest.mark.parametrize("text", ["", ".", "e5", "1/0", "1/x", "x/1", "1/2/3", "1_0", "\u0663"])
def test_other_text_is_no_plain_number(text):
    assert plain(text) is None


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "found the end"),
        ("1 +", "expected a number"),
        ("(1", "expected '\\)', found the end"),
        ("max(1, 2", "expected '\\)'"),
        ("2 z", "an operator such as \\*, or the end, found 'z'"),
        ("z.__class__", "cannot read 'z.__class__'"),
        ("\u03b2", "ASCII"),
        ("sin(z)", "'sin' is not one of max, min"),
        ("abs(1, 2)", "abs takes 1 argument"),
        ("huber(1)", "huber takes 2 argument"),
        ("2^z", "'z' is not a whole number"),
        ("z^0.5", "'0.5' is not a whole number"),
    ],
)
def test_unreadable_formulas_are_named(text, message):
    with pytest.raises(InputError, match=message):
        parse(text)


def test_every_node_keeps_its_text():
    texts = [node.text for node in parse("a - max(b,  2)/c^-3 * -d").walk()]
    quotient = ["max(b,  2)/c^-3 * -d", "max(b,  2)", "b", "2", "/c^-3", "c^-3", "(c)^3", "c"]
    assert texts == ["a - max(b,  2)/c^-3 * -d", "a", f"- {quotient[0]}", *quotient, "-d", "d"]


def test_a_chain_is_one_comparison_for_each_link():
    comparisons = parse_proposition("0 < x <= y, x = 1, y != 2").parts
    assert [c.text for c in comparisons] == ["0 < x", "x <= y", "x == 1", "y != 2"]
    assert comparisons[1].names() == {"x", "y"}
    assert parse_proposition("  ").parts == ()


@pytest.mark.parametrize("text", ["x", "x < 1,", "x < 1 y", ", x < 1", "x =< 1"])
def test_a_list_of_comparisons_holds_nothing_else(text):
    with refused("cannot read .*: expected (a comparison such as|a number|an operator)"):
        parse_proposition(text)


@pytest.mark.parametrize(
    ("relation", "truths"),
    [("<", "100"), ("<=", "110"), ("==", "010"), ("!=", "101"), (">=", "011"), (">", "001")],
)
def test_relations(relation, truths):
    comparison = parse_proposition(f"x {relation} 2")
    assert [holds(comparison, {"x": fmpq(x)}) for x in (1, 2, 3)] == [t == "1" for t in truths]


@pytest.mark.parametrize(
    ("text", "affine"),
    [("1 - z/2", True), ("-(a*z)", True), ("exp(a)", True), ("z*z", False), ("1/z", False)],
)
def test_what_is_affine(text, affine):
    assert parse(text).is_affine_in({"z"}) is affine


@pytest.mark.parametrize("text", ["M/M", "0*(1/M)", "M^-1", "log(M)", "log(M - 1)"])
def test_nothing_cancels(text):
    with pytest.raises(Undefined):
        read(text, {"M": fmpq(0)})


def test_a_name_or_a_loss_without_a_value():
    with refused("the parameter 'x' has no value"):
        read("x", {})
    with refused("until a loss is named"):
        evaluate(parse("phi(1)"), {})


def test_messages_quote_short_inert_excerpts():
    assert excerpt("a\x1b" + "b" * 58) == "'a\\x1b" + "b" * 58 + "'"
    assert excerpt("b" * 61) == "'" + "b" * 57 + "...'"
    for guard, error in (require, Rejected), (expect, InputError):
        with pytest.raises(error, match=r"^found 'x'$"):
            guard(False, "found {}", "x")
        with pytest.raises(error, match=r"^no {}$"):
            guard(False, "no {}")
