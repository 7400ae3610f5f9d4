"""Certificates as Coq theorems."""

import hashlib
import os
from collections.abc import Iterable, Iterator, Sequence
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from verifier.kernel import InputError, Json, Rejected, load, read_certificate

if TYPE_CHECKING:
    from verifier.coq.modules import Module

Saved: TypeAlias = Json | str | PathLike[str]


def export(
    certificates: Saved | Iterable[Saved], out: str | PathLike[str], *, time_limit: float = 300
) -> list[str | None]:
    """Writes a Coq project. Gives None for each certificate that is in it, or why it is not."""

    listed = (
        [certificates] if isinstance(certificates, dict | str | PathLike) else list(certificates)
    )
    modules = list(modules_of(listed, time_limit, Path(out)))
    add_to_project(Path(out), modules)
    return [module.reason or None for module in modules]


def add_to_project(folder: Path, modules: Sequence["Module"]) -> None:
    """No new project is begun without a theorem. An old one loses those that are now outdated."""
    from verifier.coq.project import is_project, write_project

    if any(module.source for module in modules) or is_project(folder):
        write_project(folder, modules)


def modules_of(
    certificates: Sequence[Saved], time_limit: float, project: Path | None = None
) -> Iterator["Module"]:
    """None takes the name of a theorem that another certificate has in the project."""
    from verifier.coq.modules import Module, module_name, translated
    from verifier.coq.project import origins

    taken, earlier = set[str](), origins(project) if project else {}
    for certificate in certificates:
        path = Path(certificate) if isinstance(certificate, str | PathLike) else None
        origin = _origin(certificate, project) if project else ""
        others = {name for name, other in earlier.items() if other != origin}
        name = module_name(path.stem if path else str(len(taken) + 1), taken | others)
        taken.add(name.lower())
        try:
            read = read_certificate(load(path) if path else certificate)
        except (Rejected, InputError, RecursionError) as fault:
            yield Module(name, reason=f"it is no certificate: {fault}")
        else:
            module = translated(read, name, path.name if path else "a certificate", time_limit)
            yield module._replace(origin=origin)


def _origin(certificate: Saved, project: Path) -> str:
    """A hash of a file's place, as seen from the project, or else of the certificate itself."""
    if isinstance(certificate, str | PathLike):
        text = os.path.relpath(Path(certificate).resolve(), project.resolve())
    else:
        text = repr(certificate)
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]
