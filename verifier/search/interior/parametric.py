"""The solution of a small semidefinite program, as rational functions of its parameters.

The program is solved exactly at some nearby values of the parameters, and the two optimal faces are
interpolated. On given faces, the conditions for an optimum are linear, and are solved symbolically.
"""

import random
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain, product
from math import prod
from typing import NamedTuple

from flint import fmpq, fmpq_mat

from verifier.kernel import (
    EQUAL_TO_ZERO,
    NONNEGATIVE,
    ONE,
    SEMIDEFINITE,
    ZERO,
    Block,
    Constraints,
    Duality,
    Number,
    Program,
    Proof,
    RationalFunction,
    Rejected,
    Solved,
    SparseMatrix,
    Vector,
    check_solution,
    dot,
    moved,
    null_space,
    order_of,
    place_in_triangle,
    timed,
    triangle,
)

from ..budget import OutOfBudget
from ..linear import rationals, solve_any

_MOST_POINTS = 24
_MOST_ROWS = 200
_SPREAD = 400  # a nearby value differs by at most 1/20 of its size, in steps of 1/400

Basis = list[Vector]  # in reduced echelon form


class _Faces(NamedTuple):
    """For each run of rows, the null space of its slacks and the range of its multipliers."""

    nulls: list[Basis]
    ranges: list[Basis]

    @property
    def entries(self) -> list[Number]:
        return [x for basis in chain(*self) for vector in basis for x in vector]

    @property
    def shape(self) -> list[list[int]]:
        return [[[x != 0 for x in v].index(True) for v in basis] for basis in chain(*self)]

    def with_entries(self, entries: Sequence[Number]) -> "_Faces":
        pending = iter(entries)

        def filled(basis: Basis) -> Basis:
            return [[next(pending) for _ in vector] for vector in basis]

        return _Faces(list(map(filled, self.nulls)), list(map(filled, self.ranges)))


def parametric_proof(
    program: Program, parameters: Vector, at: Sequence[fmpq], solve: Callable[[Program], Solved]
) -> Proof[Number]:
    """`at` is the point of the cell, at which the program's numbers compare."""
    if not program.cones <= {NONNEGATIVE, EQUAL_TO_ZERO, SEMIDEFINITE}:
        raise OutOfBudget("over a range, a semidefinite program can have no other curved cone")
    if program.rows.height > _MOST_ROWS:
        raise OutOfBudget("the semidefinite program is too large for a closed form")
    here = solve(_at(program, at)).proof
    if not isinstance(here, Duality) or here.exposing:
        return here
    faces = _faces(_at(program, at), here)
    with suppress(OutOfBudget):
        nearby = _nearby(program, at, faces.shape, solve)
        faces = faces.with_entries(_interpolated(chain([(at, faces.entries)], nearby), parameters))
    point = _point(program, faces.nulls, here.point)
    for start in [ZERO] * len(here.multipliers), here.multipliers:
        with suppress(Rejected):
            proof = Duality(point, _multipliers(program, faces.ranges, start))
            return check_solution(program, proof).proof
    raise OutOfBudget("the optimal faces have no closed form here")


def _at(program: Program, point: Sequence[fmpq]) -> Program:
    def value(x: Number) -> Number:
        return x.at(point) if isinstance(x, RationalFunction) else x

    def fixed(part: Block | Constraints) -> Block | Constraints:
        listed = map(part.rows.entries, range(part.rows.height))
        rows = [{j: y for j, x in row.items() if (y := value(x)) != 0} for row in listed]
        part = replace(part, rows=SparseMatrix(rows, program.width))
        if isinstance(part, Block):
            return replace(part, weights=list(map(value, part.weights)))
        return replace(part, bounds=list(map(value, part.bounds)))

    return replace(program, parts=list(map(fixed, program.parts)), strict=None)


def _runs(program: Program) -> Iterator[tuple[Constraints, range, range]]:
    """Each run, with its rows in its part and the numbers of its multipliers."""
    first = 0
    for _, part in program.constraints:
        for run in part.runs:
            yield part, range(run.start, run.stop), range(first + run.start, first + run.stop)
        first += part.rows.height


def _faces(program: Program, proof: Duality[Number]) -> _Faces:
    """A linear constraint is a matrix of order 1."""
    if check_solution(program, proof).findings.minimizer is None:
        raise OutOfBudget("the optimum is not rational here")
    faces = _Faces([], [])
    slacks = [x for _, part in program.constraints for x in part.slacks(proof.point)]
    for part, _, own in _runs(program):
        lines = range(order_of(part.size))
        places = [[own[place_in_triangle(i, j)] for j in lines] for i in lines]
        matrix = [[slacks[k] for k in row] for row in places]
        dual = [[proof.multipliers[places[i][j]] * (1 + (i == j)) for j in lines] for i in lines]
        faces.nulls.append(_echelon(null_space(matrix, len(lines))))
        faces.ranges.append([[ONE]] if part.cone == EQUAL_TO_ZERO else _echelon(dual))
    return faces


