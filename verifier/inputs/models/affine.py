"""cvxpy's affine atoms, on arrays of combinations."""

import math
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise

import cvxpy as cp
import numpy as np
from flint import fmpq
from numpy.typing import ArrayLike
from scipy import sparse

from verifier.kernel import ZERO, expect, time_left, timed, within

from .combinations import Combination, Entries, array_of, constant, exact, factors

# These only move entries about, so cvxpy itself can say where each one goes.
REARRANGING = {
    "index", "special_index", "reshape", "transpose", "Promote", "broadcast_to",
    "Hstack", "Vstack", "Concatenate", "diag_vec", "diag_mat", "upper_tri",
    "psd_wrap", "nsd_wrap", "symmetric_wrap", "nonneg_wrap", "nonpos_wrap", "real", "conj",
}  # fmt: skip


def rearranged(atom: cp.Expression, args: Sequence[Entries]) -> Entries:
    pool, numbers = [constant(ZERO)], []
    for arg in args:
        numbers.append(np.arange(len(pool), len(pool) + arg.size, dtype=float).reshape(arg.shape))
        pool += arg.ravel().tolist()
    moved = atom.numeric(numbers)
    places = np.reshape(moved.toarray() if sparse.issparse(moved) else moved, atom.shape)
    return array_of((pool[int(k)] for k in places.flat), atom.shape)


def along_axes(
    atom: cp.Expression, arg: Entries, function: Callable[[list[Combination]], Combination]
) -> Entries:
    """Of an atom that reduces its argument, over all of it or along its `axis`."""
    axis = getattr(atom, "axis", None)
    axes = np.arange(arg.ndim) if axis is None else np.atleast_1d(axis)
    runs = np.moveaxis(arg, axes.tolist(), range(-len(axes), 0)).reshape(atom.size, -1)
    return array_of((function(list(run)) for run in timed(runs)), atom.shape)


def numbers_times(matrix: ArrayLike, right: Entries) -> Entries:
    """A constant matrix or vector times an array, with work only for its nonzeros."""
    rows = sparse.csr_array(matrix if np.ndim(matrix) == 2 else np.reshape(dense(matrix), (1, -1)))
    columns = right.reshape(len(right), -1).T.tolist()
    within("terms of a program", rows.nnz * len(columns))
    weights, places, entries = list(map(exact, rows.data.tolist())), rows.indices.tolist(), []
    for start, stop in timed(pairwise(rows.indptr.tolist())):
        for column in columns:
            terms = zip(
                weights[start:stop], map(column.__getitem__, places[start:stop]), strict=True
            )
            entries.append(Combination.of(terms))
    return array_of(entries, (rows.shape[0], len(columns)))


def matrix_product(left: Entries, right: Entries) -> Entries:
    rows, columns = left.reshape(-1, left.shape[-1]), right.reshape(len(right), -1).T
    within("terms of a program", rows.size * len(columns))
    products = (
        Combination.of(map(factors, row, column)) for row in timed(rows) for column in columns
    )
    return array_of(products, (len(rows), len(columns)))


def stacked_product(left: Entries, right: Entries) -> Entries:
    """numpy's `@` on arrays of more than two dimensions, which are stacks of matrices."""
    left = left[None, :] if left.ndim == 1 else left
    right = right[:, None] if right.ndim == 1 else right
    stack = np.broadcast_shapes(left.shape[:-2], right.shape[:-2])
    left, right = (np.broadcast_to(x, (*stack, *x.shape[-2:])) for x in (left, right))
    within("terms of a program", left.size * right.shape[-1])
    return np.stack([matrix_product(left[k], right[k]) for k in np.ndindex(stack)])


def constants(value: ArrayLike, shape: tuple[int, ...]) -> Entries:
    within("terms of a program", math.prod(shape))
    return array_of((constant(exact(x)) for x in timed(np.ravel(dense(value)).tolist())), shape)


def dense(value: ArrayLike) -> ArrayLike:
    return value.toarray() if hasattr(value, "toarray") else value


def squares_of(matrix: list[list[fmpq]]) -> Iterator[tuple[fmpq, dict[int, fmpq]]]:
    """x' P x as a sum of weights times squares of forms, by an exact L D L' factorization."""
    size = len(matrix)
    rows = [
        {j: x for j in range(i, size) if (x := (matrix[i][j] + matrix[j][i]) / 2)}
        for i in timed(range(size))
    ]
    within("entries of a quadratic form", sum(len(row) - (i in row) for i, row in enumerate(rows)))
    signs = set[bool]()
    for i, row in enumerate(rows):
        time_left()
        if not (row := {j: x for j, x in row.items() if x}):
            continue
        signs.add(row.get(i, ZERO) > 0)
        expect(
            i in row and len(signs) == 1,
            "the model is not convex: the matrix of a quad_form is indefinite, if only by its "
            "rounding. If it is F F', write sum_squares(F.T @ x)",
        )
        form = {j: x / row[i] for j, x in row.items()}
        for j in form.keys() - {i}:
            for k in (k for k in row if k >= j):
                rows[j][k] = rows[j].get(k, ZERO) - form[j] * row[k]
        yield row[i], form
