"""A program's objective and its derivatives in floating point, and Newton's method on them."""

from copy import copy
from dataclasses import replace
from functools import partial, reduce
from typing import NamedTuple, TypeAlias

import numpy as np
from flint import fmpq

from verifier.kernel import (
    ZERO,
    Affine,
    Block,
    Convex,
    Exp,
    Huber,
    Max,
    Power,
    Program,
    Softplus,
    Sum,
    Vector,
    ends,
    rational,
)
from verifier.kernel.arrays import strips_of

from .newton import Outcome, Step, Trial, damped_newton
from .runs import SolverRun
from .scaling import Floats, Scaled, to_float, to_floats

FloatJet: TypeAlias = tuple[Floats, Floats, Floats]
_ROWS_EACH = 200  # for each variable, to start from


def float_jet(loss: Convex, z: Floats, rounding: float = 0.0) -> FloatJet:
    """Value, slope and second derivative. `rounding` smooths each kink over that height."""
    match loss:
        case Affine(slope, intercept):
            return (
                to_float(slope) * z + to_float(intercept),
                np.array(to_float(slope)),
                np.array(0.0),
            )
        case Sum(terms):
            jets = [(to_float(c), float_jet(term, z, rounding)) for c, term in terms]
            f, df, ddf = (np.asarray(sum(c * jet[k] for c, jet in jets)) for k in range(3))
            return f, df, ddf
        case Max(terms):
            return reduce(
                lambda a, b: _greater(a, b, rounding), (float_jet(t, z, rounding) for t in terms)
            )
    u, du, ddu = float_jet(loss.inner, z, 0.0 if isinstance(loss, Power | Huber) else rounding)
    f, df, ddf = _outer(loss, u)
    return f, df * du, ddf * du * du + df * ddu


def _outer(loss: Exp | Softplus | Power | Huber, u: Floats) -> FloatJet:
    match loss:
        case Exp():
            growth = np.exp(u)
            return growth, growth, growth
        case Softplus():
            small = np.exp(-np.abs(u))
            rest = 1 / (1 + small)
            share = np.where(u > 0, rest, small * rest)
            return np.maximum(u, 0) + np.log1p(small), share, small * rest * rest
        case Power(_, k):
            return u**k, k * u ** (k - 1), k * (k - 1) * u ** (k - 2)
        case Huber(_, knee):
            clipped = np.minimum(u, to_float(knee))
            return clipped * (2 * u - clipped), 2 * clipped, 2.0 * (u == clipped)


def _greater(a: FloatJet, b: FloatJet, rounding: float) -> FloatJet:
    gap = a[0] - b[0]
    if not rounding:
        return np.maximum(a[0], b[0]), np.where(gap > 0, a[1], b[1]), np.where(gap > 0, a[2], b[2])
    root = np.sqrt(gap * gap + rounding**2)
    share = (1 + gap / root) / 2
    second = (
        share * a[2]
        + (1 - share) * b[2]
        + (rounding * (a[1] - b[1])) ** 2 / (2 * root * root * root)
    )
    return (a[0] + b[0] + root) / 2, b[1] + share * (a[1] - b[1]), second


class FloatBlock(NamedTuple):
    function: Convex
    matrix: Floats
    weights: Floats


class FloatProgram:
    """In the coordinates u that scale its first part. `matrices` has one entry for each part."""

    def __init__(self, program: Program):
        self.program, self.scaled = program, Scaled(program.rows.parts[0])
        self.matrices = list(map(self.scaled.of, program.rows.parts))
        self.blocks = [
            FloatBlock(part.function, matrix, to_floats(part.weights))
            for part, matrix in zip(program.parts, self.matrices, strict=True)
            if isinstance(part, Block)
        ]

    def levels(self, u: Floats) -> Floats:
        return np.concatenate([matrix @ u for matrix in self.matrices])

    def run_at(self, u: Floats, run: SolverRun) -> SolverRun:
        """A solver's record, with its point, that point's exact error, and the objective's sign."""
        program, point = self.program, self.scaled.exact(u)
        levels = program.rows.times(point) if program.events else []
        error = program.error_of(i for i in program.events if ends(levels[i])[0] <= 0)
        return replace(
            run,
            value=-run.value if run.value and program.is_negated else run.value,
            error=str(error) if program.events else None,
            point=point[: program.visible],
        )

    def value(self, u: Floats, rounding: float) -> float:
        return sum(float(p @ float_jet(f, rows @ u, rounding)[0]) for f, rows, p in self.blocks)

    def derivatives(self, u: Floats, rounding: float = 0.0) -> tuple[Floats, Floats]:
        """The gradient and the Hessian, with 0 for each variable that is fixed."""
        gradient, hessian = np.zeros(len(u)), np.zeros((len(u), len(u)))
        for function, rows, weights in self.blocks:
            _, slopes, curvatures = float_jet(function, rows @ u, rounding)
            gradient += (weights * slopes) @ rows
            roots = np.sqrt(weights * curvatures)[:, None]
            for span in strips_of(len(weights)):
                weighted = _dense(rows[span]) * roots[span]
                hessian += weighted.T @ weighted
        fixed = list(self.program.fixed.values())
        gradient[fixed], hessian[fixed], hessian[:, fixed] = 0, 0, 0
        return gradient, hessian

    def thinned(self, stride: int) -> "FloatProgram":
        """With only each so many of the first block's rows, weighed up."""
        (function, rows, weights), *others = self.blocks
        thin = copy(self)
        thin.blocks = [FloatBlock(function, rows[::stride], stride * weights[::stride]), *others]
        return thin


def _dense(rows: Floats) -> Floats:
    return rows if isinstance(rows, np.ndarray) else rows.toarray()


def with_fixed(program: Program, point: Vector) -> list[fmpq]:
    """With each fixed variable at its value."""
    values = {j: program.bounds[i] / program.rows.entries(i)[j] for i, j in program.fixed.items()}
    return [rational(values.get(j, x)) for j, x in enumerate(point)]


def newton_start(risk: FloatProgram) -> Floats:
    """For a tall table, the minimizer of a part of it, where that is better than 0."""
    zero = to_floats(with_fixed(risk.program, [ZERO] * risk.program.width))
    if not risk.blocks or (stride := len(risk.blocks[0].weights) // (_ROWS_EACH * len(zero))) < 4:
        return zero
    u, converged = newton(risk.thinned(stride), zero, tolerance=1e-2)
    with np.errstate(all="ignore"):
        return u if converged and risk.value(u, 0) < risk.value(zero, 0) else zero


def newton(
    risk: FloatProgram, u: Floats, rounding: float = 0.0, tolerance: float = 1e-9
) -> Outcome:
    """It has converged once a step is below the tolerance."""

    def step(u: Floats) -> Step:
        gradient, hessian = risk.derivatives(u, rounding)
        if not (np.isfinite(hessian).all() and np.isfinite(gradient).all()):
            return Step(np.full(len(u), np.nan), gradient, False)
        # A ridge on a tiny feature curves far more than the loss does.
        scales = np.sqrt(np.maximum(hessian.diagonal(), 1))
        balanced = hessian / np.outer(scales, scales)
        move = -np.linalg.lstsq(balanced, gradient / scales, rcond=None)[0] / scales
        return Step(move, gradient, np.abs(move).max() <= tolerance * (1 + np.abs(u).max()))

    return damped_newton(lambda u: Trial(risk.value(u, rounding), partial(step, u)), u)
