"""Searching the polyhedron of minimizers for a second point, and for the best and worst error."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from flint import fmpq

from verifier.kernel import (
    ONE,
    ZERO,
    Branches,
    Number,
    OptimalSetProof,
    Polyhedron,
    Split,
    Vector,
    dot,
    moved,
    null_space,
    total,
)
from verifier.search.linear import combination

from ..linear import outweighing
from .feasibility import Feasibility, solve_inequalities

_DEEPEST = 150
_ROWS_EACH = 20  # for each direction, past which most inequalities are only checked
_WORK = 300_000  # the default budget is this many matrix entries, over all branches


class _Inequality(NamedTuple):
    """slack + rates . t >= 0. `side` is +1 for the lower bound of `row`, and -1 for the upper."""

    row: int
    side: int
    rates: Vector
    slack: Number
    strict: bool = False


def optimal_set_proof(polyhedron: Polyhedron, budget: int | None = None) -> OptimalSetProof[Number]:
    """The budget counts linear programs for each error."""
    if polyhedron.is_rigid:
        return OptimalSetProof()
    movers = (j for j, rates in enumerate(polyhedron.rates) if any(rate != 0 for rate in rates))
    moving = list(_alike(movers, lambda j: (_motion(polyhedron, j), polyhedron.bounds[j])))
    twins = _alike(sorted(polyhedron.open_events()), lambda j: (_motion(polyhedron, j),))
    inequalities = _inequalities(polyhedron, moving, {})
    second, pinning = _second_point(polyhedron, inequalities)
    if second is None:
        return OptimalSetProof(pinned=pinning)
    if budget is None:
        entries = (len(inequalities) + 1) * (len(polyhedron.directions) + 1)
        budget = min(2000, max(4, _WORK // entries))
    trees, witnesses = [], [second]
    for wanted in (False, True) if polyhedron.program.events else ():
        search = _Branching(polyhedron, moving, twins, wanted, budget)
        trees.append(search.explore({}, [ZERO] * len(second), 0))
        if search.witness and any(t != 0 for t in search.witness):
            witnesses.append(search.witness)
    width = len(polyhedron.point)
    offsets = (combination(t, polyhedron.directions, width) for t in witnesses)
    others = (_within_the_cones(polyhedron, offset) for offset in offsets)
    return OptimalSetProof(list(filter(None, others)), None, *trees)


def _within_the_cones(polyhedron: Polyhedron, offset: Vector) -> Vector | None:
    """The polyhedron knows nothing of curved cones, so the step may have to be shorter."""
    program = polyhedron.program
    points = (moved(polyhedron.point, offset, fmpq(1, 2**k)) for k in range(60))
    return next((v for v in points if program.is_polyhedral or program.broken_row(v) is None), None)


def _motion(polyhedron: Polyhedron, j: int) -> tuple[Number, ...]:
    """A row's level, and its rate along each free direction."""
    return polyhedron.levels[j], *polyhedron.rates[j]


def _alike(
    rows: Iterable[int], key: Callable[[int], Iterable[Iterable[object]]]
) -> dict[int, list[int]]:
    """Repeated rows, each group under its first, so that the search treats them as one."""
    groups: dict[str, list[int]] = {}
    for j in rows:
        groups.setdefault(str([list(map(str, part)) for part in key(j)]), []).append(j)
    return {group[0]: group for group in groups.values()}


def _inequalities(
    polyhedron: Polyhedron, moving: list[int], errs: dict[int, bool]
) -> list[_Inequality]:
    found = []
    for j in moving:
        for side, bound in zip((1, -1), polyhedron.bounds[j], strict=True):
            decided = errs.get(j) == (side < 0)
            if (limit := ZERO if decided else bound) is not None:
                slack = side * (polyhedron.levels[j] - limit)
                rates = [side * rate for rate in polyhedron.rates[j]]
                found.append(_Inequality(j, side, rates, slack, decided and side > 0))
    return found


def _net_weights(
    inequalities: list[_Inequality], multipliers: dict[int, Number]
) -> dict[int, Number]:
    weights: dict[int, Number] = {}
    for k, inequality in enumerate(inequalities):
        signed = inequality.side * multipliers.get(k, ZERO)
        weights[inequality.row] = weights.get(inequality.row, ZERO) + signed
    return {j: weight for j, weight in weights.items() if weight != 0}


