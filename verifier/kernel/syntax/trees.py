"""Expressions and propositions. Each keeps the text that it was typed or will be saved as."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

from flint import fmpq

from verifier.kernel.arithmetic.numbers import ZERO

from ..refusals import expect


@dataclass(frozen=True, eq=False, slots=True)
class Expr:
    """`op` is number, name, sum, product, negative, inverse, power, or a function's name.

    `value` is a number's value or a power's exponent. `token` is a name or a numeral, bare.
    A call of risk or error has the name that it was called by, such as H.risk.
    """

    op: str
    args: tuple["Expr", ...]
    text: str
    value: fmpq = ZERO
    token: str = ""

    def walk(self) -> Iterator["Expr"]:
        yield self
        for arg in self.args:
            yield from arg.walk()

    def names(self) -> set[str]:
        found, pending = set(), [self]
        while pending:
            if (node := pending.pop()).op == "name":
                found.add(node.token)
            pending += node.args
        return found

    def is_affine_in(self, variables: Collection[str]) -> bool:
        varying = [arg for arg in self.args if not arg.names().isdisjoint(variables)]
        linear = self.op in ("sum", "negative") or (self.op == "product" and len(varying) == 1)
        return all(linear and arg.is_affine_in(variables) for arg in varying)


class Comparison(NamedTuple):
    left: Expr
    relation: str
    right: Expr

    @property
    def text(self) -> str:
        return f"{self.left.text} {self.relation} {self.right.text}"

    def names(self) -> set[str]:
        return self.left.names() | self.right.names()

    def walk(self) -> Iterator[Expr]:
        return chain(self.left.walk(), self.right.walk())


class All(NamedTuple):
    """Every one of the parts holds."""

    parts: tuple["Comparison | AnyOf", ...] = ()
    text: str = ""

    def names(self) -> set[str]:
        return {name for part in self.parts for name in part.names()}

    def walk(self) -> Iterator[Expr]:
        return chain(*(part.walk() for part in self.parts))

    @property
    def comparisons(self) -> list[Comparison]:
        """Its parts, in a place that allows no "or"."""
        plain = [part for part in self.parts if isinstance(part, Comparison)]
        expect(len(plain) == len(self.parts), "'or' cannot stand in {}", self.text)
        return plain


class AnyOf(NamedTuple):
    """At least one of the parts holds."""

    parts: tuple[All, ...]
    text: str

    def names(self) -> set[str]:
        return {name for part in self.parts for name in part.names()}

    def walk(self) -> Iterator[Expr]:
        return chain(*(part.walk() for part in self.parts))
