"""Sign certificates: nonnegative products of known facts, one of them positive, that sum to zero."""

from collections.abc import Iterator, Sequence
from itertools import combinations_with_replacement, islice
from math import prod
from typing import NamedTuple

import numpy as np
from scipy.optimize import linprog
from scipy.sparse import csc_array

from verifier.kernel.numbers import ONE, ZERO
from verifier.kernel.signs import Cell, Polynomial
from verifier.numeric.feasibility import solve_inequalities

from .smt import Decider, Fact

_MOST_PRODUCTS = 7000
_EXACT_PRODUCTS = 60  # up to here the exact solver goes on where floats saw no certificate


class _Product(NamedTuple):
    polynomial: Polynomial
    strict: bool


def absurd_terms(cell: Cell, decider: Decider) -> list[str] | None:
    """Terms for the rule `absurd`, in a cell that z3 found empty."""
    facts = list(cell.facts.values())
    for count in (1, 2):
        if terms := _search(cell, facts, count):
            return terms
    core = decider.core(cell)
    used = [max(fact[0].degrees()[k] for fact in core) > 0 for k in range(len(cell.names))]
    related = [
        f for f in facts if all(u or d == 0 for u, d in zip(used, f[0].degrees(), strict=True))
    ]
    simple = [f for f in related if f in core or f[0].total_degree() == 1]
    plans = [
        (core, 3),
        (simple, 3),
        (core, 4),
        (related, 3),
        (simple, 4),
        (core, 6),
        (simple, 5),
        (simple, 7),
    ]
    for some, count in plans:
        decider.remaining()
        if terms := _search(cell, some, count):
            return terms
    return None


def _search(cell: Cell, facts: Sequence[Fact], count: int) -> list[str] | None:
    products = list(islice(_products(cell, facts, count), _MOST_PRODUCTS))
    if not any(product.strict for product in products):
        return None
    support = _float_support(products) or (products if len(products) <= _EXACT_PRODUCTS else [])
    if not support:
        return None
    tables = [product.polynomial.to_dict() for product in support]
    monomials = sorted({monomial for table in tables for monomial in table})
    rows = [[table.get(monomial, ZERO) for monomial in monomials] for table in tables]
    bounds = [ONE if product.strict else ZERO for product in support]
    weights = solve_inequalities(rows, bounds, len(monomials)).multipliers
    return [factored(support[k].polynomial * weight) for k, weight in weights.items()] or None


def _products(cell: Cell, facts: Sequence[Fact], count: int) -> Iterator[_Product]:
    one = cell.ring.constant(1)
    variables = [x for k, x in enumerate(cell.ring.gens()) if any(f.degrees()[k] for f, _ in facts)]
    generators = [_generator(fact) for fact in facts if fact[1] != {0}]
    generators += [_Product(x * x, False) for x in variables if len(cell.known(x) - {0}) == 2]
    highest = max(f.total_degree() for f, _ in facts) + count
    for size in range(count + 1):
        for chosen in combinations_with_replacement(generators, size):
            if sum(g.polynomial.total_degree() for g in chosen) <= highest:
                yield _Product(
                    prod((g.polynomial for g in chosen), start=one), all(g.strict for g in chosen)
                )
        for zero in (f for f, signs in facts if signs == {0}):
            for monomial in combinations_with_replacement(variables, size):
                multiple = prod(monomial, start=zero)
                yield from (_Product(multiple, False), _Product(-multiple, False))


def _generator(fact: Fact) -> _Product:
    polynomial, signs = fact
    if signs == {-1, 1}:
        return _Product(polynomial * polynomial, True)
    return _Product(polynomial if 1 in signs else -polynomial, 0 not in signs)


def _float_support(products: list[_Product]) -> list[_Product]:
    places: dict[object, int] = {"strict": 0}
    entries = [(1.0, 0, k) for k, product in enumerate(products) if product.strict]
    for k, product in enumerate(products):
        size = max(map(abs, product.polynomial.coeffs()))
        for monomial, coefficient in product.polynomial.terms():
            entries.append((float(coefficient / size), places.setdefault(monomial, len(places)), k))
    data, rows, columns = zip(*entries, strict=True)
    matrix = csc_array((data, (rows, columns)), shape=(len(places), len(products)))
    costs = [len(product.polynomial) for product in products]
    right = np.eye(1, len(places))[0]
    result = linprog(costs, A_eq=matrix, b_eq=right, method="highs-ds", options={"time_limit": 5})
    return [products[k] for k in np.flatnonzero(result.x)] if result.success else []


def factored(polynomial: Polynomial) -> str:
    constant, factors = polynomial.factor()
    powers = [f"({factor})" + f"^{power}" * (power > 1) for factor, power in factors]
    return "*".join([str(constant), *powers])