def _second_point(
    polyhedron: Polyhedron, inequalities: list[_Inequality]
) -> tuple[Vector | None, dict[int, Number]]:
    """A point that differs visibly, or weights that show the tight rows to pin the first."""
    dimension, tight = len(polyhedron.directions), [i for i in inequalities if i.slack == 0]
    leaving: Vector = [
        ZERO
    ] * dimension  # a direction that leaves every row that is no longer tight
    while True:
        rates = [inequality.rates for inequality in tight]
        direction = next(filter(polyhedron.is_seen, null_space(rates, dimension)), None)
        if direction is None:
            summed = combination([ONE] * len(rates), rates, dimension)
            bounds = [ZERO] * len(rates) + [ONE]
            direction, farkas = solve_inequalities([*rates, summed], bounds, dimension)
            if direction is None:
                shared = {k: farkas.get(k, ZERO) + farkas[len(rates)] for k in range(len(rates))}
                return None, _net_weights(tight, shared)
        leaving = outweighing(leaving, direction, [i.rates for i in inequalities if i.slack == 0])
        if polyhedron.is_seen(leaving):
            break
        tight = [inequality for inequality in tight if dot(inequality.rates, leaving) == 0]
    approaches = [(i.slack, -dot(i.rates, leaving)) for i in inequalities]
    step = min((slack / speed for slack, speed in approaches if speed > 0), default=ONE)
    return [step * x for x in leaving], {}


@dataclass
class _Branching:
    """Branch and bound for the most mass whose being an error is `wanted`."""

    polyhedron: Polyhedron
    moving: list[int]
    twins: dict[int, list[int]]
    wanted: bool
    budget: int
    record: Number | None = None
    witness: Vector | None = None
    needed: set[int] = field(default_factory=set)  # the rows that have bounded some branch

    def explore(self, errs: dict[int, bool], t: Vector, depth: int) -> Branches[Number]:
        """The tree below a branch, of which t is a point."""
        masses = self._masses
        against = [i for i in self.twins if self._errs_at(i, t) != self.wanted]
        lost = self._lost(against)
        if self.record is None or lost < self.record:
            self.record, self.witness = lost, t
        splits = []
        for atom in sorted((i for i in against if i not in errs), key=lambda i: -masses[i]):
            conceded = self._lost([i for i, side in errs.items() if side != self.wanted])
            if conceded >= self.record or self.budget <= 0 or depth >= _DEEPEST:
                break
            other = self._branch({**errs, atom: self.wanted}, depth + 1)
            if other.empty is None:
                other = Branches([*self._following(atom, self.wanted), *other.splits])
            splits.append(Split(atom, not self.wanted, other))
            splits += self._following(atom, not self.wanted)
            errs = {**errs, atom: not self.wanted}
        return Branches(splits)

    def _lost(self, against: list[int]) -> Number:
        """The error, or minus it for the worst, if just these rows are not as wanted."""
        erring = self.twins.keys() - set(against) if self.wanted else against
        error = self.polyhedron.program.error_of(j for i in erring for j in self.twins[i])
        return -error if self.wanted else error

    @cached_property
    def _masses(self) -> dict[int, Number]:
        masses = self.polyhedron.program.weights
        return {i: total(masses[j] for j in group) for i, group in self.twins.items()}

    def _following(self, atom: int, errs: bool) -> list[Split[Number]]:
        """A twin cannot be on the other side, since its margin is the same."""
        weight = -ONE if errs else ONE
        return [
            Split(twin, errs, Branches(empty={atom: weight, twin: -weight}))
            for twin in self.twins[atom][1:]
        ]

    def _errs_at(self, i: int, t: Vector) -> bool:
        return self.polyhedron.levels[i] + dot(self.polyhedron.rates[i], t) <= 0

    def _branch(self, errs: dict[int, bool], depth: int) -> Branches[Number]:
        """With t scaled by s >= 1, a strict inequality becomes one with a slack of 1."""
        self.budget -= 1
        dimension = len(self.polyhedron.directions)
        inequalities = _inequalities(self.polyhedron, self.moving, errs)
        rows = [[*i.rates, i.slack] for i in inequalities] + [[ZERO] * dimension + [ONE]]
        bounds = [ONE if i.strict else ZERO for i in inequalities] + [ONE]
        point, farkas = self._solved(inequalities, rows, bounds)
        if point is None:
            return Branches(empty=_net_weights(inequalities, farkas))
        return self.explore(errs, [x / point[-1] for x in point[:-1]], depth)

    def _solved(
        self, inequalities: list[_Inequality], rows: Sequence[Vector], bounds: Vector
    ) -> Feasibility:
        """Few of many rows matter, so a row is taken in only once some point has broken it."""
        width, last = len(rows[0]), len(inequalities)
        if last <= _ROWS_EACH * width:
            return solve_inequalities(rows, bounds, width)
        while True:
            kept = [*(k for k, x in enumerate(inequalities) if x.row in self.needed), last]
            own = [rows[k] for k in kept], [bounds[k] for k in kept]
            point, farkas = solve_inequalities(*own, width)
            if point is None:
                return Feasibility(None, {kept[k]: x for k, x in farkas.items()})
            misses = ((dot(row, point) - bounds[k], k) for k, row in enumerate(rows))
            if not (broken := sorted(pair for pair in misses if pair[0] < 0)):
                return Feasibility(point, {})
            self.needed.update(inequalities[k].row for _, k in broken[:width])
