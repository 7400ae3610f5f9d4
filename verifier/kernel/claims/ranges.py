"""Claims over a range: a tree of splits on signs cuts all of parameter space into cells."""

import copy
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, product
from types import MappingProxyType
from typing import NamedTuple, TypeAlias, assert_never, cast

from flint import fmpq

from verifier.kernel.arithmetic.numbers import RELATIONS, Vector, between, signs_of, total
from verifier.kernel.arithmetic.signs import ANY_SIGN, Cell, RationalFunction
from verifier.kernel.limits import within
from verifier.kernel.refusals import Rejected, require
from verifier.kernel.syntax.evaluation import Values, evaluate, exact_value
from verifier.kernel.syntax.trees import Comparison, Expr

from ..arithmetic.exponentials import with_exponential
from ..arithmetic.numbers import Number
from ..arithmetic.radicals import LogSum
from ..arithmetic.signs import CELL_ONE, Polynomial
from ..syntax.evaluation import LOSS, any_is, on_the_cell
from ..syntax.parser import NAME, parse
from .losses import AnyLoss, Unknowns
from .monotone import Monotone
from .points import PointProof, subjects, truth_at
from .statement import FormalStatement

_SPARE = 4  # variables for the roots and the exponentials of an obligation


class Oracle(NamedTuple):
    """A program that is trusted when it says that a cell is empty."""

    name: str
    is_empty: Callable[[Cell], bool]


@dataclass(frozen=True)
class Outside:
    """A hypothesis is false on the cell."""


@dataclass(frozen=True)
class Open:
    """The cell is said to be empty. Only an oracle, which is then trusted, can confirm that."""


@dataclass(frozen=True)
class EmptyCellProof:
    """The cell is empty, by a sign certificate."""

    terms: Sequence[Expr]


@dataclass(frozen=True)
class Holds:
    """The claim holds on the cell, or in interval arithmetic on a `box` around it.

    `trees` are those of the obligations that its proof leaves.
    """

    proof: PointProof[Expr]
    box: Mapping[str, tuple[fmpq, fmpq]] | None = None
    trees: Sequence["Cases"] = ()


Leaf: TypeAlias = Outside | Open | EmptyCellProof | Holds


class Root(NamedTuple):
    """A step that gives the cell the square root of a polynomial, which is not negative there."""

    radicand: Expr


class Exponent(NamedTuple):
    """A step that gives the cell the exponential of a rational function."""

    exponent: Expr


class Derived(NamedTuple):
    """A step that gives the cell a sign, with a tree for each obligation of its argument."""

    argument: Monotone
    trees: Sequence["Cases"]


class Branching(NamedTuple):
    """It goes on where the comparison holds, and has a tree for where it does not."""

    condition: Comparison
    otherwise: "Cases"


Step: TypeAlias = Root | Exponent | Derived


@dataclass(frozen=True)
class Cases:
    splits: Sequence[Branching | Step]
    leaf: Leaf

    def leaves(self, cell: Cell, depth: int = 0) -> Iterator[tuple[Cell, Leaf | Derived]]:
        """Also each derived sign, with the cell on which it must be shown."""
        within("branch depth", depth)
        for step in self.splits:
            if isinstance(step, Branching):
                cell, rest = split_cell(cell, step.condition)
                yield from step.otherwise.leaves(rest, depth + 1)
                continue
            if isinstance(step, Derived):
                yield cell, step
            cell = after_step(cell, step)
        yield cell, self.leaf

    def parts(self) -> Iterator[Branching | Step | Leaf]:
        """Of this tree, and of all those within it."""
        for part in (*self.splits, self.leaf):
            yield part
            inner = part.trees if isinstance(part, Derived | Holds) else ()
            for tree in [part.otherwise] if isinstance(part, Branching) else inner:
                yield from tree.parts()

    @property
    def has_open_cell(self) -> bool:
        return any(isinstance(part, Open) for part in self.parts())


class Space(NamedTuple):
    """What a tree ranges over, beside the parameters.

    `minimizers` names a point for some of the problems, by their prefixes. With `losses`, it ranges
    over the unknowns of any loss. It may take this many `roots`, which with `exponentials` may be
    exponentials too.
    """

    minimizers: Mapping[str, Sequence[str]] = MappingProxyType({})
    losses: bool = False
    roots: int = 0
    exponentials: bool = False

    def cell(self, statement: FormalStatement, fixed: Values) -> Cell:
        further = [
            *chain(*self.minimizers.values()),
            *(Unknowns(statement).names if self.losses else ()),
        ]
        taken = {
            *statement.parameters,
            *statement.settings,
            *(() if self.losses else statement.results),
        }
        is_new = len(set(further) - taken) == len(further) and all(map(NAME.fullmatch, further))
        require(
            is_new and not (self.losses and self.minimizers), "an unknown needs a name of its own"
        )
        within("roots", self.roots)
        names = [*(p for p in statement.parameters if p not in fixed), *further]
        return Cell(names, self.roots, self.exponentials)

    def points(self, values: Values) -> dict[str, Vector]:
        return {
            k: [cast(Number, values[name]) for name in names]
            for k, names in self.minimizers.items()
        }


def check_cases(
    statement: FormalStatement,
    cases: Cases,
    fixed: Values,
    oracle: Oracle | None,
    space: Space | None = None,
) -> frozenset[str]:
    """The lemmas used, if the statement holds for all values of the parameters not in `fixed`."""
    space = space or Space()
    return _check_tree(statement, cases, space.cell(statement, fixed), fixed, oracle, space)


