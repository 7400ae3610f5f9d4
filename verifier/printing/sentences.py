"""A sentence is words with formulas between them, which each kind of output sets in its own way."""

from collections.abc import Iterable, Sequence
from dataclasses import fields
from itertools import chain
from typing import TYPE_CHECKING, TypeAlias, TypeVar

from verifier.kernel import All, Expr, Table, parse

if TYPE_CHECKING:
    from _typeshed import DataclassInstance

Fragment: TypeAlias = str | Expr | All | Table
Sentence: TypeAlias = Sequence[Fragment]
Part = TypeVar("Part")


def all_fields(subject: "DataclassInstance", **phrases: Sequence[Part]) -> list[Part]:
    """The phrases in turn, provided that each field of the subject has one."""
    unshown = {entry.name for entry in fields(subject)} - set(phrases)
    if unshown:
        raise TypeError(f"no words are given for {', '.join(sorted(unshown))}")
    return list(chain(*phrases.values()))


def listed(items: Iterable[str | Expr]) -> Sentence:
    trees = (parse(x) if isinstance(x, str) else x for x in items)
    fragments: list[Fragment] = []
    for tree in trees:
        fragments += [", ", tree]
    return fragments[1:]


def clause(words: str, proposition: All) -> Sentence:
    return [words, proposition] if proposition.parts else []
