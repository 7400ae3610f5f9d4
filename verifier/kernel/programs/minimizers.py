"""Uniqueness, and the best and worst error, over the polyhedron of all minimizers."""

from bisect import bisect_right
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from typing import cast

from flint import fmpq

from verifier.kernel.arithmetic.matrices import Coordinates, SparseMatrix, Stack, moved, null_space
from verifier.kernel.arithmetic.numbers import ZERO, Number, Vector, between, dot
from verifier.kernel.arithmetic.sparse import Row, SparseSystem
from verifier.kernel.functions.pieces import Interval
from verifier.kernel.limits import timed, within
from verifier.kernel.refusals import Rejected, TooLarge, require

from .findings import Uniqueness
from .program import Program
from .proofs import Branches, OptimalSetProof


class Polyhedron:
    """The v at which the level of each row j of a program lies in bounds[j].

    Where the program has a quadratic form, v must also give it the gradient that `point` does.

    Within the equalities, `point` can move along `directions`, and rates[j] is how row j's level
    changes along each of them. Only the signs of `scaled_levels`, those at `point`, are used.
    """

    def __init__(
        self, program: Program, bounds: list[Interval], point: Vector, scaled_levels: Vector
    ):
        self.program, self.bounds = program, bounds
        self.point, self.scaled_levels = point, scaled_levels

    @cached_property
    def directions(self) -> list[Vector]:
        """The program remembers them, since the search and then the check both need them."""
        fixed = tuple(i for i, interval in enumerate(self.bounds) if _is_a_point(*interval))
        if fixed not in self.program.null_spaces:
            rows, held = self.program.rows, fixed
            if hessian := self.program.hessian:
                held += tuple(range(rows.height, rows.height + hessian.height))
                rows = Stack([*rows.parts, hessian], rows.width)
            self.program.null_spaces[fixed] = _free_directions(rows, held)
        return self.program.null_spaces[fixed]

    @cached_property
    def rates(self) -> list[Vector]:
        return list(zip(*map(self.program.rows.times, self.directions), strict=True))

    def is_seen(self, steps: Vector) -> bool:
        """Whether these steps along the directions move a variable that is not auxiliary."""
        columns = ([d[j] for d in self.directions] for j in range(self.program.visible))
        return any(dot(steps, column) != 0 for column in columns)

    @property
    def is_rigid(self) -> bool:
        """Whether the equalities alone fix every such variable."""
        return not any(x != 0 for d in self.directions for x in d[: self.program.visible])

    @cached_property
    def levels(self) -> Vector:
        return self.program.rows.times(self.point)

    def open_events(self) -> set[int]:
        """Rows that are free to cross zero, unless another row of their event always errs."""
        program = self.program
        straddling = (i for i in program.events if _straddles_zero(*self.bounds[i]))
        free = {i for i in straddling if any(rate != 0 for rate in self.rates[i])}
        lost = set(program.events_of(self._erring(self.scaled_levels, free)))
        return {i for i in free if lost.isdisjoint(program.events_of([i]))}

    def error(self, levels: Vector, excused: Collection[int] = ()) -> Number:
        return self.program.error_of(self._erring(levels, excused))

    def _erring(self, levels: Vector, excused: Collection[int]) -> Iterator[int]:
        return (i for i in self.program.events if i not in excused and levels[i] <= 0)

    def contains(self, levels: Vector) -> bool:
        return all(
            (low is None or low <= level) and (high is None or level <= high)
            for level, (low, high) in zip(levels, self.bounds, strict=True)
        )


def check_optimal_set(
    polyhedron: Polyhedron, optimal_set: OptimalSetProof[Number]
) -> tuple[Uniqueness, Number, Number]:
    """Whether the minimizer is unique, the best error and the worst."""
    program = polyhedron.program
    program.require_point(*optimal_set.others)
    errors = [polyhedron.error(polyhedron.scaled_levels)]
    for other in optimal_set.others:
        levels = program.rows.times(other)
        require(polyhedron.contains(levels), "a further point is not a minimizer")
        require(_keeps_the_cones(polyhedron, other), "a further point is not a minimizer")
        require(_keeps_the_gradient(polyhedron, other), "a further point is not a minimizer")
        errors.append(polyhedron.error(levels))
    if polyhedron.is_rigid or _is_pinned(polyhedron, optimal_set.pinned):
        return True, errors[0], errors[0]
    undecided = polyhedron.open_events()
    certain = polyhedron.error(polyhedron.scaled_levels, undecided)
    least = min(low for low, _ in _leaves(polyhedron, optimal_set.best, undecided, {}, 0))
    most = max(high for _, high in _leaves(polyhedron, optimal_set.worst, undecided, {}, 0))
    seen = [list(v[: program.visible]) for v in (polyhedron.point, *optimal_set.others[:1])]
    differs = seen[0] != seen[-1]
    best, worst = between(certain + least, min(errors)), between(max(errors), certain + most)
    return False if differs else "unknown", best, worst


