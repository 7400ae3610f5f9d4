"""Random expressions go through each way in and each way out, against plain Fractions."""

import operator
import re
from fractions import Fraction
from random import Random

import pytest
import sympy
from flint import fmpq

from verifier import InputError, formula, parameters
from verifier.inputs.algebra import from_sympy, symbol, tidy, to_sympy
from verifier.inputs.formulas import as_tree
from verifier.kernel import evaluate, parse, parse_cell
from verifier.printing import latex
from verifier.printing.numbers import as_fraction

POINT = {"x": Fraction(3, 7), "x1": Fraction(-5, 2), "x_1": Fraction(11, 3), "E": Fraction(13)}
OPERATORS = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}
NUMERALS = ["2", "3", ".5", "10", "1.25", "-1/2", "3/4", "-3", "2e-2"]


def drawn(random, depth):
    """One expression as a Fraction, as bracketed text, as a formula and in sympy."""
    if not depth or random.random() < 0.15:
        leaf = random.choice([*POINT, *NUMERALS])
        value = POINT.get(leaf) or Fraction(leaf)
        built = formula(leaf if random.random() < 0.7 or leaf in POINT else value)
        return value, f"({leaf})", built, symbol(leaf) if leaf in POINT else sympy.Rational(value)
    value, text, *objects = drawn(random, depth - 1)
    match random.choice([*OPERATORS, *OPERATORS, "negative", "abs", "power"]):
        case "negative":
            return -value, f"(-{text})", *(-x for x in objects)
        case "abs":
            return abs(value), f"abs({text})", *map(abs, objects)
        case "power":
            k = random.choice([2, 3, -1, -2, 1])
            return value**k, f"({text}^{k})", *(x**k for x in objects)
        case sign:
            other, other_text, *others = drawn(random, depth - 1)
            combined = map(OPERATORS[sign], objects, others)
            return OPERATORS[sign](value, other), f"({text} {sign} {other_text})", *combined


def expressions(count):
    random = Random(0)
    while count:
        try:
            yield drawn(random, 3)
            count -= 1
        except ZeroDivisionError:
            continue


def value_of(tree):
    return as_fraction(evaluate(tree, {k: fmpq(*x.as_integer_ratio()) for k, x in POINT.items()}))


def read_latex(typeset):
    """As a mathematician would: numerals that touch run together, and other neighbours multiply."""
    for old, new in {
        "x_{[1]}": " x_1 ",
        "x_{1}": " x1 ",
        r"\left|": " abs(",
        r"\right|": ")",
        r"\left": "",
        r"\right": "",
        r"\cdot": "*",
    }.items():
        typeset = typeset.replace(old, new)
    while "{" in typeset:
        before = typeset
        typeset = re.sub(r"\\frac\{([^{}]*)\}\{([^{}]*)\}", r" ((\1)/(\2))", typeset)
        typeset = re.sub(r"\^\{(-?\d+)\}", r"^\1 ~", typeset)
        if typeset == before:
            typeset = re.sub(r"\{([^{}]*)\}\^", r"\1^", typeset)
        assert typeset != before
    typeset = re.sub(r"(?<![\w^])([\d.]+) +(?=[\d.])", r"\1", typeset).replace("~", "")
    typeset = re.sub(r"(?<=[\w)]) +(?=[\w(])|(?<=[\d)])(?=\()", "*", typeset)
    return value_of(parse(typeset))


def test_every_way_in_gives_the_value():
    for value, text, built, symbolic in expressions(400):
        trees = parse(text), built.tree, parse(built.text), as_tree(symbolic)
        assert set(map(value_of, trees)) == {value}, text
        assert value_of(parse(f"-2*{built}^2")) == -2 * value**2, text


def test_every_way_out_keeps_the_value():
    at = {symbol(name): sympy.Rational(x) for name, x in POINT.items()}
    for value, text, built, _ in expressions(300):
        assert to_sympy(built.tree).subs(at) == value, text
        tidied = from_sympy(tidy(to_sympy(built.tree)))
        assert value_of(tidied) == value_of(parse(tidied.text)) == value, text
        for tree in parse(text), built.tree, tidied:
            assert read_latex(latex.expression(tree)) == value, latex.expression(tree)


@pytest.mark.parametrize("text", ["x*(-1/2)", "2*3^2", "2*.5", "x1 - x_1", "3*(1/2)", "x - (-1)"])
def test_formulas_that_are_easy_to_typeset_wrongly(text):
    assert read_latex(latex.math(text)) == value_of(parse(text))


def test_a_cell_that_is_a_fraction_keeps_its_brackets():
    assert value_of(parse((formula(2) / type(formula(1))(parse_cell("-1/2"))).text)) == -4


@pytest.mark.parametrize("exponent", [Fraction(1, 3), 0.25, "1/3", "x"])
def test_a_fractional_power_is_no_division(exponent):
    with pytest.raises(InputError, match="exponent"):
        parameters("x")[0] ** exponent


@pytest.mark.parametrize("constant", [sympy.pi, sympy.I, sympy.oo, sympy.zoo, sympy.nan])
def test_a_constant_of_sympy_is_no_parameter(constant):
    assert not as_tree(sympy.E).names()
    with pytest.raises(InputError):
        as_tree(constant * symbol("x"))
