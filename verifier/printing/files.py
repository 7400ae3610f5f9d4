"""Writing files so that an interrupted run leaves the old ones whole."""

import json
import os
import threading
from contextlib import suppress
from os import PathLike
from pathlib import Path

from verifier.kernel import Table, write_atoms


def write_atomically(path: str | PathLike[str], content: str | bytes) -> None:
    target = Path(path)
    data = content.encode() if isinstance(content, str) else content
    if target.exists() and not target.is_file():  # a device or a pipe must not be replaced
        target.write_bytes(data)
        return
    target = target.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".{target.name}.{os.getpid()}.{threading.get_ident()}.tmp")
    try:
        draft.write_bytes(data)
        draft.replace(target)
    except OSError as error:  # the user named the target, and has never heard of the draft
        raise type(error)(error.errno, error.strerror or str(error), str(path)) from None
    finally:
        with suppress(OSError):
            draft.unlink()


def table_as_csv(table: Table) -> str:
    """Of a table whose cells are plain numbers."""
    rows = [[*(f"x{j + 1}" for j in range(table.dimension)), "label", "mass"], *write_atoms(table)]
    return "".join(",".join(row) + "\n" for row in rows)


def write_json(path: str | PathLike[str], content: object) -> None:
    write_atomically(path, json.dumps(content, separators=(", ", ": ")) + "\n")