def check_obligations(
    obligations: Sequence[FormalStatement],
    trees: Sequence[Cases],
    cell: Cell,
    fixed: Values,
    oracle: Oracle | None,
) -> frozenset[str]:
    require(len(trees) == len(obligations), f"expected {len(obligations)} further tree(s)")
    lemmas = frozenset[str]()
    for statement, tree in zip(obligations, trees, strict=True):
        wider = cell_for(statement, cell, fixed)
        lemmas |= _check_tree(statement, tree, wider, fixed, oracle, Space())
    return lemmas


def cell_for(obligation: FormalStatement, cell: Cell, fixed: Values) -> Cell:
    """The cell, with the further names of a claim that must hold on it."""
    names = [x for x in obligation.parameters if x not in cell.given and x not in fixed]
    return cell.extended(names, _SPARE)


def _check_tree(
    statement: FormalStatement,
    cases: Cases,
    start: Cell,
    fixed: Values,
    oracle: Oracle | None,
    space: Space,
) -> frozenset[str]:
    lemmas = frozenset[str]()
    for cell, leaf in cases.leaves(start):
        values = {**cell.parameters(), **fixed}
        lemmas |= {"exponential"} if cell.exponents else set()
        match leaf:
            case Derived(argument, trees):
                require(argument.unknown not in values, "an unknown needs a name of its own")
                for end in argument.factor, argument.function, argument.start, argument.end:
                    is_known = end.names() <= {*cell.given, argument.unknown}
                    require(is_known, "{} has a name that the cell lacks", end.text)
                lemmas |= check_obligations(argument.obligations(), trees, cell, {}, oracle)
                lemmas |= {"mean-value"}
            case Outside():
                require(not statement.is_in_range(values), "a skipped cell meets the hypotheses")
            case EmptyCellProof(terms):
                check_empty_cell(
                    [exact_value(term, values) for term in terms],
                    [signs_by_form(term, values) for term in terms],
                )
            case Open():
                require(oracle is not None and oracle.is_empty(cell), "a cell is left open")
            case Holds() if space.losses:
                # Both raise unless the hypotheses and the problem have a meaning here.
                statement.is_in_range(values)
                subjects(statement, {**values, LOSS: parse("z")})
                tests = AnyLoss(statement, Unknowns(statement), values).alternatives()
                require(any_is(True, tests), "the claim is false on a cell")
                lemmas |= {"interpolation"}
            case Holds(proof, box, trees):
                statement.is_in_range(values)  # raises unless the hypotheses are defined here
                if box is not None:
                    subjects(statement, values)  # the masses are validated exactly
                    values = {**_enclosing(box, cell), **fixed}
                truth = truth_at(statement, values, proof, box is not None, space.points(values))
                require(truth.holds, "the claim is false on a cell")
                require(box is None or not truth.obligations, "a box can leave no obligation")
                known = {**fixed, **statement.settings}
                lemmas |= check_obligations(truth.obligations, trees, cell, known, oracle)
                lemmas |= truth.lemmas
            case _:
                assert_never(leaf)
    return lemmas


def check_empty_cell(terms: Vector, signs: Sequence[frozenset[int]]) -> None:
    """No point makes terms that are nonnegative, and one of them positive, sum to zero."""
    require(all(-1 not in possible for possible in signs), "a term may be negative")
    require(any(possible <= {1} for possible in signs), "no term is strictly positive")
    require(signs_of(total(terms)) == {0}, "the terms do not sum to zero")


def signs_by_form(expr: Expr, values: Values) -> frozenset[int]:
    """A product keeps the signs of its factors, even where a root's square has merged them."""
    possible = signs_of(exact_value(expr, values))
    if CELL_ONE not in values or expr.op not in ("product", "power", "negative"):
        return possible
    parts = [signs_by_form(arg, values) for arg in expr.args]
    if expr.op == "power":
        return possible & {sign ** int(expr.value) for sign in parts[0]}
    found = {-1 if expr.op == "negative" else 1}
    for part in parts:
        found = {a * b for a, b in product(found, part)}
    return possible & found


def after_step(cell: Cell, step: Step) -> Cell:
    values = cell.parameters()
    if isinstance(step, Root):
        return cell.with_root(_polynomial(evaluate(step.radicand, values), cell))
    formula = step.exponent if isinstance(step, Exponent) else step.argument.positive
    number = on_the_cell(evaluate(formula, values), values)
    if isinstance(step, Exponent):
        if not isinstance(number, RationalFunction):
            raise Rejected("an exponent must be a rational function")
        return with_exponential(cell, number)
    signs = RELATIONS[step.argument.conclusion.relation]
    if not isinstance(number, LogSum):
        return cell.where(_polynomial(number, cell), signs)
    part = copy.copy(cell)
    part.sums = [*cell.sums, (number, signs)]
    return part


def split_cell(cell: Cell, condition: Comparison) -> tuple[Cell, Cell]:
    left, relation, right = condition
    difference = evaluate(left, cell.parameters()) - evaluate(right, cell.parameters())
    polynomial, signs = _polynomial(difference, cell), RELATIONS[relation]
    return cell.where(polynomial, signs), cell.where(polynomial, ANY_SIGN - signs)


def _polynomial(x: Number, cell: Cell) -> Polynomial:
    if isinstance(x, fmpq) and cell.names:
        return cell.ring.constant(x)
    if not (isinstance(x, RationalFunction) and x.denominator == 1):
        raise Rejected("a split compares polynomials")
    return x.numerator


def _enclosing(box: Mapping[str, tuple[fmpq, fmpq]], cell: Cell) -> Values:
    require(set(box) == set(cell.names), "a box must bound every parameter")
    values = cell.parameters()
    inside = all(low <= high and low <= values[name] <= high for name, (low, high) in box.items())
    require(inside, "the cell is not inside its box")
    return {name: between(low, high) for name, (low, high) in box.items()}
