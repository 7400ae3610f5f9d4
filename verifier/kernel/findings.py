"""What a checked proof establishes about one problem."""

from dataclasses import dataclass

from .numbers import ZERO, Number

# The closed list of facts that the rules rely on. The report's appendix proves each.
LEMMAS = (
    "stationarity",
    "weak-duality",
    "farkas",
    "curvature",
    "zero-margins",
    "recession",
    "jensen",
    "reduction",
)


@dataclass(frozen=True)
class Findings:
    """Each number is exact or an Enclosure, and None where it does not apply."""

    status: str
    lemmas: frozenset[str]
    optimum: Number = None
    gap: Number = ZERO
    minimizer: list[Number] | None = None
    unique: bool | str | None = None
    best_error: Number = None
    worst_error: Number = None
