"""How a loss behaves far out."""

from typing import NamedTuple

from .evaluation import evaluate
from .formula import Expr, parse
from .grammar import Affine, Convex, Exp, Huber, Max, Power, Softplus, Sum, mirrored
from .numbers import ZERO, Number, dot

_OUTER: dict[type, Expr] = {Exp: parse("exp(u)"), Softplus: parse("log(1 + exp(u))")}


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
            return lines and max(lines, key=lambda a: (a.slope, a.intercept, not a.reached))  # type: ignore[return-value]
        case _:
            line = _rightwards(loss.inner)
            return line and _composed(loss, line)


def _all(terms: list[Convex]) -> list[Asymptote] | None:
    lines = [line for term in terms if (line := _rightwards(term))]
    return lines if len(lines) == len(terms) else None


def _weighted(weights: list[Number], lines: list[Asymptote]) -> Asymptote:
    slope = dot(weights, [line.slope for line in lines])
    intercept = dot(weights, [line.intercept for line in lines])
    return Asymptote(slope, intercept, all(line.reached for line in lines))


def _composed(loss: Exp | Softplus | Power | Huber, line: Asymptote) -> Asymptote | None:
    if line.slope == 0:
        values = {"u": line.intercept, "knee": getattr(loss, "knee", None)}
        text = f"u^{loss.exponent}" if isinstance(loss, Power) else "huber(u, knee)"
        return line._replace(intercept=evaluate(_OUTER.get(type(loss)) or parse(text), values))
    match loss:
        case Exp() | Softplus() if line.slope < 0:
            return Asymptote(ZERO, ZERO, False)
        case Softplus():
            return line._replace(reached=False)
        case Huber(_, knee):
            intercept = knee * (2 * line.intercept - knee)
            return Asymptote(2 * knee * line.slope, intercept, line.reached)
    return None
