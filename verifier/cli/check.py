"""verifier check"""

import signal
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from verifier.kernel import certificate as kernel
from verifier.kernel.refusals import InputError, Rejected, expect

from . import options as o
from .output import FAILURE, SUCCESS, print_json, say
from .wording import in_words


def check(
    paths: Annotated[
        list[Path], Argument(metavar="CERTIFICATE...", help="Files, or folders of .json files.")
    ],
    time_limit: Annotated[
        float, Option(metavar="SECONDS", min=0.001, max=1e8, help="For each certificate.")
    ] = 300,
    as_json: o.AsJson = False,
) -> int:
    """Re-check certificates with the kernel alone."""
    for path in paths:
        expect(path.is_file() or path.is_dir(), f"{path}: no such file or folder")
    files = [
        f
        for path in paths
        for f in (sorted(path.rglob("*.json")) if path.is_dir() else [path])
        if f.is_file()
    ]
    expect(bool(files), "no certificates were found")
    results = []
    for file in files:
        results.append(result := _checked(file, time_limit))
        if not as_json:
            say(f"{file}: valid" if result["valid"] else f"{file}: INVALID: {result['reason']}")
            for line in result["statement"]:
                say(f"  {line}")
    valid = sum(result["valid"] for result in results)
    if as_json:
        print_json({"valid": valid == len(results), "certificates": results})
    elif len(results) > 1:
        say(f"{valid} of {len(results)} certificates are valid.")
    return SUCCESS if valid == len(results) else FAILURE


@contextmanager
def _within(seconds: float) -> Iterator[None]:
    """The size limits bound each step of a check, and this bounds their sum. Windows has none."""

    def stop(*_: object) -> None:
        raise InputError(f"the time limit of {seconds:g} s was reached (see --time-limit)")

    if not hasattr(signal, "setitimer"):
        yield
        return
    previous = signal.signal(signal.SIGALRM, stop)
    signal.setitimer(signal.ITIMER_REAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, previous)


def _checked(file: Path, seconds: float) -> dict[str, Any]:
    result: dict[str, Any] = {
        "path": str(file),
        "valid": False,
        "reason": None,
        "assumes": [],
        "statement": [],
    }
    try:
        with _within(seconds):
            certificate = kernel.load(file)
            lemmas = sorted(kernel.check(certificate))
    except (Rejected, InputError) as refusal:
        return {**result, "reason": str(refusal)}
    words = in_words(certificate) + [f"It relies on: {', '.join(lemmas)}."] * bool(lemmas)
    return {
        **result,
        "valid": True,
        "assumes": lemmas,
        "statement": [" ".join(line.split()) for line in words],
    }
