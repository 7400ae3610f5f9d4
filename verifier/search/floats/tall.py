"""A smooth loss on a tall table: Newton's method in strips, and the kernel's check in floats."""

import math
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import NamedTuple, Protocol

import numpy as np
from flint import fmpq

from verifier.kernel import (
    Convex,
    Ellipsoid,
    Enclosure,
    Findings,
    Program,
    Solved,
    check_solution,
    ends,
)
from verifier.kernel.arrays import PackedMatrix, strips_of

from ..budget import OutOfBudget
from .newton import Step, Trial, damped_newton
from .risk import float_jet
from .scaling import Floats, to_floats, to_sparse

_ROWS_EACH = 300  # for each variable, below which no thinner table gives a start
THINNING, STRIP = 8, 8192
RADIUS = 2.0**-20  # of each variable, as a share of the size of its column


class TallRisk(Protocol):
    @property
    def height(self) -> int: ...

    def thinned(self) -> "TallRisk":
        """With one row in THINNING, weighed up."""

    def derivatives(self, point: Floats, with_hessian: bool) -> tuple[float, Floats, Floats]: ...


class _Block(NamedTuple):
    """Row i is signs[i] times points[i], and then a 1 if the points are too short."""

    function: Convex
    points: Floats
    signs: Floats
    weights: Floats

    def thinned(self) -> "_Block":
        if len(self.signs) < THINNING * _ROWS_EACH:
            return self
        points, signs, weights = (np.ascontiguousarray(x[::THINNING]) for x in self[1:])
        return _Block(self.function, points, signs, weights * THINNING)


class _MarginRisk(NamedTuple):
    blocks: list[_Block]

    @property
    def height(self) -> int:
        return len(self.blocks[0].signs)

    def thinned(self) -> "_MarginRisk":
        return _MarginRisk([block.thinned() for block in self.blocks])

    def derivatives(self, point: Floats, with_hessian: bool) -> tuple[float, Floats, Floats]:
        value, gradient, hessian = 0.0, np.zeros(len(point)), np.zeros((len(point), len(point)))
        for function, points, signs, weights in self.blocks:
            count = points.shape[1]
            for span in strips_of(len(signs), STRIP):
                rows, y, p = points[span], signs[span], weights[span]
                f, df, ddf = float_jet(function, y * (rows @ point[:count] + point[count:].sum()))
                slopes = p * y * df
                value += float(p @ f)
                gradient[:count] += slopes @ rows
                gradient[count:] += slopes.sum()
                if with_hessian:
                    roots = np.sqrt(p * ddf)
                    weighted = rows * roots[:, None]
                    hessian[:count, :count] += weighted.T @ weighted
                    hessian[count:, :count] += roots @ weighted
                    hessian[count:, count:] += roots @ roots
        return value, gradient, np.tril(hessian) + np.tril(hessian, -1).T


def in_floats(program: Program, digits: int) -> Solved:
    """Raises OutOfBudget unless the answer has these digits, and an exact error."""
    blocks = list(_blocks(program))
    point = minimizer_of(_MarginRisk(blocks), program.width)
    radii = radii_for(blocks[0].points)[: program.width]
    solved = check_solution(program, Ellipsoid(exactly(point), exactly(radii)))
    require_tight(solved.findings, digits)
    return solved


def radii_for(points: Floats) -> Floats:
    """For each column, and then for a bias."""
    sizes = np.abs(points[:: max(1, len(points) // 1000)]).mean(axis=0)
    return np.ldexp(RADIUS, -np.frexp(np.append(sizes, 1))[1])


def require_tight(found: Findings, digits: int) -> None:
    assert found.optimum is not None
    lower, upper = ends(found.optimum)
    if (upper - lower) * 10**digits > 1:
        raise OutOfBudget("floats gave too few digits")
    if isinstance(found.worst_error, Enclosure):
        raise OutOfBudget("floats left the sign of a margin open")


def exactly(floats: Floats) -> list[fmpq]:
    return [fmpq(*x.as_integer_ratio()) for x in floats.tolist()]


def _blocks(program: Program) -> Iterator[_Block]:
    for _, block in (pair for pair in program.blocks if not pair[1].costs_nothing):
        if isinstance(block.rows, PackedMatrix):
            points, signs = block.rows.rounded.points, block.rows.rounded.signs.astype(float)
        else:
            points, signs = to_sparse(block.rows).toarray(), np.ones(block.rows.height)
        yield _Block(block.function, points, signs, to_floats(block.weights))


def minimizer_of(risk: TallRisk, width: int, tolerance: float = 1e-24) -> Floats:
    """It starts from the minimizer of a sample of the rows.

    The Hessian is computed again only while the Newton decrement is large, or falls slowly.
    """
    point = np.zeros(width)
    if risk.height > THINNING * _ROWS_EACH * max(1, width // 8):
        with suppress(OutOfBudget, np.linalg.LinAlgError):
            point = minimizer_of(risk.thinned(), width, 1e-4)
    decrement, is_stale, hessian = math.inf, True, np.zeros((width, width))

    def tried(point: Floats) -> Trial:
        value, gradient, fresh = risk.derivatives(point, is_stale)
        return Trial(value, partial(step, gradient, fresh))

    def step(gradient: Floats, fresh: Floats) -> Step:
        nonlocal decrement, is_stale, hessian
        hessian = fresh if is_stale else hessian
        scales = np.sqrt(hessian.diagonal())
        move = -np.linalg.solve(hessian / np.outer(scales, scales), gradient / scales) / scales
        before, decrement = decrement, abs(float(move @ gradient))
        is_stale = decrement > 1e-2 or decrement > before / 300
        is_nearly_done = decrement < 1e-18 and decrement * decrement < tolerance * before / 100
        return Step(move, gradient, decrement < tolerance or is_nearly_done)

    return damped_newton(tried, point).minimizer()
