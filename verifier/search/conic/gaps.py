"""Proofs by the gap rule, from a refined solution: exactly feasible, and balanced where needed."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain, pairwise

import numpy as np
from flint import arb, ctx, fmpq, fmpq_mat

from verifier.kernel import (
    ONE,
    RIGHT,
    WIDE,
    ZERO,
    Block,
    Coordinates,
    Gap,
    Program,
    Rejected,
    Row,
    Solved,
    SparseSystem,
    Unbalanced,
    check_solution,
    derivative,
    ends,
    equation,
    exact_pieces,
    rational,
    require,
    timed,
    value_at,
    working_precision,
)

from ..balls.polishing import midpoint
from ..budget import OutOfBudget
from ..floats.guesses import Guess
from ..floats.risk import FloatProgram
from ..floats.scaling import near_rational, near_rationals
from ..linear import simplest_between
from ..shapes import may_have_kinks
from .refining import Refinement

_ROWS_FOR_EACH_VARIABLE = 30  # that confine the minimizers; more would only cost time
_ADJUSTABLE = 1e-12  # the curvature or the room from which a dual variable can take up a residual
_WORK_ON_CUTS = 500_000  # rows, over all of them
_LARGE = 400_000  # entries
_MOST_FLAT_ENTRIES = 2_000_000
_GUARD_BITS = 80
_LADDER = [side * fmpq(2) ** k for side in (1, -1) for k in range(-10, 11)]


def gap_theorem(floats: FloatProgram, guess: Guess, digits: int) -> Solved:
    """The minimizers are confined to about the root of the gap, so that has twice the digits.

    A large program gets them only in its optimum.
    """
    is_large = (
        floats.program.width > WIDE or floats.program.width * floats.program.rows.height > _LARGE
    )
    margin, failure = fmpq(1, 10 ** (digits + 14 + digits * (not is_large))), Exception()
    precision = 2 * margin.height_bits() + _GUARD_BITS
    with working_precision(precision):
        # Inequalities that together force an equality leave nothing to spare.
        for spares in True, False:
            refined = Refinement(floats, guess, margin)
            refined.working.spares_inequalities = spares
            refined.run(margin / 10 ** (6 if is_large else 16))
            try:
                solved = _checked(refined, _proof(refined, precision))
                gap = solved.findings.gap
                require(
                    gap is not None and ends(gap)[1] < fmpq(1, 10**digits), "the gap stays open"
                )
                return _with_cuts(solved, digits)
            except Rejected as rejection:
                failure = rejection
    raise OutOfBudget(f"the float solution could not be refined ({failure})")


def _with_cuts(solved: Solved, digits: int) -> Solved:
    """Where the bias alone has a range, a cut goes between each two places where a margin is 0."""
    program, proof, entries = solved.statement, solved.proof, solved.findings.minimizer
    if not entries or not program.events or not isinstance(proof, Gap):
        return solved
    *others, (low, high) = (near_rationals(ends(x)) for x in entries)
    narrow = fmpq(1, 10 ** (digits // 2))
    if high - low < narrow or any(upper - lower > narrow for lower, upper in others):
        return solved
    levels = near_rationals(program.rows.times([*proof.point[:-1], ZERO]))
    rates = near_rationals(program.rows.times([*[ZERO] * len(others), ONE]))
    crossings = (-levels[i] / rates[i] for i in program.events if rates[i])
    places = sorted([low, high, *(x for x in crossings if low < x < high)])
    spans = [(a, b) for a, b in pairwise(places) if b - a > narrow]
    shares = (1, 2) if len(spans) == 1 else (1,)
    cuts = [
        simplest_between(a + (b - a) * (3 * k - 1) / 8, a + (b - a) * 3 * k / 8)
        for a, b in spans
        for k in shares
    ]
    with suppress(Rejected):
        if len(cuts) * program.rows.height <= _WORK_ON_CUTS:
            return check_solution(program, replace(proof, cuts=cuts))
    return solved


def _checked(refined: Refinement, proof: Gap) -> Solved:
    program = refined.program
    with suppress(Unbalanced):
        if (solved := check_solution(program, proof)).findings.minimizer:
            return solved
    proof = replace(proof, flat=_flat_directions(program))
    balanced = set[int]()
    while True:
        try:
            return check_solution(program, proof)
        except Unbalanced as fault:
            if balanced.issuperset(fault.variables):
                raise
            balanced.update(fault.variables)
            proof = _balanced(refined, proof, balanced)


def _proof(refined: Refinement, precision: int) -> Gap:
    program, working, margin = refined.program, refined.working, refined.margin
    rows = working.stops.rows
    at_kinks = np.flatnonzero((working.sides == 0) | (np.abs(refined.offsets) < float(margin)))
    negative_subgradients = {
        i: _negative_subgradient(refined, i)
        for i in rows[at_kinks].tolist()
        if i not in program.bounds
    }
    multipliers = {i: _rounded(refined.duals[i]) for i in program.bounds}
    for i in rows[working.stops.least == 0].tolist():
        if i in multipliers:
            multipliers[i] = max(ZERO, multipliers[i])
    for cone, boundary in working.boundaries.items():
        multipliers |= dict.fromkeys(cone if boundary.unknowns[0] <= 0 else (), ZERO)
    point, reach = _feasible_point(refined), fmpq(1, int(margin.q.isqrt()))
    radius = fmpq(10**4 * max(abs(x).ceil() for x in (ONE, *point)))
    confined = sorted({*_most_curved(refined), *_some_kinks(refined, negative_subgradients)})
    probes = sorted(set(_probes(program, reach)))
    return Gap(
        point,
        negative_subgradients,
        list(multipliers.values()),
        precision,
        2 * margin,
        reach,
        radius,
        confined,
        probes,
    )


def _rounded(x: arb) -> fmpq:
    with working_precision(ctx.prec - _GUARD_BITS):
        return midpoint(+x)


def _negative_subgradient(refined: Refinement, i: int) -> fmpq:
    """Within the slopes on its two sides, and exact on a straight piece."""
    start = max(k for k in refined.functions if k <= i)
    negative_subgradient = _rounded(refined.duals[i] / refined.functions[start][1][i - start])
    if (pieces := refined.pieces[start]) is None:
        return negative_subgradient
    level = midpoint(refined.levels[i])
    most, least = (
        -rational(value_at(derivative(pieces.polynomials[pieces.around(z)[0]]), z))
        for z in (level - refined.margin, level + refined.margin)
    )
    return max(least, min(negative_subgradient, most))


def _feasible_point(refined: Refinement) -> list[fmpq]:
    """The margin covers the small move that makes each equation hold exactly."""
    program = refined.program
    with working_precision(ctx.prec - _GUARD_BITS):
        point = [midpoint(+x) for x in refined.balls]
    held = (i for i in refined.targets if i in program.bounds and i not in refined.working.apexes)
    exact = [i for i in held if refined.targets[i] == near_rational(program.bounds[i])]
    equations = (equation(program.rows, i, program.bounds[i]) for i in exact)
    return SparseSystem(equations, program.width).solve(point) if exact else point


def _most_curved(refined: Refinement) -> list[int]:
    """All that are single variables, and some of the others for each variable that is left."""
    curved, own = refined.curvatures, refined.penalized.own
    chosen = own[curved[own] > 0].tolist()
    count = _ROWS_FOR_EACH_VARIABLE * max(1, refined.program.width - len(chosen))
    for start, block in (
        x for x in refined.program.blocks if not isinstance(x[1].rows, Coordinates)
    ):
        shuffled = np.random.default_rng(0).random(block.rows.height)
        scores = shuffled * curved[start : start + block.rows.height]
        chosen += [start + k for k in np.argsort(-scores)[:count].tolist() if scores[k] > 0]
    return chosen


def _some_kinks(refined: Refinement, negative_subgradients: Iterable[int]) -> list[int]:
    """Where a ridge confines the weights, a few rows are enough for the bias."""
    own = refined.penalized.own
    has_ridge = np.count_nonzero(refined.curvatures[own]) >= refined.program.width - 1 and len(own)
    return list(negative_subgradients)[: _ROWS_FOR_EACH_VARIABLE if has_ridge else None]


def _probes(program: Program, reach: fmpq) -> Iterator[fmpq]:
    """Levels just past the ends of straight pieces, which bound the rows on them."""
    for _, block in program.blocks:
        if pieces := exact_pieces(block.function):
            yield from (z + side * reach for z in near_rationals(pieces.breaks) for side in (1, -1))
        elif may_have_kinks(block.function):
            yield from _LADDER


def _flat_directions(program: Program) -> list[list[fmpq]]:
    """In echelon form. There are none here if the rows are irrational, or too few."""
    if (program.width - program.rows.height) * program.width > _MOST_FLAT_ENTRIES:
        return []
    parts = [p for p in program.parts if not (isinstance(p, Block) and p.costs_nothing)]
    try:
        rows = [equation(p.rows, k, ZERO) for p in parts for k in range(p.rows.height)]
    except Rejected:
        return []
    system = SparseSystem(rows, program.width)
    basis = (
        system.null_space(program.width)
        if len(system.free) * program.width < _MOST_FLAT_ENTRIES
        else []
    )
    return fmpq_mat(basis).rref()[0].tolist() if basis else []


def _balanced(refined: Refinement, proof: Gap, variables: set[int]) -> Gap:
    """With dual variables that cancel exactly in these variables' columns."""
    program, weights = refined.program, refined.program.weights
    duals = dict(zip(program.bounds, proof.multipliers, strict=True))
    columns: dict[int, Row] = {j: {} for j in variables}
    for i in timed(range(program.rows.height)):
        entries = program.rows.entries(i)
        for j in variables.intersection(entries):
            columns[j][i] = rational(entries[j])
            if i not in duals:
                duals[i] = rational(weights[i]) * proof.negative_subgradients.get(
                    i, _negative_subgradient(refined, i)
                )
    adjustable, equations = _adjustable(refined), []
    for column in columns.values():
        fixed = sum((x * duals[i] for i, x in column.items() if i not in adjustable), ZERO)
        equations.append({i: x for i, x in column.items() if i in adjustable} | {RIGHT: -fixed})
    defaults = [duals.get(i, ZERO) for i in range(program.rows.height)]
    solved = SparseSystem(equations, len(defaults)).solve(defaults)
    negative_subgradients = {
        i: solved[i] / rational(weights[i]) for i in duals if i not in program.bounds
    }
    return replace(
        proof,
        negative_subgradients={**proof.negative_subgradients, **negative_subgradients},
        multipliers=[solved[i] for i in program.bounds],
    )


def _adjustable(refined: Refinement) -> set[int]:
    working = refined.working
    rows, _, least, most = working.stops
    duals = refined.stop_duals()
    has_room = (working.sides == 0) & (np.minimum(duals - least, most - duals) > _ADJUSTABLE)
    pressing = (rows for rows, b in working.boundaries.items() if b.unknowns[0] > _ADJUSTABLE)
    curved = np.flatnonzero(refined.curvatures > _ADJUSTABLE)
    return {*rows[has_room].tolist(), *curved.tolist(), *working.apexes, *chain(*pressing)}
