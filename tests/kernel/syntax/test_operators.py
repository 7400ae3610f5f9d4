"""Each interpreter of formulas is held to the one table of operators."""

from random import Random

import pytest
from flint import fmpq

from tests.support.certificates import refused
from verifier import Program
from verifier.coq.terms import NotCovered, formula
from verifier.inputs.algebra import to_sympy
from verifier.kernel import FUNCTIONS, ZERO, Expr, InputError, Model, ends, evaluate, parse
from verifier.printing import latex

NAMES = [name for name in FUNCTIONS if name != "phi"]
CALLS = {"huber": "huber(x, 1)", "sum_largest": "sum_largest(2, x, y, 1)"}
IN_COQ = {"max", "min", "abs", "exp", "log", "huber", "entr", "rel_entr", "sqrt", "norm2"}
TINY = fmpq(1, 10**100)


def call(name):
    return parse(CALLS.get(name, f"{name}(x)" if FUNCTIONS[name].arity == 1 else f"{name}(x, y)"))


def drawn(name, random):
    limited = FUNCTIONS[name].nonnegative_arguments
    return {v: fmpq(random.randint(1 if k in limited else -9, 9), 3) for k, v in enumerate("xy")}


@pytest.mark.parametrize("name", FUNCTIONS)
def test_the_parser_counts_arguments(name):
    arity = FUNCTIONS[name].arity
    assert len(parse(f"{name}({', '.join('1' * (arity or 5))})").args) == (arity or 5)
    if arity:
        with refused("argument"):
            parse(f"{name}({', '.join('1' * (arity + 1))})")


@pytest.mark.parametrize("name", NAMES)
def test_values_have_the_listed_domain_sign_and_curvature(name):
    operator, tree, random = FUNCTIONS[name], call(name), Random(0)
    signs = set()
    for _ in range(40):
        a, b = drawn(name, random), drawn(name, random)
        left, right = evaluate(tree, a), evaluate(tree, b)
        middle = evaluate(tree, {v: (a[v] + b[v]) / 2 for v in a})
        assert ends(int(operator.curvature) * (left + right - 2 * middle))[0] > -TINY
        signs.add(ends(left)[1] >= 0)
    assert (signs == {True}) == operator.is_nonnegative or name in ("logsumexp", "sum_largest")
    for k in operator.nonnegative_arguments:
        with refused():
            evaluate(tree, {"x": fmpq(1), "y": fmpq(1), "xy"[k]: fmpq(-1)})
        at_the_edge = {"x": fmpq(1), "y": fmpq(1), "xy"[k]: ZERO}
        if k == operator.positive_argument:
            with refused():
                evaluate(tree, at_the_edge)
        else:
            assert evaluate(tree, at_the_edge) == 0


@pytest.mark.parametrize("name", NAMES)
def test_the_lowering_gives_the_value_and_only_the_listed_curvature(name):
    tree, point = call(name), drawn(name, Random(1))
    relation, other = ("<=", ">=") if FUNCTIONS[name].curvature > 0 else (">=", "<=")
    held, sign = f"x == {point['x']}, y == {point['y']}", int(FUNCTIONS[name].curvature)
    program = Program("x y t", minimize=f"{sign}*t", subject_to=f"{tree.text} {relation} t, {held}")
    value = float(ends(evaluate(tree, point))[0])
    assert sign * float(program.solve(digits=12).optimum) == pytest.approx(value, abs=1e-10)
    with refused("not shown convex"):
        Program("x y t", minimize="t", subject_to=f"{tree.text} {other} t").solve()


@pytest.mark.parametrize("name", NAMES)
def test_the_printers(name):
    tree, point = call(name), drawn(name, Random(2))
    assert "x" in latex.expression(tree)
    if name in IN_COQ:
        assert "«x»" in formula(tree)
    else:
        with pytest.raises(NotCovered, match=name):
            formula(tree)
    if name == "sum_largest":
        with refused("no form in sympy"):
            to_sympy(tree)
    else:
        symbolic = to_sympy(tree, {v: to_sympy(parse(str(x))) for v, x in point.items()})
        assert float(symbolic) == pytest.approx(float(ends(evaluate(tree, point))[0]))


def test_an_unknown_operator_is_rejected_everywhere():
    tree = Expr("sin", (parse("x"),), "sin(x)")
    dropped = Expr("product", (parse("0"), tree), "0*sin(x)")
    for interpret in (
        lambda: parse(tree.text),
        lambda: evaluate(tree, {"x": ZERO}),
        lambda: Model(["x"], tree).lowered({}),
        lambda: Model(["x"], dropped).lowered({}),
        lambda: latex.expression(tree),
    ):
        with refused():
            interpret()
    with pytest.raises(InputError):
        to_sympy(tree)
    with pytest.raises(NotCovered):
        formula(tree)
