"""The infimum of a formula in one variable, among its kinks, stationary points and limits."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from itertools import combinations

import sympy

from verifier.inputs.algebra import from_sympy, symbol, to_sympy
from verifier.inputs.trees import tree_of
from verifier.kernel import (
    All,
    Enclosure,
    Expr,
    Infimum,
    InputError,
    Model,
    Number,
    Undefined,
    Values,
    differentiated,
    evaluate,
    filled,
    holds,
    nearness_for,
    on_the_cell,
    parse,
    time_left,
    written_out,
)

from ..budget import OutOfBudget
from .stationary_points import zeros

_MOST_BRANCHES = 400
_RATE = "64"  # a larger one would only make the certificate's numbers longer


def infimum_proofs(model: Model, values: Values) -> list[Infimum]:
    """Each candidate that is least. It compares numbers, and so may raise Unsettled."""
    (name,), feasible, sign = (
        model.variables,
        All(tuple(model.constraints)),
        -1 if model.maximizes else 1,
    )
    found = list[tuple[Number, Infimum]]()
    for point in _points(model):
        with suppress(Undefined):
            at = {**values, name: on_the_cell(evaluate(point, values), values)}
            if holds(feasible, at):
                formula = parse(filled(model.objective.text, {name: point.text}))
                found.append((evaluate(model.objective, at), Infimum(formula, point)))
    for side, limit in _limits(model):
        if _is_open(model, side, values):
            path = _path(model, side, found[0][1].point if found else parse("0"), values)
            found.append((evaluate(limit, values), Infimum(limit, path, parse(_RATE))))
    if not found:
        raise OutOfBudget("no feasible point was found")
    least, first = found[0]
    for value, proof in found[1:]:
        if not sign * least <= sign * value:
            least, first = value, proof
    ties = [proof for value, proof in found if str(value) == str(least) and not proof.rate]
    short = first.value if isinstance(least, Enclosure) else tree_of(least)
    return [replace(proof, value=short) for proof in ties or [first]]


@lru_cache(maxsize=64)
def _points(model: Model) -> list[Expr]:
    """The ends of its interval come first."""
    (objective, slacks), z = written_out(model), symbol(model.variables[0])
    branches, kinks = _branches(objective)
    equations = [*map(to_sympy, slacks), z, *kinks, *(branch.diff(z) for branch in branches)]
    points = dict[str, Expr]()
    for equation in dict.fromkeys(x for x in equations if x.has(z)):
        for zero in zeros([equation], [z]):
            with suppress(InputError):
                point = from_sympy(zero[z])
                points[point.text] = point
    return list(points.values())


def _branches(objective: Expr) -> tuple[list[sympy.Expr], list[sympy.Expr]]:
    """The formula for each choice in its maxima, and the differences that decide those choices."""
    branches, kinks, pending = list[sympy.Expr](), list[sympy.Expr](), [tuple[int, ...]()]
    while pending:
        time_left()
        if len(branches) > _MOST_BRANCHES:
            raise OutOfBudget("the loss has too many pieces")
        choices, made = pending.pop(), list[int]()

        def chosen(
            terms: Sequence[sympy.Expr], choices: tuple[int, ...] = choices, made: list[int] = made
        ) -> sympy.Expr:
            if len(made) >= len(choices):
                pending.extend((*made, k) for k in range(1, len(terms)))
                kinks.extend(a - b for a, b in combinations(terms, 2))
            made.append(choices[len(made)] if len(made) < len(choices) else 0)
            return terms[made[-1]]

        branches.append(to_sympy(objective, greatest=chosen))
    return branches, kinks


@lru_cache(maxsize=64)
def _limits(model: Model) -> list[tuple[int, Expr]]:
    found = []
    for side in 1, -1:
        with suppress(InputError, NotImplementedError, ValueError):
            found.append((side, from_sympy(_limit(model.objective, model.variables[0], side))))
    return found


def _limit(formula: Expr, name: str, side: int) -> sympy.Expr:
    has_kinks = any(node.op in ("max", "min", "abs", "huber") for node in formula.walk())
    if name not in formula.names():
        return to_sympy(formula)
    if not has_kinks and (formula.names() == {name} or formula.op not in ("sum", "product")):
        return sympy.limit(to_sympy(formula), symbol(name), side * sympy.oo)
    parts = {f"x{k}": _limit(arg, name, side) for k, arg in enumerate(formula.args)}
    outer = replace(formula, args=tuple(map(parse, parts)))
    return to_sympy(outer, parts, greatest=lambda terms: sympy.Max(*terms))


def _is_open(model: Model, side: int, values: Values) -> bool:
    """Whether its interval goes on for ever on that side."""
    name, slacks = model.variables[0], written_out(model)[1]
    rates = (side * evaluate(differentiated(slack, name), values) for slack in slacks)
    pairs = zip(rates, model.constraints, strict=True)
    return all(rate == 0 if relation == "==" else rate >= 0 for rate, (_, relation, _) in pairs)


def _path(model: Model, side: int, start: Expr, values: Values) -> Expr:
    """So far out that what is left of the formula is a small multiple of epsilon."""
    name, nearness = model.variables[0], nearness_for(values, model.variables[0])
    rates = _rates(to_sympy(model.objective), symbol(name))
    far = f"log(1/{nearness})/({sympy.gcd(rates)})" if rates else f"1/{nearness}"
    return parse(f"{start.text} {'+' if side > 0 else '-'} {far}")


def _rates(formula: sympy.Expr, z: sympy.Symbol) -> list[sympy.Expr]:
    rates: Iterator[sympy.Expr] = (x.args[0].diff(z) for x in formula.atoms(sympy.exp))
    return [abs(rate) for rate in rates if rate.is_Rational and rate]
