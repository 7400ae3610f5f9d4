"""Which rule settles one problem, and the two rules for problems that have no minimizer."""

from dataclasses import replace

from .curvature import check_curvature
from .evaluation import Values
from .fields import Json, fields, typed, vector
from .findings import Findings
from .instance import Instance
from .numbers import ZERO, Number, dot
from .refusals import Rejected, excerpt, require
from .rows import Vector
from .stationarity import check_stationary
from .tails import Asymptote, asymptote


def check_solution(instance: Instance, proof: Json, values: Values) -> Findings:
    match typed(proof, dict).get("rule"):
        case "unbounded":
            return _check_unbounded(instance, proof, values)
        case "escape":
            return _check_escape(instance, proof, values)
    return _check_attained(instance, proof, values)


def _check_attained(instance: Instance, proof: Json, values: Values) -> Findings:
    match rule := typed(proof, dict).get("rule"):
        case "stationary":
            return check_stationary(instance, proof, values)
        case "curvature":
            return check_curvature(instance, proof)
    raise Rejected(f"{excerpt(rule)} is no rule for a minimizer")


def _along(instance: Instance, direction: Vector) -> dict[int, tuple[Number, Asymptote]]:
    """How fast each atom moves along a free direction, and the line that its loss tends to."""
    require(all(dot(c, direction) >= 0 for c, _ in instance.constraints), "the ray is infeasible")
    require(all(dot(a, direction) == 0 for a in instance.penalised_axes()), "the ray is penalised")
    lines = {side: asymptote(instance.loss, side) for side in (-1, 1)}
    moving = {}
    for i, rate in enumerate(instance.rows.times(direction)):
        if rate != 0:
            side = 1 if rate > 0 else -1
            if not (line := lines[side]):
                raise Rejected(f"the loss of atom {i} outgrows every line along the ray")
            moving[i] = side * rate, line
    return moving


def _check_unbounded(instance: Instance, proof: Json, values: Values) -> Findings:
    """From a feasible point, the risk falls along the ray at a rate that stays negative."""
    fields(proof, "rule start direction")
    start, ray = (vector(proof[key], instance.rows.width, values) for key in ("start", "direction"))
    require(all(dot(c, start) >= b for c, b in instance.constraints), "the start is infeasible")
    moving = _along(instance, ray).items()
    slope = sum((instance.masses[i] * rate * line.slope for i, (rate, line) in moving), ZERO)
    require(slope < 0, "the risk does not fall without bound along the ray")
    return Findings("unbounded", frozenset({"recession"}), gap=None)


def _check_escape(instance: Instance, proof: Json, values: Values) -> Findings:
    """The moving atoms tend to the loss's infimum and never reach it; the rest stay put."""
    fields(proof, "rule direction", "rest")
    moving = _along(instance, vector(proof["direction"], instance.rows.width, values))
    lines = [line for _, line in moving.values()]
    require(all(line.slope == 0 for line in lines), "the loss has no limit along the ray")
    require(any(not line.reached for line in lines), "no atom's loss keeps falling along the ray")
    limit = dot((instance.masses[i] for i in moving), (line.intercept for line in lines))
    resting = [i for i in range(len(instance.masses)) if i not in moving]
    found = Findings("not-attained", frozenset({"recession"}), limit)
    if not resting and not instance.constraints:
        return found
    rest = _check_attained(instance.restricted(resting), proof.get("rest"), values)
    return replace(
        found, optimum=limit + rest.optimum, gap=rest.gap, lemmas=found.lemmas | rest.lemmas
    )
