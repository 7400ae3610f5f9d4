"""Exact square roots and logarithms of rational functions, on a cell."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import reduce
from itertools import combinations, product
from math import prod
from typing import cast

from flint import fmpq, fmpz

from ..limits import timed
from ..refusals import NoClosedForm, TooLarge, excerpt
from .balls import from_ball, to_ball, working_precision
from .exponentials import exponential_powers, whole_power
from .numbers import ONE, ZERO, Enclosure, Number, Operand, Uncertain, rational, signs_of, total
from .signs import Cell, Polynomial, RationalFunction

_CONSTANT_PRECISION = 128
_LONGEST_FACTORED = 4096  # bits
_SMALL_PRIMES = fmpz(prod(k for k in range(2**10) if fmpz(k).is_prime()))


class NeedsRoot(NoClosedForm):
    """The cell lacks this polynomial's root."""

    def __init__(self, radicand: Polynomial):
        super().__init__(f"the cell has no square root of {excerpt(radicand)}")
        self.radicand = radicand


def square_root(x: RationalFunction) -> Number:
    """Of a number that is not negative: a rational function, times some of the cell's roots."""
    cell, whole = x.cell, x.numerator * x.denominator
    for size in range(len(cell.roots) + 1):
        for places in timed(combinations(cell.roots, size)):
            radicands = prod((cell.roots[place] for place in places), start=cell.ring.constant(1))
            top, rest = _square_and_rest(whole * radicands)
            if rest == 1:
                common = top.gcd(bottom := x.denominator * radicands)
                ratio = cell.number(top / common) / cell.number(bottom / common)
                return prod(
                    (cell.number(cell.ring.gens()[k]) for k in places), start=max(ratio, -ratio)
                )
    raise NeedsRoot(_square_and_rest(whole)[1])


