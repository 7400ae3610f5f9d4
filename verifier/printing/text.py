"""Users' text and lists of words, for a terminal or a page."""

from collections.abc import Sequence


def inert(text: object) -> str:
    """Text in which no character can move the cursor or restyle a terminal."""
    return "".join(c if c.isprintable() or c == "\n" else ascii(c)[1:-1] for c in str(text))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' if count != 1 else ''}"


def in_prose(items: Sequence[str]) -> str:
    """As in "a, b and c"."""
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))
