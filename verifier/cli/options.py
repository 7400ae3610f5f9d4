"""Options that several commands share, and the problem that they describe."""

import csv
import inspect
import re
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass
from functools import partial, wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypeVar

from typer import Argument, Option

import verifier
from verifier.kernel import (
    PENALTIES,
    InputError,
    excerpt,
    expect,
    parse_proposition,
    time_left,
    time_limited,
)

from .outputs import refuse_clashes

if TYPE_CHECKING:
    from verifier import Distribution, Problem

T = TypeVar("T")
_UNCOUNTED = 0.2  # seconds of reading that leave the time limit as it was given
File = Annotated[
    Path, Argument(help="A CSV table or LIBSVM text, one atom a row.", show_default=False)
]
Loss = Annotated[
    str, Option("--loss", metavar="L", help="A name such as hinge or logistic, or a formula in z.")
]
Losses = Annotated[
    list[str],
    Option(
        "--loss", metavar="L", help="A name, or a formula in z. A claim may have several NAME=L."
    ),
]
Claim = Annotated[
    list[str],
    Option("--claim", metavar="C", help="Comparisons on optimum, best_error, w and the like."),
]
NoBias = Annotated[bool, Option("--no-bias", help="Leave out the bias w0.")]
Given = Annotated[
    list[str] | None,
    Option("--given", metavar="G", help="Hypotheses: comparisons, separated by commas."),
]
AsJson = Annotated[bool, Option("--json", help="Print one JSON object.")]
Certificate = Annotated[
    Path | None, Option("--certificate", metavar="OUT", help="Save the certificate.")
]
Smtlib = Annotated[
    Path | None, Option("--smtlib", metavar="OUT", help="Save the formulas that z3 decided.")
]
Plot = Annotated[
    Path | None, Option("--plot", metavar="OUT", help="Draw a figure (.pdf, .png or .svg).")
]
Latex = Annotated[Path | None, Option("--latex", metavar="OUT", help="Save the table as LaTeX.")]
TimeLimit = Annotated[
    float, Option("--time-limit", metavar="SECONDS", help="Then the answer is undecided.")
]
Certificates = Annotated[
    list[Path], Argument(metavar="CERTIFICATE...", help="Files, or folders of .json files.")
]
LimitForEach = Annotated[
    float, Option(metavar="SECONDS", min=0.001, max=1e8, help="For each certificate.")
]
Jobs = Annotated[
    int, Option("--jobs", metavar="N", help="Processes to use; -1 is one for each core.")
]
Exact = Annotated[bool, Option("--exact", help="Find a rational optimum however long it is.")]
Relax = Annotated[bool, Option("--relax", help="Let a file's integer variables be real.")]
Digits = Annotated[
    int, Option("--digits", metavar="N", help="Digits to which enclosures are tight.")
]


def _option(flag: str, metavar: str, help: str) -> object:
    return Option(flag, metavar=metavar, help=help)


Ridge = Annotated[str, _option("--ridge", "LAMBDA", "Add LAMBDA/2 |w|^2 to the risk.")]
L1 = Annotated[str, _option("--l1", "LAMBDA", "Add LAMBDA |w|_1 to the risk.")]
Noise = Annotated[str, _option("--noise", "ETA", "Train with labels flipped at this rate.")]
Ball = Annotated[str | None, _option("--ball", "B", "Keep the Euclidean norm of w at most B.")]


@dataclass(frozen=True, kw_only=True)
class Reading:
    """The options that say how to read a table."""

    label: Annotated[
        str | None, _option("--label", "COLUMN", "The label's column, by title or number.")
    ] = None
    positive: Annotated[str | None, _option("--positive", "VALUE", "The positive label.")] = None
    features: Annotated[
        str | None, _option("--features", "A,B", "The features' columns, and no others.")
    ] = None
    weights: Annotated[
        str | None, _option("--weights", "COLUMN", "The column of the rows' weights.")
    ] = None
    drop: Annotated[list[str] | None, _option("--drop", "COLUMN", "Ignore a column.")] = None
    header: Annotated[bool, Option("--header", help="The first row is a header.")] = False
    no_header: Annotated[bool, Option("--no-header", help="The first row is an atom.")] = False

    def distribution(
        self, file: Path, parameters: Collection[str] | None, noise: str | None = None
    ) -> "Distribution":
        expect(
            not (self.header and self.no_header), "--header and --no-header contradict each other"
        )
        return verifier.Distribution.from_file(
            file,
            parameters=parameters,
            label=self.label,
            positive=self.positive,
            drop=self.drop or (),
            features=None if self.features is None else next(csv.reader([self.features])),
            weights=self.weights,
            header=self.header if self.header or self.no_header else None,
            noise_column=noise,
        )


