"""A complex cvxpy problem, and expressions in its variables, in real and imaginary parts."""

import cvxpy as cp
import numpy as np
from cvxpy.reductions import Complex2Real

from verifier.kernel import expect


class RealParts(Complex2Real):
    """cvxpy's reduction. It keeps its tables, so that later expressions get the same variables."""

    def __init__(self) -> None:
        super().__init__()
        self.imaginary: dict[int, int] = {}  # an id for each complex variable and constraint
        self.leaves: dict[object, object] = {}

    def canonicalize_tree(
        self, expr: object, real2imag: dict[int, int], leaf_map: dict[object, object]
    ) -> tuple[cp.Expression | None, cp.Expression | None]:
        self.imaginary, self.leaves = real2imag, leaf_map
        real, imaginary = super().canonicalize_tree(expr, real2imag, leaf_map)
        return real, imaginary

    def __call__(self, expression: cp.Expression) -> cp.Expression:
        is_known = all(x.is_real() or x.id in self.imaginary for x in expression.variables())
        expect(is_known, "{} has a variable that this problem lacks", expression)
        real = self.canonicalize_tree(expression, self.imaginary, self.leaves)[0]
        return cp.Constant(np.zeros(expression.shape)) if real is None else real


def in_real_numbers(problem: cp.Problem) -> tuple[cp.Problem, RealParts | None]:
    reduction = RealParts()
    return (
        (reduction.apply(problem)[0], reduction) if reduction.accepts(problem) else (problem, None)
    )


def real_expression(expression: cp.Expression, parts: RealParts | None) -> cp.Expression:
    """The same, in the parts of that problem's variables."""
    expect(expression.is_real(), "this is complex, so ask for cp.real and cp.imag of it")
    leaves = (*expression.variables(), *expression.constants(), *expression.parameters())
    if not any(x.is_complex() for x in leaves):
        return expression
    if parts is None:
        (parts := RealParts()).apply(cp.Problem(cp.Minimize(0)))  # this sets up its tables
    return parts(expression)
