"""The exact optimum of a linear program, by iterative refinement of a float basis.

A basis is judged in many digits. If it is slightly off, the simplex method goes on from it in a
copy of the program whose violations are magnified (Gleixner, Steffy and Wolter, 2016).
"""

import math
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from functools import cached_property

import numpy as np
from flint import fmpq
from scipy import sparse

from ..budget import OutOfBudget, Progress
from ..floats.scaling import Floats
from .integers import FloatView, IntegerProgram
from .lifting import IllConditioned, Scaled, Solver, Words
from .standard_form import Optimum, StandardForm
from .systems import SystemSolution
from .tableau import is_affordable, run_on_the_tableau
from .with_highs import Place, SimplexRun, simplex

NO_OPTIMUM = ("infeasible", "unbounded")
_MOST_REPAIRS = 20
_CUT = 1e6  # a magnified price goes no higher
_FARTHER = 1e3  # a magnified bound that is this many times as far is dropped


class NoOptimum(OutOfBudget):
    """The simplex method found the program infeasible or unbounded, or nearly so."""

    def __init__(self) -> None:
        super().__init__("the simplex method found no optimal basis")


class Vertex:
    """The primal and the dual solution of a basis. Rows whose slacks are basic take no part."""

    def __init__(self, lp: IntegerProgram, basis: Words):
        """The basis must be one of HiGHS's, since a structurally singular one can crash SuperLU."""
        self.lp, self.basis, width = lp, basis, lp.width
        self.basic = np.flatnonzero(basis[:width] == Place.BASIC)
        self.tight = np.flatnonzero(basis[width:] != Place.BASIC)
        if len(self.basic) != len(self.tight):
            raise IllConditioned
        at_bounds = [basis == Place.LOWER, basis == Place.UPPER]
        levels = np.where(at_bounds[0], lp.bounds[0], np.where(at_bounds[1], lp.bounds[1], 0))
        self.resting = levels[:width]
        right = (levels[width:] - lp.matrix.times(self.resting))[self.tight].tolist()
        system = lp.matrix.square(self.tight, self.basic, width, lp.longest)
        solvers: Sequence[Solver | None] = None, None
        with suppress(IllConditioned):
            solvers = system.solvers()
        self.primal = SystemSolution(system, solvers[0], right)
        self.dual = SystemSolution(system.transposed(), solvers[1], lp.costs[self.basic].tolist())

    @cached_property
    def view(self) -> FloatView:
        return self.lp.seen_from(*self._spread(self.primal.rough(), self.dual.rough()))

    def optimum(self, most_bits: float) -> Optimum:
        point, duals = self._spread(self.primal.exact(most_bits), self.dual.exact(most_bits))
        return Optimum(self.lp.levels(point, range(self.lp.width)), self.lp.exact_prices(duals))

    def levels(self, wanted: Sequence[int], most_bits: float | None) -> list[fmpq]:
        """Without a limit on their length, only the rough ones."""
        basics = self.primal.rough() if most_bits is None else self.primal.exact(most_bits)
        return self.lp.levels(self._spread(basics, self.dual.rough())[0], wanted)

    def _spread(self, basics: Scaled, duals: Scaled) -> tuple[Scaled, Scaled]:
        x, y = self.resting * basics.denominator, np.zeros(self.lp.height, object)
        x[self.basic] = np.fromiter(basics.numerators, object, len(self.basic))
        y[self.tight] = np.fromiter(duals.numerators, object, len(self.tight))
        return basics._replace(numerators=x.tolist()), duals._replace(numerators=y.tolist())


