"""Which columns of a table are the features, the label and the weights, and which are left out."""

import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

from verifier.inputs.labels import label_key
from verifier.kernel import InputError, excerpt, expect

from .doubts import ROW_NAMES, is_measurement
from .headers import Layout

_WEIGHTS = re.compile(r"mass|(sample[ _])?weights?")
_MEASUREMENTS = ("weight", "weights")  # a `mass` needs no such care, since it must sum to 1
_LABELS = ("y", "target", "class")
_LISTED = 12


class Choices(NamedTuple):
    """What the user says of a file. Columns are named by title, or by number from 1."""

    parameters: Collection[str] | None = None
    label: str | None = None
    positive: str | None = None
    drop: Sequence[str] = ()
    features: Sequence[str] = ()
    weights: str | None = None
    header: bool | None = None
    noise: str | None = None


class Columns:
    def __init__(self, layout: Layout, used: Sequence[int], choices: Choices):
        self.header, self.lines = layout.header, layout.lines
        self.titles = {j: self.header.cells[j] if self.header else str(j + 1) for j in used}
        chosen, dropped = (
            list(map(self._find, names)) for names in (choices.features, choices.drop)
        )
        label, weights, self.noise = (
            None if x is None else self._find(x)
            for x in (choices.label, choices.weights, choices.noise)
        )
        claimed = [
            *chosen,
            *set(dropped),
            *(j for j in (label, weights, self.noise) if j is not None),
        ]
        if twice := [j for j in claimed if claimed.count(j) > 1]:
            raise InputError(f"{self.place(twice[0])} is named twice among the options")
        free = [j for j in self.titles if j not in claimed and not self._names_rows(j)]
        self.weights = self._conventional_weights(free) if weights is None else weights
        self.are_masses = self.weights != weights and self._key(self.weights) == "mass"
        free = [j for j in free if j != self.weights]
        self.label = self._conventional_label(free) if label is None else label
        self.features = chosen or [j for j in free if j != self.label]
        kept = {*self.features, self.label, self.weights, self.noise}
        self.left_out = [j for j in self.titles if j not in kept]
        expect(bool(self.features), f"no column is left as a feature{self._advice()}")
        for j in set(self.features) - set(chosen):
            untitled = f"column {j + 1} has no title. Give it one, or use --drop {self.number(j)}"
            expect(bool(self.titles[j]), untitled)
        for j in () if chosen else set(self.left_out) - set(dropped):
            expect(
                self._key(j) != "index" or not is_measurement([x.cells[j] for x in self.lines]),
                f"{self.place(j)} is titled like row names, but holds decimals. List it in "
                f"--features, or leave it out with --drop {self.number(j)}",
            )
        if weights is None and self._key(self.weights) in _MEASUREMENTS:
            self._refuse_weight_among_features()

    def place(self, j: int) -> str:
        return f"column {j + 1}" + (f" ({excerpt(self.titles[j])})" if self.header else "")

    def number(self, j: int) -> str:
        """How an option names this column by its number."""
        return f"@{j + 1}" if self.header and str(j + 1) in self.header.cells else str(j + 1)

    def listing(self, columns: Sequence[int]) -> str:
        names = [
            excerpt(self.titles[j]) if self.header and self.titles[j] else f"column {j + 1}"
            for j in columns
        ]
        return ", ".join(
            names if len(names) <= _LISTED else [*names[: _LISTED - 2], "...", names[-1]]
        )

    def _key(self, j: int | None) -> str:
        return self.titles[j].casefold() if j is not None and self.header else ""

    def _names_rows(self, j: int) -> bool:
        is_untitled = self.header is not None and j == 0 and not self.titles[j]
        return is_untitled or bool(ROW_NAMES.fullmatch(self._key(j)))

    def _find(self, name: str) -> int:
        found = [j for j in self.titles if self._key(j) == name.strip().casefold() and self.header]
        expect(len(found) < 2, f"{len(found)} columns are titled {excerpt(name)}: give a number")
        numbered = [j for j in self.titles if str(j + 1) == name.strip().removeprefix("@")]
        if found and numbered and found != numbered:
            raise InputError(
                f"{excerpt(name)} is the title of column {found[0] + 1}, and another's number. "
                f"Write @{found[0] + 1} or @{numbered[0] + 1}, which name a column by its number"
            )
        found = found or numbered
        expect(
            bool(found), f"there is no column {excerpt(name)} among {self.listing([*self.titles])}"
        )
        return found[0]

    def _conventional_weights(self, free: list[int]) -> int | None:
        found = [j for j in free if _WEIGHTS.fullmatch(self._key(j))]
        both = " and ".join(map(self.place, found))
        expect(len(found) < 2, f"{both} may each be the weights: name one in --weights")
        return found[0] if found else None

    def _refuse_weight_among_features(self) -> None:
        """A body's weight has that title too. Masses stand after the label, apart from features."""
        j = self.weights
        assert j is not None
        expect(
            max(self.features) < self.label < j,
            f"{self.place(j)} stands among the features, so it may be a measurement or the rows' "
            "weights. List it in --features, name it in --weights, or leave it out with --drop",
        )

    def _conventional_label(self, free: list[int]) -> int:
        titled = [j for j in free if self._key(j) == "label"]
        expect(
            len(titled) < 2, f"{len(titled)} columns are titled 'label': give a number in --label"
        )
        expect(bool(free), f"no column is left as the label{self._advice()}")
        if titled:
            return titled[0]
        for j in free[:-1]:
            is_coordinate = self._key(j) == "y" and self._key(free[-1]) in _LABELS
            if self._key(j) in _LABELS and not is_coordinate:
                expect(
                    len({label_key(cell) for cell in {x.cells[j] for x in self.lines}}) != 2,
                    f"the label may be {self.place(j)} or the last, {self.place(free[-1])}. "
                    "Name it in --label",
                )
        return free[-1]

    def _advice(self) -> str:
        return (
            f", among {self.listing([*self.titles])}. A table needs a feature column and a label "
            "column: name them in --features and --label"
        )
