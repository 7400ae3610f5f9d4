"""verifier certify"""

import math
from fractions import Fraction
from pathlib import Path
from typing import Annotated, cast

from typer import Argument, Option

from verifier.api.predictor import entries_of
from verifier.api.program import Program
from verifier.api.quantity import Quantity, UndecidedError, quantity
from verifier.api.solution import Solution
from verifier.kernel import Json, Status, WithDual
from verifier.printing.numbers import exact as exact_text

from . import options as o
from .output import SUCCESS, UNDECIDED, computing, print_json, print_rows, say
from .outputs import refuse_clashes, save_or_remove

_LISTED = 20  # values or multipliers, past which only --json has them all
_UNIQUENESS: dict[object, str] = {True: "yes", False: "no", "unknown": "unknown"}


def certify(
    file: Annotated[
        Path,
        Argument(
            help="An MPS, QPS, SDPA or CBF file, which may be compressed.", show_default=False
        ),
    ],
    relax: o.Relax = False,
    exact: o.Exact = False,
    unique: Annotated[
        bool, Option("--unique", help="Also settle whether the optimal point is the only one.")
    ] = False,
    digits: o.Digits = 20,
    time_limit: o.TimeLimit = math.inf,
    certificate: o.Certificate = None,
    as_json: o.AsJson = False,
) -> int:
    refuse_clashes(certificate, inputs=(file,))
    with computing() as progress:
        progress("reading the file")
        program, seconds = o.within_time(time_limit, lambda: Program.from_file(file, relax=relax))
        solution = program.solve(digits=digits, exact=exact, time_limit=seconds, progress=progress)
        if unique:
            progress("searching the set of minimizers")
        uniqueness = solution.unique if unique else None
        conflict, notes = _conflict(solution)
    save_or_remove(solution, certificate)
    description = program._arrays.description or {}
    values, multipliers = _values(solution), _multipliers(solution)
    if as_json:
        print_json(
            {
                "status": str(solution.status),
                "optimum": None if solution.optimum is None else solution.optimum.to_json(),
                "gap": None if solution.gap is None else solution.gap.to_json(),
                **({"unique": uniqueness} if unique else {}),
                "values": _json(values),
                "multipliers": _json(multipliers),
                "direction": _json(_direction(solution)),
                "conflict": conflict,
                **{name: exact_text(x) for name, x in _sides(solution).items()},
                "notes": notes,
                "input": description,
            }
        )
    else:
        say(f"Read {file} as {program._arrays.account}\n")
        facts = [("optimum", solution.optimum), ("duality gap", solution.gap)]
        print_rows([("status", solution.status), *facts, ("unique", _UNIQUENESS.get(uniqueness))])
        _print_entries("Values" if solution.minimizer else "A point within the gap", values)
        _print_entries("Multipliers", multipliers)
        _print_entries("A direction that improves without bound", _direction(solution))
        if conflict:
            say("\nNo point meets all of these, and none of them can be spared:")
            print_rows(([name] for name in conflict), "  ")
        for note in notes:
            say(f"\n{note}")
    return UNDECIDED if solution.status == Status.UNDECIDED else SUCCESS


def _sides(solution: Solution) -> dict[str, Fraction]:
    """Where only one side of the optimum is known."""
    sides = {"at_least": solution.at_least, "at_most": solution.at_most}
    return {name: x for name, x in sides.items() if x is not None}


def _conflict(solution: Solution) -> tuple[list[object] | None, list[str]]:
    """The conflict, and the notes."""
    try:
        return solution.conflict, list(solution.notes)
    except UndecidedError as reason:
        return None, [*solution.notes, f"{str(reason).capitalize()}."]


def _values(solution: Solution) -> dict[str, Quantity]:
    """Without an enclosed minimizer, those of the certificate's own point."""
    entries, certificate = entries_of(solution.minimizer), solution._certificate
    if not entries and certificate and isinstance(certificate.proof, WithDual):
        entries = list(map(quantity, certificate.proof.point))
    return dict(zip(solution.features, entries, strict=False))


def _direction(solution: Solution) -> dict[str, Quantity]:
    entries = (Quantity(x, x) for x in entries_of(solution.direction))
    return dict(zip(solution.features, entries, strict=False))


def _multipliers(solution: Solution) -> dict[str, Quantity]:
    if solution._multipliers is None:
        return {}
    rows = (x for x in solution._arrays.constraints if x.is_listed)
    return {str(x.subject): cast(Quantity, solution.multiplier(x.subject)) for x in rows}


def _json(entries: dict[str, Quantity]) -> Json | None:
    return {name: x.to_json() for name, x in entries.items()} or None


def _print_entries(title: str, entries: dict[str, Quantity]) -> None:
    if not entries:
        return
    shown = [(name, x) for name, x in entries.items() if x.lower or x.upper]
    say(f"\n{title}{', apart from those that are 0' if len(shown) < len(entries) else ''}:")
    print_rows(shown[:_LISTED] or [["none"]], "  ")
    if shown[_LISTED:]:
        say(f"  and {len(shown) - _LISTED:,} more, which --json lists")
