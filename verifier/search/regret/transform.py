"""A guess at psi, the least surrogate regret at which the target's regret is at least t.

Where the two optima have closed forms, the probabilities are cut into cells. The least regret is
looked for along the segments between the vertices of each. Nothing here is proved.
"""

import copy
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import combinations, pairwise
from typing import NamedTuple

import sympy
from flint import arb, fmpq

from verifier.inputs.algebra import from_sympy, symbol, tidy, to_sympy
from verifier.inputs.trees import tree_of
from verifier.kernel import (
    EVERYWHERE,
    ONE,
    REGION,
    ZERO,
    All,
    Cases,
    Cell,
    EmptyCellProof,
    Expr,
    FormalStatement,
    InputError,
    Point,
    RegretSetting,
    Uncertain,
    dot,
    evaluate,
    for_each_prediction,
    parse,
    parse_proposition,
    rank,
    rational,
    signs_of,
    time_left,
)

from ..analysis.cover import AnalyticCover, points_of
from ..analysis.points import sign, value
from ..budget import OutOfBudget
from ..cells.smt import Decider
from ..linear import rationals, solve_any
from ..ranges.goals import Goal
from ..ranges.proposals import propose

T = "t"
_TINY = fmpq(1, 10**40)


class Path(NamedTuple):
    """For t from `low` to `high`, these probabilities give a target regret of at least t."""

    prediction: int
    low: fmpq
    high: fmpq
    probabilities: dict[str, Expr]
    surrogate: Expr  # in the probabilities, and inside the cell
    inner: Point  # a point of the cell
    facts: Sequence[tuple[Expr, frozenset[int]]]

    def at(self, t: fmpq) -> dict[str, fmpq]:
        return {name: rational(evaluate(x, {T: t})) for name, x in self.probabilities.items()}

    def height(self, t: fmpq) -> arb:
        """Infinite if the path is not in its cell there."""
        place = {k: x + _TINY * (self.inner[k] - x) for k, x in self.at(t).items()}
        is_inside = all(sign(value(fact, place)) in signs for fact, signs in self.facts)
        return value(self.surrogate, place).mid() if is_inside else arb.pos_inf()

    def formula(self) -> Expr:
        """In t. A probability of 0 takes its logarithm with it."""
        values = {name: to_sympy(x) for name, x in self.probabilities.items()}
        terms = sympy.Add.make_args(to_sympy(self.surrogate))
        filled_in = (
            sympy.expand_mul(x.xreplace({symbol(k): y for k, y in values.items()})) for x in terms
        )
        return from_sympy(_tidied(sympy.Add(*(x for x in filled_in if x is not sympy.nan))))


class Part(NamedTuple):
    low: fmpq
    high: fmpq
    path: Path
    formula: Expr


def paths_of(regret: RegretSetting) -> list[Path]:
    trivial = FormalStatement(All(), parse_proposition("0*target == 0"), regret=regret)
    paths, decider = list[Path](), Decider()
    for j, part in enumerate(for_each_prediction(trivial)):
        cover = _Discovery(part, decider, partial(propose, Goal(part)))
        cover.build(until_a_gap=True)
        for gap in cover.gaps:
            raise OutOfBudget(gap.reason)
        for cell, truth in zip(cover.inside, cover.truths, strict=True):
            least, own = (truth.known.get(f"{name}.optimum") for name in (EVERYWHERE, REGION))
            if not isinstance(least, fmpq | Uncertain):
                raise InputError("the expected loss is not bounded below, so no regret is finite")
            if isinstance(own, fmpq | Uncertain):
                inner = _inner_point(cell, decider)
                paths += _paths(regret, j, cell, tree_of(own - least), inner) if inner else ()
    return paths


class _Discovery(AnalyticCover):
    """It finds the closed forms, and shows nothing of them."""

    def trees_for(self, obligations: Sequence[FormalStatement], cell: Cell) -> list[Cases]:
        return []

    def quick_certificate(self, cell: Cell) -> EmptyCellProof | None:
        return EmptyCellProof([])


def _inner_point(cell: Cell, decider: Decider) -> Point | None:
    """None for a cell without an interior, whose points are all limits of others."""
    if any(signs == {0} for _, signs in cell.facts.values()):
        return None
    opened = copy.copy(cell)
    opened.facts = {k: (f, signs - {0}) for k, (f, signs) in cell.facts.items()}
    return next(iter(points_of(opened, decider).places), None) if decider.sample(opened) else None


