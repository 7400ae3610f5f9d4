"""How a model was moved, in words."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from math import ceil

from flint import fmpq

from verifier.kernel import Model, Moves

from .matrices import comparisons_of
from .numbers import as_fraction, decimal
from .text import counted, in_prose

_LISTED, _LONGEST_ROW = 4, 80


def moves_in_words(moves: Moves, perturbation: fmpq, problem: Model) -> str:
    rows = [_row_in_words(problem, k) for k in sorted(moves.loosened)[: _LISTED + 1]]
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
        yield f"the diagonal of {count} is larger by a share of up to {most}"


def largest_move(perturbation: fmpq) -> str:
    return f"No move is more than {_upwards([perturbation])} of the size of what it moves."


def _row_in_words(model: Model, k: int) -> str:
    """Its text, if that is short, and otherwise its number in the certificate."""
    text, i = (
        model.constraints[k].text if k < len(model.constraints) else "",
        k - len(model.constraints),
    )
    for part in model.matrices:
        if 0 <= i < part.rows.height and not part.cone.is_curved and len(part.rows.entries(i)) < 10:
            single = replace(part, rows=part.rows.select([i]), bounds=[part.bounds[i]])
            text = next(comparisons_of(single, model.variables)).text
        i -= part.rows.height
    return text if 0 < len(text) <= _LONGEST_ROW else f"number {k} in the certificate"


def _some(names: list[str]) -> str:
    return "; ".join([*names[:_LISTED], *(["..."] if names[_LISTED:] else [])])


def _upwards(amounts: Iterable[fmpq]) -> str:
    return decimal(as_fraction(max(map(abs, amounts))), 2, ceil)
