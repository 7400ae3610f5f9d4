"""A piecewise quadratic program with linear constraints, as a simplex method takes it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias, cast

from flint import fmpq

from verifier.kernel import (
    EQUAL_TO_ZERO,
    ONE,
    ZERO,
    Block,
    Constraints,
    Matrix,
    Number,
    Program,
    Stationary,
    pieces_of,
    rational,
    timed,
    total,
    value_at,
)

from ..shapes import Shape

Entries: TypeAlias = Mapping[int, fmpq]
Bound: TypeAlias = fmpq | None  # None is no bound
SHORT_ROW = 3  # entries up to which a squared row is multiplied out


@dataclass
class StandardForm:
    """Minimize costs . x + x' hessian x / 2, with each variable and each row between its bounds.

    The *levels* of a point are its variables and then its rows. Each level has a *price*: a row's
    multiplier, or a variable's reduced cost. A positive price presses on the lower bound.
    """

    costs: list[fmpq]
    variable_bounds: list[tuple[Bound, Bound]]
    rows: list[Entries] = field(default_factory=list)
    row_bounds: list[tuple[Bound, Bound]] = field(default_factory=list)
    hessian: dict[int, dict[int, fmpq]] = field(default_factory=dict)

    @property
    def width(self) -> int:
        return len(self.costs)

    @property
    def bounds(self) -> list[tuple[Bound, Bound]]:
        return self.variable_bounds + self.row_bounds

    def add_variable(self, cost: fmpq, lower: Bound, upper: Bound) -> int:
        self.costs.append(cost)
        self.variable_bounds.append((lower, upper))
        return self.width - 1

    def add_row(self, entries: Entries, lower: Bound, upper: Bound) -> int:
        self.rows.append(entries)
        self.row_bounds.append((lower, upper))
        return len(self.rows) - 1

    def add_curvature(self, i: int, j: int, x: fmpq) -> None:
        row = self.hessian.setdefault(i, {})
        if summed := row.pop(j, ZERO) + x:
            row[j] = summed


class Optimum(NamedTuple):
    """A point, and the price of each of its levels."""

    point: Sequence[fmpq]
    prices: Sequence[fmpq]


class _Source(NamedTuple):
    """The constraint behind one bound of a level. Its row is `factor` times that level."""

    multiplier: int
    factor: fmpq


class _Kinked(NamedTuple):
    """A block's row, with the equation and the variables that stand for it."""

    row: int
    equation: int
    segments: range


