"""Writing files so that an interrupted run leaves the old ones whole."""

import errno
import json
import os
import stat
import threading
from contextlib import suppress
from os import PathLike
from pathlib import Path

from verifier.kernel import Table, write_atoms

IS_TAKEN = "{} exists, and was not written by this command. Move it, or give another folder"
IS_CHANGED = "{} was changed after this command wrote it. Move it, or give another folder"


def write_atomically(path: str | PathLike[str], content: str | bytes) -> None:
    """A file that is replaced keeps its permissions, and a read-only one is not replaced."""
    target = Path(path)
    data = content.encode() if isinstance(content, str) else content
    if target.exists() and not target.is_file():  # a device or a pipe must not be replaced
        target.write_bytes(data)
        return
    target = target.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".{target.name}.{os.getpid()}.{threading.get_ident()}.tmp")
    try:
        _create_like(draft, target)
        draft.write_bytes(data)
        draft.replace(target)
    except OSError as error:  # the user named the target, and has never heard of the draft
        raise type(error)(error.errno, error.strerror or str(error), str(path)) from None
    finally:
        with suppress(OSError):
            draft.unlink()


def _create_like(draft: Path, target: Path) -> None:
    """The draft of a private file is never readable to others, not even for a moment."""
    if not target.exists():
        return
    before = target.stat()
    if not os.access(target, os.W_OK):
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
    draft.touch(0o600)
    if hasattr(os, "chown"):
        with suppress(PermissionError):
            os.chown(draft, -1, before.st_gid)
            os.chown(draft, before.st_uid, -1)
    draft.chmod(stat.S_IMODE(before.st_mode))


def begins_with(path: Path, mark: str) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(len(mark.encode())) == mark.encode()


def table_as_csv(table: Table) -> str:
    """Of a table whose cells are plain numbers."""
    rows = [[*(f"x{j + 1}" for j in range(table.dimension)), "label", "mass"], *write_atoms(table)]
    return "".join(",".join(row) + "\n" for row in rows)


def write_json(path: str | PathLike[str], content: object) -> None:
    write_atomically(path, json.dumps(content, separators=(", ", ": ")) + "\n")
