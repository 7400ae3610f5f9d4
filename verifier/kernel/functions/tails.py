"""The asymptotes of a convex function."""

from typing import NamedTuple, assert_never

from verifier.kernel.arithmetic.numbers import ZERO, Number, dot
from verifier.kernel.syntax.evaluation import evaluate
from verifier.kernel.syntax.parser import parse

from .convex import Affine, Convex, Exp, Huber, Max, Power, Softplus, Sum, mirrored


class Asymptote(NamedTuple):
    """The line that the loss tends to. A convex loss that never reaches it stays above it."""

    slope: Number
    intercept: Number
    reached: bool


def asymptote(loss: Convex, side: int) -> Asymptote | None:
    """Of u -> phi(side * u) as u grows; None where the loss outgrows every line."""
    return _rightwards(loss if side > 0 else mirrored(loss))


def is_bounded_below(loss: Convex) -> bool:
    return all(line is None or line.slope >= 0 for line in (asymptote(loss, s) for s in (-1, 1)))


def _rightwards(loss: Convex) -> Asymptote | None:
    match loss:
        case Affine(slope, intercept):
            return Asymptote(slope, intercept, True)
        case Sum(terms):
            weights = [weight for weight, _ in terms if weight != 0]
            lines = _all([term for weight, term in terms if weight != 0])
            return None if lines is None else _weighted(weights, lines)
        case Max(terms):
            lines = _all(list(terms))
            return max(lines or [], key=lambda a: (*a[:2], not a.reached), default=None)
        case Exp() | Softplus() | Power() | Huber():
            line = _rightwards(loss.inner)
            return line and _composed(loss, line)
    assert_never(loss)


def _all(terms: list[Convex]) -> list[Asymptote] | None:
    lines = [line for term in terms if (line := _rightwards(term))]
    return lines if len(lines) == len(terms) else None


def _weighted(weights: list[Number], lines: list[Asymptote]) -> Asymptote:
    slope = dot(weights, [line.slope for line in lines])
    intercept = dot(weights, [line.intercept for line in lines])
    return Asymptote(slope, intercept, all(line.reached for line in lines))


def _composed(loss: Exp | Softplus | Power | Huber, line: Asymptote) -> Asymptote | None:
    if line.slope == 0:
        return line._replace(intercept=_outer_value(loss, line.intercept))
    match loss:
        case Exp() | Softplus() if line.slope < 0:
            return Asymptote(ZERO, ZERO, False)
        case Softplus():
            return line._replace(reached=False)
        case Huber(_, knee):
            intercept = knee * (2 * line.intercept - knee)
            return Asymptote(2 * knee * line.slope, intercept, line.reached)
    return None


def _outer_value(loss: Exp | Softplus | Power | Huber, u: Number) -> Number:
    match loss:
        case Exp():
            return evaluate(parse("exp(u)"), {"u": u})
        case Softplus():
            return evaluate(parse("log(1 + exp(u))"), {"u": u})
        case Power(_, exponent):
            return evaluate(parse(f"u^{exponent}"), {"u": u})
        case Huber(_, knee):
            return evaluate(parse("huber(u, knee)"), {"u": u, "knee": knee})
    assert_never(loss)
