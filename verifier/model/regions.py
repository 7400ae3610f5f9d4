"""A piecewise closed form, as data and as LaTeX."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from . import latex
from .formulas import Formula
from .results import Predictor, Verdict, predictor_json

RESULTS = ("optimum", "best_error", "worst_error")


@dataclass(frozen=True)
class Region:
    """Where the hypotheses and `where` hold, these formulas do. None means "does not apply"."""

    where: str
    status: str
    optimum: Formula | None
    best_error: Formula | None
    worst_error: Formula | None
    minimizer: Predictor | None
    unique: bool | None

    def to_json(self) -> dict[str, Any]:
        results = {name: getattr(self, name) and str(getattr(self, name)) for name in RESULTS}
        minimizer = predictor_json(self.minimizer, str)
        return {
            "where": self.where,
            "status": self.status,
            **results,
            "minimizer": minimizer,
            "unique": self.unique,
        }

    def _entries(self) -> list[Formula]:
        return [x for x in (*self.minimizer.w, self.minimizer.w0) if x] if self.minimizer else []


@dataclass(frozen=True)
class Regions:
    """Disjoint regions. `verdict` says whether they are proved right, and to cover the range."""

    regions: tuple[Region, ...]
    verdict: Verdict
    given: str
    parameters: tuple[str, ...]

    def __iter__(self) -> Iterator[Region]:
        return iter(self.regions)

    def __len__(self) -> int:
        return len(self.regions)

    def to_json(self) -> dict[str, Any]:
        keys = ("verdict", "evidence", "assumes", "notes")
        outcome = {key: self.verdict.to_json()[key] for key in keys}
        return {"given": self.given, "regions": [region.to_json() for region in self], **outcome}

    def latex(self) -> str:
        """An array for math mode. It needs amsmath only."""
        titles = ("where", "minimizer", "optimum", "best error", "worst error")
        rows = [" & ".join(rf"\text{{{title}}}" for title in titles)]
        for region in self:
            where = r" \\ ".join(latex.chains(region.where)) or r"\text{everywhere}"
            entries = r",\ ".join(latex.math(x.text) for x in region._entries())
            minimizer = rf"\left({entries}\right)" + r"\text{ and others}" * (not region.unique)
            results = [
                latex.math(x.text) if (x := getattr(region, name)) else "-" for name in RESULTS
            ]
            cells = [
                rf"\begin{{array}}{{l}} {where} \end{{array}}",
                minimizer if entries else r"\text{none}",
            ]
            rows.append(" & ".join(cells + results))
        return "\\begin{array}{lllll}\n" + " \\\\ \\hline\n".join(rows) + "\n\\end{array}"

    def _repr_latex_(self) -> str:
        return f"$${self.latex()}$$"
