"""A curve along which the objective falls without bound, as for -log(x), by two linear programs.

In both, each cone is replaced by the combinations of a few of its vectors. The first finds a
direction that costs nothing and moves as many of them as it can. The second falls, within the
tangent cones at the first.
"""

from collections.abc import Iterator, Sequence

from flint import fmpq

from verifier.kernel import (
    EQUAL_TO_ZERO,
    IDENTITY,
    NONNEGATIVE,
    ONE,
    ZERO,
    Block,
    Constraints,
    Number,
    Program,
    SparseMatrix,
    Stationary,
    Vector,
    timed,
)

from ..context import Context
from .pencils import Affine, NotFound, linear_part

_LARGEST_CONE = 200  # entries, since it gets about four vectors for each


def direction_and_aid(search: Context, costs: Affine) -> tuple[Vector, Vector]:
    program, linear = search.program, linear_part(costs)
    equations, width = _combinations(program, [ZERO] * program.width)
    weights = range(program.width, width)
    shares = {k: k + len(weights) for k in weights}  # each is at most its weight, and at most 1
    below = [({k: ONE, share: -ONE}, ZERO) for k, share in shares.items()]
    below += [({share: side}, min(side, ZERO)) for share in shares.values() for side in (ONE, -ONE)]
    gains = dict.fromkeys(shares.values(), -ONE)
    aid = _solution(search, gains, [*equations, linear], below, width + len(weights))
    equations, width = _combinations(program, aid)
    below = [({k: ONE}, ZERO) for k in range(program.width, width)]
    return _solution(search, linear, equations, [*below, (linear, -ONE)], width), aid


def _combinations(program: Program, anchor: Vector) -> tuple[list[dict[int, Number]], int]:
    """Equations that give each run's rates as weighted vectors, and the width with the weights."""
    equations, width = list[dict[int, Number]](), program.width
    for _, part in program.constraints:
        if part.size > _LARGEST_CONE:
            raise NotFound("a cone is too large for the search for a curve")
        rates = part.rows.times(anchor)
        for run in timed(part.runs):
            rows = [dict(part.rows.entries(i)) for i in range(run.start, run.stop)]
            for vector in (x for x in _vectors(part.size) if part.cone.is_chain([rates[run], x])):
                for row, x in zip(rows, vector, strict=True):
                    row.update({width: -x} if x else {})
                width += 1
            equations += rows
    return equations, width


def _vectors(size: int) -> Iterator[list[fmpq]]:
    for k in range(size):
        for side in ONE, -ONE:
            yield (unit := [side if j == k else ZERO for j in range(size)])
            if k:
                yield [ONE, *unit[1:]]


def _solution(
    search: Context,
    costs: Affine,
    equations: Sequence[dict[int, Number] | dict[int, fmpq]],
    bounded: Sequence[tuple[Affine, fmpq]],
    width: int,
) -> Vector:
    parts: list[Block | Constraints] = [
        Block(IDENTITY, SparseMatrix([costs], width), [ONE]),
        Constraints(EQUAL_TO_ZERO, SparseMatrix(equations, width), [ZERO] * len(equations)),
        Constraints(
            NONNEGATIVE, SparseMatrix([x for x, _ in bounded], width), [b for _, b in bounded]
        ),
    ]
    proof = search.solved(Program(width, parts), covers_all_minimizers=False).proof
    if not isinstance(proof, Stationary):
        raise NotFound("no curve was found")
    return proof.point[: search.program.width]
