"""From a program to a theorem: the strategies that apply are tried in the order of one table."""

from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

import numpy as np

from verifier.kernel import (
    IDENTITY,
    SEMIDEFINITE,
    TALL,
    WIDE,
    Coordinates,
    Matrix,
    OutOfTime,
    Rejected,
    Solved,
    SparseMatrix,
    Status,
    TooLarge,
)
from verifier.kernel.arrays import PackedMatrix

from . import strategies
from .budget import Attempt, OutOfBudget, in_users_terms
from .context import FLOAT_DIGITS, FLOAT_FAILURES, Context
from .shapes import may_have_kinks
from .simplex.standard_form import SHORT_ROW

_DENSE = 300  # variables up to which a strategy may work with a dense matrix in them
_NARROW = 40  # and those up to which the exact solver is quick, if its start is good
_MANY_ENTRIES = 1000
_NOT_APPLICABLE = "it found no candidate"


class Search(Context):
    """A program with the traits that the plan asks about."""

    def certify(self) -> Solved:
        """Raises OutOfBudget, with what was tried, if every strategy fails."""
        with np.errstate(all="ignore"):
            if self.uses_cvxpy:  # the solvers' own answers are reported, even where none is needed
                _ = self.solver_guess
            # No other strategy knows a quadratic form, or a semidefinite cone.
            plan = [_BASIS] if self.program.hessian else PLAN
            plan = [_PATH] if SEMIDEFINITE in self.program.cones else plan
            for name, run in {x.name: x.run for x in plan if x.applies(self)}.items():
                solved = self._attempted(name, run)
                if solved and solved.findings.status != Status.FINITE:
                    return solved
                self.best = self.best or solved
        if self.best is None:
            raise OutOfBudget(self._account())
        return self.best

    def _attempted(self, name: str, run: Callable[[Context], Solved | None]) -> Solved | None:
        try:
            solved = run(self)
        except OutOfTime:
            self.attempts.append(Attempt(name, "the time limit was reached"))
            raise
        except (Rejected, OutOfBudget, TooLarge, *FLOAT_FAILURES) as failure:
            self.attempts.append(Attempt(name, in_users_terms(failure)))
            return None
        outcome = "certified" if solved else _NOT_APPLICABLE
        if solved and solved.findings.status == Status.FINITE:
            outcome = "it certified only the optimum"
        self.attempts.append(Attempt(name, outcome))
        return solved

    def _account(self) -> str:
        reasons = (x.outcome for x in self.attempts if x.outcome != _NOT_APPLICABLE)
        first = next(reasons, "no float solver found a solution or a ray")
        return f"{first} (tried: {', '.join(x.strategy for x in self.attempts)})"

    @property
    def is_piecewise(self) -> bool:
        """Whether its objective is piecewise quadratic, so that a rational optimum may exist."""
        return self.shapes is not None

    @property
    def is_linear(self) -> bool:
        return all(block.function is IDENTITY for _, block in self.program.blocks)

    @property
    def is_piecewise_linear(self) -> bool:
        return self.shapes is not None and not any(shape.is_curved for shape in self.shapes)

    @property
    def is_free(self) -> bool:
        """Whether it is smooth, and has no constraint whose multiplier a user could ask for."""
        return self.is_smooth and not self.program.posed_rows and not self.program.strict

    @property
    def suits_floats(self) -> bool:
        """Whether it is smooth and free, and no more digits are asked of it than floats give."""
        is_enough = self.float_digits is not None and self.float_digits <= FLOAT_DIGITS
        return is_enough and self.is_smooth and not (self.program.constraints or self.is_piecewise)

    @property
    def is_tall(self) -> bool:
        return isinstance(self.program.rows.parts[0], PackedMatrix) and self.program.width <= _DENSE

    @property
    def is_large_and_sparse(self) -> bool:
        rows = self.program.rows.parts[0]
        is_table = bool(self.program.events) and isinstance(rows, SparseMatrix)
        return is_table and max(rows.height, rows.width) >= TALL

    @property
    def is_worth_newton(self) -> bool:
        """Whether it is a smooth model without constraints, which dense algebra can handle."""
        is_small = self.program.width <= _DENSE and (self.quick or not self.is_tiny)
        return not self.is_piecewise and self.is_general and self.is_free and is_small

    @property
    def has_few_rows(self) -> bool:
        return self.program.rows.parts[0].height <= self.program.width

    @property
    def is_dense(self) -> bool:
        """Whether it has only linear inequalities, and few enough variables for dense algebra."""
        return not self.is_general and self.program.width <= WIDE + 1

    @property
    def is_wide(self) -> bool:
        return not self.is_general and self.program.width > _DENSE

    @property
    def is_least_squares(self) -> bool:
        """Whether its squared rows have more entries than all its constraints, and are many."""
        blocks = zip(self.program.blocks, self.shapes or (), strict=False)
        squared = sum(_long_entries(block.rows) for (_, block), shape in blocks if shape.is_curved)
        others = sum(_long_entries(part.rows) for _, part in self.program.constraints)
        return squared > max(others, _MANY_ENTRIES)

    @cached_property
    def has_kinked_penalty(self) -> bool:
        blocks = (block for _, block in self.program.blocks if isinstance(block.rows, Coordinates))
        return any(may_have_kinks(block.function) for block in blocks)

    @property
    def has_good_start(self) -> bool:
        """Whether the exact solver begins near the optimum, or has no kinks to walk along."""
        is_curved = bool(self.shapes and self.shapes[0].is_curved)
        return self.uses_cvxpy or self.is_tiny or bool(self.near) or is_curved


