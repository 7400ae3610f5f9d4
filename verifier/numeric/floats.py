"""A loss's derivatives in floating point, and Newton's method on them."""

from functools import reduce
from typing import NamedTuple, TypeAlias

import numpy as np
from scipy.special import expit

from verifier.kernel.grammar import Affine, Convex, Exp, Huber, Max, Power, Softplus, Sum

from .scaling import Floats, to_float

FloatJet: TypeAlias = tuple[Floats, Floats, Floats]


def float_jet(loss: Convex, z: Floats, rounding: float = 0.0) -> FloatJet:
    """Value, slope and second derivative. `rounding` smooths each kink over that height."""
    match loss:
        case Affine(slope, intercept):
            return (
                to_float(slope) * z + to_float(intercept),
                np.array(to_float(slope)),
                np.array(0.0),
            )
        case Sum(terms):
            jets = [(to_float(c), float_jet(term, z, rounding)) for c, term in terms]
            value, slope, bend = (sum(c * jet[k] for c, jet in jets) for k in range(3))
            return np.asarray(value), np.asarray(slope), np.asarray(bend)
        case Max(terms):
            return reduce(
                lambda a, b: _greater(a, b, rounding), (float_jet(t, z, rounding) for t in terms)
            )
    u, du, ddu = float_jet(loss.inner, z, 0.0 if isinstance(loss, Power | Huber) else rounding)
    f, df, ddf = _outer(loss, u)
    return f, df * du, ddf * du * du + df * ddu


def _outer(loss: Exp | Softplus | Power | Huber, u: Floats) -> FloatJet:
    match loss:
        case Exp():
            growth = np.exp(u)
            return growth, growth, growth
        case Softplus():
            share = expit(u)
            return np.logaddexp(0, u), share, share * expit(-u)
        case Power(_, k):
            return u**k, k * u ** (k - 1), k * (k - 1) * u ** (k - 2)
        case Huber(_, knee):
            clipped = np.minimum(u, to_float(knee))
            return clipped * (2 * u - clipped), 2 * clipped, 2.0 * (u == clipped)


def _greater(a: FloatJet, b: FloatJet, rounding: float) -> FloatJet:
    gap = a[0] - b[0]
    if not rounding:
        return np.maximum(a[0], b[0]), np.where(gap > 0, a[1], b[1]), np.where(gap > 0, a[2], b[2])
    root = np.sqrt(gap * gap + rounding**2)
    share = (1 + gap / root) / 2
    bend = (
        share * a[2]
        + (1 - share) * b[2]
        + (rounding * (a[1] - b[1])) ** 2 / (2 * root * root * root)
    )
    return (a[0] + b[0] + root) / 2, b[1] + share * (a[1] - b[1]), bend


class Risk(NamedTuple):
    loss: Convex
    matrix: Floats
    masses: Floats
    ridge: Floats

    def value(self, u: Floats, rounding: float) -> float:
        return float(
            self.masses @ float_jet(self.loss, self.matrix @ u, rounding)[0] + self.ridge @ u**2 / 2
        )

    def derivatives(self, u: Floats, rounding: float = 0.0) -> tuple[Floats, Floats]:
        _, slopes, bends = float_jet(self.loss, self.matrix @ u, rounding)
        weighted = self.matrix * np.sqrt(self.masses * bends)[:, None]
        gradient = (self.masses * slopes) @ self.matrix + self.ridge * u
        return gradient, weighted.T @ weighted + np.diag(self.ridge)


def newton(
    risk: Risk, u: Floats, rounding: float = 0.0, tolerance: float = 1e-9
) -> tuple[Floats, bool]:
    """The last point, and whether the steps had shrunk below the tolerance."""
    with np.errstate(all="ignore"):
        value = risk.value(u, rounding)
        for _ in range(40):
            gradient, hessian = risk.derivatives(u, rounding)
            if not (np.isfinite(hessian).all() and np.isfinite(gradient).all()):
                break
            step = -np.linalg.lstsq(hessian, gradient, rcond=None)[0]
            if np.abs(step).max() <= tolerance * (1 + np.abs(u).max()):
                return u + step, True
            for _ in range(60):
                lower = risk.value(u + step, rounding)
                if lower <= value + 1e-4 * gradient @ step + 1e-14 * abs(value):
                    break
                step /= 2
            else:
                break
            u, value = u + step, lower
    return u, False
