"""Newton's method in multiprecision, on the face where kinks and constraints hold the minimizer."""

from collections.abc import Collection
from dataclasses import dataclass, field

from flint import arb, arb_mat, ctx, fmpq

from verifier.kernel import ZERO, BallBlock, Jet, Program, Vector, null_space, timed, to_ball
from verifier.search.budget import OutOfBudget
from verifier.search.linear import combination, independent, projected, rationals

_MOST_STEPS = 300


def midpoint(ball: arb) -> fmpq:
    """As a fraction, with anything far below the working precision dropped."""
    if not ball.is_finite() or abs(ball.mid()) > arb(2) ** 100_000:
        raise OutOfBudget("Newton's method left the range of numbers")
    mantissa, exponent = ball.mid().man_exp()
    return mantissa * fmpq(2) ** int(exponent) if exponent > -8 * ctx.prec else ZERO


@dataclass
class Face:
    """Rows that are held at a kink, and rows of constraints that are tight, with their levels."""

    kinks: dict[int, fmpq] = field(default_factory=dict)
    tight: dict[int, fmpq] = field(default_factory=dict)

    @property
    def held(self) -> dict[int, fmpq]:
        return self.tight | self.kinks


class BallProgram:
    """The objective and its derivatives at the current precision. Only midpoints matter here."""

    def __init__(self, program: Program):
        self.program = program
        self.blocks = {
            start: BallBlock(block, may_fill=bool(program.auxiliary))
            for start, block in program.blocks
        }

    def jet_of_row(self, i: int) -> Jet:
        return self.blocks[max(start for start in self.blocks if start <= i)].jet

    def jets(self, block: BallBlock, v: Vector, order: int) -> list[arb]:
        """That derivative of the block's function, at each of its rows."""
        return [block.jet(z.mid())[order] for z in timed(block.levels(list(map(to_ball, v))))]

    def value(self, v: Vector) -> arb:
        return sum((b.value(self.jets(b, v, 0)) for b in self.blocks.values()), arb(0))

    def gradient(self, v: Vector, skip: Collection[int] = ()) -> list[arb]:
        parts = []
        for start, block in self.blocks.items():
            slopes = self.jets(block, v, 1)
            for i in filter(range(start, start + len(slopes)).__contains__, skip):
                slopes[i - start] = arb(0)
            parts.append(block.gradient(slopes))
        return [sum(column, arb(0)) for column in zip(*parts, strict=True)]

    def hessian(self, v: Vector) -> arb_mat:
        hessian = arb_mat(len(v), len(v))
        for block in self.blocks.values():
            matrix, scale = block.rows.dense
            terms = zip(block.weights, self.jets(block, v, 2), matrix.tolist(), strict=True)
            factors = ((p * c if c.is_finite() else arb(0), row) for p, c, row in timed(terms))
            weighted = arb_mat([[c * x for x in row] for c, row in factors]).mid()
            hessian += matrix.transpose() * weighted * (scale * scale)
        return hessian.mid()


def polish(risk: BallProgram, v: Vector, face: Face, flat: list[Vector]) -> Vector:
    """The minimizer on the face, to about the working precision."""
    width, rows, levels = len(v), list(map(risk.program.rows.row, face.held)), [*face.held.values()]
    chosen = independent(rows)
    v = projected(v, [rows[k] for k in chosen], [levels[k] for k in chosen])
    free = null_space([rows[k] for k in chosen] + flat, width)
    if not free:
        return v
    basis, value = arb_mat(list(map(rationals, free))), risk.value(v)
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
    risk: BallProgram, v: Vector, direction: Vector, value: arb, noise: arb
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
