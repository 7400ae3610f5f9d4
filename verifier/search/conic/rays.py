"""Proofs of infeasibility and unboundedness, from float solutions of auxiliary programs."""

from collections.abc import Sequence
from dataclasses import replace

from flint import fmpq

from verifier.kernel import (
    EQUAL_TO_ZERO,
    IDENTITY,
    NONNEGATIVE,
    ONE,
    ZERO,
    Block,
    Constraints,
    Infeasible,
    Number,
    Program,
    SparseMatrix,
    SparseSystem,
    Unbounded,
    Vector,
    equation,
    moved,
    timed,
)

from ..cones.table import geometry_of
from ..exact.rays import steepest_rays
from ..floats.risk import FloatProgram
from ..floats.scaling import to_float
from ..floats.with_clarabel import clarabel_run
from ..linear import from_float, rationals

_TIGHT = (1e-9, 1e-6, 1e-4)  # a slack below one of these is made exactly 0


def infeasible_proof(program: Program) -> Infeasible[Number] | None:
    """The multipliers are the variables of a program of their own."""
    number = {i: k for k, i in enumerate(program.bounds)}
    columns: list[dict[int, Number]] = [{} for _ in range(program.width)]
    for i, k in timed(number.items()):
        for j, x in program.rows.entries(i).items():
            columns[j][k] = x
    rows = SparseMatrix([*columns, dict(enumerate(program.bounds.values()))], len(number))
    parts = [Constraints(EQUAL_TO_ZERO, rows, [*[ZERO] * program.width, ONE])]
    for start, part in program.constraints:
        if part.cone != EQUAL_TO_ZERO:
            duals = [
                row for run in part.runs for row in _dual_rows(part, number[start] + run.start)
            ]
            parts.append(
                replace(part, rows=SparseMatrix(duals, len(number)), bounds=[ZERO] * len(duals))
            )
    multipliers = _exact_point(_feasibility(len(number), parts))
    return None if multipliers is None else Infeasible(multipliers)


def _dual_rows(part: Constraints, k: int) -> list[dict[int, Number]]:
    """Forms in the multipliers from k on, which lie in the cone when those lie in its dual."""
    rows = geometry_of(part.cone).from_dual(part.size) if part.cone.is_curved else [{0: ONE}]
    return [{k + j: x for j, x in row.items()} for row in rows]


def falling_ray(program: Program) -> Unbounded[Number] | None:
    rays, width = steepest_rays(program), program.width
    if rays is None:
        return None
    box = SparseMatrix([{j: side} for j in range(width) for side in (ONE, -ONE)], width)
    limits = Constraints(NONNEGATIVE, box, [-ONE] * box.height)
    # Any direction of descent will do, and one off the faces is more easily made exact.
    direction = _exact_point(Program(width, [*rays.parts, limits]), towards_centre=True)
    start = direction and _exact_point(_feasibility(width, [p for _, p in program.constraints]))
    return Unbounded(start, direction) if start and direction else None


def _feasibility(width: int, parts: Sequence[Constraints]) -> Program:
    return Program(width, [Block(IDENTITY, SparseMatrix([{}], width), [ONE]), *parts])


def _exact_point(program: Program, towards_centre: bool = False) -> Vector | None:
    """A rational point that meets the constraints, near a float solution."""
    point = _float_point(program)
    if point and towards_centre:
        centre = _float_point(_feasibility(program.width, [p for _, p in program.constraints]))
        point = rationals([x / 2 for x in moved(point, centre or point, fmpq(1, 1000))])
    levels = program.rows.times(point) if point else []
    for tight in _TIGHT if point else ():
        assert point is not None
        held = [
            i for i, bound in program.bounds.items() if abs(to_float(levels[i] - bound)) < tight
        ]
        held += [
            start + k
            for start, p in program.constraints
            if p.cone == EQUAL_TO_ZERO
            for k in range(p.rows.height)
        ]
        equations = (equation(program.rows, i, program.bounds[i]) for i in set(held))
        exact = SparseSystem(equations, program.width).solve(
            [from_float(float(x), tight) for x in point]
        )
        if program.broken_row(exact) is None:
            return exact
    return None


def _float_point(program: Program) -> list[fmpq] | None:
    floats = FloatProgram(program)
    guess = clarabel_run(floats)[1]
    return floats.scaled.exact(guess.u) if guess else None
