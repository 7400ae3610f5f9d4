"""Rational functions of parameters, compared through the known signs of irreducible polynomials."""

from collections.abc import Sequence
from itertools import product
from typing import TypeAlias

from flint import fmpq, fmpq_mpoly, fmpq_mpoly_ctx

from verifier.kernel.limits import time_left, within, within_digits
from verifier.kernel.refusals import require

from .numbers import ZERO, Number, Operand, Uncertain

Polynomial: TypeAlias = fmpq_mpoly
ANY_SIGN = frozenset({-1, 0, 1})


class Cell:
    """The parameter points at which each polynomial in `facts` has one of its listed signs."""

    def __init__(self, names: Sequence[str]):
        within("parameters", len(names))
        self.names = tuple(names)
        self.ring = fmpq_mpoly_ctx.get(self.names, "degrevlex")
        self.facts: dict[str, tuple[Polynomial, frozenset[int]]] = {}

    def parameters(self) -> dict[str, Number]:
        one = self.ring.constant(1)
        variables = zip(self.names, self.ring.gens(), strict=True)
        return {name: RationalFunction(variable, one, self) for name, variable in variables}

    def known(self, factor: Polynomial) -> frozenset[int]:
        return self.facts.get(str(factor), (factor, ANY_SIGN))[1]

    def signs(self, polynomial: Polynomial) -> frozenset[int]:
        constant, factors = polynomial.factor()
        possible = {(constant > 0) - (constant < 0)}
        for factor, power in factors:
            possible = {a * b**power for a, b in product(possible, self.known(factor))}
        return frozenset(possible)

    def contains(self, point: Sequence[fmpq]) -> bool:
        for polynomial, signs in self.facts.values():
            value = polynomial(*point)
            if (1 if value > ZERO else -1 if value else 0) not in signs:
                return False
        return True

    def where(self, polynomial: Polynomial, signs: frozenset[int]) -> "Cell":
        """The part of this cell in which an irreducible polynomial has one of `signs`."""
        constant, factors = polynomial.factor()
        require([power for _, power in factors] == [1], "a split needs an irreducible polynomial")
        factor = factors[0][0]
        remaining = self.known(factor) & {sign if constant > 0 else -sign for sign in signs}
        require(bool(remaining), "one side of a split contradicts an earlier split")
        part = Cell(self.names)
        part.facts = {**self.facts, str(factor): (factor, remaining)}
        return part


def _times(left: Polynomial, right: Polynomial) -> Polynomial:
    time_left()
    within("degree", left.total_degree() + right.total_degree())
    within("terms", len(left) * len(right) // 100)
    result = left * right
    within("terms", len(result))
    within_digits(max((c.height_bits() for c in result.coeffs()), default=0))
    return result


class RationalFunction(Uncertain):
    """A quotient that is defined throughout its cell, since each division first excludes zero."""

    def __init__(self, numerator: Polynomial, denominator: Polynomial, cell: Cell):
        common = numerator.gcd(denominator) * denominator.leading_coefficient()
        self.numerator, self.denominator, self.cell = numerator / common, denominator / common, cell

    def __str__(self) -> str:
        top = str(self.numerator)
        return top if self.denominator == 1 else f"({top})/({self.denominator})"

    def signs(self) -> frozenset[int]:
        top, bottom = self.cell.signs(self.numerator), self.cell.signs(self.denominator)
        return frozenset(a * b for a, b in product(top, bottom))

    def at(self, point: Sequence[fmpq]) -> fmpq:
        return self.numerator(*point) / self.denominator(*point)

    def _parts(self, other: "RationalFunction | fmpq | int") -> tuple[Polynomial, Polynomial]:
        if isinstance(other, RationalFunction):
            return other.numerator, other.denominator
        return self.cell.ring.constant(other), self.cell.ring.constant(1)

    def __add__(self, other: Operand) -> Number:
        if isinstance(other, Uncertain) and not isinstance(other, RationalFunction):
            return other + self
        top, bottom = self._parts(other)
        numerator = _times(self.numerator, bottom) + _times(top, self.denominator)
        return RationalFunction(numerator, _times(self.denominator, bottom), self.cell)

    def __mul__(self, other: Operand) -> Number:
        if isinstance(other, Uncertain) and not isinstance(other, RationalFunction):
            return other * self
        top, bottom = self._parts(other)
        numerator = _times(self.numerator, top)
        return RationalFunction(numerator, _times(self.denominator, bottom), self.cell)

    def reciprocal(self) -> Number:
        return RationalFunction(self.denominator, self.numerator, self.cell)
