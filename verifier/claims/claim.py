"""What an author writes down: claims, their figures, and the paper that they belong to."""

import inspect
import re
import traceback
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import TypeAlias

from verifier.api.problem import Problem
from verifier.api.statement import Statement
from verifier.kernel.refusals import excerpt, expect
from verifier.model.distribution import Distribution
from verifier.model.formulas import Value

VERDICTS = ("proved", "refuted", "undecided")
BUILT = "__claims_built__"
_ID = re.compile(r"[A-Za-z0-9][A-Za-z0-9._-]*(/[A-Za-z0-9][A-Za-z0-9._-]*)*")


@dataclass(frozen=True)
class AtomsFigure:
    """A distribution in one or two dimensions, with named predictors (w..., w0)."""

    caption: str
    distribution: Distribution
    predictors: Mapping[str, Sequence[Value]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        features = self.distribution.dimension
        expect(features <= 2, f"only one or two features can be drawn, not {features}")
        expect(not self.distribution.parameters, "a figure needs a value for every parameter")
        for name, v in self.predictors.items():
            flat = len(v) - features in (0, 1) and not any(isinstance(x, list | tuple) for x in v)
            expect(flat, "the predictor {} is not a flat list of the weights and then w0", name)


@dataclass(frozen=True)
class CurvesFigure:
    """Named formulas in one parameter. A Problem among them is drawn as its certified optima."""

    caption: str
    parameter: str
    between: tuple[Value, Value]
    curves: Mapping[str, "Value | Problem"]


@dataclass(frozen=True)
class GuaranteeFigure:
    """EG of several losses, along whichever of nu and B is a list, beside named `bounds`."""

    caption: str
    losses: Sequence[str]
    nu: Value | Sequence[Value]
    B: Value | Sequence[Value]
    bounds: Mapping[str, Value] = field(default_factory=dict)


Figure: TypeAlias = AtomsFigure | CurvesFigure | GuaranteeFigure


@dataclass(frozen=True)
class Claim:
    """One result. In its texts, `formulas` between backquotes are typeset.

    `formal` is one statement, several that must all hold, or none for an open question. With an
    `argument`, they are the algebra inside that written step. With `samples`, the one statement is
    only tried at those points. `expected` is compared with the verdict, and never informs it.
    """

    id: str
    title: str
    formal: Statement | Sequence[Statement]
    _: KW_ONLY
    expected: str = "proved"
    says: str = ""
    remark: str = ""
    fault: str = ""
    assumes: Sequence[str] = ()
    argument: str = ""
    derivation: Sequence[tuple[str, Value]] = ()
    samples: Sequence[Mapping[str, Value]] = ()
    figures: Sequence[Figure] = ()
    time_limit: float = 120

    def __post_init__(self) -> None:
        expect(
            bool(_ID.fullmatch(self.id)),
            f"the id {excerpt(self.id)} is not letters, digits and . _ - /",
        )
        expect(
            self.expected in VERDICTS, f"{self.id}: expected must be one of {', '.join(VERDICTS)}"
        )
        expect(
            all(isinstance(s, Statement) for s in self.statements),
            f"{self.id}: formal must hold Statements",
        )
        expect(
            not self.samples or len(self.statements) == 1, f"{self.id}: samples need one statement"
        )
        expect(not isinstance(self.assumes, str), f"{self.id}: assumes must be a list of ids")
        # The file that is being loaded keeps a list, so that no claim of its goes unnoticed.
        frames = (frame for frame, _ in traceback.walk_stack(inspect.currentframe()))
        if loading := next((f for f in frames if f.f_code.co_name == "<module>"), None):
            loading.f_globals.get(BUILT, []).append(self.id)

    @property
    def statements(self) -> tuple[Statement, ...]:
        return tuple(self.formal) if isinstance(self.formal, list | tuple) else (self.formal,)  # type: ignore[return-value]

    @property
    def slug(self) -> str:
        """The stem of its files."""
        return self.id.replace("/", "--")


@dataclass(frozen=True)
class Paper:
    """The report's front matter. `order` lists ids, or their first parts, in reading order."""

    title: str
    _: KW_ONLY
    source: str = ""
    summary: str = ""
    not_checked: Sequence[str] = ()
    order: Sequence[str] = ()
