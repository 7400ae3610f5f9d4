"""The tables of numeric against symbolic: at one point each, and over the ranges."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from math import ceil

from flint import fmpq

from verifier.inputs.losses import LOSSES
from verifier.kernel import FormalProblem, Number, Vector
from verifier.papers.comparing import SOLVERS
from verifier.papers.spreads import spreads
from verifier.papers.summary import Listed
from verifier.printing import latex
from verifier.printing.numbers import decimal, fraction_ends
from verifier.search.floats.runs import ABSENT

from .layout import fitted, inline, tabular
from .proofs import loss_in_words
from .sheets import vector

_LONGEST_FORMULA = 60  # characters that fit beside a row's title


def point_rows(listed: Sequence[Listed]) -> str:
    """The body of a table with eight columns. Each comparison has a title line and two rows."""
    blocks = []
    for item in listed:
        row, found = item.compared.row, item.compared.row.certified
        verdict = "yes" if item.agrees else r"\textbf{no}"
        cost = ["cost", _number(row.optimum), _number(found.optimum)]
        point = [
            "minimizer",
            _vector(row.minimizer),
            _vector(found.minimizer) + (r"$^{*}$" if found.unique is False else ""),
        ]
        for run in row.runs:
            cost += [
                latex.escaped(run.status) if run.value is None else inline(_float(run.value, 9)),
                size(run.gap),
            ]
            point.append(rf"\multicolumn{{2}}{{l}}{{{_floats(run.point)}}}")
        lines = [
            rf"\multicolumn{{8}}{{@{{}}l}}{{{fitted(_heading(item))}}} \\*",
            " & ".join([*cost, verdict]) + r" \\*",
            " & ".join(point) + r" & \\",
        ]
        if not row.has_short_minimizer:
            lines[1:] = [lines[1].removesuffix("*")]
        blocks.append("\n".join(lines))
    return "\n\\addlinespace[2pt]\n".join(blocks)


def long_forms(listed: Sequence[Listed]) -> Iterator[str]:
    """The closed forms that did not fit on their line of that table."""
    for item in listed:
        optimum, minimizer, _ = item.compared.symbolic
        if not _is_short(item):
            names = ["cost", *item.comparison.problem._formal().coordinates]
            pairs = zip(names, [optimum, *minimizer], strict=False)
            lines = (
                fitted(rf"$\displaystyle {latex.name(n)} = {latex.expression(x)}$")
                for n, x in pairs
                if x
            )
            yield (
                f"{short_title(item)}:"
                + r"\par\nopagebreak{\centering "
                + r"\par\smallskip ".join(lines)
                + r"\par}"
            )


def range_table(listed: Sequence[Listed], extreme: bool) -> str:
    rows = []
    for item in listed:
        points = item.compared.extreme if extreme else item.compared.ordinary
        has_form = item.compared.symbolic.optimum or item.compared.symbolic.minimizer
        lead = [
            short_title(item),
            f"{len(points):,}",
            f"{sum(r.form_holds for r in points):,}" if has_form else "--",
        ]
        for spread in spreads(points) if points else ():
            status = points[0].runs[SOLVERS.index(spread.solver)].status
            sizes = map(size, (spread.value, spread.minimizer, spread.gap))
            counts = [spread.flips, spread.other_errors, *([spread.unanswered] if extreme else [])]
            measured = (
                [rf"\multicolumn{{{5 + extreme}}}{{l}}{{{status}}}"]
                if status in ABSENT
                else [*sizes, *map(str, counts)]
            )
            rows.append([*lead, spread.solver, *measured])
            lead = ["", "", ""]
    header = [
        "Problem",
        "Points",
        "Exact",
        "Solver",
        "Cost",
        "Minimizer",
        "Duality gap",
        "Flips",
        "Other",
        *(["No answer"] if extreme else []),
    ]
    return tabular(header, rows, "lrrl" + "r" * (5 + extreme))


def short_title(item: Listed) -> str:
    return latex.prose(item.title) + (
        f", {item.loss.replace('-', ' ')}" if item.loss in LOSSES else ""
    )


def size(x: float | None) -> str:
    """To one digit, rounded up, since these are distances and gaps."""
    if not x:
        return "--" if x is None else "0"
    return inline(latex.scientific(f"{float(decimal(abs(Fraction(x)), 1, ceil)):.0e}"))


def _is_short(item: Listed) -> bool:
    optimum, minimizer, _ = item.compared.symbolic
    return all(len(x.text) <= _LONGEST_FORMULA for x in filter(None, [optimum, *minimizer]))


def _heading(item: Listed) -> str:
    optimum, minimizer, is_derived = item.compared.symbolic
    point = ", ".join(f"${latex.name(name)} = {x}$" for name, x in item.point.items())
    words, problem = rf"\textbf{{{latex.prose(item.title)}}}", item.comparison.problem._formal()
    words += f", {loss_in_words(problem.loss)}" if isinstance(problem, FormalProblem) else ""
    words += (f", at {point}" if point else "") + ". "
    trees = list(filter(None, [optimum, *minimizer]))
    if not trees:
        return words + "No closed form was found."
    source = "Sympy" if is_derived else "Typed"
    if not _is_short(item):
        return words + rf"{source}: see page~\pageref{{long-forms}}."
    if not item.point:
        return words + f"{source} gives the numbers below."
    forms = [f"cost ${latex.expression(optimum)}$"] if optimum else []
    if minimizer:
        forms.append(f"at ${vector(list(map(latex.expression, minimizer)))}$")
    return f"{words}{source}: {' '.join(forms)}."


def _number(x: Number | None) -> str:
    return "--" if x is None else inline(latex.brief(*fraction_ends(x), 9))


def _vector(entries: Vector | None) -> str:
    return (
        inline(f"({', '.join(latex.brief(*fraction_ends(x), 5) for x in entries)})")
        if entries
        else "--"
    )


def _float(x: float, digits: int) -> str:
    return latex.scientific(decimal(Fraction(x), digits) if abs(x) >= 1e-4 or not x else f"{x:.0e}")


def _floats(point: Sequence[fmpq] | None) -> str:
    return "--" if point is None else inline(f"({', '.join(_float(float(x), 5) for x in point)})")
