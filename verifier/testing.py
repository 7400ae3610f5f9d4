"""The pytest plugin: each claim is one test. It loads nothing until it finds a claim file."""

import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

from .claims.files import is_claim_file

if TYPE_CHECKING:
    from .claims.discovery import Collection
    from .claims.runner import Outcome

_OUTCOMES = pytest.StashKey[dict[Path, dict[str, "Outcome"]]]()


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> "ClaimFile | None":
    return ClaimFile.from_parent(parent, path=file_path) if is_claim_file(file_path) else None


@pytest.hookimpl(tryfirst=True)
def pytest_pycollect_makemodule(
    module_path: Path, parent: pytest.Collector
) -> "pytest.Module | None":
    """A claim file named on the command line is not imported a second time, as a test module."""
    return _NoTests.from_parent(parent, path=module_path) if is_claim_file(module_path) else None


class _NoTests(pytest.Module):
    def collect(self) -> list[pytest.Item]:
        return []


class ClaimFile(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        from .claims.discovery import open_paper
        from .kernel.refusals import InputError

        try:
            collection = open_paper(self.path.resolve().parent)
            ids = collection.add(self.path.resolve())
        except InputError as error:
            raise self.CollectError(str(error)) from None
        for id in ids:
            yield ClaimItem.from_parent(self, name=id, collection=collection)


class ClaimItem(pytest.Item):
    def __init__(self, *, collection: "Collection", **kwargs: Any):
        super().__init__(**kwargs)
        self.collection = collection

    def runtest(self) -> None:
        from .claims.runner import run_claim, under_assumptions

        claims = self.collection.claims
        done = self.config.stash.setdefault(_OUTCOMES, {}).setdefault(self.collection.folder, {})
        for id in self.collection.with_assumptions([self.name]):
            if id not in done:
                done[id] = under_assumptions(claims[id], run_claim(claims[id]), done)
        outcome = done[self.name]
        if not outcome.is_expected(claims[self.name]):
            command = shlex.join(["verifier", "verify", str(self.path), "-k", self.name])
            lines = [
                f"expected {claims[self.name].expected}, got {outcome.verdict}",
                *outcome.verdict.notes,
            ]
            pytest.fail("\n".join([*lines, f"To reproduce: {command}"]), pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, f"claim {self.name}"
