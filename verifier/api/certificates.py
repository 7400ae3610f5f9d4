"""Saving a certificate, and checking one with the kernel alone."""

from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from verifier.inputs.garbage import rarely_collected
from verifier.inputs.models.shapes import Arrays
from verifier.kernel import (
    Certificate,
    FormalProblem,
    InputError,
    Json,
    Model,
    MulticlassProblem,
    OutOfTime,
    Rejected,
    SolutionCertificate,
    check_certificate,
    expect,
    load,
    problem_of,
    read_certificate,
    require,
    time_limited,
    write_problem,
)
from verifier.printing.files import write_json
from verifier.printing.statements import certificate_in_words, digest

from .exporting import modules_of
from .quantity import UndecidedError

if TYPE_CHECKING:
    from verifier.inputs.distribution import Distribution


class HasModel(Protocol):
    """A Program."""

    _model: Model
    _arrays: Arrays


@dataclass(frozen=True)
class Check:
    """True just if the certificate is valid. `statement` then says in words what it establishes.

    `coq` is "accepted", "rejected" or "not covered" if Coq was asked, and a rejection is false too.
    """

    valid: bool
    reason: str | None = None
    assumes: tuple[str, ...] = ()
    statement: tuple[str, ...] = ()
    coq: str | None = None
    coq_reason: str | None = None

    def __bool__(self) -> bool:
        return self.valid and self.coq != "rejected"


def check(
    certificate: Json | str | PathLike[str],
    *,
    table: "Distribution | None" = None,
    program: "HasModel | str | PathLike[str] | None" = None,
    time_limit: float = 300,
    coq: bool = False,
    balls: bool = False,
) -> Check:
    """A certificate, or the path of one.

    With `table`, it must also be about those atoms. With `program`, which is a problem file's path
    or a Program that was read from one, it must be about that. With `balls`, what was checked in
    floats is checked in ball arithmetic instead, as a second opinion.
    """
    if coq:
        from verifier.coq.checking import Coq

        ((status, reason),) = Coq().judge(list(modules_of([certificate], time_limit)), time_limit)
        by_the_kernel = check(
            certificate, table=table, program=program, time_limit=time_limit, balls=balls
        )
        return replace(by_the_kernel, coq=status, coq_reason=reason)
    model = None if program is None else _model_of(program)
    try:
        with time_limited(time_limit), rarely_collected():
            path = Path(certificate) if isinstance(certificate, str | PathLike) else None
            read = read_certificate(load(path) if path else certificate)
            lemmas = tuple(sorted(check_certificate(_in_balls(read) if balls else read)))
            if table is not None:
                _require_table(read, table)
            if model is not None:
                problem = problem_of(read)
                is_same = problem is not None and write_problem(problem) == write_problem(model)
                require(is_same, "it is about another program")
            return Check(True, None, lemmas, tuple(certificate_in_words(read)))
    except (Rejected, InputError) as refusal:
        return Check(False, str(refusal))
    except RecursionError:
        return Check(False, "the certificate is past the limit on nesting")
    except OutOfTime:
        return Check(False, f"the time limit of {time_limit:g} s was reached (see --time-limit)")


def save_certificate(certificate: Json | None, path: str | PathLike[str]) -> None:
    if certificate is None:
        raise UndecidedError("there is no certificate to save")
    write_json(path, certificate)


def _in_balls(certificate: Certificate) -> Certificate:
    if not isinstance(certificate, SolutionCertificate):
        return certificate
    if isinstance(problem := certificate.problem, FormalProblem):
        test = problem.test and problem.test.without_floats()
        problem = replace(problem, table=problem.table.without_floats(), test=test)
    elif isinstance(problem, MulticlassProblem):
        problem = replace(problem, table=problem.table.without_floats())
    return replace(certificate, problem=problem)


def _model_of(program: "HasModel | str | PathLike[str]") -> Model:
    if not isinstance(program, str | PathLike):
        is_a_file = hasattr(program, "_model") and bool(program._arrays.description)
        expect(is_a_file, "program must be the path of a file, or a Program.from_file")
        return program._model
    from verifier.inputs.files.programs import read_file  # numpy is slow to load

    return read_file(program, relax=False)[0]


def _require_table(certificate: Certificate, distribution: "Distribution") -> None:
    problem = problem_of(certificate)
    if isinstance(problem, MulticlassProblem):
        table, classes = distribution._by_classes
        require([*problem.classes] == classes.of_atoms, "it is about a table with other classes")
    elif isinstance(problem, FormalProblem):
        table = distribution._table
    else:
        raise Rejected("it is about no table")
    theirs, ours = digest(problem.table), digest(table)
    if theirs != ours:  # a packed table's digest is that of its spelling
        is_same = digest(problem.table.unpacked()) == digest(table.unpacked())
        require(is_same, f"it is about another table: its digest is {theirs}, not {ours}")
    for name, value in distribution._settings.items():
        require(problem.settings.get(name) == value, f"it does not set {name} to {value}")
