"""Replaying a ray along which the objective falls without bound."""

from collections.abc import Iterator

from verifier.kernel import (
    ONE,
    ZERO,
    Expr,
    Function,
    Model,
    Number,
    Posed,
    Unbounded,
    parse,
    polynomial_sum,
)

from .layouts import Layout
from .leaf import Leaf
from .models import written_out
from .pieces import cut_up
from .script import SETTLED
from .terms import MARGIN, number, reals, substituted, symbol, vector

_LINE, _DISTANCE = parse("start + rate*z"), parse("abs(left - right)")


def unbounded(problem: Posed, layout: Layout, proof: Unbounded[Number], leaf: Leaf) -> str:
    """Past the last point at which any comparison turns, the objective is one line."""
    start, direction = (v[: layout.program.visible] for v in (proof.start, proof.direction))
    values, ray = dict(leaf.values), dict[str, Expr]()
    for j, token in enumerate(problem.coordinates):
        ray[token] = _line(f"entry.{j}", start[j], direction[j], values)
    terms: list[tuple[Number, Expr]]
    if isinstance(problem, Model):
        ray |= {token: substituted(expr, ray) for token, expr in written_out(problem).items()}
        terms = [(-ONE if problem.maximizes else ONE, substituted(problem.objective, ray))]
        limits = list(problem.constraints)
    else:
        terms, limits = list(_terms(layout, proof, values)), problem.constraints.comparisons
    for left, _, right in limits:
        terms.append(
            (ZERO, substituted(substituted(_DISTANCE, {"left": left, "right": right}), ray))
        )
    cuts, line = list[Number](), list[Number]()
    for weight, expr in terms:
        cut = cut_up(expr, values)
        cuts += cut.cuts
        line = polynomial_sum(line, cut.pieces.polynomials[-1], weight)
    first, (base, rate) = max([ZERO, *cuts]), [*line, ZERO, ZERO][:2]
    about = [vector(start), vector(direction), *map(number, (first, base, rate))]
    tactic = f"ltac:(beyond {reals(dict.fromkeys(map(number, cuts)))})"
    return leaf.script.have("Unbounded", "recession", layout.problem, *about, SETTLED, tactic)


def _terms(
    layout: Layout, proof: Unbounded[Number], values: dict[str, Number | Expr | Function]
) -> Iterator[tuple[Number, Expr]]:
    program = layout.program
    levels, rates = program.rows.times(proof.start), program.rows.times(proof.direction)
    for cost in layout.costs:
        for i in cost.rows:
            if i is not None:
                level = _line(f"level.{i}", levels[i], rates[i], values)
                yield program.weights[i], substituted(cost.loss.formula, {MARGIN.token: level})


def _line(
    token: str, start: Number, rate: Number, values: dict[str, Number | Expr | Function]
) -> Expr:
    values |= {token: start, f"{token}.rate": rate}
    return substituted(
        _LINE, {"start": symbol(token), "rate": symbol(f"{token}.rate"), "z": MARGIN}
    )
