"""What an author writes down: claims, and the paper that they belong to."""

import inspect
import re
import traceback
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field

from verifier.api.statement import Statement
from verifier.inputs.formulas import Claimed, Value, as_formula_or_proposition
from verifier.kernel import InputError, Ruled, excerpt, expect

from .comparison import Comparison
from .figures import Figure

VERDICTS = (Ruled.PROVED, Ruled.REFUTED, Ruled.UNDECIDED)
WEIGHTS = ("substance", "convention", "misprint")  # of a refutation, gravest first
BUILT = "__claims_built__"
_ID = re.compile(r"[A-Za-z0-9][A-Za-z0-9._-]*(/[A-Za-z0-9][A-Za-z0-9._-]*)*")


@dataclass(frozen=True)
class Claim:
    """One result. In its texts, `formulas` between backquotes are typeset, and [@key] is cited.

    `formal` is one statement, several that must all hold, or none for an open question. With an
    `argument`, they are the algebra inside that written step. With `samples`, the one statement is
    only tried at those points. `expected` is compared with the verdict, and never informs it.
    `says` is the claim in words, and `instead` is what holds in place of a refuted one.
    `coq` is the whole claim as a Coq statement, with a proof of it, for one that has an argument.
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
    derivation: Sequence[tuple[str, Value | Claimed]] = ()
    samples: Sequence[Mapping[str, Value]] = ()
    figures: Sequence[Figure] = ()
    time_limit: float = 120
    place: str = ""
    weight: str = ""
    instead: str = ""
    printed: Sequence[tuple[str, Value]] = ()
    comparisons: Sequence[Comparison] = ()
    coq: tuple[str, str] | None = None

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
        expect(
            self.weight in ("", *WEIGHTS), f"{self.id}: weight must be one of {', '.join(WEIGHTS)}"
        )
        if self.coq is not None:
            is_pair = isinstance(self.coq, tuple | list) and [*map(type, self.coq)] == [str, str]
            expect(is_pair, f"{self.id}: coq must be two texts, a statement and its proof")
            expect(bool(self.argument), f"{self.id}: coq is for a claim with an argument")
        for _, formula in (*self.derivation, *self.printed):
            try:
                as_formula_or_proposition(formula)
            except InputError as error:
                raise InputError(
                    f"{self.id}: a step takes a formula or comparisons: {error}"
                ) from None
        # The file that is being loaded keeps a list, so that no claim of its goes unnoticed.
        frames = (frame for frame, _ in traceback.walk_stack(inspect.currentframe()))
        if loading := next((f for f in frames if f.f_code.co_name == "<module>"), None):
            loading.f_globals.get(BUILT, []).append(self)

    @property
    def statements(self) -> tuple[Statement, ...]:
        return tuple(self.formal) if isinstance(self.formal, Sequence) else (self.formal,)

    @property
    def head(self) -> str:
        """The id of the result that it belongs to."""
        return self.id.partition("/")[0]

    @property
    def name(self) -> str:
        """For running text: its place without the section, or the title of a further claim."""
        if self.id != self.head and self.title:
            return f"“{self.title}”"
        return re.sub(r" \([^()]*[A-Za-z][^()]*\)$", "", self.place) or self.id

    @property
    def slug(self) -> str:
        """The stem of its files."""
        return self.id.replace("/", "--")

    def stem_of(self, k: int) -> str:
        """Of the files for the statement at this index."""
        return self.slug + (f"+{k + 1}" if len(self.statements) > 1 else "")


@dataclass(frozen=True)
class Paper:
    """The report's front matter. `order` lists ids, or their first parts, in reading order.

    `main` is the id of a result that gets a section of its own, before the others.
    `references` has the text of each key that is cited.
    """

    title: str
    _: KW_ONLY
    source: str = ""
    summary: str = ""
    not_checked: Sequence[str] = ()
    order: Sequence[str] = ()
    notation: str = ""
    main: str = ""
    references: Mapping[str, str] = field(default_factory=dict)
    figures: Sequence[Figure] = ()
