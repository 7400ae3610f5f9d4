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
    Branching,
    Cases,
    Cell,
    Comparison,
    Derived,
    Enclosure,
    Expr,
    FirstOrder,
    FormalStatement,
    Holds,
    Infimum,
    InputError,
    Model,
    Number,
    Polynomial,
    RangeProof,
    RationalFunction,
    Rejected,
    Space,
    Values,
    after_step,
    along,
    cell_for,
    check_first_order,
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
)
from verifier.printing.numbers import as_fraction, decimal
from verifier.search.cells.smt import RELATION_OF, comparison_of
from verifier.search.ranges.merging import readable

_LONGEST_NUMBER = 40  # characters; a longer end of an enclosure is rounded


class Derivation(NamedTuple):
    """Why one comparison of the claim holds: its left side less its right is `relation` `value`.

    `relation` is == where the difference is known exactly. `sign` is how `value` compares with 0.
    """

    claimed: Comparison
    relation: str
    value: Expr
    sign: str


class Argued(NamedTuple):
    """A sign by the mean value theorem, with the cell on which it was shown."""

    step: Derived
    cell: Cell


class Obligation(NamedTuple):
    statement: FormalStatement
    cases: Sequence["Case"]


class Case(NamedTuple):
    """The hypotheses, `conditions` and `arguments` put a point in `cell`, and so give `signs`.

    `signs` are those of the factors in the derivations. `obligations` are what its rules left.
    """

    cell: Cell
    leaf: Holds
    conditions: All
    signs: All
    derivations: Sequence[Derivation]
    arguments: Sequence[Argued]
    obligations: Sequence[Obligation]


class Path(NamedTuple):
    """What tells a cell from the others, and what was shown on the way to it."""

    tests: tuple[Comparison, ...] = ()
    arguments: tuple[Argued, ...] = ()


def cases_of(statement: FormalStatement, proof: RangeProof) -> list[Case]:
    """The general cases come first, and then those that equations confine."""
    return _cases(statement, proof.cases, proof.space.cell(statement, {}), proof.space, {})


def obligations_of(argued: Argued) -> list[Obligation]:
    (argument, trees), cell = argued
    return [
        _obligation(cell, *pair, {}) for pair in zip(argument.obligations(), trees, strict=True)
    ]


def obligations_on(
    cell: Cell, statements: Sequence[FormalStatement], trees: Sequence[Cases], fixed: Values
) -> list[Obligation]:
    """One without an unknown of its own only evaluates a formula, and is left out."""
    return [
        _obligation(cell, statement, tree, fixed)
        for statement, tree in zip(statements, trees, strict=True)
        if not set(statement.parameters) <= {*cell.given, *fixed}
    ]


def _obligation(cell: Cell, statement: FormalStatement, tree: Cases, fixed: Values) -> Obligation:
    start = cell_for(statement, cell, fixed)
    return Obligation(statement, _cases(statement, tree, start, Space(), fixed))


def _cases(
    statement: FormalStatement, tree: Cases, start: Cell, space: Space, fixed: Values
) -> list[Case]:
    found = []
    for cell, leaf, (tests, arguments) in _cells(tree, start, Path()):
        conditions, factors = _joined(tests, cell), dict[str, Polynomial]()
        values, derivations, left = {**cell.parameters(), **fixed}, [], []
        if leaf.box is None:
            truth = truth_at(statement, values, leaf.proof, unknowns=space.points(values))
            known = _known(statement, values, space, leaf, truth.known)
            # An unknown point may be no minimizer, and a part of the claim would not show that.
            if not space.minimizers or _holds(statement.claim, known):
                derivations = list(_derivations(statement.claim, known, factors))
            constants = {**fixed, **statement.settings}
            left = obligations_on(cell, truth.obligations, leaf.trees, constants)
        stated = {part.text for part in conditions.parts}
        signs = (
            _fact(f, cell.known(f), cell) for f in factors.values() if cell.known(f) != ANY_SIGN
        )
        further = all_of(*(sign for sign in signs if sign.text not in stated))
        found.append(Case(cell, leaf, conditions, further, derivations, arguments, left))
    return sorted(found, key=lambda case: sum(s == {0} for _, s in case.cell.facts.values()))


def leaves_of(statement: FormalStatement, proof: RangeProof) -> list[Holds]:
    """One for each cell on which the claim is checked."""
    return [leaf for _, leaf, _ in _cells(proof.cases, proof.space.cell(statement, {}), Path())]


def _cells(cases: Cases, cell: Cell, path: Path) -> Iterator[tuple[Cell, Holds, Path]]:
    """A split is no condition if its other side is empty, or outside the hypotheses."""
    tests, arguments = path
    for step in cases.splits:
        if not isinstance(step, Branching):
            arguments += (Argued(step, cell),) if isinstance(step, Derived) else ()
            cell = after_step(cell, step)
            continue
        test, otherwise = step
        cell, rest = split_cell(cell, test)
        opposite = test._replace(relation=RELATION_OF[ANY_SIGN - RELATIONS[test.relation]])
        if others := list(_cells(otherwise, rest, Path((*tests, opposite), arguments))):
            yield from others
            tests += (test,)
    if isinstance(cases.leaf, Holds):
        yield cell, cases.leaf, Path(tests, arguments)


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
    if any(polynomial.degrees()[len(cell.given) :]):  # it has a root or an exponential
        return comparison_of((polynomial, signs), cell)
    return readable((polynomial, signs))


def _derivations(claim: All, known: Values, factors: dict[str, Polynomial]) -> Iterator[Derivation]:
    """Adds the factors whose signs they use."""
    for claimed in _true_comparisons(claim, known):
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


def _known(
    statement: FormalStatement, values: Values, space: Space, leaf: Holds, results: Values
) -> Values:
    """The values of the results. A minimizer's entries are there only if they stand for all."""
    unknowns, known, values = space.points(values), dict(results), {**values, **statement.settings}
    programs = subjects(statement, values).programs
    for prefix, solution in proof_at(leaf.proof, values).by_prefix.items():
        problem = statement.posed[prefix]
        names = [prefix + name for name in problem.coordinates]
        if statement.claim.names().isdisjoint(names):
            continue
        entries, found = unknowns.get(prefix, []), None
        if isinstance(solution, FirstOrder) and isinstance(problem, Model):
            found, flat = check_first_order(problem, values, solution, True)
            entries = along(solution.point, flat, entries) if entries else []
        elif not isinstance(solution, FirstOrder | Infimum):
            found = check_solution(programs[prefix], solution).findings
        if not found or (found.minimizer and found.unique is not True and not found.encloses_all):
            known = {name: x for name, x in known.items() if name not in names}
            known |= zip(names, entries, strict=False)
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
