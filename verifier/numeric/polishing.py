"""Newton's method in multiprecision, on the face where kinks and constraints hold the minimizer."""

from dataclasses import dataclass, field

from flint import arb, arb_mat, ctx, fmpq

from verifier.kernel.instance import Instance
from verifier.kernel.jets import jet_of
from verifier.kernel.numbers import ZERO, dot, to_ball
from verifier.kernel.rows import Vector, null_space

from .linear import OutOfBudget, combination, independent, projected

_MOST_STEPS = 300


def midpoint(ball: arb) -> fmpq:
    """As a fraction, with anything far below the working precision dropped."""
    if not ball.is_finite() or abs(ball.mid()) > arb(2) ** 100_000:
        raise OutOfBudget("Newton's method left the range of numbers")
    mantissa, exponent = ball.mid().man_exp()
    return mantissa * fmpq(2) ** int(exponent) if exponent > -8 * ctx.prec else ZERO


@dataclass
class Face:
    """Atoms held at a kink and constraints held tight, each with its target value."""

    kinks: dict[int, fmpq] = field(default_factory=dict)
    tight: list[int] = field(default_factory=list)

    def equations(self, instance: Instance) -> list[tuple[Vector, fmpq]]:
        held = [instance.constraints[j] for j in self.tight]
        return held + [(instance.rows.row(i), at) for i, at in self.kinks.items()]


class BallRisk:
    """The risk and its derivatives at the current precision. Only midpoints matter here."""

    def __init__(self, instance: Instance):
        self.instance, self.jet = instance, jet_of(instance.loss)
        self.matrix, self.scale = instance.rows.balls()
        self.masses = list(map(arb, instance.masses))
        self.ridge = [arb(x) for x in instance.weights([instance.ridge] * instance.rows.width)]

    def margins(self, v: Vector) -> list[arb]:
        return (self.matrix * arb_mat([[to_ball(x) * self.scale] for x in v])).mid().entries()

    def value(self, v: Vector) -> arb:
        penalty = dot(self.ridge, (x * x for x in v)) / 2
        return dot(self.masses, (self.jet(z)[0] for z in self.margins(v))) + penalty

    def gradient(self, v: Vector, skip: dict[int, fmpq]) -> list[arb]:
        forces = [p * self.jet(z)[1] for p, z in zip(self.masses, self.margins(v), strict=True)]
        for i in skip:
            forces[i] = arb(0)
        pulled = (arb_mat([forces]).mid() * self.matrix).entries()
        return [g * self.scale + r * x for g, r, x in zip(pulled, self.ridge, v, strict=True)]

    def hessian(self, v: Vector) -> arb_mat:
        bends = (p * self.jet(z)[2] for p, z in zip(self.masses, self.margins(v), strict=True))
        weights = [bend * self.scale * self.scale if bend.is_finite() else 0 for bend in bends]
        bent = [[c * x for x in row] for c, row in zip(weights, self.matrix.tolist(), strict=True)]
        hessian = self.matrix.transpose() * arb_mat(bent).mid()
        for j, ridge in enumerate(self.ridge):
            hessian[j, j] += ridge
        return hessian.mid()


def polish(risk: BallRisk, v: Vector, face: Face, flat: list[Vector]) -> Vector:
    """The minimizer on the face, to about the working precision."""
    width, equations = len(v), face.equations(risk.instance)
    chosen = [equations[k] for k in independent([row for row, _ in equations])]
    v = projected(v, [row for row, _ in chosen], [target for _, target in chosen])
    free = null_space([row for row, _ in chosen] + flat, width)
    if not free:
        return v
    basis, value = arb_mat(free), risk.value(v)
    for _ in range(_MOST_STEPS):
        gradient = basis * arb_mat([[g] for g in risk.gradient(v, face.kinks)])
        hessian = basis * risk.hessian(v) * basis.transpose()
        step = _solved(hessian, gradient)
        decrease = (gradient.transpose() * step)[0, 0].mid()
        direction = combination([-midpoint(t) for t in step.entries()], free, width)
        noise = (abs(value.mid()) + 1) * arb(2) ** (32 - ctx.prec)
        v, value = _line_search(risk, v, direction, value, noise)
        if decrease <= noise:
            return v
    raise OutOfBudget(f"Newton's method did not settle in {_MOST_STEPS} steps")


def _solved(hessian: arb_mat, gradient: arb_mat) -> arb_mat:
    """A trace of damping keeps the step finite where the loss is flat."""
    for j in range(hessian.nrows()):
        hessian[j, j] += (hessian[j, j] + abs(gradient[j, 0])) * arb(2) ** (-ctx.prec // 2) or 1
    try:
        return hessian.mid().solve(gradient.mid(), algorithm="approx")
    except ZeroDivisionError:
        raise OutOfBudget("the Hessian is singular") from None


def _line_search(
    risk: BallRisk, v: Vector, direction: Vector, value: arb, noise: arb
) -> tuple[Vector, arb]:
    def tried(step: fmpq) -> tuple[Vector, arb]:
        point = [x + step * d for x, d in zip(v, direction, strict=True)]
        return point, risk.value(point)

    step = fmpq(1)
    for _ in range(2 * ctx.prec):
        point, lower = tried(step)
        if lower.mid() <= value.mid() + noise and lower.is_finite():
            break
        step /= 2
    else:
        raise OutOfBudget("Newton's method found no descent")
    # Far out on an exponential tail, Newton's steps are much too short.
    while 1 <= step < 2**20 and (further := tried(2 * step))[1].mid() < lower.mid() - noise:
        step, (point, lower) = 2 * step, further
    return point, lower
