"""What a command prints and saves of a verdict."""

from pathlib import Path

from verifier.api.verdict import Verdict
from verifier.kernel import Ruled
from verifier.printing.files import write_atomically

from .output import FAILURE, SUCCESS, UNDECIDED, print_rows, say
from .outputs import CERTIFICATE, SMTLIB, leave_nothing_stale

STATUS = {Ruled.PROVED: SUCCESS, Ruled.REFUTED: FAILURE, Ruled.UNDECIDED: UNDECIDED}


def save_verdict(verdict: Verdict, certificate: Path | None, smtlib: Path | None) -> None:
    if certificate and verdict.certificate:
        verdict.save_certificate(certificate)
    elif certificate:
        why = "There is no certificate to save."
        if verdict.smtlib and not smtlib:
            why += " --smtlib saves the formulas that z3 decided."
        leave_nothing_stale(certificate, CERTIFICATE, why)
    if smtlib and verdict.smtlib:
        write_atomically(smtlib, "(reset)\n".join(verdict.smtlib))
    elif smtlib:
        leave_nothing_stale(smtlib, SMTLIB, "There is no formula of z3's to save.")


def print_verdict(verdict: Verdict) -> None:
    print_rows(
        [
            ("verdict", verdict.verdict),
            ("evidence", verdict.evidence),
            ("assumes", ", ".join(verdict.assumes) or None),
            ("counterexample", verdict._point() or None),
            *(("settled on", part) for part in verdict.settled),
        ]
    )
    for note in verdict.notes:
        say(note)
