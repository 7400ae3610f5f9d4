"""What the search for a verdict starts from, and what it ends with."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from types import MappingProxyType
from typing import NamedTuple

from verifier.kernel import All, DualProof, Expr, FormalStatement, Point, Settled, Table


class WitnessHint(NamedTuple):
    """A sample for a guarantee's lower end. `minimizer` is where the solver starts."""

    when: All
    table: Table
    reference: Sequence[Expr]
    minimizer: Sequence[Expr]
    balanced: bool
    direction: Sequence[Expr]


class DualHint(NamedTuple):
    when: All
    dual: DualProof[Expr]


class Goal(NamedTuple):
    """A statement, with the hints for its guarantees and a suggested counterexample."""

    statement: FormalStatement
    witnesses: Mapping[str, Sequence[WitnessHint]] = MappingProxyType({})
    duals: Mapping[str, Sequence[DualHint]] = MappingProxyType({})
    counterexample: Point = MappingProxyType({})
    phi: Expr | None = None


@dataclass(frozen=True)
class Attempt:
    """A theorem if the kernel accepted one, and otherwise the reason and what is known so far."""

    theorem: Settled | None = None
    smtlib: Sequence[str] = ()  # the formulas on which z3 is trusted
    irrational_failure: str = ""  # a point at which z3 finds the claim false
    reason: str = ""
    advice: str = ""
    held: int = 0  # points at which the claim was certified
    settled: Sequence[All] = ()  # parts of the range on which it holds
