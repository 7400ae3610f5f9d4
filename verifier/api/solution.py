"""The certified facts about one problem, read from the kernel's theorem."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from fractions import Fraction
from os import PathLike
from typing import TYPE_CHECKING

from verifier.inputs.models.shapes import Array, Arrays
from verifier.kernel import (
    ZERO,
    Curvature,
    Enclosure,
    Escape,
    Gap,
    InputError,
    Json,
    Posed,
    SolutionCertificate,
    Solved,
    Status,
    Unbounded,
    excerpt,
    has_bias,
    require_meaning,
    write_certificate,
)
from verifier.printing.numbers import as_fraction, exact, fraction_ends
from verifier.search.budget import Attempt
from verifier.search.floats.runs import SolverRun

from .certificates import save_certificate
from .predictor import Predictor, entries_of, predictor_json, predictor_of
from .quantity import Quantity, UndecidedError, quantity, rounded_outwards
from .uniqueness import Uniqueness

if TYPE_CHECKING:
    import cvxpy
    import numpy as np
    from numpy.typing import NDArray

_QUANTITIES = ("optimum", "dual", "gap", "best_error", "worst_error")


class _Unknown(str):
    """The text "unknown", which no `if` or `assert` can mistake for True."""

    def __bool__(self) -> bool:
        raise UndecidedError("the certificate does not settle whether the minimizer is unique")


class _WhenAskedFor:
    """The field `unique`, whose proof a Program puts off until it is first read."""

    def __get__(self, solution: "Solution | None", owner: type) -> bool | str | None:
        if solution is None:
            return None  # the field's default
        if solution._uniqueness and solution._certificate:
            solved, certificate = solution._uniqueness.settled(), solution._certificate
            stated = replace(certificate.stated, unique=solved.findings.unique)
            vars(solution).update(
                unique=_shown(solved.findings.unique),
                _certificate=replace(certificate, stated=stated, proof=solved.proof),
                _uniqueness=None,
            )
        return vars(solution)["unique"]

    def __set__(self, solution: "Solution", unique: bool | str | None) -> None:
        vars(solution)["unique"] = unique


def _shown(unique: bool | str | None) -> bool | str | None:
    return _Unknown("unknown") if unique == "unknown" else unique


@dataclass(frozen=True, repr=False, eq=False)
class Solution:
    """A field is None where it does not apply. `bool` raises if the status is undecided."""

    status: Status
    optimum: Quantity | None = None
    dual: Quantity | None = None
    gap: Quantity | None = None
    minimizer: Predictor[Quantity] | None = None
    unique: _WhenAskedFor = _WhenAskedFor()
    best_error: Quantity | None = None
    worst_error: Quantity | None = None
    direction: Predictor[Fraction] | None = None
    solvers: tuple[SolverRun, ...] = ()
    notes: tuple[str, ...] = ()
    features: tuple[str, ...] = ()
    limit: Predictor[Quantity | None] | None = None
    attempts: tuple[Attempt, ...] = ()
    _certificate: SolutionCertificate | None = None
    _arrays: Arrays = field(default_factory=Arrays)
    _uniqueness: Uniqueness | None = None

    def __bool__(self) -> bool:
        if self.status == Status.UNDECIDED:
            raise UndecidedError(" ".join(self.notes))
        return True

    @property
    def certificate(self) -> Json | None:
        return write_certificate(self._certificate) if self._certificate else None

    def save_certificate(self, path: str | PathLike[str]) -> None:
        save_certificate(self.certificate, path)

    def value(self, variable: "str | cvxpy.Variable") -> "Quantity | NDArray[np.object_]":
        """Of one variable at the minimizer: a quantity, or an array of them in its shape."""
        if self._certificate is None or self.minimizer is None:
            is_open = self.status in (Status.ATTAINED, Status.UNDECIDED)
            fault = "no minimizer was enclosed" if is_open else f"the status is {self.status}"
            raise (UndecidedError if is_open else InputError)(f"there is no value: {fault}")
        found = dict(
            zip(self._certificate.problem.coordinates, entries_of(self.minimizer), strict=True)
        )
        key = variable if isinstance(variable, str) else getattr(variable, "id", "")
        array = self._arrays.variables.get(key, Array((), [key]) if key in found else None)
        if array is None:
            raise InputError(f"{excerpt(variable)} is not exactly one variable of this problem")
        entries = [found[name] if name else quantity(ZERO) for name in array.names]
        if not array.shape:
            return entries[0]
        import numpy as np

        return np.fromiter(entries, dtype=object).reshape(array.shape)

    def to_json(self) -> Json:
        return {
            "status": str(self.status),
            **{name: _json(getattr(self, name)) for name in _QUANTITIES},
            "minimizer": predictor_json(self.minimizer, Quantity.to_json),
            "unique": "unknown" if isinstance(self.unique, str) else self.unique,
            "direction": predictor_json(self.direction, exact),
            "limit": predictor_json(self.limit, _json),
            "features": list(self.features),
            "solvers": [run.to_json() for run in self.solvers],
            "notes": list(self.notes),
        }

    def _summary(self) -> dict[str, object]:
        shown = {n: getattr(self, n) for n in ("optimum", "best_error", "worst_error", "unique")}
        return {name: value for name, value in shown.items() if value is not None}

    def __repr__(self) -> str:
        facts = "".join(f", {name}={value}" for name, value in self._summary().items())
        return f"<Solution {self.status}{facts}>"

    def _repr_latex_(self) -> str:
        rows = [
            rf"\text{{{name.replace('_', ' ')}}} & "
            + (value.latex() if isinstance(value, Quantity) else rf"\text{{{value}}}")
            for name, value in {"status": str(self.status), **self._summary()}.items()
        ]
        return r"$\begin{array}{ll}" + r" \\ ".join(rows) + r"\end{array}$"


def solution_of(problem: Posed, solved: Solved, digits: int) -> Solution:
    """`solved` is the theorem about that problem's program."""
    found, proof, bias = solved.findings, solved.proof, has_bias(problem)
    require_meaning(problem, found)
    stated = replace(
        found,
        optimum=None if found.optimum is None else rounded_outwards(found.optimum, digits),
        gap=None if found.gap is None else rounded_outwards(found.gap, 0),
        minimizer=found.minimizer and [rounded_outwards(x, digits) for x in found.minimizer],
    )
    optimum, gap = (None if x is None else quantity(x) for x in (stated.optimum, stated.gap))
    best, worst = (
        None if x is None else Quantity(*fraction_ends(x), _is_settled=False)
        for x in (found.best_error, found.worst_error)
    )
    ray = (
        proof.direction[: len(problem.coordinates)] if isinstance(proof, Unbounded | Escape) else ()
    )
    limit = [None if x is None else quantity(rounded_outwards(x, digits)) for x in found.limit]
    return Solution(
        Status.UNDECIDED if found.status == Status.FINITE else found.status,
        optimum,
        optimum,
        gap,
        predictor_of(list(map(quantity, stated.minimizer or ())), bias),
        _shown(found.unique),
        best,
        worst,
        predictor_of(list(map(as_fraction, ray)), bias),
        notes=tuple(_notes(solved)),
        limit=predictor_of(limit, bias),
        _certificate=SolutionCertificate(problem, stated, stated.optimum, proof),
    )


def _json(value: Quantity | None) -> dict[str, str] | None:
    return None if value is None else value.to_json()


def _notes(solved: Solved) -> Iterator[str]:
    found = solved.findings
    if found.status == Status.FINITE:
        yield "The optimum is certified, but not whether it is attained."
    elif found.status == Status.ATTAINED and found.minimizer is None:
        yield "A minimizer exists, but the minimizers could not be enclosed. They may be unbounded."
    if any(
        isinstance(x, Enclosure) for x in (solved.findings.best_error, solved.findings.worst_error)
    ):
        if isinstance(solved.proof, Curvature | Gap):
            yield "Some margins may be on either side of zero, so the errors are enclosures."
        else:
            yield (
                "The search over the minimizers spent its budget, so an error is an enclosure. "
                "A larger budget may close it."
            )
