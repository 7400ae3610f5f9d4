"""Constraints that contradict each other, with none to spare."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import replace

from verifier.kernel import (
    IDENTITY,
    ONE,
    Block,
    Constraints,
    Infeasible,
    Program,
    Rejected,
    SparseMatrix,
    SparseSystem,
    Status,
    TooLarge,
    Vector,
    rational,
    timed,
)

from .budget import OutOfBudget
from .plan import Search


def irreducible(
    program: Program, multipliers: Vector, groups: Sequence[Sequence[int]]
) -> list[int]:
    """Some of the groups of rows, given a Farkas proof. A row in no group is always in force.

    Without any one of them, the kernel finds the rest feasible, or their rows are independent.
    Raises OutOfBudget where that is not settled.
    """
    used = {i for i, x in enumerate(multipliers) if x != 0}
    grouped = {i for group in groups for i in group}
    always = [i for i in range(len(multipliers)) if i not in grouped]
    kept = [k for k, group in enumerate(groups) if not used.isdisjoint(group)]
    if _is_a_circuit(program, used, [always, *(groups[k] for k in kept)]):
        return kept
    for k in list(kept):
        if k not in kept:
            continue
        others = [other for other in kept if other != k]
        rows = sorted([*always, *(i for other in others for i in groups[other])])
        solved = Search(_confined_to(program, set(rows)), surveys=False).certify()
        if isinstance(solved.proof, Infeasible):
            used = {i for i, x in zip(rows, solved.proof.multipliers, strict=True) if x != 0}
            kept = [other for other in others if not used.isdisjoint(groups[other])]
        elif solved.findings.status not in (Status.ATTAINED, Status.FINITE):
            raise OutOfBudget("a part of the conflict was not shown feasible")
    return kept


def _is_a_circuit(program: Program, used: set[int], groups: Sequence[Sequence[int]]) -> bool:
    """Whether the used rows have only one dependence, and the groups have no other row that counts.

    Then any fewer can be met as equations, which also meets the other side of a range.
    """
    numbers = list(program.bounds)
    if not program.is_polyhedral:
        return False
    for group in groups:
        others = (program.rows.entries(numbers[i]) for i in group if i not in used)
        is_idle = all(
            entries.keys() == {program.width - 1} for entries in others
        )  # as for the unit
        if not is_idle and not (
            used.intersection(group) and _is_a_range(program, [numbers[i] for i in group])
        ):
            return False
    with suppress(Rejected, TooLarge):
        rows = [
            {j: rational(x) for j, x in program.rows.entries(numbers[i]).items()}
            for i in timed(used)
        ]
        rank = program.width - len(SparseSystem(rows, program.width).free)
        return rank == len(used) - 1
    return False


def _is_a_range(program: Program, rows: Sequence[int]) -> bool:
    """Whether they bound one level on its two sides, and leave it room."""
    if len(rows) != 2:
        return False
    first, second = map(program.rows.entries, rows)
    is_opposite = dict(first) == {j: -x for j, x in second.items()}
    return is_opposite and program.bounds[rows[0]] + program.bounds[rows[1]] < 0


def _confined_to(program: Program, kept: Collection[int]) -> Program:
    """Only these rows of its constraints, and nothing to minimize."""
    parts: list[Block | Constraints] = [Block(IDENTITY, SparseMatrix([{}], program.width), [ONE])]
    first = 0
    for _, part in program.constraints:
        own = [i for i in range(part.rows.height) if first + i in kept]
        if own:
            bounds = [part.bounds[i] for i in own]
            parts.append(replace(part, rows=part.rows.select(own), bounds=bounds))
        first += part.rows.height
    return Program(program.width, parts, program.auxiliary)
