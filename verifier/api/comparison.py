"""The error guarantees of several losses, along nu or along B."""

import csv
import io
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from verifier.kernel.refusals import expect
from verifier.model import latex
from verifier.model.display import decimal, exact
from verifier.model.formulas import Value, as_fraction, as_rational
from verifier.model.losses import LOSSES, loss_formula, loss_name
from verifier.model.quantity import Quantity

from .guarantee import guarantee
from .workers import in_order


@dataclass(frozen=True)
class Comparison:
    """columns[loss][k] is EG at points[k] = (nu, B). `axis` is the one of the two that varies."""

    axis: str
    points: list[tuple[Fraction, Fraction]]
    columns: dict[str, list[Quantity]]

    @property
    def positions(self) -> list[Fraction]:
        return [point[self.axis == "B"] for point in self.points]

    def to_json(self) -> list[dict[str, Any]]:
        return [
            {"loss": loss, "nu": exact(nu), "B": exact(B), "guarantee": value.to_json()}
            for loss, column in self.columns.items()
            for (nu, B), value in zip(self.points, column, strict=True)
        ]

    def csv(self) -> str:
        text = io.StringIO()
        writer = csv.writer(text, lineterminator="\n")
        writer.writerow(["loss", "nu", "B", "lower", "upper", "decimal"])
        for loss, column in self.columns.items():
            # A spreadsheet would run a leading sign.
            name = f"({loss})" if loss[0] in "+-" else loss
            for point, value in zip(self.points, column, strict=True):
                writer.writerow(
                    [name, *map(exact, (*point, value.lower, value.upper)), decimal(value.lower)]
                )
        return text.getvalue()

    def latex(self) -> str:
        titles = [
            latex.escaped(loss) if loss in LOSSES else f"${latex.math(loss)}$"
            for loss in self.columns
        ]
        rows = [[r"$\nu$", "$B$", *titles]]
        for k, point in enumerate(self.points):
            values = [_shown(column[k]) for column in self.columns.values()]
            rows.append([f"${text}$" for text in (*map(exact, point), *values)])
        lines = [" & ".join(row) + r" \\" for row in rows]
        table = [
            rf"\begin{{tabular}}{{{'r' * len(rows[0])}}}",
            lines[0],
            r"\hline",
            *lines[1:],
            r"\end{tabular}",
        ]
        return "\n".join(table) + "\n"


def compare(
    losses: Sequence[str],
    nus: Sequence[Value],
    Bs: Sequence[Value],
    *,
    bias: bool = True,
    digits: int = 7,
    jobs: int = 1,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> Comparison:
    expect(min(len(nus), len(Bs)) == 1, "only one of nu and B can vary")
    points = [
        (as_fraction(as_rational(nu, "nu")), as_fraction(as_rational(B, "B")))
        for nu in nus
        for B in Bs
    ]
    columns: dict[str, list[Quantity]] = {loss_name(loss_formula(loss)): [] for loss in losses}
    tasks = [(loss, *point, bias, digits) for loss in columns for point in points]
    for done, (task, value) in enumerate(
        zip(tasks, in_order(_enclosure, tasks, jobs), strict=True)
    ):
        columns[task[0]].append(value)
        progress(done + 1, len(tasks))
    return Comparison("B" if len(Bs) > 1 else "nu", points, columns)


def _enclosure(loss: str, nu: Fraction, B: Fraction, bias: bool, digits: int) -> Quantity:
    found = guarantee(loss, nu, B, bias=bias, digits=digits)
    return Quantity(found.lower, found.upper)


def _shown(value: Quantity) -> str:
    lower, upper = (latex.scientific(decimal(end, 5)) for end in (value.lower, value.upper))
    return lower if (value.upper - value.lower) * 10**5 <= value.upper else f"[{lower}, {upper}]"
