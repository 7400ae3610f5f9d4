"""Which rule settles a program, and the rules for programs that have no minimizer."""

from dataclasses import replace
from typing import TypeAlias

from verifier.kernel.answers import Status
from verifier.kernel.arithmetic.numbers import ZERO, Number, Vector, dot, total
from verifier.kernel.functions.tails import Asymptote, asymptote
from verifier.kernel.refusals import Rejected, excerpt, require
from verifier.kernel.theorem import SEAL, Theorem

from ..arithmetic.matrices import long_dot
from ..arithmetic.numbers import Enclosure, ends
from ..functions.convex import is_nonnegative
from .curvature import check_curvature
from .domain import within_the_domain
from .duality import check_curve, check_duality
from .ellipsoid import check_ellipsoid
from .findings import Findings
from .gap import check_gap
from .minorant import check_minorant
from .newton import check_newton
from .program import Program
from .proofs import (
    Curvature,
    Curve,
    Duality,
    Ellipsoid,
    Escape,
    Feasible,
    Gap,
    Infeasible,
    Minorant,
    Newton,
    Proof,
    Ridge,
    Stationary,
    Unbounded,
)
from .ridge import check_ridge
from .scores import objective_at
from .stationarity import check_stationary

Solved: TypeAlias = Theorem[Program, Proof[Number], Findings]


def check_solution(program: Program, proof: Proof[Number]) -> Solved:
    knows_forms = isinstance(proof, Stationary | Minorant | Infeasible | Unbounded)
    require(knows_forms or not program.hessian, "this rule takes no quadratic form")
    match proof:
        case Minorant():
            found = check_minorant(program, proof)
        case Duality():
            found = check_duality(program, proof)
        case Unbounded():
            found = _check_unbounded(program, proof)
        case Curve():
            found = check_curve(program, proof)
        case Escape():
            found = _check_escape(program, proof)
        case Newton():
            found = check_newton(program, proof)
        case Ellipsoid():
            found = check_ellipsoid(program, proof)
        case Ridge():
            found = check_ridge(program, proof)
        case Feasible():
            found = _check_feasible(program, proof)
        case Infeasible():
            found = _check_infeasible(program, proof)
        case _:
            found = _check_attained(program, proof)
    found = within_the_domain(program, proof, found)
    return Theorem(SEAL, program, proof, _as_posed(program, found), found.lemmas)


def _as_posed(program: Program, found: Findings) -> Findings:
    """Without the auxiliary variables, and with the sign of the objective as it was given."""
    if program.is_negated and found.optimum is not None:
        found = replace(found, optimum=-found.optimum)
    if not program.events:
        found = replace(found, best_error=None, worst_error=None)
    minimizer = found.minimizer and found.minimizer[: program.visible]
    return replace(found, minimizer=minimizer, limit=found.limit[: program.visible])


def _check_attained(program: Program, proof: Stationary[Number] | Curvature | Gap) -> Findings:
    match proof:
        case Stationary():
            return check_stationary(program, proof)
        case Curvature():
            return check_curvature(program, proof)
        case Gap():
            return check_gap(program, proof)
    raise Rejected(f"{excerpt(type(proof).__name__)} is no rule for a minimizer")


def _check_feasible(program: Program, proof: Feasible[Number]) -> Findings:
    program.require_feasible(proof.point)
    is_bounded = all(is_nonnegative(block.function) for _, block in program.blocks)
    require(is_bounded, "this rule needs functions that are not negative")
    optimum = Enclosure(ZERO, ends(objective_at(program, proof.point))[1])
    return Findings(Status.FINITE, frozenset(), optimum, optimum)


def _check_infeasible(program: Program, proof: Infeasible[Number]) -> Findings:
    """The weighted slacks are not negative at a feasible point, yet sum to a negative constant."""
    multipliers = program.by_row(proof.multipliers)
    rows = program.rows.combine([multipliers.get(i, ZERO) for i in range(program.rows.height)])
    require(all(x == 0 for x in rows), "the weighted constraints do not cancel")
    shortfall = long_dot(list(program.bounds.values()), proof.multipliers)
    require(shortfall > 0, "the weighted constraints do not contradict each other")
    return Findings(Status.INFEASIBLE, frozenset({"farkas"}), gap=None)


def _along(program: Program, direction: Vector) -> dict[int, tuple[Number, Asymptote]]:
    """How fast each row moves along a feasible ray, and the line that its function tends to."""
    program.require_point(direction)
    require(program.broken_row(direction, is_direction=True) is None, "the ray is infeasible")
    moving = {}
    for start, block in program.blocks:
        lines = {side: asymptote(block.function, side) for side in (-1, 1)}
        for i, rate in enumerate(block.rows.times(direction), start):
            if rate != 0:
                side = 1 if rate > 0 else -1
                if not (line := lines[side]):
                    raise Rejected(f"the term of row {i} outgrows every line along the ray")
                moving[i] = side * rate, line
    return moving


def _check_unbounded(program: Program, proof: Unbounded[Number]) -> Findings:
    """From a feasible point, the objective falls along the ray at a rate that stays negative."""
    program.require_point(proof.start)
    require(program.broken_row(proof.start) is None, "the start is infeasible")
    moving = _along(program, proof.direction).items()
    bends = program.hessian.times(proof.direction) if program.hessian else ()
    require(all(x == 0 for x in bends), "the quadratic form grows along the ray")
    slope = total(program.weights[i] * rate * line.slope for i, (rate, line) in moving)
    require(slope < 0, "the risk does not fall without bound along the ray")
    return Findings(Status.UNBOUNDED, frozenset({"recession"}), gap=None)


def _check_escape(program: Program, proof: Escape[Number]) -> Findings:
    """The moving rows tend to their functions' infima and never reach them; the rest stay put."""
    moving = _along(program, proof.direction)
    lines = [line for _, line in moving.values()]
    require(all(line.slope == 0 for line in lines), "the loss has no limit along the ray")
    require(any(not line.reached for line in lines), "no term keeps falling along the ray")
    limit = dot((program.weights[i] for i in moving), (line.intercept for line in lines))
    resting = program.without(moving)
    if not resting.parts:
        return Findings(Status.NOT_ATTAINED, frozenset({"recession"}), limit)
    rest = _check_attained(resting, proof.rest or Stationary([ZERO] * program.width, {}))
    assert rest.optimum is not None
    found = Findings(
        Status.NOT_ATTAINED, rest.lemmas | {"recession"}, limit + rest.optimum, rest.gap
    )
    if not isinstance(proof.rest, Curvature):
        return found
    entries = zip(rest.minimizer or (), proof.direction, *proof.rest.flat, strict=True)
    return replace(found, limit=[x if all(d == 0 for d in ds) else None for x, *ds in entries])
