"""Questions about cells, put to z3 as the same SMT-LIB text that is saved as evidence."""

import time
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from math import prod
from typing import Any, TypeAlias

import z3
from flint import arb, ctx, fmpq, fmpz

from verifier.kernel.formula import RELATIONS
from verifier.kernel.signs import ANY_SIGN, Cell, Polynomial
from verifier.numeric.linear import simplest_between

Fact: TypeAlias = tuple[Polynomial, frozenset[int]]
RELATION_OF = {signs: relation for relation, signs in RELATIONS.items()}
_DIGITS = 300  # of an irrational point
_ROUND_VALUES = [fmpq(1, q) for q in (2, 1, 4, 3, 5, 10, 20, 100)] + [
    fmpq(p) for p in (2, 3, 0, -1)
]


class OutOfTime(Exception):
    """z3 did not answer before the deadline."""


class Sample(Cell):
    """One point, perhaps irrational. Rational functions over it compare as they do there."""

    def __init__(self, names: Sequence[str], point: list[Any], decider: "Decider | None" = None):
        super().__init__(names)
        self.point, self.decider = point, decider
        self.is_rational = all(isinstance(x, fmpq) for x in point)
        self.vanishing: dict[str, Polynomial] = {}

    def sign(self, polynomial: Polynomial) -> int:
        if self.decider:
            self.decider.remaining()
        if self.is_rational:
            value = polynomial(*self.point)
            return (value > 0) - (value < 0)
        # Exact algebraic arithmetic could run past the deadline. A wrong 0 only costs a proof.
        with ctx.workprec(4 * _DIGITS):
            terms = (c * prod(map(_power, self._balls, n)) for n, c in polynomial.terms())
            value = sum(terms, arb(0))
        return (value > 0) - (value < 0)

    @cached_property
    def _balls(self) -> list[arb]:
        error = arb(0, arb(10) ** -_DIGITS)
        return [
            arb(x) if isinstance(x, fmpq) else arb(_number(x.approx(_DIGITS))) + error
            for x in self.point
        ]

    def signs(self, polynomial: Polynomial) -> frozenset[int]:
        sign = self.sign(polynomial)
        if sign == 0:
            zeros = (factor for factor, _ in polynomial.factor()[1] if self.sign(factor) == 0)
            self.vanishing.update({str(factor): factor for factor in zeros})
        return frozenset({sign})

    def values(self) -> dict[str, Any]:
        return dict(zip(self.names, self.point, strict=True))

    def __str__(self) -> str:
        shown = (
            f"{n} = {x if isinstance(x, fmpq) else x.as_decimal(9)}"
            for n, x in self.values().items()
        )
        return ", ".join(shown).replace("?", "...")


def negated(fact: Fact) -> Fact:
    return fact[0], ANY_SIGN - fact[1]


def fact_text(fact: Fact) -> str:
    return f"{fact[0]} {RELATION_OF[fact[1]]} 0"


def script(names: Sequence[str], facts: Iterable[Fact]) -> str:
    lines = ["(set-logic QF_NRA)", *(f"(declare-const p_{name} Real)" for name in names)]
    for polynomial, signs in facts:
        relation = {"==": "=", "!=": "distinct"}.get(RELATION_OF[signs], RELATION_OF[signs])
        lines.append(f"(assert ({relation} {_polynomial(polynomial, names)} 0))")
    return "\n".join([*lines, ""])


def evidence(cell: Cell, status: str) -> str:
    return f"(set-info :status {status})\n{script(cell.names, cell.facts.values())}(check-sat)\n"


class Decider:
    def __init__(self, seconds: float):
        self.deadline = time.monotonic() + seconds

    def remaining(self) -> float:
        left = self.deadline - time.monotonic()
        if left <= 0:
            raise OutOfTime
        return left

    def point(self, names: Sequence[str], facts: Sequence[Fact]) -> Sample | None:
        """A point that meets the facts, or None if there is none."""
        # nlsat's speed depends much on the order of the variables, so impatient tries come first.
        for attempt in range(100):
            solver = z3.With("qfnra-nlsat", seed=attempt, shuffle_vars=attempt > 0).solver()
            solver.set(timeout=int(1000 * min(self.remaining(), 2 * 1.5**attempt)) + 1)
            solver.from_string(script(names, facts))
            answer = solver.check()
            if answer == z3.unsat:
                return None
            if answer == z3.sat:
                model = solver.model()
                values = [model.eval(z3.Real(f"p_{name}"), model_completion=True) for name in names]
                return Sample(names, list(map(_number, values)), self)
        raise OutOfTime

    def sample(self, cell: Cell, also: Sequence[Fact] = ()) -> Sample | None:
        return self.point(cell.names, [*cell.facts.values(), *also])

    def is_empty(self, cell: Cell) -> bool:
        return self.sample(cell) is None

    def core(self, cell: Cell) -> list[Fact]:
        """Of an empty cell, facts that conflict and of which none can be spared."""
        needed = list(cell.facts.values())
        for fact in sorted(needed, key=lambda fact: -len(fact[0])):
            fewer = [other for other in needed if other is not fact]
            needed = needed if self.point(cell.names, fewer) else fewer
        return needed

    def simple_point(self, cell: Cell) -> Sample:
        """A point of a cell that is not empty, with coordinates as simple as can be found."""
        sample, fixed = self.sample(cell), list[Fact]()
        assert sample is not None
        for k, variable in enumerate(cell.ring.gens()):
            for value in _simple_values(sample.point[k]):
                setting = variable - value, frozenset({0})
                simpler = self.sample(cell, [*fixed, setting])
                if simpler and (simpler.is_rational or not sample.is_rational):
                    sample, fixed = simpler, [*fixed, setting]
                    break
        return sample


def _power(ball: arb, exponent: int) -> arb:
    return prod([ball] * exponent, start=arb(1))


def _simple_values(x: Any) -> Iterator[fmpq]:
    yield from _ROUND_VALUES
    near = x if isinstance(x, fmpq) else _number(x.approx(80))
    spreads = (abs(near) / 4**k for k in (0, 1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 128))
    yield from dict.fromkeys(
        simplest_between(near - spread / 2, near + spread / 2) for spread in spreads
    )
    yield near


def _number(value: Any) -> Any:
    if not z3.is_rational_value(value):
        return value
    return fmpq(fmpz(value.numerator().as_string()), fmpz(value.denominator().as_string()))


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
