"""Replaying a tree of cells."""

from collections.abc import Callable
from dataclasses import replace

from verifier.kernel import All, Branching, Cases, Cell, EmptyCellProof, Holds, Outside, split_cell

from .leaf import Leaf
from .terms import NotCovered, formula, listed, proposition, sides


def cover(
    cases: Cases, cell: Cell, given: All, fixed: Leaf, claim: Callable[[Holds, Leaf], None]
) -> None:
    """`fixed` has the script, and the values that do not vary. The hypothesis Given is `given`."""
    script = fixed.script
    for step in cases.splits:
        if not isinstance(step, Branching):
            raise NotCovered("it needs exact arithmetic on roots or logarithms")
        cell, rest = split_cell(cell, step[0])
        script.add(f"split_on ({proposition(step[0])})")
        with script.subgoal() as inner:
            cover(step[1], rest, given, replace(fixed, script=inner), claim)
    leaf = replace(
        fixed, values={**cell.parameters(), **fixed.values}, free=frozenset(cell.names), losses={}
    )
    match cases.leaf:
        case Outside():
            script.add(
                "exfalso", *(["revert Given"] if given.parts else []), leaf.settling(sides(given))
            )
        case EmptyCellProof(terms):
            script.add(f"empty_by {listed(map(formula, terms))}")
        case Holds():
            claim(cases.leaf, leaf)
        case _:
            raise NotCovered("only z3 shows one of its cells empty")
