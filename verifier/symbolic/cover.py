"""Cutting a range into cells, on each of which one proof passes the kernel.

A problem is solved at one point with its parameters kept symbolic. The kernel then checks that
proof on the whole cell, and each comparison that it cannot settle becomes a split. The other sides
of those splits are covered in turn, so boundaries are cells like any other.
"""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from verifier.kernel.evaluation import Values
from verifier.kernel.fields import Json
from verifier.kernel.limits import LIMITS
from verifier.kernel.ranges import Walk
from verifier.kernel.refusals import InputError, Rejected, Undefined, Unsettled
from verifier.kernel.signs import Cell
from verifier.numeric.linear import OutOfBudget

from .absurdity import absurd_terms
from .smt import Decider, Fact, OutOfTime, Sample, evidence, fact_text
from .splitting import choose_split, sides

_NONZERO = frozenset({-1, 1})


class Counterexample(Exception):
    """The claim fails throughout this cell, which is not empty."""

    def __init__(self, cell: Cell):
        self.cell = cell


@dataclass
class Branch:
    """A node of the tree under construction, and the cell that its splits have left so far."""

    cell: Cell
    depth: int = 0
    sample: Sample | None = None
    node: Json = field(default_factory=lambda: {"splits": [], "then": {"rule": "open"}})


class Gap(NamedTuple):
    cell: Cell
    reason: str


class Cover:
    """Builds the tree. As it stands it only validates the range; subclasses prove things on it."""

    def __init__(self, walk: Walk, decider: Decider):
        self.walk, self.decider, self.statement = walk, decider, walk.statement
        self.root = Branch(walk.whole_space())
        self.pending = deque([self.root])
        self.inside: list[Cell] = []  # cells that meet the hypotheses and are settled
        self.empty: list[Branch] = []
        self.gaps: list[Gap] = []

    def build(self) -> None:
        while self.pending:
            self.decider.remaining()
            branch = self.pending.popleft()
            branch.sample = branch.sample or self.decider.sample(branch.cell)
            if branch.sample is None:
                self.empty.append(branch)
            elif not self._meets_hypotheses(branch):
                branch.node["then"] = {"rule": "outside"}
            elif branch.depth >= LIMITS["branch depth"]:
                self.gaps.append(Gap(branch.cell, "the tree of cases grew too deep"))
            else:
                try:
                    self.settle(branch)
                except (Rejected, OutOfBudget) as failure:
                    self.give_up(branch, str(failure))

    def settle(self, branch: Branch) -> None:
        self.inside.append(branch.cell)

    def give_up(self, branch: Branch, reason: str) -> None:
        self.gaps.append(Gap(branch.cell, reason))

    def split(self, branch: Branch, fact: Fact) -> Branch:
        """Keep the side on which the fact holds, and queue the other."""
        branch.cell, rest = sides(branch.cell, fact)
        other = Branch(rest, branch.depth + 1)
        branch.node["splits"].append({"if": fact_text(fact), "else": other.node})
        self.pending.append(other)
        return other

    def certify_empty_cells(self) -> list[str]:
        """Close what sign certificates can. Returns z3's formulas for the cells that stay open."""
        formulas = []
        for branch in self.empty:
            try:
                terms = absurd_terms(branch.cell, self.decider)
            except OutOfTime:
                terms = None
            if terms:
                branch.node["then"] = {"rule": "absurd", "terms": terms}
            else:
                formulas.append(evidence(branch.cell, "unsat"))
        return formulas

    def _meets_hypotheses(self, branch: Branch) -> bool:
        while True:
            values = self.walk.values(branch.cell)
            try:
                return self.statement.applies(values) and bool(self.statement.subjects(values))
            except Unsettled as doubt:
                fact = choose_split(doubt, branch.cell, None)
                if fact is None:
                    raise InputError(f"the range cannot be split: {doubt}") from None
                if sample := self.decider.sample(branch.cell, [fact]):
                    branch.sample = sample
                else:
                    fact = fact[0], branch.cell.known(fact[0]) - fact[1]
                self.split(branch, fact)
            except (InputError, Rejected) as mistake:
                raise self.located(mistake, branch.cell) from None

    def located(self, mistake: Exception, cell: Cell) -> InputError:
        point = self.decider.simple_point(cell)
        return InputError(
            f"{mistake} at {point}, which the hypotheses allow" if cell.names else str(mistake)
        )


class SymbolicCover(Cover):
    """Each cell gets a proof whose numbers are rational functions of the parameters."""

    def propose(self, values: Values) -> Json:
        """A proof at one sample. `values` compare as they do there."""
        raise NotImplementedError

    def concludes(self, cell: Cell, proof: Json) -> bool:
        return self.statement.holds(self.walk.values(cell), proof, set())

    def settle(self, branch: Branch) -> None:
        sample, proof = self._generic_proposal(branch)
        while True:
            try:
                true = self.concludes(branch.cell, proof)
                break
            except Unsettled as doubt:
                fact = choose_split(doubt, branch.cell, sample)
                if fact is None:
                    raise
                self.split(branch, fact)
            except Undefined as mistake:
                raise self.located(mistake, branch.cell) from None
        if not true:
            raise Counterexample(branch.cell)
        branch.node["then"] = {"rule": "claim", "proof": proof}
        self.inside.append(branch.cell)

    def _generic_proposal(self, branch: Branch) -> tuple[Sample, Json]:
        """At a point where nothing vanishes by accident, since a tie would give a thin cell."""
        sample, avoided, seen = branch.sample, list[Fact](), set[str]()
        assert sample is not None
        while True:
            proof, before = self.propose(self.walk.values(sample)), sample
            for name, factor in list(_accidents(before, branch.cell)):
                if name not in seen and len(seen) < 30:
                    seen.add(name)
                    if other := self.decider.sample(branch.cell, [*avoided, (factor, _NONZERO)]):
                        sample = other
                        avoided.append((factor, _NONZERO))
            if sample is before:
                return sample, proof


def _accidents(sample: Sample, cell: Cell) -> Iterator[tuple[str, object]]:
    return ((name, f) for name, f in sample.vanishing.items() if cell.known(f) != {0})
