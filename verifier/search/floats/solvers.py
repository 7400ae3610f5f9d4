"""A program posed in cvxpy, and what each float solver makes of it."""

import threading
import warnings
from collections.abc import Iterator, Sequence
from functools import cache, reduce
from typing import assert_never

import cvxpy as cp
import highspy
import numpy as np
from flint import fmpq
from scipy.linalg import block_diag
from scipy.sparse import issparse

from verifier.kernel import (
    EQUAL_TO_ZERO,
    SEMIDEFINITE,
    Affine,
    Block,
    Constraints,
    Convex,
    Enclosure,
    Exp,
    Huber,
    Max,
    Power,
    Program,
    Softplus,
    Sum,
    order_of,
    place_in_triangle,
    time_left,
)
from verifier.search.budget import pass_on_interrupt

from ..cones.table import geometry_of
from .guesses import Guess
from .risk import FloatProgram
from .runs import NOT_APPLICABLE, SolverRun
from .scaling import Floats, to_float, to_floats

# Most accurate first. The limits only stop a solver that is getting nowhere.
_OPTIONS: dict[str, dict[str, float]] = {
    "HIGHS": {"time_limit": 20.0},
    "CLARABEL": {"time_limit": 1e6},
    "ECOS": {},
    "SCS": {"max_iters": 5000, "time_limit_secs": 1e6},
}
_TIGHT: dict[str, dict[str, float]] = {
    "ECOS": {"abstol": 1e-11, "reltol": 1e-11, "feastol": 1e-11},
    "SCS": {"eps_abs": 1e-9, "eps_rel": 1e-9},
}
_OBJECTIVES = {"ECOS": ("pcost", "dcost"), "SCS": ("pobj", "dobj")}  # primal and dual
_INTERRUPTED = {"ECOS": ("exitFlag", -4), "SCS": ("status_val", -5)}
_REUSED_ENTRIES = 100  # programs up to this size are compiled once, with their data as parameters
_compiled: dict[object, "_Posed"] = {}
_LOCK = threading.Lock()  # compiled programs and the filter on warnings are shared by all threads


def expression(loss: Convex, z: cp.Expression) -> cp.Expression:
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
    assert_never(loss)


@cache
def installed_solvers() -> tuple[str, ...]:
    return tuple(name for name in _OPTIONS if name in cp.installed_solvers())


class _Posed:
    """Levels are variables of their own: SCS needs a constraint, and its dual gives the slopes.

    `data` has two arrays for each part of the program: its rows, and its weights or its bound.
    """

    def __init__(self, program: Program, data: list[Floats], reusable: bool):
        are_weights = [x for part in program.parts for x in (False, isinstance(part, Block))]
        self.parameters = (
            [
                cp.Parameter(value.shape, nonneg=nonnegative)
                for value, nonnegative in zip(data, are_weights, strict=True)
            ]
            if reusable
            else []
        )
        inputs = self.parameters or data
        self.u, self.constraints, terms = cp.Variable(program.width), [], []
        for part, rows, numbers in zip(program.parts, inputs[::2], inputs[1::2], strict=True):
            if isinstance(part, Block):
                levels = cp.Variable(rows.shape[0])
                self.constraints.append(levels == rows @ self.u)
                terms.append(numbers @ expression(part.function, levels))
            else:
                self.constraints.append(_in_cone(part, rows @ self.u - numbers))
        objective = cp.Minimize(sum(terms))
        self.is_linear = objective.expr.is_pwl() and program.is_polyhedral
        # One problem for each solver, since a problem keeps only its last compilation.
        self.problems = {name: cp.Problem(objective, self.constraints) for name in _OPTIONS}


