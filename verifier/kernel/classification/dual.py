"""The upper end of the error guarantee.

EG <= a + kappa nu, if kappa >= 0 and for every margin z, every negative subgradient psi at z and
every reference margin u

    1{z <= 0} <= a + kappa 1{noisy} + psi (t u - mu z),

with u in [1, K] for clean atoms and in [-K, K] for noisy ones. The ends of those ranges suffice.
"""

from dataclasses import dataclass
from typing import Generic, NamedTuple

from flint import arb, fmpq

from verifier.kernel.arithmetic.balls import to_ball, working_precision
from verifier.kernel.arithmetic.numbers import ONE, ZERO, Number
from verifier.kernel.functions.convex import Convex, mirrored
from verifier.kernel.functions.jets import Jet, jet_of
from verifier.kernel.functions.pieces import (
    Coefficients,
    Pieces,
    derivative,
    pieces_of,
    polynomial_product,
    polynomial_sum,
    value_at,
)
from verifier.kernel.functions.tails import asymptote
from verifier.kernel.limits import time_left, within
from verifier.kernel.programs.proofs import HoldsNumbers, N
from verifier.kernel.refusals import Rejected, require

from .question import Setting


@dataclass(frozen=True)
class Bisection:
    """Margins up to `cutoff` in size are bisected in balls, and convexity bounds the tails."""

    cutoff: fmpq
    precision: int


@dataclass(frozen=True)
class DualProof(HoldsNumbers[N]):
    """Without a bisection, the loss is piecewise quadratic and is checked exactly."""

    a: N
    kappa: N
    t: N
    mu: N
    bisection: Bisection | None = None


class Slack(NamedTuple, Generic[N]):
    """base + psi(z) (tilt - mu z), which must not be negative for any z >= 0."""

    base: N
    tilt: N
    mu: N


def check_dual(setting: Setting, proof: DualProof[Number]) -> Number:
    if setting.loss is None or not setting.bounded_below:
        raise Rejected("a dual needs one loss, which is bounded below")
    a, kappa, t, mu, K = proof.a, proof.kappa, proof.t, proof.mu, setting.K
    require(kappa >= 0, "kappa is negative")
    require(mu >= 0, "mu is negative")
    # With kappa >= 0, a noisy atom at u = K follows from a clean one. At nu = 0 none is noisy.
    for base, u in [(a, ONE), (a, K)] + ([] if setting.nu == 0 else [(a + kappa, -K)]):
        # Mirroring turns z <= 0 into z >= 0, and psi into -psi.
        for side, slack in (
            (setting.loss, Slack(base, t * u, mu)),
            (mirrored(setting.loss), Slack(base - 1, -t * u, mu)),
        ):
            if proof.bisection:
                _check_in_balls(side, slack, proof.bisection)
            else:
                _check_by_pieces(pieces_of(side), slack)
    return a + kappa * setting.nu


def _check_by_pieces(pieces: Pieces, slack: Slack[Number]) -> None:
    """A subgradient at a kink lies between its neighbours' slopes, so closed pieces cover it."""
    for k in range(pieces.around(ZERO)[0], len(pieces.polynomials)):
        low, high = pieces.span(k)
        product = polynomial_product(derivative(pieces.polynomials[k]), [-slack.tilt, slack.mu])
        start = low if low is not None and low > 0 else ZERO
        holds = _is_nonnegative(polynomial_sum([slack.base], product), start, high)
        require(holds, "the dual inequality fails on a piece of the loss")


def _is_nonnegative(polynomial: Coefficients, low: Number, high: Number | None) -> bool:
    require(len(polynomial) <= 3, "a piece of the loss has degree above 2")
    points = [low] if high is None else [low, high]
    if len(polynomial) == 3 and polynomial[2] > 0:
        vertex = -polynomial[1] / (2 * polynomial[2])
        points += [vertex] if low < vertex and (high is None or vertex < high) else []
    falls_forever = high is None and len(polynomial) > 1 and polynomial[-1] < 0
    return not falls_forever and all(value_at(polynomial, z) >= 0 for z in points)


def _check_in_balls(loss: Convex, slack: Slack[Number], bisection: Bisection) -> None:
    cutoff, precision = bisection.cutoff, bisection.precision
    require(cutoff > 0 and precision >= 32, "the cutoff or the precision is too small")
    within("precision", precision)
    require(cutoff.height_bits() <= precision, "the cutoff has more bits than the precision")
    with working_precision(precision):
        jet, balls = jet_of(loss), Slack(*map(to_ball, slack))
        require(_tail_holds(loss, jet, balls, arb(cutoff)), "the dual inequality fails in a tail")
        pending, spent = [(ZERO, cutoff)], 0
        while pending:
            low, high = pending.pop()
            if not _holds_between(jet, balls, low, high):
                spent += (1 + precision // 1024) ** 2  # long numbers count for more
                within("bisections", spent)
                time_left()
                wide = (high - low) * fmpq(2) ** precision >= cutoff
                require(wide, "the dual inequality fails near |z| = {}", arb(low))
                pending += [(low, (low + high) / 2), ((low + high) / 2, high)]


def _tail_holds(loss: Convex, jet: Jet, slack: Slack[arb], cutoff: arb) -> bool:
    """For z >= cutoff, where the loss either rises or sinks towards a limit."""
    value, slope, _ = jet(cutoff)
    factor = slack.mu * cutoff - slack.tilt
    if slope >= 0 and factor >= 0:  # the slope and this factor only grow from here
        return slack.base + slope * factor >= 0
    line = asymptote(loss, 1)
    if line is None or line.slope != 0:
        return False
    # The slope stays in [slope, 0], and psi (z - cutoff) <= phi(cutoff) - limit by convexity.
    drop = value - to_ball(line.intercept)
    return slack.base + (arb(0) if factor <= 0 else slope * factor).min(0) - slack.mu * drop >= 0


def _holds_between(jet: Jet, slack: Slack[arb], low: fmpq, high: fmpq) -> bool:
    """By the monotone slope's values at the ends or, where smooth, by the mean value theorem."""
    z, middle = arb(low).union(arb(high)), arb((low + high) / 2)
    slopes = jet(arb(low))[1], jet(arb(high))[1]
    factors = slack.mu * low - slack.tilt, slack.mu * high - slack.tilt
    if all(slack.base + slope * factor >= 0 for slope in slopes for factor in factors):
        return True
    _, slope, second = jet(z)
    rate = second * (slack.mu * z - slack.tilt) + slope * slack.mu
    return slack.base + jet(middle)[1] * (slack.mu * middle - slack.tilt) + rate * (z - middle) >= 0
