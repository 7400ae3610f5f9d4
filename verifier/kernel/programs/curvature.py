"""Enclosing the minimizers of any program in ball arithmetic.

Suppose that R(v + d) >= R(v) - defect - |g| |d| + lambda |d|^2 / 2 for all feasible |d| <= radius.
If the right side exceeds R(v) at |d| = radius, convexity puts every minimizer inside that ball,
up to flat directions, which move no row.
"""

from operator import add

from flint import arb, arb_mat

from verifier.kernel.answers import Status
from verifier.kernel.arithmetic.balls import from_ball, to_ball, working_precision
from verifier.kernel.arithmetic.numbers import ZERO, Number, Vector, between, dot, ends
from verifier.kernel.functions.jets import Jet
from verifier.kernel.limits import timed, within
from verifier.kernel.refusals import Rejected, require

from ..cones.linear import NONNEGATIVE
from .ball_blocks import BallBlock
from .findings import Findings, Uniqueness
from .program import Block, Program
from .proofs import Curvature
from .scores import error_between
from .symmetry import zero_subspace


def check_curvature(program: Program, proof: Curvature) -> Findings:
    require(proof.precision >= 32, "the precision is below 32 bits")
    within("precision", proof.precision)
    require(proof.radius > 0, "the radius is not positive")
    others = ((start, part) for start, part in program.constraints if part.cone != NONNEGATIVE)
    rows = (i for start, part in others for i in range(start, start + part.rows.height))
    is_allowed = all(i in program.fixed for i in rows)
    require(is_allowed, "this rule takes only linear inequalities, and fixed variables")
    program.require_point(*proof.flat)
    program.require_feasible(proof.point)
    program.require_terms([*proof.kinks, *proof.curved, *proof.zero])
    with working_precision(proof.precision):
        model = _LowerModel(program, proof)
        descent = sum(map(abs, model.gradient), arb(0)) * model.radius + model.defect
        rise = model.least_curvature() * model.radius * model.radius / 2
        require(rise > descent, "the gradient is too large for the curvature within this radius")
        gap = between(ZERO, ends(from_ball(descent))[1])
        optimum = from_ball(model.value) - gap

    is_smooth = not proof.kinks and not any(proof.multipliers)
    minimizer = [x + between(-proof.radius, proof.radius) for x in proof.point]
    if proof.zero:
        require(is_smooth and not program.constraints, "zero margins need a smooth, free minimizer")
        basis = zero_subspace(program, proof.zero)
        minimizer = [x if any(b[j] != 0 for b in basis) else ZERO for j, x in enumerate(minimizer)]
    lemmas = frozenset({"curvature", "zero-margins"} if proof.zero else {"curvature"})
    is_free = any(any(direction[: program.visible]) for direction in proof.flat)
    unique: Uniqueness = False if is_free else True if is_smooth else "unknown"
    error = error_within(program, model.ranges, set(proof.zero))
    return Findings(
        Status.ATTAINED,
        lemmas,
        optimum,
        gap,
        minimizer,
        unique,
        error,
        error,
        encloses_all=not is_free,
    )


