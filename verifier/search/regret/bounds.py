"""Settling a regret bound, one prediction at a time."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from flint import fmpq

from verifier.kernel import (
    REGION,
    Curvature,
    Escape,
    FormalStatement,
    Infimum,
    InputError,
    Newton,
    OutOfTime,
    RangeProof,
    Refutation,
    RegretProof,
    Vector,
    WithDual,
    at_given_scores,
    check_claim,
    convexity,
    ends,
    evaluate,
    for_each_prediction,
    lower_bound,
    moved,
    nearness_for,
    proof_at,
    rational,
    time_left,
    time_limited,
)

from ..budget import Progress
from ..cells.smt import Decider
from ..linear import simplest_between
from ..ranges.goals import Attempt, Goal
from ..ranges.proving import require_ranges, settle
from ..ranges.refuting import refutation_at

_FOR_CONVEXITY = 1 / 4  # of the time that is left


def settle_regret(goal: Goal, seconds: float, progress: Progress) -> Attempt:
    statement, proofs, smtlib = goal.statement, list[RangeProof](), list[str]()
    require_ranges(statement)
    failure = None
    try:
        with time_limited(seconds):
            for number, part in enumerate(list(for_each_prediction(statement)), 1):
                progress(f"prediction {number}")
                attempt = settle(goal._replace(statement=part), time_left(), progress)
                proof = attempt.theorem and attempt.theorem.proof
                if isinstance(proof, Refutation) and (found := _with_scores(statement, proof)):
                    return found
                if not isinstance(proof, RangeProof):
                    reason = attempt.reason or "the bound seems to fail, but no scores show that"
                    failure = failure or Attempt(reason=f"for prediction {number}, {reason}")
                    continue
                proofs.append(proof)
                smtlib += attempt.smtlib
            if failure:
                return failure
            argument = RegretProof(proofs, _convexity(statement, progress))
            return Attempt(check_claim(statement, argument, Decider().oracle), smtlib)
    except OutOfTime:
        return failure or Attempt(reason="the time limit was reached")


def _convexity(statement: FormalStatement, progress: Progress) -> RangeProof | None:
    with suppress(InputError):
        if lower_bound(statement):
            progress("showing that the bound is convex")
            theorem = settle(
                Goal(convexity(statement)), _FOR_CONVEXITY * time_left(), progress
            ).theorem
            if theorem and isinstance(theorem.proof, RangeProof) and not theorem.oracles:
                return theorem.proof
    return None


def _with_scores(statement: FormalStatement, false: Refutation) -> Attempt | None:
    """From probabilities at which the least regret breaks the bound, by scores near the best."""
    assert statement.regret is not None
    goal, decider = Goal(at_given_scores(statement)), Decider()
    for exact in _best_scores(statement, false):
        for digits in 1, 3, 6, 12, 24, 48:
            error = fmpq(1, 10**digits)
            middles = (rational(ends(x)[0]) for x in exact)
            scores = (simplest_between(x - error, x + error) for x in middles)
            point = {**false.point, **dict(zip(statement.regret.scores, scores, strict=False))}
            if (found := refutation_at(goal, point, decider)) and found.theorem:
                return replace(
                    found, theorem=check_claim(statement, found.theorem.proof, decider.oracle)
                )
    return None


def _best_scores(statement: FormalStatement, false: Refutation) -> Iterator[Vector]:
    assert statement.regret is not None
    proof = proof_at(false.proof, false.point).solutions[REGION]
    if isinstance(proof, Infimum):
        nearness = nearness_for(false.point, statement.regret.scores[0])
        for digits in 2, 6, 20:
            yield [evaluate(proof.point, {**false.point, nearness: fmpq(1, 10**digits)})]
    elif isinstance(proof, Escape):
        start = proof.rest.point if proof.rest else [0 * x for x in proof.direction]
        yield from (moved(start, proof.direction, far) for far in (4, 16, 64, 256))
    elif isinstance(proof, WithDual | Curvature | Newton):
        yield proof.point
