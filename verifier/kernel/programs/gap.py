"""The gap rule: a feasible point and a dual point enclose the optimum, and often the minimizers."""

from dataclasses import replace
from itertools import chain

from verifier.kernel.answers import Status

from ..arithmetic.balls import from_ball, working_precision
from ..arithmetic.numbers import ZERO, Vector, between, ends
from ..functions.tails import asymptote
from ..limits import timed, within
from ..refusals import Rejected, require
from .active import ActiveSet
from .confinement import Confinement
from .errors import Errors
from .findings import Findings, Uniqueness
from .program import Program
from .proofs import Gap
from .slacks import Slacks


class Unbalanced(Rejected):
    def __init__(self, variables: list[int]):
        super().__init__(
            f"the dual does not balance in variable {variables[0]}, which may move far"
        )
        self.variables = variables


def check_gap(program: Program, proof: Gap) -> Findings:
    require(proof.precision >= 32, "the precision is below 32 bits")
    within("precision", proof.precision)
    require(min(proof.step, proof.reach, proof.radius) > 0, "a distance is not positive")
    within("breakpoints", len(proof.probes) // 2)
    with working_precision(proof.precision):
        slacks = Slacks(program, proof)
        confinement = Confinement(slacks)
        if confinement.escaping:
            raise Unbalanced(confinement.escaping)
        gap = between(ZERO, ends(from_ball(slacks.gap))[1])
        found = Findings(
            Status.FINITE, frozenset({"weak-duality"}), from_ball(slacks.value) - gap, gap
        )
        is_enclosed = confinement.moves.keys() >= set(range(program.visible))
        if slacks.unbalanced:
            found = replace(found, lemmas=found.lemmas | {"confinement"})
        if not (is_enclosed or slacks.gap.is_zero() or _has_straight_tails(confinement)):
            return found
        return _with_minimizers(found, confinement, is_enclosed)


def _with_minimizers(found: Findings, confinement: Confinement, is_enclosed: bool) -> Findings:
    program, proof, active = confinement.program, confinement.proof, ActiveSet(confinement)
    minimizer: Vector | None = proof.point if confinement.slacks.gap.is_zero() else None
    errors = Errors(confinement, active)
    if is_enclosed:
        exact, visible = errors.variables, enumerate(proof.point[: program.visible])
        minimizer = [exact.get(j, x + from_ball(confinement.moves[j])) for j, x in visible]
    best, worst, count = errors.over_minimizers()
    is_free = any(any(direction[: program.visible]) for direction in proof.flat)
    unique: Uniqueness = (
        False if is_free or count > 1 else (is_enclosed and active.is_unique()) or "unknown"
    )
    lemmas = found.lemmas | {"confinement", "active-set"}
    found = Findings(
        Status.ATTAINED, lemmas, found.optimum, found.gap, minimizer, unique, best, worst
    )
    return replace(found, encloses_all=is_enclosed and not is_free)


def _has_straight_tails(confinement: Confinement) -> bool:
    """Whether all is linear wherever a level can go on for ever. A minimizer then exists."""
    for term in confinement.slacks.terms:
        lines = (asymptote(term.block.function, side) for side in (-1, 1))
        curved = [end for end, line in enumerate(lines) if line is None or not line.reached]
        for k in timed(range(len(term.levels))) if curved else ():
            if any(confinement.levels(term, k)[end] is None for end in curved):
                return False
    curved_rows = (c.rows for c in confinement.slacks.conditions if c.cone.is_curved)
    return all(confinement.shifts[i].is_finite() for i in chain(*curved_rows))
