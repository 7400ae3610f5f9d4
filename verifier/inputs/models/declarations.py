"""One attribute of a cvxpy Parameter, as hypotheses for claims and as a test for values."""

from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

from flint import fmpq

from verifier.kernel import All, Point, expect, holds

from ..trees import all_of


class Declaration(NamedTuple):
    """`conditions` are on the parameter's entries. `test` is for what no comparison can state."""

    parameter: str
    attribute: str
    entries: Sequence[str]
    conditions: Sequence[All] = ()
    test: Callable[[Sequence[fmpq]], bool] | None = None

    def hypotheses(self, free: Collection[str], used: set[str]) -> All:
        """On the entries that a program uses, and that have no value yet."""
        expect(
            self.test is None or not any(name in free for name in self.entries),
            f"the parameter {self.parameter} has the attribute {self.attribute}, which cannot be a "
            "hypothesis. Give it a value with .at(), or declare it without the attribute",
        )
        relevant = (x for x in self.conditions if x.names() <= used)
        return all_of(*(x for x in relevant if not x.names().isdisjoint(free)))

    def require_met(self, values: Point, earlier: Point) -> None:
        known = {**earlier, **values}
        is_met = all(holds(x, known) for x in self.conditions if x.names() <= known.keys())
        if self.test and (given := [values[name] for name in self.entries if name in values]):
            is_met = is_met and self.test(given)
        expect(is_met, f"this value of {self.parameter} breaks its attribute {self.attribute}")
