"""Replaying a point near the minimizer of a smooth loss."""

from collections.abc import Sequence
from functools import cached_property, reduce

from flint import fmpq

from verifier.kernel import (
    Curvature,
    Findings,
    Gap,
    Newton,
    Number,
    Vector,
    between,
    check_solution,
    ends,
    rational,
    total,
)

from .basins import Dual, TermBounds, dual_near
from .layouts import Cost, Layout
from .leaf import Leaf
from .polyhedra import Facts, Span, opposite, unit
from .script import SETTLED
from .terms import NotCovered, listed, number, optional, vector

_DIGITS = (8, 16, 32, 64, 128, 256)


class _Strict:
    """What holds because the objective is convex, and strictly so in some rows."""

    def __init__(self, layout: Layout, leaf: Leaf):
        self.layout, self.program, self.script = layout, layout.program, leaf.script
        self.script.libraries.add("Numerics")

    def unique(self, is_unique: bool) -> str:
        if not is_unique:
            raise NotCovered("a smooth problem has many minimizers")
        return self._unique

    @cached_property
    def _bends(self) -> str:
        parts = []
        for cost in self.layout.costs:
            strict = cost.loss.strictly_convex
            facts = [str(bool(strict)).lower(), cost.argument, cost.loss.convex, strict or "I"]
            lemma = f"{cost.lemma.removeprefix('under_')}_bends {self.program.width}"
            parts.append(self.script.have("Bends", lemma, *facts, SETTLED))
        return reduce(lambda a, b: f"(bends_plus {a} {b})", parts)

    @cached_property
    def _unique(self) -> str:
        program = self.program
        pinned = [i for cost in self.layout.costs if cost.loss.strictly_convex for i in cost.rows]
        rows = ((k, i) for k, i in enumerate(pinned) if i is not None)
        span = Span(
            ((k, [program.weights[i] * x for x in program.rows.row(i)]) for k, i in rows),
            program.width,
        )
        sums = []
        for j in range(program.width):
            if (weights := span.multiples(unit(j, program.width))) is None:
                raise NotCovered("its loss is not strictly convex by its form")
            both = (
                listed(f"By {k} {number(x)}" for k, x in side.items())
                for side in (weights, opposite(weights))
            )
            sums.append(f"({', '.join(both)})")
        return self.script.have("Unique", "strictness", self._bends, listed(sums), SETTLED)


class Balanced(_Strict):
    """The atoms balance, so the minimizer is exactly 0."""

    def __init__(self, layout: Layout, found: Findings, bits: int, leaf: Leaf):
        super().__init__(layout, leaf)
        (cost,), self.found, self.bits = layout.costs, found, bits
        about = (cost.loss.convex, str(self.program.width), cost.argument)
        self.zero = self.script.have("Minimizer", "zero_margins", *about, SETTLED)
        self.state = f"(ex_intro _ _ {self.zero} : has_minimizer {layout.problem})"

    def minimizer(self) -> tuple[list[str], str]:
        return ["0"] * self.program.width, self.zero

    def optimum(self) -> str:
        assert self.found.optimum is not None
        bounds = map(number, ends(self.found.optimum))
        return self.script.have(
            "Optimum", "optimum_at", self.zero, *bounds, _numerically(self.bits)
        )

    def entry(self, j: int) -> str:
        return f"(entry_of_the_only {self._only} {j})"

    def all_err(self, from_above: bool) -> str:
        side = str(from_above).lower()
        return self.script.have(
            "Errors", "all_by_the_only", self._only, self.layout.sample, "1", SETTLED, side
        )

    def one_errs(self, from_above: bool) -> str:
        return f"(one_of_all {self.state} {self.all_err(from_above)})"

    @property
    def _only(self) -> str:
        return f"(the_only_one {self.zero} {self._unique})"


