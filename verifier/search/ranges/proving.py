"""Settling a statement over its whole range."""

from collections import deque
from contextlib import suppress
from dataclasses import replace

from verifier.inputs.coordinates import require_coordinates
from verifier.kernel import (
    Cell,
    FormalProblem,
    FormalStatement,
    InputError,
    OutOfTime,
    RangeProof,
    Rejected,
    Space,
    Values,
    check_claim,
    expect,
    time_left,
    time_limited,
)
from verifier.search.budget import Progress

from ..analysis.cover import AnalyticCover, points_of
from ..cells.cover import Cover, FailsOn
from ..cells.smt import Decider, Sample, evidence
from .covers import Method, methods_for, space_of_the_range
from .examples import example_for
from .goals import Attempt, Goal
from .losses import LossCover
from .refuting import Refuted, refutation_at, refute, trial_loss
from .settled import settled_parts
from .subdividing import Subdivision

_GAPS_TRIED = 6
_NO_RULE = (
    "no counterexample was found, and a proof for every loss needs one table with no options but "
    "noise and a ridge"
)
_NO_EXAMPLE = Attempt(
    reason="the claim follows from its premises, but no loss was found that meets them all",
    advice="They may contradict each other. If you know such a loss, suggest it in phi=.",
)
_FEW_POINTS = Attempt(
    reason="no counterexample was certified, and no proof was found",
    advice=(
        "A proof uses convexity and the premises only at 0, at the margins, and where the claim "
        "calls phi. To add a point x, add phi(x) == phi(x) to the claim."
    ),
)
_ONLY_BOXES = "Only boxes apply here. They need a closed range, a minimizer and room to spare."
_GRACE = 0.4  # seconds past the limit, for describing what was settled in time
_SHARE_FOR_SIGNS = 0.7  # of the time left; the rest is for the kernel's check


def settle(goal: Goal, seconds: float, progress: Progress) -> Attempt:
    """Having no meaning somewhere in the range is an InputError."""
    statement, decider = goal.statement, Decider()
    require_ranges(statement)
    best, waiting = Attempt(reason=_NO_RULE), deque[Method]()
    decided: Attempt | None = None
    try:
        with time_limited(seconds):
            progress("checking the hypotheses")
            example = validated(statement, decider, fixed := _trial_values(goal))
            if refuted := _suggested_refutation(goal, decider):
                return refuted
            waiting.extend(methods_for(goal, example.values(), decider, fixed))
            while waiting:
                method = waiting[0]
                cover, turn = (
                    method.covers[0],
                    method.turn * seconds if len(waiting) > 1 else seconds,
                )
                attempt = _attempt(goal, cover, example, progress, turn)
                if attempt is None:
                    method.end_turn()
                    waiting.rotate(-1)
                    continue
                is_weak = attempt.theorem and attempt.theorem.oracles
                if is_weak and any(
                    isinstance(x.covers[0], AnalyticCover) for x in list(waiting)[1:]
                ):
                    decided = attempt  # derivatives may do without z3
                elif attempt.theorem or attempt.irrational_failure or attempt is _NO_EXAMPLE:
                    return attempt
                elif decided and isinstance(cover, AnalyticCover):
                    return decided
                elif best.reason == _NO_RULE or not isinstance(cover, LossCover):
                    best = attempt
                method.covers.popleft()
                if not method.covers:
                    waiting.popleft()
            return decided or best
    except Refuted as found:
        return found.attempt
    except OutOfTime:
        return decided or _at_the_limit([method.covers[0] for method in waiting])


def _at_the_limit(unfinished: list[Cover]) -> Attempt:
    """It describes the cover that got furthest, and asks for a closed range only of boxes alone."""
    described = (cover for cover in unfinished if cover.space == Space())
    cover = max(described, key=lambda cover: len(cover.inside), default=None)
    attempt = _undecided(cover, "the time limit was reached")
    if all(isinstance(cover, Subdivision) for cover in unfinished):
        return attempt
    return replace(attempt, advice="A longer time limit may settle it.")


def _attempt(
    goal: Goal, cover: Cover, example: Sample, progress: Progress, seconds: float
) -> Attempt | None:
    """None if the cover is unfinished after these seconds. Later steps have all the time left."""
    progress("covering the range")
    try:
        with time_limited(min(seconds, time_left())):
            cover.build()
    except OutOfTime:
        time_left()
        return None
    except FailsOn as failure:
        with suppress(Rejected):
            if not cover.decider.is_empty(failure.cell):
                return _refuted_on(goal, cover, failure.cell)
        return Attempt(reason="the claim seems to fail somewhere, but that could not be certified")
    if cover.gaps:
        return _after_gaps(goal, cover)
    progress("looking for sign certificates")
    try:
        return proved(goal, cover, example)
    except Rejected as fault:
        return Attempt(reason=f"the kernel rejected the proof that was found: {fault}")


