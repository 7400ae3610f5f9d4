"""Small moves of a model's computed numbers, after which it has the optimum that was meant."""

from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from flint import fmpq

from verifier.kernel import (
    EQUAL_TO_ZERO,
    FARTHEST,
    IDENTITY,
    ONE,
    ZERO,
    Affine,
    Block,
    Duality,
    Gap,
    Indefinite,
    Max,
    Minorant,
    Model,
    Moves,
    Number,
    Program,
    QuadraticForm,
    Rejected,
    Solved,
    SolvedNearby,
    SparseMatrix,
    Stationary,
    Status,
    Vector,
    WithDual,
    check_nearby,
    costs_of,
    moved_program,
    rational,
    shifted,
    sizes_of_rows,
    supports_of,
)

from .budget import OutOfBudget
from .floats.scaling import Floats, sparse_floats, to_floats, to_sparse
from .linear import from_float

_SHARES = (fmpq(1, 2**47), fmpq(1, 2**41))  # of a size: some dozens of roundings, then thousands
_SHIFTS = (fmpq(1, 2**48), fmpq(1, 2**44), fmpq(1, 2**40))
_ROUNDS = 6
_MOST_CELLS = 4_000_000
_ABSOLUTE = Max((IDENTITY, Affine(-ONE, ZERO)))


class Computed(NamedTuple):
    """The posed rows, and the variables' costs, that hold computed numbers. Only they may move."""

    rows: Collection[int]
    costs: Collection[int]


def shift_for(form: QuadraticForm) -> fmpq:
    """The share of its diagonal that mends an indefinite form, if rounding can be the cause."""
    for share in _SHIFTS:
        with suppress(Indefinite):
            if form.shifted(share).sign:
                return share
    raise Indefinite


def sensitivity(solved: Solved) -> float:
    """To first order, how far an exact optimum can move if each coefficient is rounded once."""
    program, proof = solved.statement, solved.proof
    if not isinstance(proof, Stationary):
        return 0.0
    sizes = np.abs(to_floats(proof.point))
    negative_subgradients = np.abs(
        to_floats([support.negative_subgradient for support in supports_of(program, proof)[0]])
    )
    terms = (negative_subgradients * to_floats(program.weights)) @ (
        abs(to_sparse(program.rows)) @ sizes
    )
    curved = sizes @ (abs(to_sparse(program.hessian)) @ sizes) if program.hessian else 0.0
    return float((terms + curved) * np.finfo(float).eps)


def has_dependent_equations(program: Program, posed: Collection[int]) -> bool:
    """In floats, among these rows, if they are few enough to tell."""
    first = program.rows.height - len(program.bounds)
    spans = [range(k, k + p.rows.height) for k, p in program.constraints if p.cone == EQUAL_TO_ZERO]
    rows = (first + program.posed_rows[k] for k in posed)
    equations = [program.rows.entries(i) for i in rows if any(i in span for span in spans)]
    if not 0 < len(equations) * program.width <= _MOST_CELLS:
        return False
    return bool(
        np.linalg.matrix_rank(sparse_floats(equations, program.width).toarray()) < len(equations)
    )


