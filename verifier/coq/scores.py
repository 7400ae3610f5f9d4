"""Replacing each risk(...) and error(...) in a goal by the value that it has on the cell."""

from collections.abc import Iterator

from verifier.kernel import (
    All,
    Enclosure,
    Expr,
    Program,
    Subjects,
    Vector,
    error_at,
    evaluate,
    exact_pieces,
    objective_at,
    scores_in,
)

from .leaf import Leaf
from .losses import is_algebraic
from .script import Script
from .terms import formula, number


def replace_scores(claim: All, subjects: Subjects, leaf: Leaf, steps: Script) -> None:
    """Equal numbers may be different polynomials, and the cell knows only the kernel's signs."""
    calls = {formula(call): call for call in scores_in(claim) if _is_plain(call, leaf)}
    for text, call in calls.items():
        program = subjects.programs[call.token.removesuffix(call.op)]
        point = [evaluate(arg, leaf.values) for arg in call.args]
        if all(exact_pieces(block.function) for _, block in program.blocks):
            value = (objective_at if call.op == "risk" else error_at)(program, point)
            if not isinstance(value, Enclosure):
                equation = steps.fresh("Score")
                steps.add(f"assert ({equation} : {text} = {number(value)})")
                with steps.subgoal() as inner:
                    for fact in dict.fromkeys(_places(program, point) if call.op == "risk" else ()):
                        inner.show("Level", fact, "settle")
                    inner.add("by_kinks")
                steps.add(f"rewrite {equation}")


def _is_plain(call: Expr, leaf: Leaf) -> bool:
    """Whether it scores a predictor in the parameters alone. At a point, Coq simply computes."""
    has_score = any(scores_in(arg) for arg in call.args)
    is_known = call.names() <= leaf.values.keys() and all(map(is_algebraic, call.args))
    return bool(leaf.free) and is_known and not has_score


def _places(program: Program, point: Vector) -> Iterator[str]:
    """Each row's level lies between the breakpoints of its piece."""
    for _, block in program.blocks:
        pieces = exact_pieces(block.function)
        assert pieces is not None
        for level in block.rows.times(point):
            low, high = pieces.span(pieces.around(level)[0])
            if low is not None:
                yield f"{number(low)} < {number(level)}"
            if high is not None:
                yield f"{number(level)} <= {number(high)}"
