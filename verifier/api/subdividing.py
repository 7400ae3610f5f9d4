"""Covering a range by boxes, for smooth losses, whose minimizers have no closed form."""

from contextlib import suppress

from flint import fmpq

from verifier.kernel.fields import Json
from verifier.kernel.numbers import between
from verifier.kernel.refusals import Rejected
from verifier.kernel.signs import Cell
from verifier.numeric.linear import OutOfBudget
from verifier.numeric.search import Search
from verifier.symbolic.boxes import Box, bounding_box, corners, halving, is_bounded, middle, widened
from verifier.symbolic.cover import Branch, Counterexample, Cover
from verifier.symbolic.smt import Sample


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
        if proof and is_bounded(box) and (leaf := self._leaf(cell, box, proof)):
            branch.node["then"] = leaf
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

    def _tested(self, cell: Cell, point: list[fmpq]) -> Json | None:
        """The proof at one point, if the claim holds there."""
        values = dict(zip(cell.names, point, strict=True))
        instance = self.statement.subjects(values).instance
        assert instance is not None
        try:
            proof = Search(digits=12, quick=True).certify(instance)[0]
            true = self.statement.holds(values, {"solution": proof}, set())
        except (Rejected, OutOfBudget):
            return None
        if not true:
            single = Cell(cell.names)
            for variable, value in zip(cell.ring.gens(), point, strict=True):
                single = single.where(variable - value, frozenset({0}))
            raise Counterexample(single)
        self.held += 1
        return proof

    def _leaf(self, cell: Cell, box: Box, proof: Json) -> Json | None:
        with suppress(Rejected):
            values = {name: between(*ends) for name, ends in box.items()}
            boxed = self.statement.subjects(values, boxed=True).instance
            if boxed and (wide := widened(proof, boxed, box)):
                bounds = {name: list(map(str, ends)) for name, ends in box.items()}
                if self.statement.holds(values, {"solution": wide}, set(), boxed=True):
                    return {"rule": "box", "box": bounds, "proof": {"solution": wide}}
        return None
