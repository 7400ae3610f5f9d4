"""Results on stdout, and everything else on stderr."""

import io
import json
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, redirect_stdout, suppress
from contextvars import ContextVar
from typing import TextIO

from verifier.kernel import Json
from verifier.printing.text import inert
from verifier.search.budget import Progress

SUCCESS, FAILURE, BAD_INPUT, UNDECIDED, INTERNAL_ERROR = 0, 1, 2, 3, 70
_PATIENCE = 2  # seconds before a log that is no terminal hears of progress
_results: ContextVar[TextIO | None] = ContextVar("results", default=None)


@contextmanager
def results_only() -> Iterator[None]:
    """Whatever solvers, workers or claim files print goes to stderr, so stdout has only results."""
    stream = sys.stdout
    with ExitStack() as exits:
        with suppress(io.UnsupportedOperation):
            descriptor, errors = stream.fileno(), sys.stderr.fileno()
            stream.flush()
            own = os.dup(descriptor)
            stream = exits.enter_context(
                open(own, "w", encoding=stream.encoding, errors="backslashreplace")
            )
            os.dup2(errors, descriptor)
            exits.callback(os.dup2, own, descriptor)
        exits.callback(_results.reset, _results.set(stream))
        exits.enter_context(redirect_stdout(sys.stderr))
        yield


def say(text: object = "") -> None:
    stream = _results.get() or sys.stdout
    try:
        print(inert(text), file=stream, flush=True)
    except BrokenPipeError:  # the reader has seen enough, which changes no exit status
        with open(os.devnull, "w") as nowhere:
            os.dup2(nowhere.fileno(), stream.fileno())


def warn(text: object) -> None:
    print(inert(text), file=sys.stderr)


def print_json(content: Json) -> None:
    say(json.dumps(content, indent=1))


def aligned(rows: Iterable[Sequence[object]]) -> Iterator[str]:
    """Lines with aligned columns. A row with None in it does not apply, and is left out."""
    table = [[inert(cell) for cell in row] for row in rows if all(cell is not None for cell in row)]
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    return ("  ".join(map(str.ljust, row, widths)).rstrip() for row in table)


def print_rows(rows: Iterable[Sequence[object]], indent: str = "") -> None:
    for line in aligned(rows):
        say(indent + line)


@contextmanager
def computing() -> Iterator[Progress]:
    """As `stages`, for work that writes no file. Ctrl-C ends it at once, even inside a solver."""
    with ExitStack() as exits:
        is_main = threading.current_thread() is threading.main_thread()
        if is_main and signal.getsignal(signal.SIGINT) is signal.default_int_handler:
            exits.callback(
                signal.signal, signal.SIGINT, signal.signal(signal.SIGINT, signal.SIG_DFL)
            )
        yield exits.enter_context(stages())


@contextmanager
def stages() -> Iterator[Progress]:
    """A spinner that names the current stage."""
    if sys.stderr.isatty():
        from rich.console import Console

        with Console(stderr=True).status("starting") as status:
            status.console.show_cursor()  # nothing would restore it after Ctrl-C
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


def coq_tally(counts: Mapping[str, int]) -> str:
    kinds = ("accepted", "rejected", "not covered")
    return f"Coq: {', '.join(f'{counts.get(kind, 0)} {kind}' for kind in kinds)}."
