"""The exact solution of a piecewise linear or quadratic program, on a known working set."""

from collections.abc import Sequence

from verifier.kernel import ZERO, Number, Stationary, Vector, rational, timed
from verifier.search.sparse import equation

from ..floats.scaling import to_float
from ..linear import from_float
from ..shapes import Shape, for_each_row
from ..sparse import RIGHT, Row, SparseSystem
from .working_set import WorkingSet

_ROUNDING = 1e-9


def stationary_proof(
    working: WorkingSet, shapes: Sequence[Shape], point: Vector, most_bits: float
) -> Stationary[Number]:
    """The unknowns are the variables, and then the force of each row that is held or curved."""
    program, targets = working.program, working.targets(ZERO)
    width, levels = program.width, program.rows.times(point)
    defaults = [from_float(to_float(x), _ROUNDING) for x in point]
    balance: list[Row] = [{} for _ in range(width)]
    equations, unknown_of, fixed = list[Row](), dict[int, int](), [ZERO] * program.rows.height
    sides = dict(
        zip(
            zip(working.stops.rows.tolist(), working.stops.levels, strict=True),
            working.sides,
            strict=True,
        )
    )
    for i, shape in enumerate(timed(for_each_row(program, shapes))):
        if i in targets:
            equations.append(equation(program.rows, i, targets[i]))
        elif i in program.bounds:
            continue
        else:
            piece = sum(
                sides.get((i, rational(z)), 1 if levels[i] > z else -1) > 0 for z in shape.breaks
            )
            slope, curvature = (rational(program.weights[i] * x[piece]) for x in shape[1:3])
            if not curvature:
                fixed[i] = -slope
                continue
            equations.append(
                equation(program.rows, i, -slope / curvature) | {len(defaults): 1 / curvature}
            )
        for j, x in program.rows.entries(i).items():
            balance[j][len(defaults)] = rational(x)
        unknown_of[i] = len(defaults)
        defaults.append(from_float(float(working.forces.get(i, 0)), _ROUNDING))
    for row, constant in zip(balance, program.rows.combine(fixed), strict=True):
        row[RIGHT] = -rational(constant)
    solved = SparseSystem([*equations, *balance], len(defaults), most_bits).solve(defaults)
    forces = {i: solved[unknown_of[i]] for i in targets}
    pulls = {
        i: force / program.weights[i] for i, force in forces.items() if i not in program.bounds
    }
    for (i, level), side in sides.items():  # a row that ends on a kink keeps the slope of its side
        if (
            side > 0
            and i not in unknown_of
            and i not in program.bounds
            and abs(to_float(levels[i] - level)) < 1e-3
        ):
            pulls[i] = fixed[i] / program.weights[i]
    return Stationary(solved[:width], pulls, [forces.get(i, ZERO) for i in program.bounds])
