"""Formulas that the kernel has put together, without their factors of 1 and terms of 0."""

from contextlib import suppress

from verifier.inputs.algebra import from_sympy, to_sympy
from verifier.kernel import All, Comparison, Expr, InputError


def plainer(formula: Expr) -> Expr:
    with suppress(InputError):
        return from_sympy(to_sympy(formula))
    return formula


def plainer_comparison(part: Comparison) -> Comparison:
    return Comparison(plainer(part.left), part.relation, plainer(part.right))


def plainer_claim(claim: All) -> All:
    return All(
        tuple(plainer_comparison(x) if isinstance(x, Comparison) else x for x in claim.parts)
    )
