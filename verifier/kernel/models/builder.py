"""Affine forms, and a program that is put together from them."""

from collections.abc import Iterable

from ..arithmetic.matrices import Matrix, SparseMatrix
from ..arithmetic.numbers import ONE, ZERO, Number, Operand, signs_of
from ..cones.cone import Cone
from ..cones.linear import EQUAL_TO_ZERO, NONNEGATIVE
from ..functions.convex import IDENTITY, Convex
from ..limits import timed, within
from ..programs.program import Block, Constraints, Program

CONSTANT = -1  # the key of a form's constant term


class Linear(dict[int, Number]):
    """An affine form: a coefficient for each variable's number."""

    @staticmethod
    def combined(terms: Iterable[tuple[Operand, "Linear"]]) -> "Linear":
        summed = Linear()
        for weight, form in terms:
            for j, x in form.items():
                summed[j] = summed[j] + weight * x if j in summed else weight * x
        return summed

    def __add__(self, other: "Linear") -> "Linear":
        return Linear.combined([(1, self), (1, other)])

    def __sub__(self, other: "Linear") -> "Linear":
        return Linear.combined([(1, self), (-1, other)])

    def __rmul__(self, weight: Operand) -> "Linear":
        return Linear.combined([(weight, self)])


UNIT = Linear({CONSTANT: ONE})


class Builder:
    """Rows are grouped by their function or cone, in the order in which each first appears."""

    def __init__(self, width: int):
        self.width, self.entries, self.linear = width, 0, list[tuple[Operand, Linear]]()
        self.terms: dict[str, tuple[Convex, list[Linear], list[Number]]] = {}
        self.cones: dict[tuple[Cone, int], list[Linear]] = {}
        self.positive: list[Linear] = []  # forms that must be above 0, and not only at least 0

    def variable(self) -> Linear:
        self.width += 1
        return Linear({self.width - 1: ONE})

    def cost(self, weight: Number, name: str, function: Convex, form: Linear) -> None:
        """Adds weight * function(form). Functions of the same name must be the same."""
        _, forms, weights = self.terms.setdefault(name, (function, [], []))
        forms.append(self._counted(form))
        weights.append(weight)

    def constrain(self, cone: Cone, *forms: Linear) -> None:
        self.cones.setdefault((cone, len(forms)), []).extend(map(self._counted, forms))

    def add_rows(self, part: Constraints) -> None:
        """Rows that are affine in the variables already."""
        forms = self.cones.setdefault((part.cone, part.size), [])
        for i, bound in enumerate(timed(part.bounds)):
            forms.append(self._counted(Linear({**part.rows.entries(i), CONSTANT: -bound})))

    def program(self, visible: int, is_negated: bool) -> Program:
        """A block has no constants, so they multiply one more variable, which is held at 1."""
        self.cost(ONE, "", IDENTITY, Linear.combined(self.linear))
        self.constrain(EQUAL_TO_ZERO, self.variable() - UNIT)
        parts: list[Block | Constraints] = [
            Block(function, self._matrix(forms, self.width - 1), weights)
            for function, forms, weights in self.terms.values()
        ]
        for (cone, size), forms in self.cones.items():
            parts.append(self._constraints(cone, forms, size))
        strict = self._constraints(NONNEGATIVE, self.positive, 1) if self.positive else None
        return Program(self.width, parts, self.width - visible, is_negated, strict)

    def _constraints(self, cone: Cone, forms: list[Linear], size: int) -> Constraints:
        bounds = [-form.get(CONSTANT, ZERO) for form in forms]
        return Constraints(cone, self._matrix(forms, None), bounds, size)

    def _counted(self, form: Linear) -> Linear:
        self.entries += len(form)
        within("terms of a program", self.entries)
        return form

    def _matrix(self, forms: list[Linear], unit: int | None) -> Matrix:
        rows = [{j: x for j, x in form.items() if signs_of(x) != {0}} for form in timed(forms)]
        for row in rows:
            if (constant := row.pop(CONSTANT, None)) is not None and unit is not None:
                row[unit] = constant
        return SparseMatrix(rows, self.width)
