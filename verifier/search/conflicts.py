"""Constraints that contradict each other, with none to spare."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import replace

from verifier.inputs.trees import joined, tree_of
from verifier.kernel import (
    ZERO,
    Infeasible,
    Model,
    Program,
    Rejected,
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
    model: Model, program: Program, multipliers: Vector, groups: Sequence[Sequence[int]]
) -> list[int]:
    """Some of the groups of posed rows, given a Farkas proof. A row in no group always holds.

    Without any one of them, the kernel finds the rest feasible, or their rows are independent.
    Raises OutOfBudget where that is not settled.
    """
    posed = range(len(program.posed_rows))
    always = set(posed).difference(*groups)
    used = _used(model, program, multipliers, posed)
    kept = [k for k, group in enumerate(groups) if not used.isdisjoint(group)]
    if _is_a_circuit(program, multipliers, [sorted(always), *(groups[k] for k in kept)]):
        return kept
    for k in list(kept):
        if k not in kept:
            continue
        others = [other for other in kept if other != k]
        rows = always.union(*(groups[other] for other in others))
        solved = Search(
            _confined_to(model, rows).lowered({}), covers_all_minimizers=False
        ).certify()
        if isinstance(solved.proof, Infeasible):
            used = _used(model, solved.statement, solved.proof.multipliers, sorted(rows))
            kept = [other for other in others if not used.isdisjoint(groups[other])]
        elif solved.findings.status not in (Status.ATTAINED, Status.FINITE):
            raise OutOfBudget("a part of the conflict was not shown feasible")
    return kept


def _used(model: Model, program: Program, multipliers: Vector, rows: Sequence[int]) -> set[int]:
    """Of the model's rows that a program has. A formula may count by the rows of its functions."""
    formulas = range(0 if _has_only_posed_rows(program) else len(model.constraints))
    own = zip(rows, program.posed_rows, strict=True)
    return {k for k, i in own if k in formulas or multipliers[i] != 0}


def _has_only_posed_rows(program: Program) -> bool:
    """Apart from the unit's."""
    return len(program.bounds) == len(program.posed_rows) + 1


def _is_a_circuit(program: Program, multipliers: Vector, groups: Sequence[Sequence[int]]) -> bool:
    """Whether the used rows have only one dependence, and the groups have no other row that counts.

    Then any fewer can be met as equations, which also meets the other side of a range.
    """
    if not program.is_polyhedral or not _has_only_posed_rows(program):
        return False
    numbers = list(program.bounds)
    used = {i for i, x in zip(numbers, multipliers, strict=True) if x != 0}
    for rows in ([numbers[program.posed_rows[k]] for k in group] for group in groups):
        if not used.issuperset(rows) and (used.isdisjoint(rows) or not _is_a_range(program, rows)):
            return False
    with suppress(Rejected, TooLarge):
        forms = [{j: rational(x) for j, x in program.rows.entries(i).items()} for i in timed(used)]
        return program.width - len(SparseSystem(forms, program.width).free) == len(used) - 1
    return False


def _is_a_range(program: Program, rows: Sequence[int]) -> bool:
    """Whether they bound one level on its two sides, and leave it room."""
    if len(rows) != 2:
        return False
    first, second = map(program.rows.entries, rows)
    is_opposite = dict(first) == {j: -x for j, x in second.items()}
    return is_opposite and program.bounds[rows[0]] + program.bounds[rows[1]] < 0


def _confined_to(model: Model, kept: Collection[int]) -> Model:
    """With only these rows, and nothing left of the objective but its domain."""
    first, matrices = len(model.constraints), []
    for part in model.matrices:
        if own := [i for i in range(part.rows.height) if first + i in kept]:
            bounds = [part.bounds[i] for i in own]
            matrices.append(replace(part, rows=part.rows.select(own), bounds=bounds))
        first += part.rows.height
    constraints = [x for k, x in enumerate(model.constraints) if k in kept]
    objective = joined(tree_of(ZERO), "*", model.objective)
    return replace(model, objective=objective, constraints=constraints, matrices=matrices)
