"""Joining cells that have the same answer, and stating each region in few inequalities."""

from collections.abc import Sequence
from itertools import combinations

import sympy

from verifier.inputs.algebra import from_sympy, to_sympy
from verifier.inputs.trees import tree_of
from verifier.kernel import ANY_SIGN, Comparison

from ..cells.smt import RELATION_OF, Decider, Fact, negated

_FLIPPED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "==": "==", "!=": "!="}


class Merger:
    """Works within `domain`, facts that hold wherever the hypotheses do."""

    def __init__(self, decider: Decider, names: Sequence[str], domain: list[list[Fact]]):
        self.decider, self.names, self.domain = decider, names, domain

    def merged(self, cells: list[list[Fact]]) -> list[list[Fact]]:
        cells = list(map(self.reduced, cells))
        if len(cells) > 2 and (whole := self._union(cells)) is not None:
            return [self.reduced(whole)]
        for a, b in combinations(cells, 2):
            if (pair := self._union([a, b])) is not None:
                return self.merged([pair, *(c for c in cells if c is not a and c is not b)])
        return cells

    def reduced(self, facts: list[Fact]) -> list[Fact]:
        for fact in sorted(facts, key=lambda f: (f[1] == {0}, -len(f[0]), -f[0].total_degree())):
            fewer = [other for other in facts if other is not fact]
            facts = fewer if self._implies(fewer, fact) else facts
        return facts

    def _is_possible(self, facts: list[Fact]) -> bool:
        return any(self.decider.point(self.names, part + facts) for part in self.domain)

    def _implies(self, facts: list[Fact], fact: Fact) -> bool:
        return not self._is_possible([*facts, negated(fact)])

    def _union(self, cells: list[list[Fact]]) -> list[Fact] | None:
        """The facts that all the cells share, if those describe nothing else."""
        envelope = []
        for polynomial in {str(p): p for cell in cells for p, _ in cell}.values():
            signs = frozenset(
                sign
                for sign in ANY_SIGN
                if any(
                    self._is_possible([*cell, (polynomial, frozenset({sign}))]) for cell in cells
                )
            )
            if signs != ANY_SIGN:
                envelope.append((polynomial, signs))
        return envelope if self._is_covered(envelope, cells) else None

    def _is_covered(self, facts: list[Fact], cells: list[list[Fact]]) -> bool:
        if not self._is_possible(facts):
            return True
        return bool(cells) and all(
            self._is_covered([*facts, *cells[0][:k], negated(fact)], cells[1:])
            for k, fact in enumerate(cells[0])
        )


def readable(fact: Fact) -> Comparison:
    """With the positive terms on one side and the negative on the other, each side factored."""
    terms = sympy.Add.make_args(sympy.expand(to_sympy(tree_of(fact[0]))))
    left = sympy.Add(*(term for term in terms if not term.could_extract_minus_sign()))
    right, relation = left - sympy.Add(*terms), RELATION_OF[fact[1]]
    if relation[0] == ">" and not right.is_number:
        left, right, relation = right, left, _FLIPPED[relation]
    if right.is_number:
        scale, left = left.as_content_primitive()
        right /= scale
    return Comparison(from_sympy(sympy.factor(left)), relation, from_sympy(sympy.factor(right)))
