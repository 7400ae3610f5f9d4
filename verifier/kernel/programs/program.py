"""A convex program: a weighted sum of convex functions of linear forms, under constraints."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from typing import NamedTuple

from verifier.kernel.arithmetic.matrices import Matrix, Stack, matrix_of
from verifier.kernel.arithmetic.numbers import ONE, Number, Vector, dot
from verifier.kernel.functions.convex import Convex
from verifier.kernel.refusals import require


@dataclass(frozen=True)
class Block:
    """The sum of weights[i] * function(rows[i] . v). The weights are positive.

    With `counts_errors`, v errs on the weight of each row whose level rows[i] . v is at most 0.
    """

    function: Convex
    rows: Matrix
    weights: Vector
    counts_errors: bool = False


class AtLeast(NamedTuple):
    """The constraint row . v >= bound."""

    row: Vector
    bound: Number


@dataclass(frozen=True, eq=False)
class Program:
    """Minimize the sum of the blocks. Proofs number the rows of all the parts in order."""

    width: int
    parts: Sequence[Block | AtLeast]

    @cached_property
    def rows(self) -> Stack:
        rows = (
            p.rows if isinstance(p, Block) else matrix_of([p.row], self.width) for p in self.parts
        )
        return Stack(list(rows), self.width)

    @cached_property
    def numbered(self) -> list[tuple[int, Block | AtLeast]]:
        """Each part, with the number of its first row."""
        return list(zip(self.rows.starts, self.parts, strict=True))

    @cached_property
    def blocks(self) -> list[tuple[int, Block]]:
        return [(start, part) for start, part in self.numbered if isinstance(part, Block)]

    @cached_property
    def constraints(self) -> dict[int, AtLeast]:
        return {start: part for start, part in self.numbered if isinstance(part, AtLeast)}

    @cached_property
    def weights(self) -> Vector:
        return list(chain(*(p.weights if isinstance(p, Block) else [ONE] for p in self.parts)))

    @cached_property
    def events(self) -> list[int]:
        """The rows that count as errors at a level of 0 or below."""
        counted = ((start, block) for start, block in self.blocks if block.counts_errors)
        return [i for start, block in counted for i in range(start, start + block.rows.height)]

    def without(self, rows: Collection[int]) -> "Program":
        """The program that is left when these rows leave their blocks."""
        parts = [p if isinstance(p, AtLeast) else _rest(p, k, rows) for k, p in self.numbered]
        return Program(self.width, [p for p in parts if isinstance(p, AtLeast) or p.weights])

    def require_point(self, *vectors: Vector) -> None:
        require(all(len(v) == self.width for v in vectors), f"expected {self.width} numbers")

    def require_terms(self, rows: Iterable[int]) -> None:
        for i in rows:
            require(
                0 <= i < self.rows.height and i not in self.constraints, "there is no row {}", i
            )

    def with_multipliers(self, multipliers: Vector, v: Vector) -> dict[int, Number]:
        """The multiplier of each constraint's row, once it is not negative and v is feasible."""
        count = len(self.constraints)
        require(len(multipliers) == count, f"expected {count} numbers as multipliers")
        for j, (row, bound) in enumerate(self.constraints.values()):
            require(dot(row, v) >= bound, f"the predictor breaks constraint {j}")
            require(multipliers[j] >= 0, f"multiplier {j} is negative")
        return dict(zip(self.constraints, multipliers, strict=True))


def _rest(block: Block, start: int, leaving: Collection[int]) -> Block:
    kept = [i for i in range(block.rows.height) if start + i not in leaving]
    return replace(block, rows=block.rows.select(kept), weights=[block.weights[i] for i in kept])
