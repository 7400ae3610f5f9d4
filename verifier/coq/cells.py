"""Replaying a tree of cells."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial, reduce

from verifier.kernel import (
    All,
    Branching,
    Cases,
    Cell,
    Derived,
    EmptyCellProof,
    Exponent,
    Expr,
    Holds,
    LogSum,
    Outside,
    after_step,
    cell_for,
    evaluate,
    split_cell,
)

from .exponentials import Exponentials
from .leaf import Leaf
from .terms import NotCovered, argument, formula, listed, name, proposition, sides


def cover(
    cases: Cases, cell: Cell, given: All, fixed: Leaf, claim: Callable[[Holds, Leaf], None]
) -> None:
    """`fixed` has the script, and the values that do not vary. The hypothesis Given is `given`."""
    script, exponentials = fixed.script, fixed.exponentials

    def plain(x: Expr) -> Expr:
        return exponentials.algebraic(x, cell.parameters()) if exponentials else x

    for step in cases.splits:
        if isinstance(step, Branching):
            left, _, right = step.condition
            condition = step.condition._replace(left=plain(left), right=plain(right))
            cell, rest = split_cell(cell, step.condition)
            script.add(f"split_on ({proposition(condition)})")
            with script.subgoal() as inner:
                cover(step.otherwise, rest, given, fixed.within(inner), claim)
        elif exponentials and isinstance(step, Exponent):
            exponentials.adjoin(cell := after_step(cell, step))
        elif exponentials and isinstance(step, Derived):
            _derive(step, cell, fixed, exponentials)
            cell = after_step(cell, step)
        else:
            raise NotCovered("it needs exact arithmetic on roots or logarithms")
    leaf = replace(
        fixed, values={**cell.parameters(), **fixed.values}, free=frozenset(cell.names), losses={}
    )
    match cases.leaf:
        case Outside():
            script.add(
                "exfalso", *(["revert Given"] if given.parts else []), leaf.settling(sides(given))
            )
        case EmptyCellProof(terms):
            script.add(f"empty_by {listed(formula(plain(term)) for term in terms)}")
        case Holds():
            claim(cases.leaf, leaf)
        case _:
            raise NotCovered("only z3 shows one of its cells empty")


def _derive(step: Derived, cell: Cell, fixed: Leaf, exponentials: Exponentials) -> None:
    """The cell learns a sign by the mean value theorem."""
    (ends, between), monotone, script = step.argument.obligations(), step.argument, fixed.script
    script.libraries.add("MeanValue")
    positive = exponentials.term(number := evaluate(monotone.positive, cell.parameters()))
    terms = map(argument, (monotone.start, monotone.end, monotone.factor))
    strictness = (str(monotone.strict == x).lower() for x in ("start", "slope"))
    theorem = [_curve(monotone.function, monotone.unknown), *terms, positive, *strictness]
    sign = script.fresh("Sign")
    script.add(f"assert ({sign} : 0 {'<' if monotone.strict else '<='} {positive})")
    with script.subgoal() as steps:
        steps.add(f"refine (mean_value {' '.join(theorem)} _ _)")
        for obligation, tree in zip((ends, between), step.trees, strict=True):
            with steps.subgoal() as inner:
                if obligation is between:
                    unknown = name(monotone.unknown)
                    inner.add("try clear Given", f"intros {unknown} Given", f"also_over {unknown}")
                own = replace(fixed.within(inner), values={})
                claim = partial(_settled, obligation.claim)
                cover(tree, cell_for(obligation, cell, {}), obligation.given, own, claim)
    if isinstance(number, LogSum):
        exponentials.signs[sign] = number
    else:
        script.add(f"learn {sign}")


def _settled(claim: All, _: Holds, leaf: Leaf) -> None:
    leaf.script.add(leaf.settling(sides(claim)))


def _curve(function: Expr, unknown: str) -> str:
    """As a term of the library's `Curve.t`."""
    if unknown not in function.names():
        return f"(Curve.Constant {argument(function)})"
    if function.op == "name":
        return "Curve.Unknown"
    if function.op == "sqrt":
        raise NotCovered("it needs the derivative of a root")
    kind, parts = f"Curve.{function.op.title()}", [_curve(x, unknown) for x in function.args]
    if function.op in ("sum", "product"):
        return reduce(lambda a, b: f"({kind} {a} {b})", parts)
    return f"({kind} {parts[0]}{f' {function.value}' if function.op == 'power' else ''})"
