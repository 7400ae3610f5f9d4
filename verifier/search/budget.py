"""How a search reports its progress, and how it gives up."""

import math
import signal
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import NamedTuple, TypeAlias, TypeVar

from verifier.kernel import OutOfTime, OutsideDomain, TooLarge, time_left

T = TypeVar("T")
_GRACE = 0.5  # seconds in which a solver may stop by itself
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


def by_the_deadline(job: Callable[[], T]) -> T:
    """For compiled code that never looks at the clock. Past the deadline, it is left to run out."""
    if math.isinf(seconds := time_left()):
        return job()
    outcome: Future[T] = Future()

    def work() -> None:
        try:
            outcome.set_result(job())
        except Exception as error:
            outcome.set_exception(error)

    threading.Thread(target=work, daemon=True).start()
    try:
        return outcome.result(min(seconds + _GRACE, threading.TIMEOUT_MAX))
    except TimeoutError:
        raise OutOfTime from None


def pass_on_interrupt() -> None:
    """Some solvers catch Ctrl-C and merely return. This hands it to the program's own handler."""
    signal.raise_signal(signal.SIGINT)
