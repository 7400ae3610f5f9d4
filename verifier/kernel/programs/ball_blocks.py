"""A block of a program in ball arithmetic, at the precision that holds when it is built."""

from collections.abc import Iterable, Sequence
from itertools import starmap
from operator import mul

from flint import arb

from verifier.kernel.arithmetic.balls import to_balls
from verifier.kernel.functions.jets import jet_of

from ..arithmetic.ball_matrices import in_balls
from ..arithmetic.matrices import SparseMatrix
from .program import Block


class BallBlock:
    def __init__(self, block: Block, may_fill: bool = False):
        """With `may_fill`, sparse rows with few zeros become dense, which is quicker.

        Dense products round differently. Certificates of formats 1 and 2 state enclosures that
        came from sparse products, so the rules that check those must leave it off.
        """
        rows = block.rows
        rows = rows.filled if may_fill and isinstance(rows, SparseMatrix) else rows
        self.jet, self.rows = jet_of(block.function), in_balls(rows)
        self.weights = to_balls(block.weights)

    def levels(self, v: Sequence[arb]) -> list[arb]:
        return self.rows.times(v)

    def value(self, values: Iterable[arb]) -> arb:
        """Of the block, from the function's value at each row."""
        return sum(starmap(mul, zip(self.weights, values, strict=True)), arb(0))

    def gradient(self, slopes: Iterable[arb]) -> list[arb]:
        """Of the block, from the function's slope at each row."""
        return self.rows.combine(list(starmap(mul, zip(self.weights, slopes, strict=True))))
