"""Claims over a range: a tree of splits on signs cuts all of parameter space into cells."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeAlias, assert_never

from flint import fmpq

from verifier.kernel.arithmetic.numbers import RELATIONS, Vector, between, signs_of, total
from verifier.kernel.arithmetic.signs import ANY_SIGN, Cell, RationalFunction
from verifier.kernel.limits import within
from verifier.kernel.refusals import Rejected, require
from verifier.kernel.syntax.evaluation import Values, evaluate, exact_value
from verifier.kernel.syntax.trees import Comparison, Expr

from .points import PointProof, subjects, truth_at
from .statement import FormalStatement

Oracle: TypeAlias = Callable[[Cell], bool]


@dataclass(frozen=True)
class Outside:
    """A hypothesis is false on the cell."""


@dataclass(frozen=True)
class Open:
    """The cell is said to be empty. Only an oracle, which is then trusted, can confirm that."""


@dataclass(frozen=True)
class Absurd:
    """The cell is empty, by a sign certificate."""

    terms: Sequence[Expr]


@dataclass(frozen=True)
class Holds:
    """The claim holds on the cell, or in interval arithmetic on a `box` around it."""

    proof: PointProof[Expr]
    box: Mapping[str, tuple[fmpq, fmpq]] | None = None


Leaf: TypeAlias = Outside | Open | Absurd | Holds


@dataclass(frozen=True)
class Cases:
    """Each split goes on where its comparison holds, and has a tree for where it does not."""

    splits: Sequence[tuple[Comparison, "Cases"]]
    leaf: Leaf

    def leaves(self, cell: Cell, depth: int = 0) -> Iterator[tuple[Cell, Leaf]]:
        within("branch depth", depth)
        for condition, otherwise in self.splits:
            cell, rest = split_cell(cell, condition)
            yield from otherwise.leaves(rest, depth + 1)
        yield cell, self.leaf


def check_cases(
    statement: FormalStatement, cases: Cases, fixed: Values, is_empty: Oracle | None
) -> frozenset[str]:
    """The lemmas used, if the statement holds for all values of the parameters not in `fixed`."""
    lemmas = frozenset[str]()
    for cell, leaf in cases.leaves(Cell([p for p in statement.parameters if p not in fixed])):
        values = {**cell.parameters(), **fixed}
        match leaf:
            case Outside():
                require(not statement.applies(values), "a skipped cell meets the hypotheses")
            case Absurd(terms):
                check_absurd([exact_value(term, values) for term in terms])
            case Open():
                require(is_empty is not None and is_empty(cell), "a cell is left open")
            case Holds(proof, box):
                statement.applies(values)  # raises unless the hypotheses are defined here
                if box is not None:
                    subjects(statement, values)  # the masses are validated exactly
                    values = {**_enclosing(box, cell), **fixed}
                truth = truth_at(statement, values, proof, boxed=box is not None)
                require(truth.holds, "the claim is false on a cell")
                lemmas |= truth.lemmas
            case _:
                assert_never(leaf)
    return lemmas


def check_absurd(terms: Vector) -> None:
    """No point makes terms that are nonnegative, and one of them positive, sum to zero."""
    signs = [signs_of(x) for x in terms]
    require(all(-1 not in possible for possible in signs), "a term may be negative")
    require({1} in signs, "no term is strictly positive")
    require(signs_of(total(terms)) == {0}, "the terms do not sum to zero")


def split_cell(cell: Cell, condition: Comparison) -> tuple[Cell, Cell]:
    left, relation, right = condition
    difference = evaluate(left, cell.parameters()) - evaluate(right, cell.parameters())
    if not (isinstance(difference, RationalFunction) and difference.denominator == 1):
        raise Rejected("a split compares polynomials")
    polynomial, signs = difference.numerator, RELATIONS[relation]
    return cell.where(polynomial, signs), cell.where(polynomial, ANY_SIGN - signs)


def _enclosing(box: Mapping[str, tuple[fmpq, fmpq]], cell: Cell) -> Values:
    require(set(box) == set(cell.names), "a box must bound every parameter")
    values = cell.parameters()
    inside = all(low <= high and low <= values[name] <= high for name, (low, high) in box.items())
    require(inside, "the cell is not inside its box")
    return {name: between(low, high) for name, (low, high) in box.items()}
