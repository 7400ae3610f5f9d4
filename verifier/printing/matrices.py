"""Sparse rows in cones, as formulas in a program's variables."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from flint import fmpq

from verifier.kernel import (
    CONSTANT,
    EQUAL_TO_ZERO,
    NONNEGATIVE,
    ZERO,
    Comparison,
    Constraints,
    Expr,
    Linear,
    Model,
    Number,
    QuadraticForm,
    parse,
    rational,
)


def with_linear_formulas(model: Model) -> Model:
    """The same program, with formulas for its affine forms and linear rows. It lowers alike."""
    affines = {name: _of_a_form(form, model.variables) for name, form in model.affines.items()}
    sums = {k: x if x.op == "sum" else parse(f"{x.text} + 0") for k, x in affines.items()}
    model = replace(model, definitions={**sums, **model.definitions}, affines={})
    linear = (part for part in model.matrices if not part.cone.is_curved)
    comparisons = [x for part in linear for x in comparisons_of(part, model.variables)]
    curved = [part for part in model.matrices if part.cone.is_curved]
    return replace(model, constraints=[*model.constraints, *comparisons], matrices=curved)


def with_quadratic_formulas(model: Model) -> Model:
    """For showing only, since no rule makes a sum of products convex."""
    products = {name: _products(form, model.variables) for name, form in model.forms.items()}
    return replace(model, definitions={**products, **model.definitions}, forms={})


def _of_a_form(form: Linear, variables: Sequence[str]) -> Expr:
    row = {j: x for j, x in form.items() if j != CONSTANT}
    return _affine(row, variables, rational(form.get(CONSTANT, ZERO)))


def _products(form: QuadraticForm, variables: Sequence[str]) -> Expr:
    trees = [_of_a_form(u, variables) for u in form.arguments]
    texts = [tree.text if tree.op == "name" else f"({tree.text})" for tree in trees]
    return _sum(
        (x, f"{texts[i]}^2") if i == j else (2 * x, f"{texts[i]}*{texts[j]}")
        for i, row in enumerate(form.matrix)
        for j, x in sorted(row.items())
        if j >= i
    )


def slacks_of(part: Constraints, variables: Sequence[str]) -> list[list[Expr]]:
    """For each run of rows, the formulas that must lie in the cone together."""
    rows = enumerate(part.bounds)
    slacks = [_affine(part.rows.entries(i), variables, -rational(bound)) for i, bound in rows]
    return [slacks[run] for run in part.runs]


def comparisons_of(part: Constraints, variables: Sequence[str]) -> Iterator[Comparison]:
    relation = {NONNEGATIVE: ">=", EQUAL_TO_ZERO: "=="}[part.cone]
    for i, bound in enumerate(part.bounds):
        row = part.rows.entries(i)
        if relation == ">=" and row and row[min(row)] < 0:
            negated = {j: -x for j, x in row.items()}
            yield Comparison(_affine(negated, variables), "<=", parse(str(-bound)))
        else:
            yield Comparison(_affine(row, variables), relation, parse(str(bound)))


def _affine(row: Mapping[int, Number], variables: Sequence[str], constant: fmpq = ZERO) -> Expr:
    return _sum([(rational(x), variables[j]) for j, x in sorted(row.items())] + [(constant, "")])


def _sum(terms: Iterable[tuple[fmpq, str]]) -> Expr:
    text = "".join(_term(x, name) for x, name in terms if x)
    return parse("-" + text[3:] if text.startswith(" - ") else text[3:] or "0")


def _term(x: fmpq, name: str) -> str:
    factors = [name] if abs(x) == 1 and name else [str(abs(x)), name]
    return (" + " if x > 0 else " - ") + "*".join(filter(None, factors))
