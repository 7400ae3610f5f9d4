"""The error guarantees of several losses, along nu or along B."""

import csv
import io
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction

from verifier.api.guarantee import guarantee
from verifier.api.quantity import Quantity
from verifier.inputs.formulas import Value, as_rational
from verifier.inputs.losses import LOSSES, loss_name, loss_tree
from verifier.kernel import Json, expect
from verifier.printing import latex
from verifier.printing.numbers import as_fraction, exact, pinned_decimal

from .workers import Workers


@dataclass(frozen=True)
class GuaranteeTable:
    """columns[loss][k] is EG at points[k] = (nu, B). `axis` is the one of the two that varies."""

    axis: str
    points: list[tuple[Fraction, Fraction]]
    columns: dict[str, list[Quantity]]
    bias: bool = True

    @property
    def positions(self) -> list[Fraction]:
        return [point[self.axis == "B"] for point in self.points]

    def to_json(self) -> list[Json]:
        return [
            {"loss": loss, "nu": exact(nu), "B": exact(B), "guarantee": value.to_json()}
            for loss, column in self.columns.items()
            for (nu, B), value in zip(self.points, column, strict=True)
        ]

    def csv(self) -> str:
        text = io.StringIO()
        writer = csv.writer(text, lineterminator="\n")
        writer.writerow(
            ["loss", "nu", "B", "lower", "upper", "decimal", *(["bias"] if not self.bias else [])]
        )
        for loss, column in self.columns.items():
            # A spreadsheet would run a leading sign.
            name = f"({loss})" if loss[0] in "+-" else loss
            for point, value in zip(self.points, column, strict=True):
                writer.writerow(
                    [
                        name,
                        *map(exact, (*point, value.lower, value.upper)),
                        pinned_decimal(value.lower, value.upper),
                        *(["none"] if not self.bias else []),
                    ]
                )
        return text.getvalue()

    def latex(self) -> str:
        titles = [
            latex.escaped(loss) if loss in LOSSES else f"${latex.math(loss)}$"
            for loss in self.columns
        ]
        titles = [title + (", no bias" if not self.bias else "") for title in titles]
        rows = [[r"$\nu$", "$B$", *titles]]
        for k, point in enumerate(self.points):
            values = [
                latex.brief(column[k].lower, column[k].upper, 5) for column in self.columns.values()
            ]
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
    workers: Workers,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> GuaranteeTable:
    expect(min(len(nus), len(Bs)) == 1, "only one of nu and B can vary")
    points = [
        (as_fraction(as_rational(nu, "nu")), as_fraction(as_rational(B, "B")))
        for nu in nus
        for B in Bs
    ]
    columns: dict[str, list[Quantity]] = {loss_name(loss_tree(loss).text): [] for loss in losses}
    tasks = [(loss, *point, bias, digits) for loss in columns for point in points]
    for done, (task, value) in enumerate(
        zip(tasks, workers.in_order(_enclosure, tasks), strict=True)
    ):
        columns[task[0]].append(value)
        progress(done + 1, len(tasks))
    return GuaranteeTable("B" if len(Bs) > 1 else "nu", points, columns, bias)


def _enclosure(loss: str, nu: Fraction, B: Fraction, bias: bool, digits: int) -> Quantity:
    found = guarantee(loss, nu, B, bias=bias, digits=digits)
    return Quantity(found.lower, found.upper, _is_settled=found._is_settled)
