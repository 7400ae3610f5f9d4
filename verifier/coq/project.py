"""A folder of theorems that builds with `make`, and without Python."""

import re
from collections.abc import Collection, Sequence
from pathlib import Path
from textwrap import dedent, indent
from typing import NamedTuple

from verifier.kernel import Certificate, InputError, OutOfTime, Rejected, expect, time_limited
from verifier.printing.files import write_atomically

from .sources import CLAIMS, LIBRARY, library, needs_interval, required, with_dependencies
from .terms import NotCovered, comment
from .theorems import theorem_of

_OURS = "# Written by verifier. `make` has Coq check every theorem in claims/."
_IS_TAKEN = "{} exists, and was not written by this command. Give another folder"
_MAKEFILE = f"""{_OURS}
all: CoqMakefile
\t$(MAKE) -f CoqMakefile

clean: CoqMakefile
\t$(MAKE) -f CoqMakefile cleanall

CoqMakefile: _CoqProject
\tcoq_makefile -f _CoqProject -o CoqMakefile

.PHONY: all clean
"""


class Module(NamedTuple):
    """A file with one theorem. If it has no `source`, then `reason` says why."""

    name: str
    theorem: str = ""
    statement: str = ""
    source: str = ""
    reason: str = ""


def module_name(stem: str, taken: Collection[str]) -> str:
    """`taken` are in lower case, since some file systems know no other."""
    plain = re.sub(r"[^A-Za-z0-9]+", "_", stem).strip("_")[:100]
    first = name = (
        f"{plain[:1].upper()}{plain[1:]}"
        if re.match("[A-Za-z].*[_0-9]", plain)
        else f"Claim_{plain}"
    )
    copies = 1
    while name.lower() in taken:
        copies += 1
        name = f"{first}_{copies}"
    return name


def translated(certificate: Certificate, name: str, origin: str, time_limit: float) -> Module:
    """The kernel's verdict on the certificate plays no part."""
    try:
        with time_limited(time_limit):
            title, statement, source = theorem_of(certificate, name.lower())
    except NotCovered as gap:
        return Module(name, reason=str(gap))
    except (Rejected, InputError) as fault:
        return Module(name, reason=f"its proof could not be replayed: {fault}")
    except (LookupError, ValueError):  # the kernel has not vetted the proof's shape
        return Module(name, reason="its proof does not fit its statement")
    except RecursionError:
        return Module(name, reason="it is too deeply nested")
    except OutOfTime:
        return Module(name, reason=f"the time limit of {time_limit:g} s was reached")
    return Module(name, title, statement, f"{comment(f'From {origin}')}\n{source}")


def by_hand(
    names: tuple[str, str], statement: str, proof: str, parts: Sequence[Module]
) -> list[Module]:
    """A theorem that its author wrote, whose proof has the theorems of its parts as hypotheses.

    A second file states it again, since a proof's text could abandon it and prove something else.
    """
    draft, name = names
    title = f"{name.lower()}_holds"
    head = f"Theorem {title} :\n{indent(dedent(statement).strip(), '  ')}."
    known = "".join(
        f"  pose proof {part.theorem} as part_{k}.\n" for k, part in enumerate(parts, 1)
    )
    imports = "".join(f"From {CLAIMS} Require Import {part.name}.\n" for part in parts)

    def module(name: str, needs: str, steps: str) -> Module:
        source = (
            f"{needs}From {LIBRARY} Require Import Replay.\n\n"
            f"{head}\nProof.\n{steps}\nQed.\n\nPrint Assumptions {title}.\n"
        )
        return Module(name, title, head, source)

    written = known + indent(dedent(proof).strip(), "  ")
    return [
        module(draft, f"From Coq Require Import Lra.\n{imports}", written),
        module(name, f"From {CLAIMS} Require {draft}.\n", f"  exact {CLAIMS}.{draft}.{title}."),
    ]


def write_project(folder: Path, modules: Sequence[Module]) -> None:
    """Earlier theorems stay in it. What needs Coq-Interval is there only if a theorem uses it."""
    fresh = {f"claims/{module.name}.v": module.source for module in modules if module.source}
    # Only their imports are read, which are ASCII.
    earlier = {
        f"claims/{x.name}": x.read_text("latin-1") for x in sorted(folder.glob("claims/*.v"))
    }
    claims = earlier | fresh
    wanted = [module for module in library() if not needs_interval(module)]
    wanted += (x for source in claims.values() for x in required(source) if x in library())
    shipped = {f"library/{name}.v": library()[name] for name in with_dependencies(wanted)}
    _require_ours(folder, [*shipped, *claims])
    paths = [f"-Q library {LIBRARY}", f"-Q claims {CLAIMS}"]
    listing = "\n".join([_OURS, *paths, *shipped, *claims, ""])
    for name, text in {"_CoqProject": listing, "Makefile": _MAKEFILE, **shipped, **fresh}.items():
        path = folder / name
        if not path.is_file() or path.read_bytes() != text.encode():  # or `make` would start again
            write_atomically(path, text)


def _require_ours(folder: Path, sources: Sequence[str]) -> None:
    """Sources have no mark of their own, so they are ours only beside our `_CoqProject`."""
    for path in (folder / "Makefile", folder / "_CoqProject"):
        is_free = not path.exists() or path.read_bytes().startswith(_OURS.encode())
        expect(is_free, _IS_TAKEN.format(path))
    if not (folder / "_CoqProject").exists():
        for path in map(folder.joinpath, sources):
            expect(not path.exists(), _IS_TAKEN.format(path))
