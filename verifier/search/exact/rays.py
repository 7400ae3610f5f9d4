"""Rays along which the objective keeps falling: without bound, or towards a limit."""

from dataclasses import replace

from verifier.kernel import (
    NONNEGATIVE,
    ONE,
    ZERO,
    Affine,
    Constraints,
    Convex,
    Infeasible,
    Matrix,
    Max,
    Number,
    Program,
    Unbounded,
    Vector,
    asymptote,
    dot,
    ends,
    is_bounded_below,
    matrix_of,
    timed,
)
from verifier.search.linear import combination

from ..linear import outweighing
from .feasibility import solve_inequalities
from .stationary import exact_proof, feasible_point, half_spaces


def steepest_rays(program: Program) -> Program | None:
    """The objective's asymptotic slope, which is piecewise linear, over the feasible directions."""
    if all(is_bounded_below(block.function) for _, block in program.blocks):
        return None
    blocks, normals = [], list[Vector]()
    for _, block in program.blocks:
        slopes: list[Convex] = []
        for side in (-1, 1):
            if line := asymptote(block.function, side):
                slopes.append(Affine(side * ends(line.slope)[1], ZERO))
            else:
                normals += _signed(block.rows, -side)
        if slopes:
            blocks.append(replace(block, function=Max(tuple(slopes))))
    cones = [replace(part, bounds=[ZERO] * len(part.bounds)) for _, part in program.constraints]
    limits = Constraints(NONNEGATIVE, matrix_of(normals, program.width), [ZERO] * len(normals))
    return Program(program.width, [*blocks, *cones, *([limits] if normals else [])])


def unbounded_proof(program: Program) -> Unbounded[Number] | None:
    """Of a program with linear constraints."""
    rays = steepest_rays(program)
    proof = rays and exact_proof(rays)
    if not isinstance(proof, Unbounded) or isinstance(start := feasible_point(program), Infeasible):
        return None
    return replace(proof, start=start)


def escape_direction(program: Program) -> Vector | None:
    """A direction that moves as many rows as any can towards a limit that they never reach."""
    sinking: list[Vector] = []
    cone = [space.normal for space in half_spaces(program)]
    for _, part in program.constraints:  # a curved cone is held still
        cone += _signed(part.rows, 1) + _signed(part.rows, -1) if part.cone.is_curved else []
    for _, block in program.blocks:
        lines = {side: asymptote(block.function, side) for side in (1, -1)}
        limits = {side: line for side, line in lines.items() if line and line.slope == 0}
        if sides := [side for side, line in limits.items() if not line.reached]:
            sinking += _signed(block.rows, sides[0])
        else:
            cone += [
                row for side in lines if side not in limits for row in _signed(block.rows, -side)
            ]
    return _separating_most(sinking, cone, program.width) if sinking else None


def _signed(rows: Matrix, side: int) -> list[Vector]:
    return [[side * x for x in row] for row in timed(rows.rows())]


def _separating_most(rows: list[Vector], cone: list[Vector], width: int) -> Vector | None:
    """A d with cone . d >= 0 and rows . d >= 0, strictly for as many rows as can be."""

    def separating(some: list[Vector], strictly: list[Vector]) -> Vector | None:
        bounds = [ZERO] * len(cone + some) + [ONE] * len(strictly)
        return solve_inequalities(cone + some + strictly, bounds, width).point

    if complete := separating([], rows):
        return complete
    direction: Vector = [ZERO] * width
    still = rows
    while further := separating(still, [combination([ONE] * len(still), still, width)]):
        direction = outweighing(direction, further, rows)
        still = [row for row in still if dot(row, direction) == 0]
    return direction if len(still) < len(rows) else None
