"""A convex piecewise quadratic objective, in the form that the exact solver pivots on."""

from dataclasses import dataclass, field
from typing import NamedTuple

from verifier.kernel.numbers import ONE, ZERO, Number
from verifier.kernel.pieces import Pieces
from verifier.kernel.rows import Rows, Vector, rows_of


class Shape(NamedTuple):
    """A function of one margin, whose slope on piece k is slopes[k] + bends[k] z."""

    breaks: Vector
    slopes: Vector
    bends: Vector

    def slope(self, piece: int, z: Number) -> Number:
        return self.slopes[piece] + self.bends[piece] * z if self.is_curved else self.slopes[piece]

    def kink(self, k: int) -> tuple[Number, Number]:
        """The slopes on the two sides of break k."""
        return self.slope(k, self.breaks[k]), self.slope(k + 1, self.breaks[k])

    @property
    def is_curved(self) -> bool:
        return any(bend is not ZERO for bend in self.bends)


def shape_of(pieces: Pieces) -> Shape | None:
    if any(len(polynomial) > 3 for polynomial in pieces.polynomials):
        return None
    slopes = [p[1] if p[1:] else ZERO for p in pieces.polynomials]
    return Shape(pieces.breaks, slopes, [2 * p[2] if p[2:] else ZERO for p in pieces.polynomials])


def shortfall(bound: Number, penalty: Number = ONE) -> Shape:
    """penalty * max(0, bound - z)."""
    return Shape([bound], [-penalty, ZERO], [ZERO, ZERO])


@dataclass
class Program:
    """Minimize sum_j weights[j] shapes[j](rows[j] . v) + sum_k ridge[k] v_k^2 / 2."""

    rows: Rows
    weights: Vector
    shapes: list[Shape]
    ridge: Vector


def violations(rows: list[Vector], bounds: Vector, width: int) -> Program:
    """The total by which rows . v >= bounds is missed."""
    return Program(
        rows_of(rows, width), [ONE] * len(rows), list(map(shortfall, bounds)), [ZERO] * width
    )


@dataclass
class Start:
    """Where the exact solver begins: a point, and rows guessed to be at a kink, surest first.

    Each such row comes with its break and a guess of its slope there.
    """

    point: Vector
    kinks: dict[int, tuple[int, Number]] = field(default_factory=dict)
