"""A linear program in integers, so that levels and prices need no fractions."""

import math
from collections.abc import Iterable, Sequence
from itertools import chain, pairwise
from operator import mul
from typing import NamedTuple

import numpy as np
from flint import fmpq, fmpz
from numpy.typing import NDArray
from scipy import sparse

from verifier.kernel import ZERO, timed

from ..floats.scaling import Floats
from .lifting import IntegerSystem, Scaled, Words
from .standard_form import StandardForm


class IntegerRows:
    """A sparse matrix of Python's integers."""

    def __init__(self, rows: Words, columns: Words, values: NDArray[np.object_], height: int):
        """The entries are sorted by their rows."""
        self.rows, self.columns, self.values, self.height = rows, columns, values, height
        self._filled, self._starts = np.unique(rows, return_index=True)

    def times(self, factors: NDArray[np.object_]) -> NDArray[np.object_]:
        sums = np.zeros(self.height, object)
        if len(self.values):
            sums[self._filled] = np.add.reduceat(self.values * factors[self.columns], self._starts)
        return sums

    def transposed(self, width: int) -> "IntegerRows":
        order = np.argsort(self.columns, kind="stable")
        return IntegerRows(self.columns[order], self.rows[order], self.values[order], width)

    def square(self, rows: Words, columns: Words, width: int, longest: int) -> IntegerSystem:
        new_rows, new_columns = np.full(self.height, -1), np.full(width, -1)
        new_rows[rows], new_columns[columns] = np.arange(len(rows)), np.arange(len(columns))
        i, j = new_rows[self.rows], new_columns[self.columns]
        kept = (i >= 0) & (j >= 0)
        return IntegerSystem(len(rows), i[kept], j[kept], self.values[kept], longest)


class FloatView(NamedTuple):
    """The prices, and the bounds less the levels, at some point. Each is rounded only once."""

    prices: Floats
    lower: Floats
    upper: Floats

    @property
    def violations(self) -> tuple[float, float]:
        """The most by which a level misses a bound, and the greatest price that presses on none."""
        primal = max(self.lower.max(initial=0), -self.upper.min(initial=0))
        return primal, np.abs(self.prices - self.pressing_prices).max(initial=0)

    @property
    def pressing_prices(self) -> Floats:
        """With 0 for each that presses on no bound."""
        presses = np.where(self.prices > 0, self.lower >= 0, self.upper <= 0)
        return np.where(presses, self.prices, 0)

    def magnified_bounds(self, violation: float, farthest: float) -> tuple[Floats, Floats]:
        """So that this violation, if there is one, becomes 1. A bound that goes far is dropped."""
        if not violation:
            return self.lower, self.upper
        lower, upper = self.lower / violation, self.upper / violation
        return np.where(lower < -farthest, -math.inf, lower), np.where(
            upper > farthest, math.inf, upper
        )


