"""SDPA's sparse format: minimize c . x, with x_1 F_1 + ... + x_m F_m - F_0 semidefinite."""

import re
from collections.abc import Iterator, Sequence

from flint import fmpq

from verifier.kernel import (
    CONSTANT,
    LIMITS,
    NONNEGATIVE,
    SEMIDEFINITE,
    ZERO,
    InputError,
    Model,
    expect,
    place_in_triangle,
    timed,
    within,
)

from ..models.assembly import Assembly
from ..models.combinations import Combination
from ..models.names import Namer
from ..models.shapes import Arrays, UsersConstraint
from .lines import Damaged, index_of, number_of

_PUNCTUATION = re.compile(r"[,(){}]")


class _Reader:
    def __init__(self, lines: Sequence[str]):
        self.number, self.lines = 0, self._words(lines)

    def _words(self, lines: Sequence[str]) -> Iterator[list[str]]:
        """Text after an equals sign only names what stands before it."""
        for self.number, line in enumerate(timed(lines), 1):
            words = _PUNCTUATION.sub(" ", line.partition("=")[0]).split()
            if words and words[0][0] not in '*"':
                yield words

    def _next(self) -> list[str]:
        words = next(self.lines, None)
        expect(words is not None, "the file ends too soon, so it may be cut off")
        return words or []

    def read(self) -> tuple[list[fmpq], list[int], list[dict[int, dict[int, fmpq]]]]:
        """The costs, the size of each block, and each block's rows by their places."""
        width = index_of(self._next()[0], range(1, LIMITS["variables"] + 1))
        count, most = index_of(self._next()[0], range(1, 10**6)), LIMITS["terms of a program"]
        sizes = [index_of(x, range(-most, most)) for x in self._next()[:count]]
        expect(len(sizes) == count and all(sizes), f"expected the sizes of {count} blocks")
        within("order of a matrix", max(sizes))
        within("terms of a program", sum(n * (n + 1) // 2 if n > 0 else -n for n in sizes))
        costs = list[fmpq]()
        while len(costs) < width:
            costs += map(number_of, self._next())
        expect(len(costs) == width, f"expected {width} costs, and found {len(costs)}")
        blocks: list[dict[int, dict[int, fmpq]]] = [{} for _ in sizes]
        for words in self.lines:
            expect(len(words) == 5, "an entry is a matrix, a block, a row, a column and a number")
            k, b = index_of(words[0], range(width + 1)), index_of(words[1], range(1, count + 1))
            i, j = (index_of(x, range(1, abs(sizes[b - 1]) + 1)) - 1 for x in words[2:4])
            expect(sizes[b - 1] > 0 or i == j, "a diagonal block has an entry off its diagonal")
            row = blocks[b - 1].setdefault(place_in_triangle(i, j) if sizes[b - 1] > 0 else i, {})
            expect(k - 1 not in row, "this entry is listed twice. Give one triangle of each matrix")
            row[k - 1] = number_of(words[4])
        return costs, sizes, blocks


def sdpa_program(lines: Sequence[str], relax: bool) -> tuple[Model, Arrays]:
    reader = _Reader(lines)
    try:
        costs, sizes, blocks = reader.read()
    except InputError as mistake:
        raise Damaged(reader.number, mistake) from None
    assembly, arrays = Assembly(Namer(())), Arrays()
    entries = assembly.add_variables([f"x{k + 1}" for k in range(len(costs))])
    for b, (size, block) in enumerate(zip(sizes, blocks, strict=True), 1):
        height = size * (size + 1) // 2 if size > 0 else -size
        cone, run = (SEMIDEFINITE, height) if size > 1 else (NONNEGATIVE, 1)
        rows: list[int | None] = []
        for row in (block.get(place, {}) for place in timed(range(height))):
            nonzeros = {j: x for j, x in row.items() if x and j != CONSTANT}
            rows.append(assembly.add_row(cone, nonzeros, row.get(CONSTANT, ZERO), run))
        name = f"block {b}"
        diagonal = UsersConstraint(name, rows, [1] * height, [(height,)])
        arrays.constraints.append(
            UsersConstraint.of_a_matrix(name, size, rows) if size > 0 else diagonal
        )
    count = sum(len(row) for block in blocks for row in block.values())
    orders = ", ".join(map(str, sizes[:10])) + (", ..." if sizes[10:] else "")
    arrays.description = {"form": "sparse SDPA", "sense": "minimize", "columns": len(costs)}
    arrays.description |= {"nonzeros": count, "blocks": sizes}
    arrays.account = f"sparse SDPA: {len(costs):,} variables, and blocks of the sizes {orders}."
    objective = assembly.tree(Combination.of(zip(costs, entries, strict=True)))
    return assembly.model(objective, False, arrays), arrays
