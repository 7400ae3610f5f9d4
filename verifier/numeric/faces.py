"""Which kinks and constraints hold a minimizer of a loss that is not piecewise quadratic."""

import numpy as np
from flint import arb, ctx, fmpq
from scipy.optimize import lsq_linear

from verifier.kernel.grammar import Affine, Convex, Max, Sum
from verifier.kernel.jets import Jet
from verifier.kernel.numbers import dot
from verifier.kernel.rows import Vector

from .linear import rational, simplest_between
from .polishing import BallRisk, Face, midpoint
from .scaling import to_float


def may_have_kinks(loss: Convex) -> bool:
    match loss:
        case Affine():
            return False
        case Max():
            return True
        case Sum(terms):
            return any(may_have_kinks(term) for _, term in terms)
    return may_have_kinks(loss.inner)


def face_near(risk: BallRisk, v: Vector, near: fmpq) -> Face:
    instance = risk.instance
    slacks = [(dot(row, v) - bound) / (1 + abs(bound)) for row, bound in instance.constraints]
    face = Face(tight=[j for j, slack in enumerate(slacks) if slack < near])
    for i, z in enumerate(instance.rows.times(v) if may_have_kinks(instance.loss) else []):
        if (kink := _kink_near(risk.jet, z, near)) is not None:
            face.kinks[i] = kink
    return face


def _kink_near(jet: Jet, z: fmpq, near: fmpq) -> fmpq | None:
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


def balance(risk: BallRisk, v: Vector, face: Face) -> tuple[dict[int, fmpq], Vector]:
    """Pulls at the kinks and multipliers of the constraints that cancel the gradient."""
    instance = risk.instance
    multipliers = [fmpq(0)] * len(instance.constraints)
    equations = face.equations(instance)
    if not equations:
        return {}, multipliers
    sides = [_sides(risk.jet, kink) for kink in face.kinks.values()]
    weights = [fmpq(1)] * len(face.tight) + [instance.masses[i] for i in face.kinks]
    rows = [[weight * x for x in row] for weight, (row, _) in zip(weights, equations, strict=True)]
    matrix = np.array([list(map(to_float, row)) for row in rows]).T
    lower = np.array([0.0] * len(face.tight) + [-float(right) for _, right in sides])
    upper = np.array([np.inf] * len(face.tight) + [-float(left) for left, _ in sides])
    gradient = list(map(midpoint, risk.gradient(v, face.kinks)))
    shares = lsq_linear(matrix, list(map(float, gradient)), (lower, upper)).x
    active = (shares > 1e-9) | (upper < np.inf)
    forces = [rational(x) for x in np.where(active, shares, 0).tolist()]
    for _ in range(ctx.prec // 30):  # iterative refinement, with exact residuals
        residual = [g - dot(forces, (row[j] for row in rows)) for j, g in enumerate(gradient)]
        size = max(map(abs, residual)) or fmpq(1)
        fix = np.linalg.lstsq(matrix * active, [float(r / size) for r in residual], rcond=None)[0]
        forces = [
            midpoint(arb(f + size * rational(x)))
            for f, x in zip(forces, (fix * active).tolist(), strict=True)
        ]
    for j, force in zip(face.tight, forces, strict=False):
        multipliers[j] = force
    return dict(zip(face.kinks, forces[len(face.tight) :], strict=True)), multipliers
