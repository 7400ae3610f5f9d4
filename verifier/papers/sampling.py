"""Trying a statement at many points."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from verifier.api.statement import Statement
from verifier.api.verdict import Verdict, verdict_of
from verifier.inputs.formulas import Value, as_rational
from verifier.kernel import (
    InputError,
    Point,
    Refutation,
    Rejected,
    Samples,
    check_claim,
    expect,
    truth_at,
)
from verifier.printing.statements import assigned
from verifier.search.budget import OutOfBudget
from verifier.search.ranges.goals import Attempt
from verifier.search.ranges.proposals import propose, solved_directly
from verifier.search.ranges.proving import require_ranges


class Controls(NamedTuple):
    """Points outside the hypotheses. A claim that fails there shows that the trial can fail."""

    tried: int
    failed: int


def sample(statement: Statement, points: Sequence[Mapping[str, Value]]) -> tuple[Verdict, Controls]:
    """Refuted by a point, or else undecided: no number of points is a proof."""
    goal, held, proofs, outside = statement._goal(), [], [], []
    formal = goal.statement
    require_ranges(formal)
    attempt = None
    for given in points:
        point = point_of(given, formal.parameters)
        inside = formal.applies(point)
        try:
            proof = propose(goal, point, solved_directly)
            true = truth_at(formal, point, proof).holds
        except (InputError, Rejected, OutOfBudget) as failure:
            if not inside:
                continue
            attempt = Attempt(reason=f"at {assigned(point).text}: {failure}")
            break
        if not inside:
            outside.append(true)
        elif not true:
            attempt = Attempt(check_claim(formal, Refutation(point, proof)))
            break
        else:
            held.append(point)
            proofs.append(proof)
    expect(bool(attempt or held), "no sample meets the hypotheses")
    attempt = attempt or Attempt(check_claim(formal, Samples(held, proofs)))
    return verdict_of(formal, attempt), Controls(len(outside), outside.count(False))


def point_of(given: Mapping[str, Value], names: Collection[str]) -> Point:
    expect(
        set(given) == set(names),
        f"each point must set exactly {', '.join(sorted(names)) or 'nothing'}",
    )
    return {name: as_rational(given[name], name) for name in sorted(names)}
