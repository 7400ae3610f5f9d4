"""How a search reports its progress, and how it gives up."""

import signal
from collections.abc import Callable
from typing import NamedTuple, TypeAlias

from verifier.kernel import OutsideDomain, TooLarge

Progress: TypeAlias = Callable[[str], None]


def silent(stage: str) -> None:
    """The default for `progress`."""


class Attempt(NamedTuple):
    """One strategy that was tried on a program. `outcome` is "certified", or else why not."""

    strategy: str
    outcome: str


class OutOfBudget(Exception):
    """The search stopped before it had an answer."""


def in_users_terms(failure: Exception) -> str:
    """Why an attempt failed. The kernel's own words are about rows that no user has seen."""
    if isinstance(failure, OutOfBudget | TooLarge | OutsideDomain):
        return str(failure)
    return "no candidate solution passed the exact check"


def pass_on_interrupt() -> None:
    """Some solvers catch Ctrl-C and merely return. This hands it to the program's own handler."""
    signal.raise_signal(signal.SIGINT)
