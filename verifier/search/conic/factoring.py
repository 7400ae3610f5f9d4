"""Float factors of a saddle-point matrix, which may be badly scaled or singular."""

from collections.abc import Callable
from functools import partial

import numpy as np
import scipy.linalg
from scipy import sparse
from scipy.sparse.linalg import splu

from ..budget import OutOfBudget, by_the_deadline
from ..floats.scaling import Floats
from ..floats.systems import Penalized, RowSpace, Solver

_DAMPING = 1e-11
_DENSE_SHARE = 0.1


def factored(matrix: sparse.csr_array, primal: int) -> Callable[[Floats], Floats]:
    """Its first `primal` diagonal entries tend to be negative, and the others positive.

    Damping in those directions makes each step finite. Repeated steps make up for it.
    """
    size = matrix.shape[0]
    left, right = np.ones(size), np.ones(size)
    for _ in range(4):  # Ruiz's equilibration
        rows, columns = (_inverse_roots(abs(matrix).max(axis=k).toarray().ravel()) for k in (1, 0))
        matrix = sparse.diags_array(rows) @ matrix @ sparse.diags_array(columns)
        left, right = left * rows, right * columns
    matrix = matrix + sparse.diags_array(np.where(np.arange(size) < primal, -_DAMPING, _DAMPING))
    if not np.isfinite(matrix.data).all():
        raise OutOfBudget("Newton's method left the range of numbers")
    if matrix.nnz > _DENSE_SHARE * size**2:
        solve = partial(scipy.linalg.lu_solve, scipy.linalg.lu_factor(matrix.toarray()))
    else:
        try:
            job = partial(splu, matrix.tocsc(), "MMD_AT_PLUS_A", diag_pivot_thresh=0.01)
            solve = by_the_deadline(job).solve
        except RuntimeError:
            raise OutOfBudget("the Newton system is singular") from None
    return lambda residual: right * solve(left * residual)


def _inverse_roots(sizes: Floats) -> Floats:
    return 1 / np.sqrt(np.where(sizes > 0, sizes, 1))


def row_space_solver(matrix: Penalized, curvatures: Floats, held: list[int]) -> Solver:
    """For the same system, of a wide table with a penalty. It makes no matrix in the columns."""
    width, places = matrix.width, np.full(len(curvatures), -1)
    places[held] = width + np.arange(len(held))
    diagonal, pinned = matrix.diagonal(curvatures), places[matrix.own] >= 0
    variables, sizes, at = (
        matrix.variables[pinned],
        matrix.sizes[pinned],
        places[matrix.own][pinned],
    )
    kept = np.flatnonzero((places[matrix.others] >= 0) | (curvatures[matrix.others] > 1e-200))
    rows, of_rows = matrix.rows[kept], places[matrix.others][kept]
    is_held, stiff = of_rows >= 0, diagonal.copy()
    stiff[variables] = np.inf  # a variable that is held at a kink takes no part
    space = RowSpace(rows, stiff, np.where(is_held, 0, 1 / curvatures[matrix.others][kept]))

    def solve(residual: Floats) -> Floats:
        known, step = np.zeros(width), np.zeros(len(residual))
        known[variables] = residual[at] / sizes
        u, y = space.solve(residual[:width], np.where(is_held, residual[of_rows], 0) - rows @ known)
        step[:width], step[of_rows[is_held]] = u + known, y[is_held]
        step[at] = (residual[:width] + diagonal * known - rows.T @ y)[variables] / sizes
        return step

    return solve
