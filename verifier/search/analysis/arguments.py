"""Arguments by the mean value theorem that a number is not negative on a cell.

One variable moves, perhaps against another, from an anchor at which the number is simpler. The
anchors are the zeros of the cell's own facts, and of the factors of the number's derivatives.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, partial
from itertools import combinations, count
from typing import NamedTuple

from flint import arb, fmpq

from verifier.inputs.trees import tree_of
from verifier.kernel import (
    ONE,
    Expr,
    InputError,
    LogSum,
    Monotone,
    Number,
    Polynomial,
    RationalFunction,
    Rejected,
    Values,
    as_constant,
    differentiated,
    evaluate,
    filled,
    parse,
    time_left,
)

from ..cells.smt import Sample
from .points import Place, Points, sign, simple, value

_SHARES = [arb(x) for x in (1e-4, 0.3, 0.7, 0.98)]  # of the way, at which the slope is tried
_FARTHEST = 10**12
_FAILURES = (Rejected, InputError, ZeroDivisionError)


class _Move(NamedTuple):
    """The cell's variable at `place` becomes the unknown. `partner` keeps their sum."""

    place: int
    partner: int | None = None


class Arguments:
    """`number` is on a sample of the cell, where every comparison is settled."""

    def __init__(self, number: Number, sample: Sample, points: Points):
        self.number, self.sample, self.points, self.cell = number, sample, points, points.cell
        names = (f"xi{k}" if k > 1 else "xi" for k in count(1))
        self.unknown = next(name for name in names if name not in self.cell.given)
        self.positive = tree_of(number)
        self.values: Values = sample.parameters()

    def promising(self, is_strict: bool) -> list[Monotone]:
        """Those that hold at all the points, with the simplest obligations first."""
        found = {}
        for factor in self._factors():
            for move in self._moves():
                for function, start, end in self._paths(self.number * factor, move):
                    time_left()
                    with suppress(*_FAILURES):
                        weak = Monotone(
                            self.positive, tree_of(factor), function, self.unknown, start, end
                        )
                        if argument := self._tested(weak, is_strict):
                            found[argument] = self._effort(argument)
        return sorted(found, key=found.__getitem__)

    def approaches(self) -> list[Callable[[Place], Place]]:
        """Moves towards each anchor, and onto it. A bound is most often tight there."""
        moves: list[Callable[[Place], Place]] = []
        for move in (x for x in self._moves() if x.place < len(self.cell.given)):
            for anchor in self._anchors(self._function(self.number, move), move):
                moves += (partial(self._towards, move, anchor, share) for share in (0, 1))
            name = self.cell.given[move.place]
            moves.append(partial(_outwards, name))
        return moves

    def _towards(self, move: _Move, anchor: Expr, eighths: int, place: Place) -> Place:
        name, goal = self.cell.given[move.place], value(anchor, place)
        if not goal.is_finite():
            return place
        step = (simple(goal, fmpq(1, 2**200)) - place[name]) * (8 - eighths) / 8
        moved = place | {name: place[name] + step}
        if move.partner is not None:
            moved[self.cell.given[move.partner]] -= step
        return moved

    def _factors(self) -> list[Number]:
        """Positive ones. Dividing by a logarithm's coefficient lets its derivative remove it."""
        number, cell = self.number, self.sample
        parts = _coefficients(number)
        factors: list[Number] = [cell.number(x.denominator) for x in parts]
        divisors = [x.numerator for x in parts[isinstance(number, LogSum) :]]
        if isinstance(number, RationalFunction):
            degrees, divisors = number.numerator.degrees(), []
            for place in (k for k in (*cell.exponents, *cell.roots) if degrees[k]):
                divisors += [cell.ring.gens()[place], number.numerator.derivative(place)]
        with suppress(*_FAILURES):
            factors += (cell.number(x.denominator) / cell.number(x.numerator) for x in parts[1:])
            factors += (1 / cell.number(x) for x in divisors)
        found: dict[str, Number] = {"1": ONE}
        for factor in (x for x in factors if not isinstance(as_constant(x), fmpq)):
            assert isinstance(factor, RationalFunction)
            factor = factor / factor.numerator.leading_coefficient()
            if (signs := self.points.signs(tree_of(factor))) in ({1}, {-1}):
                found.setdefault(str(factor), factor if signs == {1} else -factor)
        return list(found.values())

    def _moves(self) -> Iterator[_Move]:
        cell, names = self.cell, self.positive.names()
        given = [k for k, name in enumerate(cell.given) if name in names]
        yield from map(_Move, given)
        yield from (_Move(k) for k in self._varying if self._text(k) in self.positive.text)
        yield from (_Move(j, k) for j, k in combinations(given, 2))

    @cached_property
    def _varying(self) -> list[int]:
        """The places of the roots and the exponentials that are no constants."""
        adjoined = range(len(self.cell.given), self.cell.next_place)
        return [k for k in adjoined if parse(self._text(k)).names()]

    def _text(self, place: int) -> str:
        return self.cell.text(self.cell.ring.gens()[place])

    def _function(self, number: Number, move: _Move) -> Expr:
        text, name = _continuous_text(number), self._text(move.place)
        if move.place >= len(self.cell.given):
            return parse(text.replace(name, self.unknown))
        texts = {name: self.unknown}
        if move.partner is not None:
            other = self._text(move.partner)
            texts[other] = f"{other} + {name} - {self.unknown}"
        return parse(filled(text, texts))

    def _paths(self, number: Number, move: _Move) -> Iterator[tuple[Expr, Expr, Expr]]:
        """A function of the unknown, with the start and the end of its way."""
        function, end = self._function(number, move), parse(self._text(move.place))
        if self.unknown not in function.names():
            return
        yield from ((function, anchor, end) for anchor in self._anchors(function, move))
        if move.partner is None and self.points.signs(end) in ({1}, {-1}):
            with suppress(*_FAILURES):  # from infinity, in the reciprocal
                far = evaluate(
                    function, {**self.values, self.unknown: 1 / evaluate(end, self.values)}
                )
                yield self._function(far, move), parse("0"), parse(f"1/{end.text}")

    def _anchors(self, function: Expr, move: _Move) -> list[Expr]:
        variable = self.sample.number(self.cell.ring.gens()[move.place])
        polynomials = [f for f, _ in self.cell.facts.values()]
        with suppress(*_FAILURES):
            for _ in range(3):
                polynomials += _factors_of(
                    evaluate(function, {**self.values, self.unknown: variable})
                )
                function = differentiated(function, self.unknown)

        def along(f: Polynomial) -> Polynomial:
            slope = f.derivative(move.place)
            return slope if move.partner is None else slope - f.derivative(move.partner)

        anchors = {"0", "1"} if move.partner is None else set()
        for f in polynomials:
            is_algebraic = move.place >= len(self.cell.given) or not any(
                f.degrees()[k] for k in self._varying
            )
            if is_algebraic and not (slope := along(f)).is_zero() and along(slope).is_zero():
                anchors.add(str(variable - RationalFunction(f, slope, self.sample)))
        return list(map(parse, sorted(anchors, key=lambda text: (len(text), text))))

    def _tested(self, argument: Monotone, is_strict: bool) -> Monotone | None:
        function, unknown = argument.function, self.unknown
        slope, starts, slopes = differentiated(function, unknown), set(), set()
        for place in self.points.places:
            a, b = value(argument.start, place), value(argument.end, place)
            starts.add(sign(value(function, {**place, unknown: a})))
            for share in _SHARES if sign(b - a) else ():
                at: dict[str, fmpq | arb] = {**place, unknown: (a + share * (b - a)).mid()}
                slopes.add(sign((b - a) * value(slope, at) + 0 * value(function, at)))
            if not starts | slopes <= {0, 1}:
                return None
        if not is_strict:
            return argument
        strict = "start" if starts == {1} else "slope" if slopes == {1} else None
        way = evaluate(argument.end, self.values) - evaluate(argument.start, self.values)
        if strict == "slope" and any(k in str(way) for k in map(self._text, self._varying)):
            return None  # that the two ends differ would be as hard to show as the claim
        return replace(argument, strict=strict) if strict else None

    def _effort(self, argument: Monotone) -> tuple[int, int]:
        """What is left to show: logarithms and exponentials first, and then mere length."""
        function, unknown, left = argument.function, self.unknown, list[Number]()
        for formula, at in (
            (differentiated(function, unknown), argument.end),
            (function, argument.start),
        ):
            try:
                left.append(evaluate(formula, {**self.values, unknown: evaluate(at, self.values)}))
            except _FAILURES:
                left.append(self.number)
        return sum(map(_depth, left)), sum(len(str(x)) for x in left)


