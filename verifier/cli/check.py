"""verifier check"""

import signal
import threading
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

import verifier
from verifier.api import certificates
from verifier.api.exporting import modules_of
from verifier.kernel import Json, OutOfTime, expect

from . import options as o
from .output import FAILURE, SUCCESS, coq_tally, print_json, say, stages

if TYPE_CHECKING:
    from verifier.coq.checking import Judgement


def check(
    reading: o.Reading,
    paths: o.Certificates,
    table: Annotated[
        Path | None, Option(metavar="FILE", help="Each must be about the atoms of this file.")
    ] = None,
    program: Annotated[
        Path | None, Option(metavar="FILE", help="Each must be about this MPS or QPS file.")
    ] = None,
    relax: o.Relax = False,
    time_limit: o.LimitForEach = 300,
    coq: Annotated[bool, Option("--coq", help="Also have Coq check each one.")] = False,
    balls: Annotated[
        bool, Option("--balls", help="Check in ball arithmetic what was checked in floats.")
    ] = False,
    jobs: o.Jobs = -1,
    as_json: o.AsJson = False,
) -> int:
    files = o.certificate_files(paths)
    expect(table is not None or reading == o.Reading(), "options on columns need --table")
    expect(program is not None or not relax, "--relax needs --program")
    atoms, results = reading.distribution(table, None) if table else None, list[Json]()
    posed = verifier.Program.from_file(program, relax=relax) if program else None
    judged = _by_coq(files, time_limit, jobs) if coq else [None] * len(files)
    for file, judgement in zip(files, judged, strict=True):
        with _alarm(time_limit):
            result = certificates.check(
                file, table=atoms, program=posed, time_limit=time_limit, balls=balls
            )
        words = [
            *result.statement,
            *([f"It relies on: {', '.join(result.assumes)}."] if result.assumes else []),
        ]
        if result and table:
            words.append(f"Its atoms are those of {table}.")
        if result and program:
            words.append(
                f"Its program is {'the relaxation of ' if relax else ''}that of {program}."
            )
        entry = {"valid": result.valid, "reason": result.reason, "assumes": result.assumes}
        results.append({"path": str(file), **entry, "statement": words})
        if judgement:
            results[-1] |= {"coq": judgement.status, "coq_reason": judgement.reason}
        if not as_json:
            say(f"{file}: valid" if result else f"{file}: INVALID: {result.reason}")
            for line in words:
                say(f"  {line}")
            if judgement:
                say(f"  Coq: {': '.join(filter(None, judgement))}")
    valid = sum(bool(entry["valid"]) for entry in results)
    by_coq = Counter(judgement.status for judgement in judged if judgement)
    passes = valid == len(results) and not by_coq["rejected"]
    if as_json:
        print_json({"valid": passes, "certificates": results})
    elif len(results) > 1:
        say(f"{valid} of {len(results)} certificates are valid.")
        if coq:
            say(coq_tally(by_coq))
    return SUCCESS if passes else FAILURE


def _by_coq(files: list[Path], time_limit: float, jobs: int) -> "Sequence[Judgement | None]":
    from verifier.coq.checking import Coq

    expect(jobs >= 1 or jobs == -1, "jobs must be at least 1, or -1 for every core")
    checker = Coq()
    with stages() as progress:
        progress("translating for Coq")
        return checker.judge(list(modules_of(files, time_limit)), time_limit, jobs, progress)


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
