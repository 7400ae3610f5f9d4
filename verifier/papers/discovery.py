"""Finding papers, which are folders of claim files, and loading their claims."""

import hashlib
import importlib
import importlib.machinery
import importlib.util
import os
import sys
import traceback
from collections.abc import Sequence
from dataclasses import dataclass, field
from graphlib import CycleError, TopologicalSorter
from importlib.metadata import entry_points
from itertools import chain, islice, starmap
from pathlib import Path
from types import GeneratorType, ModuleType

from verifier.kernel import LEMMAS, InputError, expect
from verifier_plugin.claim_files import builds, is_claim_file, why_not_run

from .claim import BUILT, Claim, Paper


@dataclass
class Collection:
    """One paper's claims, each with its file. `broken` names the files that would not load."""

    folder: Path
    paper: Paper
    claims: dict[str, Claim] = field(default_factory=dict)
    files: dict[str, Path] = field(default_factory=dict)
    broken: list[str] = field(default_factory=list)
    is_whole: bool = True
    skipped: list[str] = field(default_factory=list)  # files that mention claims, and were not run

    @property
    def name(self) -> str:
        return self.folder.name

    def add(self, path: Path) -> list[str]:
        """Loads a file, and returns the ids of its claims."""
        claims = claims_in(path)
        for claim in claims:
            taken = {other.slug.lower() for other in self.claims.values() if other is not claim}
            expect(claim.slug.lower() not in taken, f"{path}: two claims have the id {claim.id}")
            self.claims[claim.id] = claim
            self.files.setdefault(claim.id, path)
        return [claim.id for claim in claims]

    def add_all(self, paths: Sequence[Path]) -> list[str]:
        ids = []
        for path in paths:
            try:
                ids += self.add(path)
            except InputError as error:
                if str(error) not in self.broken:
                    self.broken.append(str(error))
        return ids

    def with_assumptions(self, ids: Sequence[str]) -> list[str]:
        """These claims and all that they assume, each after its assumptions."""
        graph, pending = {}, list(ids)
        while pending:
            if (current := pending.pop()) not in graph:
                graph[current] = self._assumptions(current)
                pending += graph[current]
        try:
            return list(TopologicalSorter(graph).static_order())
        except CycleError as cycle:
            raise InputError(
                f"claims assume each other in a circle: {' -> '.join(cycle.args[1])}"
            ) from None

    def in_reading_order(self, ids: Sequence[str]) -> list[str]:
        order, position = list(self.paper.order), {id: k for k, id in enumerate(self.claims)}
        heads = list(dict.fromkeys([*order, *(id.split("/")[0] for id in self.claims)]))

        def place(id: str) -> tuple[int, bool, int, int]:
            listed = [
                k for k, prefix in enumerate(order) if id == prefix or id.startswith(prefix + "/")
            ]
            return heads.index(id.split("/")[0]), "/" in id, max(listed, default=0), position[id]

        return sorted(ids, key=place)

    def _assumptions(self, id: str) -> list[str]:
        """A name is a claim of this paper if one has that id, and only otherwise a lemma."""
        named = [other for other in self.claims[id].assumes if other != id or id not in LEMMAS]
        for other in set(named) - set(self.claims):
            files = _claim_files(self.folder)
            self.add_all(
                [f for f in files if other not in LEMMAS or other.encode() in f.read_bytes()]
            )
        needed = [other for other in named if other in self.claims or other not in LEMMAS]
        for other in needed:
            expect(
                other in self.claims,
                " ".join([f"{id} assumes {other}, which is no claim of this paper.", *self.broken]),
            )
        return needed


def shipped_papers() -> list[Path]:
    """Any installed package can add one, under the entry point group `verifier.papers`."""
    specs = (
        importlib.util.find_spec(entry.value)
        for entry in sorted(entry_points(group="verifier.papers"))
    )
    return [
        Path(folder) for spec in specs if spec for folder in spec.submodule_search_locations or []
    ]


