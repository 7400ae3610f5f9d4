"""Exact minimizers of piecewise polynomial programs.

The objective is the sum of p_i f_i(A_i . v). A proof gives a point v and, for each row i, a number
a_i such that -a_i is a subgradient of f_i at A_i . v. If the multipliers are complementary, and
the rows, weighted by p_i a_i or by their multipliers, sum to zero, then the dual value equals the
objective at v. The duality gap is exactly 0, so v is a minimizer. A quadratic form enters by its
tangent at the point, which it meets just where its gradient is the same.
"""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

from verifier.kernel.answers import Status
from verifier.kernel.arithmetic.numbers import ONE, ZERO, Enclosure, Number, Vector, dot
from verifier.kernel.functions.pieces import Interval, Pieces, derivative, value_at
from verifier.kernel.limits import timed
from verifier.kernel.refusals import Rejected, require

from ..arithmetic.matrices import Stack, long_dot, moved
from ..cones.linear import EQUAL_TO_ZERO
from ..cones.second_order import SECOND_ORDER
from ..functions.convex import Convex
from ..functions.pieces import NoExactForm, exact_pieces
from ..functions.smooth import tangent
from .findings import Findings
from .minimizers import Polyhedron, check_optimal_set
from .program import Block, Constraints, Program
from .proofs import Stationary
from .scores import quadratic_value
from .screening import screened


class Support(NamedTuple):
    """For the negative subgradient a, f(z) + a z has its minimum `least` exactly on `interval`."""

    negative_subgradient: Number
    least: Number
    interval: Interval


def check_stationary(program: Program, proof: Stationary[Number]) -> Findings:
    if small := screened(program, proof):
        found = check_stationary(small.program, small.proof)
        if found.unique is True and found.best_error is not None:
            error, lemmas = found.best_error + small.error, found.lemmas | {"rounding"}
            return replace(found, lemmas=lemmas, best_error=error, worst_error=error)
    polyhedron, optimum = minimizers_of(program, proof)
    lemmas, unknown = frozenset({"weak-duality", "stationarity"}), Enclosure(ZERO, ONE)
    if proof.optimal_set is None:
        return Findings(
            Status.ATTAINED, lemmas, optimum, ZERO, proof.point, "unknown", unknown, unknown
        )
    of_all = check_optimal_set(polyhedron, proof.optimal_set)
    return Findings(Status.ATTAINED, lemmas | {"farkas"}, optimum, ZERO, proof.point, *of_all)


def minimizers_of(program: Program, proof: Stationary[Number]) -> tuple[Polyhedron, Number]:
    """A polyhedron with all the minimizers, and the optimum, once the dual has closed the gap."""
    supports, scaled_levels = supports_of(program, proof)
    duals = [
        p * support.negative_subgradient
        for p, support in zip(program.weights, supports, strict=True)
    ]
    optimum = long_dot(list(program.bounds.values()), proof.multipliers)
    for start, block in program.blocks:
        own = supports[start : start + block.rows.height]
        optimum += dot(block.weights, (support.least for support in own))
    rows = program.rows
    if program.hessian:
        rows = Stack([*rows.parts, program.hessian], program.width)
        duals += (-x for x in proof.point)
        optimum -= quadratic_value(program.hessian, proof.point)
    require(all(x == 0 for x in rows.combine(duals)), "the negative subgradients do not balance")
    bounds = [support.interval for support in supports]
    return Polyhedron(program, bounds, proof.point, scaled_levels), optimum


