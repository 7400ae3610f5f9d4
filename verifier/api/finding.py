"""A search for a small table on which a claim holds."""

from collections.abc import Mapping
from contextlib import suppress
from functools import partial

from verifier.inputs.distribution import Distribution
from verifier.inputs.formulas import Claimed, Value, as_proposition
from verifier.kernel import All, FormalStatement, OutOfTime, Table, expect, time_limited
from verifier.search.budget import Progress, silent

from .problem import Problem
from .quantity import UndecidedError

_MOST_CELLS = 60


def find(
    claim: Claimed,
    loss: str | Mapping[str, str],
    *,
    atoms: int,
    dimension: int = 1,
    bias: bool = True,
    ridge: Value = 0,
    l1: Value = 0,
    noise: Value = 0,
    ball: Value | None = None,
    seed: int = 0,
    time_limit: float = 60,
    progress: Progress = silent,
) -> Distribution:
    """`loss` may map names to losses, for a claim such as H.best_error > S.worst_error.

    Raises UndecidedError at the time limit, which does not show that there is no such table.
    """
    from verifier.search.ranges.proving import require_ranges  # z3 and scipy are slow to load
    from verifier.search.tables import TableSearch

    expect(atoms >= 1 and dimension >= 1, "a table needs at least one atom and one feature")
    expect(atoms * dimension <= _MOST_CELLS, f"atoms times dimension must be at most {_MOST_CELLS}")
    expect(time_limit > 0, "the time limit must be positive")
    named, claimed = {"": loss} if isinstance(loss, str) else loss, as_proposition(claim)

    def state(table: Table) -> FormalStatement:
        posed = partial(
            Problem, Distribution._of(table), bias=bias, ridge=ridge, l1=l1, noise=noise, ball=ball
        )
        problems = {name: posed(text)._formal() for name, text in named.items()}
        statement = FormalStatement(All(), claimed, problems.pop("", None), problems=problems)
        require_ranges(statement)
        return statement

    search, found = TableSearch(state, atoms, dimension, seed), None
    with suppress(OutOfTime), time_limited(time_limit):
        found = search.first_found(progress)
        progress("simplifying the table")
        for simpler in search.simpler(found):
            found = simpler
    if found is None:
        tried = f"among the {search.tried:,} that were tried in {time_limit:g} s"
        raise UndecidedError(f"no table was found {tried}. One may still exist")
    return Distribution._of(found.table())