def select(paths: Sequence[Path], keyword: str = "") -> list[tuple[Collection, list[str]]]:
    """Each paper with the ids to run: those that hold the keyword, and what they assume."""
    folders: dict[Path, list[Path]] = {}
    for file in (file for path in paths or shipped_papers() for file in _files_under(path)):
        folders.setdefault(file.parent, []).append(file)
    names = [folder.name for folder in folders]
    expect(
        len(set(names)) == len(names), "two papers' folders have the same name: verify them apart"
    )
    selection = []
    for folder, files in folders.items():
        collection = open_paper(folder)
        chosen = [id for id in collection.add_all(files) if keyword.lower() in id.lower()]
        ids = collection.with_assumptions(chosen)
        collection.is_whole = len(ids) == len(collection.claims) and set(files) == set(
            _claim_files(folder)
        )
        if any(path.is_dir() for path in paths):
            reasons = ((path, why_not_run(path)) for path in sorted(folder.glob("*.py")))
            collection.skipped = [
                f"{path} was not run: {why}" for path, why in reasons if why and path not in files
            ]
        if ids or collection.broken:
            selection.append((collection, ids))
    expect(
        bool(selection),
        f"no claim's id contains {keyword!r}" if folders else "no claim files were found",
    )
    return selection


def open_paper(folder: Path) -> Collection:
    described = (path for path in sorted(folder.glob("*.py")) if builds(path, "Paper"))
    papers = (
        value
        for path in described
        for value in vars(_module(path)).values()
        if isinstance(value, Paper)
    )
    return Collection(folder, next(papers, Paper(folder.name)))


def claims_in(path: Path) -> list[Claim]:
    """Claims that a file names at its top level, alone or in a list."""
    names = vars(_module(path))
    for name, value in list(names.items()):  # a lazy sequence has not built its claims yet
        if isinstance(value, GeneratorType | map | filter | chain | starmap):
            first = list(islice(value, 1))
            names[name] = (
                [*first, *value] if first and isinstance(first[0], Claim) else chain(first, value)
            )
    named = (value for name, value in names.items() if name != BUILT)
    groups = (value if isinstance(value, list | tuple) else [value] for value in named)
    claims = {id(claim): claim for group in groups for claim in group if isinstance(claim, Claim)}
    expect(bool(claims), f"{path}: no Claim is assigned to a name at the top level")
    kept = {(claim.id, id(claim.formal)) for claim in claims.values()}
    lost = {c.id for c in getattr(_module(path), BUILT, []) if (c.id, id(c.formal)) not in kept}
    expect(not lost, f"{path}: give {', '.join(sorted(lost))} a top-level name of its own")
    return list(claims.values())


def _claim_files(folder: Path) -> list[Path]:
    return list(filter(is_claim_file, sorted(folder.glob("*.py"))))


def _files_under(path: Path) -> list[Path]:
    expect(path.exists(), f"{path}: no such file or folder")
    if path.is_file():
        expect(path.suffix == ".py", f"{path}: a claim file is a Python file")
        return [path.resolve()]
    files = []
    for folder, inner, _ in os.walk(path.resolve()):
        inner[:] = sorted(
            n for n in inner if n[0] not in "._" and not Path(folder, n, "pyvenv.cfg").exists()
        )
        files += _claim_files(Path(folder))
    return files


def _module(path: Path) -> ModuleType:
    """Each folder is a package of its own, so that its files can import each other relatively."""
    package = "verifier_paper_" + hashlib.sha256(bytes(path.parent)).hexdigest()[:12]
    if package not in sys.modules:
        spec = importlib.machinery.ModuleSpec(package, None, is_package=True)
        spec.submodule_search_locations = [str(path.parent)]
        sys.modules[package] = importlib.util.module_from_spec(spec)
    # A dash cannot be imported, so a_1.2.py and a_1_2.py get different modules.
    name = f"{package}.{path.stem.replace('-', '--').replace('.', '-_')}"
    if name not in sys.modules:
        found = importlib.util.spec_from_file_location(name, path)
        assert found
        assert found.loader
        sys.modules[name] = importlib.util.module_from_spec(found)
        setattr(sys.modules[name], BUILT, [])
        try:
            found.loader.exec_module(sys.modules[name])
        except (Exception, SystemExit) as error:  # the author's own code
            del sys.modules[name]
            lines = [
                f.lineno
                for f in traceback.extract_tb(error.__traceback__)
                if f.filename == str(path)
            ]
            raise InputError(
                f"{path}{f', line {lines[-1]}' if lines else ''}: {type(error).__name__}: {error}"
            ) from None
    return sys.modules[name]
