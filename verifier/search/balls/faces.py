"""Which kinks and constraints are active at a minimizer that has no exact form."""

import numpy as np
from flint import arb, ctx, fmpq
from scipy.optimize import lsq_linear

from verifier.kernel import (
    ZERO,
    Jet,
    Vector,
    dot,
    moved,
    rational,
    time_left,
    timed,
)
from verifier.search.floats.scaling import to_floats
from verifier.search.linear import combination, from_float, rationals, simplest_between

from ..shapes import may_have_kinks
from .polishing import BallProgram, Face, midpoint


def face_near(risk: BallProgram, v: Vector, near: fmpq) -> Face:
    face = Face()
    for i, bound in risk.program.bounds.items():
        if dot(risk.program.rows.row(i), v) - bound < near * (1 + abs(rational(bound))):
            face.tight[i] = rational(bound)
    for start, block in risk.program.blocks:
        levels = block.rows.times(v) if may_have_kinks(block.function) else []
        for i, z in enumerate(timed(levels), start):
            if (kink := kink_near(risk.blocks[start].jet, rational(z), near)) is not None:
                face.kinks[i] = kink
    return face


def kink_near(jet: Jet, z: fmpq, near: fmpq) -> fmpq | None:
    time_left()
    low, high = z - near, z + near
    if jet(arb(low).union(arb(high)))[2].is_finite():
        return None
    for steps in (32, ctx.prec * 3 // 4 - 32):  # a simple fraction shows after a few steps
        for _ in range(steps):  # follow the larger rise of the slope
            middle = (low + high) / 2
            left, centre, right = (jet(arb(x))[1].mid() for x in (low, middle, high))
            low, high = (low, middle) if centre - left > right - centre else (middle, high)
        kink = simplest_between(low - (high - low), high + (high - low))
        left, right = _sides(jet, kink)
        if right - left > arb(2) ** (-ctx.prec // 4):
            return kink
    return None


def _sides(jet: Jet, kink: fmpq) -> tuple[arb, arb]:
    step = arb(2) ** -(ctx.prec // 2)
    return jet(arb(kink) - step)[1].mid(), jet(arb(kink) + step)[1].mid()


def balance(risk: BallProgram, v: Vector, face: Face) -> tuple[dict[int, fmpq], list[fmpq]]:
    """Negative subgradients at the kinks, and multipliers, that cancel the gradient."""
    program = risk.program
    if not face.held:
        return {}, [ZERO] * len(program.bounds)
    sides = [_sides(risk.jet_of_row(i), kink) for i, kink in face.kinks.items()]
    rows = [[program.weights[i] * x for x in program.rows.row(i)] for i in face.held]
    matrix = np.array(list(map(to_floats, rows))).T
    lower = np.array([0.0] * len(face.tight) + [-float(right) for _, right in sides])
    upper = np.array([np.inf] * len(face.tight) + [-float(left) for left, _ in sides])
    gradient = list(map(midpoint, risk.gradient(v, face.kinks)))
    shares = lsq_linear(matrix, list(map(float, gradient)), (lower, upper)).x
    active = (shares > 1e-9) | (upper < np.inf)
    duals = [from_float(x) for x in np.where(active, shares, 0).tolist()]
    for _ in range(ctx.prec // 30):  # iterative refinement, with exact residuals
        residual = rationals(moved(gradient, combination(duals, rows, len(v)), -1))
        size = max(map(abs, residual)) or fmpq(1)
        fix = np.linalg.lstsq(matrix * active, [float(r / size) for r in residual], rcond=None)[0]
        duals = [
            midpoint(arb(f + size * from_float(x)))
            for f, x in zip(duals, (fix * active).tolist(), strict=True)
        ]
    found = dict(zip(face.held, duals, strict=True))
    return {i: found[i] for i in face.kinks}, [found.get(i, ZERO) for i in program.bounds]
