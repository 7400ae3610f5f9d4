"""The exceptions with which the kernel refuses a question or a proof."""


class InputError(ValueError):
    """The question itself is malformed or meaningless."""


class Undefined(InputError):
    """A formula has no value at this point."""


class TooLarge(InputError):
    """Something is past one of the limits on size."""


class Rejected(Exception):
    """A proof does not establish what it is offered for."""


class NoClosedForm(Rejected):
    """A number has no exact form on this cell."""


class OutOfTime(Exception):
    """The time limit has passed."""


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
