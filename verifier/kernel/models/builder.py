"""A program that is put together from affine forms."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import accumulate

from ..arithmetic.matrices import SparseMatrix
from ..arithmetic.numbers import ONE, ZERO, Number, Operand
from ..cones.cone import Cone
from ..cones.linear import EQUAL_TO_ZERO, NONNEGATIVE
from ..functions.convex import IDENTITY, Convex, Power, is_piecewise_quadratic
from ..limits import timed, within
from ..programs.program import Block, Constraints, Program
from .affine import CONSTANT, UNIT, Linear
from .forms import QuadraticForm


@dataclass(eq=False)
class _Group:
    """The rows in one cone of one size."""

    rows: list[Mapping[int, Number]] = field(default_factory=list)
    bounds: list[Number] = field(default_factory=list)

    def add(self, form: Linear) -> None:
        self.rows.append(row := form.nonzeros())
        self.bounds.append(-row.pop(CONSTANT) if CONSTANT in row else ZERO)


class Builder:
    """Rows are grouped by their function or cone, in the order in which each first appears."""

    def __init__(self, width: int):
        self.width, self.entries, self.linear = width, 0, list[tuple[Operand, Linear]]()
        self.terms: dict[str, tuple[Convex, list[Linear], list[Number]]] = {}
        self.cones: dict[tuple[Cone, int], _Group] = {}
        self.positive = _Group()  # forms that must be above 0, and not only at least 0
        self.quadratics: list[tuple[Number, QuadraticForm]] = []  # each is convex, with its weight
        self.posed: list[tuple[_Group, range]] = []

    def variable(self) -> Linear:
        self.width += 1
        return Linear({self.width - 1: ONE})

    def cost(self, weight: Number, name: str, function: Convex, form: Linear) -> None:
        """Adds weight * function(form). Functions of the same name must be the same."""
        _, forms, weights = self.terms.setdefault(name, (function, [], []))
        self._count(len(form))
        forms.append(form)
        weights.append(weight)

    def constrain(self, cone: Cone, *forms: Linear, is_posed: bool = False) -> None:
        group = self._group(cone, len(forms), len(forms) if is_posed else 0)
        for form in forms:
            self._count(len(form))
            group.add(form)

    def add_rows(self, part: Constraints) -> None:
        """Posed rows that are affine in the variables already."""
        group = self._group(part.cone, part.size, part.rows.height)
        rows = list(map(part.rows.entries, timed(range(part.rows.height))))
        self._count(sum(map(len, rows)))
        group.rows += rows
        group.bounds += part.bounds

    def program(self, visible: int, is_negated: bool) -> Program:
        """A block has no constants, so they multiply one more variable, which is held at 1."""
        hessian = self._hessian()
        self.cost(ONE, "", IDENTITY, Linear.combined(self.linear))
        self.constrain(EQUAL_TO_ZERO, self.variable() - UNIT)
        width = self.width
        parts: list[Block | Constraints] = [
            Block(function, self._with_the_unit(forms), weights)
            for function, forms, weights in self.terms.values()
        ]
        for (cone, size), group in self.cones.items():
            parts.append(Constraints(cone, SparseMatrix(group.rows, width), group.bounds, size))
        rows, bounds = self.positive.rows, self.positive.bounds
        strict = Constraints(NONNEGATIVE, SparseMatrix(rows, width), bounds) if rows else None
        heights = (len(group.rows) for group in self.cones.values())
        firsts = dict(zip(self.cones.values(), accumulate(heights, initial=0), strict=False))
        return Program(
            width,
            parts,
            width - visible,
            is_negated,
            strict,
            SparseMatrix([hessian.get(j, {}) for j in range(width)], width) if hessian else None,
            [firsts[group] + k for group, span in self.posed for k in span],
        )

    def _hessian(self) -> dict[int, dict[int, Number]]:
        """Outside a quadratic program, the forms become squares, which every rule knows."""
        if not self.quadratics:
            return {}
        functions = (function for function, _, _ in self.terms.values())
        is_curved = any(cone.is_curved for cone, _ in self.cones)
        if is_curved or not all(map(is_piecewise_quadratic, functions)):
            for weight, form in self.quadratics:
                for factor, base in form.squares():
                    self.cost(weight * factor, "abs(z)^2", Power(IDENTITY, 2), base)
            return {}
        terms = dict[int, list[tuple[Operand, Linear]]]()
        for weight, form in self.quadratics:
            for j, row in form.expanded().items():
                terms.setdefault(j, []).append((2 * weight, row))
        border = Linear.combined(terms.pop(CONSTANT, []))
        border[CONSTANT] = border.get(CONSTANT, ZERO) / 2
        self.linear.append((1, border))
        rows = {j: Linear.combined(own).nonzeros() for j, own in timed(terms.items())}
        for entries in rows.values():
            entries.pop(CONSTANT, None)
        return {j: row for j, row in rows.items() if row}

    def _group(self, cone: Cone, size: int, posed: int) -> _Group:
        group = self.cones.setdefault((cone, size), _Group())
        if posed:
            self.posed.append((group, range(len(group.rows), len(group.rows) + posed)))
        return group

    def _count(self, entries: int) -> None:
        self.entries += entries
        within("terms of a program", self.entries)

    def _with_the_unit(self, forms: Sequence[Linear]) -> SparseMatrix:
        rows = [form.nonzeros() for form in timed(forms)]
        for row in rows:
            if CONSTANT in row:
                row[self.width - 1] = row.pop(CONSTANT)
        return SparseMatrix(rows, self.width)
