"""An enclosure for a quadratic program whose exact answer is too long.

If H - D is semidefinite, then v' H v / 2 is at least v' D v / 2 plus any tangent of the rest. So
the optimum of that simpler program bounds the true one from below, and its point does from above.
A convex piecewise quadratic that is bounded below on a polyhedron attains its infimum there
(Frank and Wolfe). By strong convexity, a minimizer x has (v - x)' D (v - x) <= 2 gap.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from flint import arb, fmpq

from ..answers import Status
from ..arithmetic.balls import from_ball, to_ball, working_precision
from ..arithmetic.matrices import SparseMatrix
from ..arithmetic.numbers import ONE, ZERO, Number, between, ends, rational
from ..arithmetic.semidefinite import is_semidefinite
from ..functions.convex import IDENTITY, Power, is_piecewise_quadratic
from ..refusals import Rejected, require
from .findings import Findings
from .gap import check_gap
from .program import Block, Program
from .proofs import Gap, Minorant
from .scores import objective_at, quadratic_value
from .stationarity import check_stationary


def minorant_of(
    program: Program, centre: Sequence[fmpq], floor: Mapping[int, fmpq]
) -> tuple[Program, Number]:
    """A program without a quadratic form, which is below this one once the constant is added."""
    if program.hessian is None:
        raise Rejected("this rule needs a quadratic form")
    program.require_point(centre)
    is_valid = all(0 <= j < program.width and d > 0 for j, d in floor.items())
    require(is_valid, "a floor must be positive, and belong to a variable")
    rows = [{j: rational(x) for j, x in row.items()} for row in program.hessian.listed]
    for j, d in floor.items():
        if left := rows[j].pop(j, ZERO) - d:
            rows[j][j] = left
    require(is_semidefinite(rows), "the quadratic form is not above its floor")
    rest = SparseMatrix(rows, program.width)
    slopes = {j: x for j, x in enumerate(rest.times(centre)) if x != 0}
    blocks = [Block(IDENTITY, SparseMatrix([slopes], program.width), [ONE])]
    if floor:
        squared = SparseMatrix([{j: ONE} for j in sorted(floor)], program.width)
        blocks.append(Block(Power(IDENTITY, 2), squared, [floor[j] / 2 for j in sorted(floor)]))
    lower = replace(program, parts=[*program.parts, *blocks], hessian=None)
    return lower, -quadratic_value(rest, centre)


def check_minorant(program: Program, proof: Minorant) -> Findings:
    is_quadratic = all(is_piecewise_quadratic(block.function) for _, block in program.blocks)
    require(is_quadratic and program.is_polyhedral, "this rule needs a quadratic program")
    lower, constant = minorant_of(program, proof.centre, proof.floor)
    rest = proof.rest
    below = check_gap(lower, rest) if isinstance(rest, Gap) else check_stationary(lower, rest)
    assert below.optimum is not None
    least, most = ends(below.optimum)[0] + constant, ends(objective_at(program, proof.point))[1]
    lemmas, gap = below.lemmas | {"minorant"}, most - least
    found = Findings(Status.ATTAINED, lemmas, between(least, most), between(ZERO, gap))
    if not proof.floor.keys() >= set(range(program.visible)):
        return replace(found, unique="unknown")
    with working_precision(64 + rational(gap).height_bits()):
        radii = ((2 * to_ball(gap) / proof.floor[j]).sqrt() for j in range(program.visible))
        moves = [from_ball(arb(0, radius.abs_upper())) for radius in radii]
    minimizer = [x + move for x, move in zip(proof.point, moves, strict=False)]
    return replace(found, minimizer=minimizer, unique=True, encloses_all=True)
