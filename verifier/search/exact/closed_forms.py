"""Minimizers with square roots and logarithms, whose numbers are formulas in the parameters."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import reduce
from itertools import combinations, islice

import sympy
from flint import fmpq

from verifier.inputs.algebra import from_sympy, to_sympy
from verifier.inputs.trees import tree_of
from verifier.kernel import (
    NONNEGATIVE,
    ONE,
    SECOND_ORDER,
    ZERO,
    Affine,
    Constraints,
    Convex,
    Escape,
    Exp,
    ListedMatrix,
    LogSum,
    Number,
    Program,
    Proof,
    Softplus,
    Stationary,
    Sum,
    Unsettled,
    Values,
    Vector,
    as_constant,
    dot,
    evaluate,
    logarithm,
    moved,
    on_the_cell,
    rank,
    rational,
    root,
    supports_of,
)

from ..budget import OutOfBudget
from ..linear import rationals, solve_any, transposed
from ..shapes import for_each_row, shape_of
from .rays import escape_direction
from .stationary import exact_proof

_MOST_VERTICES = 100


def gradient_in_a_ball(program: Program) -> Vector:
    """Of a linear objective, where a ball on the first variables is the only constraint."""
    (_, ball), *others = program.constraints
    functions = [block.function for _, block in program.blocks]
    shapes = [
        shape
        for shape in map(shape_of, functions)
        if shape and not shape.breaks and not shape.is_curved
    ]
    if others or len(shapes) < len(functions) or ball.cone != SECOND_ORDER:
        raise OutOfBudget(
            "where a ball holds the minimizer back, only a linear loss has a closed form"
        )
    slopes = [shape.slopes[0] for shape in for_each_row(program, shapes)]
    gradient = program.rows.combine(
        [p * slope for p, slope in zip(program.weights, slopes, strict=True)]
    )
    if any(x != 0 for x in gradient[ball.size - 1 :]):
        raise OutOfBudget("the risk falls along the bias")
    return gradient[: ball.size - 1]


def sphere_proof(program: Program, gradient: Vector) -> Stationary[Number]:
    """The minimizer points against the gradient, whose length is the ball's multiplier."""
    length, radius = root(dot(gradient, gradient)), -program.constraints[0][1].bounds[0]
    w = [-radius * x / length for x in gradient]
    return Stationary([*w, *[ZERO] * (program.width - len(w))], {}, [length, *gradient])


def interval_proof(program: Program) -> Proof[Number]:
    """A ball in one dimension is two linear constraints, t + u >= 0 and t - u >= 0."""

    def linear(part: Constraints) -> Constraints:
        (t, u), (a, b) = part.rows.rows(), part.bounds
        rows = ListedMatrix([moved(t, u, 1), moved(t, u, -1)], program.width)
        return Constraints(NONNEGATIVE, rows, [a + b, a - b])

    balls = {k: x for k, x in program.constraints if x.cone == SECOND_ORDER}
    parts = [linear(balls[k]) if k in balls else part for k, part in program.numbered]
    proof = exact_proof(replace(program, parts=parts))
    if not isinstance(proof, Stationary):
        return proof
    duals = dict(zip(program.bounds, proof.multipliers, strict=True))
    for k in balls:
        duals[k], duals[k + 1] = duals[k] + duals[k + 1], duals[k] - duals[k + 1]
    return replace(proof, multipliers=list(duals.values()))


def _constrained(program: Program, values: Values) -> Proof[Number]:
    """The minimizer without the constraints, or else a vertex of them."""
    rows = [program.rows.row(i) for i in program.bounds]
    bounds, width = list(program.bounds.values()), program.width
    free = replace(program, parts=[block for _, block in program.blocks])
    with suppress(OutOfBudget):
        proof = logarithmic_proof(free, values)
        if isinstance(proof, Stationary) and _is_feasible(program, proof.point):
            return replace(proof, multipliers=[ZERO] * len(rows))
    for held in islice(combinations(range(len(rows)), width), _MOST_VERTICES):
        normals = [rows[k] for k in held]
        point = solve_any(normals, [bounds[k] for k in held], width)
        if program.is_polyhedral and point and _is_feasible(program, point):
            point = [on_the_cell(x, values) for x in point]
            negative_subgradients = (
                x.negative_subgradient for x in supports_of(free, Stationary(point, {}))[0]
            )
            gradient = free.rows.combine(
                [-p * a for p, a in zip(free.weights, negative_subgradients, strict=True)]
            )
            found = solve_any(transposed(normals, width), gradient, width)
            if found and all(y >= 0 for y in found):
                own = dict(zip(held, found, strict=True))
                return Stationary(point, {}, [own.get(k, ZERO) for k in range(len(rows))])
    raise OutOfBudget("with these constraints, a smooth loss has no closed form here")


