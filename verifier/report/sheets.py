"""A table of atoms with what a reader needs to check a minimizer: margins and dual weights."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import reduce
from itertools import count

import sympy
from flint import fmpq

from verifier.inputs.algebra import from_sympy, symbol, tidied, tidy, to_sympy
from verifier.inputs.trees import joined, negative, tree_of
from verifier.kernel import (
    ONE,
    Enclosure,
    Expr,
    InputError,
    Number,
    Program,
    Stationary,
    Table,
    Values,
    derivative,
    dot,
    ends,
    evaluate,
    pieces_of,
    supports_of,
    value_at,
)
from verifier.printing import latex
from verifier.printing.numbers import fraction_ends
from verifier.printing.statements import digest

from .layout import Document, atoms_header, inline, tabular

_WORTH_A_NAME = 14  # characters of a min or max
_LONG_SUM = 30


@dataclass
class Sheet:
    """`values` are those of the point or the cell on which the kernel checked the proof."""

    table: Table
    bias: bool
    values: Values
    columns: dict[str, list[str]] = field(default_factory=dict)
    names: dict[sympy.Expr, sympy.Expr] = field(default_factory=dict)  # for long parts

    def shown(self, x: Expr | Number) -> str:
        """A number if the point gives it one, and otherwise a short formula."""
        if not isinstance(x, Expr):
            return number(x)
        if all(isinstance(self.values.get(name), fmpq) for name in x.names()):
            return number(evaluate(x, self.values))
        return self._formula(x)

    def vector(self, entries: Sequence[Expr | Number]) -> str:
        return vector(list(map(self.shown, entries)))

    def add_margins(self, title: str, predictor: Sequence[Expr | Number]) -> None:
        self.columns[title] = []
        for point, label in zip(self.table.points, self.table.labels, strict=True):
            x = [*point, *([tree_of(ONE)] if self.bias else [])]
            if any(isinstance(entry, Enclosure) for entry in predictor):
                v = [
                    entry if not isinstance(entry, Expr) else evaluate(entry, self.values)
                    for entry in predictor
                ]
                self.columns[title].append(
                    number(label * dot((evaluate(a, self.values) for a in x), v))
                )
            else:
                terms = (joined(a, "*", tree_of(b)) for a, b in zip(x, predictor, strict=True))
                score = reduce(lambda left, right: joined(left, "+", right), terms)
                self.columns[title].append(self.shown(score if label > 0 else negative(score)))

    def add_weights(self, program: Program, proof: Stationary[Number]) -> None:
        """Each atom's dual weight and, where it sits at a kink, the interval that is allowed."""
        supports, (_, block) = supports_of(program, proof)[0], program.blocks[0]
        pieces, live = (
            pieces_of(block.function),
            zip(supports, block.rows.times(proof.point), strict=False),
        )
        weights, allowed = list[str](), list[str]()
        for mass in self.table.masses:
            if evaluate(mass, self.values) == 0:
                weights, allowed = [*weights, "0"], [*allowed, ""]
                continue
            support, z = next(live)
            most, least = (
                -value_at(derivative(pieces.polynomials[k]), z) for k in pieces.around(z)
            )
            weight, low, high = (
                self.shown(joined(mass, "*", tree_of(a)))
                for a in (support.negative_subgradient, least, most)
            )
            weights.append(weight)
            allowed.append(rf"\left[{low},\ {high}\right]" if low != high else "")
        self.columns["Dual weight"] = weights
        if any(allowed):
            self.columns["Allowed at its kink"] = allowed

    def placed(self, caption: str, document: Document) -> str:
        """A reference to the table. Atoms that the document already has are not repeated."""
        own = list(zip(*self.columns.values(), strict=True)) or [()] * self.table.size
        key, identity = digest(self.table), (digest(self.table), str(self.columns))
        if document.has(identity):
            return document.reference(identity)
        if document.has(key):
            header, atoms = ["Atom"], [list[str]()] * self.table.size
            caption += f" The atoms are those of {document.reference(key)}."
        else:
            header = atoms_header(self.table)
            cells = zip(self.table.points, self.table.labels, self.table.masses, strict=True)
            atoms = [[*map(self._cell, x), f"{y:+}", self._cell(p)] for x, y, p in cells]
        rows = [
            [str(i), *(inline(cell) if cell else "" for cell in (*a, *b))]
            for i, (a, b) in enumerate(zip(atoms, own, strict=True), 1)
        ]
        if self.names:
            definitions = (
                f"{_typeset(name)} = {_typeset(part)}" for part, name in self.names.items()
            )
            caption += f" Here {inline(*definitions)}."
        body = r"\renewcommand{\arraystretch}{1.2}" + tabular([*header, *self.columns], rows)
        return document.table(caption, body, identity, *([key] if not document.has(key) else []))

    def _cell(self, cell: Expr) -> str:
        if not cell.names():
            is_decimal = "." in cell.text and len(cell.text) < _WORTH_A_NAME
            return latex.expression(cell) if is_decimal else number(evaluate(cell, {}))
        return latex.expression(cell) if len(cell.text) < _WORTH_A_NAME else self._formula(cell)

    def _formula(self, tree: Expr) -> str:
        try:
            form = to_sympy(self._abridged(tree)).xreplace(self.names)
        except InputError:
            return latex.expression(tree)
        while long := [x for x in form.atoms(sympy.Min, sympy.Max) if len(str(x)) >= _WORTH_A_NAME]:
            part = min(long, key=lambda x: (len(str(x)), str(x)))  # inner ones are named first
            self._name_of(part)
            form = form.xreplace(self.names)
        return _typeset(tidy(form))

    def _name_of(self, part: sympy.Expr) -> sympy.Expr:
        taken = set(self.values) | self.table.names()
        fresh = (symbol(f"q{k}") for k in count(1) if f"q{k}" not in taken)
        return self.names.setdefault(part, next(q for q in fresh if q not in self.names.values()))

    def _abridged(self, tree: Expr) -> Expr:
        """With a name for each long sum of exponentials that several masses share."""
        is_long = tree.op == "sum" and len(tree.text) > _LONG_SUM and "exp" in tree.text
        shorter = replace(tree, args=tuple(map(self._abridged, tree.args)))
        if is_long and sum(tree.text in mass.text for mass in self.table.masses) > 1:
            return from_sympy(self._name_of(to_sympy(shorter)))
        return shorter


def number(x: Number) -> str:
    if all(isinstance(end, fmpq) for end in ends(x)):
        return latex.brief(*fraction_ends(x), longest=17)
    return (
        f"[{', '.join(map(number, ends(x)))}]"
        if isinstance(x, Enclosure)
        else latex.expression(tidied(x))
    )


def vector(entries: Sequence[str]) -> str:
    return r"\left(" + r",\ ".join(entries) + r"\right)"


def _typeset(form: sympy.Expr) -> str:
    return latex.expression(from_sympy(form))