class NearbySearch:
    """`solve` gives the theorem of any program, or raises OutOfBudget."""

    def __init__(
        self, model: Model, shifts: Mapping[str, fmpq], solve: Callable[[Program], Solved]
    ):
        self.model, self.shifts, self.solve = model, shifts, solve
        self.program = shifted(model, shifts).lowered({})

    def only_shifted(self, solved: Solved) -> SolvedNearby:
        return check_nearby(self.model, Moves(shifts=self.shifts), solved.proof)

    def moved(self, computed: Computed, near: Floats | None, status: Status) -> SolvedNearby | None:
        """`near` is a float solution, and `status` is that of the model as it stands."""
        point = (
            [ZERO] * self.program.width if near is None else list(map(from_float, near.tolist()))
        )
        for share in _SHARES:
            with suppress(OutOfBudget, Rejected):
                if found := self._within(share, computed, point, status == Status.UNBOUNDED):
                    return found
        return None

    def _within(
        self, share: fmpq, computed: Computed, point: Vector, tilts: bool
    ) -> SolvedNearby | None:
        """A row's size depends on the solution, so an amount that turns out too large is cut."""
        amounts = {} if tilts else self._amounts(share, computed.rows, point)
        for _ in range(_ROUNDS):
            program = moved_program(self.program, Moves(amounts))
            allowances = self._allowances(share, computed.costs) if tilts else {}
            if not amounts and not allowances:
                return None
            solved = self.solve(_charged(program, allowances))
            proof, status = solved.proof, solved.findings.status
            if status == Status.UNBOUNDED and not tilts:
                tilts = True
            elif status == Status.INFEASIBLE and not amounts:
                amounts = self._amounts(share, computed.rows, point)
            elif not isinstance(proof, WithDual):
                return None
            else:
                moves, proof = self._needed(amounts, allowances, solved)
                sizes = sizes_of_rows(self.program, moves.loosened, proof.point)
                pairs = zip(moves.loosened, sizes, strict=True)
                excessive = {k for k, size in pairs if amounts[k] > FARTHEST * size}
                if not excessive:
                    return check_nearby(self.model, moves, proof)
                amounts = {k: x for k, x in amounts.items() if k not in excessive}
                amounts |= self._amounts(share, excessive, proof.point)
        return None

    def _amounts(self, share: fmpq, rows: Collection[int], point: Vector) -> dict[int, fmpq]:
        sizes = zip(rows, sizes_of_rows(self.program, rows, point), strict=True)
        return {k: _power_below(share * size) for k, size in sizes if size}

    def _allowances(self, share: fmpq, variables: Collection[int]) -> dict[int, fmpq]:
        """By how much each cost may tilt: at first by its own size, and then by the largest."""
        sizes = {j: abs(x) for j, x in costs_of(self.program).items()}
        largest = max(sizes.values(), default=ZERO)
        return {
            j: _power_below(share * (sizes[j] if share == _SHARES[0] else largest))
            for j in variables
        }

    def _needed(
        self, amounts: dict[int, fmpq], allowances: dict[int, fmpq], solved: Solved
    ) -> tuple[Moves, Stationary[Number] | Gap | Duality[Number] | Minorant]:
        """The moves that an exact solution makes use of, and its proof for just those."""
        proof, program = solved.proof, self.program
        if not isinstance(proof, Stationary):
            if allowances or not isinstance(proof, WithDual):
                raise OutOfBudget("the costs can be tilted only for an exact solution")
            return Moves(amounts, {}, self.shifts), proof
        count, first = len(program.bounds), program.rows.height - len(program.bounds)
        multipliers, pairs = list(proof.multipliers[:count]), iter(proof.multipliers[count:])
        equations = {
            start + i
            for start, part in program.constraints
            if part.cone == EQUAL_TO_ZERO
            for i in range(part.rows.height)
        }
        levels, loosened = program.rows.times(proof.point), {}
        for k in sorted(amounts, key=program.posed_rows.__getitem__):
            own = program.posed_rows[k]
            slack = levels[first + own] - program.bounds[first + own]
            if first + own not in equations:
                loosened[k] = amounts[k] if slack < 0 or not program.is_polyhedral else ZERO
                continue
            multipliers[own], sides = ZERO, (next(pairs), next(pairs))
            if slack != 0:
                loosened[k] = amounts[k]
                multipliers += sides
        supports = supports_of(solved.statement, proof)[0][-len(allowances) :] if allowances else ()
        sign = 1 if program.is_negated else -1
        tilts = {
            j: sign * x * rational(s.negative_subgradient)
            for (j, x), s in zip(allowances.items(), supports, strict=True)
        }
        moves = Moves(_nonzero(loosened), _nonzero(tilts), self.shifts)
        negative_subgradients = {i: x for i, x in proof.negative_subgradients.items() if i < first}
        return moves, Stationary(proof.point, negative_subgradients, multipliers)


def _charged(program: Program, allowances: dict[int, fmpq]) -> Program:
    """With the worst tilt for each point. Its slopes at the optimum are the tilt that is needed."""
    if not allowances:
        return program
    rows = SparseMatrix([{j: ONE} for j in allowances], program.width)
    return replace(
        program, parts=[*program.parts, Block(_ABSOLUTE, rows, list(allowances.values()))]
    )


def _nonzero(entries: dict[int, fmpq]) -> dict[int, fmpq]:
    return {k: x for k, x in entries.items() if x}


def _power_below(x: fmpq) -> fmpq:
    """A power of 2 between a quarter of x and x, which keeps exact solutions short."""
    return fmpq(2) ** (x.p.bit_length() - x.q.bit_length() - 1)
