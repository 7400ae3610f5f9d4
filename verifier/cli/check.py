"""verifier check"""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from verifier.api import certificates
from verifier.kernel import Json, OutOfTime, expect

from . import options as o
from .output import FAILURE, SUCCESS, print_json, say


def check(
    reading: o.Reading,
    paths: Annotated[
        list[Path], Argument(metavar="CERTIFICATE...", help="Files, or folders of .json files.")
    ],
    table: Annotated[
        Path | None, Option(metavar="FILE", help="Each must be about the atoms of this file.")
    ] = None,
    time_limit: Annotated[
        float, Option(metavar="SECONDS", min=0.001, max=1e8, help="For each certificate.")
    ] = 300,
    as_json: o.AsJson = False,
) -> int:
    for path in paths:
        expect(path.is_file() or path.is_dir(), f"{path}: no such file or folder")
    files = [
        f
        for path in paths
        for f in (sorted(path.rglob("*.json")) if path.is_dir() else [path])
        if f.is_file()
    ]
    expect(bool(files), "no certificates were found")
    expect(table is not None or reading == o.Reading(), "options on columns need --table")
    atoms, results = reading.distribution(table, None) if table else None, list[Json]()
    for file in files:
        with _alarm(time_limit):
            result = certificates.check(file, table=atoms, time_limit=time_limit)
        words = [
            *result.statement,
            *[f"It relies on: {', '.join(result.assumes)}."] * bool(result.assumes),
        ]
        words += [f"Its atoms are those of {table}."] * bool(result and table)
        results.append({"path": str(file), **asdict(result), "statement": words})
        if not as_json:
            say(f"{file}: valid" if result else f"{file}: INVALID: {result.reason}")
            for line in words:
                say(f"  {line}")
    valid = sum(bool(entry["valid"]) for entry in results)
    if as_json:
        print_json({"valid": valid == len(results), "certificates": results})
    elif len(results) > 1:
        say(f"{valid} of {len(results)} certificates are valid.")
    return SUCCESS if valid == len(results) else FAILURE


@contextmanager
def _alarm(seconds: float) -> Iterator[None]:
    """Also stops a check between the kernel's own looks at the clock. Windows has no such timer."""

    def stop(*_: object) -> None:
        raise OutOfTime

    if (
        not hasattr(signal, "setitimer")
        or threading.current_thread() is not threading.main_thread()
    ):
        yield
        return
    previous = signal.signal(signal.SIGALRM, stop)
    signal.setitimer(signal.ITIMER_REAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, previous)
