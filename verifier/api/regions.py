"""A piecewise closed form, as data and as LaTeX."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from verifier.inputs.formulas import Formula
from verifier.inputs.trees import all_of
from verifier.kernel import (
    RESULTS,
    All,
    FormalStatement,
    Json,
    Piece,
    Posed,
    Ruled,
    expect,
)
from verifier.printing import latex
from verifier.printing.statements import assigned
from verifier.search.budget import Progress

from .predictor import Predictor, predictor_json, predictor_of
from .verdict import Verdict, verdict_of


@dataclass(frozen=True)
class Region:
    """Where the hypotheses and `where` hold, these formulas do. None means "does not apply"."""

    where: str
    status: str
    optimum: Formula | None
    best_error: Formula | None
    worst_error: Formula | None
    minimizer: Predictor[Formula] | None
    unique: bool | None

    def to_json(self) -> Json:
        results = {name: getattr(self, name) and str(getattr(self, name)) for name in RESULTS}
        minimizer = predictor_json(self.minimizer, str)
        return {
            "where": self.where,
            "status": str(self.status),
            **results,
            "minimizer": minimizer,
            "unique": self.unique,
        }


@dataclass(frozen=True)
class Regions:
    """Disjoint regions. `verdict` says whether they are proved right, and to cover the range."""

    regions: tuple[Region, ...]
    verdict: Verdict
    given: str
    parameters: tuple[str, ...]
    _statement: FormalStatement = field(repr=False)

    def __bool__(self) -> bool:
        return bool(self.verdict)

    def __iter__(self) -> Iterator[Region]:
        return iter(self.regions)

    def __len__(self) -> int:
        return len(self.regions)

    def to_json(self) -> Json:
        keys = ("verdict", "evidence", "assumes", "notes")
        outcome = {key: self.verdict.to_json()[key] for key in keys}
        return {"given": self.given, "regions": [region.to_json() for region in self], **outcome}

    def latex(self) -> str:
        """An array for math mode. It needs amsmath only."""
        titles = ("where", "minimizer", "optimum", "best error", "worst error")
        statement = self._statement
        results = statement.problem.results if statement.problem else ()
        scope = ",\\ ".join(latex.chains(all_of(statement.given, assigned(statement.settings))))
        rows = (
            [rf"\multicolumn{{{2 + len(results)}}}{{l}}{{\text{{For }} {scope}:}}"] if scope else []
        )
        rows.append(" & ".join(rf"\text{{{title}}}" for title in titles[: 2 + len(results)]))
        for region, piece in zip(self, self._statement.regions, strict=True):
            where = r" \\ ".join(latex.chains(piece.where)) or r"\text{throughout}"
            entries = r",\ ".join(map(latex.expression, piece.minimizer or ()))
            minimizer = rf"\left({entries}\right)" + (
                r"\text{ and others}" if not region.unique else ""
            )
            values = [
                latex.expression(x.tree) if (x := getattr(region, name)) else "-"
                for name in results
            ]
            cells = [
                rf"\begin{{array}}{{l}} {where} \end{{array}}",
                minimizer if entries else rf"\text{{none ({region.status})}}",
            ]
            rows.append(" & ".join(cells + values))
        if self.verdict.verdict != Ruled.PROVED:
            rows.append(r"\text{(not proved)}")
        return "\\begin{array}{lllll}\n" + " \\\\ \\hline\n".join(rows) + "\n\\end{array}"

    def _repr_latex_(self) -> str:
        return f"$${self.latex()}$$"


def regions_of(problem: Posed, given: All, seconds: float, progress: Progress) -> Regions:
    from verifier.search.ranges.regions import find_regions  # z3 and sympy are slow to load

    expect(seconds > 0, "the time limit must be positive")
    statement, attempt = find_regions(problem, given, seconds, progress)
    if statement.problem is not problem or statement.given is not given:
        raise RuntimeError("the search returned the regions of another problem")
    regions = tuple(_region(piece, problem.bias) for piece in statement.regions)
    verdict = verdict_of(statement, attempt)
    return Regions(regions, verdict, given.text, tuple(statement.parameters), statement)


def _region(piece: Piece, bias: bool) -> Region:
    results = {left.token: Formula(right) for left, _, right in piece.claim.comparisons}
    optimum, best, worst = map(results.get, RESULTS)
    minimizer = predictor_of(list(map(Formula, piece.minimizer or ())), bias)
    return Region(piece.where.text, piece.status, optimum, best, worst, minimizer, piece.unique)
