"""How a model was moved, in words."""

from collections.abc import Iterable, Iterator
from math import ceil

from flint import fmpq

from verifier.kernel import Moves, Posed

from .numbers import as_fraction, decimal
from .text import counted, in_prose

_LISTED = 5


def moves_in_words(moves: Moves, perturbation: fmpq, problem: Posed) -> str:
    rows = [str(k + 1) for k in sorted(moves.loosened)]
    variables = [problem.coordinates[j] for j in sorted(moves.tilts)[: _LISTED + 1]]
    each = in_prose(list(each_move(moves, f"({_some(rows)})", f"({_some(variables)})")))
    opening = "What follows is NOT about that model, but about a nearby one"
    return f"{opening}, in which {each}. {largest_move(perturbation)}"


def each_move(moves: Moves, which_rows: str, which_costs: str) -> Iterator[str]:
    if moves.loosened:
        count, most = counted(len(moves.loosened), "row"), _upwards(moves.loosened.values())
        yield f"{count} {which_rows} may be missed by up to {most}"
    if moves.tilts:
        count, most = counted(len(moves.tilts), "cost"), _upwards(moves.tilts.values())
        yield f"{count} {which_costs} may differ by up to {most}"
    if moves.shifts:
        count, most = counted(len(moves.shifts), "quadratic form"), _upwards(moves.shifts.values())
        yield f"the diagonal of {count} is shifted by up to {most}"


def largest_move(perturbation: fmpq) -> str:
    return f"No move is more than {_upwards([perturbation])} of the size of what it moves."


def _some(names: list[str]) -> str:
    return ", ".join([*names[:_LISTED], *(["..."] if names[_LISTED:] else [])])


def _upwards(amounts: Iterable[fmpq]) -> str:
    return decimal(as_fraction(max(map(abs, amounts))), 2, ceil)
