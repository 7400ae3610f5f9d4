"""Writing files so that an interrupted run leaves the old ones whole."""

import json
import os
from os import PathLike
from pathlib import Path
from typing import Any


def write_atomically(path: str | PathLike[str], content: str | bytes) -> None:
    target = Path(path)
    data = content.encode() if isinstance(content, str) else content
    if target.exists() and not target.is_file():  # a device or a pipe must not be replaced
        target.write_bytes(data)
        return
    target = target.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".{target.name}.{os.getpid()}.tmp")
    try:
        draft.write_bytes(data)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def write_json(path: str | PathLike[str], content: Any) -> None:
    write_atomically(path, json.dumps(content, separators=(", ", ": ")) + "\n")
