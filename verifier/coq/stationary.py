"""Replaying negative subgradients that balance, and the proof about all the minimizers."""

from collections.abc import Callable
from functools import cached_property, partial, reduce

from verifier.kernel import (
    EQUAL_TO_ZERO,
    ONE,
    ZERO,
    Branches,
    Number,
    OptimalSetProof,
    Stationary,
    Support,
    Vector,
    check_solution,
    dot,
    ends,
    error_at,
    signs_of,
    supports_of,
)

from .layouts import Cost, Layout
from .leaf import Leaf
from .polyhedra import Facts, Multiples, opposite, unit
from .script import SETTLED
from .terms import NotCovered, listed, number, optional, vector


class Exact:
    """`lowering` proves that the constraints, which it is given by name, hold in the problem."""

    def __init__(
        self, layout: Layout, lowering: Callable[[str], str], proof: Stationary[Number], leaf: Leaf
    ):
        self.layout, self.proof, self.script = layout, proof, leaf.script
        self.program, self.optimal_set = layout.program, proof.optimal_set or OptimalSetProof()
        self.found = check_solution(self.program, proof).findings
        self.supports, self.levels = supports_of(self.program, proof)
        self.facts, self.minimizers = Facts(self.program.rows), dict[str, str]()
        constraints = self.script.define("constraints", f"{layout.constraints} : list linear_fact")
        minorant = self._minorant(constraints)
        self.value = number(dot(self.program.weights, (support.least for support in self.supports)))
        self.bound = self.script.have(
            "Bound", "from_minorant", lowering(constraints), minorant, self.value, SETTLED
        )

    @cached_property
    def state(self) -> str:
        least = self._minimizer(self.proof.point)
        return f"(ex_intro _ _ {least} : has_minimizer {self.layout.problem})"

    def minimizer(self) -> tuple[list[str], str]:
        return list(map(number, self._visible(self.proof.point))), self._minimizer(self.proof.point)

    def optimum(self) -> str:
        return f"(proj1 {self._confinement})"

    def entry(self, j: int) -> str | None:
        return f"(entry_of_the_only {self._only} {j})" if self.found.unique is True else None

    def unique(self, is_unique: bool) -> str:
        if is_unique:
            return f"(only_is_unique {self._only})"
        points = (self.proof.point, *self.optimal_set.others, self.proof.point)[:2]
        return f"(two_minimizers {' '.join(map(self._minimizer, points))} {SETTLED})"

    def all_err(self, from_above: bool) -> str:
        side, sample = str(from_above).lower(), self.layout.sample
        if self.found.unique is True:
            return f"({self._error_of_the_only} {side})"
        error = self.found.worst_error if from_above else self.found.best_error
        assert error is not None
        branches = self.optimal_set.worst if from_above else self.optimal_set.best
        confines = self.confines
        tree = self._tree(branches, self.facts)
        bound = number(ends(error)[from_above])
        return self.script.have(
            "Errors", "all_by_branches", confines, sample, side, bound, tree, SETTLED
        )

    def one_errs(self, from_above: bool) -> str:
        if self.proof.optimal_set is None:
            return f"(one_of_all {self.state} {self.all_err(from_above)})"
        points = (self.proof.point, *self.optimal_set.others)
        point = (min if from_above else max)(points, key=partial(error_at, self.program))
        error = number(error_at(self.program, point))
        about = f"{self.layout.sample} {str(from_above).lower()} {error}"
        return self.script.have("Errs", "one_by_point", self._minimizer(point), about, SETTLED)

    def _minorant(self, constraints: str) -> str:
        under = f"(n := {self.program.width}) (cs := {constraints}) (gap := 0)"
        parts = [self._under(cost, under) for cost in self.layout.costs]
        minorant = reduce(lambda a, b: f"(under_plus {a} {b})", parts)
        linear = {i: part.cone == EQUAL_TO_ZERO for i, part, _ in self.layout.linear}
        if any(
            self.supports[i].negative_subgradient != 0
            for i in self.program.bounds
            if i not in linear
        ):
            raise NotCovered("a multiplier holds its minimizer on a ball")
        multipliers = []
        for i, is_equation in linear.items():
            self.facts.add(i, *self.supports[i].interval)
            is_held = is_equation or self.supports[i].negative_subgradient != 0
            multipliers.append(optional(self.supports[i].negative_subgradient if is_held else None))
        return self.script.have("Under", "with_constraints", minorant, listed(multipliers), SETTLED)

    def _under(self, cost: Cost, under: str) -> str:
        # A penalty with the coefficient 0 is the function 0, and an atom of mass 0 picks nothing.
        idle = Support(ZERO, ZERO, (None, None)) if cost.lemma == "under_penalty" else None
        chosen = [idle if i is None else self.supports[i] for i in cost.rows]
        proof, places = cost.loss.supports([support for support in chosen if support])
        taken = iter(places)
        picks = listed((str(next(taken) if support else len(places)) for support in chosen), "N")
        for i in cost.rows:
            if i is not None:
                self.facts.add(i, *self.supports[i].interval)
        return self.script.have("Under", cost.lemma, under, proof, cost.argument, picks, SETTLED)

    def _visible(self, point: Vector) -> Vector:
        return point[: self.program.visible]

    def _minimizer(self, point: Vector) -> str:
        return f"(stationarity {self.bound} _ {self._reaches(point)})"

    def _reaches(self, point: Vector) -> str:
        """A proof that the point is feasible, and has the dual's value."""
        if (entries := vector(self._visible(point))) not in self.minimizers:
            levels = self.program.rows.times(point)
            for cost in self.layout.costs:
                for i in cost.rows:
                    if i is not None:
                        cost.loss.place(levels[i])
            about = f"{self.layout.problem} {entries}"
            statement = f"feasible {about} /\\ objective {about} <= {self.value}"
            self.minimizers[entries] = self.script.show("Reaches", statement, "settle")
        return self.minimizers[entries]

    @cached_property
    def _confinement(self) -> str:
        return self.script.have(
            "Confined", "confinement_at", self.bound, self._reaches(self.proof.point)
        )

    @cached_property
    def confines(self) -> str:
        """With the rows whose slacks sum to 0 as further equations."""
        proof, weights = f"(proj2 {self._confinement})", self.optimal_set.pinned or {}
        for i, weight in weights.items():
            row, side = self.program.rows.row(i), 1 if weight > 0 else -1
            fact = self.facts.bound(i, side)
            others = {k: x / (side * weight) for k, x in weights.items() if k != i}
            back = self.facts.completed([-side * x for x in row], others)
            if fact and fact.side and back is not None:
                sums = [self.facts.sum_of({i: side * ONE}), self.facts.sum_of(back)][::side]
                proof = self.script.have(
                    "Pinned", "pinned", proof, *sums, vector(row), number(fact.bound), SETTLED
                )
                self.facts.add(i, fact.bound, fact.bound)
        return proof

    @cached_property
    def _only(self) -> str:
        confines, width = self.confines, self.program.width
        found = (self.facts.completed(unit(j, width), {}) for j in range(self.program.visible))
        sums = [
            f"({self.facts.sum_of(x)}, {self.facts.sum_of(opposite(x))})"
            for x in map(_needed, found)
        ]
        point = vector(self._visible(self.proof.point))
        return self.script.have("Only", "only_minimizer", confines, point, listed(sums), SETTLED)

    @cached_property
    def _error_of_the_only(self) -> str:
        error = number(error_at(self.program, self.proof.point))
        return self.script.have(
            "Error", "all_by_the_only", self._only, self.layout.sample, error, SETTLED
        )

    def _tree(self, branches: Branches[Number], facts: Facts, done: int = 0) -> str:
        if done < len(branches.splits):
            split = branches.splits[done]
            own = self._tree(branches, facts.branch(split.row, split.errs), done + 1)
            other = self._tree(split.otherwise, facts.branch(split.row, not split.errs))
            both = (own, other) if split.errs else (other, own)
            return f"(Branch {self.layout.events.index(split.row)} {' '.join(both)})"
        if branches.empty is not None:
            nothing = [ZERO] * self.program.width
            return f"(Empty {facts.sum_of(_needed(facts.completed(nothing, branches.empty)))})"
        has_optimal_set = self.proof.optimal_set is not None
        sides = (
            self._side(i, facts) if has_optimal_set and i is not None else "Open"
            for i in self.layout.events
        )
        return f"(Count {listed(sides)})"

    def _side(self, i: int, facts: Facts) -> str:
        low, high = facts.bound(i, 1), facts.bound(i, -1)
        if high and 1 not in signs_of(high.bound):
            return f"Wrong {facts.sum_of({i: -ONE})}"
        if low and (low.is_strict or signs_of(low.bound) == {1}):
            return f"Right {facts.sum_of({i: ONE})}"
        if (weights := facts.completed(self.program.rows.row(i), {})) is None:
            return "Open"
        return (
            f"Right {facts.sum_of(weights)}"
            if self.levels[i] > 0
            else f"Wrong {facts.sum_of(opposite(weights))}"
        )


def _needed(weights: Multiples | None) -> Multiples:
    if weights is None:
        raise NotCovered("its equations were not solved on a cell")
    return weights
