"""The upper end of the error guarantee.

EG <= a + kappa nu, if kappa >= 0 and for every margin z, pull psi at z and reference margin u

    1{z <= 0} <= a + kappa 1{noisy} + psi (t u - mu z),

with u in [1, K] for clean atoms and in [-K, K] for noisy ones. The ends of those ranges suffice.
"""

from typing import NamedTuple

from flint import arb, ctx, fmpq

from .evaluation import Values
from .fields import Json, fields, number, typed
from .grammar import Convex, mirrored
from .jets import Jet, jet_of
from .limits import within
from .numbers import ONE, ZERO, Number, to_ball
from .pieces import Coefficients, Pieces, derivative, pieces_of, plus, times, value_at
from .refusals import require
from .tails import asymptote


class Slack(NamedTuple):
    """base + psi(z) (tilt - mu z), which must not be negative for any z >= 0."""

    base: Number
    tilt: Number
    mu: Number


def reference_reach(B: Number, bias: bool) -> Number:
    """K: some affine function has its margins within [-K, K], and at least 1 where clean."""
    return (2 * B - 1 if B >= 1 else ONE) if bias else B


def check_dual(loss: Convex, nu: Number, K: Number, proof: Json, values: Values) -> Number:
    fields(proof, "a kappa t mu", "reach precision")
    a, kappa, t, mu = (number(proof[key], values) for key in ("a", "kappa", "t", "mu"))
    require(kappa >= 0, "kappa is negative")
    require(mu >= 0, "mu is negative")
    # With kappa >= 0, a noisy atom at u = K follows from a clean one. At nu = 0 none is noisy.
    classes = [(a, ONE), (a, K)] + ([] if nu == 0 else [(a + kappa, -K)])
    for base, u in classes:
        # Mirroring turns z <= 0 into z >= 0, and the pull into its negative.
        for side, slack in (
            (loss, Slack(base, t * u, mu)),
            (mirrored(loss), Slack(base - 1, -t * u, mu)),
        ):
            if "reach" in proof:
                _check_in_balls(side, slack, proof)
            else:
                _check_by_pieces(pieces_of(side), slack)
    return a + kappa * nu


def _check_by_pieces(pieces: Pieces, slack: Slack) -> None:
    """A pull at a kink lies between the neighbouring pieces' pulls, so closed pieces cover it."""
    for k in range(pieces.around(ZERO)[0], len(pieces.polynomials)):
        low, high = pieces.span(k)
        product = times(derivative(pieces.polynomials[k]), [-slack.tilt, slack.mu])
        start = low if low is not None and low > 0 else ZERO
        holds = _is_nonnegative(plus([slack.base], product), start, high)
        require(holds, "the dual inequality fails on a piece of the loss")


def _is_nonnegative(polynomial: Coefficients, low: Number, high: Number) -> bool:
    require(len(polynomial) <= 3, "a piece of the loss has degree above 2")
    points = [low] if high is None else [low, high]
    if len(polynomial) == 3 and polynomial[2] > 0:
        vertex = -polynomial[1] / (2 * polynomial[2])
        points += [vertex] if low < vertex and (high is None or vertex < high) else []
    falls_forever = high is None and len(polynomial) > 1 and polynomial[-1] < 0
    return not falls_forever and all(value_at(polynomial, z) >= 0 for z in points)


def _check_in_balls(loss: Convex, slack: Slack, proof: Json) -> None:
    reach, precision = number(proof["reach"], {}), typed(proof.get("precision"), int)
    require(reach > 0 and precision >= 32, "the reach or the precision is too small")
    within("precision", precision)
    require(reach.height_bits() <= precision, "the reach has more bits than the precision")
    with ctx.workprec(precision):
        jet, balls = jet_of(loss), Slack(*map(to_ball, slack))
        require(_tail_holds(loss, jet, balls, arb(reach)), "the dual inequality fails in a tail")
        pending, spent = [(ZERO, reach)], 0
        while pending:
            low, high = pending.pop()
            if not _holds_between(jet, balls, low, high):
                spent += (1 + precision // 1024) ** 2  # long numbers count for more
                within("bisections", spent)
                wide = (high - low) * fmpq(2) ** precision >= reach
                require(wide, "the dual inequality fails near |z| = {}", arb(low))
                pending += [(low, (low + high) / 2), ((low + high) / 2, high)]


def _tail_holds(loss: Convex, jet: Jet, slack: Slack, reach: arb) -> bool:
    """For z >= reach, where the loss either rises or sinks towards a limit."""
    value, slope, _ = jet(reach)
    lever = slack.mu * reach - slack.tilt
    if slope >= 0 and lever >= 0:  # both factors only grow from here
        return slack.base + slope * lever >= 0
    line = asymptote(loss, 1)
    if line is None or line.slope != 0:
        return False
    # The slope stays in [slope, 0], and pull (z - reach) <= phi(reach) - limit by convexity.
    drop = value - to_ball(line.intercept)
    return slack.base + (arb(0) if lever <= 0 else slope * lever).min(0) - slack.mu * drop >= 0


def _holds_between(jet: Jet, slack: Slack, low: Number, high: Number) -> bool:
    """By the monotone slope's values at the ends or, where smooth, by the mean value theorem."""
    z, middle = arb(low).union(arb(high)), arb((low + high) / 2)
    slopes = jet(arb(low))[1], jet(arb(high))[1]
    levers = slack.mu * low - slack.tilt, slack.mu * high - slack.tilt
    if all(slack.base + slope * lever >= 0 for slope in slopes for lever in levers):
        return True
    _, slope, bend = jet(z)
    rate = bend * (slack.mu * z - slack.tilt) + slope * slack.mu
    return slack.base + jet(middle)[1] * (slack.mu * middle - slack.tilt) + rate * (z - middle) >= 0
