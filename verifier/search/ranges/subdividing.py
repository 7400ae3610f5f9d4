"""Covering a range by boxes, where a loss or a formula has no rational closed form."""

from contextlib import suppress

from flint import fmpq

from verifier.kernel import (
    Cell,
    Expr,
    FirstOrder,
    Holds,
    Infimum,
    PointProof,
    Rejected,
    TooLarge,
    between,
    subjects,
    truth_at,
)
from verifier.search.budget import OutOfBudget
from verifier.search.plan import Search

from ..cells.cover import Branch, Cover, FailsOn
from ..cells.smt import Sample
from .boxes import Box, bounded, bounding_box, corners, halving, middle, on_a_box
from .proposals import solved_problems, stored


class Subdivision(Cover):
    """Larger boxes come first, and the centre of each is a candidate counterexample."""

    whole: Box | None = None
    held = 0  # points at which the claim was certified

    def settle(self, branch: Branch) -> None:
        cell, box = branch.cell, bounding_box(branch.cell)
        if self.whole is None:
            self.whole = box
            for corner in filter(cell.contains, corners(box)):
                self._tested(cell, corner)
        centre = [middle(*ends) for ends in box.values()]
        if not cell.contains(centre):
            centre = branch.sample.point if branch.sample and branch.sample.is_rational else []
        proof = self._tested(cell, centre) if centre else None
        closed = bounded(box)
        if proof and closed and (leaf := self._leaf(closed, proof)):
            branch.leaf = leaf
            self.inside.append(cell)
            return
        cut = halving(cell, box, self.whole)
        if cut is None:
            raise OutOfBudget("the claim is too tight for enclosures")
        other = self.split(branch, cut)
        self.pending.append(branch)
        for half in (branch, other):
            inner = [middle(*ends) for ends in bounding_box(half.cell).values()]
            half.sample = Sample(cell.names, inner) if half.cell.contains(inner) else None

    def _tested(self, cell: Cell, point: list[fmpq]) -> PointProof[Expr] | None:
        """The proof at one point, if the claim holds there."""
        values = {**dict(zip(cell.names, point, strict=True)), **self.fixed}
        programs = subjects(self.statement, values).programs
        try:
            searches = {
                k: Search(programs[k], digits=12, quick=True)
                for k in solved_problems(self.statement)
            }
            proof = stored(PointProof.of({k: s.certify().proof for k, s in searches.items()}, {}))
            true = truth_at(self.statement, values, proof).holds
        except (Rejected, OutOfBudget, TooLarge):
            return None
        if not true:
            single = Cell(cell.names)
            for variable, value in zip(cell.ring.gens(), point, strict=True):
                single = single.where(variable - value, frozenset({0}))
            raise FailsOn(single)
        self.held += 1
        return proof

    def _leaf(self, box: dict[str, tuple[fmpq, fmpq]], proof: PointProof[Expr]) -> Holds | None:
        values = {**{name: between(*interval) for name, interval in box.items()}, **self.fixed}
        width = max(high - low for low, high in box.values())
        for is_cheap in True, False:
            with suppress(Rejected, TooLarge):
                boxed, proofs = subjects(self.statement, values, boxed=True).programs, {}
                for prefix, solution in proof.by_prefix.items():
                    assert not isinstance(solution, FirstOrder | Infimum)
                    is_on_optimum = self.statement.claim.names() & self.statement.results_of(
                        prefix
                    ) <= {f"{prefix}optimum"}
                    proofs[prefix] = on_a_box(
                        solution, boxed[prefix], width, is_cheap and is_on_optimum
                    )
                if truth_at(
                    self.statement, values, leaf := PointProof.of(proofs, {}), boxed=True
                ).holds:
                    return Holds(leaf, box)
            if not any(name.endswith("optimum") for name in self.statement.claim.names()):
                break
        return None
