"""What the float solvers return on a small table, which is found only when it is first read."""

from dataclasses import dataclass

from verifier.kernel import Program
from verifier.search.floats.runs import SolverRun

_MOST_ROWS, _MOST_ENTRIES = 2000, 20_000


@dataclass(frozen=True)
class FloatComparison:
    program: Program

    @property
    def is_quick(self) -> bool:
        rows, width = self.program.rows.parts[0].height, self.program.width
        return rows <= _MOST_ROWS and rows * width <= _MOST_ENTRIES and not self.program.auxiliary

    def runs(self) -> tuple[SolverRun, ...]:
        import numpy as np

        from verifier.search.plan import Search  # scipy is slow to load

        search = Search(self.program, "cvxpy")
        with np.errstate(all="ignore"):
            _ = search.solver_guess
        return tuple(search.runs)
