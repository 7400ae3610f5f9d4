"""A smooth loss with a ridge on a wide table: Newton's method with conjugate gradients."""

import math
from functools import partial
from typing import NamedTuple

import numpy as np
from flint import fmpq
from scipy.sparse import csr_array
from scipy.sparse.linalg import LinearOperator, cg

from verifier.kernel import Convex, Program, Ridge, Solved, check_solution, ridge_of, time_left

from .newton import Step, Trial, damped_newton
from .risk import float_jet
from .scaling import Floats, to_floats, to_sparse
from .tall import exactly, require_tight

_MOST_STEPS = 60  # conjugate gradients solve for each step only roughly, so more are needed
_MOVE = 2.0**-12  # of the longest row's margin, which the kernel's Taylor polynomials allow


class _Block(NamedTuple):
    function: Convex
    rows: csr_array
    weights: Floats


def ridged_in_floats(program: Program, digits: int) -> Solved | None:
    """Raises OutOfBudget unless the answer has these digits, and an exact error."""
    if not (found := ridge_of(program)):
        return None
    ridge = np.where(np.arange(program.width) < found[0].rows.height, float(found[1]), 0.0)
    losses = (x for _, x in program.blocks if x is not found[0] and not x.costs_nothing)
    blocks = [_Block(x.function, to_sparse(x.rows), to_floats(x.weights)) for x in losses]
    longest = max(np.sqrt(x.rows.power(2).sum(axis=1).max()) for x in blocks)
    radius = fmpq(2) ** int(np.frexp(_MOVE / longest)[1] - 1)
    solved = check_solution(program, Ridge(exactly(_minimizer(blocks, ridge)), radius))
    require_tight(solved.findings, digits)
    return solved


def _minimizer(blocks: list[_Block], ridge: Floats) -> Floats:
    """It ends where rounding keeps the gradient from shrinking any further."""
    sizes = [math.inf]  # of the gradients so far

    def tried(point: Floats) -> Trial:
        value, gradient, curvatures = _derivatives(blocks, ridge, point)
        return Trial(value, partial(step, gradient, curvatures))

    def step(gradient: Floats, curvatures: list[Floats]) -> Step:
        sizes.append(size := float(np.linalg.norm(gradient)))
        first, before = sizes[1], sizes[-2]
        if size <= 1e-15 * first or before / 2 < size < 1e-10 * first:
            return Step(0 * gradient, gradient, True)
        share = min(0.1, (size / first) ** 0.5)
        return Step(_newton_step(blocks, ridge, curvatures, gradient, share), gradient, False)

    return damped_newton(tried, np.zeros(len(ridge)), _MOST_STEPS).minimizer()


def _derivatives(
    blocks: list[_Block], ridge: Floats, point: Floats
) -> tuple[float, Floats, list[Floats]]:
    """The value, the gradient, and the weighted curvature of each row."""
    gradient, curvatures = ridge * point, []
    value = float(gradient @ point) / 2
    for function, rows, weights in blocks:
        f, df, ddf = float_jet(function, rows @ point)
        value, gradient = value + float(weights @ f), gradient + rows.T @ (weights * df)
        curvatures.append(weights * ddf)
    return value, gradient, curvatures


def _newton_step(
    blocks: list[_Block], ridge: Floats, curvatures: list[Floats], gradient: Floats, share: float
) -> Floats:
    """It leaves this share of the gradient."""
    parts = [(x.rows, x.rows.T, h) for x, h in zip(blocks, curvatures, strict=True)]

    def times(d: Floats) -> Floats:
        time_left()
        return sum((columns @ (h * (rows @ d)) for rows, columns, h in parts), ridge * d)

    shape = (len(ridge), len(ridge))
    diagonal = sum((columns.power(2) @ h for _, columns, h in parts), ridge)
    hessian, inverse = (
        LinearOperator(shape, f, dtype=float) for f in (times, lambda d: d / diagonal)
    )
    return cg(hessian, -gradient, rtol=share, maxiter=1000, M=inverse)[0]
