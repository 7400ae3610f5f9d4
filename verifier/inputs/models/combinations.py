"""One entry of a cvxpy expression: a sum of variables and functions, each with a coefficient."""

from collections.abc import Iterable
from typing import TypeAlias

import numpy as np
from flint import fmpq
from numpy.typing import NDArray

from verifier.kernel import ONE, ZERO, Expr, InputError

from ..formulas import Formula, as_tree
from ..trees import joined

Coefficient: TypeAlias = fmpq | Formula  # a formula holds parameters, or is irrational
Entries: TypeAlias = NDArray[np.object_]


class Combination:
    """`terms` has the constant under None."""

    __slots__ = ("terms",)

    def __init__(self, terms: dict[Expr | None, Coefficient]):
        self.terms = terms

    @staticmethod
    def of(scaled: Iterable[tuple[Coefficient, "Combination"]]) -> "Combination":
        terms: dict[Expr | None, Coefficient] = {}
        may_have_zeros = False
        for weight, combination in scaled:
            own = combination.terms
            if weight is not ONE:
                own = {key: _times(weight, x) for key, x in own.items()}
                may_have_zeros = may_have_zeros or (isinstance(weight, fmpq) and not weight)
            if not terms.keys().isdisjoint(own):
                own = {key: _plus(terms[key], x) if key in terms else x for key, x in own.items()}
                may_have_zeros = True
            terms.update(own)
        if may_have_zeros:
            terms = {key: x for key, x in terms.items() if isinstance(x, Formula) or x}
        return Combination(terms)

    @property
    def constant(self) -> Coefficient | None:
        """Its value, if it holds no variable."""
        is_constant = len(self.terms) == (None in self.terms)
        return self.terms.get(None, ZERO) if is_constant else None

    def __add__(self, other: "Combination") -> "Combination":
        return summed([self, other])

    def __neg__(self) -> "Combination":
        return Combination({key: -x for key, x in self.terms.items()})

    def __sub__(self, other: "Combination") -> "Combination":
        return summed([self, -other])

    def __mul__(self, other: "Combination") -> "Combination":
        return Combination.of([factors(self, other)])


def constant(x: Coefficient) -> Combination:
    return Combination({None: x} if isinstance(x, Formula) or x else {})


def summed(parts: Iterable[Combination]) -> Combination:
    return Combination.of((ONE, part) for part in parts)


def factors(left: Combination, right: Combination) -> tuple[Coefficient, Combination]:
    for weight, other in (left.constant, right), (right.constant, left):
        if weight is not None:
            return weight, other
    raise InputError("the model is not shown convex: it multiplies variables by variables")


def array_of(entries: Iterable[Combination], shape: tuple[int, ...]) -> Entries:
    return np.fromiter(entries, dtype=object).reshape(shape)


def flat(entries: Entries) -> list[Combination]:
    return entries.ravel().tolist()


def _times(a: Coefficient, b: Coefficient) -> Coefficient:
    if isinstance(a, fmpq) and isinstance(b, fmpq):
        return a if b is ONE else a * b
    number, other = (a, b) if isinstance(a, fmpq) else (b, a)
    if isinstance(number, fmpq) and number in (ONE, -ONE):
        return other if number > 0 else -other
    return Formula(joined(as_tree(number), "*", as_tree(other)))


def _plus(a: Coefficient, b: Coefficient) -> Coefficient:
    if isinstance(a, fmpq) and isinstance(b, fmpq):
        return a + b
    return Formula(joined(as_tree(a), "+", as_tree(b)))
