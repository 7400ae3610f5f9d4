"""A loss as polynomial pieces between exact breakpoints, where it has such a form."""

from bisect import bisect_left
from collections.abc import Callable, Iterable
from functools import reduce
from itertools import zip_longest
from typing import NamedTuple, TypeAlias

from flint import fmpq

from verifier.kernel.arithmetic.numbers import ONE, ZERO, Enclosure, Number
from verifier.kernel.limits import within, within_digits
from verifier.kernel.refusals import Rejected

from .convex import Affine, Convex, Huber, Max, Power, Sum

Coefficients: TypeAlias = list[Number]  # constant first, with no trailing zero
Interval: TypeAlias = tuple[Number | None, Number | None]  # None is an infinite end
_Operation: TypeAlias = Callable[[Coefficients, Coefficients], Coefficients]


class Pieces(NamedTuple):
    """polynomials[k] holds between breaks[k - 1] and breaks[k]. Neighbours differ."""

    breaks: list[Number]
    polynomials: list[Coefficients]

    def span(self, k: int) -> Interval:
        return self.breaks[k - 1] if k else None, self.breaks[k] if k < len(self.breaks) else None

    def around(self, z: Number) -> tuple[int, int]:
        """The pieces just left and just right of z."""
        k = bisect_left(self.breaks, z)
        return k, k + (k < len(self.breaks) and self.breaks[k] == z)


def value_at(polynomial: Coefficients, z: Number) -> Number:
    if len(polynomial) > 3 and isinstance(z, fmpq):
        within_digits(z.height_bits() * len(polynomial))
    value = polynomial[-1] if polynomial else ZERO
    for coefficient in polynomial[-2::-1]:
        value = value * z + coefficient
    return value


def derivative(polynomial: Coefficients) -> Coefficients:
    return [k * coefficient for k, coefficient in enumerate(polynomial)][1:]


def polynomial_product(left: Coefficients, right: Coefficients) -> Coefficients:
    within("degree", len(left) + len(right) - 2)
    result: Coefficients = [ZERO] * (len(left) + len(right))
    for i, a in enumerate(left):
        for j, b in enumerate(right):
            result[i + j] += a * b
    within_digits(max((c.height_bits() for c in result if isinstance(c, fmpq)), default=0))
    return _trimmed(result)


def polynomial_sum(left: Coefficients, right: Coefficients, weight: Number = ONE) -> Coefficients:
    return _trimmed([a + weight * b for a, b in zip_longest(left, right, fillvalue=ZERO)])


class NoExactForm(Rejected):
    def __init__(self) -> None:
        super().__init__("the loss is not piecewise polynomial with rational breakpoints")


def pieces_of(loss: Convex) -> Pieces:
    match loss:
        case Affine(slope, intercept):
            return Pieces([], [_trimmed([intercept, slope])])
        case Sum(terms):
            scaled = (
                combined_pieces(polynomial_product, constant_pieces(c), pieces_of(term))
                for c, term in terms
            )
            return reduce(lambda a, b: combined_pieces(polynomial_sum, a, b), scaled)
        case Max(terms):
            return reduce(greater_pieces, map(pieces_of, terms))
        case Power(inner, exponent):
            return reduce(
                lambda a, b: combined_pieces(polynomial_product, a, b),
                [pieces_of(inner)] * exponent,
            )
        case Huber(inner, knee):
            u = pieces_of(inner)
            clipped = combined_pieces(
                polynomial_sum, greater_pieces(u, constant_pieces(knee)), constant_pieces(-knee)
            )
            return pieces_difference(
                *(combined_pieces(polynomial_product, x, x) for x in (u, clipped))
            )
    raise NoExactForm


def exact_pieces(loss: Convex) -> Pieces | None:
    try:
        return pieces_of(loss)
    except NoExactForm:
        return None


def constant_pieces(value: Number) -> Pieces:
    return Pieces([], [_trimmed([value])])


def _trimmed(polynomial: Coefficients) -> Coefficients:
    if any(isinstance(coefficient, Enclosure) for coefficient in polynomial):
        raise NoExactForm
    while polynomial and polynomial[-1] == 0:
        polynomial.pop()
    return polynomial


def inside(low: Number | None, high: Number | None) -> Number:
    if low is None or high is None:
        return low + 1 if low is not None else high - 1 if high is not None else ZERO
    return (low + high) / 2


def _piecewise(cuts: Iterable[Number], near: Callable[[Number], Coefficients]) -> Pieces:
    """The function that equals near(z) around each z that is not a cut."""
    ordered = sorted(cuts)
    within("breakpoints", len(ordered))
    starts = [cut for k, cut in enumerate(ordered) if k == 0 or cut != ordered[k - 1]]
    spans = zip([None, *starts], [*starts, None], strict=True)
    found = [near(inside(low, high)) for low, high in spans]
    changes = [k for k in range(len(starts)) if found[k] != found[k + 1]]
    return Pieces([starts[k] for k in changes], [found[0], *(found[k + 1] for k in changes)])


def _near(pieces: Pieces, z: Number) -> Coefficients:
    return pieces.polynomials[bisect_left(pieces.breaks, z)]


def combined_pieces(operation: _Operation, a: Pieces, b: Pieces) -> Pieces:
    return _piecewise(a.breaks + b.breaks, lambda z: operation(_near(a, z), _near(b, z)))


def pieces_difference(a: Pieces, b: Pieces) -> Pieces:
    return combined_pieces(lambda p, q: polynomial_sum(p, q, -ONE), a, b)


def greater_pieces(a: Pieces, b: Pieces) -> Pieces:
    gap = pieces_difference(a, b)
    crossings = [root for polynomial in gap.polynomials for root in roots_of(polynomial)]

    def winner(z: Number) -> Coefficients:
        return _near(a if value_at(_near(gap, z), z) > 0 else b, z)

    return _piecewise(a.breaks + b.breaks + crossings, winner)


def roots_of(polynomial: Coefficients) -> list[Number]:
    if len(polynomial) <= 2:
        return [-polynomial[0] / polynomial[1]] if polynomial[1:] else []
    if len(polynomial) > 3:
        raise NoExactForm
    c, b, a = polynomial
    discriminant = b * b - 4 * a * c
    if discriminant <= 0:
        return [-b / (2 * a)]
    if not (isinstance(discriminant, fmpq) and (discriminant.p * discriminant.q).is_square()):
        raise NoExactForm
    return [(side * discriminant.sqrt() - b) / (2 * a) for side in (-1, 1)]
