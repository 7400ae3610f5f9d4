"""A folder of theorems that builds with `make`, and without Python."""

import hashlib
import re
from collections.abc import Sequence
from pathlib import Path

from verifier.kernel import expect
from verifier.printing.files import IS_CHANGED, IS_TAKEN, begins_with, write_atomically

from .modules import MARK, Module
from .sources import (
    CLAIMS,
    LIBRARY,
    STATEMENTS,
    library,
    needs_interval,
    required,
    with_dependencies,
)

_OURS = "# Written by verifier. `make` has Coq check every theorem in claims/."
_MAKEFILE = f"""{_OURS}
all: CoqMakefile
\t$(MAKE) -f CoqMakefile

clean: CoqMakefile
\t$(MAKE) -f CoqMakefile cleanall

CoqMakefile: _CoqProject
\tcoq_makefile -f _CoqProject -o CoqMakefile

.PHONY: all clean
"""


_STAMP = re.compile(r"\(\* Exported by verifier: origin (\w*), checksum (\w+)\. \*\)\n")


def origins(folder: Path) -> dict[str, str]:
    """Of the modules that an earlier export stamped, under their names in lower case."""
    stamps = ((x, _STAMP.search(x.read_text("latin-1"))) for x in folder.glob("claims/*.v"))
    return {path.stem.lower(): stamp[1] for path, stamp in stamps if stamp}


def _stamped(text: str, origin: str) -> str:
    checksum = hashlib.sha256(text.encode()).hexdigest()[:16]
    return f"{text}(* Exported by verifier: origin {origin}, checksum {checksum}. *)\n"


def _is_edited(path: Path) -> bool:
    text = path.read_text("latin-1") if path.is_file() else ""
    stamp = _STAMP.search(text)
    return stamp is not None and text != _stamped(text[: stamp.start()], stamp[1])


def files_of(name: str) -> tuple[str, str]:
    """A module's proof and its restatement, within a project."""
    return f"claims/{name}.v", f"statements/{name}.v"


def write_project(folder: Path, modules: Sequence[Module]) -> None:
    """Earlier theorems stay in it, but for those whose module now has no source.

    What needs Coq-Interval is there only if a theorem uses it.
    """
    fresh, gone = dict[str, str](), list[str]()
    for module in modules:
        if module.source:
            texts = (_stamped(x, module.origin) for x in (module.source, module.restatement))
            fresh |= zip(files_of(module.name), texts, strict=True)
        else:
            gone += (name for name in files_of(module.name) if begins_with(folder / name, MARK))
    paths = sorted([*folder.glob("claims/*.v"), *folder.glob("statements/*.v")])
    # Only their imports are read, which are ASCII.
    earlier = {path.relative_to(folder).as_posix(): path.read_text("latin-1") for path in paths}
    theorems = {name: text for name, text in (earlier | fresh).items() if name not in gone}
    wanted = [module for module in library() if not needs_interval(module)]
    wanted += (x for source in theorems.values() for x in required(source) if x in library())
    shipped = {f"library/{name}.v": library()[name] for name in with_dependencies(wanted)}
    _require_ours(folder, [*shipped, *theorems], [*fresh, *gone])
    if not (folder / "Makefile").exists():  # it never changes, so the user may add to it
        fresh["Makefile"] = _MAKEFILE
    roots = [f"-Q library {LIBRARY}", f"-Q claims {CLAIMS}", f"-Q statements {STATEMENTS}"]
    listing = "\n".join([_OURS, *roots, *shipped, *sorted(theorems), ""])
    for name, text in {"_CoqProject": listing, **shipped, **fresh}.items():
        path = folder / name
        if not path.is_file() or path.read_bytes() != text.encode():  # or `make` would start again
            write_atomically(path, text)
    for name in gone:
        (folder / name).unlink()


def begin_project(folder: Path) -> None:
    """Marks a folder as ours, so that `write_project` lists the theorems that it already holds."""
    write_atomically(folder / "_CoqProject", _OURS)


def is_project(folder: Path) -> bool:
    return begins_with(folder / "_CoqProject", _OURS)


def _require_ours(folder: Path, sources: Sequence[str], fresh: Sequence[str]) -> None:
    """The library's files have no mark of their own, so they are ours only in our project."""
    marks = {"Makefile": _OURS, "_CoqProject": _OURS} | dict.fromkeys(fresh, MARK)
    for name, mark in marks.items():
        path = folder / name
        expect(not path.exists() or begins_with(path, mark), IS_TAKEN.format(path))
        expect(not _is_edited(path), IS_CHANGED.format(path))
    for path in () if is_project(folder) else map(folder.joinpath, sources):
        expect(not path.exists(), IS_TAKEN.format(path))
