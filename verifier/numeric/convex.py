"""The cvxpy program that minimizes a problem's risk, and what each float solver makes of it."""

import warnings
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache, reduce
from typing import Any

import cvxpy as cp
import numpy as np

from verifier.kernel.grammar import Affine, Convex, Exp, Huber, Max, Power, Softplus, Sum
from verifier.kernel.instance import Instance
from verifier.kernel.numbers import ZERO
from verifier.model.results import SolverRun

from .scaling import Floats, Scaled, to_float
from .starts import Guess

# Most accurate first. The limits only stop a solver that is getting nowhere.
_OPTIONS: dict[str, dict[str, Any]] = {
    "HIGHS": {"time_limit": 20.0, "threads": 1},
    "CLARABEL": {},
    "ECOS": {},
    "SCS": {"max_iters": 5000},
}
_REUSED_ENTRIES = 100  # programs up to this size are compiled once, with their data as parameters
_compiled: dict[object, "_Posed"] = {}


def expression(loss: Convex, z: Any) -> Any:
    """The loss of each entry of a cvxpy expression."""
    match loss:
        case Affine(slope, intercept):
            return to_float(slope) * z + to_float(intercept)
        case Sum(terms):
            return sum(to_float(weight) * expression(term, z) for weight, term in terms)
        case Max(terms):
            return reduce(cp.maximum, (expression(term, z) for term in terms))
        case Exp(inner):
            return cp.exp(expression(inner, z))
        case Softplus(inner):
            return cp.logistic(expression(inner, z))
        case Power(Affine() as inner, exponent):
            square = cp.square(expression(inner, z))
            return square if exponent == 2 else cp.power(square, exponent // 2)
        case Power(inner, exponent):
            return cp.power(cp.pos(expression(inner, z)), exponent)
        case Huber(inner, knee):
            return cp.huber(cp.pos(expression(inner, z)), to_float(knee))


@cache
def installed_solvers() -> tuple[str, ...]:
    return tuple(name for name in _OPTIONS if name in cp.installed_solvers())


class _Posed:
    """Margins are variables of their own: SCS needs a constraint, and its dual gives the pulls."""

    def __init__(self, loss: Convex, data: dict[str, Floats], reusable: bool):
        self.inputs: dict[str, Any] = {
            name: cp.Parameter(value.shape, nonneg=name in ("masses", "ridge"))
            if reusable
            else value
            for name, value in data.items()
        }
        count, width = data["rows"].shape
        self.u, margins = cp.Variable(width), cp.Variable(count)
        self.constraints = [margins == self.inputs["rows"] @ self.u]
        risk = self.inputs["masses"] @ expression(loss, margins)
        if "ridge" in data:
            risk += self.inputs["ridge"] @ cp.square(self.u) / 2
        if "normals" in data:
            self.constraints.append(self.inputs["normals"] @ self.u >= self.inputs["bounds"])
        self.is_linear = risk.is_pwl()
        # One problem for each solver, since a problem keeps only its last compilation.
        self.problems = {name: cp.Problem(cp.Minimize(risk), self.constraints) for name in _OPTIONS}


def solver_runs(
    instance: Instance, scaled: Scaled, solvers: Sequence[str] | None = None
) -> Iterator[tuple[SolverRun, Guess | None]]:
    data = _data(instance, scaled)
    posed = _pose(instance.loss, data)
    for name in installed_solvers() if solvers is None else solvers:
        if name != "HIGHS" or posed.is_linear:
            yield _run(name, posed, instance, scaled, data)


def _data(instance: Instance, scaled: Scaled) -> dict[str, Floats]:
    data = {"rows": scaled.matrix, "masses": np.array(list(map(to_float, instance.masses)))}
    if instance.ridge != 0:
        data["ridge"] = scaled.ridge(instance.ridge)
    if instance.constraints:
        normals = [scaled.scaled_row(row) for row, _ in instance.constraints]
        data["normals"] = np.array([list(map(to_float, row)) for row in normals])
        data["bounds"] = np.array([to_float(bound) for _, bound in instance.constraints])
    return data


def _pose(loss: Convex, data: dict[str, Floats]) -> _Posed:
    if data["rows"].size > _REUSED_ENTRIES:
        return _Posed(loss, data, reusable=False)
    key = repr(loss), tuple((name, value.shape) for name, value in data.items())
    if len(_compiled) > 200:
        _compiled.clear()
    if key not in _compiled:
        _compiled[key] = _Posed(loss, data, reusable=True)
    return _compiled[key]


def _run(
    name: str, posed: _Posed, instance: Instance, scaled: Scaled, data: dict[str, Floats]
) -> tuple[SolverRun, Guess | None]:
    try:
        with warnings.catch_warnings(action="ignore"):
            for key, value in data.items():
                if isinstance(posed.inputs[key], cp.Parameter):
                    posed.inputs[key].value = value
            problem = posed.problems[name]
            canonical, chain, inverse = problem.get_problem_data(
                name, solver_opts=dict(_OPTIONS[name])
            )
            raw = chain.solve_via_data(problem, canonical, False, False, dict(_OPTIONS[name]))
            problem.unpack_results(raw, chain, inverse)
    except Exception as failure:  # solvers fail in many ways, and none may stop the exact phase
        return SolverRun(name, f"failed: {type(failure).__name__}"), None
    u = posed.u.value
    if u is None or not np.isfinite(u).all() or not np.isfinite(problem.value):
        return SolverRun(name, problem.status), None
    margins = instance.rows.times(scaled.exact(u))
    error = sum((p for p, z in zip(instance.masses, margins, strict=True) if z <= 0), ZERO)
    run = SolverRun(name, problem.status, float(problem.value), _gap(name, raw), str(error))
    with np.errstate(all="ignore"):
        slopes = [-np.ravel(c.dual_value) for c in posed.constraints]
        slopes[0] = slopes[0] / data["masses"]
    levels = [data[key] @ u for key in ("rows", "normals") if key in data]
    return run, Guess(u, np.concatenate(levels), np.concatenate(slopes))


def _gap(name: str, raw: Any) -> float | None:
    """The solver's own primal objective minus its dual one."""
    with suppress(KeyError, AttributeError):
        if name == "CLARABEL":
            return float(raw.obj_val - raw.obj_val_dual)
        primal, dual = {"ECOS": ("pcost", "dcost"), "SCS": ("pobj", "dobj")}[name]
        return float(raw["info"][primal] - raw["info"][dual])
    return None
