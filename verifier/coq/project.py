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
    except RecursionError:
        return Module(name, reason="it is too deeply nested")
    except OutOfTime:
        return Module(name, reason=f"the time limit of {time_limit:g} s was reached")
    return Module(name, title, statement, f"{comment(f'From {origin}')}\n{source}")


def by_hand(name: str, statement: str, proof: str, parts: Sequence[Module]) -> Module:
    """A theorem that its author wrote, whose proof has the theorems of its parts as hypotheses."""
    title = f"{name.lower()}_holds"
    head = f"Theorem {title} :\n{indent(dedent(statement).strip(), '  ')}."
    known = "".join(
        f"  pose proof {part.theorem} as part_{k}.\n" for k, part in enumerate(parts, 1)
    )
    imports = f"From {CLAIMS} Require Import {' '.join(part.name for part in parts)}.\n" * bool(
        parts
    )
    source = (
        f"From Coq Require Import Lra.\n{imports}From {LIBRARY} Require Import Replay.\n\n"
        f"{head}\nProof.\n{known}{indent(dedent(proof).strip(), '  ')}\nQed.\n\n"
        f"Print Assumptions {title}.\n"
    )
    return Module(name, title, head, source)


def write_project(folder: Path, modules: Sequence[Module]) -> None:
    """The parts of the library that need Coq-Interval are there only if a theorem uses them."""
    for path in (folder / "Makefile", folder / "_CoqProject"):
        is_free = not path.exists() or path.read_bytes().startswith(_OURS.encode())
        expect(is_free, f"{path} exists, and was not written by this command. Give another folder")
    wanted = [module for module in library() if not needs_interval(module)]
    wanted += (name for module in modules for name in required(module.source))
    sources = {f"library/{name}.v": library()[name] for name in with_dependencies(wanted)}
    sources |= {f"claims/{module.name}.v": module.source for module in modules if module.source}
    listing = "\n".join([_OURS, f"-Q library {LIBRARY}", f"-Q claims {CLAIMS}", *sources, ""])
    for name, text in {**sources, "_CoqProject": listing, "Makefile": _MAKEFILE}.items():
        path = folder / name
        if not path.is_file() or path.read_bytes() != text.encode():  # or `make` would start again
            write_atomically(path, text)
