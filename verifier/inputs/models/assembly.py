"""A model that is put together from combinations. What is large stays in sparse matrices."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple, cast

from flint import fmpq

from verifier.kernel import (
    CONSTANT,
    EQUAL_TO_ZERO,
    NONNEGATIVE,
    ONE,
    SEMIDEFINITE,
    ZERO,
    Comparison,
    Cone,
    Constraints,
    Expr,
    Indefinite,
    Linear,
    Model,
    QuadraticForm,
    SparseMatrix,
    Symmetric,
    squares_of,
    timed,
    within,
)

from ..trees import raised
from .combinations import Combination, summed
from .names import Namer, name_node
from .shapes import Arrays

_MANY_TERMS = 2000  # in a whole model; past these, even a short affine form becomes a sparse row
_SMALL = 10  # terms or arguments up to which an affine or a quadratic form is a formula


class _Rows(NamedTuple):
    cone: Cone
    size: int
    rows: list[Mapping[int, fmpq]]
    bounds: list[fmpq]


class Assembly:
    """A method that adds a row gives its number: k for a matrix's row, and ~k for a formula.

    With `keeps_formulas` there are no matrices. A claim shows its program as formulas, and a
    sweep's fingerprint is taken of their text.
    """

    def __init__(self, namer: Namer, keeps_formulas: bool = False):
        self.namer, self.keeps_formulas = namer, keeps_formulas
        self.variables, self.columns = list[str](), dict[Expr | None, int]()
        self.comparisons, self.forms = list[Comparison](), dict[str, QuadraticForm]()
        self.affines, self.auxiliary = dict[str, Linear](), 0
        self._matrices, self._height = list[_Rows](), 0
        self._trees: dict[Combination, Expr] = {}  # so that an argument is named only once

    def add_variables(self, names: Sequence[str]) -> list[Combination]:
        """An empty name is an entry that is always 0, and a repeated one is the same variable."""
        nodes = {name: name_node(name) for name in timed(names) if name}
        self.columns.update(zip(nodes.values(), range(len(self.variables), 2**62), strict=False))
        self.variables += nodes
        return [Combination({nodes[name]: ONE} if name else {}) for name in names]

    def add_auxiliary(self, count: int) -> list[Combination]:
        """Variables that no finding is about. They must come after all others."""
        self.auxiliary += count
        within("variables", len(self.variables) + count)
        return self.add_variables(self.namer.made_up("t", (count,)))

    @property
    def counts(self) -> tuple[int, int]:
        return self._height, len(self.comparisons)

    def rows_since(self, counts: tuple[int, int]) -> list[int]:
        formulas = range(counts[1], len(self.comparisons))
        return [*range(counts[0], self._height), *(~k for k in formulas)]

    def add_row(self, cone: Cone, row: Mapping[int, fmpq], bound: fmpq, size: int = 1) -> int:
        last = self._matrices[-1] if self._matrices else None
        if last is None or (last.cone is not cone and last.cone != cone) or last.size != size:
            self._matrices.append(last := _Rows(cone, size, [], []))
        last.rows.append(row)
        last.bounds.append(bound)
        self._height += 1
        return self._height - 1

    def add_comparison(self, left: Combination, relation: str, right: Combination) -> int:
        more, less = (right, left) if relation == "<=" else (left, right)
        row = None if self.keeps_formulas else self.linear(more - less if less.terms else more)
        if row is None:
            return self.add_formulas(self.tree(left), relation, self.tree(right))
        cone = EQUAL_TO_ZERO if relation == "==" else NONNEGATIVE
        return self.add_row(cone, row, -row.pop(CONSTANT) if CONSTANT in row else ZERO)

    def add_formulas(self, left: Expr, relation: str, right: Expr) -> int:
        self.comparisons.append(Comparison(left, relation, right))
        return ~(len(self.comparisons) - 1)

    def add_in_a_cone(self, cone: Cone, slacks: Sequence[Combination]) -> list[int] | None:
        """Unless one is not affine with rational coefficients."""
        rows = [row for row in map(self.linear, slacks) if row is not None]
        if len(rows) < len(slacks):
            return None
        return [self.add_row(cone, row, -row.pop(CONSTANT, ZERO), len(rows)) for row in rows]

    def confine(self, cone: Cone, slacks: Sequence[Combination]) -> list[int]:
        """As `add_in_a_cone`. A slack with a parameter or an irrational number gets a variable."""
        plain = list(slacks)
        for k in (k for k, slack in enumerate(slacks) if self.linear(slack) is None):
            (plain[k],) = self.add_auxiliary(1)
            self.add_comparison(plain[k], "==", slacks[k])
        return self.add_in_a_cone(cone, plain) or []

    def linear(self, combination: Combination) -> dict[int, fmpq] | None:
        """Its coefficients by their columns, if it is affine and they are rational."""
        terms = combination.terms
        if not set(map(type, terms.values())) <= {fmpq}:
            return None
        try:
            row = {self.columns[key] if key else CONSTANT: x for key, x in terms.items()}
        except KeyError:
            return None
        return cast(dict[int, fmpq], row)

    def quadratic(self, matrix: Symmetric, arguments: Sequence[Combination]) -> Combination:
        """The quadratic form of these arguments."""
        if all(argument.constant is not None for argument in arguments):
            sums = (Combination.of((x, arguments[j]) for j, x in row.items()) for row in matrix)
            return summed(a * b for a, b in zip(timed(arguments), sums, strict=True))
        rows = [row for row in map(self.linear, timed(arguments)) if row is not None]
        if self.keeps_formulas or len(rows) < len(arguments):
            return self._squares(matrix, arguments)
        if len(rows) <= _SMALL:
            with suppress(Indefinite):  # then it is the kernel that refuses it
                return self._squares(matrix, arguments)
        (name,) = self.namer.made_up("Q")
        self.forms[name] = QuadraticForm(matrix, list(map(Linear, rows)))
        return Combination({name_node(name): ONE})

    def tree(self, combination: Combination) -> Expr:
        """Its formula. The affine part is a named sparse row if it is long, or the model large."""
        most = _SMALL if self.namer.size < _MANY_TERMS else 2
        if self.keeps_formulas or len(combination.terms) <= most:
            return self.namer.tree(combination)
        if combination not in self._trees:
            row, rest = Linear(), Combination({})
            for key, x in timed(combination.terms.items()):
                if isinstance(x, fmpq) and (key is None or key in self.columns):
                    row[self.columns[key] if key else CONSTANT] = x
                else:
                    rest.terms[key] = x
            if len(row) <= most:
                return self.namer.tree(combination)
            self.namer.count(len(row))
            (name,) = self.namer.made_up("u")
            self.affines[name], rest.terms[name_node(name)] = row, ONE
            self._trees[combination] = self.namer.tree(rest)
        return self._trees[combination]

    def model(self, objective: Expr, maximizes: bool, arrays: Arrays) -> Model:
        """The rows of `arrays` get the numbers that the model gives them, with formulas first."""
        count, width = len(self.comparisons), len(self.variables)
        for place, constraint in enumerate(timed(arrays.constraints)) if count else ():
            arrays.constraints[place] = constraint.renumbered(lambda k: ~k if k < 0 else k + count)
        matrices = [
            Constraints(cone, SparseMatrix(rows, width), bounds, size)
            for cone, size, rows, bounds in self._matrices
        ]
        formulas = self.variables, objective, maximizes, self.comparisons, self.namer.definitions
        is_conic = any(part.cone == SEMIDEFINITE for part in matrices)
        return Model(*formulas, {}, matrices, self.affines, self.forms, self.auxiliary, is_conic)

    def _squares(self, matrix: Symmetric, arguments: Sequence[Combination]) -> Combination:
        terms = []
        for weight, form in list(squares_of(matrix)):
            base = Combination.of((x, arguments[j]) for j, x in form.items())
            terms.append((weight, self._square(base)))
        return Combination.of(terms)

    def _square(self, base: Combination) -> Combination:
        if base.constant is not None:
            return base * base
        return Combination({self.namer.shared(raised(self.tree(base), 2)): ONE})
