"""Rational functions of parameters, compared through the known signs of irreducible polynomials."""

import copy
import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from functools import reduce
from itertools import product
from typing import TypeAlias

from flint import fmpq, fmpq_mpoly, fmpq_mpoly_ctx

from verifier.kernel.limits import time_left, within, within_digits
from verifier.kernel.refusals import require

from .numbers import ZERO, Number, Operand, Uncertain

Polynomial: TypeAlias = fmpq_mpoly
ANY_SIGN = frozenset({-1, 0, 1})


CELL_ONE = "1"  # the key of the constant 1 among a cell's values; no parameter can have this name


class Cell:
    """The parameter points at which each polynomial in `facts` has one of its listed signs.

    After the parameters come `spare` variables. By their places, `roots` gives some of them a
    radicand, of which they are then the square root. `exponents` gives others a numerator and a
    denominator, of whose quotient they are the exponential. `sums` has the signs that have been
    shown of some sums of logarithms.
    """

    def __init__(self, names: Sequence[str], spare: int = 0, takes_exponentials: bool = False):
        within("unknowns", len(names) + spare)
        self.given, self.takes_exponentials = tuple(names), takes_exponentials
        self.names = (*names, *(unused(f"root{k + 1}", names) for k in range(spare)))
        self.ring = fmpq_mpoly_ctx.get(self.names, "degrevlex")
        self.facts: dict[str, tuple[Polynomial, frozenset[int]]] = {}
        self.roots: dict[int, Polynomial] = {}
        self.exponents: dict[int, tuple[Polynomial, Polynomial]] = {}
        self.sums: Sequence[tuple[Number, frozenset[int]]] = ()

    @property
    def next_place(self) -> int:
        """Of the first spare variable that has no meaning yet, and that no fact mentions."""
        return len(self.given) + len(self.roots) + len(self.exponents)

    def extended(self, names: Sequence[str], spare: int) -> "Cell":
        """With further parameters, of which nothing is known, and this many unused variables."""
        require(set(names).isdisjoint(self.given), "an unknown needs a name of its own")
        count, more, used = len(self.given), len(names), self.next_place
        other = Cell([*self.given, *names], used - count + spare, takes_exponentials=True)

        def carried(polynomial: Polynomial) -> Polynomial:
            terms = (((*n[:count], *[0] * more, *n[count:used]), c) for n, c in polynomial.terms())
            return other.ring.from_dict({(*n, *[0] * spare): c for n, c in terms})

        other.roots = {k + more: carried(x) for k, x in self.roots.items()}
        other.exponents = {
            k + more: (carried(a), carried(b)) for k, (a, b) in self.exponents.items()
        }
        for polynomial, signs in self.facts.values():
            other = other.where(carried(polynomial), signs)
        return other

    def parameters(self) -> dict[str, Number]:
        variables = zip(self.given, self.ring.gens(), strict=False)
        values: dict[str, Number] = {name: self.number(variable) for name, variable in variables}
        return values | (
            {CELL_ONE: self.number(self.ring.constant(1))} if self.names != self.given else {}
        )

    def number(self, polynomial: Polynomial) -> "RationalFunction":
        return RationalFunction(polynomial, self.ring.constant(1), self)

    def reduced(self, polynomial: Polynomial) -> Polynomial:
        """With each root's square replaced by its radicand."""
        for place, radicand in reversed(self.roots.items()):
            if polynomial.degrees()[place] > 1:
                parts: dict[int, dict[tuple[int, ...], fmpq]] = defaultdict(dict)
                for powers, c in polynomial.terms():
                    parts[powers[place] // 2][
                        *powers[:place], powers[place] % 2, *powers[place + 1 :]
                    ] = c
                terms = (
                    reduce(_times, [radicand] * k, self.ring.from_dict(x)) for k, x in parts.items()
                )
                polynomial = sum(terms, self.ring.constant(0))
        return polynomial

    def text(self, polynomial: Polynomial) -> str:
        """In the formula language, with each root and each exponential written as one."""
        text = str(polynomial)
        for place in reversed(range(len(self.given), self.next_place)):
            if place in self.roots:
                formula = f"sqrt({self.roots[place]})"
            else:
                top, bottom = self.exponents[place]
                formula = f"exp({top})" if bottom == 1 else f"exp(({top})/({bottom}))"
            text = re.sub(rf"\b{self.names[place]}\b", formula, text)
        return text

    def with_root(self, radicand: Polynomial) -> "Cell":
        """The next spare variable, which no fact mentions yet, becomes its square root."""
        signs, place = self.signs(radicand), self.next_place
        require(-1 not in signs and not radicand.is_zero(), "a radicand may be negative, or is 0")
        require(place < len(self.names), "no variable is left for a further square root")
        part = self.where(self.ring.gens()[place], signs)
        part.roots = {**self.roots, place: radicand}
        return part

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
        part = copy.copy(self)
        part.facts = {**self.facts, str(factor): (factor, remaining)}
        return part


def unused(name: str, taken: Collection[str]) -> str:
    return unused(f"{name}_", taken) if name in taken else name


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
        if cell.roots:
            numerator, denominator = cell.reduced(numerator), cell.reduced(denominator)
        common = numerator.gcd(denominator) * denominator.leading_coefficient()
        self.numerator, self.denominator, self.cell = numerator / common, denominator / common, cell

    def __str__(self) -> str:
        top = self.cell.text(self.numerator)
        return top if self.denominator == 1 else f"({top})/({self.cell.text(self.denominator)})"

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
