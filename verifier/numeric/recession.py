"""Rays along which the risk keeps falling: without bound, or towards a limit."""

from dataclasses import replace

from verifier.kernel.fields import Json
from verifier.kernel.grammar import Affine, Convex, Max
from verifier.kernel.instance import Instance
from verifier.kernel.numbers import ONE, ZERO, Number, dot, ends
from verifier.kernel.rows import Vector, moved
from verifier.kernel.tails import asymptote, is_bounded_below

from .exact import exact_proof, exact_shape, feasible_point
from .feasibility import solve_inequalities
from .linear import combination, texts


def unbounded_proof(instance: Instance) -> Json | None:
    """Minimizes the risk's own asymptotic slope, which is piecewise linear in the direction."""
    if is_bounded_below(instance.loss):
        return None
    slopes: list[Convex] = []
    walls = _free_cone(instance)
    for side in (-1, 1):
        if line := asymptote(instance.loss, side):
            slopes.append(Affine(side * ends(line.slope)[1], ZERO))
        else:
            walls += [
                [-side * x for x in instance.rows.row(i)] for i in range(len(instance.masses))
            ]
    far = replace(
        instance, loss=Max(tuple(slopes)), ridge=ZERO, constraints=[(w, ZERO) for w in walls]
    )
    shape = exact_shape(far)
    assert shape is not None
    proof = exact_proof(far, shape)
    return (
        {**proof, "start": texts(feasible_point(instance))}
        if proof["rule"] == "unbounded"
        else None
    )


def sinking_side(loss: Convex) -> int | None:
    """The side on which the loss tends to a limit that it never reaches."""
    lines = {side: asymptote(loss, side) for side in (1, -1)}
    return next(
        (s for s, line in lines.items() if line and line.slope == 0 and not line.reached), None
    )


def escape_direction(instance: Instance, side: int) -> tuple[Vector, list[int]] | None:
    """A direction that moves as many atoms as any can to that side, and the atoms that stay."""
    count, width = len(instance.masses), instance.rows.width
    rows = [[side * x for x in instance.rows.row(i)] for i in range(count)]
    cone = _free_cone(instance)

    def separating(some: list[Vector], strictly: list[Vector]) -> Vector | None:
        bounds = [ZERO] * len(cone + some) + [ONE] * len(strictly)
        return solve_inequalities(cone + some + strictly, bounds, width).point

    if complete := separating([], rows):
        return complete, []
    direction, resting = [ZERO] * width, list(range(count))
    while True:
        still = [rows[i] for i in resting]
        further = separating(still, [combination([ONE] * len(still), still, width)])
        if further is None:
            return (direction, resting) if len(resting) < count else None
        direction = _outweighing(direction, further, rows)
        resting = [i for i in resting if dot(rows[i], direction) == 0]


def _outweighing(first: Vector, second: Vector, rows: list[Vector]) -> Vector:
    """second + c first, with c so large that every atom which `first` moves keeps moving."""
    moves = [(dot(row, first), dot(row, second)) for row in rows]
    needed: Number = max((-b / a for a, b in moves if a > 0), default=ZERO)
    return moved(second, first, max(needed, ZERO).floor() + 1)


def _free_cone(instance: Instance) -> list[Vector]:
    """Rows r with r . d >= 0 exactly for the directions that are feasible and not penalised."""
    axes = instance.penalised_axes()
    return [row for row, _ in instance.constraints] + axes + [[-x for x in axis] for axis in axes]
