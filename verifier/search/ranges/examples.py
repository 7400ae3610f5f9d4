"""A loss and a point that meet a statement's premises, so that its proof is not vacuous."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from verifier.inputs.trees import all_of, applied, tree_of
from verifier.kernel import (
    Comparison,
    ExampleLoss,
    Expr,
    FormalStatement,
    InputError,
    OutOfTime,
    Point,
    Rejected,
    calls_phi,
    parse,
    parse_proposition,
    time_left,
    time_limited,
)
from verifier.printing.statements import assigned
from verifier.search.budget import OutOfBudget

from ..cells.cover import FailsOn
from ..cells.smt import Decider
from .covers import roots_in
from .goals import Goal
from .losses import FAMILIAR, LossCover
from .refuting import proofs_of_premises

_MOST_POINTS = 8  # at which a loss is fitted to the premises
_SECONDS_FOR_EACH = 5  # a premise on exp and log over all reals would be subdivided for ever
_FALSE = parse_proposition("0 == 1")
_EVEN = [parse("z^2"), parse("abs(z)")]
_CONTRADICTION = "the premises and the hypotheses contradict each other"


class Example(NamedTuple):
    point: Point
    loss: ExampleLoss
    smtlib: Sequence[str]  # the formulas on which z3 is trusted


def example_for(goal: Goal, start: Point, decider: Decider) -> Example | None:
    """`start` is a point of the range. Raises InputError if it is shown that there is none."""
    finder = _Finder(goal.statement, decider)
    if goal.statement.every is None:
        return finder.tried(start, None) or finder.fitted()
    for phi in (*filter(None, [goal.phi]), *FAMILIAR, *_EVEN, *_bounds_on_phi(goal.statement)):
        if example := finder.tried(start, phi):
            return example
    return finder.fitted()


class _Finder:
    def __init__(self, statement: FormalStatement, decider: Decider):
        self.statement, self.decider = statement, decider
        self.failures: list[Expr] = []  # where a premise was false for the loss last tried

    def tried(self, point: Point, phi: Expr | None) -> Example | None:
        statement, seconds = self.statement, min(time_left(), _SECONDS_FOR_EACH)
        try:
            with time_limited(seconds):
                values = {**point, **statement.loss_values(phi)}
                if statement.applies(values):
                    trees, smtlib = proofs_of_premises(statement, values, self.decider)
                    return Example(point, ExampleLoss(phi, trees), smtlib)
        except FailsOn as failure:
            found = self.decider.simple_point(failure.cell).values()
            self.failures = list(map(tree_of, found.values()))
        except (Rejected, OutOfBudget, InputError, OutOfTime):
            time_left()
        return None

    def fitted(self) -> Example | None:
        """Fits a loss to the premises at a few points, and adds each point at which it fails."""
        calls = {
            x.text: x for x in self.statement.claim.walk() if _is_plain_call(x, self.statement)
        }
        while len(calls) <= _MOST_POINTS:
            cover, count = self._cover(list(calls.values())), len(calls)
            try:
                cover.build()
            except FailsOn as failure:
                self.failures = []
                for point, phi, _ in cover.counterexamples(failure.cell):
                    own = {name: point[name] for name in self.statement.parameters}
                    if example := self.tried(own, phi if self.statement.every else None):
                        return example
                calls |= {call.text: call for call in (applied("phi", x) for x in self.failures)}
            else:
                if not cover.gaps:
                    kind = self.statement.every or "point"
                    raise InputError(f"{_CONTRADICTION}: no {kind} meets them all")
            if len(calls) == count:
                break
        return None

    def _cover(self, calls: list[Expr]) -> LossCover:
        """Of a claim that is always false, so that it fails just where the premises are met."""
        statement = self.statement
        fixed = {k: x for k, x in statement.settings.items() if k in statement.given.names()}
        shared = (Comparison(parse(name), "==", parse(name)) for name in statement.parameters)
        never = all_of(_FALSE, *shared, *(Comparison(call, "==", call) for call in calls))
        impossible = FormalStatement(
            all_of(statement.given, assigned(fixed)),
            never,
            every=statement.every or "convex loss",
            premises=statement.premises,
        )
        return LossCover(impossible, self.decider, {}, roots_in(impossible))


def _is_plain_call(node: Expr, statement: FormalStatement) -> bool:
    """Whether it is phi at a formula in the parameters."""
    inner = (x.op for arg in node.args for x in arg.walk())
    is_nested = not {"phi", "risk", "error"}.isdisjoint(inner)
    return node.op == "phi" and not is_nested and node.names() <= set(statement.parameters)


def _bounds_on_phi(statement: FormalStatement) -> Iterator[Expr]:
    """A premise such as phi(x) >= x^2 suggests the loss z^2."""
    parts = (part for premise in statement.premises for part in premise.claim.parts)
    for left, _, right in (part for part in parts if isinstance(part, Comparison)):
        for call, bound in (left, right), (right, left):
            name = call.args[0].token if call.op == "phi" and call.args[0].op == "name" else ""
            if bound.names() == {name} and not calls_phi(bound):
                yield parse(re.sub(rf"\b{name}\b", "z", bound.text))
