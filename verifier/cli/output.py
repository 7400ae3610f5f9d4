"""Results on stdout, and everything else on stderr."""

import json
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from verifier.model.display import inert

SUCCESS, FAILURE, BAD_INPUT, UNDECIDED, INTERNAL_ERROR = 0, 1, 2, 3, 70
_PATIENCE = 2  # seconds before a log that is no terminal hears of progress


def say(text: object = "") -> None:
    print(inert(text))


def warn(text: object) -> None:
    print(inert(text), file=sys.stderr)


def print_json(content: Any) -> None:
    print(json.dumps(content, indent=1))


def print_rows(rows: Iterable[Sequence[object]], indent: str = "") -> None:
    """Aligned columns. A row with None in it does not apply, and is left out."""
    table = [[inert(cell) for cell in row] for row in rows if all(cell is not None for cell in row)]
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    for row in table:
        say((indent + "  ".join(map(str.ljust, row, widths))).rstrip())


@contextmanager
def stages() -> Iterator[Callable[[str], None]]:
    """A spinner that names the current stage."""
    if sys.stderr.isatty():
        from rich.console import Console

        with Console(stderr=True).status("starting") as status:
            yield status.update
    else:
        start = time.monotonic()
        yield lambda stage: warn(f"{stage}...") if time.monotonic() - start > _PATIENCE else None


@contextmanager
def progress_bar(title: str) -> Iterator[Callable[[int, int], None]]:
    if sys.stderr.isatty():
        from rich.console import Console
        from rich.progress import MofNCompleteColumn, Progress

        columns = (*Progress.get_default_columns(), MofNCompleteColumn())
        with Progress(*columns, console=Console(stderr=True), transient=True) as bar:
            task = bar.add_task(title, total=None)
            yield lambda done, total: bar.update(task, completed=done, total=total)
    else:
        last = time.monotonic()

        def log(done: int, total: int) -> None:
            nonlocal last
            if time.monotonic() - last > _PATIENCE:
                last = time.monotonic()
                warn(f"{title}: {done} of {total}")

        yield log
