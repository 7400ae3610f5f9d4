"""Cutting a range into cells, on each of which one proof passes the kernel.

A problem is solved at one point with its parameters kept symbolic. The kernel then checks that
proof on the whole cell, and each comparison that it cannot settle becomes a split. The other sides
of those splits are covered in turn, so boundaries are cells like any other.
"""

import math
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, NoReturn, TypeVar

from verifier.inputs.trees import tree_of
from verifier.kernel import (
    LIMITS,
    Branching,
    Cases,
    Cell,
    Comparison,
    EmptyCellProof,
    Exponent,
    Expr,
    FormalStatement,
    Holds,
    InputError,
    Leaf,
    LogSum,
    NeedsExponential,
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
    Step,
    Truth,
    Undefined,
    Unsettled,
    Values,
    after_step,
    parse,
    subjects,
    time_left,
    time_limited,
    truth_at,
)
from verifier.search.budget import OutOfBudget, in_users_terms

from .absurdity import sign_certificate
from .smt import Decider, Fact, Sample, comparison_of, evidence
from .splitting import choose_split, require_exact_sign, sides

T = TypeVar("T")
_NONZERO = frozenset({-1, 1})


class FailsOn(Exception):
    """The claim fails throughout this cell, which is not empty."""

    def __init__(self, cell: Cell):
        self.cell = cell


class Revisit(Exception):
    """The cell has changed in a way that its sample may not meet."""


@dataclass
class Branch:
    """A node of the tree under construction, and the cell that its splits have left so far."""

    cell: Cell
    depth: int = 0
    sample: Sample | None = None
    splits: list["_Split | Step"] = field(default_factory=list)
    leaf: Leaf = field(default_factory=Open)

    def cases(self) -> Cases:
        steps = (
            Branching(x.condition, x.other.cases()) if isinstance(x, _Split) else x
            for x in self.splits
        )
        return Cases(list(steps), self.leaf)

    def take(self, step: Step) -> None:
        self.cell, self.sample = after_step(self.cell, step), None
        self.splits.append(step)


class _Split(NamedTuple):
    condition: Comparison
    other: Branch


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
        self.trusted: list[str] = []  # z3's formulas for the open cells of its further trees

    def values(self, cell: Cell) -> Values:
        return {**cell.parameters(), **self.fixed}

    def build(self, until_a_gap: bool = False) -> None:
        """After a time limit, it can be called again to go on."""
        while self.pending and not (until_a_gap and self.gaps):
            time_left()
            branch = self.pending[0]
            try:
                try:
                    self._visit(branch)
                except (NeedsRoot, NeedsExponential) as need:
                    self.adjoin(branch, need)
            except Revisit:
                continue
            except (Rejected, OutOfBudget) as failure:
                self.gaps.append(Unproved(branch.cell, str(failure)))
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
            self.settle(branch)

    def adjoin(self, branch: Branch, need: NeedsRoot | NeedsExponential) -> NoReturn:
        """Gives the cell that root or exponential, if there is room for it."""
        if branch.cell.next_place == len(branch.cell.names):
            raise OutOfBudget(str(need))
        if isinstance(need, NeedsExponential):
            exponent = tree_of(need.exponent)
            self.forced(
                branch, lambda cell: bool(after_step(cell, Exponent(exponent))), branch.sample
            )
            branch.take(Exponent(exponent))
            raise Revisit
        self.forced(branch, lambda cell: cell.number(need.radicand) >= 0, branch.sample)
        if -1 in branch.cell.signs(need.radicand):  # only the factors left out of it vanish
            raise OutOfBudget("a square root has no exact form")
        branch.take(Root(parse(branch.cell.text(need.radicand))))
        raise Revisit

    def forced(self, branch: Branch, test: Callable[[Cell], T], sample: Sample | None) -> T:
        """The test's outcome, once the cell is narrowed around the sample until that is settled."""
        while True:
            time_left()
            try:
                return test(branch.cell)
            except Unsettled as doubt:
                self.resolve(branch, doubt, sample)
            except Undefined as mistake:
                raise self.located(mistake, branch.cell) from None

    def resolve(self, branch: Branch, doubt: Unsettled, sample: Sample | None) -> None:
        fact = choose_split(doubt, branch.cell, sample)
        if fact is None:
            raise doubt
        self.split(branch, fact)

    def settle(self, branch: Branch) -> None:
        self.inside.append(branch.cell)

    def split(self, branch: Branch, fact: Fact) -> Branch:
        """Keep the side on which the fact holds, and queue the other."""
        branch.cell, rest = sides(branch.cell, fact)
        other = Branch(rest, branch.depth + 1)
        branch.splits.append(_Split(comparison_of(fact, rest), other))
        self.pending.append(other)
        return other

    def certify_empty_cells(self) -> list[str]:
        """Close what sign certificates can. Returns z3's formulas for the cells that stay open."""
        formulas = list(self.trusted)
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
                if isinstance(doubt.number, LogSum) and branch.cell.takes_exponentials:
                    require_exact_sign(doubt.number)
                fact = choose_split(doubt, branch.cell, None)
                if fact is None:
                    raise InputError(f"the range cannot be split: {doubt}") from None
                if sample := self.decider.sample(branch.cell, [fact]):
                    branch.sample = sample
                else:
                    fact = fact[0], branch.cell.known(fact[0]) - fact[1]
                self.split(branch, fact)
            except (InputError, Rejected) as mistake:
                has_room = branch.cell.next_place < len(branch.cell.names)
                if isinstance(mistake, NeedsRoot | NeedsExponential) and has_room:
                    raise
                raise self.located(mistake, branch.cell) from None

    def located(self, mistake: Exception, cell: Cell) -> InputError:
        point = self.decider.simple_point(cell)
        if cell.exponents:  # z3 takes them for free variables, so its point may be no real one
            return InputError(f"{mistake}, perhaps at {point}. Exclude that in the hypotheses")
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
        self.propose, self.truths = propose, list[Truth]()  # on the cells that are inside

    def concludes(self, cell: Cell, proof: PointProof[Expr]) -> Truth:
        values = self.values(cell)
        try:
            return truth_at(self.statement, values, proof, unknowns=self.space.points(values))
        except (Unsettled, NoClosedForm):
            raise
        except Rejected as fault:
            raise OutOfBudget(in_users_terms(fault)) from None

    def settle(self, branch: Branch) -> None:
        sample, proof = self.proposal(branch)
        truth = self.forced(branch, lambda cell: self.concludes(cell, proof), sample)
        if not truth.holds:
            raise FailsOn(branch.cell)
        branch.leaf = Holds(proof, None, self.trees_for(truth.obligations, branch.cell))
        self.inside.append(branch.cell)
        self.truths.append(truth)

    def trees_for(self, obligations: Sequence[FormalStatement], cell: Cell) -> list[Cases]:
        assert not obligations
        return []

    def proposal(self, branch: Branch) -> tuple[Sample, PointProof[Expr]]:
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
                        branch.sample = sample = other
                        avoided.append((factor, _NONZERO))
            if sample is before:
                return sample, proof


def _factors_vanishing_at_sample(sample: Sample, cell: Cell) -> Iterator[tuple[str, Polynomial]]:
    return ((name, f) for name, f in sample.vanishing.items() if cell.known(f) != {0})
