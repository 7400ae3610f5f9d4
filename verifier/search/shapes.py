"""A convex piecewise quadratic objective, in the form that the exact solver pivots on."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from flint import fmpq

from verifier.kernel import (
    EQUAL_TO_ZERO,
    NONNEGATIVE,
    ONE,
    ZERO,
    Affine,
    Block,
    Convex,
    Matrix,
    Max,
    NoExactForm,
    Number,
    Program,
    Sum,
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


def shapes_of(program: Program) -> list[Shape] | None:
    """One for each block."""
    shapes = [shape_of(block.function) for _, block in program.blocks]
    return None if any(shape is None for shape in shapes) else list(filter(None, shapes))


def for_each_row(
    program: Program, shapes: Sequence[Shape], penalty: Number = _FIRST_PENALTY
) -> list[Shape]:
    """A linear constraint becomes a penalty on missing its bound. A curved cone is left out."""
    of_blocks, listed = iter(shapes), list[Shape]()
    for part in program.parts:
        if isinstance(part, Block):
            listed += [next(of_blocks)] * part.rows.height
        elif part.cone == NONNEGATIVE:
            listed += [shortfall(bound, penalty) for bound in part.bounds]
        elif part.cone == EQUAL_TO_ZERO:
            listed += [Shape([bound], [-penalty, penalty], [ZERO, ZERO]) for bound in part.bounds]
        else:
            listed += [Shape([], [ZERO], [ZERO])] * part.rows.height
    return listed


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


def may_have_kinks(loss: Convex) -> bool:
    match loss:
        case Affine():
            return False
        case Max():
            return True
        case Sum(terms):
            return any(may_have_kinks(term) for _, term in terms)
    return may_have_kinks(loss.inner)
