"""An infeasible program's conflict, which is narrowed down when it is first asked for."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from verifier.inputs.models.shapes import UsersConstraint
from verifier.kernel import Infeasible, Model, OutOfTime, Solved, time_limited
from verifier.search.budget import OutOfBudget

from .quantity import UndecidedError


@dataclass(frozen=True)
class Conflict:
    """`seconds` is what the solve left of its time limit. Attributes of variables always hold,
    and so does the objective's domain.
    """

    model: Model
    solved: Solved
    constraints: Sequence[UsersConstraint]
    seconds: float

    @cached_property
    def subjects(self) -> list[object]:
        from verifier.search.conflicts import irreducible  # scipy is slow to load

        program, proof = self.solved.statement, self.solved.proof
        assert isinstance(proof, Infeasible)
        own = [x for x in self.constraints if not x.is_attribute]
        groups = [sorted({k for k in (*x.rows, *x.defining) if k is not None}) for x in own]
        try:
            with time_limited(self.seconds):
                kept = irreducible(self.model, program, proof.multipliers, groups)
            return [own[k].subject for k in kept]
        except (OutOfBudget, OutOfTime):
            raise UndecidedError(
                "the program is infeasible, but no conflict was shown to have nothing to spare"
            ) from None
