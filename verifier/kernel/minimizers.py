"""Uniqueness, and the best and worst 0-1 error, over the polyhedron of all minimizers."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from .evaluation import Values
from .fields import Json, fields, index, sparse, typed, vector
from .instance import Instance
from .limits import within
from .numbers import ZERO, Number, between, dot
from .refusals import require
from .rows import Vector, null_space


class Polyhedron:
    """The v with bounds[j][0] <= row j . v <= bounds[j][1]; None is no bound.

    The rows are the atoms', then `extra`. Within the equalities, `point` can move along
    `directions`, and rates[j] is how row j's value changes along each of them.
    """

    def __init__(
        self,
        instance: Instance,
        extra: list[Vector],
        bounds: list[tuple[Number, Number]],
        point: Vector,
        scaled_margins: Vector,
    ):
        self.instance, self.extra, self.bounds, self.point = instance, extra, bounds, point
        self.scaled_margins = scaled_margins  # at `point`; only their signs are used
        self.directions = self._free_directions()
        self.rates = list(zip(*map(self.levels_at, self.directions), strict=True))

    @cached_property
    def levels(self) -> Vector:
        return self.levels_at(self.point)

    def levels_at(self, v: Vector) -> Vector:
        return self.instance.rows.times(v) + [dot(row, v) for row in self.extra]

    def _free_directions(self) -> list[Vector]:
        rows, count = self.instance.rows, len(self.instance.masses)
        fixed = [j for j, (low, high) in enumerate(self.bounds) if _same(low, high)]
        for some in (fixed[: 4 * rows.width], fixed):  # a few rows often leave no direction
            vectors = [rows.row(j) if j < count else self.extra[j - count] for j in some]
            directions = null_space(vectors, rows.width)
            if not directions or len(some) == len(fixed):
                break
        return directions

    def open_atoms(self) -> set[int]:
        """Atoms that neither the bounds nor the equalities keep on one side of zero."""
        atoms = self.bounds[: len(self.instance.masses)] if self.rates else []
        return {
            i
            for i, (low, high) in enumerate(atoms)
            if (low is None or low <= 0)
            and (high is None or high > 0)
            and any(rate != 0 for rate in self.rates[i])
        }

    def error(self, levels: Vector) -> Number:
        return sum((p for i, p in enumerate(self.instance.masses) if levels[i] <= 0), ZERO)

    def contains(self, levels: Vector) -> bool:
        return all(
            (low is None or low <= level) and (high is None or level <= high)
            for level, (low, high) in zip(levels, self.bounds, strict=True)
        )


class Survey(NamedTuple):
    unique: bool | str
    best_error: Number
    worst_error: Number


def survey(polyhedron: Polyhedron, proof: Json, values: Values) -> Survey:
    fields(proof, "", "others pinned best worst")
    width = polyhedron.instance.rows.width
    others = [vector(other, width, values) for other in typed(proof.get("others", []), list)]
    errors = [polyhedron.error(polyhedron.scaled_margins)]
    for levels in map(polyhedron.levels_at, others):
        require(polyhedron.contains(levels), "a further predictor is not a minimizer")
        errors.append(polyhedron.error(levels))
    if not polyhedron.directions or _is_pinned(polyhedron, proof, values):
        return Survey(True, errors[0], errors[0])
    undecided = polyhedron.open_atoms()
    settled = [1 if i in undecided else z for i, z in enumerate(polyhedron.scaled_margins)]
    certain = polyhedron.error(settled)
    best, worst = (
        list(_leaves(polyhedron, proof.get(end, {}), undecided, {}, values, 0))
        for end in ("best", "worst")
    )
    least, most = certain + min(low for low, _ in best), certain + max(high for _, high in worst)
    unique = False if others and others[0] != polyhedron.point else "unknown"
    return Survey(unique, between(least, min(errors)), between(max(errors), most))


def _same(low: Number, high: Number) -> bool:
    return low is not None and high is not None and low == high


def _slack(polyhedron: Polyhedron, weights: dict[int, Number], errs: dict[int, bool]) -> Number:
    """The sum of weight * (level - bound), which must be constant where the equalities hold.

    A positive weight takes its row's lower bound and a negative one the upper, so each term is
    at least 0 on the polyhedron. An atom in `errs` is also held to that side of zero.
    """
    total = ZERO
    for j, weight in weights.items():
        require(weight != 0, f"the weight of row {j} is zero")
        upper = weight < 0
        bound = ZERO if errs.get(j) == upper else polyhedron.bounds[j][upper]
        require(bound is not None, f"row {j} has no bound on that side")
        total += weight * (polyhedron.levels[j] - bound)
    for k in range(len(polyhedron.directions)):
        drift = dot(weights.values(), (polyhedron.rates[j][k] for j in weights))
        require(drift == 0, "the weighted rows do not cancel")
    return total


def _is_pinned(polyhedron: Polyhedron, proof: Json, values: Values) -> bool:
    """Inequalities whose slacks sum to zero are equalities. Enough of them leave one point."""
    if "pinned" not in proof:
        return False
    weights = sparse(proof["pinned"], len(polyhedron.bounds), values)
    require(_slack(polyhedron, weights, {}) == 0, "the pinning rows have slack")
    rates = [list(polyhedron.rates[j]) for j in weights]
    require(not null_space(rates, len(polyhedron.directions)), "the pinning rows leave a direction")
    return True


def _leaves(
    polyhedron: Polyhedron,
    tree: Json,
    undecided: set[int],
    errs: dict[int, bool],
    values: Values,
    depth: int,
) -> Iterator[tuple[Number, Number]]:
    """For each branch not shown empty, the least and the most that its open atoms can err."""
    within("branch depth", depth)
    masses = polyhedron.instance.masses
    for split in typed(fields(tree, "", "splits empty").get("splits", []), list):
        atom = index(fields(split, "atom errs else")["atom"], len(masses))
        require(atom in undecided and atom not in errs, f"atom {atom} is not open to a split")
        side = typed(split["errs"], bool)
        other_side = {**errs, atom: not side}
        yield from _leaves(polyhedron, split["else"], undecided, other_side, values, depth + 1)
        errs = {**errs, atom: side}
    if "empty" in tree:
        weights = sparse(tree["empty"], len(polyhedron.bounds), values)
        slack = _slack(polyhedron, weights, errs)
        strict = any(errs.get(j) is False and weight > 0 for j, weight in weights.items())
        require(slack <= 0 if strict else slack < 0, "the multipliers do not show the branch empty")
    else:
        least = sum((masses[i] for i in undecided if errs.get(i)), ZERO)
        yield least, sum((masses[i] for i in undecided if errs.get(i, True)), ZERO)
