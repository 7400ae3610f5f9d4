"""Running Coq on exported theorems."""

import hashlib
import os
import re
import shutil
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from verifier.kernel import InputError

from .modules import Module
from .project import files_of
from .sources import (
    CLAIMS,
    LIBRARY,
    STATEMENTS,
    library,
    needs_interval,
    required,
    with_dependencies,
)

ACCEPTED, REJECTED, NOT_COVERED = "accepted", "rejected", "not covered"
HOW_TO_GET_COQ = (
    "coqc was not found. Install Coq 8.16 and Coq-Interval "
    "(on Debian: apt-get install coq libcoq-interval) and run this again"
)
# The real numbers and classical logic of the standard library.
_AXIOMS = {
    "ClassicalDedekindReals.sig_not_dec",
    "ClassicalDedekindReals.sig_forall_dec",
    "FunctionalExtensionality.functional_extensionality_dep",
    "Classical_Prop.classic",
}
_MACHINE = re.compile(
    r"(Prim)?(Int63|Float)\w*\.|Uint63\.|Sint63\."
)  # what Coq-Interval computes with


_GAVE_UP = re.compile(r"Tactic failure: not covered: (.*?)\.")  # as a searching tactic says it


class Judgement(NamedTuple):
    status: str
    reason: str | None = None


class Coq:
    """The library is compiled once for each version of it and of Coq, into the user's cache."""

    def __init__(self) -> None:
        if not (program := shutil.which("coqc")):
            raise InputError(HOW_TO_GET_COQ)
        self.program = program
        self.version = self._ask("-print-version").split()[0]
        interval = Path(self._ask("-where"), "user-contrib", "Interval", "Tactic.vo")
        installed = [path.stat().st_mtime for path in (Path(program), interval) if path.exists()]
        digest = hashlib.sha256(repr((self.version, installed, library())).encode()).hexdigest()
        cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
        self.folder = cache.absolute() / "verifier" / f"coq-{digest[:16]}"

    def judge(
        self,
        modules: Sequence[Module],
        time_limit: float,
        jobs: int = -1,
        progress: Callable[[str], None] = lambda _: None,
    ) -> list[Judgement]:
        """A module that imports others comes after them."""
        faults = self._build({x for module in modules for x in required(module.source)}, progress)
        running: dict[str, Future[Judgement]] = {}
        workers = ThreadPoolExecutor(jobs if jobs > 0 else os.cpu_count())
        needs: dict[str, set[str]] = {}  # of the library, also through the theorems that each uses
        with tempfile.TemporaryDirectory() as scratch:
            try:
                for module in modules:
                    used = (needs.get(x, set()) for x in required(module.source, CLAIMS))
                    needs[module.name] = set(required(module.source)).union(*used)
                    task = (module, needs[module.name], Path(scratch), time_limit, faults, running)
                    running[module.name] = workers.submit(self._judged, *task)
                return list(_counted(running, progress))
            finally:
                workers.shutdown(cancel_futures=True)

    def _judged(
        self,
        module: Module,
        needs: set[str],
        folder: Path,
        time_limit: float,
        faults: Mapping[str, str],
        others: Mapping[str, Future[Judgement]],
    ) -> Judgement:
        if not module.source:
            return Judgement(NOT_COVERED, module.reason)
        needed = with_dependencies(sorted(needs))
        if fault := next((faults[name] for name in needed if name in faults), None):
            return Judgement(NOT_COVERED, fault)
        if any(others[x].result().status != ACCEPTED for x in required(module.source, CLAIMS)):
            return Judgement(NOT_COVERED, "it uses a theorem that was not accepted")
        deadline, texts = time.monotonic() + time_limit, (module.source, module.restatement)
        roots = ["-Q", str(folder / "claims"), CLAIMS, "-Q", str(folder / "statements"), STATEMENTS]
        paths = [folder / name for name in files_of(module.name)]
        for path, text in zip(paths, texts, strict=True):
            path.parent.mkdir(exist_ok=True)
            path.write_text(text, "utf-8")
        for path in paths:
            try:
                done = self._compile(path, *roots, seconds=deadline - time.monotonic())
            except subprocess.TimeoutExpired:
                return Judgement(NOT_COVERED, f"the time limit of {time_limit:g} s was reached")
            if done.returncode < 0 or re.search("Stack overflow|Out of memory", done.stderr):
                return Judgement(NOT_COVERED, "Coq ran out of memory")
            if gap := _GAVE_UP.search(" ".join(done.stderr.split())):
                return Judgement(NOT_COVERED, gap[1])
            if done.returncode:
                return Judgement(REJECTED, _complaint(done.stderr))
        if unknown := unknown_axioms(done.stdout, any(map(needs_interval, needed))):
            return Judgement(REJECTED, f"it assumes {', '.join(unknown)}")
        return Judgement(ACCEPTED)

    def _build(self, wanted: set[str], progress: Callable[[str], None]) -> dict[str, str]:
        """Why some files of the library do not compile here."""
        from portalocker import LOCK_EX, lock

        self.folder.mkdir(parents=True, exist_ok=True)
        with (self.folder / "lock").open("w") as held:
            lock(held, LOCK_EX)
            faults = dict[str, str]()
            for name in with_dependencies(sorted(wanted)):
                source, built = self.folder / f"{name}.v", self.folder / f"{name}.built"
                if built.exists() or not faults.keys().isdisjoint(with_dependencies([name])):
                    continue
                progress(f"building the Coq library, once: {name}")
                source.write_text(library()[name], "utf-8")
                if not (done := self._compile(source)).returncode:
                    built.touch()
                elif needs_interval(name) and "Cannot find" in done.stderr:
                    faults[name] = (
                        "it needs Coq-Interval (on Debian: apt-get install libcoq-interval)"
                    )
                else:
                    faults[name] = (
                        f"Coq {self.version} does not build {name}.v: {_complaint(done.stderr)}"
                    )
        return faults

    def _compile(
        self, path: Path, *options: str, seconds: float | None = None
    ) -> subprocess.CompletedProcess[str]:
        command = [
            self.program,
            "-q",
            "-noglob",
            "-Q",
            str(self.folder),
            LIBRARY,
            *options,
            path.name,
        ]
        return subprocess.run(
            command,
            cwd=path.parent,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=seconds,
            check=False,
        )

    def _ask(self, option: str) -> str:
        return subprocess.check_output([self.program, option], text=True).strip()


def unknown_axioms(output: str, allows_machine_numbers: bool) -> list[str]:
    """Of what the last `Print Assumptions` wrote. An admitted lemma is listed there as an axiom."""
    *before, last = re.split(r"(?m)^(?:Axioms:|Closed under the global context)$", output)
    if not before:
        return ["what Coq did not list"]
    names = re.findall(r"^\S+", last, re.MULTILINE)
    return [
        name
        for name in names
        if name not in _AXIOMS and not (allows_machine_numbers and _MACHINE.match(name))
    ]


def _counted(
    running: Mapping[str, Future[Judgement]], progress: Callable[[str], None]
) -> Iterator[Judgement]:
    for k, future in enumerate(running.values()):
        progress(f"Coq has checked {k} of {len(running)}")
        yield future.result()


def _complaint(output: str) -> str:
    """Coq's message ends with its cause, after the whole context."""
    places = re.findall(r"line \d+", output)
    message = " ".join(output.rpartition("Error:")[2].split())
    short = message if len(message) <= 160 else f"...{message[-160:]}"
    return f"{places[-1]}: {short}" if places else short