def _is_feasible(program: Program, point: Vector) -> bool:
    try:
        return program.broken_row(point) is None
    except Unsettled as doubt:
        if isinstance(doubt.number, LogSum):
            doubt.number.without_logarithms()  # it says which exponential is missing
        raise


def logarithmic_proof(program: Program, values: Values) -> Proof[Number]:
    """For exp and softplus, where the rows lie along independent lines: one equation for each."""
    if program.constraints:
        return _constrained(program, values)
    lines: dict[str, tuple[Vector, list[tuple[Number, Number, Convex]]]] = {}
    for _, block in program.blocks:
        for row, weight in zip(block.rows.rows(), block.weights, strict=True):
            if (
                first := next((x for x in row if x != 0), None)
            ) is not None and not block.costs_nothing:
                key = str([str(as_constant(x / first)) for x in row])
                direction, terms = lines.setdefault(key, (row, []))
                terms.append(
                    (
                        weight,
                        as_constant(first / next(x for x in direction if x != 0)),
                        block.function,
                    )
                )
    directions = [direction for direction, _ in lines.values()]
    if rank(directions, program.width) < len(directions):
        raise OutOfBudget("the stationarity equations have no closed form here")
    levels = [_stationary_level(terms, values) for _, terms in lines.values()]
    if any(level is None for level in levels):
        return _escape(program, values)
    point: Vector = [ZERO] * program.width
    for k, level in enumerate(levels):
        column = solve_any(
            directions, [ONE if j == k else ZERO for j in range(len(levels))], program.width
        )
        assert column is not None
        assert level is not None
        point = moved(point, column, level)
    return Stationary(point, {})


def _escape(program: Program, values: Values) -> Escape[Number]:
    direction = escape_direction(program)
    if direction is None:
        raise OutOfBudget("the stationarity equations have no closed form here")
    resting = program.without({i for i, x in enumerate(program.rows.times(direction)) if x != 0})
    rest = logarithmic_proof(resting, values) if resting.parts else None
    return Escape(direction, rest if isinstance(rest, Stationary) else None)


def _stationary_level(terms: list[tuple[Number, Number, Convex]], values: Values) -> Number | None:
    """The t at which the sum of weight * f(rate * t) is least, as a multiple of log(u)."""
    parts = [part for weight, rate, f in terms for part in _exponentials(f, weight, rate)]
    rates = [as_constant(rate) for _, rate, kind in parts if kind is not Affine]
    if not all(isinstance(rate, fmpq) for rate in rates) or not any(rates):
        raise OutOfBudget("the stationarity equations have no closed form here")
    unit, u, slope = reduce(fmpq.gcd, rationals(rates)), sympy.Dummy(positive=True), 0
    for weight, rate, kind in parts:
        growth = 1 if kind is Affine else u ** int(rational(as_constant(rate)) / unit)
        slope += to_sympy(tree_of(weight * rate)) * (
            growth / (1 + growth) if kind is Softplus else growth
        )
    for factor, _ in sympy.factor_list(sympy.numer(sympy.together(slope)), u)[1]:
        coefficients = [
            on_the_cell(evaluate(from_sympy(c), values), values)
            for c in sympy.Poly(factor, u).all_coeffs()
        ]
        for candidate in _roots(coefficients):
            if candidate > 0:
                return logarithm(candidate) / unit
    return None


def _roots(coefficients: Vector) -> Iterator[Number]:
    if len(coefficients) == 2 and coefficients[0] != 0:
        yield -coefficients[1] / coefficients[0]
    elif len(coefficients) == 3 and coefficients[0] != 0:
        a, b, c = coefficients
        if (discriminant := b * b - 4 * a * c) >= 0:
            yield from ((side * root(discriminant) - b) / (2 * a) for side in (1, -1))


def _exponentials(
    function: Convex, weight: Number, rate: Number
) -> Iterator[tuple[Number, Number, type]]:
    match function:
        case Affine(slope, _):
            yield weight, rate * slope, Affine
        case Sum(terms):
            for share, term in terms:
                yield from _exponentials(term, weight * share, rate)
        case Exp(Affine(slope, intercept)) | Softplus(Affine(slope, intercept)) if intercept == 0:
            yield weight, rate * slope, type(function)
        case _:
            raise OutOfBudget("this loss has no closed form")