def _in_cone(part: Constraints, slacks: cp.Expression) -> cp.Constraint:
    if not part.cone.is_curved:
        return slacks == 0 if part.cone == EQUAL_TO_ZERO else slacks >= 0
    if part.cone == SEMIDEFINITE:  # all its matrices, along the diagonal of one
        lines = range(order_of(part.size))
        places = np.array([[place_in_triangle(i, j) for j in lines] for i in lines])
        cells = block_diag(*(places + run.start + 1 for run in part.runs))
        return cp.reshape(cp.hstack([0, slacks])[cells.ravel()], cells.shape, order="C") >> 0
    runs = cp.reshape(slacks, (part.size, part.rows.height // part.size), order="F")
    return geometry_of(part.cone).in_cvxpy(runs)


def _slopes(constraint: cp.Constraint, part: Block | Constraints) -> Floats:
    """Each row's weight times its slope, which is minus its multiplier."""
    dual = constraint.dual_value
    if isinstance(part, Block):
        return -np.ravel(dual)
    if not part.cone.is_curved:
        return np.ravel(dual) * (1 if part.cone == EQUAL_TO_ZERO else -1)
    if part.cone == SEMIDEFINITE:
        return np.zeros(part.rows.height)  # the central path starts from no guess
    count = part.rows.height // part.size
    return -np.vstack([np.reshape(x, (-1, count)) for x in dual]).ravel(order="F")


def solver_runs(
    floats: FloatProgram, solvers: Sequence[str] | None = None, is_tight: bool = False
) -> Iterator[tuple[SolverRun, Guess | None]]:
    data = []
    for part, matrix in zip(floats.program.parts, floats.matrices, strict=True):
        data += [matrix, to_floats(part.weights if isinstance(part, Block) else part.bounds)]
    with _LOCK:
        posed = _pose(floats.program, data)
    for name in installed_solvers():
        if (name != "HIGHS" or posed.is_linear) and (solvers is None or name in solvers):
            with _LOCK, warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
                result = _run(name, posed, floats, data, is_tight)
            yield result


def _pose(program: Program, data: list[Floats]) -> _Posed:
    if sum(matrix.size for matrix in data[::2]) > _REUSED_ENTRIES or issparse(data[0]):
        return _Posed(program, data, reusable=False)
    functions = [p.function if isinstance(p, Block) else (p.cone, p.size) for p in program.parts]
    key = repr([_float_form(f) for f in functions]), tuple(value.shape for value in data)
    if len(_compiled) > 200:
        _compiled.clear()
    if key not in _compiled:
        _compiled[key] = _Posed(program, data, reusable=True)
    return _compiled[key]


def _float_form(tree: object) -> object:
    """A function's tree with floats for its numbers, which is all that cvxpy sees of it."""
    if isinstance(tree, tuple):
        return type(tree).__name__, *map(_float_form, tree)
    return to_float(tree) if isinstance(tree, fmpq | Enclosure) else tree


def _run(
    name: str, posed: _Posed, floats: FloatProgram, data: list[Floats], is_tight: bool
) -> tuple[SolverRun, Guess | None]:
    problem, program, seconds = posed.problems[name], floats.program, time_left()
    if name == "ECOS" and SEMIDEFINITE in program.cones:
        return SolverRun(name, NOT_APPLICABLE), None
    options = {k: min(x, seconds) if "time" in k else x for k, x in _OPTIONS[name].items()}
    options |= _TIGHT.get(name, {}) if is_tight else {}
    try:
        for parameter, value in zip(posed.parameters, data, strict=False):
            parameter.value = value
        canonical, chain, inverse = problem.get_problem_data(name, solver_opts=dict(options))
        raw = chain.solve_via_data(problem, canonical, False, False, dict(options))
        if name in _INTERRUPTED and raw["info"][_INTERRUPTED[name][0]] == _INTERRUPTED[name][1]:
            pass_on_interrupt()
        problem.unpack_results(raw, chain, inverse)
    except Exception as failure:  # solvers fail in many ways, and none may stop the exact phase
        return SolverRun(name, f"failed: {type(failure).__name__}"), None
    finally:
        if name == "HIGHS":  # otherwise its count of threads would bind the caller's own solves
            highspy.Highs.resetGlobalScheduler(True)
    u = posed.u.value
    if u is None or not np.isfinite(u).all() or not np.isfinite(problem.value):
        return SolverRun(name, problem.status), None
    gap = None
    if name == "CLARABEL":
        gap = float(raw.obj_val - raw.obj_val_dual)
    elif name in _OBJECTIVES:
        primal, dual = (raw["info"][key] for key in _OBJECTIVES[name])
        gap = float(primal - dual)
    duals = np.concatenate(list(map(_slopes, posed.constraints, program.parts)))
    guess = Guess(u, floats.levels(u), duals / to_floats(program.weights))
    return floats.run_at(u, SolverRun(name, problem.status, float(problem.value), gap)), guess
