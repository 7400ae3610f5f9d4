"""Replaying a ray along which the objective never stops falling."""

from collections.abc import Iterator

from verifier.kernel import (
    ONE,
    ZERO,
    Affine,
    Convex,
    Escape,
    Exp,
    Expr,
    FormalProblem,
    Function,
    Model,
    Number,
    Posed,
    Softplus,
    Sum,
    Unbounded,
    parse,
    polynomial_sum,
    signs_of,
)

from .layouts import Layout
from .leaf import Leaf
from .models import written_out
from .pieces import cut_up
from .script import SETTLED
from .terms import MARGIN, NotCovered, number, reals, substituted, symbol, vector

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
        assert isinstance(problem, FormalProblem)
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


def escape(layout: Layout, proof: Escape[Number], leaf: Leaf) -> str:
    """A proof that there is no minimizer, and that the optimum is 0."""
    cost, *others = layout.costs
    is_separated = all(rate > 0 for rate in layout.program.rows.times(proof.direction))
    if others or layout.program.constraints or not is_separated or not _fades(cost.loss.function):
        raise NotCovered("it has no minimizer, and its risk does not fade to 0 along one ray")
    about = [str(layout.program.width), cost.argument, vector(proof.direction)]
    cost.loss.load_numerics_for_constants()
    return leaf.script.have(
        "Escapes",
        "escape",
        *about,
        leaf.script.show("Fades", f"fades {cost.loss.text}", "fading"),
        SETTLED,
    )


def _fades(function: Convex) -> bool:
    match function:
        case Sum(terms):
            return all(signs_of(weight) == {1} and _fades(term) for weight, term in terms)
        case Exp(Affine(slope, _)) | Softplus(Affine(slope, _)):
            return signs_of(slope) == {-1}
    return False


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