def supports_of(program: Program, proof: Stationary[Number]) -> tuple[list[Support], Vector]:
    """For each row, its support at the point, and a positive multiple of its level there."""
    program.require_point(proof.point)
    products, slacks = program.rows.scaled_parts_times(proof.point), dict[int, Vector]()
    for (start, part), product in zip(program.numbered, products, strict=True):
        if isinstance(part, Constraints):
            slacks[start] = part.scaled_slacks(*product)
            outside = part.cone.first_outside(slacks[start], part.size)
            program.require_unbroken(None if outside is None else start + outside)
    program.require_terms(proof.negative_subgradients)
    multipliers = program.by_row(proof.multipliers)
    supports, levels = list[Support](), list[Number]()
    for (start, part), (scaled, scale) in zip(program.numbered, products, strict=True):
        levels += scaled
        if isinstance(part, Block) and (pieces := exact_pieces(part.function)):
            supports += _supports(pieces, scaled, scale, proof.negative_subgradients, start)
        elif isinstance(part, Block):
            supports += (_smooth_support(part.function, z / scale) for z in timed(scaled))
        else:
            duals = [multipliers[i] for i in range(start, start + part.rows.height)]
            if part.cone.is_curved:
                supports += _curved_supports(part, [x / scale for x in scaled], duals)
            else:
                supports += _linear_supports(part, slacks[start], duals)
    return supports, levels


def _smooth_support(function: Convex, z: Number) -> Support:
    value, slope, is_strictly_convex = tangent(function, z)
    if isinstance(slope, Enclosure):
        raise NoExactForm
    return Support(-slope, value - slope * z, (z, z) if is_strictly_convex else (None, None))


def _linear_supports(part: Constraints, scaled_slacks: Vector, duals: Vector) -> Iterator[Support]:
    is_equation = part.cone == EQUAL_TO_ZERO
    for slack, mu, bound in timed(zip(scaled_slacks, duals, part.bounds, strict=True)):
        if is_equation or mu != 0:
            require(slack == 0, "a slack constraint has a multiplier")
            yield Support(mu, mu * bound, (bound, bound))
        else:
            yield Support(mu, ZERO, (bound, None))


def _curved_supports(part: Constraints, levels: Vector, duals: Vector) -> Iterator[Support]:
    """A curved cone without multipliers bounds no row, so the polyhedron may hold other points."""
    slacks = moved(levels, part.bounds, -1)
    for run in timed(part.runs):
        if is_held := any(mu != 0 for mu in duals[run]):
            require(dot(duals[run], slacks[run]) == 0, "a slack constraint has a multiplier")
            # With a nonzero multiplier, complementary slackness fixes the point on the sphere.
            is_ball = part.cone == SECOND_ORDER and not part.rows.entries(run.start)
            require(is_ball, "of curved cones, only a ball takes multipliers")
        for level, mu, bound in zip(levels[run], duals[run], part.bounds[run], strict=True):
            yield Support(mu, mu * bound, (level, level) if is_held else (None, None))


def _supports(
    pieces: Pieces,
    scaled_levels: Vector,
    scale: Number,
    negative_subgradients: Mapping[int, Number],
    start: int,
) -> list[Support]:
    scaled_pieces = pieces._replace(breaks=[scale * z for z in pieces.breaks])
    slopes = [derivative(polynomial) for polynomial in pieces.polynomials]
    straight = {
        k: Support(-value_at(slope, ZERO), value_at(pieces.polynomials[k], ZERO), pieces.span(k))
        for k, slope in enumerate(slopes)
        if len(slope) < 2
    }

    def support(i: int, scaled_level: Number) -> Support:
        left, right = scaled_pieces.around(scaled_level)
        if left == right and left in straight and i not in negative_subgradients:
            return straight[left]
        z = scaled_level / scale
        most, least = -value_at(slopes[left], z), -value_at(slopes[right], z)
        a = negative_subgradients.get(i, most)
        if not least <= a <= most:
            raise Rejected(f"the negative subgradient of row {i} is not minus a slope at its level")
        low = pieces.span(left)[0] if left in straight and a == most else z
        high = pieces.span(right)[1] if right in straight and a == least else z
        return Support(a, value_at(pieces.polynomials[left], z) + a * z, (low, high))

    return [support(i, level) for i, level in enumerate(timed(scaled_levels), start)]
