"""Settling a statement over its whole range."""

from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import chain

from verifier.inputs.coordinates import require_coordinates
from verifier.kernel import (
    Cell,
    FormalProblem,
    FormalStatement,
    InputError,
    OutOfTime,
    Program,
    RangeProof,
    Rejected,
    Values,
    check_claim,
    check_solution,
    expect,
    subjects,
    time_left,
    time_limited,
)
from verifier.search.budget import Progress
from verifier.search.shapes import shapes_of

from ..exact.stationary import exact_proof
from .cover import Cover, FailsOn, SymbolicCover
from .goals import Attempt, Goal
from .proposals import propose, solved_directly
from .refuting import refutation_at, trial_loss
from .settled import settled_parts
from .smt import Decider, Sample, evidence
from .subdividing import Subdivision

_GAPS_TRIED = 6
_GRACE = 0.4  # seconds past the limit, for describing what was settled in time
_SHARE_FOR_SIGNS = 0.7  # of the time left; the rest is for the kernel's check


def settle(goal: Goal, seconds: float, progress: Progress) -> Attempt:
    """Having no meaning somewhere in the range is an InputError."""
    statement, decider, cover = goal.statement, Decider(), None
    require_ranges(statement)
    try:
        with time_limited(seconds):
            progress("checking the hypotheses")
            example = validated(statement, decider, _trial_values(goal))
            if refuted := _suggested_refutation(goal, decider):
                return refuted
            if statement.every and _needs_a_loss(statement):
                return Attempt(
                    reason="no rule proves this for every loss, and no counterexample was found"
                )
            cover = _cover_for(goal, example, decider)
            progress("covering the range")
            try:
                cover.build()
            except FailsOn as failure:
                return _refuted_on(goal, failure.cell, decider)
            if cover.gaps:
                return _after_gaps(goal, cover)
            progress("looking for sign certificates")
            return proved(cover, example)
    except OutOfTime:
        return _undecided(cover, f"the time limit of {seconds:g} s was reached")


def require_ranges(statement: FormalStatement) -> None:
    """A misspelt result would otherwise become a parameter, and give a false counterexample."""
    if isinstance(problem := statement.problem, FormalProblem):
        require_coordinates(problem, statement.claim.names() - statement.results)
    loose = sorted(set(statement.parameters) - statement.given.names()) if statement.results else []
    mistake = "neither a result nor a parameter that is set or given a range"
    expect(not loose, f"{', '.join(loose)}: {mistake}")


def validated(statement: FormalStatement, decider: Decider, fixed: Values | None = None) -> Sample:
    """A point of the range, once the statement is known to be meaningful at all of them."""
    cover = Cover(statement, decider, fixed)
    cover.build()
    expect(bool(cover.inside), "the hypotheses contradict each other: no point meets them all")
    for cell in cover.inside:
        sample = decider.sample(cell)
        point = sample if sample and sample.is_rational else decider.simple_point(cell)
        if point.is_rational:
            break
    return point


def proved(cover: Cover, example: Sample) -> Attempt:
    """The theorem of a cover without gaps."""
    with time_limited(_SHARE_FOR_SIGNS * time_left()):
        smtlib = cover.certify_empty_cells()
    if not example.is_rational:
        smtlib.append(evidence(cover.inside[0], "sat"))
    proof = RangeProof(cover.root.cases(), example.values() if example.is_rational else None)
    oracle = cover.decider.is_empty if smtlib else None
    return Attempt(check_claim(cover.statement, proof, oracle), smtlib)


def _trial_values(goal: Goal) -> Values:
    try:
        return goal.statement.loss_values(trial_loss(goal))
    except Rejected as fault:
        raise InputError(str(fault)) from None


def _suggested_refutation(goal: Goal, decider: Decider) -> Attempt | None:
    names = goal.statement.parameters
    if not set(names) <= set(goal.counterexample):
        return None
    return refutation_at(goal, {name: goal.counterexample[name] for name in names}, decider)


def _needs_a_loss(statement: FormalStatement) -> bool:
    """Whether phi appears anywhere but as the loss of a guarantee."""
    loss = statement.problem.loss.walk() if isinstance(statement.problem, FormalProblem) else ()
    nodes = chain(statement.given.walk(), statement.claim.walk(), loss)
    return any(node.op == "phi" for node in nodes)


def _cover_for(goal: Goal, example: Sample, decider: Decider) -> Cover:
    statement = goal.statement
    if not statement.parameters:
        return SymbolicCover(statement, decider, partial(propose, goal, solve=solved_directly))
    program = subjects(statement, example.parameters()).program
    if program and not statement.guarantees and not _has_closed_form(program):
        return Subdivision(statement, decider)
    return SymbolicCover(statement, decider, partial(propose, goal))


def _has_closed_form(program: Program) -> bool:
    """At this one point. A curved cone is no obstacle, as long as it holds nothing back."""
    if shapes_of(program) is None or program.is_polyhedral:
        return shapes_of(program) is not None
    try:
        check_solution(program, exact_proof(program))
    except Rejected:
        return False
    return True


def _refuted_on(goal: Goal, cell: Cell, decider: Decider) -> Attempt:
    point = decider.simple_point(cell)
    if point.is_rational and (refuted := refutation_at(goal, point.values(), decider)):
        return refuted
    if point.is_rational or goal.statement.every or goal.statement.premises:
        where = f" at {point}" * bool(point.names)
        return Attempt(reason=f"the claim seems to fail{where}, but that could not be certified")
    return Attempt(smtlib=[evidence(cell, "sat")], irrational_failure=str(point))


def _after_gaps(goal: Goal, cover: Cover) -> Attempt:
    """Where no proof was found, the claim may simply be false."""
    for gap in cover.gaps[:_GAPS_TRIED]:
        point = cover.decider.simple_point(gap.cell)
        if point.is_rational and (refuted := refutation_at(goal, point.values(), cover.decider)):
            return refuted
    attempt = _undecided(cover, f"no proof was found on part of the range: {cover.gaps[0].reason}")
    for name in goal.statement.guarantees if goal.statement.parameters else ():
        hints = {"witnesses=": goal.witnesses.get(name), "duals=": goal.duals.get(name)}
        if missing := " and no ".join(key for key, given in hints.items() if not given):
            advice = (
                f"Over a range, a lower bound on {name} needs a Witness and an upper bound a Dual. "
                f"Its ErrorGuarantee has no {missing}."
            )
            return replace(attempt, reason="no proof was found on part of the range", advice=advice)
    return attempt


def _undecided(cover: Cover | None, reason: str) -> Attempt:
    attempt = Attempt(reason=reason)
    with suppress(OutOfTime), time_limited(_GRACE):
        attempt = replace(attempt, settled=settled_parts(cover) if cover else ())
    if isinstance(cover, Subdivision):
        advice = "With this loss, a proof needs a closed range, a minimizer and room to spare."
        return replace(attempt, held=cover.held, advice=advice)
    return attempt