def _free_directions(rows: Stack, fixed: Sequence[int]) -> list[Vector]:
    """They span every direction along which the fixed rows keep their levels."""
    if all(isinstance(part, SparseMatrix) for part in rows.parts):
        forms = list(map(rows.entries, timed(fixed)))
        if all(isinstance(x, fmpq) for form in forms for x in form.values()):
            with suppress(TooLarge, ZeroDivisionError):
                system = SparseSystem(cast(list[Row], forms), rows.width)
                within("cells", len(system.free) * rows.width)
                return list(system.null_space(rows.width))
    others, held = list[int](), set[int]()
    for i in fixed:
        k = bisect_right(rows.starts, i) - 1
        if isinstance(rows.parts[k], Coordinates):  # it holds one variable, without elimination
            held.add(i - rows.starts[k])
        else:
            others.append(i)
    free = [j for j in range(rows.width) if j not in held]
    within("cells", len(free) * rows.width)
    for some in (others[: 4 * len(free)], others):  # a few rows often leave no direction
        basis = null_space([[row[j] for j in free] for row in map(rows.row, some)], len(free))
        if not basis or len(some) == len(others):
            break
    spread = (dict(zip(free, direction, strict=True)) for direction in basis)
    return [[entries.get(j, ZERO) for j in range(rows.width)] for entries in spread]


def _keeps_the_cones(polyhedron: Polyhedron, other: Vector) -> bool:
    return polyhedron.program.is_polyhedral or polyhedron.program.broken_row(other) is None


def _keeps_the_gradient(polyhedron: Polyhedron, other: Vector) -> bool:
    hessian = polyhedron.program.hessian
    return not hessian or all(x == 0 for x in hessian.times(moved(other, polyhedron.point, -1)))


def _is_a_point(low: Number | None, high: Number | None) -> bool:
    return low is not None and high is not None and low == high


def _straddles_zero(low: Number | None, high: Number | None) -> bool:
    return (low is None or low <= 0) and (high is None or high > 0)


def _slack(polyhedron: Polyhedron, weights: Mapping[int, Number], errs: dict[int, bool]) -> Number:
    """The sum of weight * (level - bound), which must be constant where the equalities hold.

    A positive weight takes its row's lower bound and a negative one the upper, so each term is
    at least 0 on the polyhedron. A row in `errs` is also held to that side of zero.
    """
    slack: Number = ZERO
    for j, weight in weights.items():
        require(0 <= j < len(polyhedron.bounds), "there is no row {}", j)
        require(weight != 0, f"the weight of row {j} is zero")
        upper = weight < 0
        bound = ZERO if errs.get(j) == upper else polyhedron.bounds[j][upper]
        if bound is None:
            raise Rejected(f"row {j} has no bound on that side")
        slack += weight * (polyhedron.levels[j] - bound)
    for k in range(len(polyhedron.directions)):
        drift = dot(weights.values(), (polyhedron.rates[j][k] for j in weights))
        require(drift == 0, "the weighted rows do not cancel")
    return slack


def _is_pinned(polyhedron: Polyhedron, weights: Mapping[int, Number] | None) -> bool:
    """Inequalities whose slacks sum to zero are equalities. Enough of them leave one point."""
    if weights is None:
        return False
    require(_slack(polyhedron, weights, {}) == 0, "the pinning rows have slack")
    rates = [list(polyhedron.rates[j]) for j in weights]
    left = null_space(rates, len(polyhedron.directions))
    require(not any(map(polyhedron.is_seen, left)), "the pinning rows leave a direction")
    return True


def _leaves(
    polyhedron: Polyhedron,
    tree: Branches[Number],
    undecided: set[int],
    errs: dict[int, bool],
    depth: int,
) -> Iterator[tuple[Number, Number]]:
    """For each branch not shown empty, the least and the most that its open events can err."""
    within("branch depth", depth)
    for split in timed(tree.splits):
        is_open = split.row in undecided and split.row not in errs
        require(is_open, f"row {split.row} is not open to a split")
        other_side = {**errs, split.row: not split.errs}
        yield from _leaves(polyhedron, split.otherwise, undecided, other_side, depth + 1)
        errs = {**errs, split.row: split.errs}
    if tree.empty is not None:
        slack = _slack(polyhedron, tree.empty, errs)
        strict = any(errs.get(j) is False and weight > 0 for j, weight in tree.empty.items())
        require(slack <= 0 if strict else slack < 0, "the multipliers do not show the branch empty")
    else:
        least = polyhedron.program.error_of(i for i in undecided if errs.get(i))
        yield least, polyhedron.program.error_of(i for i in undecided if errs.get(i, True))
