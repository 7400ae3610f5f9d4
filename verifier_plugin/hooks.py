"""Each claim is one test. Nothing of `verifier` is imported until a claim file is found."""

import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import pytest

from .claim_files import has_tests, is_claim_file

if TYPE_CHECKING:
    from verifier.papers.discovery import Collection
    from verifier.papers.runner import Outcome

_PAPERS = pytest.StashKey[dict[Path, "Collection"]]()
_OUTCOMES = pytest.StashKey[dict[Path, dict[str, "Outcome"]]]()


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> "ClaimFile | None":
    is_ours = _holds_claims(file_path, parent.config)
    return ClaimFile.from_parent(parent, path=file_path) if is_ours else None


@pytest.hookimpl(tryfirst=True)
def pytest_pycollect_makemodule(
    module_path: Path, parent: pytest.Collector
) -> "pytest.Module | None":
    """A claim file that is named on the command line is not imported again, as a test module."""
    is_test = any(map(module_path.match, parent.config.getini("python_files")))
    if is_test or not _holds_claims(module_path, parent.config) or has_tests(module_path):
        return None
    return _NoTests.from_parent(parent, path=module_path)


def _holds_claims(path: Path, config: pytest.Config) -> bool:
    """In a project with a module `verifier` of its own, a Claim is that project's."""
    if not is_claim_file(path):
        return False
    modules = (folder / "verifier" for folder in (path.parent, config.rootpath))
    return not any(
        module.with_suffix(".py").exists()
        or ((module / "__init__.py").exists() and not (module / "papers").exists())
        for module in modules
    )


class _NoTests(pytest.Module):
    def collect(self) -> list[pytest.Item]:
        return []


class ClaimFile(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        from verifier import InputError
        from verifier.papers.discovery import open_paper

        # The files of one folder share a collection, which refuses a repeated id.
        papers, path = self.config.stash.setdefault(_PAPERS, {}), self.path.resolve()
        try:
            if path.parent not in papers:
                papers[path.parent] = open_paper(path.parent)
            ids = papers[path.parent].add(path)
        except InputError as error:
            raise self.CollectError(str(error)) from None
        for id in ids:
            yield ClaimItem.from_parent(self, name=id)


class ClaimItem(pytest.Item):
    def runtest(self) -> None:
        from verifier.papers.runner import run_claim, under_assumptions

        collection = self.config.stash[_PAPERS][self.path.resolve().parent]
        claims = collection.claims
        done = self.config.stash.setdefault(_OUTCOMES, {}).setdefault(collection.folder, {})
        for id in collection.with_assumptions([self.name]):
            if id not in done:
                done[id] = under_assumptions(claims[id], run_claim(claims[id]), done)
        outcome = done[self.name]
        if not outcome.is_expected(claims[self.name]):
            command = shlex.join(["verifier", "verify", str(self.path), "-k", self.name])
            lines = [
                f"expected {claims[self.name].expected}, got {outcome.verdict}",
                *outcome.verdict.notes,
                *outcome.mismatches,
            ]
            pytest.fail("\n".join([*lines, f"To reproduce: {command}"]), pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, f"claim {self.name}"
