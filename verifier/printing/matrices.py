"""Sparse rows in cones, as formulas in a program's variables."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from flint import fmpq

from verifier.kernel import (
    EQUAL_TO_ZERO,
    NONNEGATIVE,
    ZERO,
    Comparison,
    Constraints,
    Expr,
    Model,
    Number,
    parse,
    rational,
)


def with_linear_formulas(model: Model) -> Model:
    """The same program, with its linear rows as comparisons. They lower to the same rows."""
    linear = (part for part in model.matrices if not part.cone.is_curved)
    comparisons = [x for part in linear for x in _comparisons(part, model.variables)]
    curved = [part for part in model.matrices if part.cone.is_curved]
    return replace(model, constraints=[*model.constraints, *comparisons], matrices=curved)


def slacks_of(part: Constraints, variables: Sequence[str]) -> list[list[Expr]]:
    """For each run of rows, the formulas that must lie in the cone together."""
    rows = enumerate(part.bounds)
    slacks = [_affine(part.rows.entries(i), variables, -rational(bound)) for i, bound in rows]
    return [slacks[run] for run in part.runs]


def _comparisons(part: Constraints, variables: Sequence[str]) -> Iterator[Comparison]:
    relation = {NONNEGATIVE: ">=", EQUAL_TO_ZERO: "=="}[part.cone]
    for i, bound in enumerate(part.bounds):
        row = part.rows.entries(i)
        if relation == ">=" and row and row[min(row)] < 0:
            negated = {j: -x for j, x in row.items()}
            yield Comparison(_affine(negated, variables), "<=", parse(str(-bound)))
        else:
            yield Comparison(_affine(row, variables), relation, parse(str(bound)))


def _affine(row: Mapping[int, Number], variables: Sequence[str], constant: fmpq = ZERO) -> Expr:
    terms = [(rational(x), variables[j]) for j, x in sorted(row.items())] + [(constant, "")]
    text = "".join(_term(x, name) for x, name in terms if x)
    return parse("-" + text[3:] if text.startswith(" - ") else text[3:] or "0")


def _term(x: fmpq, name: str) -> str:
    factors = [name] if abs(x) == 1 and name else [str(abs(x)), name]
    return (" + " if x > 0 else " - ") + "*".join(filter(None, factors))