def _long_entries(rows: Matrix) -> int:
    """Those of the rows that are more than a bound or a difference."""
    lengths = (len(rows.entries(i)) for i in range(rows.height))
    return sum(length for length in lengths if length > SHORT_ROW)


class Strategy(NamedTuple):
    """One that is listed twice runs once, at the first place where it applies."""

    name: str
    run: Callable[[Context], Solved | None]
    applies: Callable[[Search], bool]
    reason: str


_BASIS = Strategy(
    "simplex basis",
    strategies.simplex_basis,
    lambda s: s.is_piecewise and s.is_general and s.program.is_polyhedral,
    "A float solver's basis, or its active set, gives sparse equations to solve exactly.",
)
_PATH = Strategy(
    "central path",
    strategies.central_path,
    lambda s: s.is_linear and not s.program.is_polyhedral,
    "It needs no regular solution, and reduces a side without an interior to its face.",
)
PLAN = (
    Strategy(
        "vectorized check",
        strategies.vectorized,
        lambda s: s.is_tall and s.suits_floats,
        "Floats with bounds on their rounding need no object for each row.",
    ),
    Strategy(
        "vectorized check with a ridge",
        strategies.vectorized_with_ridge,
        lambda s: s.is_large_and_sparse and s.suits_floats,
        "A ridge gives the curvature, so that no matrix in the variables is needed.",
    ),
    Strategy(
        "active set",
        strategies.exact_or_enclosed,
        lambda s: s.is_piecewise and s.is_general and s.is_least_squares,
        "Many squares of long rows fill in a sparse LU, and FLINT's dense solve is then quicker.",
    ),
    _BASIS,
    _BASIS._replace(
        applies=lambda s: s.is_piecewise_linear and s.is_wide and s.has_few_rows,
        reason="A table with fewer rows than features has a small basis.",
    ),
    Strategy(
        "float vertex",
        strategies.float_vertex,
        lambda s: s.is_piecewise and s.is_dense and not s.is_wide,
        "The float solution's kinks give one small system, whose solution is usually optimal.",
    ),
    Strategy(
        "few pivots",
        strategies.few_pivots,
        lambda s: s.is_piecewise and s.is_dense and s.program.width <= _NARROW and s.has_good_start,
        "With few variables and a good start, exact pivots are quick.",
    ),
    Strategy(
        "active set",
        strategies.exact_or_enclosed,
        lambda s: s.is_piecewise,
        "An interior-point solution shows the active constraints, whose equations are sparse.",
    ),
    Strategy(
        "separation",
        strategies.float_escape,
        lambda s: not s.is_piecewise and s.is_wide and (s.is_dense or not s.program.blocks[1:]),
        "With many variables the rows are often separable, and then no minimizer exists.",
    ),
    Strategy(
        "corrected Newton step",
        strategies.corrected_newton,
        lambda s: s.is_worth_newton and s.program.auxiliary <= _NARROW,
        "A smooth model is solved as a table is, unless many auxiliary variables make it sparse.",
    ),
    Strategy(
        "duality gap",
        strategies.duality_gap,
        lambda s: not s.is_piecewise and (s.is_general or s.is_wide or s.has_kinked_penalty),
        "Only this rule takes equations and cones, stays sparse, and shows exact zeros.",
    ),
    Strategy(
        "corrected Newton step",
        strategies.corrected_newton,
        lambda s: (
            s.is_worth_newton or (not s.is_piecewise and s.is_dense and not s.has_kinked_penalty)
        ),
        "One precise step from the float minimizer is the quickest proof for a smooth objective.",
    ),
    Strategy(
        "Farkas proof or ray",
        strategies.contradiction_or_ray,
        lambda s: s.is_general,
        "A program without a float solution may be infeasible or unbounded.",
    ),
    Strategy(
        "exact Newton steps",
        strategies.exact_newton,
        lambda s: s.is_piecewise and s.is_dense,
        "Without kinks, Newton's method in rationals ends at the minimizer.",
    ),
    _BASIS._replace(
        applies=lambda s: s.is_piecewise_linear and s.program.is_polyhedral,
        reason="It repairs an active set that floats got wrong, however badly the rows are scaled.",
    ),
    Strategy(
        "exact pivots",
        strategies.pivoting,
        lambda s: s.is_piecewise and (s.is_dense or (s.is_general and s.program.is_polyhedral)),
        "Exact pivots finish from any start, however badly floats did.",
    ),
    Strategy(
        "unbounded ray",
        strategies.unbounded_ray,
        lambda s: not s.is_piecewise and (s.is_dense or s.is_general),
        "The objective may fall without bound.",
    ),
    Strategy(
        "exact ray to the infimum",
        strategies.escape_ray,
        lambda s: (
            not s.is_piecewise
            and (s.is_general or (s.is_dense and (s.is_tiny or bool(s.program.constraints))))
        ),
        "The infimum may only be approached. Floats cannot look for that under constraints.",
    ),
    Strategy(
        "separation",
        strategies.float_escape,
        lambda s: not s.is_piecewise and not s.is_general,
        "The infimum may only be approached, along a direction that floats can find.",
    ),
    Strategy(
        "plateau",
        strategies.plateau,
        lambda s: not s.is_piecewise and (s.is_dense or s.is_general),
        "A high power has no curvature where it vanishes, but its square has the same minimizers.",
    ),
    Strategy(
        "multiprecision Newton",
        strategies.multiprecision_newton,
        lambda s: not s.is_piecewise and s.is_dense,
        "It needs no accurate float start, so it copes with badly scaled numbers.",
    ),
    Strategy(
        "duality gap",
        strategies.duality_gap,
        lambda s: True,
        "It encloses the optimum of any program, where no exact answer was found.",
    ),
    _PATH,
    Strategy(
        "exact pivots",
        strategies.pivoting,
        lambda s: s.is_piecewise and s.is_general,
        "The optimum without the curved cones may happen to lie in them.",
    ),
    Strategy(
        "exact ray to the infimum",
        strategies.escape_ray,
        lambda s: not s.is_piecewise and s.is_dense,
        "Floats may have missed the direction.",
    ),
)