def _square_and_rest(polynomial: Polynomial) -> tuple[Polynomial, Polynomial]:
    """a and b with a^2 b equal to it, where b is 1 if it is a square."""
    (constant, factors), ring = polynomial.factor(), polynomial.context()
    whole = constant.p * constant.q
    part = whole.isqrt() if whole >= 0 and whole.is_square() else fmpz(1)
    square = prod((f ** (k // 2) for f, k in factors), start=ring.constant(fmpq(part, constant.q)))
    rest = prod(
        (f for f, k in factors if k % 2), start=ring.constant(whole // part**2 if whole else 1)
    )
    return square, rest


class LogSum(Uncertain):
    """rest + the sum of c log(f), over the positive numbers f and coefficients c in `terms`."""

    def __init__(self, rest: Number, terms: Mapping[str, tuple[RationalFunction, Number]]):
        self.rest, self.terms = rest, terms

    def __str__(self) -> str:
        return " + ".join([f"({self.rest})", *(f"({c})*log({f})" for f, c in self.terms.values())])

    def __add__(self, other: Operand) -> Number:
        if isinstance(other, Enclosure):
            return other + self
        if not isinstance(other, LogSum):
            return LogSum(self.rest + other, self.terms)
        terms = dict(self.terms)
        for key, (f, c) in other.terms.items():
            terms[key] = f, terms[key][1] + c if key in terms else c
        return _simplified(self.rest + other.rest, terms)

    def __mul__(self, other: Operand) -> Number:
        if isinstance(other, LogSum | Enclosure):
            raise NoClosedForm("a logarithm can be multiplied only by an algebraic number")
        return _simplified(
            self.rest * other, {key: (f, c * other) for key, (f, c) in self.terms.items()}
        )

    def reciprocal(self) -> Number:
        raise NoClosedForm("a logarithm in a denominator has no exact form")

    @property
    def cell(self) -> Cell:
        return next(f.cell for f, _ in self.terms.values())

    def signs(self) -> frozenset[int]:
        possible = signs_of(self.algebraic())
        for (known, signs), side in product(self.cell.sums, (1, -1)):
            if not isinstance(rest := self - side * known, LogSum) and signs_of(rest) == {0}:
                possible &= {side * sign for sign in signs}
        return possible or signs_of(self.algebraic())  # on an empty cell, they may disagree

    def algebraic(self) -> Number:
        """A number without logarithms that has this one's sign, or that encloses it."""
        with suppress(NoClosedForm, TooLarge):
            return self.without_logarithms()
        return total([self.rest, *(_enclosed_logarithm(f) * c for f, c in self.terms.values())])

    def without_logarithms(self) -> Number:
        """Of the same sign, since c log(y) has that of c (y - 1)."""
        (_, unit), *_ = self.terms.values()
        is_signed = 0 not in signs_of(unit)
        ratios = [as_constant(c / unit) for _, c in self.terms.values()] if is_signed else []
        if not ratios or not all(isinstance(ratio, fmpq) for ratio in ratios):
            raise NoClosedForm("its logarithms have different coefficients")
        scale = reduce(fmpz.lcm, (rational(ratio).q for ratio in ratios))
        pairs = zip(self.terms.values(), ratios, strict=True)
        powers = [whole_power(f, int(rational(n) * scale)) for (f, _), n in pairs]
        return unit * (prod(powers) * self._exponential_of(self.rest * fmpq(scale) / unit) - 1)

    def exponential(self) -> Number:
        powers = [(f, as_constant(c)) for f, c in self.terms.values()]
        if not all(isinstance(n, fmpq) and (2 * n).q == 1 for _, n in powers):
            raise NoClosedForm(f"exp({excerpt(self)}) is no square root of a rational function")
        return self._exponential_of(self.rest) * _product((f, rational(n)) for f, n in powers)

    def _exponential_of(self, x: Number) -> Number:
        own = self.cell.number(self.cell.ring.constant(1)) * x
        assert isinstance(own, RationalFunction)
        return ONE if signs_of(x) == {0} else exp_of(own)


def exp_of(x: RationalFunction) -> Number:
    return _product(exponential_powers(x))


def _product(powers: Iterable[tuple[RationalFunction, fmpq]]) -> Number:
    """Of positive numbers, to whole or half powers."""
    pairs = [(f, int(2 * n)) for f, n in powers]
    odd = prod((f for f, n in pairs if n % 2), start=cast(Number, ONE))
    root = square_root(odd) if isinstance(odd, RationalFunction) else ONE
    return prod((whole_power(f, n // 2) for f, n in pairs), start=root)


def log_of(x: RationalFunction) -> Number:
    """Of a positive number, as a sum over its factors. Equal sums then have equal terms."""
    cell, found = x.cell, cast(Number, ZERO)
    radicands = {cell.names[place]: radicand for place, radicand in cell.roots.items()}
    exponents = {cell.names[place]: pair for place, pair in cell.exponents.items()}
    for polynomial, side in (x.numerator, 1), (x.denominator, -1):
        constant, factors = polynomial.factor()
        for integer, sign in (abs(constant.p), 1), (constant.q, -1):
            factors += [(cell.ring.constant(p), sign * k) for p, k in _integer_factors(integer)]
        for factor, power in factors:
            if str(factor) in radicands:
                term = log_of(cell.number(radicands[str(factor)])) / 2
            elif str(factor) in exponents:
                term = RationalFunction(*exponents[str(factor)], cell)
            else:
                size = cell.number(factor if cell.number(factor) > 0 else -factor)
                term = LogSum(ZERO, {str(factor): (size, ONE)})
            found += term * (side * power)
    return found


def _integer_factors(n: fmpz) -> list[tuple[fmpz, int]]:
    """Powers whose product is n. The last base need not be prime.

    FLINT tests the last base for primality, which cannot be interrupted. So a long number only
    loses its smallest primes.
    """
    if n.bit_length() <= _LONGEST_FACTORED:
        return n.factor_smooth()
    factors = []
    for prime, _ in timed(n.gcd(_SMALL_PRIMES).factor_smooth()):
        part = n.gcd(prime ** (n.bit_length() // (prime.bit_length() - 1)))
        factors += part.factor_smooth()
        n //= part
    return (
        [*factors, *_integer_factors(n)]
        if n.bit_length() <= _LONGEST_FACTORED
        else [*factors, (n, 1)]
    )


def as_constant(x: Number) -> Number:
    """A rational function that is constant, as that rational."""
    if isinstance(x, RationalFunction) and x.numerator.is_constant() and x.denominator == 1:
        return x.numerator.leading_coefficient()
    return x


def _simplified(rest: Number, terms: Mapping[str, tuple[RationalFunction, Number]]) -> Number:
    kept = {key: (f, c) for key, (f, c) in terms.items() if signs_of(c) != {0}}
    return LogSum(rest, kept) if kept else rest


def _enclosed_logarithm(f: Number) -> Number:
    """1 - 1/f <= log(f) <= f - 1."""
    if not isinstance(f := as_constant(f), fmpq):
        return Enclosure(1 - ONE / f, f - 1)
    with working_precision(_CONSTANT_PRECISION):
        return from_ball(to_ball(f).log())
