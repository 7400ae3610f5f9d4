"""The certified facts about one problem, read from the kernel's theorem."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from os import PathLike
from typing import TYPE_CHECKING

from verifier.inputs.models.shapes import Array, Arrays, shaped
from verifier.kernel import (
    ZERO,
    BoundCertificate,
    Curvature,
    Curve,
    Duality,
    Enclosure,
    Escape,
    Gap,
    Infeasible,
    InputError,
    Json,
    Model,
    Moves,
    NearbyCertificate,
    Posed,
    SolutionCertificate,
    Solved,
    SolvedSoftmax,
    Status,
    Unbounded,
    Vector,
    evaluate,
    excerpt,
    expect,
    parse,
    require_meaning,
    write_certificate,
)
from verifier.printing.numbers import as_fmpq, as_fraction, exact, fraction_ends
from verifier.search.budget import Attempt
from verifier.search.floats.runs import SolverRun

from .certificates import save_certificate
from .comparison import FloatComparison
from .conflict import Conflict
from .multipliers import Multipliers, Quantities
from .predictor import Predictor, entries_of, predictor_json, predictor_of
from .quantity import Quantity, UndecidedError, quantity, rounded_outwards
from .uniqueness import Uniqueness
from .worst_cases import WorstCaseProof, worst_case_proof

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


class _WhenRead:
    """The field `solvers`. On a small table they run only then."""

    def __get__(self, solution: "Solution | None", owner: type) -> tuple[SolverRun, ...]:
        if solution is None:
            return ()  # the field's default
        if solution._comparison:
            vars(solution).update(solvers=solution._comparison.runs(), _comparison=None)
        return tuple(vars(solution)["solvers"])

    def __set__(self, solution: "Solution", runs: tuple[SolverRun, ...]) -> None:
        vars(solution)["solvers"] = runs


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
    solvers: _WhenRead = _WhenRead()
    notes: tuple[str, ...] = ()
    features: tuple[str, ...] = ()
    limit: Predictor[Quantity | None] | None = None
    attempts: tuple[Attempt, ...] = ()
    perturbation: Fraction = Fraction(0)
    as_given: "Solution | None" = None
    at_least: Fraction | None = None  # one of these, where only that side of the optimum is known
    at_most: Fraction | None = None
    _certificate: SolutionCertificate | None = None
    _bound: BoundCertificate | None = None
    _digits: int = 20
    _moves: Moves | None = None
    _multipliers: Vector | None = None  # of the rows that were posed
    _conflict: Conflict | None = None
    _arrays: Arrays = field(default_factory=Arrays)
    _uniqueness: Uniqueness | None = None
    _comparison: FloatComparison | None = None

    def __bool__(self) -> bool:
        if self.status == Status.UNDECIDED:
            raise UndecidedError(" ".join(self.notes))
        return True

    @property
    def certificate(self) -> Json | None:
        if self._certificate and self._moves:
            moved = NearbyCertificate(self._certificate, self._moves, as_fmpq(self.perturbation))
            return write_certificate(moved)
        certificate = self._certificate or self._bound
        return write_certificate(certificate) if certificate else None

    @property
    def conflict(self) -> list[object] | None:
        """Constraints that no point meets together, although one does if any of them is dropped."""
        return list(self._conflict.subjects) if self._conflict else None

    def save_certificate(self, path: str | PathLike[str]) -> None:
        save_certificate(self.certificate, path)

    def value(self, variable: "str | cvxpy.Expression") -> "Quantities":
        """Of a variable, an expression or a formula, at the minimizer. An array keeps its shape."""
        if self._certificate is None or self.minimizer is None:
            raise self._lacking("value", "no minimizer was enclosed")
        problem, entries = self._certificate.problem, entries_of(self.minimizer)
        if array := self._array(variable):
            own = [entries[self._columns[x]] if x else quantity(ZERO) for x in array.names]
            return shaped(own, array.shape)
        expect(
            not self._arrays.is_geometric, "a geometric program gives the values of variables only"
        )
        numbers = zip(problem.coordinates, self._certificate.stated.minimizer or (), strict=True)
        known = {**problem.settings, **dict(numbers)}
        if not isinstance(variable, str):
            from verifier.inputs.models.values import values_of  # cvxpy is slow to load

            expression = variable.expr if hasattr(variable, "NAME") else variable  # an objective
            found = (
                rounded_outwards(x, self._digits)
                for x in values_of(expression, self._arrays, known)
            )
            return shaped(list(map(quantity, found)), expression.shape)
        formula = parse(variable)
        unknown = sorted(formula.names() - known.keys())
        expect(
            not unknown, "{} is not exactly one variable of this problem", min(unknown, default="")
        )
        return quantity(rounded_outwards(evaluate(formula, known), self._digits))

    def point(self, variable: "str | cvxpy.Expression") -> "Fraction | NDArray[np.object_]":
        """At the certificate's own point, which is feasible, and optimal to within the gap."""
        proof = self._certificate.proof if self._certificate else None
        if proof is None or isinstance(proof, Infeasible | Unbounded | Curve | Escape):
            raise self._lacking("point", "nothing was certified")
        expect(
            not self._arrays.is_geometric, "a geometric program's point is not rational: use value"
        )
        if array := self._array(variable):
            entries = (proof.point[self._columns[name]] if name else ZERO for name in array.names)
            return shaped(list(map(as_fraction, entries)), array.shape)
        if isinstance(variable, str) or not (
            hasattr(variable, "is_affine") and variable.is_affine()
        ):
            raise InputError(f"{excerpt(variable)} is not exactly one variable of this problem")
        from verifier.inputs.models.values import values_of  # cvxpy is slow to load

        found = values_of(
            variable, self._arrays, dict(zip(self._columns, proof.point, strict=False))
        )
        return shaped(list(map(as_fraction, found)), variable.shape)

    def multiplier(self, constraint: "str | cvxpy.Constraint") -> "Quantities | list[Quantities]":
        """At the certificate's dual point, with the shape and the sign that cvxpy gives it.

        For a row of a file, it is the rate at which the optimum changes with the row's bound.
        """
        return self._duals.of(constraint)

    def written_proof(self) -> WorstCaseProof:
        """Of a worst case from PEPit: the weight of each inequality, and the squares left over."""
        expect(bool(self._arrays.points), "only a problem from PEPit has a written proof")
        duals, certificate = self._duals, self._certificate
        assert certificate is not None
        assert isinstance(certificate.problem, Model)
        return worst_case_proof(certificate.problem, self._arrays, duals)

    @cached_property
    def _duals(self) -> Multipliers:
        is_a_table = self._certificate and not isinstance(self._certificate.problem, Model)
        expect(not is_a_table, "only the constraints of a Program have multipliers")
        if self._multipliers is None:
            raise self._lacking("multiplier", "the certificate has no dual point")
        return Multipliers(self._multipliers, self._arrays.constraints)

    @cached_property
    def _columns(self) -> dict[str, int]:
        names = self._certificate.problem.coordinates if self._certificate else ()
        return {name: j for j, name in enumerate(names)}

    def _array(self, variable: object) -> Array | None:
        """Where it is one variable of this problem."""
        key = variable if isinstance(variable, str) else getattr(variable, "id", "")
        if self._arrays.real_parts and key in self._arrays.real_parts.imaginary:
            return None
        return self._arrays.variables.get(key, Array((), [key]) if key in self._columns else None)

    def _lacking(self, what: str, why: str) -> Exception:
        if self.status in (Status.ATTAINED, Status.ATTAINED_NEARBY, Status.UNDECIDED):
            return UndecidedError(f"there is no {what}: {why}")
        return InputError(f"there is no {what}: the status is {self.status}")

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
            "perturbation": exact(self.perturbation),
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


