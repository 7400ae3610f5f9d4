"""cvxpy's affine atoms, on arrays of combinations."""

import math
from collections.abc import Callable, Mapping, Sequence
from itertools import pairwise

import cvxpy as cp
import numpy as np
from flint import fmpq
from numpy.typing import ArrayLike
from scipy import sparse

from verifier.kernel import ONE, ZERO, Expr, timed, within

from ..floats import rationals_of
from .combinations import Combination, Entries, array_of, constant, factors

# These only move entries about, so cvxpy itself can say where each one goes.
REARRANGING = {
    "index", "special_index", "reshape", "transpose", "Promote", "broadcast_to",
    "Hstack", "Vstack", "Concatenate", "diag_vec", "diag_mat", "upper_tri",
    "psd_wrap", "nsd_wrap", "symmetric_wrap", "nonneg_wrap", "nonpos_wrap", "real", "conj",
    "skew_symmetric_wrap", "hermitian_wrap",
}  # fmt: skip


def rearranged(atom: cp.Expression, args: Sequence[Entries]) -> Entries:
    pool, numbers = [constant(ZERO)], []
    for arg in args:
        numbers.append(np.arange(len(pool), len(pool) + arg.size, dtype=float).reshape(arg.shape))
        pool += arg.ravel().tolist()
    moved = atom.numeric(numbers)
    places = np.reshape(moved.toarray() if sparse.issparse(moved) else moved, atom.shape)
    return array_of(map(pool.__getitem__, places.astype(int).ravel().tolist()), atom.shape)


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
    weights, places, entries = rationals_of(rows.data), rows.indices.tolist(), []
    are_distinct = rows.has_canonical_format and rows.data.all()
    bare = [_bare_variables(column) if are_distinct else None for column in columns]
    for start, stop in timed(pairwise(rows.indptr.tolist())):
        own, at = weights[start:stop], places[start:stop]
        for column, keys in zip(columns, bare, strict=True):
            if keys:
                entries.append(Combination(dict(zip(map(keys.__getitem__, at), own, strict=True))))
            else:
                entries.append(Combination.of(zip(own, map(column.__getitem__, at), strict=True)))
    return array_of(entries, (rows.shape[0], len(columns)))


def _bare_variables(column: Sequence[Combination]) -> list[Expr | None] | None:
    """If each entry is one term of its own with the coefficient 1, as a variable's entries are."""
    keys = [key for x in column if len(x.terms) == 1 for key, c in x.terms.items() if c is ONE]
    return keys if len(set(keys)) == len(column) else None


def symmetric_part(matrix: ArrayLike) -> list[dict[int, fmpq]]:
    rows = sparse.csr_array(
        matrix if np.ndim(matrix) == 2 else np.reshape(matrix, (1, 1)), copy=True
    )
    rows.sum_duplicates()
    rows.eliminate_zeros()
    within("terms of a program", rows.nnz)
    entries, places = rationals_of(rows.data), rows.indices.tolist()
    spans = timed(pairwise(rows.indptr.tolist()))
    listed = [dict(zip(places[a:b], entries[a:b], strict=True)) for a, b in spans]
    return symmetrized(listed) if (rows != rows.T).nnz else listed


def symmetrized(rows: Sequence[Mapping[int, fmpq]]) -> list[dict[int, fmpq]]:
    halves: list[dict[int, fmpq]] = [{} for _ in rows]
    for i, row in enumerate(timed(rows)):
        for j, x in row.items():
            if mean := (x + rows[j].get(i, ZERO)) / 2:
                halves[i][j] = halves[j][i] = mean
    return halves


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
    return array_of(map(constant, timed(rationals_of(dense(value)))), shape)


def dense(value: ArrayLike) -> ArrayLike:
    return value.toarray() if hasattr(value, "toarray") else value
