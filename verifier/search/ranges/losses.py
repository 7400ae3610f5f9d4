"""Covering a range for every loss at once, and building the loss for which a claim fails."""

from collections.abc import Iterator
from itertools import pairwise

from flint import fmpq

from verifier.inputs.algebra import tidied
from verifier.inputs.losses import LOSSES
from verifier.inputs.trees import applied
from verifier.kernel import (
    ZERO,
    AnyLoss,
    Cell,
    Expr,
    FormalStatement,
    Holds,
    Point,
    PointProof,
    RationalFunction,
    Space,
    Test,
    Undefined,
    Unknowns,
    Unsettled,
    Values,
    Vector,
    parse,
    require,
)

from ..cells.cover import Branch, Cover, FailsOn
from ..cells.smt import Decider
from ..floats.scaling import near_rationals

# Where the unknowns describe a counterexample, one of these often is one too, and reads better.
_NAMED = ("hinge", "squared", "logistic", "exponential", "perceptron", "absolute", "unhinged")
FAMILIAR = [parse(LOSSES[name]) for name in _NAMED]
_STRETCHED = ("(1 - 9*z)^2", "(1 - z/9)^2", "max(0, 1 - 99*z)", "max(0, 1 - z/99)")


class LossCover(Cover):
    """At each sample, the claim holds or the unknowns contradict convexity. So it is on a cell."""

    patience = 2

    def __init__(self, statement: FormalStatement, decider: Decider, fixed: Values, roots: int):
        super().__init__(statement, decider, fixed, Space(losses=True, roots=roots))
        self.unknowns = Unknowns(statement)

    def tests(self, cell: Cell) -> list[Test]:
        return AnyLoss(self.statement, self.unknowns, cell.parameters()).alternatives()

    def settle(self, branch: Branch) -> None:
        sample = branch.sample
        assert sample is not None
        true = next((k for k, test in enumerate(self.tests(sample)) if _is_true(test)), None)
        if true is None:
            self.forced(
                branch, lambda cell: any(map(_is_true_unless_open, self.tests(cell))), sample
            )
            raise FailsOn(branch.cell)
        is_true = self.forced(branch, lambda cell: self.tests(cell)[true](), sample)
        require(is_true, "a sample is not typical of its cell")
        branch.leaf = Holds(PointProof())
        self.inside.append(branch.cell)

    def counterexamples(self, cell: Cell) -> Iterator[tuple[Point, Expr | None, Vector]]:
        """Points of the range with a loss, and with a predictor that may minimize it."""
        parameters = self.statement.parameters
        sample = self.decider.simple_point(
            cell, len(parameters) if not self.statement.every else None
        )
        point = {name: sample.values()[name] for name in parameters}
        if not self.statement.every:
            yield point, None, []
            return
        yield from ((point, phi, []) for phi in FAMILIAR)
        yield from ((point, parse(text), []) for text in _STRETCHED)
        unknown = AnyLoss(self.statement, self.unknowns, sample.values())
        points, slopes = near_rationals(unknown.points), near_rationals(unknown.slopes)
        lines = _tangents(
            points, slopes, near_rationals(unknown.values) or _heights(points, slopes)
        )
        floor = min(slope * z + height for slope, height in lines for z in points) - 1
        for chosen in lines, [*lines, (ZERO, fmpq(floor.floor()))]:
            terms = (tidied(parse(f"({slope})*z + ({height})")) for slope, height in chosen)
            yield point, applied("max", *terms), unknown.point


def _is_true(test: Test) -> bool:
    try:
        return test()
    except (Unsettled, Undefined):
        return False


def _is_true_unless_open(test: Test) -> bool:
    """A doubt is passed on only if a split can remove it."""
    try:
        return test()
    except Unsettled as doubt:
        if isinstance(doubt.number, RationalFunction):
            raise
    except Undefined:
        pass
    return False


def _tangents(
    points: list[fmpq], slopes: list[fmpq], values: list[fmpq]
) -> list[tuple[fmpq, fmpq]]:
    return sorted({(g, f - g * z) for z, g, f in zip(points, slopes, values, strict=True)})


def _heights(points: list[fmpq], slopes: list[fmpq]) -> list[fmpq]:
    """Values for which each kink lies halfway between two points."""
    order = sorted(range(len(points)), key=lambda k: (points[k], slopes[k]))
    heights = {order[0]: ZERO}
    for a, b in pairwise(order):
        heights[b] = heights[a] + (slopes[a] + slopes[b]) * (points[b] - points[a]) / 2
    return [heights[k] - heights[0] + 1 for k in range(len(points))]
