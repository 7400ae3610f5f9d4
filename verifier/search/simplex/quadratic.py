"""The exact optimum of a quadratic program, from the active set of an interior-point solution.

Apart from complementarity, the conditions for a minimum are linear. The simplex method looks among
their solutions for one at which the slacks of the active set are 0, and so are the multipliers of
the other bounds. If the active set was wrong, Frank and Wolfe's steps on the duality gap repair it.
"""

import math
from typing import NamedTuple, TypeAlias

import clarabel
import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from verifier.kernel import ONE, ZERO, timed

from ..budget import OutOfBudget, Progress
from ..floats import with_clarabel
from ..floats.runs import SolverRun
from ..floats.scaling import Floats, sparse_floats
from .integers import FloatView
from .lifting import Words
from .standard_form import Optimum, StandardForm
from .vertices import NO_OPTIMUM, Simplex, Vertex
from .with_highs import Place

_Mask: TypeAlias = NDArray[np.bool_]
_PATIENCE = 4  # steps in which there must be progress


class Pairs(NamedTuple):
    """The slack and the multiplier of each inequality: the lower bounds, and then the upper."""

    slacks: Floats
    multipliers: Floats

    @property
    def gap(self) -> float:
        return float(self.slacks @ self.multipliers)

    def towards(self, other: "Pairs") -> "Pairs":
        """The point with the least gap on the way there."""
        mixed = float(self.slacks @ other.multipliers + other.slacks @ self.multipliers) / 2
        mine, theirs = max(other.gap - mixed, 0.0), max(self.gap - mixed, 0.0)
        share = theirs / (mine + theirs) if mine + theirs else float(other.gap <= self.gap)
        rest = mine / (mine + theirs) if mine + theirs else 1 - share
        return Pairs(*(rest * a + share * b for a, b in zip(self, other, strict=True)))


