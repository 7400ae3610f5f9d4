"""A model that is moved by no more than rounding could explain, and how far that is.

A move is measured against the size of what it moves. For a cost, that is the largest cost. Each
entry of a form's diagonal is its own measure. For a constraint, it is the sum of the sizes of
its terms at the proof's point. A bound of 1e-16 may be what is left of terms that cancelled, so a
variable counts as at least 1 there, or as the largest variable if they are all smaller.
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple, TypeAlias

from flint import fmpq

from ..answers import Status
from ..arithmetic.matrices import SparseMatrix
from ..arithmetic.numbers import ONE, ZERO, Number, Vector, ends, rational
from ..cones.linear import EQUAL_TO_ZERO, NONNEGATIVE
from ..cones.second_order import SECOND_ORDER
from ..limits import timed
from ..programs.program import Constraints, Program
from ..programs.proofs import Proof, WithDual
from ..programs.rules import Solved, check_solution
from ..refusals import Rejected, require
from ..theorem import SEAL, Theorem
from .affine import Linear
from .model import Model

FARTHEST = fmpq(1, 10**12)


@dataclass(frozen=True)
class Moves:
    """Each posed row in `loosened` may be missed by that much, an equation on either side.

    `tilts` are added to the costs of these variables, in the objective as it was given. Each of
    `shifts` is the share by which the diagonal of that quadratic form grows.
    """

    loosened: Mapping[int, fmpq] = field(default_factory=dict)
    tilts: Mapping[int, fmpq] = field(default_factory=dict)
    shifts: Mapping[str, fmpq] = field(default_factory=dict)


class Nearby(NamedTuple):
    """The theorem about the moved model, and the largest relative move."""

    solved: Solved
    perturbation: fmpq


SolvedNearby: TypeAlias = Theorem[Model, Moves, Nearby]


def check_nearby(model: Model, moves: Moves, proof: Proof[Number]) -> SolvedNearby:
    if not isinstance(proof, WithDual):
        raise Rejected("a moved model needs a rule that gives a feasible point")
    program = shifted(model, moves.shifts).lowered({})
    solved = check_solution(moved_program(program, moves), proof)
    require(solved.findings.status == Status.ATTAINED, "the moved model's optimum is not attained")
    ratios = [
        *zip(
            moves.loosened.values(),
            sizes_of_rows(program, moves.loosened, proof.point),
            strict=True,
        ),
        (_largest(moves.tilts), _largest(costs_of(program))),
        *((x, ONE) for x in moves.shifts.values()),
    ]
    require(all(move <= FARTHEST * size for move, size in ratios), "a move is more than rounding")
    perturbation = max((move / size for move, size in ratios if move), default=ZERO)
    require(perturbation > 0, "nothing is moved")
    return Theorem(SEAL, model, moves, Nearby(solved, perturbation), solved.lemmas | {"nearby"})


def shifted(model: Model, shifts: Mapping[str, fmpq]) -> Model:
    forms = dict(model.forms)
    for name, shift in shifts.items():
        require(name in forms, "there is no quadratic form {}", name)
        require(shift > 0, "a shift must be positive")
        forms[name] = forms[name].shifted(shift)
    return replace(model, forms=forms) if shifts else model


def moved_program(program: Program, moves: Moves) -> Program:
    """A loosened equation becomes 0 = 0. Its two inequalities follow all other rows, in order."""
    is_posed = all(0 <= k < len(program.posed_rows) and x > 0 for k, x in moves.loosened.items())
    require(is_posed, "only a posed row can be loosened, and by a positive amount")
    require(all(0 <= j < program.visible for j in moves.tilts), "a tilt belongs to no variable")
    amounts = {program.posed_rows[k]: x for k, x in moves.loosened.items()}
    parts, first = list(program.parts), 0
    sides, limits = list[Mapping[int, Number]](), list[Number]()
    for place, part in enumerate(program.parts):
        if not isinstance(part, Constraints):
            continue
        rows, bounds = list(map(part.rows.entries, range(part.rows.height))), list(part.bounds)
        for i in (i for i in timed(range(len(rows))) if first + i in amounts):
            amount = amounts[first + i]
            if part.cone == EQUAL_TO_ZERO:
                sides += rows[i], {j: -x for j, x in rows[i].items()}
                limits += bounds[i] - amount, -bounds[i] - amount
                rows[i], bounds[i] = {}, ZERO
            else:
                is_a_limit = part.cone in (NONNEGATIVE, SECOND_ORDER) and i % part.size == 0
                require(is_a_limit, "this row of a cone cannot be loosened")
                bounds[i] -= amount
        parts[place] = replace(part, rows=SparseMatrix(rows, program.width), bounds=bounds)
        first += len(rows)
    if sides:
        parts.append(Constraints(NONNEGATIVE, SparseMatrix(sides, program.width), limits))
    place, (_, linear) = len(program.blocks) - 1, program.blocks[-1]
    sign = -1 if program.is_negated else 1
    costs = Linear.combined([(1, Linear(linear.rows.entries(0))), (sign, Linear(moves.tilts))])
    parts[place] = replace(linear, rows=SparseMatrix([costs.nonzeros()], program.width))
    return replace(program, parts=parts)


def posed_multipliers(moved: Program, moves: Moves, multipliers: Vector) -> list[Number]:
    """One for each posed row. A loosened equation gets those of its two inequalities."""
    own, first = list(multipliers), moved.rows.height - len(moved.bounds)
    spans = [
        (start - first, p.rows.height) for start, p in moved.constraints if p.cone == EQUAL_TO_ZERO
    ]
    loosened = sorted(moved.posed_rows[k] for k in moves.loosened)
    equations = [i for i in loosened if any(0 <= i - start < height for start, height in spans)]
    sides = own[len(own) - 2 * len(equations) :]
    for i, lower, upper in zip(equations, sides[::2], sides[1::2], strict=True):
        own[i] = lower - upper
    return [own[i] for i in moved.posed_rows]


def sizes_of_rows(program: Program, posed: Iterable[int], point: Vector) -> Iterator[fmpq]:
    """Of a model's program, whose blocks come before its constraints. Each is rounded down."""
    sizes = [_rounded_down(_least_size(x)) for x in timed(point)]
    floor = min(ONE, max(ZERO, *sizes[: program.visible]))
    for k in timed(posed):
        i = program.rows.height - len(program.bounds) + program.posed_rows[k]
        terms = (_least_size(x) * max(sizes[j], floor) for j, x in program.rows.entries(i).items())
        yield sum(terms, _least_size(program.bounds[i]))


def costs_of(program: Program) -> dict[int, fmpq]:
    """The rational costs of a model's own variables, which its last block has."""
    entries = program.blocks[-1][1].rows.entries(0).items()
    return {j: x for j, x in entries if j < program.visible and isinstance(x, fmpq)}


def _largest(entries: Mapping[int, fmpq]) -> fmpq:
    return max(map(abs, entries.values()), default=ZERO)


def _rounded_down(size: fmpq) -> fmpq:
    """To about 64 bits, since sums of long fractions are slow."""
    scale = fmpq(2) ** (64 - size.p.bit_length() + size.q.bit_length())
    return size.p * scale.p // (size.q * scale.q) / scale


def _least_size(x: Number) -> fmpq:
    lower, upper = map(rational, ends(x))
    return max(lower, -upper, ZERO)
