"""Sign certificates: nonnegative products of known facts, one positive, that sum to zero."""

from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import combinations_with_replacement, islice
from math import prod
from typing import NamedTuple

import numpy as np
from scipy.optimize import linprog
from scipy.sparse import csc_array

from verifier.inputs.trees import joined, raised, tree_of
from verifier.kernel import ONE, ZERO, Cell, Expr, Polynomial, parse, rational, time_left, timed
from verifier.search.exact.feasibility import solve_inequalities

from .smt import Decider, Fact, negated, root_equations

_MOST_PRODUCTS = 7000
_EXACT_PRODUCTS = 60  # up to here the exact solver goes on where floats saw no certificate


class _Product(NamedTuple):
    polynomial: Polynomial
    strict: bool


def sign_certificate(
    cell: Cell, decider: Decider, squares: Sequence[Polynomial] = ()
) -> list[Expr] | None:
    """Terms for the rule `absurd`, in a cell that z3 found empty."""
    for family in _families(cell, decider):
        products = [
            *islice(timed(family), _MOST_PRODUCTS),
            *(_Product(x * x, False) for x in squares),
        ]
        if any(product.strict for product in products):
            terms = _exact_terms(cell, _float_support(cell, products))
            terms = terms or _exact_terms(
                cell, products if len(products) <= _EXACT_PRODUCTS else []
            )
            if terms:
                return terms
        time_left()
    return None


def _families(cell: Cell, decider: Decider) -> Iterator[Iterator[_Product]]:
    """Ever larger sets of products: a few of any facts, or many of the short ones."""
    facts = list(cell.facts.values())
    yield from (_products(cell, facts, count) for count in (1, 2))
    core = decider.core(cell)
    involved = [*core, *root_equations(cell)]
    unused = [k for k in range(len(cell.names)) if not any(f.degrees()[k] for f, _ in involved)]
    related = [fact for fact in facts if not any(fact[0].degrees()[k] for k in unused)]
    simple = [fact for fact in related if fact in core or fact[0].total_degree() == 1]
    yield from (_products(cell, some, count) for some, count in ((core, 2), (core, 3), (simple, 3)))
    target = max(core, key=lambda fact: len(fact[0]))
    short = [
        fact for fact in related if fact is not target and len(fact[0]) <= 3 and fact[1] != {0}
    ]
    for fact in list(short):
        others = [other for other in short if other is not fact]
        short = short if decider.point(cell.names, [*others, negated(fact)]) else others
    yield from (_bounding_products(target, short, extra) for extra in (0, 2))
    yield from (
        _products(cell, some, n) for some, n in ((core, 4), (related, 3), (simple, 4), (core, 6))
    )


def _bounding_products(target: Fact, bounds: list[Fact], extra: int) -> Iterator[_Product]:
    """Products of the bounds, with and without the target, up to its degree plus `extra`."""
    start = _generator(target)
    generators = list(map(_generator, bounds))
    highest = start.polynomial.total_degree() + extra

    def multiples(product: _Product, first: int) -> Iterator[_Product]:
        yield product
        for k, (polynomial, strict) in list(enumerate(generators))[first:]:
            if product.polynomial.total_degree() + polynomial.total_degree() <= highest:
                yield from multiples(
                    _Product(product.polynomial * polynomial, product.strict and strict), k
                )

    if target[1] != {0}:
        yield from multiples(start, 0)
        yield from multiples(_Product(start.polynomial**0, True), 0)


def _exact_terms(cell: Cell, products: list[_Product]) -> list[Expr]:
    tables = [cell.reduced(product.polynomial).to_dict() for product in products]
    monomials = sorted({monomial for table in tables for monomial in table})
    rows = [[table.get(monomial, ZERO) for monomial in monomials] for table in tables]
    bounds = [ONE if product.strict else ZERO for product in products]
    weights = solve_inequalities(rows, bounds, len(monomials)).multipliers
    return [
        _factored(cell, products[k].polynomial * rational(weight)) for k, weight in weights.items()
    ]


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


def _float_support(cell: Cell, products: list[_Product]) -> list[_Product]:
    places: dict[object, int] = {"strict": 0}
    entries = [(1.0, 0, k) for k, product in enumerate(products) if product.strict]
    for k, product in enumerate(products):
        polynomial = cell.reduced(product.polynomial)
        size = max(map(abs, polynomial.coeffs()), default=ONE)
        for monomial, coefficient in polynomial.terms():
            entries.append((float(coefficient / size), places.setdefault(monomial, len(places)), k))
    data, rows, columns = zip(*entries, strict=True)
    matrix = csc_array((data, (rows, columns)), shape=(len(places), len(products)))
    costs = [len(product.polynomial) for product in products]
    right = np.eye(1, len(places))[0]
    result = linprog(
        costs,
        A_eq=matrix,
        b_eq=right,
        method="highs-ds",
        options={"time_limit": min(5, time_left())},
    )
    return [products[k] for k in np.flatnonzero(result.x)] if result.success else []


def _factored(cell: Cell, polynomial: Polynomial) -> Expr:
    constant, factors = polynomial.factor()
    powers = [raised(parse(cell.text(f)), k) if k > 1 else parse(cell.text(f)) for f, k in factors]
    return reduce(lambda left, right: joined(left, "*", right), powers, tree_of(constant))
