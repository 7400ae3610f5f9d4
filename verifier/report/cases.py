"""The cases of a proof over a range, each with what its own cell shows.

Nothing here is typeset, so that a test can evaluate each formula at points of its case.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from math import ceil, floor
from typing import NamedTuple

import sympy

from verifier.inputs.algebra import from_sympy, to_sympy
from verifier.inputs.trees import all_of, tree_of
from verifier.kernel import (
    ANY_SIGN,
    RELATIONS,
    All,
    AnyOf,
    Cases,
    Cell,
    Comparison,
    Enclosure,
    Expr,
    FormalStatement,
    Holds,
    InputError,
    Number,
    Polynomial,
    RangeProof,
    RationalFunction,
    Rejected,
    Root,
    Values,
    check_solution,
    evaluate,
    holds,
    parse,
    plain,
    proof_at,
    signs_of,
    split_cell,
    subjects,
    truth_at,
    with_root,
)
from verifier.printing.numbers import as_fraction, decimal
from verifier.search.ranges.merging import readable
from verifier.search.ranges.smt import RELATION_OF, comparison_of

_LONGEST_NUMBER = 40  # characters; a longer end of an enclosure is rounded


class Derivation(NamedTuple):
    """Why one comparison of the claim holds: its left side less its right is `relation` `value`.

    `relation` is == where the difference is known exactly. `sign` is how `value` compares with 0.
    """

    claimed: Comparison
    relation: str
    value: Expr
    sign: str


class Case(NamedTuple):
    """The hypotheses and `conditions` put a point in `cell`, and so give `signs`.

    `signs` are those of the factors in the derivations.
    """

    cell: Cell
    leaf: Holds
    conditions: All
    signs: All
    derivations: Sequence[Derivation]


def cases_of(statement: FormalStatement, proof: RangeProof) -> list[Case]:
    """The general cases come first, and then those that equations confine."""
    found = []
    for cell, leaf, tests in cells_of(statement, proof):
        conditions, factors = _joined(tests, cell), dict[str, Polynomial]()
        derivations = list(_derivations(statement, proof, cell, leaf, factors))
        stated = {part.text for part in conditions.parts}
        signs = (
            _fact(f, cell.known(f), cell) for f in factors.values() if cell.known(f) != ANY_SIGN
        )
        further = all_of(*(sign for sign in signs if sign.text not in stated))
        found.append(Case(cell, leaf, conditions, further, derivations))
    return sorted(found, key=lambda case: sum(s == {0} for _, s in case.cell.facts.values()))


def cells_of(
    statement: FormalStatement, proof: RangeProof
) -> Iterator[tuple[Cell, Holds, tuple[Comparison, ...]]]:
    """Each cell on which the claim is checked, with the splits that tell it from the others."""
    return _cells(proof.cases, proof.space.cell(statement, {}), ())


def _cells(
    cases: Cases, cell: Cell, conditions: tuple[Comparison, ...]
) -> Iterator[tuple[Cell, Holds, tuple[Comparison, ...]]]:
    """A split is no condition if its other side is empty, or outside the hypotheses."""
    for step in cases.splits:
        if isinstance(step, Root):
            cell = with_root(cell, step.radicand)
            continue
        test, otherwise = step
        cell, rest = split_cell(cell, test)
        opposite = test._replace(relation=RELATION_OF[ANY_SIGN - RELATIONS[test.relation]])
        if others := list(_cells(otherwise, rest, (*conditions, opposite))):
            yield from others
            conditions += (test,)
    if isinstance(cases.leaf, Holds):
        yield cell, cases.leaf, conditions


def _joined(tests: Sequence[Comparison], cell: Cell) -> All:
    """Conditions on one polynomial become one, as x >= 0 and x <= 0 become x == 0."""
    known: dict[str, tuple[Polynomial, frozenset[int]]] = {}
    for left, relation, right in tests:
        difference = evaluate(left, cell.parameters()) - evaluate(right, cell.parameters())
        assert isinstance(difference, RationalFunction)
        before = known.get(str(difference), (None, ANY_SIGN))[1]
        known[str(difference)] = difference.numerator, before & RELATIONS[relation]
    return all_of(*(_fact(polynomial, signs, cell) for polynomial, signs in known.values()))


def _fact(polynomial: Polynomial, signs: frozenset[int], cell: Cell) -> Comparison:
    has_root = any(polynomial.degrees()[place] for place in cell.roots)
    return comparison_of((polynomial, signs), cell) if has_root else readable((polynomial, signs))


def _derivations(
    statement: FormalStatement,
    proof: RangeProof,
    cell: Cell,
    leaf: Holds,
    factors: dict[str, Polynomial],
) -> Iterator[Derivation]:
    """Adds the factors whose signs they use."""
    if leaf.box is not None:
        return
    known = _known(statement, proof, cell, leaf)
    if proof.space.minimizers and not _holds(statement.claim, known):
        return  # the unknown point may be no minimizer, and a part of the claim would not show that
    for claimed in _true_comparisons(statement.claim, known):
        difference = evaluate(claimed.left, known) - evaluate(claimed.right, known)
        relation = "=="
        if isinstance(difference, Enclosure):
            is_above = -1 not in signs_of(difference)
            relation, difference = (
                (">=", difference.lower) if is_above else ("<=", difference.upper)
            )
        if isinstance(difference, Enclosure) or signs_of(difference) == ANY_SIGN:
            continue
        if isinstance(difference, RationalFunction):
            for polynomial in difference.numerator, difference.denominator:
                factors |= {str(f): f for f, _ in polynomial.factor()[1]}
        relation, value = _shortened(relation, difference)
        yield Derivation(claimed, relation, value, RELATION_OF[signs_of(difference)])


def _known(statement: FormalStatement, proof: RangeProof, cell: Cell, leaf: Holds) -> Values:
    """The values of the results. A minimizer's entries are there only if they stand for all."""
    values = cell.parameters()
    unknowns = proof.space.points(values)
    known = dict(truth_at(statement, values, leaf.proof, unknowns=unknowns).known)
    values |= statement.settings
    programs = subjects(statement, values).programs
    for prefix, solution in proof_at(leaf.proof, values).by_prefix.items():
        names = [prefix + name for name in statement.posed[prefix].coordinates]
        if statement.claim.names().isdisjoint(names):
            continue
        found = check_solution(programs[prefix], solution).findings
        if found.minimizer and found.unique is not True and not found.encloses_all:
            known = {name: x for name, x in known.items() if name not in names}
            known |= zip(names, unknowns.get(prefix, ()), strict=False)
    return known


def _true_comparisons(claim: All | AnyOf | Comparison, known: Values) -> Iterator[Comparison]:
    """Those that make the claim true. One on an infinite or a missing result has no difference."""
    if isinstance(claim, All):
        for part in claim.parts:
            yield from _true_comparisons(part, known)
    elif isinstance(claim, AnyOf):
        true = next((option for option in claim.parts if _holds(option, known)), All())
        yield from _true_comparisons(true, known)
    elif _holds(All((claim,)), known):
        yield claim


def _holds(claim: All, known: Values) -> bool:
    with suppress(InputError, Rejected):
        return holds(claim, known)
    return False


def _shortened(relation: str, x: Number) -> tuple[str, Expr]:
    """Factored. A long rational is rounded towards 0, which keeps its sign and gives a bound."""
    tree = tree_of(x)
    number = plain(tree.text)
    if number is None:
        return relation, from_sympy(sympy.factor(to_sympy(tree)))
    if len(tree.text) <= _LONGEST_NUMBER:
        return relation, tree
    rounded = decimal(as_fraction(number), 6, floor if number > 0 else ceil)
    return ">=" if number > 0 else "<=", parse(rounded)
