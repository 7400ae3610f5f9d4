"""`problem.solve(method="verifier")`: the one place that writes values into a user's model."""

import math
import sys
import warnings
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from verifier.kernel import InputError, Status
from verifier.search.budget import silent

from .program import certify
from .quantity import UndecidedError
from .solution import Solution
from .solving import changed

if TYPE_CHECKING:
    import cvxpy

    from verifier.inputs.floats import Reading

_STATUSES = {
    Status.ATTAINED: "optimal",
    Status.ATTAINED_NEARBY: "optimal",
    Status.INFEASIBLE: "infeasible",
    Status.UNBOUNDED: "unbounded",
}


def register() -> None:
    """Makes "verifier" a method of cvxpy's `Problem.solve`."""
    import cvxpy

    cvxpy.Problem.register_solve("verifier", _solve)


def _solve(
    problem: "cvxpy.Problem",
    solver: object = None,
    *,
    warm_start: bool = True,
    verbose: bool = False,
    gp: bool = False,
    floats: "Reading" = "typed",
    digits: int = 20,
    exact: bool = False,
    time_limit: float = math.inf,
) -> float:
    """`solver` and `warm_start` are ignored, so that a call needs no other change."""
    import cvxpy
    from cvxpy.problems.problem import SolverStats
    from cvxpy.reductions.solution import Solution as Result

    progress = (lambda stage: print(f"{stage}...", file=sys.stderr)) if verbose else silent
    solve = partial(certify, digits=digits, exact=exact, time_limit=time_limit, progress=progress)
    solution = solve(problem, gp=gp, floats=floats)
    if solution.status not in _STATUSES:
        raise cvxpy.SolverError(" ".join([f"The status is {solution.status}.", *solution.notes]))
    if solution.status == Status.ATTAINED_NEARBY:
        warnings.warn(solution.notes[0], stacklevel=3)
    if solution.optimum is None:
        is_high = (solution.status == Status.INFEASIBLE) == isinstance(
            problem.objective, cvxpy.Minimize
        )
        value, primal = math.inf if is_high else 0.0 if gp else -math.inf, {}
    else:
        value = float(solution.optimum)
        primal = {x.id: _point(solution, x) for x in problem.variables()}
    problem.unpack(Result(_STATUSES[solution.status], value, primal, {}, {}))
    for constraint in problem.constraints:
        _save_multiplier(constraint, solution)
    problem._value = value  # cvxpy has evaluated the objective again, in floats
    problem._solver_stats = SolverStats("verifier", extra_stats=solution)
    return value


def _point(solution: Solution, variable: "cvxpy.Variable") -> object:
    import cvxpy
    import numpy as np

    if solution._arrays.is_geometric:
        logarithms = changed(solution, _arrays=replace(solution._arrays, is_geometric=False))
        return np.exp(np.array(logarithms.point(variable), float))
    if variable.is_complex():
        real, imag = (
            np.array(solution.point(f(variable)), float) for f in (cvxpy.real, cvxpy.imag)
        )
        return real + 1j * imag
    return _floats(solution.point(variable))


def _save_multiplier(constraint: "cvxpy.Constraint", solution: Solution) -> None:
    try:
        found = solution.multiplier(constraint)
        values = list(map(_floats, found if isinstance(found, list) else [found]))
    except (InputError, UndecidedError):
        values = [None] * len(constraint.dual_variables)
    for variable, value in zip(constraint.dual_variables, values, strict=True):
        variable.save_value(value)


def _floats(numbers: object) -> object:
    import numpy as np

    return np.array(numbers, dtype=float)[()]
