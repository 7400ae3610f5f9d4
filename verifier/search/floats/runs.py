"""The record of one float solver's run."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from flint import fmpq

from verifier.kernel import Json

NOT_INSTALLED, NOT_APPLICABLE = "not installed", "not applicable"
ABSENT = (NOT_INSTALLED, NOT_APPLICABLE)  # the statuses of a solver that did not run


@dataclass(frozen=True)
class SolverRun:
    """What a float solver itself returned. Nothing here is certified.

    `gap` is its own primal objective minus its dual one. `error` is the exact error of its `point`.
    """

    solver: str
    status: str
    value: float | None = None
    gap: float | None = None
    error: str | None = None
    point: Sequence[fmpq] | None = field(default=None, repr=False)

    def to_json(self) -> Json:
        return {key: getattr(self, key) for key in ("solver", "status", "value", "gap", "error")}
