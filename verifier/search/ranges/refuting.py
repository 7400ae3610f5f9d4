"""Replaying a point as a certified counterexample."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import product

from flint import fmpq

from verifier.inputs.losses import LOSSES
from verifier.inputs.trees import tree_of
from verifier.kernel import (
    Cases,
    Cell,
    Expr,
    FormalStatement,
    InputError,
    Model,
    OptimalSetProof,
    Point,
    PointProof,
    Premise,
    ProblemProof,
    Refutation,
    Rejected,
    Stationary,
    Truth,
    Values,
    Vector,
    check_claim,
    parse,
    truth_at,
)
from verifier.search.budget import OutOfBudget

from ..analysis.cover import shown
from ..analysis.infima import infimum_proofs
from ..cells.cover import Cover, FailsOn, SymbolicCover
from ..cells.smt import Decider
from ..linear import simplest_between
from .goals import Attempt, Goal
from .proposals import propose, solved_directly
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
        for proof in _proofs_at(goal, values, minimizers or {}):
            if truth := _refuting(statement, values, proof):
                trees, smtlib = proofs_of_premises(statement, values, decider)
                known = {**point, **statement.settings}
                further, trusted = shown(truth.obligations, Cell([]), known, decider)
                argument = Refutation(point, proof, phi, trees, further)
                return Attempt(check_claim(statement, argument, decider.oracle), smtlib + trusted)
    return None


class Refuted(Exception):
    def __init__(self, attempt: Attempt):
        self.attempt = attempt


def refute(goal: Goal, decider: Decider, place: Point) -> None:
    """Raises Refuted if the claim is false there, at as simple a point nearby as will do."""
    point = {name: place[name] for name in goal.statement.parameters}
    if not (found := refutation_at(goal, point, decider)):
        return
    for digits in 1, 2, 3, 5, 8, 12, 20:
        near = {
            k: simplest_between(x - fmpq(1, 10**digits), x + fmpq(1, 10**digits))
            for k, x in point.items()
        }
        with suppress(InputError):
            if near != point and (simpler := refutation_at(goal, near, decider)):
                raise Refuted(simpler)
    raise Refuted(found)


def _proofs_at(
    goal: Goal, values: Values, minimizers: Mapping[str, Vector]
) -> Iterator[PointProof[Expr]]:
    statement = goal.statement
    models = {k: x for k, x in statement.posed.items() if isinstance(x, Model) and x.is_nonconvex}
    infima = [infimum_proofs(model, {**values, **statement.settings}) for model in models.values()]
    for proof in _with_each_minimizer(propose(goal, values, solved_directly), minimizers):
        for chosen in product(*infima):
            proofs = proof.by_prefix | dict(zip(models, chosen, strict=True))
            yield PointProof.of(proofs, proof.guarantees)


def proofs_of_premises(
    statement: FormalStatement, values: Values, decider: Decider
) -> tuple[list[Cases], list[str]]:
    """At one point and for one loss: a tree for each, and the formulas on which z3 is trusted.

    Raises FailsOn where a premise is false, and OutOfBudget if one is not settled.
    """
    covers = [_premise_cover(premise, values, decider) for premise in statement.premises]
    smtlib = [formula for cover in covers for formula in cover.certify_empty_cells()]
    return [cover.root.cases() for cover in covers], smtlib


def _refuting(statement: FormalStatement, values: Values, proof: PointProof[Expr]) -> Truth | None:
    with suppress(Rejected):
        truth = truth_at(statement, values, proof)
        return None if truth.holds else truth
    return None


def _with_each_minimizer(
    proof: PointProof[Expr], suggested: Mapping[str, Vector]
) -> Iterator[PointProof[Expr]]:
    """A claim on w may hold for the first minimizer, and fail for another."""
    options = []
    for prefix, first in proof.by_prefix.items():
        others: list[ProblemProof[Expr]] = []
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