class _LowerModel:
    """The right side of that inequality. `ranges` encloses each row's level within the radius."""

    def __init__(self, program: Program, proof: Curvature):
        self.program, self.proof, self.radius = program, proof, arb(proof.radius)
        self.value = self.defect = arb(0)
        self.gradient, self.ranges = [arb(0)] * program.width, [arb.nan()] * program.rows.height
        self.hessian_terms: list[tuple[arb, Vector]] = []  # curvature along a row, from below
        for start, block in program.blocks:
            self.add_block(start, block)
        for direction in proof.flat:
            require(any(direction), "a flat direction is zero")
            require(all(x == 0 for x in program.rows.times(direction)), "a direction is not flat")
            self.add_curvature(arb(1), direction)
        for i, mu in program.by_row(proof.multipliers).items():
            if i not in program.fixed:
                self.add_constraint(program.rows.row(i), program.bounds[i], mu)
        for i, j in program.fixed.items():  # no feasible d moves it, so these change nothing
            self.gradient[j] = arb(0)
            self.add_curvature(1 / self.radius, program.rows.row(i))

    def add_block(self, start: int, block: Block) -> None:
        """Every row adds its value and its gradient.

        Each term is convex, so some of the rows already bound the Hessian from below. A table's
        atoms add to that bound only if they are in `curved`, and its penalty always does. A
        model's terms do if they are in `curved`, or if that is empty.
        """
        is_model = bool(self.program.auxiliary) and not self.program.events
        is_listed = block.counts_errors or (is_model and bool(self.proof.curved))
        rows = range(start, start + block.rows.height)
        # A penalty is rounded once, at the end, as the stated gaps of stored proofs require.
        with working_precision(self.proof.precision * (1 if block.counts_errors else 2)):
            balls = BallBlock(block, may_fill=is_model)
            levels = balls.levels(list(map(arb, self.proof.point)))
            values, slopes = [], []
            for value, slope, _ in map(balls.jet, timed(levels)):
                values.append(value)
                slopes.append(slope)
        moves = balls.levels([arb(0, self.radius.upper())] * self.program.width)
        self.ranges[rows.start : rows.stop] = map(add, levels, moves)
        for i in filter(rows.__contains__, self.proof.kinks):
            slopes[i - start] = self.add_kink(i, balls.jet, levels[i - start])
        for i in timed(set(self.proof.curved) if is_listed else rows):
            if i in rows and i not in self.proof.kinks:
                curvature = balls.weights[i - start] * balls.jet(self.ranges[i])[2]
                self.add_curvature(curvature, block.rows.row(i - start))
        self.value += balls.value(values)
        self.gradient = [a + b for a, b in zip(self.gradient, balls.gradient(slopes), strict=True)]

    def add_kink(self, i: int, jet: Jet, level: arb) -> arb:
        """The row's slope. The tangents on both sides of the kink act as curvature."""
        step, slope = arb(2) ** -(self.proof.precision // 2), -arb(self.proof.kinks[i])
        left, right = (jet(level + side * step)[1] for side in (-1, 1))
        require(
            left <= slope and slope <= right,
            f"the negative subgradient of row {i} is not within its kink",
        )
        weight, room = to_ball(self.program.weights[i]), (slope - left).min(right - slope)
        self.defect += weight * (right - left) * step
        self.add_curvature(weight * room / self.ranges[i].rad(), self.program.rows.row(i))
        return slope

    def add_constraint(self, row: Vector, bound: Number, mu: Number) -> None:
        """On the feasible side, mu c . d >= mu |c . d| - 2 mu slack, which acts as curvature."""
        self.defect += 2 * to_ball(mu * (dot(row, self.proof.point) - bound))
        self.gradient = [g - to_ball(mu * x) for g, x in zip(self.gradient, row, strict=True)]
        largest_move = self.radius * sum((abs(to_ball(x)) for x in row), arb(0))
        self.add_curvature(2 * to_ball(mu) / largest_move, row)

    def add_curvature(self, curvature: arb, row: Vector) -> None:
        if curvature > 0 and curvature.is_finite():
            self.hessian_terms.append((curvature.lower(), row))

    def least_curvature(self) -> arb:
        """1 / trace(H^-1), which is at most the least eigenvalue of a positive definite H."""
        require(bool(self.hessian_terms), "the loss has no curvature near the point")
        terms = [(c, list(map(to_ball, row))) for c, row in timed(self.hessian_terms)]
        rows = arb_mat([row for _, row in terms])
        weighted = arb_mat([[c * x for x in row] for c, row in timed(terms)])
        try:
            return 1 / (rows.transpose() * weighted).inv().trace()
        except ZeroDivisionError:
            raise Rejected("the curvature is not shown positive in every direction") from None


def error_within(program: Program, levels: list[arb], zero: set[int]) -> Number:
    naught = arb(0)
    possible = [i for i in program.events if i in zero or not levels[i] > naught]
    certain = [i for i in possible if i in zero or levels[i] <= naught]
    return error_between(program, certain, possible)
