"""Exact minimizers of piecewise polynomial losses.

If each pull a_i lies in -d phi(z_i), the multipliers are complementary, and
sum p_i a_i A_i + sum mu_j c_j = ridge (w, 0), then the dual value of (a, mu) equals the risk of v.
The gap is exactly 0, so v is a minimizer.
"""

from typing import NamedTuple

from .evaluation import Values
from .fields import Json, fields, sparse, vector
from .findings import Findings
from .instance import Instance
from .minimizers import Polyhedron, Survey, survey
from .numbers import ONE, ZERO, Enclosure, Number, dot
from .pieces import Pieces, derivative, pieces_of, value_at
from .refusals import Rejected, require
from .rows import Vector, moved


class Support(NamedTuple):
    """phi(z) + pull z is least, and equal to `level`, exactly for low <= z <= high."""

    pull: Number
    level: Number
    low: Number
    high: Number


def check_stationary(instance: Instance, proof: Json, values: Values) -> Findings:
    fields(proof, "rule predictor pulls multipliers", "minimizers")
    polyhedron, optimum = minimizers_of(instance, proof, values)
    lemmas = frozenset({"weak-duality", "stationarity"})
    known = Survey("unknown", Enclosure(ZERO, ONE), Enclosure(ZERO, ONE))
    if "minimizers" in proof:
        known, lemmas = survey(polyhedron, proof["minimizers"], values), lemmas | {"farkas"}
    return Findings("attained", lemmas, optimum, ZERO, polyhedron.point, *known)


def minimizers_of(instance: Instance, proof: Json, values: Values) -> tuple[Polyhedron, Number]:
    """The set of all minimizers and the optimum, once the proof's dual has closed the gap."""
    v = vector(proof["predictor"], instance.rows.width, values)
    scaled_margins, scale = instance.rows.scaled_times(v)
    pulls = sparse(proof["pulls"], len(instance.masses), values)
    multipliers = vector(proof["multipliers"], len(instance.constraints), values)
    supports = _supports(pieces_of(instance.loss), scaled_margins, scale, pulls)

    weighted = [p * s.pull for p, s in zip(instance.masses, supports, strict=True)]
    force = instance.rows.combine(weighted)
    dual = dot(instance.masses, (s.level for s in supports))
    bounds = [(s.low, s.high) for s in supports]
    for j, ((row, bound), mu) in enumerate(zip(instance.constraints, multipliers, strict=True)):
        require(dot(row, v) >= bound, f"the predictor breaks constraint {j}")
        require(mu >= 0, f"multiplier {j} is negative")
        require(mu == 0 or dot(row, v) == bound, f"constraint {j} is slack, but has a multiplier")
        force, dual = moved(force, row, mu), dual + mu * bound
        bounds.append((bound, None if mu == 0 else bound))

    w = instance.weights(v)
    require(force == [instance.ridge * x for x in w], "the pulls do not balance")
    axes = instance.penalised_axes()
    bounds += [(x, x) for x in w[: len(axes)]]
    extra = [row for row, _ in instance.constraints] + axes
    optimum = dual - instance.ridge * dot(w, w) / 2
    return Polyhedron(instance, extra, bounds, v, scaled_margins), optimum


def _supports(
    pieces: Pieces, scaled_margins: Vector, scale: Number, pulls: dict[int, Number]
) -> list[Support]:
    scaled_pieces = pieces._replace(breaks=[scale * z for z in pieces.breaks])
    slopes = [derivative(polynomial) for polynomial in pieces.polynomials]
    straight = {
        k: Support(-value_at(slope, ZERO), value_at(pieces.polynomials[k], ZERO), *pieces.span(k))
        for k, slope in enumerate(slopes)
        if len(slope) < 2
    }

    def support(i: int, scaled_margin: Number) -> Support:
        left, right = scaled_pieces.around(scaled_margin)
        if left == right and left in straight and i not in pulls:
            return straight[left]
        z = scaled_margin / scale
        most, least = -value_at(slopes[left], z), -value_at(slopes[right], z)
        pull = pulls.get(i, most)
        if not least <= pull <= most:
            raise Rejected(f"the pull of atom {i} is not minus a slope of the loss at its margin")
        low = straight[left].low if left in straight and pull == most else z
        high = straight[right].high if right in straight and pull == least else z
        return Support(pull, value_at(pieces.polynomials[left], z) + pull * z, low, high)

    return [support(i, margin) for i, margin in enumerate(scaled_margins)]
