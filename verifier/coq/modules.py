"""Each theorem as two Coq files: its proof, and a second file that states it again.

Coq's verdict is on the second file. That holds no text of the proof, so whatever the first file
does, the theorem that is accepted is the one that is shown.
"""

import re
from collections.abc import Collection, Sequence
from textwrap import dedent, indent
from typing import NamedTuple

from verifier.kernel import (
    Certificate,
    InputError,
    OutOfTime,
    Rejected,
    check_certificate,
    time_limited,
)

from .sources import CLAIMS, LIBRARY
from .terms import NotCovered, comment
from .theorems import EXAMPLE, theorem_of

MARK = "(* From "  # how each of these files begins


class Module(NamedTuple):
    """One theorem. If it has no `source`, then `reason` says why."""

    name: str
    theorem: str = ""
    statement: str = ""
    source: str = ""
    reason: str = ""
    example: str = ""  # the statement that its hypotheses can hold
    origin: str = ""  # a hash that tells its certificate from others of the same name

    @property
    def restatement(self) -> str:
        """The second file. It loads the first without importing its names or notations."""
        parts = [
            (self.statement, self.theorem),
            *([(self.example, EXAMPLE)] if self.example else []),
        ]
        proofs = (
            f"{head}\nProof. exact {CLAIMS}.{self.name}.{title}. Qed.\n" for head, title in parts
        )
        both = f"conj {self.theorem} {EXAMPLE}" if self.example else self.theorem
        return "\n".join(
            [
                comment(f"From claims/{self.name}.v"),
                f"From {CLAIMS} Require {self.name}.",
                f"From {LIBRARY} Require Import Replay.\n",
                *proofs,
                f"Definition checked := {both}.",
                "Print Assumptions checked.\n",
            ]
        )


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
    """It is translated whether or not the kernel accepts it, so that Coq can judge it too."""
    try:
        with time_limited(time_limit):
            title, statement, example, source = theorem_of(certificate, name.lower())
    except NotCovered as gap:
        return Module(name, reason=str(gap))
    except (Rejected, InputError) as fault:
        return Module(name, reason=f"its proof could not be replayed: {fault}")
    except RecursionError:
        return Module(name, reason="it is too deeply nested")
    except OutOfTime:
        return Module(name, reason=f"the time limit of {time_limit:g} s was reached")
    except Exception:
        # A malformed proof may break the export in any way. On a valid one, that is our own bug.
        if (refusal := _refusal(certificate, time_limit)) is None:
            raise
        return Module(name, reason=f"its proof does not fit its statement: {refusal}")
    return Module(name, title, statement, f"{comment(f'From {origin}')}\n{source}", "", example)


def _refusal(certificate: Certificate, time_limit: float) -> str | None:
    try:
        with time_limited(time_limit):
            check_certificate(certificate)
    except (Rejected, InputError) as fault:
        return str(fault)
    return None


def by_hand(name: str, statement: str, proof: str, parts: Sequence[Module]) -> Module:
    """A theorem that its author wrote, whose proof has the theorems of its parts as hypotheses."""
    title = f"{name.lower()}_holds"
    head = f"Theorem {title} :\n{indent(dedent(statement).strip(), '  ')}."
    lines = [
        comment("From a proof by hand"),
        "From Coq Require Import Lra.",
        *(f"From {CLAIMS} Require Import {part.name}." for part in parts),
        f"From {LIBRARY} Require Import Replay.\n",
        head,
        "Proof.",
        *(f"  pose proof {part.theorem} as part_{k}." for k, part in enumerate(parts, 1)),
        indent(dedent(proof).strip(), "  "),
        "Qed.\n",
    ]
    return Module(name, title, head, "\n".join(lines))
