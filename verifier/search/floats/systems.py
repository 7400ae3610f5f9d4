"""Newton systems of a penalized table, solved in the smaller of its rows and its columns."""

from collections.abc import Callable
from contextlib import suppress
from itertools import compress
from typing import TypeAlias

import numpy as np
import scipy.linalg
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, cg

from verifier.kernel import WIDE, Coordinates, time_left, within

from ..budget import OutOfBudget
from .risk import FloatProgram
from .scaling import Floats

Solver: TypeAlias = Callable[[Floats], Floats]
_DAMPING = 1e-14
_FACTORED = 800  # up to this many rows, or a few free variables, a sparse system is factored


def positive_solver(matrix: Floats) -> Solver:
    """For a semidefinite matrix, which is damped until it can be factored."""
    scales = 1 / np.sqrt(np.where(np.diag(matrix) > 0, np.diag(matrix), 1))
    scaled = matrix * scales * scales[:, None]
    for damping in (_DAMPING, 1e-11, 1e-7):
        with suppress(np.linalg.LinAlgError):
            factors = scipy.linalg.cho_factor(
                scaled + damping * np.eye(len(scales)), check_finite=False
            )
            return lambda right: (
                scales * scipy.linalg.cho_solve(factors, scales * right, check_finite=False)
            )
    raise OutOfBudget("a Newton system is singular")


def gram(rows: Floats | sparse.csr_array, weights: Floats) -> Floats:
    """rows' diag(weights) rows."""
    if sparse.issparse(rows):
        return (rows.T @ (sparse.diags_array(weights) @ rows)).toarray()
    weighted = rows * np.sqrt(weights)[:, None]
    return weighted.T @ weighted


class RowSpace:
    """Solves  A' y - diagonal u = a  and  A u + softness y = b,  with work in y alone.

    Variables whose diagonal is 0, such as a bias, must be few.
    """

    def __init__(self, rows: Floats | sparse.csr_array, diagonal: Floats, softness: Floats):
        self.rows, self.free = rows, np.flatnonzero(diagonal == 0)
        within("dense unknowns", len(self.free))
        self.inverse = np.divide(1, diagonal, out=np.zeros(len(diagonal)), where=diagonal > 0)
        if sparse.issparse(rows) and len(softness) > _FACTORED and len(self.free) < 10:
            self.inner = self._iterated(softness)
        else:
            self.inner = positive_solver(gram(rows.T, self.inverse) + np.diag(softness))
        border = rows[:, self.free]
        self.border = sparse.csr_array(border).toarray()
        self.responses = (
            np.array(list(map(self.inner, self.border.T))).reshape(self.border.T.shape).T
        )
        self.outer = positive_solver(self.border.T @ self.responses) if len(self.free) else None

    def solve(self, a: Floats, b: Floats) -> tuple[Floats, Floats]:
        y = self.inner(b + self.rows @ (self.inverse * a))
        free = self.outer(self.border.T @ y - a[self.free]) if self.outer else np.zeros(0)
        y = y - self.responses @ free
        u = self.inverse * (self.rows.T @ y - a)
        u[self.free] = free
        return u, y

    def _iterated(self, softness: Floats) -> Solver:
        """Conjugate gradients, whose work grows only with the nonzeros."""
        rows, size = sparse.csr_array(self.rows), len(softness)
        columns = sparse.csr_array(sparse.diags_array(self.inverse) @ rows.T)
        diagonal = softness + rows.multiply(rows) @ self.inverse
        softness = softness + _DAMPING * diagonal
        matrix = LinearOperator(
            (size, size), lambda y: time_left() and rows @ (columns @ y) + softness * y
        )
        scaling = sparse.diags_array(1 / np.where(diagonal > 0, diagonal, 1))
        return lambda right: cg(matrix, right, rtol=1e-14, maxiter=3000, M=scaling)[0]


class Penalized:
    """A program's rows, apart from those that are the variables themselves."""

    def __init__(self, floats: FloatProgram):
        program, self.width = floats.program, floats.program.width
        parts = list(zip(program.numbered, floats.matrices, strict=True))
        is_own = [isinstance(part.rows, Coordinates) for (_, part), _ in parts]
        spans = [np.arange(start, start + part.rows.height) for (start, part), _ in parts]
        self.own = np.concatenate([np.zeros(0, int), *compress(spans, is_own)])
        self.others = np.setdiff1d(np.arange(program.rows.height), self.own)
        self.variables = np.concatenate(
            [np.zeros(0, int), *(np.arange(len(x)) for x in compress(spans, is_own))]
        )
        self.sizes = np.concatenate(
            [np.zeros(0), *(m.diagonal() for m in compress(floats.matrices, is_own))]
        )
        listed = [matrix for matrix, own in zip(floats.matrices, is_own, strict=True) if not own]
        is_sparse = sparse.issparse(listed[0])
        self.rows = (
            listed[0]
            if len(listed) == 1
            else sparse.vstack(listed, "csr")
            if is_sparse
            else np.vstack(listed)
        )

    @property
    def is_wide(self) -> bool:
        return len(self.own) > 0 and (len(self.others) < self.width or self.width > 2 * WIDE)

    def diagonal(self, weights: Floats) -> Floats:
        return np.bincount(self.variables, weights[self.own] * self.sizes**2, self.width).astype(
            float
        )

    def combine(self, duals: Floats) -> Floats:
        return self.rows.T @ duals[self.others] + np.bincount(
            self.variables, duals[self.own] * self.sizes, self.width
        )

    def levels(self, u: Floats) -> Floats:
        levels = np.empty(len(self.own) + len(self.others))
        levels[self.others], levels[self.own] = self.rows @ u, self.sizes * u[self.variables]
        return levels

    def solver(self, weights: Floats) -> Solver:
        """Of the normal equations, with this curvature along each row."""
        diagonal, of_rows = self.diagonal(weights), weights[self.others]
        if not self.is_wide:
            within("dense unknowns", self.width // 3)
            return positive_solver(gram(self.rows, of_rows) + np.diag(diagonal))
        kept = np.flatnonzero(of_rows > 1e-200)
        if not len(kept):
            return lambda right: right / np.where(diagonal > 0, diagonal, np.inf)
        space = RowSpace(self.rows[kept], diagonal, 1 / of_rows[kept])
        return lambda right: space.solve(-right, np.zeros(len(kept)))[0]