class Reduction:
    """A program's standard form, and the way back from a solution of that form to a proof.

    A constraint on one variable becomes its bound, and two opposite rows become one. A level with
    kinks becomes a sum of segments, one for each piece of its function.
    """

    def __init__(self, program: Program, shapes: Sequence[Shape]):
        self.program, self._kinked = program, list[_Kinked]()
        self.offset = ZERO  # the program's objective less the form's
        self.form = StandardForm([ZERO] * program.width, [(None, None)] * program.width)
        # By the side of a bound, 0 for the lower: those of the variables, and those of the rows.
        self._of_variables: list[dict[int, _Source]] = [{}, {}]
        self._of_rows: list[dict[int, _Source]] = [{}, {}]
        first = 0
        for _, part in program.constraints:
            self._add_constraints(part, first)
            first += part.rows.height
        for i, row in enumerate(_rational_rows(program.hessian) if program.hessian else ()):
            if row:
                self.form.hessian[i] = dict(row)
        for (start, block), shape in zip(program.blocks, shapes, strict=True):
            self._add_block(start, block, shape)

    def multipliers(self, prices: Sequence[fmpq]) -> list[fmpq]:
        found, width = [ZERO] * len(self.program.bounds), self.form.width
        for k, price in enumerate(timed(prices)):
            if price:
                sources, own = (self._of_variables, k) if k < width else (self._of_rows, k - width)
                if source := sources[price.p < 0].get(own):
                    found[source.multiplier] = price / source.factor
        return found

    def stationary(self, optimum: Optimum) -> Stationary[Number]:
        point, prices, bounds = *optimum, self.form.variable_bounds
        negative_subgradients = {
            row: prices[self.form.width + equation] / self.program.weights[row]
            for row, equation, segments in timed(self._kinked)
            if all(point[j] in bounds[j] for j in segments)
        }
        return Stationary(
            point[: self.program.width], negative_subgradients, self.multipliers(prices)
        )

    def _add_constraints(self, part: Constraints, first: int) -> None:
        is_equation, form = part.cone == EQUAL_TO_ZERO, self.form
        rows = zip(_rational_rows(part.rows), map(rational, part.bounds), strict=True)
        for k, (row, bound) in enumerate(timed(rows), first):
            if len(row) == 1 and self._bound_a_variable(k, row, bound, is_equation):
                continue
            if not is_equation and self._closes_the_last_row(row, bound):
                form.row_bounds[-1] = form.row_bounds[-1][0], -bound
                self._of_rows[1][len(form.rows) - 1] = _Source(k, -ONE)
                continue
            i = form.add_row(row, bound, bound if is_equation else None)
            self._of_rows[0][i] = _Source(k, ONE)
            if is_equation:
                self._of_rows[1][i] = _Source(k, ONE)

    def _bound_a_variable(self, k: int, row: Entries, bound: fmpq, is_equation: bool) -> bool:
        """Unless that would contradict its other bound."""
        ((j, factor),) = row.items()
        (lower, upper), value = self.form.variable_bounds[j], bound / factor
        is_lower, is_upper = is_equation or factor.p > 0, is_equation or factor.p < 0
        if (is_lower and upper is not None and value > upper) or (
            is_upper and lower is not None and value < lower
        ):
            return False
        if is_lower and (lower is None or value > lower):
            lower, self._of_variables[0][j] = value, _Source(k, factor)
        if is_upper and (upper is None or value < upper):
            upper, self._of_variables[1][j] = value, _Source(k, factor)
        self.form.variable_bounds[j] = lower, upper
        return True

    def _closes_the_last_row(self, row: Entries, bound: fmpq) -> bool:
        if not self.form.rows or (last := self.form.rows[-1]).keys() != row.keys():
            return False
        lower, upper = self.form.row_bounds[-1]
        is_open = upper is None and lower is not None and lower <= -bound
        return is_open and all(last[j] == -x for j, x in row.items())

    def _add_block(self, start: int, block: Block, shape: Shape) -> None:
        breaks, slopes, curvatures = (list(map(rational, numbers)) for numbers in shape[:3])
        anchor = breaks[0] if breaks else ZERO
        at_anchor = value_at(pieces_of(block.function).polynomials[0], anchor)
        self.offset += rational(at_anchor * total(block.weights))
        rows = zip(_rational_rows(block.rows), map(rational, block.weights), strict=True)
        for i, (row, weight) in enumerate(timed(rows), start):
            if breaks or (curvatures[0] and len(row) > SHORT_ROW):
                self._add_segments(i, row, weight, breaks, slopes, curvatures)
                continue
            slope, curvature, costs = weight * slopes[0], weight * curvatures[0], self.form.costs
            for j, x in row.items():
                costs[j] += slope * x
                for k, y in row.items() if curvature else ():
                    self.form.add_curvature(j, k, curvature * x * y)

    def _add_segments(
        self,
        i: int,
        row: Entries,
        weight: fmpq,
        breaks: list[fmpq],
        slopes: list[fmpq],
        curvatures: list[fmpq],
    ) -> None:
        """The first segment goes left from the first break, and each other right from its own."""
        form, anchor = self.form, breaks[0] if breaks else ZERO
        ends: list[tuple[Bound, Bound]] = [(None, ZERO if breaks else None)]
        for k, at in enumerate(breaks, 1):
            ends.append((ZERO, breaks[k] - at if k < len(breaks) else None))
        first = form.width
        for at, slope, curvature, end in zip(
            [anchor, *breaks], slopes, curvatures, ends, strict=True
        ):
            j = form.add_variable(weight * (slope + curvature * at), *end)
            if curvature:
                form.add_curvature(j, j, weight * curvature)
        segments = range(first, form.width)
        equation = form.add_row({**row, **dict.fromkeys(segments, -ONE)}, anchor, anchor)
        if breaks:
            self._kinked.append(_Kinked(i, equation, segments))


def _rational_rows(matrix: Matrix) -> list[Entries]:
    """Raises Rejected if an entry is irrational."""
    rows = list(map(matrix.entries, timed(range(matrix.height))))
    for x in (x for row in rows for x in row.values() if type(x) is not fmpq):
        rational(x)
    return cast(list[Entries], rows)
