"""Rays along which the objective keeps falling: without bound, or towards a limit."""

from dataclasses import replace

from flint import fmpq

from verifier.kernel import (
    ONE,
    ZERO,
    Affine,
    AtLeast,
    Block,
    Convex,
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
    moved,
    rational,
    timed,
)
from verifier.search.linear import combination

from .feasibility import solve_inequalities
from .stationary import exact_proof, feasible_point


def unbounded_proof(program: Program) -> Unbounded[Number] | None:
    """Minimizes the objective's asymptotic slope, which is piecewise linear in the direction."""
    if all(is_bounded_below(block.function) for _, block in program.blocks):
        return None
    parts: list[Block | AtLeast] = [AtLeast(row, ZERO) for row, _ in program.constraints.values()]
    for _, block in program.blocks:
        slopes: list[Convex] = []
        for side in (-1, 1):
            if line := asymptote(block.function, side):
                slopes.append(Affine(side * ends(line.slope)[1], ZERO))
            else:
                parts += [AtLeast(row, ZERO) for row in _signed(block.rows, -side)]
        parts += [replace(block, function=Max(tuple(slopes)))] * bool(slopes)
    proof = exact_proof(Program(program.width, parts))
    return replace(proof, start=feasible_point(program)) if isinstance(proof, Unbounded) else None


def escape_direction(program: Program) -> Vector | None:
    """A direction that moves as many rows as any can towards a limit that they never reach."""
    sinking: list[Vector] = []
    cone = [row for row, _ in program.constraints.values()]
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
        direction = _outweighing(direction, further, rows)
        still = [row for row in still if dot(row, direction) == 0]
    return direction if len(still) < len(rows) else None


def _outweighing(first: Vector, second: Vector, rows: list[Vector]) -> Vector:
    """second + c first, with c so large that every row which `first` moves keeps moving."""
    moves = [(dot(row, first), dot(row, second)) for row in timed(rows)]
    needed = max([ZERO, *(rational(-b / a) for a, b in moves if a > 0)])
    return moved(second, first, fmpq(needed.floor() + 1))
