"""Moving a paper's finished output into its folder, without losing a file or leaving a stale one.

Everything is first written to a scratch folder. A manifest in the real folder lists each file that
we wrote there, with its hash and its claim. Only such a file is ever replaced or removed, and only
while it still has that hash.
"""

import hashlib
import json
import os
import re
import shutil
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from verifier.coq.modules import MARK
from verifier.coq.project import is_project
from verifier.kernel import InputError, expect
from verifier.printing.files import IS_CHANGED, IS_TAKEN, begins_with, write_atomically, write_json

MANIFEST = ".verifier-files"
_FRAGMENT = "% This fragment needs amsmath, booktabs and graphicx"
_PREAMBLE = r"\definecolor{refuted}{HTML}{B34700}"
_PDF_MARKS = (b"/WrittenBy (verifier)", b"/CreationDate (D:19700101000000Z)")


class Owner(NamedTuple):
    """A claim's id, the name of its file, and a hash of that file and of the paper's helpers.

    All are empty for what is the whole paper's.
    """

    claim: str = ""
    source: str = ""
    version: str = ""


class _Record(NamedTuple):
    owner: Owner
    hashes: list[str]  # two, if a run stopped while it was replacing the file


class OutputFolder:
    def __init__(self, folder: Path, paper: Path | None):
        """`paper` is the folder of the claims, unless they are shipped with a package.

        It refuses at once if a report is in the way, so that no work is wasted.
        """
        self.folder = folder
        self.paper = Path(os.path.relpath(paper, folder.resolve())).as_posix() if paper else ""
        has_manifest = (folder / MANIFEST).exists()
        earlier, self.records = (
            _read_manifest(folder) if has_manifest else ("", _recognized(folder))
        )
        other = (folder.resolve() / earlier).resolve()
        expect(
            not earlier or other == paper or not other.is_dir(),
            f"{folder} holds the output of another paper, {other}. Give another folder",
        )
        for name in "report.tex", "report.pdf":
            self._require_ours(name)

    def carry_over(self, scratch: Path, is_kept: Callable[[Owner], bool]) -> dict[str, Owner]:
        """Copies the files of the claims that were not run this time, and returns their owners."""
        kept = {k: x.owner for k, x in self.records.items() if x.owner.claim and is_kept(x.owner)}
        for name in filter(self._is_ours, kept):
            (scratch / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(self.folder / name, scratch / name)
        return kept

    def publish(self, scratch: Path, owners: Mapping[str, Owner]) -> None:
        """Afterwards, our files in the folder are just those of the scratch folder."""
        paths = sorted(path for path in scratch.rglob("*") if path.is_file())
        hashes = {path.relative_to(scratch).as_posix(): _hash(path) for path in paths}
        changed = [name for name, digest in hashes.items() if _hash(self.folder / name) != digest]
        for name in (*changed, *(k for k, x in self.records.items() if k not in hashes)):
            self._require_ours(name)
        stale = [
            name for name in {*self.records, "report.pdf"} - set(hashes) if self._is_ours(name)
        ]
        fresh = {k: _Record(owners.get(k, Owner()), [digest]) for k, digest in hashes.items()}
        both = {k: x._replace(hashes=[*x.hashes, _hash(self.folder / k)]) for k, x in fresh.items()}
        self._write_manifest(self.records | both)
        for name in stale:
            (self.folder / name).unlink()
        for name in changed:
            write_atomically(self.folder / name, (scratch / name).read_bytes())
        self._write_manifest(fresh)

    def _is_ours(self, name: str) -> bool:
        """A PDF is ours too if the user compiled our report.tex."""
        path = self.folder / name
        if name in self.records and path.is_file() and _hash(path) in self.records[name].hashes:
            return True
        is_compiled = name == "report.pdf" and path.is_file() and self._is_ours("report.tex")
        return is_compiled and any(mark in path.read_bytes() for mark in _PDF_MARKS)

    def _require_ours(self, name: str) -> None:
        path, mistake = self.folder / name, IS_CHANGED if name in self.records else IS_TAKEN
        expect(
            not (path.exists() or path.is_symlink()) or self._is_ours(name), mistake.format(path)
        )

    def _write_manifest(self, records: Mapping[str, _Record]) -> None:
        files = {k: {**x.owner._asdict(), "sha256": x.hashes} for k, x in sorted(records.items())}
        write_json(self.folder / MANIFEST, {"format": 1, "paper": self.paper, "files": files})


def _hash(path: Path) -> str:
    if not path.is_file():
        return ""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _read_manifest(folder: Path) -> tuple[str, dict[str, _Record]]:
    """Where its paper is, and its files."""
    records, inside = {}, folder.resolve()
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
        for name, entry in manifest["files"].items():
            if (folder / name).parent.resolve().is_relative_to(inside):
                records[name] = _Record(Owner(*map(entry.get, Owner._fields)), entry["sha256"])
        return str(manifest["paper"]), records
    except (ValueError, LookupError, TypeError, AttributeError):
        raise InputError(f"{folder / MANIFEST} is damaged. Remove it") from None


def _recognized(folder: Path) -> dict[str, _Record]:
    """Our files in a folder without a manifest, which are told by their names and their text."""
    report = folder / "report.tex"
    if not report.is_file() or _PREAMBLE.encode() not in report.read_bytes():
        return {}
    owned = [(report, Owner()), *_of_claims(folder)]
    owned += ((path, Owner()) for path in folder.glob("figures/+*.pdf"))
    if is_project(project := folder / "coq"):
        shared = [project / "_CoqProject", project / "Makefile", *project.glob("library/*.v")]
        owned += ((path, Owner()) for path in shared)
        for path in (*project.glob("claims/*.v"), *project.glob("statements/*.v")):
            if begins_with(path, MARK) or re.search(r"_(steps|by_hand)$", path.stem):
                owned.append((path, Owner()))
    return {path.relative_to(folder).as_posix(): _Record(x, [_hash(path)]) for path, x in owned}


def _of_claims(folder: Path) -> Iterator[tuple[Path, Owner]]:
    evidence = [
        path for x in ("certificates", "smtlib", "figures") for path in folder.glob(f"{x}/*")
    ]
    for fragment in folder.glob("claims/*.tex"):
        label = re.search(r"\\label\{claim:(.*?)\}", fragment.read_text("latin-1"))
        if (
            label
            and begins_with(fragment, _FRAGMENT)
            and label[1].replace("/", "--") == fragment.stem
        ):
            own = re.compile(re.escape(fragment.stem) + r"((\+\d+)*\.(json|smt2)|\+\d+\.pdf)")
            for path in (fragment, *(x for x in evidence if own.fullmatch(x.name))):
                yield path, Owner(label[1])
