"""Balls around a loss's value, subgradients and second derivative, over a ball of margins."""

from collections.abc import Callable
from functools import partial, reduce
from typing import TypeAlias, assert_never

from flint import arb, fmpq

from verifier.kernel.arithmetic.balls import to_ball

from .convex import Affine, Convex, Exp, Huber, Max, Power, Softplus, Sum

# The second derivative is NaN wherever a kink may lie in the ball.
Jet: TypeAlias = Callable[[arb], tuple[arb, arb, arb]]
_WIDE = arb(2) ** -10
_ZERO, _ONE, _TWO, _NAN = arb(0), arb(1), arb(2), arb.nan()


def jet_of(loss: Convex) -> Jet:
    """Constants are rounded to balls now, at the current precision."""
    match loss:
        case Affine():
            rate, height = map(to_ball, loss)
            return lambda z: (rate * z + height, rate, _ZERO)
        case Sum(((weight, Power(Affine(slope, intercept), 2)),)) if (
            isinstance(intercept, fmpq) and not intercept
        ):
            return partial(_parabola, 2 * to_ball(weight * slope * slope))
        case Sum(terms):
            return _sum([(to_ball(weight), jet_of(term)) for weight, term in terms])
        case Max(terms):
            jets = list(map(jet_of, terms))
            return lambda z: reduce(_greater, (jet(z) for jet in jets))
        case Exp(inner):
            return _chain(lambda u: (u.exp(),) * 3, inner)
        case Softplus(inner):
            return _chain(_softplus, inner)
        case Power(inner, exponent):
            return _chain(lambda u: _power(u, exponent), inner)
        case Huber(inner, knee):
            ball = to_ball(knee)
            return _chain(lambda u: _huber(u, ball), inner)
    assert_never(loss)


def _parabola(second: arb, z: arb) -> tuple[arb, arb, arb]:
    """A ridge has a row for each of very many variables, so it gets this short way."""
    slope = second * z
    return slope * z / 2, slope, second


def _sum(terms: list[tuple[arb, Jet]]) -> Jet:
    def jet(z: arb) -> tuple[arb, arb, arb]:
        value = slope = second = _ZERO
        for weight, term in terms:
            a, b, c = term(z)
            value, slope, second = value + weight * a, slope + weight * b, second + weight * c
        return value, slope, second

    return jet


def _chain(outer: Jet, inner: Convex) -> Jet:
    if isinstance(inner, Affine):
        return _chain_after_a_line(outer, *map(to_ball, inner))
    inner_jet = jet_of(inner)

    def jet(z: arb) -> tuple[arb, arb, arb]:
        u, du, ddu = inner_jet(z)
        f, df, ddf = outer(u)
        return f, df * du, ddf * du * du + df * ddu

    return jet


def _chain_after_a_line(outer: Jet, rate: arb, height: arb) -> Jet:
    """The usual case, which a long table meets on every row."""
    square, is_shifted = rate * rate, not height.is_zero()

    def jet(z: arb) -> tuple[arb, arb, arb]:
        f, df, ddf = outer(rate * z + height if is_shifted else rate * z)
        return f, df * rate, ddf * square

    return jet


def _greater(a: tuple[arb, arb, arb], b: tuple[arb, arb, arb]) -> tuple[arb, arb, arb]:
    if a[0] > b[0]:
        return a
    return b if b[0] > a[0] else (a[0].union(b[0]), a[1].union(b[1]), _NAN)


def _softplus(u: arb) -> tuple[arb, arb, arb]:
    growth = u.exp()
    rest = _ONE / (_ONE + growth)
    share = growth * rest
    if u.rad() > _WIDE:  # with u in it only once, each formula gives a tight ball
        return growth.log1p(), _ONE / (_ONE + (-u).exp()), _ONE / (2 + 2 * u.cosh())
    return growth.log1p(), share, share * rest


def _power(u: arb, exponent: int) -> tuple[arb, arb, arb]:
    lower = _ONE
    for _ in range(exponent - 2):  # ** gives NaN on a ball around zero
        lower *= u
    return lower * u * u, exponent * lower * u, exponent * (exponent - 1) * lower


def _huber(u: arb, knee: arb) -> tuple[arb, arb, arb]:
    square, tangent = (u * u, 2 * u, _TWO), (knee * (2 * u - knee), 2 * knee, _ZERO)
    if u < knee:
        return square
    value, slope, second = map(arb.union, square, tangent)
    return tangent if u > knee else (value, slope, second)