class Enclosed(_Strict):
    """`wanted` are enclosures that those shown must lie in."""

    def __init__(self, layout: Layout, start: Sequence[fmpq], wanted: Findings, leaf: Leaf):
        super().__init__(layout, leaf)
        reason = "its minimizer lies at a kink, or where the loss has no curvature"
        for digits in _DIGITS:
            if dual := dual_near(self.program, start, fmpq(1, 2 ** (digits * 10 // 3))):
                if self._meets(dual, wanted):
                    break
                reason = "it states more digits than the replay can reach"
        else:
            raise NotCovered(reason)
        problem, gap = layout.problem, number(dual.gap)
        parts = (
            self._under(cost, f"(n := {self.program.width}) (cs := []) (gap := {gap})")
            for cost in layout.costs
        )
        minorant = reduce(lambda a, b: f"(under_plus {a} {b})", parts)
        lowers, value = f"(without_constraints {problem})", number(dual.value)
        self.bound = self.script.have("Bound", "from_minorant", lowers, minorant, value, SETTLED)
        about = f"{problem} {vector(dual.point)}"
        statement = f"feasible {about} /\\ objective {about} <= {value} + {gap}"
        self.reaches = self.script.show("Reaches", statement, f"numerically {dual.bits}%positive")
        self.confined = self.script.have("Confined", "confinement", self.bound, "_", self.reaches)

    @cached_property
    def state(self) -> str:
        radius = max(
            abs(end)
            for j in range(self.program.width)
            for end in self._ends(unit(j, self.program.width))
        )
        sums = (
            f"({', '.join(self._sums(unit(j, self.program.width)))})"
            for j in range(self.program.width)
        )
        about = [self.bound, self._bends, "_", self.reaches, str(radius.ceil()), listed(sums)]
        exists = self.script.have("Exists", "curvature", *about, SETTLED)
        return f"({exists} : has_minimizer {self.layout.problem})"

    def minimizer(self) -> None:
        return None

    def optimum(self) -> str:
        return f"(proj1 {self.confined})"

    def entry(self, j: int) -> str:
        row = unit(j, self.program.width)
        about = [str(j), *self._sums(row), *map(number, self._ends(row))]
        return self.script.have("Entry", f"entry_between (proj2 {self.confined})", *about, SETTLED)

    def all_err(self, from_above: bool) -> str:
        sides = ("Open" if i is None else self._side(i) for i in self.layout.events)
        about = [
            self.layout.sample,
            str(from_above).lower(),
            number(ends(self._error())[from_above]),
        ]
        lemma = f"all_by_branches (proj2 {self.confined})"
        return self.script.have("Errors", lemma, *about, f"(Count {listed(sides)})", SETTLED)

    def one_errs(self, from_above: bool) -> str:
        return f"(one_of_all {self.state} {self.all_err(from_above)})"

    def _meets(self, dual: Dual, wanted: Findings) -> bool:
        self.dual, self.facts = dual, Facts(self.program.rows)
        for i, basin in sorted(dual.basins.items()):
            if basin.spare is not None:
                self.facts.add(i, basin.centre - basin.far, basin.centre + basin.far)
        entries = (
            between(*self._ends(unit(j, self.program.width))) for j in range(self.program.width)
        )
        shown = [between(dual.value, dual.value + dual.gap), self._error(), self._error(), *entries]
        asked = [wanted.optimum, wanted.best_error, wanted.worst_error, *(wanted.minimizer or ())]
        pairs = ((ends(x), ends(y)) for x, y in zip(shown, asked, strict=False) if y is not None)
        return all(a <= low and high <= b for (low, high), (a, b) in pairs)

    def _under(self, cost: Cost, under: str) -> str:
        if cost.lemma == "under_penalty" and None in cost.rows:
            raise NotCovered("a penalty has the coefficient 0")
        texts = {i: _basin(self.dual.basins[i]) for i in cost.rows if i is not None}
        places = {text: k for k, text in enumerate(dict.fromkeys(texts.values()))}
        basins = f"({listed(places)} : list basin)"
        proof = self.script.have(
            "Supports", "by_basins", cost.loss.convex, basins, _numerically(self.dual.bits)
        )
        picks = listed(
            (str(len(places) if i is None else places[texts[i]]) for i in cost.rows), "N"
        )
        return self.script.have("Under", cost.lemma, under, proof, cost.argument, picks, SETTLED)

    def _ends(self, row: Vector) -> tuple[fmpq, fmpq]:
        weights = self.dual.span.multiples(row) or {}
        return rational(self.facts.least(weights)), -rational(self.facts.least(opposite(weights)))

    def _sums(self, row: Vector) -> list[str]:
        weights = self.dual.span.multiples(row) or {}
        return [self.facts.sum_of(weights), self.facts.sum_of(opposite(weights))]

    def _side(self, i: int) -> str:
        (low, high), (lower, upper) = self._ends(row := self.program.rows.row(i)), self._sums(row)
        return f"Right {lower}" if low > 0 else f"Wrong {upper}" if high <= 0 else "Open"

    def _error(self) -> Number:
        ranges = [
            (self.program.weights[i], self._ends(self.program.rows.row(i)))
            for i in self.program.events
        ]
        return between(*(total(p for p, bounds in ranges if bounds[k] <= 0) for k in (1, 0)))


def smooth(layout: Layout, proof: Curvature | Newton | Gap, leaf: Leaf) -> Balanced | Enclosed:
    program = layout.program
    if program.constraints:
        raise NotCovered("it encloses the minimizer of a problem with constraints")
    numbers = [*program.weights, *(x for row in program.rows.rows() for x in row)]
    if not all(isinstance(x, fmpq) for x in numbers):
        raise NotCovered("it encloses the minimizer of a table that is not rational")
    found = check_solution(program, proof).findings
    if not isinstance(proof, Newton) and proof.flat:
        raise NotCovered("a smooth problem has many minimizers")
    if isinstance(proof, Curvature) and proof.zero:
        if len(program.parts) == len(layout.costs) == 1 and not any(
            program.rows.combine(program.weights)
        ):
            return Balanced(layout, found, 2 * proof.precision, leaf)
        raise NotCovered("a symmetry puts some of its margins at 0")
    return Enclosed(layout, proof.point, leaf.wanted(found), leaf)


def _basin(basin: TermBounds) -> str:
    return (
        f"Basin {' '.join(number(x) for x in basin[:-1] if x is not None)} {optional(basin.spare)}"
    )


def _numerically(bits: int) -> str:
    return f"ltac:(numerically {bits}%positive)"
