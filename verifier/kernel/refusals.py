"""The ways in which the kernel says no."""

from typing import Any


class InputError(ValueError):
    """The question itself is malformed or meaningless."""


class Undefined(InputError):
    """A formula has no value at this point."""


class Rejected(Exception):
    """A proof does not establish what it is offered for."""


class Unsettled(Rejected):
    """What is known does not settle whether `number` has one of `signs`."""

    def __init__(self, message: str, number: Any = None, signs: frozenset[int] = frozenset()):
        super().__init__(message)
        self.number = number
        self.signs = signs


def require(condition: bool, failure: str, culprit: object = None) -> None:
    """The culprit is quoted at the message's {}, and only on failure, since it may be huge."""
    if not condition:
        raise Rejected(failure if culprit is None else failure.replace("{}", excerpt(culprit)))


def expect(condition: bool, mistake: str, culprit: object = None) -> None:
    if not condition:
        raise InputError(mistake if culprit is None else mistake.replace("{}", excerpt(culprit)))


def excerpt(text: object) -> str:
    """Someone's text for a message: quoted, short and free of control characters."""
    whole = str(text)
    return repr(whole if len(whole) <= 60 else whole[:57] + "...")
