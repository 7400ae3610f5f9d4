"""Cutting a range into cells, on each of which one proof passes the kernel.

A problem is solved at one point with its parameters kept symbolic. The kernel then checks that
proof on the whole cell, and each comparison that it cannot settle becomes a split. The other sides
of those splits are covered in turn, so boundaries are cells like any other.
"""

import math
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from verifier.kernel import (
    LIMITS,
    Cases,
    Cell,
    Comparison,
    EmptyCellProof,
    Expr,
    FormalStatement,
    Holds,
    InputError,
    Leaf,
    NeedsRoot,
    NoClosedForm,
    Open,
    OutOfTime,
    Outside,
    PointProof,
    Polynomial,
    Rejected,
    Root,
    Space,
    Undefined,
    Unsettled,
    Values,
    parse,
    subjects,
    time_left,
    time_limited,
    truth_at,
)
from verifier.search.budget import OutOfBudget, in_users_terms

from .absurdity import sign_certificate
from .smt import Decider, Fact, Sample, comparison_of, evidence
from .splitting import choose_split, sides

_NONZERO = frozenset({-1, 1})


class FailsOn(Exception):
    """The claim fails throughout this cell, which is not empty."""

    def __init__(self, cell: Cell):
        self.cell = cell


@dataclass
class Branch:
    """A node of the tree under construction, and the cell that its splits have left so far."""

    cell: Cell
    depth: int = 0
    sample: Sample | None = None
    splits: list[tuple[Comparison, "Branch"] | Root] = field(default_factory=list)
    leaf: Leaf = field(default_factory=Open)

    def cases(self) -> Cases:
        steps = [s if isinstance(s, Root) else (s[0], s[1].cases()) for s in self.splits]
        return Cases(steps, self.leaf)


class Unproved(NamedTuple):
    cell: Cell
    reason: str


class Cover:
    """Builds the tree. As it stands it only validates the range; subclasses prove things on it."""

    patience = math.inf  # seconds for each sign certificate

    def __init__(
        self,
        statement: FormalStatement,
        decider: Decider,
        fixed: Values | None = None,
        space: Space | None = None,
    ):
        """`fixed` has the loss phi, if one is named, and the parameters that do not range."""
        self.statement, self.decider, self.fixed = statement, decider, fixed or {}
        self.space, self.squares = space or Space(), dict[str, Polynomial]()
        self.root = Branch(self.space.cell(statement, self.fixed))
        self.pending = deque([self.root])
        self.inside: list[Cell] = []  # cells that meet the hypotheses and are settled
        self.empty: list[Branch] = []
        self.gaps: list[Unproved] = []

    def values(self, cell: Cell) -> Values:
        return {**cell.parameters(), **self.fixed}

    def build(self) -> None:
        """After a time limit, it can be called again to go on."""
        while self.pending:
            time_left()
            branch = self.pending[0]
            try:
                self._visit(branch)
            except NeedsRoot as need:
                if len(branch.cell.roots) < self.space.roots:
                    self._adjoin(branch, need.radicand)
                    continue
                self.gaps.append(Unproved(branch.cell, str(need)))
            self.pending.popleft()

    def _visit(self, branch: Branch) -> None:
        branch.sample = branch.sample or self.decider.sample(branch.cell)
        if branch.sample is None:
            self.empty.append(branch)
        elif not self._meets_hypotheses(branch):
            branch.leaf = Outside()
        elif branch.depth >= LIMITS["branch depth"]:
            self.gaps.append(Unproved(branch.cell, "the tree of cases grew too deep"))
        else:
            try:
                self.settle(branch)
            except NeedsRoot:
                raise
            except (Rejected, OutOfBudget) as failure:
                self.gaps.append(Unproved(branch.cell, str(failure)))

    def _adjoin(self, branch: Branch, radicand: Polynomial) -> None:
        self.forced(branch, lambda cell: cell.number(radicand) >= 0, branch.sample)
        if -1 in branch.cell.signs(radicand):  # only the factors that were left out of it vanish
            self.gaps.append(
                Unproved(self.pending.popleft().cell, "a square root has no exact form")
            )
            return
        branch.splits.append(Root(parse(branch.cell.text(radicand))))
        branch.cell, branch.sample = branch.cell.with_root(radicand), None

    def forced(self, branch: Branch, test: Callable[[Cell], bool], sample: Sample | None) -> bool:
        """The test's outcome, once the cell is narrowed around the sample until that is settled."""
        while True:
            time_left()
            try:
                return test(branch.cell)
            except Unsettled as doubt:
                fact = choose_split(doubt, branch.cell, sample)
                if fact is None:
                    raise
                self.split(branch, fact)
            except Undefined as mistake:
                raise self.located(mistake, branch.cell) from None

    def settle(self, branch: Branch) -> None:
        self.inside.append(branch.cell)

    def split(self, branch: Branch, fact: Fact) -> Branch:
        """Keep the side on which the fact holds, and queue the other."""
        branch.cell, rest = sides(branch.cell, fact)
        other = Branch(rest, branch.depth + 1)
        branch.splits.append((comparison_of(fact, rest), other))
        self.pending.append(other)
        return other

    def certify_empty_cells(self) -> list[str]:
        """Close what sign certificates can. Returns z3's formulas for the cells that stay open."""
        formulas = []
        for branch in self.empty:
            try:
                with time_limited(min(time_left(), self.patience)):
                    terms = sign_certificate(branch.cell, self.decider, list(self.squares.values()))
            except OutOfTime:
                terms = None
            if terms:
                branch.leaf = EmptyCellProof(terms)
            else:
                formulas.append(evidence(branch.cell, "unsat"))
        return formulas

    def _meets_hypotheses(self, branch: Branch) -> bool:
        while True:
            values = self.values(branch.cell)
            try:
                return self.statement.is_in_range(values) and bool(subjects(self.statement, values))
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
                if isinstance(mistake, NeedsRoot) and len(branch.cell.roots) < self.space.roots:
                    raise
                raise self.located(mistake, branch.cell) from None

    def located(self, mistake: Exception, cell: Cell) -> InputError:
        point = self.decider.simple_point(cell)
        return InputError(
            f"{mistake} at {point}, which the hypotheses allow" if cell.given else str(mistake)
        )


