"""Claims over a range: a tree of splits on signs cuts all of parameter space into cells."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from .evaluation import Values, evaluate
from .fields import Json, fields, number, typed, vector
from .formula import RELATIONS, parse_comparisons
from .limits import within
from .numbers import ZERO, between, signs_of
from .refusals import Rejected, excerpt, require
from .signs import ANY_SIGN, Cell, RationalFunction
from .statement import Statement


@dataclass
class Walk:
    """Checks a tree. `is_empty` may vouch for cells that the tree leaves open; nothing else can."""

    statement: Statement
    fixed: Values = field(default_factory=dict)
    is_empty: Callable[[Cell], bool] | None = None
    lemmas: set[str] = field(default_factory=set)

    def whole_space(self) -> Cell:
        return Cell([name for name in self.statement.parameters if name not in self.fixed])

    def values(self, cell: Cell) -> Values:
        return {**cell.parameters(), **self.fixed}

    def check(self, tree: Json, cell: Cell, depth: int = 0) -> None:
        within("branch depth", depth)
        for split in typed(fields(tree, "splits then")["splits"], list):
            cell, rest = _split(cell, typed(fields(split, "if else")["if"], str))
            self.check(split["else"], rest, depth + 1)
        self.check_leaf(tree["then"], cell)

    def check_leaf(self, leaf: Json, cell: Cell) -> None:
        values = self.values(cell)
        match rule := typed(leaf, dict).get("rule"):
            case "outside":
                fields(leaf, "rule")
                require(not self.statement.applies(values), "a skipped cell meets the hypotheses")
            case "absurd":
                check_absurd(fields(leaf, "rule terms")["terms"], values)
            case "open":
                require(self.is_empty is not None and self.is_empty(cell), "a cell is left open")
            case "claim" | "box":
                fields(leaf, "rule proof", "box" * (rule == "box"))
                self.statement.applies(values)  # raises unless the hypotheses are defined here
                if rule == "box":
                    self.statement.subjects(values)
                    values = _box(leaf.get("box"), values)
                true = self.statement.holds(values, leaf["proof"], self.lemmas, rule == "box")
                require(true, "the claim is false on a cell")
            case _:
                raise Rejected(f"{excerpt(rule)} is no rule for a cell")


def check_absurd(terms: Json, values: Values) -> None:
    """No point makes terms that are nonnegative, and one of them positive, sum to zero."""
    numbers = [number(term, values) for term in typed(terms, list)]
    signs = [signs_of(x) for x in numbers]
    require(all(-1 not in possible for possible in signs), "a term may be negative")
    require({1} in signs, "no term is strictly positive")
    require(signs_of(sum(numbers, ZERO)) == {0}, "the terms do not sum to zero")


def _split(cell: Cell, condition: str) -> tuple[Cell, Cell]:
    comparisons = parse_comparisons(condition)
    require(len(comparisons) == 1, "a split has exactly one comparison")
    left, relation, right = comparisons[0]
    difference = evaluate(left, cell.parameters()) - evaluate(right, cell.parameters())
    is_polynomial = isinstance(difference, RationalFunction) and difference.denominator == 1
    require(is_polynomial, "a split compares polynomials")
    polynomial, signs = difference.numerator, RELATIONS[relation]
    return cell.where(polynomial, signs), cell.where(polynomial, ANY_SIGN - signs)


def _box(box: Json, values: Mapping[str, Json]) -> Values:
    require(set(typed(box, dict)) == set(values), "a box must bound every parameter")
    bounds = {name: vector(box[name], 2, {}) for name in values}
    inside = all(
        low <= high and low <= values[name] <= high for name, (low, high) in bounds.items()
    )
    require(inside, "the cell is not inside its box")
    return {name: between(low, high) for name, (low, high) in bounds.items()}
