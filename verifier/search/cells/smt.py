"""Questions about cells, put to z3 as the same SMT-LIB text that is saved as evidence."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from math import prod
from typing import NamedTuple, TypeAlias

import z3
from flint import arb, fmpq, fmpz

from verifier.inputs.trees import tree_of
from verifier.kernel import (
    ANY_SIGN,
    RELATIONS,
    ZERO,
    Cell,
    Comparison,
    Oracle,
    OutOfTime,
    Polynomial,
    parse,
    time_left,
    working_precision,
)
from verifier.search.budget import pass_on_interrupt
from verifier.search.linear import simplest_between

Fact: TypeAlias = tuple[Polynomial, frozenset[int]]
RELATION_OF = {signs: relation for relation, signs in RELATIONS.items()}
_DIGITS = 300  # of an irrational point
_ROUND_VALUES = [fmpq(1, q) for q in (2, 1, 4, 3, 5, 10, 20, 100)] + [
    fmpq(p) for p in (2, 3, 0, -1)
]


class Irrational(NamedTuple):
    """An algebraic number, to that many digits."""

    near: fmpq


class Sample(Cell):
    """One point, perhaps irrational. Rational functions over it compare as they do there."""

    def __init__(self, names: Sequence[str], point: Sequence[fmpq | Irrational]):
        super().__init__(names)
        self.point = [x if isinstance(x, fmpq) else x.near for x in point]
        self._given = point
        self._is_exact = all(isinstance(x, fmpq) for x in point)
        self.squares: list[Polynomial] = []  # those that a sign certificate may need
        self.vanishing: dict[str, Polynomial] = {}

    @property
    def is_rational(self) -> bool:
        """Its square roots need not be."""
        return all(isinstance(x, fmpq) for x in self._given[: len(self.given)])

    def sign(self, polynomial: Polynomial) -> int:
        time_left()
        if self._is_exact:
            value = polynomial(*self.point)
            return (value > 0) - (value < 0)
        # Exact algebraic arithmetic could run past the deadline. A wrong 0 only costs a proof.
        with working_precision(4 * _DIGITS):
            error = arb(0, arb(10) ** -_DIGITS)
            balls = [arb(x) if isinstance(x, fmpq) else arb(x.near) + error for x in self._given]
            terms = (prod(map(_power, balls, n), start=arb(c)) for n, c in polynomial.terms())
            ball = sum(terms, arb(0))
        return (ball > 0) - (ball < 0)

    def signs(self, polynomial: Polynomial) -> frozenset[int]:
        sign = self.sign(polynomial)
        if sign == 0:
            zeros = (factor for factor, _ in polynomial.factor()[1] if self.sign(factor) == 0)
            self.vanishing.update({str(factor): factor for factor in zeros})
        return frozenset({sign})

    def values(self) -> dict[str, fmpq]:
        return dict(zip(self.given, self.point, strict=False))

    def __str__(self) -> str:
        shown = (
            f"{name} = {x}" if isinstance(x, fmpq) else f"{name} = about {float(x.near):.9g}"
            for name, x in zip(self.given, self._given, strict=False)
        )
        return ", ".join(shown)


def negated(fact: Fact) -> Fact:
    return fact[0], ANY_SIGN - fact[1]


def comparison_of(fact: Fact, cell: Cell) -> Comparison:
    return Comparison(parse(cell.text(fact[0])), RELATION_OF[fact[1]], tree_of(ZERO))


def root_equations(cell: Cell) -> list[Fact]:
    return [
        (cell.ring.gens()[place] ** 2 - radicand, frozenset({0}))
        for place, radicand in cell.roots.items()
    ]


def script(names: Sequence[str], facts: Iterable[Fact]) -> str:
    lines = ["(set-logic QF_NRA)", *(f"(declare-const p_{name} Real)" for name in names)]
    for polynomial, signs in facts:
        relation = {"==": "=", "!=": "distinct"}.get(RELATION_OF[signs], RELATION_OF[signs])
        lines.append(f"(assert ({relation} {_polynomial(polynomial, names)} 0))")
    return "\n".join([*lines, ""])


def evidence(cell: Cell, status: str) -> str:
    assertions = script(cell.names, [*cell.facts.values(), *root_equations(cell)])
    return f"(set-info :status {status})\n{assertions}(check-sat)\n"


class Decider:
    """Each has a z3 context of its own, since a context serves one thread."""

    @cached_property
    def _context(self) -> z3.Context:
        return z3.Context()

    def point(self, names: Sequence[str], facts: Sequence[Fact]) -> Sample | None:
        """A point that meets the facts, or None if there is none."""
        # nlsat's speed depends much on the order of the variables, so impatient tries come first.
        for attempt in range(100):
            order = {"seed": attempt, "shuffle_vars": attempt > 0}
            solver = z3.With("qfnra-nlsat", ctx=self._context, **order).solver()
            solver.set(timeout=int(1000 * min(time_left(), 2 * 1.5**attempt, 1e6)) + 1)
            solver.from_string(script(names, facts))
            answer = solver.check()
            if answer == z3.unsat:
                return None
            if answer == z3.sat:
                model, reals = solver.model(), (z3.Real(f"p_{n}", self._context) for n in names)
                return Sample(names, [_number(model.eval(x, model_completion=True)) for x in reals])
            if "interrupted" in solver.reason_unknown():
                pass_on_interrupt()
        raise OutOfTime

    def sample(self, cell: Cell, also: Sequence[Fact] = ()) -> Sample | None:
        sample = self.point(cell.names, [*cell.facts.values(), *root_equations(cell), *also])
        if sample:
            sample.given, sample.roots, sample.exponents = cell.given, cell.roots, cell.exponents
            sample.takes_exponentials = cell.takes_exponentials
        return sample

    @property
    def oracle(self) -> Oracle:
        return Oracle("z3", self.is_empty)

    def is_empty(self, cell: Cell) -> bool:
        return self.sample(cell) is None

    def core(self, cell: Cell) -> list[Fact]:
        """Of an empty cell, facts that conflict and of which none can be spared."""
        needed = list(cell.facts.values())
        for fact in sorted(needed, key=lambda fact: -len(fact[0])):
            fewer = [other for other in needed if other is not fact]
            needed = needed if self.point(cell.names, [*fewer, *root_equations(cell)]) else fewer
        return needed

    def simple_point(self, cell: Cell, count: int | None = None) -> Sample:
        """A point of a cell that is not empty, with its first `count` coordinates simple."""
        sample, fixed = self.sample(cell), list[Fact]()
        assert sample is not None
        for k, variable in enumerate(cell.ring.gens()[: len(cell.given)][:count]):
            for value in _simple_values(sample.point[k]):
                setting = variable - value, frozenset({0})
                simpler = self.sample(cell, [*fixed, setting])
                if simpler and (simpler.is_rational or not sample.is_rational):
                    sample, fixed = simpler, [*fixed, setting]
                    break
        return sample


def _power(ball: arb, exponent: int) -> arb:
    return prod([ball] * exponent, start=arb(1))


def _simple_values(near: fmpq) -> Iterator[fmpq]:
    yield from _ROUND_VALUES
    spreads = (abs(near) / 4**k for k in (0, 1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 128))
    yield from dict.fromkeys(
        simplest_between(near - spread / 2, near + spread / 2) for spread in spreads
    )
    yield near


def _number(value: z3.ArithRef) -> fmpq | Irrational:
    is_rational = z3.is_rational_value(value)
    near = value if is_rational else value.approx(_DIGITS)
    number = fmpq(fmpz(near.numerator().as_string()), fmpz(near.denominator().as_string()))
    return number if is_rational else Irrational(number)


def _polynomial(polynomial: Polynomial, names: Sequence[str]) -> str:
    terms = []
    for powers, c in polynomial.terms():
        size = f"(/ {abs(c.p)} {c.q})" if c.q != 1 else str(abs(c.p))
        factors = [
            f"p_{name}" for name, power in zip(names, powers, strict=True) for _ in range(power)
        ]
        terms.append(_applied("*", [size if c > 0 else f"(- {size})", *factors]))
    return _applied("+", terms or ["0"])


def _applied(operator: str, args: list[str]) -> str:
    return f"({operator} {' '.join(args)})" if args[1:] else args[0]
