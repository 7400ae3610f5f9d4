"""What the kernel has checked. No other layer can build a theorem."""

from dataclasses import InitVar, dataclass
from typing import Generic, Self, TypeVar

S = TypeVar("S")
P = TypeVar("P")
F = TypeVar("F")
SEAL = object()  # the front door does not export it

# The closed list of facts that the rules rely on. A report's appendix proves each.
LEMMAS = (
    "weak-duality",
    "stationarity",
    "farkas",
    "curvature",
    "zero-margins",
    "krawczyk",
    "confinement",
    "active-set",
    "recession",
    "jensen",
    "reduction",
    "interpolation",
    "softplus",
    "minorant",
    "nearby",
    "slater",
    "tangent-cone",
    "exponential",
    "mean-value",
    "first-order",
    "regret",
    "excess-risk",
    "rounding",
)


@dataclass(frozen=True, eq=False)
class Theorem(Generic[S, P, F]):
    """`proof` establishes `findings` about `statement`, given the lemmas and the oracles.

    An oracle is a program outside the kernel, such as z3, whose word was taken for some step.
    """

    seal: InitVar[object]
    statement: S
    proof: P
    findings: F
    lemmas: frozenset[str]
    oracles: frozenset[str] = frozenset()

    def __post_init__(self, seal: object) -> None:
        if seal is not SEAL:
            raise TypeError("only the kernel builds a Theorem")

    def about(self, asked: S) -> Self:
        """This theorem, provided that it answers the very question that was asked."""
        if self.statement is not asked:
            raise RuntimeError("the search returned a theorem about another question")
        return self
