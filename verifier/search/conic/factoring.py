"""Float factors of a saddle-point matrix, which may be badly scaled or singular."""

from collections.abc import Callable
from functools import partial

import numpy as np
import scipy.linalg
from scipy import sparse
from scipy.sparse.linalg import splu

from ..budget import OutOfBudget
from ..floats.scaling import Floats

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
            solve = splu(matrix.tocsc(), "MMD_AT_PLUS_A", diag_pivot_thresh=0.01).solve
        except RuntimeError:
            raise OutOfBudget("the Newton system is singular") from None
    return lambda residual: right * solve(left * residual)


def _inverse_roots(sizes: Floats) -> Floats:
    return 1 / np.sqrt(np.where(sizes > 0, sizes, 1))