def solution_of(problem: Posed, solved: Solved | SolvedSoftmax, digits: int) -> Solution:
    """`solved` is the theorem about that problem's program."""
    found, proof, bias = solved.findings, solved.proof, problem.bias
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
        notes=tuple(_notes(solved, digits)),
        limit=predictor_of(limit, bias),
        _digits=digits,
        _certificate=SolutionCertificate(problem, stated, stated.optimum, proof),
    )


def _json(value: Quantity | None) -> dict[str, str] | None:
    return None if value is None else value.to_json()


def _notes(solved: Solved | SolvedSoftmax, digits: int) -> Iterator[str]:
    found = solved.findings
    if isinstance(solved.proof, Duality) and found.optimum is not None:
        lower, upper = fraction_ends(found.optimum)
        if (upper - lower) * 10**digits > max(1, abs(lower), abs(upper)):
            yield f"The optimum could be enclosed only to fewer than the {digits} digits asked for."
    if isinstance(solved.proof, Curve):
        yield "The objective is unbounded along a curve, so no direction is given."
    if found.status == Status.FINITE:
        yield "The optimum is certified, but not whether it is attained."
    elif found.status == Status.ATTAINED and found.minimizer is None:
        yield "A minimizer exists, but is not enclosed. The certificate has a point within the gap."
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