def _outwards(name: str, place: Place) -> Place:
    return place | {name: 4 * place[name]} if abs(place[name]) < _FARTHEST else place


def _coefficients(number: Number) -> list[RationalFunction]:
    """The part without logarithms comes first."""
    parts = (
        [number.rest, *(c for _, c in number.terms.values())]
        if isinstance(number, LogSum)
        else [number]
    )
    cell = number.cell if isinstance(number, LogSum | RationalFunction) else None
    unit = cell.number(cell.ring.constant(1)) if cell else ONE
    return [y for x in parts if isinstance(y := unit * x, RationalFunction)]


def _factors_of(number: Number) -> list[Polynomial]:
    parts = _coefficients(number)
    if isinstance(number, LogSum):
        parts += (f for f, _ in number.terms.values())
        with suppress(*_FAILURES):
            parts += _coefficients(LogSum(0 * number.rest, number.terms).without_logarithms())
    return [f for x in parts for side in (x.numerator, x.denominator) for f, _ in side.factor()[1]]


def _depth(number: Number) -> int:
    """About how many more derivatives it takes to leave a rational function."""
    if isinstance(number, LogSum):
        pairs = zip(number.terms.values(), _coefficients(number)[1:], strict=True)
        varying = (c for (f, _), c in pairs if not f.numerator.is_constant())
        degrees = [c.numerator.total_degree() + 2 * c.denominator.total_degree() for c in varying]
        return 2 * (1 + max(degrees)) if degrees else 1
    if not isinstance(number, RationalFunction):
        return 0
    cell, depth = number.cell, 0
    for factor, _ in number.numerator.factor()[1]:
        powers = factor.degrees()
        if len(factor) > 1 and any(powers[place] for place in cell.exponents):
            depth = max(depth, 1 + sum(powers[: len(cell.given)]) + len(factor) // 3)
    return depth


def _continuous_text(number: Number) -> str:
    """With entr for each x log(x), so that it has a value where x is 0."""
    if not isinstance(number, LogSum):
        return str(number)
    terms = [f"({number.rest})"]
    for (f, c), whole in zip(number.terms.values(), _coefficients(number)[1:], strict=True):
        is_entropy = not f.numerator.is_constant() and (whole.numerator % f.numerator).is_zero()
        share = (
            RationalFunction(whole.numerator // f.numerator, whole.denominator, f.cell)
            if is_entropy
            else c
        )
        terms.append(f"({-share})*entr({f})" if is_entropy else f"({c})*log({f})")
    return " + ".join(terms)