@dataclass(frozen=True, kw_only=True)
class Source(Reading):
    """The options of every command that poses a problem on a FILE."""

    file: File
    loss: Losses
    settings: Annotated[list[str] | None, _option("--set", "P=V", "Give a parameter a value.")] = (
        None
    )
    no_bias: NoBias = False
    ridge: Ridge = "0"
    l1: L1 = "0"
    noise: Noise = "0"

    ball: Ball = None
    negative_loss: Annotated[
        str | None, _option("--negative-loss", "L", "The loss of the label -1.")
    ] = None
    noise_column: Annotated[
        str | None, _option("--noise-column", "COLUMN", "Each atom's own flip rate.")
    ] = None
    test: Annotated[Path | None, _option("--test", "FILE", "Measure the errors on this table.")] = (
        None
    )

    def problem(self, ranging: Collection[str] = ()) -> "Problem":
        expect(len(self.loss) == 1, "--loss is given twice")
        expect("" in named_losses(self.loss), "only a claim can have named losses")
        return self.problems(ranging)[""]

    def problems(self, ranging: Collection[str] = ()) -> dict[str, "Problem"]:
        values = assignments(self.settings or [], "--set takes P=V")
        names = {*values, *ranging}
        distribution = self.distribution(self.file, names, self.noise_column)
        terms = {
            name: text for name in (*PENALTIES, "noise") if (text := getattr(self, name)) != "0"
        }
        test = self._test_table(self.test, names, distribution) if self.test else None
        if test:
            second = f"Read {self.test}, for the errors: {test.description}"
            distribution.description = f"{distribution.description}. {second}"
        posed = partial(
            verifier.Problem,
            distribution,
            bias=not self.no_bias,
            ball=self.ball,
            negative_loss=self.negative_loss,
            test=test,
            **terms,
        )
        problems = {name: posed(loss=loss) for name, loss in named_losses(self.loss).items()}
        from verifier.inputs.distribution import settings_for

        settings_for(values, set[str]().union(*(p.parameters for p in problems.values())))
        return {
            k: p.at(**{n: values[n] for n in values if n in p.parameters})
            for k, p in problems.items()
        }

    def _test_table(self, file: Path, names: set[str], first: "Distribution") -> "Distribution":
        """It is read as the first table is, but needs no flip rates."""
        if self.noise_column:
            with suppress(InputError):
                if (
                    test := self.distribution(file, names, self.noise_column)
                ).dimension == first.dimension:
                    return test
        return self.distribution(file, names)

    def refuse_to_overwrite_input(self, *outputs: Path | None) -> None:
        refuse_clashes(*outputs, inputs=(self.file, self.test))

    def account(self, problem: "Problem") -> str:
        return f"Read {self.file}: {problem.distribution.description}.\n"


def within_time(seconds: float, read: Callable[[], T]) -> tuple[T, float]:
    """What is read, and what its reading leaves of the time limit."""
    expect(seconds > 0, "the time limit must be positive")
    with time_limited(seconds):
        found, left = read(), time_left()
    return found, seconds if seconds - left < _UNCOUNTED else round(left, 1) or left


def named_losses(texts: list[str]) -> dict[str, str]:
    """One without a name is under the empty name."""
    losses: dict[str, str] = {}
    for text in texts:
        name, _, loss = (part.strip() for part in text.rpartition("="))
        expect(name not in losses, "--loss is given twice. For a claim on several, write NAME=L")
        losses[name] = loss
    return losses


def with_option_groups(command: Callable[..., int]) -> Callable[..., int]:
    """Shows typer the fields of a command's first argument, if it is a group, as options."""
    first, *others = inspect.signature(command).parameters.values()
    if first.annotation not in (Reading, Source):
        return command
    group = inspect.signature(first.annotation).parameters

    @wraps(command)
    def run(**options: object) -> int:
        return command(first.annotation(**{name: options.pop(name) for name in group}), **options)

    listed = [p.replace(kind=p.KEYWORD_ONLY) for p in (*group.values(), *others)]
    listed.sort(key=lambda p: p.default is not p.empty)
    vars(run)["__signature__"] = inspect.Signature(listed)
    run.__annotations__ = {p.name: p.annotation for p in listed}
    return run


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
    return parse_proposition(given).names()


def check_plot(plot: Path | None) -> None:
    """Before the work, so that a wrong name costs none of it."""
    if plot:
        from verifier.report.canvas import figure_format

        figure_format(plot)


def certificate_files(paths: list[Path]) -> list[Path]:
    for path in paths:
        expect(path.is_file() or path.is_dir(), f"{path}: no such file or folder")
    found = (
        f for path in paths for f in (sorted(path.rglob("*.json")) if path.is_dir() else [path])
    )
    files = [f for f in found if f.is_file()]
    expect(bool(files), "no certificates were found")
    return files
