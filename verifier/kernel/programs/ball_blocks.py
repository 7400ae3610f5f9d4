"""A block of a program in ball arithmetic, at the precision that holds when it is built."""

from collections.abc import Iterable, Sequence

from flint import arb, arb_mat

from verifier.kernel.arithmetic.balls import to_ball
from verifier.kernel.functions.jets import jet_of

from .program import Block


class BallBlock:
    def __init__(self, block: Block):
        self.jet, self.weights = jet_of(block.function), list(map(to_ball, block.weights))
        self.matrix, self.scale = block.rows.balls()

    def levels(self, v: Sequence[arb]) -> list[arb]:
        return (self.matrix * arb_mat([[x * self.scale] for x in v])).entries()

    def value(self, values: Iterable[arb]) -> arb:
        """Of the block, from the function's value at each row."""
        return sum((p * value for p, value in zip(self.weights, values, strict=True)), arb(0))

    def gradient(self, slopes: Iterable[arb]) -> list[arb]:
        """Of the block, from the function's slope at each row."""
        forces = [[p * slope for p, slope in zip(self.weights, slopes, strict=True)]]
        return [g * self.scale for g in (arb_mat(forces) * self.matrix).entries()]
