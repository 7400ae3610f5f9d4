"""Exact minimizers of piecewise polynomial programs.

If each pull a_i is minus a subgradient at its row's level, the multipliers are complementary, and
the weighted rows sum to zero, then the dual value equals the objective at the point. The duality
gap is exactly 0, so the point is a minimizer.
"""

from collections.abc import Mapping
from typing import NamedTuple

from verifier.kernel.arithmetic.numbers import ONE, ZERO, Enclosure, Number, Vector, dot
from verifier.kernel.functions.pieces import Interval, Pieces, derivative, pieces_of, value_at
from verifier.kernel.limits import timed
from verifier.kernel.refusals import Rejected, require

from .findings import Findings
from .minimizers import Polyhedron, check_survey
from .program import Block, Program
from .proofs import Stationary


class Support(NamedTuple):
    """f(z) + pull z is least, and equal to `least`, exactly for z in `interval`."""

    pull: Number
    least: Number
    interval: Interval


def check_stationary(program: Program, proof: Stationary[Number]) -> Findings:
    polyhedron, optimum = minimizers_of(program, proof)
    lemmas, unknown = frozenset({"weak-duality", "stationarity"}), Enclosure(ZERO, ONE)
    if proof.survey is None:
        return Findings("attained", lemmas, optimum, ZERO, proof.point, "unknown", unknown, unknown)
    surveyed = check_survey(polyhedron, proof.survey)
    return Findings("attained", lemmas | {"farkas"}, optimum, ZERO, proof.point, *surveyed)


def minimizers_of(program: Program, proof: Stationary[Number]) -> tuple[Polyhedron, Number]:
    """The set of all minimizers and the optimum, once the proof's dual has closed the gap."""
    supports, scaled_levels = supports_of(program, proof)
    forces = [p * support.pull for p, support in zip(program.weights, supports, strict=True)]
    require(all(x == 0 for x in program.rows.combine(forces)), "the pulls do not balance")
    bounds = [support.interval for support in supports]
    optimum = dot(program.weights, (support.least for support in supports))
    return Polyhedron(program, bounds, proof.point, scaled_levels), optimum


def supports_of(program: Program, proof: Stationary[Number]) -> tuple[list[Support], Vector]:
    """For each row, its support at the point, and a positive multiple of its level there."""
    program.require_point(proof.point)
    program.require_terms(proof.pulls)
    multipliers = program.with_multipliers(proof.multipliers, proof.point)
    supports, levels = list[Support](), list[Number]()
    for (start, part), rows in zip(program.numbered, program.rows.parts, strict=True):
        scaled, scale = rows.scaled_times(proof.point)
        levels += scaled
        if isinstance(part, Block):
            supports += _supports(pieces_of(part.function), scaled, scale, proof.pulls, start)
        else:
            mu, bound = multipliers[start], part.bound
            require(mu == 0 or scaled[0] == scale * bound, "a slack constraint has a multiplier")
            supports.append(Support(mu, mu * bound, (bound, None if mu == 0 else bound)))
    return supports, levels


def _supports(
    pieces: Pieces, scaled_levels: Vector, scale: Number, pulls: Mapping[int, Number], start: int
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
        if left == right and left in straight and i not in pulls:
            return straight[left]
        z = scaled_level / scale
        most, least = -value_at(slopes[left], z), -value_at(slopes[right], z)
        pull = pulls.get(i, most)
        if not least <= pull <= most:
            raise Rejected(f"the pull of row {i} is not minus a slope at its level")
        low = pieces.span(left)[0] if left in straight and pull == most else z
        high = pieces.span(right)[1] if right in straight and pull == least else z
        return Support(pull, value_at(pieces.polynomials[left], z) + pull * z, (low, high))

    return [support(i, level) for i, level in enumerate(timed(scaled_levels), start)]