class IntegerProgram:
    """Each row is multiplied by its unit, the costs by theirs, and the variables by theirs.

    The rows get equal lengths in bits, which keeps the unknowns of the dual on one scale.
    """

    def __init__(self, form: StandardForm):
        self.form, self.width, self.height = form, form.width, len(form.rows)
        lengths = np.fromiter(map(len, form.rows), np.int64, self.height)
        tops, bottoms = _ratios(chain.from_iterable(row.values() for row in form.rows))
        spans = list(pairwise([0, *np.cumsum(lengths).tolist()]))
        units = np.array([math.lcm(*bottoms[a:b]) for a, b in timed(spans)], object)
        rows = np.repeat(np.arange(self.height), lengths)
        values = np.array(tops, object) * (units[rows] // np.array(bottoms, object))
        sizes = list(map(int.bit_length, values))
        bits = np.array([max(sizes[a:b], default=0) for a, b in spans], np.int64)
        self.longest = int(bits.max(initial=0))
        shifts = (self.longest - bits).astype(object)
        columns = np.fromiter(chain.from_iterable(form.rows), np.int64, len(rows))
        self.matrix = IntegerRows(rows, columns, values << shifts[rows], self.height)
        self.transpose = self.matrix.transposed(self.width)
        self.units = np.r_[np.ones(self.width, object), units << shifts]
        self.costs, self.cost_unit = _cleared(form.costs)
        ends = list(chain.from_iterable(form.bounds))
        self.has_bound = np.array([x is not None for x in ends]).reshape(-1, 2).T
        cleared, self.unit = _cleared([x or ZERO for x in ends])
        self.bounds = cleared.reshape(-1, 2).T * self.units

    def set_costs(self, costs: Floats) -> None:
        """In place of the form's."""
        tops, bottoms = zip(*map(float.as_integer_ratio, costs.tolist()), strict=True)
        self.costs, self.cost_unit = _over_their_multiple(tops, bottoms)

    def floats(self) -> sparse.csc_array:
        rows, columns = self.matrix.rows, self.matrix.columns
        values = (self.matrix.values / self.units[self.width + rows]).astype(float)
        return sparse.csc_array((values, (rows, columns)), (self.height, self.width))

    def prices(self, duals: Scaled) -> NDArray[np.object_]:
        y = np.fromiter(duals.numerators, object, self.height)
        return np.r_[self.costs * duals.denominator - self.transpose.times(y), y]

    def seen_from(self, point: Scaled, duals: Scaled) -> FloatView:
        x = np.fromiter(point.numerators, object, self.width)
        room = self.bounds * point.denominator - np.r_[x, self.matrix.times(x)]
        room = _without(room, point.noise) / (self.units * (self.unit * point.denominator))
        of_variables, of_rows = np.split(self.prices(duals), [self.width])
        of_rows = _without(of_rows, duals.noise >> self.longest)
        prices = np.r_[_without(of_variables, duals.noise), of_rows] * self.units
        return self._view(prices / (duals.denominator * self.cost_unit), room)

    def seen_from_the_origin(self) -> FloatView:
        prices = np.r_[self.costs / self.cost_unit, np.zeros(self.height)]
        return self._view(prices, self.bounds / (self.units * self.unit))

    def levels(self, point: Scaled, wanted: Sequence[int]) -> list[fmpq]:
        """`wanted` rises."""
        levels = np.fromiter(point.numerators, object, self.width)
        if wanted[-1] >= self.width:
            levels = np.r_[levels, self.matrix.times(levels)]
        common = fmpz(point.denominator * self.unit)
        pairs = timed(zip(levels[wanted].tolist(), self.units[wanted].tolist(), strict=True))
        return [fmpq(x, common * unit) if x else ZERO for x, unit in pairs]

    def exact_prices(self, duals: Scaled) -> list[fmpq]:
        common = fmpz(duals.denominator * self.cost_unit)
        return [fmpq(x, common) if x else ZERO for x in timed(self.prices(duals) * self.units)]

    def _view(self, prices: NDArray[np.object_], room: NDArray[np.object_]) -> FloatView:
        lower, upper = np.where(self.has_bound, room.astype(float), [[-math.inf], [math.inf]])
        return FloatView(prices.astype(float), lower, upper)


def _without(numbers: NDArray[np.object_], noise: int) -> NDArray[np.object_]:
    """What the rough solution's own error may explain counts as 0."""
    return np.where(np.abs(numbers) < noise, 0, numbers)


def _ratios(numbers: Iterable[fmpq]) -> tuple[list[int], list[int]]:
    """Equal numbers are often one object, which is then converted once."""
    listed = list(numbers)
    distinct = dict(zip(map(id, listed), listed, strict=True))
    tops = {key: int(x.p) for key, x in timed(distinct.items())}
    bottoms = {key: int(x.q) for key, x in timed(distinct.items())}
    keys = list(map(id, listed))
    return list(map(tops.__getitem__, keys)), list(map(bottoms.__getitem__, keys))


def _cleared(numbers: Sequence[fmpq]) -> tuple[NDArray[np.object_], int]:
    return _over_their_multiple(*_ratios(numbers))


def _over_their_multiple(
    tops: Sequence[int], bottoms: Sequence[int]
) -> tuple[NDArray[np.object_], int]:
    common = math.lcm(*set(bottoms))
    return np.array(list(map(mul, tops, map(common.__floordiv__, bottoms))), object), common
