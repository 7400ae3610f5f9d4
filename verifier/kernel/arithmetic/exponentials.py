"""Exact exponentials of rational functions, as products of a cell's own variables.

A variable u = exp(x) comes with the facts u > 0, u >= 1 + x and 1/u >= 1 - x (the lemma
`exponential`). For a constant x it comes with two rational bounds.
"""

from collections.abc import Iterator
from math import prod
from typing import cast

from flint import fmpq

from ..limits import within
from ..refusals import NoClosedForm, excerpt, require
from .balls import from_ball, to_ball, working_precision
from .numbers import ONE, RELATIONS, Number, ends
from .signs import Cell, RationalFunction

_CONSTANT_PRECISION = 128
_HIGHEST_POWER = 12  # past this, a multiple of an exponent gets a variable of its own


class NeedsExponential(NoClosedForm):
    """The cell lacks the exponential of this number."""

    def __init__(self, exponent: Number):
        super().__init__(f"the cell has no exponential of {excerpt(exponent)}")
        self.exponent = exponent


def with_exponential(cell: Cell, x: RationalFunction) -> Cell:
    """The next spare variable becomes exp(x)."""
    place = cell.next_place
    require(cell.takes_exponentials, "this proof takes no exponentials")
    require(place < len(cell.names), "no variable is left for a further exponential")
    require(not x.numerator.is_zero(), "an exponent is 0")
    u, top, bottom = cell.ring.gens()[place], x.numerator, x.denominator
    part = cell.where(u, RELATIONS[">"])
    if top.is_constant() and bottom == 1:
        lower, upper = ends(constant_bounds(top.leading_coefficient()))
        bounds = [u - cast(fmpq, lower), cast(fmpq, upper) - u]
    else:
        side = 1 if cell.number(bottom) > 0 else -1
        bounds = [side * (bottom * (u - 1) - top), side * (bottom * (1 - u) + top * u)]
    for polynomial in bounds:
        part = part.where(polynomial, RELATIONS[">="])
    part.exponents = {**cell.exponents, place: (top, bottom)}
    return part


def constant_bounds(x: fmpq) -> Number:
    """What a cell knows of exp(x)."""
    with working_precision(_CONSTANT_PRECISION):
        return from_ball(to_ball(x).exp())


def exponential_powers(x: RationalFunction) -> Iterator[tuple[RationalFunction, fmpq]]:
    """exp(x) is the product of these variables, to these whole or half powers."""
    cell = x.cell
    if not cell.takes_exponentials:
        raise NoClosedForm("exp(...) of a parameter is not a rational expression")
    terms = [cell.ring.from_dict({powers: c}) for powers, c in x.numerator.terms()]
    for term in terms if x.denominator == 1 else [x.numerator]:
        for place, (top, bottom) in cell.exponents.items():
            own, unit = term * bottom, top * x.denominator
            ratio = own.leading_coefficient() / unit.leading_coefficient()
            if own == ratio * unit and (2 * ratio).q == 1 and abs(ratio) <= _HIGHEST_POWER:
                yield cell.number(cell.ring.gens()[place]), ratio
                break
        else:
            count = term.leading_coefficient().p
            share = count if abs(count) <= _HIGHEST_POWER else count // abs(count)
            raise NeedsExponential(RationalFunction(term / share, x.denominator, cell))


def whole_power(x: Number, exponent: int) -> Number:
    within("degree", abs(exponent))
    return prod([x if exponent > 0 else ONE / x] * abs(exponent), start=cast(Number, ONE))
