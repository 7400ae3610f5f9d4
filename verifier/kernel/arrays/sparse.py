"""A wide table of floats by its nonzeros, and its sums with bounds on their rounding.

`math.fsum` rounds each sum once, so the bounds do not grow with the length of a row or a column.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import pairwise
from typing import TypeAlias, TypeVar

import numpy as np
from flint import arb
from numpy.typing import ArrayLike, NDArray

from ..arithmetic.matrices import Matrix, SparseMatrix
from ..arithmetic.numbers import Number, Vector
from ..classification.table import TALL, WIDE, SparseTable, Table, within_table
from ..limits import timed
from ..programs.program import Block
from ..programs.proofs import Ridge
from ..programs.rounded import RoundedSparseMatrix, Terms, WideCurvature
from ..refusals import expect, require
from ..syntax.evaluation import Values
from ..syntax.trees import Expr
from .sums import ROOM, ROUNDING, TINY, around, error_in_floats, float_weights, nearest_floats
from .tables import ArrayTable, cells_of, encoded
from .taylor import LARGEST, Floats, TaylorTable, gamma
from .typed import meant_numbers

T = TypeVar("T")
Indices: TypeAlias = NDArray[np.int64]


@dataclass(frozen=True)
class Nonzeros:
    """Row i has the next counts[i] of the floats, in columns that rise."""

    floats: Floats
    columns: Indices
    counts: Indices
    width: int

    @cached_property
    def starts(self) -> Indices:
        return np.concatenate([[0], np.cumsum(self.counts)])

    @cached_property
    def rows(self) -> Indices:
        return np.repeat(np.arange(len(self.counts)), self.counts)

    def by_rows(self, entries: Sequence[T]) -> list[dict[int, T]]:
        """Each row as a map from its columns to these entries, which stand for the floats."""
        columns, spans = self.columns.tolist(), timed(pairwise(self.starts.tolist()))
        return [dict(zip(columns[a:b], entries[a:b], strict=True)) for a, b in spans]

    def with_ones(self) -> "Nonzeros":
        ends = self.starts[1:]
        floats, columns = np.insert(self.floats, ends, 1), np.insert(self.columns, ends, self.width)
        return Nonzeros(floats, columns, self.counts + 1, self.width + 1)


class SparseFloatMatrix(RoundedSparseMatrix):
    """It builds its exact numbers at the first exact question."""

    def __init__(self, nonzeros: Nonzeros, is_typed: bool):
        self.nonzeros, self.is_typed = nonzeros, is_typed
        self.height, self.width = len(nonzeros.counts), nonzeros.width

    @cached_property
    def listed(self) -> Sequence[Mapping[int, Number]]:  # type: ignore[override]
        return self.nonzeros.by_rows(meant_numbers(self.nonzeros.floats, self.is_typed))

    def terms(self, block: Block, proof: Ridge, count: int) -> tuple[Terms, WideCurvature]:
        with np.errstate(all="ignore"):
            return _terms(self.nonzeros, block, proof, count)


def _terms(x: Nonzeros, block: Block, proof: Ridge, count: int) -> tuple[Terms, WideCurvature]:
    """An entry, the point and their product are rounded, and then the sum of the products."""
    require(abs(x.floats).max(initial=0) < LARGEST, "an entry is too large for floats")
    p, (radius,) = float_weights(block.weights), nearest_floats([proof.radius])
    products, squares = x.floats * nearest_floats(proof.point)[x.columns], x.floats * x.floats
    margins = np.array(_sums(products, x.starts))
    shifts = np.bincount(x.rows, abs(products), len(p)) * gamma(4) * ROOM + TINY
    moves = np.sqrt(np.bincount(x.rows, squares, len(p)) + TINY) * radius * ROOM + TINY
    jets = TaylorTable(block.function, margins).at(margins, shifts, moves)
    value_errors = p * (jets.value_errors + gamma(2) * abs(jets.values))
    value = around(math.fsum(p * jets.values), float(value_errors.sum()))

    order = np.argsort(x.columns, kind="stable")
    starts = np.searchsorted(x.columns[order], np.arange(x.width + 1))
    gradient = _sums((x.floats * (p * jets.slopes)[x.rows])[order], starts)
    misses = p * (jets.slope_errors + gamma(4) * abs(jets.slopes))
    errors = np.bincount(x.columns, abs(x.floats) * misses[x.rows], x.width).tolist()

    curved, is_ridged = squares * (p * jets.curvatures)[x.rows], x.columns < count
    sums = (float(curved[chosen].sum()) for chosen in (is_ridged, ~is_ridged))
    curvature = WideCurvature(*(arb(s, s * (ROOM - 1) + TINY) for s in sums))
    error = partial(error_in_floats, block.weights, margins, shifts, moves)
    balls = list(map(around, gradient, errors))
    return Terms(value, balls, error if block.counts_errors else None, ROUNDING), curvature


def _sums(floats: Floats, starts: Indices) -> list[float]:
    listed = floats.tolist()
    return [math.fsum(listed[a:b]) for a, b in timed(pairwise(starts.tolist()))]


class SparseFloatTable(ArrayTable, SparseTable):
    """With `is_typed`, a float that looks typed is that number. Any other is its binary value."""

    def __init__(self, x: Nonzeros, signs: ArrayLike, masses: Sequence[Expr], is_typed: bool):
        self.size, self.dimension, self.count = len(x.counts), x.width, len(x.floats)
        within_table(self.size, self.dimension, self.count)
        expect(x.width > WIDE, f"only a table of more than {WIDE:,} features is sparse")
        is_counted = ((x.counts >= 0) & (x.counts <= x.width)).all()
        is_filled = is_counted and x.counts.sum() == len(x.columns) == self.count
        expect(bool(is_filled), "the counts of the nonzeros do not fit")
        is_inside = ((x.columns >= 0) & (x.columns < x.width)).all()
        expect(bool(is_inside), "a feature is past the dimension")
        is_rising = (np.diff(x.rows * x.width + x.columns) > 0).all()
        expect(bool(is_rising and x.floats.all()), "a feature is 0, or out of order")
        super().__init__(x.floats, signs, masses)
        self.x, self.is_typed = x, is_typed

    @cached_property
    def listed(self) -> Sequence[Mapping[int, Expr]]:  # type: ignore[override]
        return self.x.by_rows(cells_of(self.floats, self.is_typed))

    def unpacked(self) -> Table:
        return SparseTable(self.listed, self.dimension, self.labels, self.masses)

    def packed_features(self) -> Mapping[str, object] | None:
        if max(self.size, self.dimension) < TALL:
            return None
        arrays = {"counts": self.x.counts, "columns": self.x.columns}
        return {
            "dimension": self.dimension,
            **{name: encoded(indices, "<u4") for name, indices in arrays.items()},
            "floats": encoded(self.floats, "<f8"),
            "typed": self.is_typed,
        }

    def rows(self, bias: bool, values: Values, boxed: bool = False) -> tuple[Matrix, Vector]:
        if self.names():
            return super().rows(bias, values, boxed)
        masses, x = self.mass_values(values), self.x.with_ones() if bias else self.x
        is_live = np.array([mass != 0 for mass in masses])
        kept, floats = is_live[x.rows], x.floats * self.signs[x.rows]
        signed = Nonzeros(floats[kept], x.columns[kept], x.counts[is_live], x.width)
        rows = SparseFloatMatrix(signed, self.is_typed)
        live = [mass for mass in masses if mass != 0]
        return rows if self.uses_floats else SparseMatrix(rows.listed, rows.width), live
