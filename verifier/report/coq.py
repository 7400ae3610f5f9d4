"""What the report says of Coq. It says nothing unless Coq ran."""

from collections import Counter
from collections.abc import Sequence
from textwrap import dedent
from typing import NamedTuple

from verifier.coq.sources import library
from verifier.papers.summary import Entry
from verifier.printing import latex


class CoqSummary(NamedTuple):
    """`certificates` are counted by Coq's word on them. The texts are LaTeX."""

    version: str
    certificates: Counter[str]
    definitions: str
    by_hand: list[tuple[Entry, str]]
    left: list[Entry]


def coq_summary(entries: Sequence[Entry]) -> CoqSummary | None:
    if not (marks := [entry.outcome.coq for entry in entries if entry.outcome.coq]):
        return None
    return CoqSummary(
        marks[0].version,
        Counter(status for mark in marks for status in mark.parts),
        _listing(library()["Definitions"]),
        [(e, _listing(e.claim.coq[0])) for e in entries if e.claim.coq and e.is_in_coq],
        [entry for entry in entries if not entry.is_in_coq],
    )


def _listing(code: str) -> str:
    """Each character is set alone, so that none forms a ligature and none is a command."""
    lines = ("".join(map(_character, line)) for line in dedent(code).strip().splitlines())
    return "\n".join(rf"\mbox{{{line}}}\par" if line else r"\smallskip" for line in lines)


def _character(c: str) -> str:
    if c in " '":
        return "~" if c == " " else r"\textquotesingle{}"
    return latex.escaped(c) + ("{}" if c in "-<>,`!?" else "")