def require_ranges(statement: FormalStatement) -> None:
    """A misspelt result would otherwise become a parameter, and give a false counterexample."""
    if isinstance(problem := statement.problem, FormalProblem):
        require_coordinates(problem, statement.claim.names() - statement.results)
    premised = {name for premise in statement.premises for part in premise for name in part.names()}
    for name in sorted(premised & statement.results):
        raise InputError(f"{name} is a result, and can stand only in the claim")
    loose = sorted(set(statement.parameters) - statement.given.names()) if statement.results else []
    mistake = "neither a result nor a parameter that is set or given a range"
    expect(not loose, f"{', '.join(loose)}: {mistake}")


def validated(statement: FormalStatement, decider: Decider, fixed: Values | None = None) -> Sample:
    """A point of the range, once the statement is known to be meaningful at all of them."""
    cover = Cover(statement, decider, fixed, space_of_the_range(statement))
    cover.build()
    for gap in cover.gaps:
        raise InputError(f"the range cannot be split: {gap.reason}")
    expect(bool(cover.inside), "the hypotheses contradict each other: no point meets them all")
    for cell in (x for x in cover.inside if x.exponents):
        for place in points_of(cell, decider).places[:1]:
            return Sample(cell.given, list(place.values()))
    expect(
        not all(x.exponents for x in cover.inside), "no point was found that meets the hypotheses"
    )
    for cell in (x for x in cover.inside if not x.exponents):
        sample = decider.sample(cell)
        point = sample if sample and sample.is_rational else decider.simple_point(cell)
        if point.is_rational:
            break
    return point


def proved(goal: Goal, cover: Cover, sample: Sample) -> Attempt:
    """The theorem of a cover without gaps. `sample` is a point of the range."""
    point, loss, smtlib = sample.values() if sample.is_rational else None, None, list[str]()
    if goal.statement.conditions:
        example = example_for(goal, sample.values(), cover.decider)
        if example is None:
            return _NO_EXAMPLE
        point, loss, smtlib = dict(example.point), example.loss, list(example.smtlib)
    with time_limited(_SHARE_FOR_SIGNS * time_left()):
        smtlib += cover.certify_empty_cells()
    if point is None:
        smtlib.append(evidence(cover.inside[0], "sat"))
    proof = RangeProof(cover.root.cases(), point, cover.space, loss)
    return Attempt(check_claim(goal.statement, proof, cover.decider.oracle), smtlib)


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


def _refutation_on(goal: Goal, cover: Cover, cell: Cell) -> tuple[Attempt | None, Sample]:
    point, parameters = cover.decider.simple_point(cell), goal.statement.parameters
    values = point.values()
    at = {name: values[name] for name in parameters}
    return refutation_at(goal, at, cover.decider, cover.space.points(values)), point


def _refuted_on(goal: Goal, cover: Cover, cell: Cell) -> Attempt:
    if isinstance(cover, LossCover):
        for point, phi, minimizer in cover.counterexamples(cell):
            for loss in dict.fromkeys([goal.phi or phi, phi]):
                if refuted := refutation_at(
                    goal._replace(phi=loss), point, cover.decider, {"": minimizer}
                ):
                    return refuted
        return _FEW_POINTS
    if cell.exponents:
        for place in points_of(cell, cover.decider).places[:_GAPS_TRIED]:
            refute(goal, cover.decider, place)
    refuted, sample = _refutation_on(goal, cover, cell)
    if refuted:
        return refuted
    if (
        sample.is_rational
        or goal.statement.every
        or goal.statement.premises
        or cover.space.minimizers
        or cover.space.exponentials
    ):
        where = f" at {sample}" if sample.given else ""
        return Attempt(reason=f"the claim seems to fail{where}, but that could not be certified")
    return Attempt(smtlib=[evidence(cell, "sat")], irrational_failure=str(sample))


def _after_gaps(goal: Goal, cover: Cover) -> Attempt:
    """Where no proof was found, the claim may simply be false."""
    for gap in cover.gaps[:_GAPS_TRIED]:
        if refuted := _refutation_on(goal, cover, gap.cell)[0]:
            return refuted
    attempt = _undecided(cover, f"no proof was found {_place_of(cover)}: {cover.gaps[0].reason}")
    for name in goal.statement.guarantees if goal.statement.parameters else ():
        hints = {"witnesses=": goal.witnesses.get(name), "duals=": goal.duals.get(name)}
        if missing := " and no ".join(key for key, given in hints.items() if not given):
            advice = (
                f"Over a range, a lower bound on {name} needs a Witness and an upper bound a Dual. "
                f"Its ErrorGuarantee has no {missing}."
            )
            return replace(attempt, reason="no proof was found on part of the range", advice=advice)
    return attempt


def _place_of(cover: Cover) -> str:
    parameters = cover.statement.parameters
    values = cover.decider.simple_point(cover.gaps[0].cell, len(parameters)).values()
    near = ", ".join(
        f"{name} = {values[name]}" for name in parameters if values[name].height_bits() < 64
    )
    return "on part of the range" + (f", such as at {near}" if near else "")


def _undecided(cover: Cover | None, reason: str) -> Attempt:
    attempt = Attempt(reason=reason)
    with suppress(OutOfTime), time_limited(_GRACE):
        attempt = replace(
            attempt, settled=settled_parts(cover) if cover and cover.space == Space() else ()
        )
    if isinstance(cover, Subdivision):
        return replace(attempt, held=cover.held, advice=_ONLY_BOXES)
    return attempt
