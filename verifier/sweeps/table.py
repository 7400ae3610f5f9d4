"""The CSV file of a sweep. It only ever grows by whole rows, so any interruption can be resumed."""

import csv
import hashlib
import io
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import portalocker

from verifier.kernel import InputError, expect

from .rows import OTHER_VERSION, Plan

TABLE_FORMAT = 1


class SweepTable:
    """Each row ends with a stamp: the format, a fingerprint of the sweep, and the row's number."""

    def __init__(self, file: BinaryIO, plan: Plan, path: Path):
        self.file, self.path = file, path
        described = "\n".join([plan.problem, *(":".join(map(str, axis)) for axis in plan.axes)])
        self.stamp = f"v{TABLE_FORMAT}-{hashlib.sha256(described.encode()).hexdigest()[:16]}"
        self.status_column = 2 * len(plan.axes)
        self.statuses = Counter[str]()
        self.rows, self.columns = 0, len(plan.header())
        self._resume(_encoded([[*plan.header(), "sweep"]]))

    def append(self, rows: Sequence[list[str]]) -> None:
        expect(all(len(row) == self.columns for row in rows), OTHER_VERSION)
        self.file.write(
            _encoded([[*row, f"{self.stamp}-{self.rows + k}"] for k, row in enumerate(rows)])
        )
        self.file.flush()
        self.statuses.update(row[self.status_column] for row in rows)
        self.rows += len(rows)

    def _resume(self, header: bytes) -> None:
        foreign = f"{self.path} is not this sweep's table. Choose another file, or remove it"
        self.file.seek(0)
        first = self.file.readline(len(header))
        expect(header.startswith(first), foreign)
        if first != header:
            self.file.truncate(0)
            self.file.write(header)
            return
        kept = len(header)
        for line in self.file:
            if not line.endswith(b"\n"):
                break
            expect(line.endswith(f",{self.stamp}-{self.rows}\n".encode()), foreign)
            status = line.split(b",", self.status_column + 1)[self.status_column]
            self.statuses[status.decode()] += 1
            kept, self.rows = kept + len(line), self.rows + 1
        self.file.truncate(kept)


@contextmanager
def open_table(path: Path, plan: Plan) -> Iterator[SweepTable]:
    expect(path.is_file() or not path.exists(), f"{path} is not a regular file")
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a+b") as file:
        try:
            portalocker.lock(file, portalocker.LOCK_EX | portalocker.LOCK_NB)
        except portalocker.AlreadyLocked:
            raise InputError(f"another sweep is writing to {path}") from None
        yield SweepTable(file, plan, path)


def _encoded(rows: Sequence[list[str]]) -> bytes:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    return text.getvalue().encode()
