"""Enclosing the minimizers of any loss in ball arithmetic.

Suppose that R(v + d) >= R(v) - defect - |g| |d| + lambda |d|^2 / 2 for all feasible |d| <= radius.
If the right side exceeds R(v) at |d| = radius, convexity puts every minimizer inside that ball,
up to flat directions, which change neither the risk nor the constraints.
"""

from flint import arb, arb_mat, ctx, fmpq

from .fields import Json, fields, index, number, sparse, typed, vector
from .findings import Findings
from .instance import Instance
from .jets import Jet, jet_of
from .limits import within
from .numbers import ZERO, Number, between, dot, ends, from_ball, to_ball
from .refusals import Rejected, require
from .rows import Vector, null_space, rank, rows_of


def check_curvature(instance: Instance, proof: Json) -> Findings:
    fields(proof, "rule predictor radius precision", "flat curved kinks multipliers zero")
    require(typed(proof["precision"], int) >= 32, "the precision is below 32 bits")
    within("precision", proof["precision"])
    with ctx.workprec(proof["precision"]):
        return _enclose(instance, proof)


class _Model:
    """A lower model of the risk around v, gathered term by term."""

    def __init__(self, instance: Instance, v: Vector, radius: Number):
        self.instance, self.v, self.radius = instance, v, arb(radius)
        self.jet: Jet = jet_of(instance.loss)
        self.masses = [to_ball(p) for p in instance.masses]
        self.matrix, self.scale = instance.rows.balls()
        self.region = [arb(x) + arb(0, self.radius.upper()) for x in v]
        self.margins, self.reach = self.times(list(map(arb, v))), self.times(self.region)
        self.values, self.slopes = [], []
        for margin in self.margins:
            value, slope, _ = self.jet(margin)
            self.values.append(value)
            self.slopes.append(slope)
        self.defect = arb(0)
        self.bends: list[tuple[arb, Vector]] = []  # curvature along a row, from below

    def times(self, balls: list[arb]) -> list[arb]:
        return (self.matrix * arb_mat([[x * self.scale] for x in balls])).entries()

    def add_curved(self, i: int) -> None:
        self.add_bend(self.masses[i] * self.jet(self.reach[i])[2], self.instance.rows.row(i))

    def add_kink(self, i: int, pull: Number) -> None:
        """The tangents just left and right of a margin hold it from both sides."""
        step = arb(2) ** -(ctx.prec // 2)
        left, right = (self.jet(self.margins[i] + side * step)[1] for side in (-1, 1))
        self.slopes[i] = slope = -arb(pull)
        require(left <= slope and slope <= right, f"the pull of atom {i} is not within its kink")
        self.defect += self.masses[i] * (right - left) * step
        hold = (slope - left).min(right - slope)
        self.add_bend(self.masses[i] * hold / self.reach[i].rad(), self.instance.rows.row(i))

    def add_constraint(self, row: Vector, slack: Number, mu: Number) -> None:
        """On the feasible side, mu c . d >= mu |c . d| - 2 mu slack, which acts as curvature."""
        require(slack >= 0, "the predictor breaks a constraint")
        require(mu >= 0, "a multiplier is negative")
        self.defect += 2 * to_ball(mu * slack)
        reach = self.radius * sum((abs(to_ball(x)) for x in row), arb(0))
        self.add_bend(2 * arb(mu) / reach, row)

    def add_bend(self, bend: arb, row: Vector) -> None:
        if bend > 0 and bend.is_finite():
            self.bends.append((bend.lower(), row))

    def gradient(self) -> list[arb]:
        forces = [[p * slope for p, slope in zip(self.masses, self.slopes, strict=True)]]
        pulled, w = (arb_mat(forces) * self.matrix).entries(), self.instance.weights(self.v)
        ridge = self.instance.ridge
        return [g * self.scale + to_ball(ridge * x) for g, x in zip(pulled, w, strict=True)]

    def risk(self) -> arb:
        w = self.instance.weights(self.v)
        return dot(self.masses, self.values) + to_ball(self.instance.ridge * dot(w, w) / 2)

    def least_curvature(self) -> arb:
        """1 / trace(H^-1), which is at most the least eigenvalue of a positive definite H."""
        require(bool(self.bends), "the loss has no curvature near the predictor")
        rows = [[to_ball(x) for x in row] for _, row in self.bends]
        bent = [[bend * x for x in row] for (bend, _), row in zip(self.bends, rows, strict=True)]
        try:
            return 1 / (arb_mat(rows).transpose() * arb_mat(bent)).inv().trace()
        except ZeroDivisionError:
            raise Rejected("the curvature is not shown positive in every direction") from None


def _enclose(instance: Instance, proof: Json) -> Findings:
    width, count = instance.rows.width, len(instance.masses)
    v, radius = vector(proof["predictor"], width, {}), number(proof["radius"], {})
    require(radius > 0, "the radius is not positive")
    model = _Model(instance, v, radius)
    kinks = sparse(proof.get("kinks", []), count, {})
    for i, pull in kinks.items():
        model.add_kink(i, pull)
    for i in _atoms(proof.get("curved", []), count) - set(kinks):
        model.add_curved(i)
    for axis in instance.penalised_axes():
        model.add_bend(to_ball(instance.ridge), axis)
    flat = [vector(direction, width, {}) for direction in typed(proof.get("flat", []), list)]
    for direction in flat:
        _check_flat(instance, direction)
        model.add_bend(arb(1), direction)
    gradient = model.gradient()
    multipliers = vector(proof.get("multipliers", []), len(instance.constraints), {})
    for (row, bound), mu in zip(instance.constraints, multipliers, strict=True):
        model.add_constraint(row, dot(row, v) - bound, mu)
        gradient = [g - to_ball(mu * x) for g, x in zip(gradient, row, strict=True)]

    descent = sum(map(abs, gradient), arb(0)) * model.radius + model.defect
    rise = model.least_curvature() * model.radius * model.radius / 2
    require(rise > descent, "the gradient is too large for the curvature within this radius")

    strict = not kinks and not any(multipliers)
    zero = _atoms(proof.get("zero", []), count)
    minimizer = [x + between(-radius, radius) for x in v]
    if zero:
        require(strict and not instance.constraints, "zero margins need a smooth, free minimizer")
        basis = _zero_subspace(instance, zero)
        minimizer = [x if any(b[j] != 0 for b in basis) else ZERO for j, x in enumerate(minimizer)]
    gap = between(ZERO, ends(from_ball(descent))[1])
    error = _error(instance.masses, model.reach, zero)
    return Findings(
        "attained",
        frozenset({"curvature", "weak-duality"} | ({"zero-margins"} if zero else set())),
        optimum=from_ball(model.risk()) - gap,
        gap=gap,
        minimizer=minimizer,
        unique=False if flat else strict or "unknown",
        best_error=error,
        worst_error=error,
    )


def _atoms(listed: Json, count: int) -> set[int]:
    return {index(i, count) for i in typed(listed, list)}


def _check_flat(instance: Instance, direction: Vector) -> None:
    held = [row for row, _ in instance.constraints] + instance.penalised_axes()
    changes = instance.rows.times(direction) + [dot(row, direction) for row in held]
    require(any(direction), "a flat direction is zero")
    require(all(change == 0 for change in changes), "a direction is not flat")


def _error(masses: Vector, margins: list[arb], zero: set[int]) -> Number:
    certain = possible = ZERO
    for i, margin in enumerate(margins):
        if i in zero or not margin > 0:
            lower, upper = ends(masses[i])
            possible += upper
            certain += lower if i in zero or margin <= 0 else ZERO
    return between(certain, possible)


def _zero_subspace(instance: Instance, zero: set[int]) -> list[Vector]:
    """A basis of the subspace S on which these margins vanish, if a minimizer over S is global.

    Atoms with equal margins on S share a pull, so the gradient there lies in the span of their
    groups' sums of p A, and of the ridge's terms. It is orthogonal to S. So it is 0, if no other
    vector of that span is.
    """
    rows, width = instance.rows, instance.rows.width
    basis = null_space([rows.row(i) for i in zero], width)
    margins = [rows.times(direction) for direction in basis]
    require(all(isinstance(x, fmpq) for column in margins for x in column), "inexact margins")
    groups: dict[tuple[Number, ...], Vector] = {}
    for i, mass in enumerate(instance.masses):
        key = tuple(column[i] for column in margins)
        total = groups.get(key, [ZERO] * width)
        groups[key] = [s + mass * x for s, x in zip(total, rows.row(i), strict=True)]
    span = [*groups.values(), *(map(instance.weights, basis) if instance.ridge != 0 else [])]
    on_subspace = list(map(rows_of(basis, width).times, span))
    same_rank = rank(span, width) == rank(on_subspace, len(basis))
    require(same_rank, "nothing shows that these margins are exactly zero")
    return basis