class Conditions:
    """Those for a minimum, as a linear program.

    Its variables are the form's, the level of each row that is an inequality, the multiplier of
    each equation, and that of each inequality. Its rows define those levels and balance the slopes.
    """

    def __init__(self, form: StandardForm, progress: Progress):
        self.form, self.progress, bounds = form, progress, form.bounds
        self.is_equation = np.array([a is not None and a == b for a, b in bounds])
        has_bound = np.array([(a is not None, b is not None) for a, b in bounds]).T
        self.sides, self.levels = np.nonzero(has_bound & ~self.is_equation)
        self.equations = np.flatnonzero(self.is_equation)
        progress("running Clarabel")
        self.run, self.guess = self._interior_solution()

    def vertex(self, has_optimum: bool) -> Vertex:
        """One with no gap. Unless an optimum is known to exist, it may raise NoOptimum."""
        impossible = NO_OPTIMUM if has_optimum else ["unbounded"]
        simplex, is_active = (
            Simplex(self._linear(), self.progress, impossible),
            np.less(*self.guess),
        )
        weights, best = Pairs((~is_active).astype(float), is_active.astype(float)), None
        basis, gaps = self._basis(is_active), list[float]()
        while len(gaps) < _PATIENCE or 2 * gaps[-1] < gaps[-_PATIENCE]:
            simplex.lp.set_costs(self._costs(weights))
            vertex = simplex.refined(simplex.in_floats(basis), lambda x: not self._pairs(x).gap)
            basis, found = vertex.basis, self._pairs(vertex.view)
            if not found.gap:
                return vertex
            weights = best = best.towards(found) if best else found
            gaps.append(best.gap)
            self.progress(f"repairing the active set (step {len(gaps)})")
        raise OutOfBudget("the active set could not be repaired")

    def optimum(self, vertex: Vertex, most_bits: float) -> Optimum:
        values = vertex.levels(range(vertex.lp.width), most_bits)
        prices = [ZERO] * len(self.is_equation)
        for k, y in zip(self.equations.tolist(), values[self._first_multiplier :], strict=False):
            prices[k] = -y
        own = values[self._first_multiplier + len(self.equations) :]
        for k, side, z in zip(self.levels.tolist(), self.sides.tolist(), own, strict=True):
            if z:
                prices[k] += -z if side else z
        return Optimum(values[: self.form.width], prices)

    def _linear(self) -> StandardForm:
        """The multipliers of equations have the opposite sign, which spares negating their rows."""
        form, width = self.form, self.form.width
        linear = StandardForm([ZERO] * width, list(form.variable_bounds))
        self._columns = np.arange(len(self.is_equation))  # the variable that is each level
        for k, (row, ends) in enumerate(timed(zip(form.rows, form.row_bounds, strict=True)), width):
            if self.is_equation[k]:
                linear.add_row(row, *ends)
            else:
                self._columns[k] = level = linear.add_variable(ZERO, *ends)
                linear.add_row({**row, level: -ONE}, ZERO, ZERO)
        self._first_multiplier = linear.width
        balance = [dict(form.hessian.get(j, ())) for j in range(width)]
        sides = [None] * len(self.equations) + self.sides.tolist()
        for k, side in timed(zip(np.r_[self.equations, self.levels].tolist(), sides, strict=True)):
            multiplier = linear.add_variable(ZERO, None if side is None else ZERO, None)
            for j, x in form.rows[k - width].items() if k >= width else [(k, ONE)]:
                balance[j][multiplier] = -x if side == 0 else x
        for row, cost in zip(balance, form.costs, strict=True):
            linear.add_row(row, -cost, -cost)
        self._width = linear.width
        return linear

    def _basis(self, is_active: _Mask) -> Words:
        """That of the active set, which HiGHS mends where it is singular."""
        basis = np.full(self._width + len(self.is_equation), Place.LOWER)
        basis[: self._width - len(self.levels)] = Place.BASIC
        basis[self.equations[self.equations < self.form.width]] = Place.LOWER
        chosen = np.flatnonzero(is_active)
        chosen = chosen[np.unique(self.levels[chosen], return_index=True)[1]]
        basis[self._columns[self.levels[chosen]]] = np.where(
            self.sides[chosen], Place.UPPER, Place.LOWER
        )
        basis[self._width - len(self.levels) + chosen] = Place.BASIC
        return basis

    def _costs(self, weights: Pairs) -> Floats:
        """Each slack costs its partner's weight, and so does each multiplier."""
        signed = np.where(self.sides, -weights.multipliers, weights.multipliers)
        costs = np.bincount(self._columns[self.levels], signed, self._width).astype(float)
        costs[self._width - len(self.levels) :] = weights.slacks
        return costs

    def _pairs(self, view: FloatView) -> Pairs:
        at = self._columns[self.levels]
        slacks = np.where(self.sides, view.upper[at], -view.lower[at])
        return Pairs(slacks, -view.lower[self._width - len(self.levels) : self._width])

    def _interior_solution(self) -> tuple[SolverRun, Pairs]:
        form, width, count = self.form, self.form.width, len(self.equations)
        hessian = sparse_floats([form.hessian.get(j, {}) for j in range(width)], width)
        levels = sparse.vstack([sparse.eye_array(width), sparse_floats(form.rows, width)], "csr")
        places, sides = np.r_[self.equations, self.levels], np.r_[np.zeros(count, int), self.sides]
        bounds, signs = form.bounds, np.where(sides, 1.0, -1.0)
        ends = (bounds[k][side] for k, side in zip(places.tolist(), sides.tolist(), strict=True))
        status, solution = with_clarabel.solved(
            sparse.triu(hessian, format="csc"),
            np.array(list(map(float, form.costs))),
            sparse.csc_array(sparse.diags_array(signs) @ levels[places]),
            signs * np.array([float(end or ZERO) for end in ends]),
            [clarabel.ZeroConeT(count), clarabel.NonnegativeConeT(len(self.levels))],
        )
        guess = Pairs(*(np.array(x[count:]) for x in (solution.s, solution.z)))
        self.float_point = np.array(solution.x)
        if not math.isfinite(solution.obj_val):
            return SolverRun(with_clarabel.NAME, status), guess
        gap = solution.obj_val - solution.obj_val_dual
        return SolverRun(with_clarabel.NAME, status, solution.obj_val, gap), guess