class Simplex:
    """One linear program, in integers and in floats. The form's hessian is ignored.

    What is known of it, such as "unbounded" among the `impossible`, overrules a float solver.
    """

    def __init__(self, form: StandardForm, progress: Progress, impossible: Collection[str] = ()):
        self.lp, self.progress, self.impossible = IntegerProgram(form), progress, impossible
        self.matrix, self.needs_the_tableau = self.lp.floats(), False

    def in_floats(self, start: Words | None = None) -> SimplexRun:
        prices, lower, upper = self.lp.seen_from_the_origin()
        self.progress("running the simplex method")
        return _from_either_start(prices[: self.lp.width], self.matrix, lower, upper, start)

    def solved(self) -> Optimum:
        return self.refined(self.in_floats()).optimum(math.inf)

    def refined(
        self, run: SimplexRun, will_do: Callable[[FloatView], bool] | None = None
    ) -> Vertex:
        """An optimal vertex, or a feasible one that will do, from the basis of a run."""
        basis, seen = self._basis_of(run), Counter[bytes]()
        for k in range(1, _MOST_REPAIRS + 1):
            seen[key := basis.tobytes()] += 1
            self.progress(f"refining the basis (round {k})")
            view = (vertex := Vertex(self.lp, basis)).view
            primal, dual = view.violations
            if not primal and (not dual or (will_do and will_do(view))):
                return vertex
            if seen[key] > 2:
                break
            if not self.needs_the_tableau and seen[key] == 1:
                run = self._magnified(basis, view, primal, dual, _CUT)
                if run.status != "optimal":  # the cuts may be to blame
                    run = self._magnified(basis, view, primal, 0.0 if primal else dual, _CUT**2)
                if (
                    run.status == "optimal"
                    or not self._is_in_doubt(run)
                    or not is_affordable(self.lp)
                ):
                    basis = self._basis_of(run)
                    continue
            if not is_affordable(self.lp):
                break
            self.needs_the_tableau = True
            basis = self._basis_of(run_on_the_tableau(self.lp, basis, view))
        raise OutOfBudget("the basis could not be repaired")

    def _is_in_doubt(self, run: SimplexRun) -> bool:
        return run.has_failed or set(run.status.split("_or_")) <= set(self.impossible)

    def _basis_of(self, run: SimplexRun) -> Words:
        """The run's, or else that of the slacks."""
        if run.status != "optimal" and not self._is_in_doubt(run):
            raise NoOptimum
        if run.basis is not None:
            return run.basis
        has_lower, has_upper = self.lp.has_bound[:, : self.lp.width]
        own = np.where(has_lower, Place.LOWER, np.where(has_upper, Place.UPPER, Place.ZERO))
        return np.r_[own, np.full(self.lp.height, Place.BASIC)]

    def _magnified(
        self, basis: Words, view: FloatView, primal: float, dual: float, cut: float
    ) -> SimplexRun:
        """These two violations become 1. With no dual one, a price that violates is ignored."""
        costs = np.clip(view.prices / dual if dual else view.pressing_prices, -cut, cut)
        (lower, upper), height = view.magnified_bounds(primal, _FARTHER * cut), self.lp.height
        # Each row gets a variable, since its price is a cost here.
        matrix = sparse.hstack([self.matrix, -sparse.eye_array(height)], "csc")
        lower, upper = (np.r_[ends, np.zeros(height)] for ends in (lower, upper))
        start = np.r_[basis, np.full(height, Place.LOWER)]
        run = _from_either_start(costs, matrix, lower, upper, start)
        if run.basis is None:
            return run
        own, of_equations = np.split(run.basis, [len(basis)])
        own[self.lp.width :][of_equations == Place.BASIC] = Place.BASIC
        return run._replace(basis=own)


def _from_either_start(
    costs: Floats, matrix: sparse.csc_array, lower: Floats, upper: Floats, start: Words | None
) -> SimplexRun:
    """A given basis may be too ill conditioned for the simplex method to leave it."""
    run = simplex(costs, matrix, lower, upper, start)
    if start is None or not run.has_failed:
        return run
    afresh = simplex(costs, matrix, lower, upper)
    return run if afresh.has_failed and afresh.basis is None else afresh
