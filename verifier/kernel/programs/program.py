"""A convex program: a weighted sum of convex functions of linear forms, under constraints."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain

from verifier.kernel.arithmetic.matrices import Matrix, Stack
from verifier.kernel.arithmetic.numbers import ONE, ZERO, Number, Vector
from verifier.kernel.functions.convex import Convex
from verifier.kernel.refusals import require

from ..arithmetic.matrices import SparseMatrix, moved
from ..arithmetic.numbers import signs_of, total
from ..cones.cone import Cone
from ..cones.linear import EQUAL_TO_ZERO
from ..cones.table import CONES
from ..functions.convex import NOTHING
from ..refusals import Rejected


@dataclass(frozen=True)
class Block:
    """The sum of weights[i] * function(rows[i] . v). The weights are positive.

    With `counts_errors`, each run of `group` rows is one event, and they all have its weight. It is
    an error if the level rows[i] . v of any of them is at most 0.
    """

    function: Convex
    rows: Matrix
    weights: Vector
    counts_errors: bool = False
    group: int = 1

    @property
    def costs_nothing(self) -> bool:
        """Then its rows are there only to count errors."""
        return self.function is NOTHING


@dataclass(frozen=True)
class Constraints:
    """Each run of `size` entries of rows . v - bounds lies in the cone."""

    cone: Cone
    rows: Matrix
    bounds: Vector
    size: int = 1

    def __post_init__(self) -> None:
        require(type(self.cone) in CONES.values(), "a cone is unknown")
        require(self.cone.has_size(self.size), f"no {self.cone.name} cone has the size {self.size}")
        fits = self.rows.height == len(self.bounds) and self.rows.height % self.size == 0
        require(fits, "the rows of a constraint do not fill its cones")

    @property
    def runs(self) -> list[slice]:
        return [slice(k, k + self.size) for k in range(0, self.rows.height, self.size)]

    def slacks(self, v: Vector) -> Vector:
        return moved(self.rows.times(v), self.bounds, -1)

    def scaled_slacks(self, scaled_levels: Vector, scale: Number) -> Vector:
        """The slacks times the same positive scale, which keeps them in a cone or out of it."""
        return [
            z if b is ZERO else z - scale * b
            for z, b in zip(scaled_levels, self.bounds, strict=True)
        ]


@dataclass(frozen=True, eq=False)
class Program:
    """Minimize the sum of the blocks. Proofs number the rows of all the parts in order.

    The last `auxiliary` variables come from a lowering, and no finding is about them. With
    `is_negated`, the objective is minus the one that was to be maximized. The slacks of `strict`
    must be positive. The parts only keep them at 0 or above, so no proof refers to these rows.

    A `hessian` H adds v' H v / 2. Whoever builds the program must have shown it semidefinite.
    `posed_rows` has, for each row of the constraints as they were posed, its multiplier's number.
    """

    width: int
    parts: Sequence[Block | Constraints]
    auxiliary: int = 0
    is_negated: bool = False
    strict: Constraints | None = None
    hessian: SparseMatrix | None = None
    posed_rows: Sequence[int] = ()

    @property
    def visible(self) -> int:
        return self.width - self.auxiliary

    @cached_property
    def rows(self) -> Stack:
        return Stack([part.rows for part in self.parts], self.width)

    @cached_property
    def numbered(self) -> list[tuple[int, Block | Constraints]]:
        """Each part, with the number of its first row."""
        return list(zip(self.rows.starts, self.parts, strict=True))

    @cached_property
    def blocks(self) -> list[tuple[int, Block]]:
        return [(start, part) for start, part in self.numbered if isinstance(part, Block)]

    @cached_property
    def constraints(self) -> list[tuple[int, Constraints]]:
        return [(start, part) for start, part in self.numbered if isinstance(part, Constraints)]

    @cached_property
    def bounds(self) -> dict[int, Number]:
        """Of each row of the constraints."""
        return {i: b for start, part in self.constraints for i, b in enumerate(part.bounds, start)}

    @cached_property
    def cones(self) -> set[Cone]:
        return {part.cone for _, part in self.constraints}

    @cached_property
    def fixed(self) -> dict[int, int]:
        """Each row that is an equation in one variable, such as the unit, with that variable."""
        equations = (
            (start, part) for start, part in self.constraints if part.cone == EQUAL_TO_ZERO
        )
        rows = (
            (i, self.rows.entries(i))
            for k, part in equations
            for i in range(k, k + part.rows.height)
        )
        return {
            i: j for i, row in rows if len(row) == 1 for j, x in row.items() if 0 not in signs_of(x)
        }

    @property
    def is_polyhedral(self) -> bool:
        """Whether all its constraints are linear."""
        return not any(cone.is_curved for cone in self.cones)

    @cached_property
    def weights(self) -> Vector:
        weights = (p.weights if isinstance(p, Block) else [ONE] * p.rows.height for p in self.parts)
        return list(chain(*weights))

    @cached_property
    def events(self) -> Sequence[int]:
        """The rows that count as errors at a level of 0 or below."""
        spans = [range(k, k + x.rows.height) for k, x in self.blocks if x.counts_errors]
        return spans[0] if len(spans) == 1 else list(chain(*spans))

    def events_of(self, rows: Iterable[int]) -> Collection[int]:
        """The first row of each event that has one of these rows."""
        if not self._first_rows:
            return list(rows)
        return dict.fromkeys(self._first_rows.get(i, i) for i in rows)

    def error_of(self, rows: Iterable[int]) -> Number:
        """If these rows, and no others, have a level of 0 or below."""
        return total(map(self.weights.__getitem__, self.events_of(rows)))

    @cached_property
    def _first_rows(self) -> dict[int, int]:
        grouped = ((start, block) for start, block in self.blocks if block.group > 1)
        return {k + i: k + i - i % x.group for k, x in grouped for i in range(x.rows.height)}

    @cached_property
    def null_spaces(self) -> dict[tuple[int, ...], list[Vector]]:
        """Those that have been computed, of some of its rows."""
        return {}

    def without(self, rows: Collection[int]) -> "Program":
        """The program that is left when these rows leave their blocks."""
        parts = [_rest(p, k, rows) if isinstance(p, Block) else p for k, p in self.numbered]
        return replace(self, parts=[part for part in parts if part.rows.height])

    def require_point(self, *vectors: Vector) -> None:
        require(all(len(v) == self.width for v in vectors), f"expected {self.width} numbers")

    def require_terms(self, rows: Iterable[int]) -> None:
        for i in rows:
            require(0 <= i < self.rows.height and i not in self.bounds, "there is no row {}", i)

    def broken_row(self, v: Vector, is_direction: bool = False) -> int | None:
        """The first row of a constraint that v breaks or, as the direction of a ray, leaves."""
        for start, part in self.constraints:
            levels, scale = part.rows.scaled_times(v)
            slacks = levels if is_direction else part.scaled_slacks(levels, scale)
            if (k := part.cone.first_outside(slacks, part.size)) is not None:
                return start + k
        return None

    def require_feasible(self, v: Vector) -> None:
        self.require_point(v)
        self.require_unbroken(self.broken_row(v))

    def require_unbroken(self, row: int | None) -> None:
        if row is not None:
            raise Rejected(f"the point breaks constraint {list(self.bounds).index(row)}")

    def by_row(self, multipliers: Vector) -> dict[int, Number]:
        """The multiplier of each row of the constraints, once they are all in the dual cones."""
        count = len(self.bounds)
        require(len(multipliers) == count, f"expected {count} numbers as multipliers")
        first = 0
        for _, part in self.constraints:
            fault = "outside the dual cone" if part.cone.is_curved else "negative"
            own = multipliers[first : first + part.rows.height]
            if (k := part.cone.first_outside(own, part.size, is_dual=True)) is not None:
                raise Rejected(f"multiplier {first + k} is {fault}")
            first += part.rows.height
        return dict(zip(self.bounds, multipliers, strict=True))


def _rest(block: Block, start: int, leaving: Collection[int]) -> Block:
    kept = [i for i in range(block.rows.height) if start + i not in leaving]
    weights = [block.weights[i] for i in kept]
    return replace(block, rows=block.rows.select(kept), weights=weights, group=1)
