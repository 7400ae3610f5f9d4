"""The files that a command is told to write."""

from itertools import combinations, product
from pathlib import Path
from typing import TYPE_CHECKING

from verifier.kernel import expect
from verifier.printing.files import begins_with

from .output import warn

if TYPE_CHECKING:
    from verifier.api.solution import Solution

CERTIFICATE, SMTLIB, WITNESS = '{"format": ', "(set-info :status ", "x1,"  # how each begins


def refuse_clashes(*outputs: Path | None, inputs: tuple[Path | None, ...] = ()) -> None:
    """Before the work, so that no output can replace an input or another output."""
    named = [path for path in outputs if path and (path.is_file() or not path.exists())]
    for output, source in product(named, filter(None, inputs)):
        expect(not _is_same(output, source), f"{output} is the input, and would be overwritten")
    for first, second in combinations(named, 2):
        expect(not _is_same(first, second), f"{second} is named for two outputs")


def _is_same(first: Path, second: Path) -> bool:
    if first.exists() and second.exists():
        return first.samefile(second)
    return first.resolve() == second.resolve()


def save_or_remove(solution: "Solution", path: Path | None) -> None:
    if path and solution._certificate:
        solution.save_certificate(path)
    elif path:
        leave_nothing_stale(path, CERTIFICATE, "There is no certificate to save.")


def leave_nothing_stale(path: Path, mark: str, why: str) -> None:
    """Where there is nothing to write, an earlier run's file would pass for this run's."""
    if begins_with(path, mark):
        path.resolve().unlink()
        why += f" The one from an earlier run, {path}, is removed."
    warn(why)
