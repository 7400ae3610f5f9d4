"""The softmax loss on a tall table, which is solved and checked without its cones."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from verifier.kernel import (
    ZERO,
    Ellipsoid,
    MulticlassProblem,
    SolvedSoftmax,
    check_softmax,
    evaluate,
    is_softmax,
)
from verifier.kernel.arrays import PackedMatrix, strips_of

from .scaling import Floats, to_float, to_floats
from .tall import THINNING, exactly, minimizer_of, radii_for, require_tight

_MOST_WEIGHTS = 400  # the kernel inverts a matrix of this order


class _SoftmaxRisk(NamedTuple):
    """`points` end with a column of ones if there is a bias. `ridge` has a number for each."""

    points: Floats
    classes: NDArray[np.int_]
    weights: Floats
    ridge: Floats

    @property
    def height(self) -> int:
        return len(self.points)

    def thinned(self) -> "_SoftmaxRisk":
        kept = slice(None, None, THINNING)
        weights = self.weights[kept] * THINNING
        return _SoftmaxRisk(self.points[kept], self.classes[kept], weights, self.ridge)

    def derivatives(self, point: Floats, with_hessian: bool) -> tuple[float, Floats, Floats]:
        w = point.reshape(len(self.ridge), -1)
        count, gradient = w.shape[1], self.ridge[:, None] * w
        value, hessian = float((gradient * w).sum()) / 2, np.diag(np.repeat(self.ridge, count))
        for span in strips_of(self.height):
            rows, p = self.points[span], self.weights[span]
            scores, own = w.T @ rows.T, (self.classes[span], np.arange(len(p)))
            scores -= scores.max(axis=0)
            shares = np.exp(scores)
            whole = shares.sum(axis=0)
            shares /= whole
            value += float(p @ (np.log(whole) - scores[own]))
            if with_hessian:
                weighted = rows.T * np.sqrt(p)
                spread = (weighted[:, None, :] * shares).reshape(len(point), -1)
                hessian -= spread @ spread.T
                for k in range(count):
                    hessian[k::count, k::count] += spread[k::count] @ weighted.T
            shares[own] -= 1
            gradient += ((shares * p) @ rows).T
        # The risk is flat where one feature's weights all move alike. This keeps their sum at 0.
        for start in np.flatnonzero(self.ridge == 0) * count:
            flat = slice(start, start + count)
            hessian[flat, flat] += hessian[flat, flat].trace() / count**2
        return value, gradient.ravel(), hessian


def softmax_in_floats(problem: MulticlassProblem, digits: int) -> SolvedSoftmax | None:
    """None if it is no tall table with that loss. Raises OutOfBudget if floats do not suffice."""
    table, values, width = problem.table, problem.settings, len(problem.coordinates)
    if not is_softmax(problem) or width > _MOST_WEIGHTS:
        return None
    rows, masses = table.rows(problem.has_bias, values)
    if not isinstance(rows, PackedMatrix):
        return None
    points, classes = rows.rounded.points, np.asarray(problem.classes)
    c = evaluate(problem.penalties["ridge"], values) if problem.penalties else ZERO
    risk = _SoftmaxRisk(
        np.hstack([points, np.ones((rows.height, int(problem.has_bias)))]),
        classes if rows.height == table.size else classes[table.live(values)],
        to_floats(masses),
        np.where(np.arange(rows.width) < table.dimension, to_float(c), 0.0),
    )
    with np.errstate(all="ignore"):
        point = minimizer_of(risk, width)
    radii = np.repeat(radii_for(points)[: rows.width], len(problem.losses))
    solved = check_softmax(problem, Ellipsoid(exactly(point), exactly(radii)))
    require_tight(solved.findings, digits)
    return solved
