"""Regret settings, their bounds and their counterexamples, in words."""

from contextlib import suppress
from typing import NamedTuple

from flint import fmpq

from verifier.kernel import (
    EVERYWHERE,
    All,
    FormalStatement,
    InputError,
    Number,
    Refutation,
    RegretSetting,
    Rejected,
    Settled,
    Uncertain,
    Values,
    evaluate,
    holds,
    lower_bound,
    parse,
    parse_proposition,
)

from .numbers import fraction_ends, pinned_decimal
from .sentences import Sentence, all_fields, clause, listed
from .text import in_prose


def regret_in_words(regret: RegretSetting) -> list[Sentence]:
    scores, many = listed(regret.scores), len(regret.scores) > 1
    predictions: list[Sentence] = [
        [
            f"Prediction {j}",
            *(clause(" may be made where ", link) or [" may always be made"]),
            ", and costs ",
            *listed(row),
            " on the classes.",
        ]
        for j, (link, row) in enumerate(zip(regret.links, regret.costs, strict=True), 1)
    ]
    return all_fields(
        regret,
        probabilities=[
            [
                f"The {len(regret.losses)} classes have the probabilities ",
                *listed(regret.masses),
                ".",
            ]
        ],
        scores=[],  # they stand in the next sentence
        losses=[
            [
                f"At the score{'s' if many else ''} ",
                *scores,
                *clause(", with ", regret.allowed),
                ", their losses are ",
                *listed(regret.losses),
                ".",
            ]
        ],
        allowed=[],
        links=predictions,
        costs=[
            [
                "Write ",
                parse("surrogate"),
                " for the expected loss less its infimum over the scores, and ",
                parse("target"),
                " for the prediction's expected cost less the least one.",
            ]
        ],
        is_nonconvex=[],  # it means the same
    )


def excess_risks_in_words(statement: FormalStatement) -> Sentence:
    bound = lower_bound(statement)
    assert bound is not None
    return [
        "The bound ",
        bound,
        " is convex. So it also holds between the two excess risks, for every distribution and "
        "every measurable function",
        *clause(" with ", statement.regret.allowed if statement.regret else All()),
        ".",
    ]


class Broken(NamedTuple):
    """A prediction at which a bound fails. `values` has both regrets, and the point."""

    prediction: int
    surrogate: Number
    target: Number
    values: Values


def regrets_at(theorem: Settled) -> Broken | None:
    statement, proof, (truth,) = theorem.statement, theorem.proof, theorem.findings.truths
    regret, least = statement.regret, truth.known[f"{EVERYWHERE}.optimum"]
    assert regret is not None
    assert isinstance(proof, Refutation)
    assert isinstance(least, fmpq | Uncertain)
    surrogate = evaluate(parse(regret.expected(regret.losses)), proof.point) - least
    for j, link in enumerate(regret.links):
        target = evaluate(parse(regret.target(j)), proof.point)
        values: Values = {**proof.point, "surrogate": surrogate, "target": target}
        with suppress(Rejected, InputError):
            if holds(link, proof.point) and not holds(statement.claim, values):
                return Broken(j + 1, surrogate, target, values)
    return None


def broken_bound_in_words(theorem: Settled) -> Sentence:
    regret, proof, broken = theorem.statement.regret, theorem.proof, regrets_at(theorem)
    assert regret is not None
    assert isinstance(proof, Refutation)
    masses = in_prose([str(evaluate(parse(p), proof.point)) for p in regret.masses])
    if broken is None:
        return [f"The class probabilities are {masses}."]
    scores = ", ".join(f"{x} == {proof.point[x]}" for x in regret.scores)
    return [
        f"With the class probabilities {masses}, and ",
        All(parse_proposition(scores).parts, scores.replace("==", "=")),
        f", prediction {broken.prediction} may be made. The target's regret is then "
        f"{_about(broken.target)}, and the surrogate's is {_about(broken.surrogate)}.",
    ]


def _about(x: Number) -> str:
    lower, upper = fraction_ends(x)
    is_short = lower == upper and len(str(x)) < 25
    return str(x) if is_short else f"about {pinned_decimal(lower, upper, least=1) or 0}"
