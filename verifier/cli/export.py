"""verifier export"""

from pathlib import Path
from typing import Annotated

from typer import Option

from verifier.api import certificates
from verifier.api.exporting import add_to_project, modules_of
from verifier.kernel import Json
from verifier.printing.text import counted

from . import options as o
from .output import FAILURE, SUCCESS, UNDECIDED, print_json, say, stages


def export(
    paths: o.Certificates,
    out: Annotated[Path, Option(metavar="DIR", help="Where the Coq project goes.")],
    time_limit: o.LimitForEach = 300,
    as_json: o.AsJson = False,
) -> int:
    files, entries = o.certificate_files(paths), list[Json]()
    with stages() as progress:
        progress("translating for Coq")
        modules = list(modules_of(files, time_limit, out))
        checks = [certificates.check(file, time_limit=time_limit) for file in files]
    written = sum(bool(module.source) for module in modules)
    add_to_project(out, modules)
    for file, module, check in zip(files, modules, checks, strict=True):
        target = str(out / "claims" / f"{module.name}.v") if module.source else None
        entries.append(
            {
                "path": str(file),
                "valid": check.valid,
                "file": target,
                "statement": module.statement or None,
                "reason": check.reason or module.reason or None,
            }
        )
        if not as_json:
            fault = f" (INVALID by the kernel: {check.reason})" if not check else ""
            say(f"{file}: {target or f'not covered: {module.reason}'}{fault}")
    if as_json:
        print_json({"project": str(out) if written else None, "certificates": entries})
    elif written:
        say(f"Wrote {counted(written, 'theorem')}. To have Coq check, run make in {out}.")
    return FAILURE if not all(checks) else SUCCESS if written else UNDECIDED
