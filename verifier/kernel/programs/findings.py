"""What a checked proof establishes about one program."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias

from verifier.kernel.answers import Status
from verifier.kernel.arithmetic.numbers import ZERO, Number, Vector

Uniqueness: TypeAlias = bool | Literal["unknown"]


@dataclass(frozen=True)
class Findings:
    """Each number is exact or an Enclosure, and None where it does not apply.

    The status `finite` says that the optimum is, and leaves open whether a minimizer exists.
    `gap` bounds how far the proof's own point is above the optimum. Where no minimizer exists,
    `limit` has the coordinates that converge along every minimizing sequence, and None for others.
    """

    status: Status
    lemmas: frozenset[str]
    optimum: Number | None = None
    gap: Number | None = ZERO
    minimizer: Vector | None = None
    unique: Uniqueness | None = None
    best_error: Number | None = None
    worst_error: Number | None = None
    limit: Sequence[Number | None] = ()
    encloses_all: bool = False  # whether `minimizer` holds every one, even if there are many
