"""What solving a problem or settling a claim returns."""

from collections.abc import Callable
from dataclasses import asdict, dataclass
from fractions import Fraction
from os import PathLike
from typing import Any

from verifier.kernel.certificate import FORMAT
from verifier.kernel.findings import Findings

from . import latex
from .display import exact
from .files import write_json
from .quantity import Quantity, UndecidedError, quantity

EVIDENCE = ("certified", "decided", "argued", "sampled")  # strongest first
QUANTITIES = ("optimum", "dual", "gap", "best_error", "worst_error")


def certificate_of(kind: str, statement: Any, proof: Any) -> dict[str, Any]:
    return {"format": FORMAT, "kind": kind, "statement": statement, "proof": proof}


def save_certificate(certificate: Any, path: str | PathLike[str]) -> None:
    if certificate is None:
        raise UndecidedError("there is no certificate to save")
    write_json(path, certificate)


@dataclass(frozen=True)
class SolverRun:
    """What a float solver itself returned. Nothing here is certified."""

    solver: str
    status: str
    value: float | None = None
    gap: float | None = None
    error: str | None = None  # the exact 0-1 error of its predictor


@dataclass(frozen=True)
class Predictor:
    w: tuple[Any, ...]
    w0: Any


@dataclass(frozen=True, repr=False, eq=False)
class Solution:
    """The certified facts about one problem. A field is None where it does not apply."""

    status: str
    optimum: Quantity | None = None
    dual: Quantity | None = None
    gap: Quantity | None = None
    minimizer: Predictor | None = None
    unique: bool | str | None = None
    best_error: Quantity | None = None
    worst_error: Quantity | None = None
    direction: Predictor | None = None
    solvers: tuple[SolverRun, ...] = ()
    notes: tuple[str, ...] = ()
    _problem: Callable[[], Any] | None = None
    _proof: Any = None

    @property
    def certificate(self) -> dict[str, Any] | None:
        if self._problem is None:
            return None
        return certificate_of(
            "solution", {"problem": self._problem(), **self._facts()}, self._proof
        )

    def save_certificate(self, path: str | PathLike[str]) -> None:
        save_certificate(self.certificate, path)

    def to_json(self) -> dict[str, Any]:
        return {
            **self._facts(),
            "direction": predictor_json(self.direction, exact),
            "solvers": [asdict(run) for run in self.solvers],
            "notes": list(self.notes),
        }

    def _facts(self) -> dict[str, Any]:
        quantities = {name: getattr(self, name) for name in QUANTITIES}
        return {
            "status": self.status,
            **{name: None if q is None else q.to_json() for name, q in quantities.items()},
            "minimizer": predictor_json(self.minimizer, Quantity.to_json),
            "unique": self.unique,
        }

    def _summary(self) -> dict[str, Any]:
        shown = {n: getattr(self, n) for n in ("optimum", "best_error", "worst_error", "unique")}
        return {name: value for name, value in shown.items() if value is not None}

    def __repr__(self) -> str:
        facts = "".join(f", {name}={value}" for name, value in self._summary().items())
        return f"<Solution {self.status}{facts}>"

    def _repr_latex_(self) -> str:
        rows = [
            rf"\text{{{name.replace('_', ' ')}}} & "
            + (value.latex() if isinstance(value, Quantity) else rf"\text{{{value}}}")
            for name, value in {"status": self.status, **self._summary()}.items()
        ]
        return r"$\begin{array}{ll}" + r" \\ ".join(rows) + r"\end{array}$"


def predictor_of(entries: list[Any], bias: bool) -> Predictor:
    return Predictor(tuple(entries[: len(entries) - bias]), entries[-1] if bias else None)


def predictor_json(predictor: Predictor | None, show: Callable[[Any], Any]) -> Any:
    if predictor is None:
        return None
    w0 = None if predictor.w0 is None else show(predictor.w0)
    return {"w": list(map(show, predictor.w)), "w0": w0}


def solution_fields(found: Findings, bias: bool, digits: int) -> dict[str, Any]:
    minimizer = found.minimizer and predictor_of(
        [quantity(x, digits) for x in found.minimizer], bias
    )
    return {
        "optimum": quantity(found.optimum, digits),
        "dual": quantity(found.optimum, digits),
        "gap": quantity(found.gap, 0),
        "best_error": quantity(found.best_error),
        "worst_error": quantity(found.worst_error),
        "status": found.status,
        "minimizer": minimizer,
        "unique": found.unique,
    }


@dataclass(frozen=True, repr=False, eq=False)
class Verdict:
    """`bool` is True if proved and False if refuted, and raises if undecided."""

    verdict: str
    evidence: str | None = None
    assumes: tuple[str, ...] = ()
    counterexample: dict[str, Fraction] | None = None
    notes: tuple[str, ...] = ()
    certificate: dict[str, Any] | None = None
    smtlib: tuple[str, ...] = ()  # the formulas on which z3 is trusted
    settled: tuple[str, ...] = ()  # of an undecided range, the parts where the claim holds
    _record: dict[str, Any] | None = None  # the certificate, even where z3 closed some of its cells

    def __bool__(self) -> bool:
        if self.verdict == "undecided":
            raise UndecidedError("the claim is undecided. " + " ".join(self.notes))
        return self.verdict == "proved"

    def save_certificate(self, path: str | PathLike[str]) -> None:
        save_certificate(self.certificate, path)

    def to_json(self) -> dict[str, Any]:
        point = self.counterexample
        return {
            "verdict": self.verdict,
            "evidence": self.evidence,
            "assumes": list(self.assumes),
            "counterexample": None if point is None else {k: exact(x) for k, x in point.items()},
            "notes": list(self.notes),
            "settled": list(self.settled),
        }

    def _point(self) -> str:
        return ", ".join(f"{name} = {exact(x)}" for name, x in (self.counterexample or {}).items())

    def __repr__(self) -> str:
        evidence = f" ({self.evidence})" if self.evidence else ""
        return f"<Verdict {self.verdict}{evidence}{' at ' * bool(self._point())}{self._point()}>"

    def _repr_latex_(self) -> str:
        evidence = f" ({self.evidence})" if self.evidence else ""
        point = r"\text{ at }" + latex.math(self._point()) if self._point() else ""
        return rf"$\text{{{self.verdict}{evidence}}}{point}$"
