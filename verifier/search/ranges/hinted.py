"""A cover for guarantees with exponentials, which follows the cases of their witnesses."""

from functools import partial

from verifier.kernel import All, Cell, Expr, PointProof, Unsettled, holds

from ..analysis.cover import AnalyticCover, points_of
from ..cells.cover import Branch, Cover
from ..cells.smt import Decider, Sample, negated
from ..cells.splitting import choose_split
from .goals import Goal
from .proposals import first_that_applies, propose


class HintedCover(AnalyticCover):
    """Each `when` becomes facts of its cell, by derivatives if need be. The rest is algebra.

    So a condition that follows from the others serves as a lemma.
    """

    def __init__(self, goal: Goal, decider: Decider):
        super().__init__(goal.statement, decider, partial(propose, goal))
        self.witnesses, self.may_derive = goal.witnesses, False

    def proposal(self, branch: Branch) -> tuple[Sample, PointProof[Expr]]:
        sample, proof = super().proposal(branch)
        values = {**self.values(sample), **self.statement.settings}
        self.may_derive = True
        try:
            for hint in filter(
                None, (first_that_applies(x, values) for x in self.witnesses.values())
            ):
                for part in hint.when.parts:
                    self.forced(branch, partial(self._holds, All((part,))), sample)
        finally:
            self.may_derive = False
        return sample, proof

    def resolve(self, branch: Branch, doubt: Unsettled, sample: Sample | None) -> None:
        fact = choose_split(doubt, branch.cell, sample) if self.may_derive else None
        # Where real points lie on the other side too, no derivative can rule it out.
        if fact and not points_of(branch.cell.where(*negated(fact)), self.decider).places:
            super().resolve(branch, doubt, sample)
        else:
            Cover.resolve(self, branch, doubt, sample)

    def _holds(self, condition: All, cell: Cell) -> bool:
        return holds(condition, {**self.values(cell), **self.statement.settings})
