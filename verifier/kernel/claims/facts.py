"""What is known of a statement's results at one point, and what that says of a comparison."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace

from verifier.kernel.answers import Status

from ..arithmetic.numbers import ONE, ZERO, Number, Unsettled, satisfies
from ..programs.findings import Findings
from ..refusals import excerpt
from ..syntax.evaluation import Function, Values, decided, evaluate, holds
from ..syntax.trees import All, AnyOf, Comparison, Expr
from .statement import Posed


@dataclass
class Facts:
    """Each result has a value, or is `absent`, `infinite` with a sign, or not known at all."""

    results: Collection[str]
    values: dict[str, Number | Expr | Function]
    absent: set[str] = field(default_factory=set)
    infinite: dict[str, Number] = field(default_factory=dict)

    def add(self, prefix: str, problem: Posed, found: Findings) -> None:
        """A program's variable may be called `attained`, and then keeps that name."""
        if "attained" not in problem.coordinates and found.status != "finite":
            self.values[f"{prefix}attained"] = ONE if found.status == "attained" else ZERO
        names = [prefix + name for name in (*problem.results, *problem.coordinates)]
        numbers = [*(getattr(found, name) for name in problem.results), *(found.minimizer or ())]
        self.values |= {name: x for name, x in zip(names, numbers, strict=False) if x is not None}
        if found.status not in (Status.ATTAINED, Status.FINITE):
            self.absent.update(names[1:])
        if found.optimum is None:
            self.infinite[names[0]] = (
                ONE if (found.status == Status.UNBOUNDED) == problem.maximizes else -ONE
            )

    def given(self, values: Values, without: Collection[str] = ()) -> "Facts":
        kept = {name: x for name, x in self.values.items() if name not in without}
        return replace(self, values={**kept, **values})

    def hold(self, claim: All | AnyOf | Comparison) -> bool:
        return decided(claim, self._meets)

    def _meets(self, comparison: Comparison) -> bool:
        """A comparison on the errors or the entries of a minimizer is false where none exists."""
        about = comparison.names().intersection(self.results)
        if not about.isdisjoint(self.absent):
            return False
        if missing := about - self.values.keys() - self.infinite.keys():
            raise Unsettled(f"the proof does not show what {min(missing)} is at every minimizer")
        if about.isdisjoint(self.infinite):
            return holds(All((comparison,)), self.values)
        left, right = (self._end(side, comparison) for side in (comparison.left, comparison.right))
        return satisfies(left - right, comparison.relation)

    def _end(self, side: Expr, comparison: Comparison) -> Number:
        """The sign of an infinite side, and 0 for a finite one."""
        if side.op == "name" and side.token in self.infinite:
            return self.infinite[side.token]
        if not side.names().isdisjoint(self.infinite):
            raise Unsettled(f"the optimum is infinite, so {excerpt(comparison.text)} has no value")
        evaluate(side, self.values)  # it must have a value
        return ZERO
