"""Whether a program's minimizer is unique: a further theorem, proved when it is asked for."""

from contextlib import suppress
from dataclasses import dataclass

from verifier.kernel import OutOfTime, Rejected, Solved, TooLarge, time_limited
from verifier.search.budget import OutOfBudget


@dataclass(frozen=True)
class Uniqueness:
    """`seconds` is what the solve left of its time limit."""

    solved: Solved
    budget: int | None
    seconds: float

    def settled(self) -> Solved:
        """The theorem about all the minimizers, or the one about the optimum if that fails."""
        from verifier.search.plan import Search  # scipy is slow to load

        program = self.solved.statement
        with suppress(OutOfTime, OutOfBudget, Rejected, TooLarge), time_limited(self.seconds):
            return Search(program, budget=self.budget).theorem_of(self.solved.proof).about(program)
        return self.solved
