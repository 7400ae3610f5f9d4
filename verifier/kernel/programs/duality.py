"""Weak duality alone, for a linear objective over any cones.

A feasible point bounds the optimum from above. Multipliers in the dual cones, whose weighted rows
sum to the costs exactly, bound it from below. If they are interior in each curved cone, the dual
meets Slater's condition, and the optimum is attained.

Facial reduction (Borwein and Wolkowicz) serves where no such multipliers exist. If the weighted
slacks sum to 0 identically, each is 0 at every feasible point. So the slacks lie in a face of their
cone, and later multipliers need only be in the dual of that face.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ..answers import Status
from ..arithmetic.balls import to_balls, working_precision
from ..arithmetic.matrices import long_dot
from ..arithmetic.numbers import ZERO, Number, Vector, between, ends, total
from ..cones.cone import Cone
from ..functions.convex import IDENTITY
from ..limits import timed, within
from ..refusals import require
from ..theorem import SEAL, Theorem
from .domain import OutsideDomain, is_inside
from .findings import Findings
from .program import Program
from .proofs import Curve, Duality
from .scores import objective_at

_PRECISION = 512


class Bound(NamedTuple):
    """optimum `relation` value, for the objective as it was posed. The optimum may be infinite."""

    relation: str
    value: Number


def check_duality(program: Program, proof: Duality[Number]) -> Findings:
    least, most = _lower_bound(program, proof), _upper_bound(program, proof.point)
    optimum, lemmas, gap = between(least, most), _lemmas(proof), total([most, -least])
    if gap == 0:
        return Findings(Status.ATTAINED, lemmas, optimum, ZERO, proof.point, "unknown")
    with working_precision(_PRECISION):
        curved = (run for run in _runs(program, [proof.multipliers]) if run[0].is_curved)
        is_interior = all(cone.is_inside_dual(to_balls(z)) for cone, (z,) in curved)
    if is_interior and not proof.exposing:
        lemmas |= {"slater"}
        return Findings(Status.ATTAINED, lemmas, optimum, between(ZERO, gap), unique="unknown")
    return Findings(Status.FINITE, lemmas, optimum, between(ZERO, gap))


def check_bound(
    program: Program, proof: Duality[Number]
) -> Theorem[Program, Duality[Number], Bound]:
    """Half of such a proof: a point, or multipliers."""
    is_half = not proof.point or not (proof.multipliers or proof.exposing)
    require(is_half, "a bound has a point or multipliers, and not both")
    value = _upper_bound(program, proof.point) if proof.point else _lower_bound(program, proof)
    if proof.point and program.strict and not is_inside(program.strict, proof.point):
        raise OutsideDomain
    relation = "<=" if bool(proof.point) != program.is_negated else ">="
    bound = Bound(relation, -value if program.is_negated else value)
    return Theorem(SEAL, program, proof, bound, frozenset() if proof.point else _lemmas(proof))


def check_curve(program: Program, proof: Curve[Number]) -> Findings:
    """For each t, the point start + t direction + M aid is feasible once M is large enough.

    That holds in each cone if the direction is in the tangent cone at the aid, and the start is
    interior, since an interior point plus a limit point of a convex cone is interior.
    """
    _require_linear(program)
    program.require_feasible(proof.start)
    require(objective_at(program, proof.direction) < 0, "the objective does not fall on the curve")
    require(objective_at(program, proof.aid) <= 0, "the objective rises along the aid")
    slacks = [x for _, part in program.constraints for x in part.slacks(proof.start)]
    aids, rates = (
        [x for _, part in program.constraints for x in part.rows.times(v)]
        for v in (proof.aid, proof.direction)
    )
    with working_precision(_PRECISION):
        for cone, (slack, aid, rate) in _runs(program, [slacks, aids, rates]):
            require(cone.is_chain([aid, rate]), "the curve leaves a cone")
            has_room = not cone.is_curved or cone.contains(rate) or cone.is_inside(to_balls(slack))
            require(has_room, "the curve starts on the boundary of a cone")
    return Findings(Status.UNBOUNDED, frozenset({"tangent-cone"}), gap=None)


def _upper_bound(program: Program, point: Vector) -> Number:
    program.require_feasible(point)
    return ends(objective_at(program, point))[1]


def _lower_bound(program: Program, proof: Duality[Number]) -> Number:
    _require_linear(program)
    bounds, chain = list(program.bounds.values()), [*proof.exposing, proof.multipliers]
    within("branch depth", len(chain))
    require(all(len(y) == len(bounds) for y in chain), f"expected {len(bounds)} multipliers")
    for y in proof.exposing:
        is_void = _balances(program, y, [ZERO] * program.rows.height) and long_dot(bounds, y) == 0
        require(is_void, "the weighted slacks that expose a face do not cancel")
    if proof.exposing:
        is_chain = all(cone.is_chain(run, is_dual=True) for cone, run in _runs(program, chain))
        require(is_chain, "a multiplier is outside the dual of its face")
    else:
        program.by_row(proof.multipliers)
    is_balanced = _balances(program, proof.multipliers, program.weights)
    require(is_balanced, "the multipliers do not balance")
    return ends(long_dot(bounds, proof.multipliers))[0]


def _balances(program: Program, multipliers: Vector, weights: Vector) -> bool:
    duals = dict(zip(program.bounds, multipliers, strict=True))
    signed = [duals[i] if i in duals else -weights[i] for i in range(program.rows.height)]
    return all(x == 0 for x in program.rows.combine(signed))


def _require_linear(program: Program) -> None:
    is_linear = all(block.function is IDENTITY for _, block in program.blocks)
    require(is_linear and not program.hessian, "this rule needs a linear objective")


def _runs(program: Program, vectors: Sequence[Vector]) -> Iterator[tuple[Cone, list[Vector]]]:
    """Each cone with its part of each vector, which has an entry for each constraint's row."""
    first = 0
    for _, part in program.constraints:
        for k in timed(range(first, first + part.rows.height, part.size)):
            yield part.cone, [vector[k : k + part.size] for vector in vectors]
        first += part.rows.height


def _lemmas(proof: Duality[Number]) -> frozenset[str]:
    return frozenset({"weak-duality", "tangent-cone"} if proof.exposing else {"weak-duality"})
