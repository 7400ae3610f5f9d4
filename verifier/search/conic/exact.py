"""The exact solution of a piecewise linear or quadratic program, on a known working set."""

import math
from collections.abc import Sequence

import numpy as np
import scipy.linalg
from flint import fmpq

from verifier.kernel import (
    ONE,
    RIGHT,
    ZERO,
    Number,
    Program,
    Row,
    SparseSystem,
    Stationary,
    TooLong,
    Vector,
    equation,
    rational,
    timed,
)

from ..floats.scaling import near_rational, to_float
from ..linear import from_float, rationals
from ..shapes import Shape, for_each_row, shape_of
from .refining import Refinement

_ROUNDING = 1e-9


def stationary_proof(
    refined: Refinement, shapes: Sequence[Shape], most_bits: float
) -> Stationary[Number]:
    program, working, point = refined.program, refined.working, refined.point
    targets, width = working.targets(ZERO), program.width
    _require_short(refined, list(targets), most_bits)
    levels = refined.penalized.levels(refined.scaled.floats(point))
    spare = _spare_rows(refined, list(targets))
    system = _Stationarity(program, [from_float(to_float(x), _ROUNDING) for x in point])
    unknown_of, fixed = system.unknown_of, system.fixed
    sides = dict(
        zip(
            zip(working.stops.rows.tolist(), working.stops.levels, strict=True),
            working.sides,
            strict=True,
        )
    )
    for i, shape in enumerate(timed(for_each_row(program, shapes))):
        dual = from_float(float(working.duals[i]), _ROUNDING) if i in working.duals else ZERO
        if i in spare:
            fixed[i] = spare[i]
        elif i in targets:
            system.add_unknown(i, equation(program.rows, i, targets[i]), dual)
        elif i not in program.bounds:
            piece = sum(
                sides.get((i, rational(z)), 1 if levels[i] > to_float(z) else -1) > 0
                for z in shape.breaks
            )
            system.add_piece(i, shape, piece, dual)
    solved = system.solved(most_bits)
    duals = {i: spare[i] if i in spare else solved[unknown_of[i]] for i in targets}
    negative_subgradients = {
        i: dual / program.weights[i] for i, dual in duals.items() if i not in program.bounds
    }
    for (i, level), side in sides.items():  # a row that ends on a kink keeps the slope of its side
        if (
            side > 0
            and i not in unknown_of
            and i not in spare
            and i not in program.bounds
            and abs(levels[i] - to_float(level)) < 1e-3
        ):
            negative_subgradients[i] = fixed[i] / program.weights[i]
    return Stationary(
        solved[:width], negative_subgradients, [duals.get(i, ZERO) for i in program.bounds]
    )


def exact_newton_proof(
    program: Program, shapes: Sequence[Shape], point: Vector, most_steps: int
) -> Stationary[Number]:
    """For losses without kinks: minimizes over the pieces that the last point lay on, in turn.

    Floats cannot tell those pieces where the features' scales differ by many digits.
    """
    width, each = program.width, for_each_row(program, shapes)
    pieces, fewest = [-1] * len(each), len(each) + 1
    for _ in range(most_steps):
        placed = zip(each, program.rows.times(point), strict=True)
        found = [sum(level > z for z in shape.breaks) for shape, level in placed]
        wrong = [i for i, piece in enumerate(found) if piece != pieces[i]]
        if not wrong:
            break
        # Moving all rows at once can cycle, so without progress only the last one moves.
        for i in wrong if len(wrong) < fewest else wrong[-1:]:
            pieces[i] = found[i]
        fewest = min(fewest, len(wrong))
        system = _Stationarity(program, rationals(point))
        for i, (shape, piece) in enumerate(zip(each, pieces, strict=True)):
            system.add_piece(i, shape, piece, ZERO)
        point = system.solved(math.inf)[:width]
    return Stationary(point, {}, [])


class _Stationarity:
    """The unknowns are the variables, and then the dual of each row that is held or curved."""

    def __init__(self, program: Program, point: Sequence[fmpq]):
        self.program, self.defaults = program, list(point)
        self.equations, self.unknown_of = list[Row](), dict[int, int]()
        self.balance: list[Row] = [{} for _ in range(program.width)]
        self.fixed = [ZERO] * program.rows.height

    def add_unknown(self, i: int, row: Row, dual: fmpq) -> None:
        self.equations.append(row)
        for j, x in self.program.rows.entries(i).items():
            self.balance[j][len(self.defaults)] = rational(x)
        self.unknown_of[i] = len(self.defaults)
        self.defaults.append(dual)

    def add_piece(self, i: int, shape: Shape, piece: int, dual: fmpq) -> None:
        slope, curvature = (rational(self.program.weights[i] * x[piece]) for x in shape[1:3])
        if curvature:
            row = equation(self.program.rows, i, -slope / curvature)
            self.add_unknown(i, row | {len(self.defaults): 1 / curvature}, dual)
        else:
            self.fixed[i] = -slope

    def solved(self, most_bits: float) -> list[fmpq]:
        for row, constant in zip(self.balance, self.program.rows.combine(self.fixed), strict=True):
            row[RIGHT] = -rational(constant)
        system = SparseSystem([*self.equations, *self.balance], len(self.defaults), most_bits)
        return system.solve(self.defaults)


def _require_short(refined: Refinement, held: list[int], most_bits: float) -> None:
    """A quick estimate for a table, from the rows that a dense solve would have."""
    program = refined.program
    if program.auxiliary:
        return
    dense = int(np.isin(refined.penalized.others, held).sum())
    if any(
        shape and shape.is_curved for shape in (shape_of(b.function) for _, b in program.blocks[:1])
    ):
        dense = len(refined.penalized.others)
    bits = max(near_rational(x).height_bits() for x in (ONE, *program.rows.entries(0).values()))
    if min(dense, program.width) * (2 * bits + 8) * max(1, program.width / 200) > most_bits:
        raise TooLong


def _spare_rows(refined: Refinement, held: list[int]) -> dict[int, fmpq]:
    """Where far more rows are held than can be independent, the others keep their float duals."""
    working, width = refined.working, refined.program.width
    if len(held) <= 2 * width or refined.program.auxiliary:
        return {}
    stops, duals = working.stops, refined.stop_duals()
    room = dict(
        zip(
            stops.rows[working.held].tolist(),
            np.minimum(duals - stops.least, stops.most - duals)[working.held],
            strict=True,
        )
    )
    rows = refined.rows[held]
    weighted = (rows.toarray() if hasattr(rows, "toarray") else rows).T * [
        min(1.0, room[i]) + 1e-12 for i in held
    ]
    basic = set(scipy.linalg.qr(weighted, mode="r", pivoting=True)[1][:width].tolist())
    weights, spare = refined.program.weights, {}
    for i in (i for k, i in enumerate(held) if k not in basic):
        negative_subgradient = float(working.duals[i]) / to_float(weights[i])
        spare[i] = rational(weights[i]) * fmpq(round(negative_subgradient * 2**40), 2**40)
    return spare
