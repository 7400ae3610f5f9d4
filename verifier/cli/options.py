"""Options that several commands share, and the problem that they describe."""

import re
from collections.abc import Collection
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, NamedTuple

from typer import Argument, Option

from verifier.kernel.formula import parse_comparisons
from verifier.kernel.refusals import excerpt, expect

if TYPE_CHECKING:
    from verifier.api.problem import Problem

File = Annotated[
    Path, Argument(help="A CSV table or LIBSVM text, one atom a row.", show_default=False)
]
Loss = Annotated[
    str, Option("--loss", metavar="L", help="A name such as hinge or logistic, or a formula in z.")
]
Settings = Annotated[
    list[str] | None, Option("--set", metavar="P=V", help="Give a parameter a value.")
]
NoBias = Annotated[bool, Option("--no-bias", help="Leave out the bias w0.")]
Ridge = Annotated[str, Option("--ridge", metavar="LAMBDA", help="Add LAMBDA/2 |w|^2 to the risk.")]
Noise = Annotated[
    str, Option("--noise", metavar="ETA", help="Train with labels flipped at this rate.")
]
Label = Annotated[
    str | None, Option("--label", metavar="COLUMN", help="The label's column, by title or number.")
]
Positive = Annotated[str | None, Option("--positive", metavar="VALUE", help="The positive label.")]
Drop = Annotated[list[str] | None, Option("--drop", metavar="COLUMN", help="Ignore a column.")]
Given = Annotated[
    list[str] | None,
    Option("--given", metavar="G", help="Hypotheses: comparisons, separated by commas."),
]
AsJson = Annotated[bool, Option("--json", help="Print one JSON object.")]
Certificate = Annotated[
    Path | None, Option("--certificate", metavar="OUT", help="Save the certificate.")
]
Plot = Annotated[
    Path | None, Option("--plot", metavar="OUT", help="Draw a figure (.pdf, .png or .svg).")
]
Latex = Annotated[Path | None, Option("--latex", metavar="OUT", help="Save the table as LaTeX.")]
TimeLimit = Annotated[
    float, Option("--time-limit", metavar="SECONDS", help="Then the verdict is undecided.")
]
Jobs = Annotated[
    int, Option("--jobs", metavar="N", help="Processes to use; -1 is one for each core.")
]
Digits = Annotated[
    int, Option("--digits", metavar="N", help="Digits to which enclosures are tight.")
]


class Source(NamedTuple):
    """The options of every command that takes a FILE."""

    file: Path
    loss: str
    settings: list[str] | None
    no_bias: bool
    ridge: str
    noise: str
    label: str | None
    positive: str | None
    drop: list[str] | None

    def problem(self, ranging: Collection[str] = ()) -> "Problem":
        from verifier.api.problem import Problem
        from verifier.model.distribution import Distribution

        values = assignments(self.settings or [], "--set takes P=V")
        distribution = Distribution.from_file(
            self.file,
            parameters={*values, *ranging},
            label=self.label,
            positive=self.positive,
            drop=self.drop or (),
        )
        ridge, noise = (0 if text == "0" else text for text in (self.ridge, self.noise))
        return Problem(distribution, self.loss, bias=not self.no_bias, ridge=ridge, noise=noise).at(
            **values
        )

    def spare(self, *outputs: Path | None) -> None:
        for output in filter(None, outputs):
            expect(
                output.resolve() != self.file.resolve(),
                f"{output} is the input, and would be overwritten",
            )


def assignments(texts: list[str], usage: str) -> dict[str, str]:
    values: dict[str, str] = {}
    for text in (part for whole in texts for part in re.split(r",(?=\s*\w+\s*=)", whole)):
        name, _, value = (part.strip() for part in text.partition("="))
        expect(bool(name and value), f"{usage}, not {excerpt(text)}")
        expect(name not in values, f"{excerpt(name)} is given twice")
        values[name] = value
    return values


def span(text: str) -> tuple[str, str, int]:
    parts = [part.strip() for part in text.split(":")]
    valid = len(parts) == 3 and parts[2].isdecimal() and len(parts[2]) < 13 and int(parts[2]) > 0
    expect(valid, f"{excerpt(text)} is not LO:HI:N, with a whole number N of points")
    return parts[0], parts[1], int(parts[2])


def joined(texts: list[str] | None) -> str:
    """A flag that is given twice adds its comparisons."""
    return ", ".join(filter(str.strip, texts or []))


def names_in(given: str) -> set[str]:
    return {name for comparison in parse_comparisons(given) for name in comparison.names()}


def check_plot(plot: Path | None) -> None:
    """Before the work, so that a wrong name costs none of it."""
    if plot:
        from verifier.report.canvas import figure_format

        figure_format(plot)
