"""Expressions and propositions. Each keeps the text that it was typed or will be saved as."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

from flint import fmpq

from verifier.kernel.arithmetic.numbers import ZERO


@dataclass(frozen=True, eq=False, slots=True)
class Expr:
    """`op` is number, name, sum, product, negative, inverse, power, or a function's name.

    `value` is a number's value or a power's exponent. `token` is a name or a numeral, bare.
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


class All(NamedTuple):
    """Every one of the parts holds."""

    parts: tuple[Comparison, ...] = ()
    text: str = ""

    def names(self) -> set[str]:
        return {name for part in self.parts for name in part.names()}

    def walk(self) -> Iterator[Expr]:
        return (node for a, _, b in self.parts for node in chain(a.walk(), b.walk()))
