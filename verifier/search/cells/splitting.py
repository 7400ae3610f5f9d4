"""Which split of a cell lets the kernel get past a comparison that it could not settle."""

from collections.abc import Iterator

from verifier.kernel import (
    Cell,
    Enclosure,
    LogSum,
    NeedsExponential,
    NoClosedForm,
    Number,
    Polynomial,
    RationalFunction,
    TooLarge,
    Unsettled,
)

from .smt import Fact, Sample, negated

_WEAKEST_FIRST = [frozenset(signs) for signs in ({0, 1}, {-1, 0}, {1}, {-1}, {0})]


def choose_split(doubt: Unsettled, cell: Cell, sample: Sample | None) -> Fact | None:
    """A new fact that is true at the sample, and as weak as will do. None if no fact would help."""
    for number in _ends(doubt.number, lower_first=1 in doubt.signs):
        if open_factors := _open_factors(number, cell):
            break
    else:
        return None
    factor = min(open_factors, key=lambda f: (f.total_degree(), len(f), str(f)))
    known = cell.known(factor)
    options = [signs for signs in _WEAKEST_FIRST if signs < known]
    options = [signs for signs in options if sample is None or sample.sign(factor) in signs]
    for signs in options:
        part = cell.where(factor, signs)
        possible = RationalFunction(number.numerator, number.denominator, part).signs()
        if possible <= doubt.signs or (sample and possible.isdisjoint(doubt.signs)):
            return factor, signs
    strict = [signs for signs in options if 0 not in signs]
    return factor, (strict or options)[0]


def require_exact_sign(number: LogSum) -> None:
    """Raises NeedsExponential where that would give it the sign of a rational function."""
    try:
        number.without_logarithms()
    except NeedsExponential:
        raise
    except (NoClosedForm, TooLarge):
        return


def sides(cell: Cell, fact: Fact) -> tuple[Cell, Cell]:
    return cell.where(*fact), cell.where(*negated(fact))


def _ends(number: Number, lower_first: bool) -> Iterator[RationalFunction]:
    if isinstance(number, RationalFunction):
        yield number
    elif isinstance(number, LogSum):
        yield from _ends(number.algebraic(), lower_first)
    elif isinstance(number, Enclosure):
        for end in (number.lower, number.upper)[:: 1 if lower_first else -1]:
            yield from _ends(end, lower_first)


def _open_factors(number: RationalFunction, cell: Cell) -> list[Polynomial]:
    factors = number.numerator.factor()[1] + number.denominator.factor()[1]
    return [f for f, power in factors if len({sign**power for sign in cell.known(f)}) > 1]