def _echelon(vectors: Sequence[Vector]) -> Basis:
    if not vectors:
        return []
    reduced, rank = fmpq_mat(list(map(rationals, vectors))).rref()
    return list(reduced.tolist()[:rank])


def _nearby(
    program: Program, at: Sequence[fmpq], shape: list[list[int]], solve: Callable[[Program], Solved]
) -> Iterator[tuple[Sequence[fmpq], Vector]]:
    """The entries of the faces at other points, for as long as the faces keep their shape."""
    generator = random.Random(0)
    steps = [generator.sample(range(1, _MOST_POINTS + 1), _MOST_POINTS) for _ in at]
    for own in zip(*steps, strict=True):
        point = [x + (abs(x) or ONE) * k / _SPREAD for x, k in zip(at, own, strict=True)]
        try:
            fixed = _at(program, point)
        except ZeroDivisionError:
            continue
        proof = solve(fixed).proof
        if not isinstance(proof, Duality) or (faces := _faces(fixed, proof)).shape != shape:
            return
        yield point, faces.entries


def _interpolated(samples: Iterator[tuple[Sequence[fmpq], Vector]], parameters: Vector) -> Vector:
    """For each entry, the rational function of least degree that fits, with samples to spare."""
    known = list[tuple[Sequence[fmpq], Vector]]()
    fitted: dict[int, Number] = {}
    for degree in range(_MOST_POINTS):
        powers = [p for p in product(range(degree + 1), repeat=len(parameters)) if sum(p) <= degree]
        while len(known) < 2 * len(powers) + 1:
            if (sample := next(samples, None)) is None:
                raise OutOfBudget("the optimal faces have no closed form here")
            known.append(sample)
        terms, symbols = [_monomials(x, powers) for x, _ in known], _monomials(parameters, powers)
        for k in timed(set(range(len(known[0][1]))) - fitted.keys()):
            rows = [[*t, *(-y[k] * x for x in t)] for t, (_, y) in zip(terms, known, strict=True)]
            for fit in null_space(rows, 2 * len(powers))[:1]:
                top, bottom = (dot(x, symbols) for x in (fit[: len(powers)], fit[len(powers) :]))
                fitted.update({k: top / bottom} if bottom != 0 else {})
        if len(fitted) == len(known[0][1]):
            break
    return [fitted[k] for k in range(len(fitted))]


def _monomials(point: Vector, powers: Sequence[Sequence[int]]) -> Vector:
    one: Number = ONE
    return [
        prod((x for x, k in zip(point, p, strict=True) for _ in range(k)), start=one)
        for p in powers
    ]


def _point(program: Program, nulls: list[Basis], near: Vector) -> Vector:
    """Its slacks vanish on the null spaces. What that leaves free keeps its value."""
    rows, right = list[Vector](), list[Number]()
    for (part, run, _), basis in zip(_runs(program), nulls, strict=True):
        for v, i in product(basis, range(order_of(part.size))):
            weights: list[Number] = [ZERO] * part.rows.height
            for j, x in enumerate(v):
                weights[run[place_in_triangle(i, j)]] = x
            rows.append(part.rows.combine(weights))
            right.append(dot(weights, part.bounds))
    return _solution(rows, right, near)


def _multipliers(program: Program, ranges: list[Basis], near: Vector) -> Vector:
    """They balance the costs, and each dual matrix is V W V' for the basis V of its range."""
    generators, starts = list[tuple[bool, Vector]](), list[Number]()
    for (part, _, own), basis in zip(_runs(program), ranges, strict=True):
        leads = [[x != 0 for x in v].index(True) for v in basis]
        for a, b in triangle(len(basis)):
            u, v, whole = basis[a], basis[b], list[Number]([ZERO] * len(near))
            for k, (i, j) in zip(own, triangle(order_of(part.size)), strict=True):
                whole[k] = (u[i] * v[j] + u[j] * v[i]) / (1 + (i == j))
            generators.append((part.cone == NONNEGATIVE, whole))
            starts.append(near[own[place_in_triangle(leads[a], leads[b])]])
    order = sorted(range(len(starts)), key=lambda k: generators[k][0])  # so those are left free
    vectors = [generators[k][1] for k in order]
    rows = SparseMatrix([program.rows.entries(i) for i in program.bounds], program.width)
    weights = [ZERO if i in program.bounds else w for i, w in enumerate(program.weights)]
    columns = list(zip(*map(rows.combine, vectors), strict=True))
    found = _solution(columns, program.rows.combine(weights), [starts[k] for k in order])
    return [dot(found, entries) for entries in zip(*vectors, strict=True)]


def _solution(rows: Sequence[Vector], right: Vector, near: Vector) -> Vector:
    misses = [b - dot(row, near) for row, b in zip(rows, right, strict=True)]
    if (step := solve_any(rows, misses, len(near))) is None:
        raise OutOfBudget("the optimal faces have no closed form here")
    return moved(near, step, 1)
