"""A convex piecewise quadratic objective, in the form that the exact solver pivots on."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import NamedTuple

from flint import fmpq

from verifier.kernel import (
    ONE,
    ZERO,
    Block,
    Convex,
    Matrix,
    NoExactForm,
    Number,
    Program,
    Vector,
    matrix_of,
    pieces_of,
)

_FIRST_PENALTY = fmpq(16)


class Shape(NamedTuple):
    """A function of one level z, whose slope on piece k is slopes[k] + curvatures[k] z."""

    breaks: Vector
    slopes: Vector
    curvatures: Vector
    is_curved: bool = False

    def slope(self, piece: int, z: Number) -> Number:
        slope = self.slopes[piece]
        return slope + self.curvatures[piece] * z if self.is_curved else slope

    def kink(self, k: int) -> tuple[Number, Number]:
        """The slopes on the two sides of break k."""
        return self.slope(k, self.breaks[k]), self.slope(k + 1, self.breaks[k])


def shape_of(function: Convex) -> Shape | None:
    """None unless the function is piecewise quadratic, with exact breakpoints."""
    try:
        breaks, polynomials = pieces_of(function)
    except NoExactForm:
        return None
    degree = max(map(len, polynomials)) - 1
    slopes = [p[1] if p[1:] else ZERO for p in polynomials]
    curvatures = [2 * p[2] if p[2:] else ZERO for p in polynomials]
    return Shape(breaks, slopes, curvatures, degree == 2) if degree <= 2 else None


def shapes_of(program: Program, penalty: Number = _FIRST_PENALTY) -> list[Shape] | None:
    """One for each part. A constraint becomes a penalty on falling short of its bound."""
    shapes = [
        shape_of(part.function) if isinstance(part, Block) else shortfall(part.bound, penalty)
        for part in program.parts
    ]
    return None if any(shape is None for shape in shapes) else list(filter(None, shapes))


def for_each_row(program: Program, shapes: Sequence[Shape]) -> list[Shape]:
    parts = zip(shapes, program.rows.parts, strict=True)
    return list(chain(*([shape] * rows.height for shape, rows in parts)))


def shortfall(bound: Number, penalty: Number = ONE) -> Shape:
    """penalty * max(0, bound - z)."""
    return Shape([bound], [-penalty, ZERO], [ZERO, ZERO])


class Objective(NamedTuple):
    """The sum of weights[j] shapes[j](rows[j] . v), with no constraints."""

    rows: Matrix
    weights: Vector
    shapes: list[Shape]


def violations(rows: Sequence[Vector], bounds: Vector, width: int) -> Objective:
    """The total by which rows . v >= bounds is missed."""
    return Objective(matrix_of(rows, width), [ONE] * len(rows), list(map(shortfall, bounds)))


@dataclass
class Start:
    """Where the exact solver begins: a point, and rows guessed to be at a kink, surest first.

    Each such row comes with its break and a guess of its slope there.
    """

    point: Vector
    kinks: Mapping[int, tuple[int, Number]] = field(default_factory=dict)
