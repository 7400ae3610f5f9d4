"""Rational points of a cell, at which formulas are evaluated to guide the search."""

import random
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import reduce
from math import prod

from flint import arb, fmpq

from verifier.kernel import Cell, Expr, Polynomial, parse, time_left, working_precision

from ..linear import simplest_between

Place = dict[str, fmpq]
_PRECISION = 320
_STEPS, _KEPT = 160, 24
_SCALES = [fmpq(1, 300), fmpq(1, 20), fmpq(1, 4), fmpq(1, 2), fmpq(1), fmpq(3), fmpq(12)]
_NEGLIGIBLE = arb(2) ** -250
_FUNCTIONS: dict[str, Callable[..., arb]] = {
    "negative": lambda x: -x,
    "inverse": lambda x: 1 / x,
    "exp": arb.exp,
    "log": arb.log,
    "sqrt": lambda x: arb(0) if abs(x) < _NEGLIGIBLE else x.sqrt(),
    "entr": lambda x: arb(0) if abs(x) < _NEGLIGIBLE else -x * x.log(),
    "rel_entr": lambda x, y: x * (x / y).log(),
    "quad_over_lin": lambda x, y: x * x / y,
    "abs": abs,
}
_FOLDS: dict[str, Callable[[list[arb]], arb]] = {
    "sum": lambda xs: sum(xs, arb(0)),
    "product": lambda xs: prod(xs, start=arb(1)),
    "logsumexp": lambda xs: sum(map(arb.exp, xs), arb(0)).log(),
    "norm2": lambda xs: sum((x * x for x in xs), arb(0)).sqrt(),
    "max": lambda xs: reduce(arb.max, xs),
    "min": lambda xs: reduce(arb.min, xs),
}


def value(formula: Expr, place: Mapping[str, fmpq | arb]) -> arb:
    """Not finite where it has none."""
    with working_precision(_PRECISION):
        return _value(formula, place)


def _value(formula: Expr, place: Mapping[str, fmpq | arb]) -> arb:
    if formula.op in ("number", "name"):
        return arb(formula.value if formula.op == "number" else place[formula.token])
    args = [_value(arg, place) for arg in formula.args]
    if formula.op == "power":
        return prod(args * int(formula.value), start=arb(1))
    if formula.op in _FOLDS:
        return _FOLDS[formula.op](args)
    return _FUNCTIONS[formula.op](*args) if formula.op in _FUNCTIONS else arb.nan()


def sign(x: arb) -> int | None:
    """0 where it cannot be told from 0."""
    return (x > 0) - (x < 0) if x.is_finite() else None


def simple(x: arb, error: fmpq) -> fmpq:
    middle = x.mid().fmpq()
    return simplest_between(middle - error, middle + error)


class Points:
    """A seeded walk from a first guess. Unlike z3's points, these know what exp is."""

    def __init__(self, cell: Cell, start: Place):
        self.cell, self.random = cell, random.Random(0)
        self.facts = [(parse(cell.text(f)), signs) for f, signs in cell.facts.values()]
        self.equations = list(_solved_equations(cell))
        found, last = list[Place](), start
        for step in range(_STEPS if cell.given else 1):
            time_left()
            place = self.placed(self.moved(last, self.random.choice(_SCALES)) if step else start)
            if place is not None:
                found.append(last := place)
        self.places = found[:: len(found) // _KEPT + 1]

    def moved(self, place: Place, scale: fmpq) -> Place:
        names = self.random.sample(self.cell.given, self.random.randint(1, len(self.cell.given)))
        return place | {x: place[x] + scale * self.random.randint(-64, 64) / 64 for x in names}

    def placed(self, place: Place) -> Place | None:
        """With the cell's linear equations met, if it is then in the cell."""
        for name, polynomial, slope in self.equations:
            entries = [place.get(x, fmpq(0)) for x in self.cell.names]
            if rate := slope(*entries):
                place = place | {name: place[name] - polynomial(*entries) / rate}
        is_inside = all(sign(value(fact, place)) in signs for fact, signs in self.facts)
        return place if is_inside else None

    def signs(self, formula: Expr) -> set[int | None]:
        return {sign(value(formula, place)) for place in self.places}

    def lowest(self, measure: Expr, moves: Sequence[Callable[[Place], Place]]) -> Place:
        """Where a descent ends. It takes these moves, and ever shorter random ones."""

        def height(place: Place) -> arb:
            return x.mid() if (x := value(measure, place)).is_finite() else arb.pos_inf()

        place, scale = min(self.places, key=height), fmpq(1, 4)
        least = height(place)
        for _ in range(60 if self.cell.given else 0):
            if not least >= 0:
                break
            before, trials = least, [*moves, *[lambda x, s=scale: self.moved(x, s)] * 8]
            for move in trials:
                time_left()
                if (other := self.placed(move(place))) and (found := height(other)) < least:
                    place, least = other, found
            scale /= 1 if least < before * (1 - arb(scale) ** 2) else 2
        return place


def _solved_equations(cell: Cell) -> Iterator[tuple[str, Polynomial, Polynomial]]:
    """Each with a parameter in which it is linear, and its slope in that."""
    taken, count = set[int](), len(cell.given)
    for polynomial, signs in cell.facts.values():
        degrees = polynomial.degrees()
        free = [k for k in range(count) if degrees[k] == 1 and k not in taken]
        if signs == {0} and free and not any(degrees[count:]):
            taken.add(free[-1])
            yield cell.given[free[-1]], polynomial, polynomial.derivative(free[-1])
