"""Replaying a point as a certified counterexample."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import product

from verifier.inputs.losses import LOSSES
from verifier.inputs.trees import tree_of
from verifier.kernel import (
    Cases,
    Expr,
    FormalStatement,
    OptimalSetProof,
    Point,
    PointProof,
    Premise,
    Proof,
    Refutation,
    Rejected,
    Stationary,
    Values,
    Vector,
    check_claim,
    parse,
    truth_at,
)
from verifier.search.budget import OutOfBudget

from .cover import Cover, FailsOn, SymbolicCover
from .goals import Attempt, Goal
from .proposals import propose, solved_directly
from .smt import Decider
from .subdividing import Subdivision

_HINGE = parse(LOSSES["hinge"])


def trial_loss(goal: Goal) -> Expr | None:
    """Where a statement ranges over losses, the suggested one or else the hinge stands for phi."""
    return (goal.phi or _HINGE) if goal.statement.every else None


def refutation_at(
    goal: Goal, point: Point, decider: Decider, minimizers: Mapping[str, Vector] | None = None
) -> Attempt | None:
    """None unless the point meets the hypotheses and the claim is certified false there.

    `minimizers` are suggestions, for a claim that fails only at some.
    """
    statement, phi = goal.statement, trial_loss(goal)
    with suppress(Rejected, OutOfBudget, FailsOn):
        values = {**point, **statement.loss_values(phi)}
        if not statement.applies(values):
            return None
        for proof in _with_each_minimizer(propose(goal, values, solved_directly), minimizers or {}):
            if _refutes(statement, values, proof):
                trees, smtlib = proofs_of_premises(statement, values, decider)
                argument = Refutation(point, proof, phi, trees)
                return Attempt(check_claim(statement, argument, decider.oracle), smtlib)
    return None


def proofs_of_premises(
    statement: FormalStatement, values: Values, decider: Decider
) -> tuple[list[Cases], list[str]]:
    """At one point and for one loss: a tree for each, and the formulas on which z3 is trusted.

    Raises FailsOn where a premise is false, and OutOfBudget if one is not settled.
    """
    covers = [_premise_cover(premise, values, decider) for premise in statement.premises]
    smtlib = [formula for cover in covers for formula in cover.certify_empty_cells()]
    return [cover.root.cases() for cover in covers], smtlib


def _refutes(statement: FormalStatement, values: Values, proof: PointProof[Expr]) -> bool:
    try:
        return not truth_at(statement, values, proof).holds
    except Rejected:
        return False


def _with_each_minimizer(
    proof: PointProof[Expr], suggested: Mapping[str, Vector]
) -> Iterator[PointProof[Expr]]:
    """A claim on w may hold for the first minimizer, and fail for another."""
    options = []
    for prefix, first in proof.by_prefix.items():
        others: list[Proof[Expr]] = []
        if isinstance(first, Stationary) and first.optimal_set:
            points = [*first.optimal_set.others, list(map(tree_of, suggested.get(prefix, ())))]
            others = [
                replace(first, point=point, optimal_set=OptimalSetProof())
                for point in points
                if point
            ]
        options.append([first, *others])
    for chosen in product(*options):
        yield PointProof.of(dict(zip(proof.by_prefix, chosen, strict=True)), proof.guarantees)


def _premise_cover(premise: Premise, values: Values, decider: Decider) -> Cover:
    """Exactly if that works, and otherwise by boxes, as exp and log need."""
    cover: Cover = SymbolicCover(FormalStatement(*premise), decider, lambda _: PointProof(), values)
    cover.build()
    if cover.gaps:
        cover = Subdivision(cover.statement, decider, values)
        cover.build()
    if cover.gaps:
        raise OutOfBudget(cover.gaps[0].reason)
    return cover
