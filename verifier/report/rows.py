"""A small program's rows as a table, with what a reader needs to check a minimizer."""

from collections.abc import Sequence

from flint import fmpq

from verifier.kernel import (
    EQUAL_TO_ZERO,
    NONNEGATIVE,
    Constraints,
    Number,
    Program,
    Proof,
    Stationary,
    Vector,
    supports_of,
)
from verifier.printing import latex

from .layout import Document, inline, tabular
from .sheets import number

_MOST_ROWS, _MOST_VARIABLES = 24, 8


def point_in_words(
    names: Sequence[str],
    program: Program,
    proof: Proof[Number],
    point: Vector | None,
    caption: str,
    document: Document,
) -> list[str]:
    """An optimal point and its dual weights, as far as they fit on a page."""
    sentences = []
    if point and len(names) <= _MOST_VARIABLES:
        entries = (
            latex.equation(latex.name(n), number(x)) for n, x in zip(names, point, strict=True)
        )
        sentences.append(f"An optimal point has {inline(*entries)}.")
    is_small = program.rows.height <= _MOST_ROWS and program.width <= 2 * _MOST_VARIABLES
    if isinstance(proof, Stationary) and is_small and not program.hessian:
        table = document.table(caption + _legend(program), _rows(names, program, proof))
        sentences.append(f"With the dual weights of {table}, the rows sum to a constant.")
    return sentences


def _legend(program: Program) -> str:
    return " Each row is a term's argument or a constraint." + (
        r" The $\tau_k$ are auxiliary variables." if program.auxiliary > 1 else ""
    )


def _rows(variables: Sequence[str], program: Program, proof: Stationary[Number]) -> str:
    """A model's last variable is held at 1, so it is shown as a constant."""
    names = [
        *map(latex.name, variables),
        *(rf"\tau_{{{k}}}" for k in range(1, program.auxiliary)),
        "",
    ]
    supports, levels = supports_of(program, proof)[0], program.rows.times(proof.point)
    rows = []
    for start, part in program.numbered:
        for i in range(start, start + part.rows.height):
            entries = program.rows.entries(i)
            if not any(names[j] for j in entries):
                continue
            form = " + ".join(_term(x, names[j]) for j, x in sorted(entries.items())).replace(
                "+ -", "- "
            )
            if isinstance(part, Constraints):
                relation = {NONNEGATIVE: r"\ge", EQUAL_TO_ZERO: "="}.get(part.cone)
                form += (
                    f" {relation} {number(program.bounds[i])}"
                    if relation
                    else r"\text{ (in a cone)}"
                )
            weight = program.weights[i] * supports[i].negative_subgradient
            rows.append([inline(text) for text in (form, number(levels[i]), number(weight))])
    return tabular(["Row", "Level", "Dual weight"], rows, "lcc")


def _term(coefficient: Number, name: str) -> str:
    text = number(coefficient)
    if not name:
        return text
    if text in ("1", "-1"):
        return text[:-1] + name
    return rf"{text}\,{name}" if isinstance(coefficient, fmpq) else rf"\left({text}\right){name}"
