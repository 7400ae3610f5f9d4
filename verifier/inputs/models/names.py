"""The formulas of a model, and the names in them."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

from verifier.kernel import NAME, ZERO, Expr, within

from ..formulas import Formula
from ..trees import bracketed, joined, negative, tree_of
from .combinations import Coefficient, Combination

_LONGEST_FUNCTION = 120  # characters; a longer one gets a name, and is written once
_LONGEST_SUM = 2_000


class Namer:
    def __init__(self, wanted: Iterable[str]):
        """`wanted` are the user's own names, of arrays and of their entries.

        No made-up name takes one. One that is wanted twice goes to neither, so no claim can use it.
        """
        self.wanted = Counter(wanted)
        self.taken = {"optimum", *(name for name, count in self.wanted.items() if count > 1)}
        self.definitions: dict[str, Expr] = {}
        self.functions: dict[str, Expr] = {}
        self.shared_nodes: set[Expr] = set()
        self.counts, self.size = Counter[str](), 0

    def claim(self, stem: str, shape: tuple[int, ...]) -> list[str] | None:
        """The names of its entries, in numpy's order, if they are free."""
        names = entry_names(stem, shape)
        if not NAME.fullmatch(stem) or not self.taken.isdisjoint([stem, *names]):
            return None
        self.taken.update(names)
        return names

    def made_up(self, letter: str, shape: tuple[int, ...] = ()) -> list[str]:
        while True:
            self.counts[letter] += 1
            stem = f"{letter}{self.counts[letter]}"
            is_free = self.wanted.keys().isdisjoint([stem, *entry_names(stem, shape)])
            if is_free and (names := self.claim(stem, shape)) is not None:
                return names

    def shared(self, tree: Expr) -> Expr:
        """One node for equal functions, so that they add up as one term."""
        if tree.text not in self.functions:
            is_long = len(tree.text) > _LONGEST_FUNCTION
            self.functions[tree.text] = self._defined(tree) if is_long else tree
            self.shared_nodes.add(self.functions[tree.text])
        return self.functions[tree.text]

    def count(self, terms: int) -> None:
        self.size += terms
        within("terms of a program", self.size)

    def tree(self, combination: Combination) -> Expr:
        self.count(len(combination.terms))
        terms = [_term(key, x) for key, x in combination.terms.items()]
        while len(terms) > _LONGEST_SUM:
            runs = (terms[k : k + _LONGEST_SUM] for k in range(0, len(terms), _LONGEST_SUM))
            terms = [(1, self._defined(_sum(run))) for run in runs]
        return _sum(terms)

    def named(self, tree: Expr) -> Expr:
        """A name that stands for the formula, unless it is a number or a name already."""
        return self._defined(tree) if tree.args else tree

    def _defined(self, tree: Expr) -> Expr:
        (name,) = self.made_up("e")
        self.definitions[name] = tree
        return name_node(name)


def entry_names(stem: str, shape: tuple[int, ...]) -> list[str]:
    names = [stem]
    for length in shape:
        suffixes = [f"_{k}" for k in range(length)]
        names = [name + suffix for name in names for suffix in suffixes]
    return names


def name_node(name: str) -> Expr:
    return Expr("name", (), name, token=name)


def _term(key: Expr | None, x: Coefficient) -> tuple[int, Expr]:
    """A sign, and a product or one factor."""
    if isinstance(x, Formula):
        sign, tree = (-1, x.tree.args[0]) if x.tree.op == "negative" else (1, x.tree)
        tree = tree if key is None else joined(tree, "*", key)
        return sign, replace(tree, text=bracketed(tree)) if tree.op == "sum" else tree
    sign, size = (1, x) if x > 0 else (-1, -x)
    number = Expr("number", (), str(size), size)
    if key is None or size == 1:
        return sign, key or number
    return sign, Expr("product", (number, key), f"{number.text}*{key.text}")


def _sum(terms: Sequence[tuple[int, Expr]]) -> Expr:
    """In one pass, since a sum may have thousands of terms."""
    if len(terms) < 2:
        sign, term = terms[0] if terms else (1, tree_of(ZERO))
        return term if sign > 0 else negative(term)
    nodes = [x if sign > 0 else Expr("negative", (x,), f"- {x.text}") for sign, x in terms]
    text = " ".join(
        x.text if sign < 0 else f"+ {x.text}" for (sign, _), x in zip(terms, nodes, strict=True)
    )
    return Expr("sum", tuple(nodes), text[2:] if text[0] == "+" else f"-{text[2:]}")