class SymbolicCover(Cover):
    """Each cell gets a proof whose numbers are rational functions of the parameters."""

    def __init__(
        self,
        statement: FormalStatement,
        decider: Decider,
        propose: Callable[[Values], PointProof[Expr]],
        fixed: Values | None = None,
        space: Space | None = None,
    ):
        """`propose` gives a proof at one sample, from values that compare as they do there."""
        super().__init__(statement, decider, fixed, space)
        self.propose = propose

    def concludes(self, cell: Cell, proof: PointProof[Expr]) -> bool:
        values = self.values(cell)
        try:
            return truth_at(self.statement, values, proof, unknowns=self.space.points(values)).holds
        except (Unsettled, NoClosedForm):
            raise
        except Rejected as fault:
            raise OutOfBudget(in_users_terms(fault)) from None

    def settle(self, branch: Branch) -> None:
        sample, proof = self._generic_proposal(branch)
        if not self.forced(branch, lambda cell: self.concludes(cell, proof), sample):
            raise FailsOn(branch.cell)
        branch.leaf = Holds(proof)
        self.inside.append(branch.cell)

    def _generic_proposal(self, branch: Branch) -> tuple[Sample, PointProof[Expr]]:
        """At a point where nothing vanishes by accident, since a tie would give a thin cell."""
        sample, avoided, seen = branch.sample, list[Fact](), set[str]()
        assert sample is not None
        while True:
            try:
                proof, before = self.propose(self.values(sample)), sample
            finally:
                self.squares |= {str(square): square for square in sample.squares}
            for name, factor in list(_factors_vanishing_at_sample(before, branch.cell)):
                if name not in seen and len(seen) < 30:
                    seen.add(name)
                    if other := self.decider.sample(branch.cell, [*avoided, (factor, _NONZERO)]):
                        sample = other
                        avoided.append((factor, _NONZERO))
            if sample is before:
                return sample, proof


def _factors_vanishing_at_sample(sample: Sample, cell: Cell) -> Iterator[tuple[str, Polynomial]]:
    return ((name, f) for name, f in sample.vanishing.items() if cell.known(f) != {0})