def _paths(
    regret: RegretSetting, j: int, cell: Cell, surrogate: Expr, inner: Point
) -> Iterator[Path]:
    target = parse(regret.target(j))
    facts = [(parse(cell.text(f)), signs | {0}) for f, signs in cell.facts.values()]
    vertices = [(rational(evaluate(target, v)), v) for v in _vertices(cell)]
    path = partial(Path, j, surrogate=surrogate, inner=inner, facts=facts)
    for height, vertex in (pair for pair in vertices if pair[0] > 0):
        yield path(ZERO, height, {name: tree_of(x) for name, x in vertex.items()})
    for (low, a), (high, b) in combinations(sorted(vertices, key=lambda pair: pair[0]), 2):
        if low < high:
            rates = {name: (b[name] - a[name]) / (high - low) for name in cell.given}
            yield path(
                low, high, {k: parse(f"{a[k] - low * x} + ({x})*{T}") for k, x in rates.items()}
            )


def _vertices(cell: Cell) -> Iterator[dict[str, fmpq]]:
    """Of the polytope that its linear facts describe."""
    count, origin = len(cell.given), [ZERO] * len(cell.names)
    facts = [
        ([f.derivative(k)(*origin) for k in range(count)], f(*origin), signs | {0})
        for f, signs in cell.facts.values()
        if f.total_degree() == 1 and not any(f.degrees()[count:])
    ]
    seen = set[tuple[fmpq, ...]]()
    for chosen in combinations(facts, count):
        time_left()
        rows = [row for row, _, _ in chosen]
        if rank(rows, count) == count:
            point = tuple(rationals(solve_any(rows, [-b for _, b, _ in chosen], count) or ()))
            if point not in seen and all(signs_of(dot(a, point) + b) <= s for a, b, s in facts):
                seen.add(point)
                yield dict(zip(cell.given, point, strict=True))


def lowest(paths: Sequence[Path], t: fmpq) -> Path:
    """Just below t. Raises OutOfBudget if none reaches that far."""
    before = t * (1 - fmpq(1, 10**12))
    heights = [(x.height(before), k) for k, x in enumerate(paths) if x.low < t <= x.high]
    heights = [(height, k) for height, k in heights if height.is_finite()]
    if not heights:
        raise OutOfBudget("no prediction that can be made has so large a regret")
    least = min(height for height, _ in heights)
    return next(paths[k] for height, k in heights if height - least < arb(10) ** -30)


def envelope(paths: Sequence[Path]) -> list[Part]:
    """An interval is cut further where the lowest paths near its two ends cross."""
    pending, parts = (
        list(pairwise(sorted({ZERO, *(x.high for x in paths), *(x.low for x in paths)}))),
        list[Part](),
    )
    while pending:
        time_left()
        low, high = pending.pop(0)
        first, last = (lowest(paths, low + share * (high - low)) for share in (ONE / 10**6, ONE))
        formula = last.formula()
        if (cut := _crossing(first.formula(), formula, low, high)) is not None:
            pending[:0] = [(low, cut), (cut, high)]
        else:
            parts.append(Part(low, high, last, formula))
    return parts


def _crossing(a: Expr, b: Expr, low: fmpq, high: fmpq) -> fmpq | None:
    difference = sympy.together(to_sympy(a) - to_sympy(b))
    if difference == 0 or not difference.is_rational_function(symbol(T)):
        return None
    roots = (x for x in sympy.roots(sympy.numer(difference), symbol(T)) if x.is_Rational)
    return next((x for r in roots if low < (x := fmpq(int(r.p), int(r.q))) < high), None)


def _tidied(formula: sympy.Expr) -> sympy.Expr:
    """With whole numbers inside each logarithm, and each logarithm once."""
    logarithms = {x: _expanded(x.args[0]) for x in formula.atoms(sympy.log)}
    expanded = sympy.expand_mul(formula.xreplace(logarithms))
    if not logarithms:
        return tidy(sympy.simplify(expanded))
    return sympy.collect(expanded, list(expanded.atoms(sympy.log)), sympy.factor)


def _expanded(argument: sympy.Expr) -> sympy.Expr:
    content, rest = argument.as_content_primitive()
    return sympy.log(content.p) - sympy.log(content.q) + sympy.log(rest)
