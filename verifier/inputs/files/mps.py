"""MPS and QPS files, in fixed or free columns. Each decimal is the rational that it spells."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from flint import fmpq

from verifier.kernel import ZERO, InputError, excerpt, expect, timed, within

from .lines import Damaged, number_of

_FIELDS = (1, 3), (4, 12), (14, 22), (24, 36), (39, 47), (49, 61)  # of the fixed form
_INFINITE = fmpq(10) ** 20  # from which a bound is none, as for HiGHS and CPLEX
_SENSES = {"MAX": True, "MAXIMIZE": True, "MAXIMISE": True}
_SENSES |= {"MIN": False, "MINIMIZE": False, "MINIMISE": False}
_WITHOUT_A_VALUE = ("FR", "MI", "PL", "BV")
_NOT_COVERED = {
    "QCMATRIX": "quadratic constraints",
    "CSECTION": "cones",
    "SOS": "special ordered sets",
    "INDICATORS": "indicator constraints",
}


class Infinity(NamedTuple):
    sign: int


@dataclass
class MpsFile:
    """What the file says, before its rows get their bounds. Columns go by their numbers.

    The objective is its row, less that row's right side, plus x' quadratic x / 2.
    """

    is_fixed: bool
    title: str = ""
    maximizes: bool = False
    objective: str | None = None
    kinds: dict[str, str] = field(default_factory=dict)
    rows: dict[str, dict[int, fmpq]] = field(default_factory=dict)
    columns: dict[str, int] = field(default_factory=dict)
    sides: dict[str, fmpq | Infinity] = field(default_factory=dict)
    ranges: dict[str, fmpq | Infinity] = field(default_factory=dict)
    lower: dict[int, fmpq | Infinity] = field(default_factory=dict)
    upper: dict[int, fmpq | Infinity] = field(default_factory=dict)
    integers: set[int] = field(default_factory=set)
    quadratic: dict[tuple[int, int], fmpq] = field(default_factory=dict)
    ignored_sets: list[str] = field(default_factory=list)


def read_mps(lines: Sequence[str]) -> MpsFile:
    """Only the fixed form allows spaces in names. If both fail, the later fault is reported."""
    try:
        return _Reader(is_fixed=False).read(lines)
    except Damaged as free:
        try:
            return _Reader(is_fixed=True).read(lines)
        except Damaged as fixed:
            raise InputError(str(max(free, fixed, key=lambda fault: fault.line))) from None


class _Reader:
    def __init__(self, is_fixed: bool):
        self.file, self.section = MpsFile(is_fixed), ""
        self.numbers: dict[str, fmpq] = {}
        self.sets: dict[str, dict[str, set[str]]] = {}  # by section, what each set gives a value
        self.are_integers, self.last_column = False, ""
        self.sections: dict[str, Callable[[list[str]], None]] = {
            "OBJSENSE": self._sense,
            "OBJSENCE": self._sense,
            "OBJNAME": self._objective,
            "ROWS": self._row,
            "COLUMNS": self._column,
            "RHS": self._sides,
            "RANGES": self._sides,
            "BOUNDS": self._bound,
            "QUADOBJ": self._quadratic,
            "QSECTION": self._quadratic,
            "QMATRIX": self._quadratic,
        }

    def read(self, lines: Sequence[str]) -> MpsFile:
        read: Callable[[list[str]], None] = self._outside
        number = 0
        try:
            for number, line in enumerate(timed(lines), 1):
                if not (words := line.split()) or line[0] == "*":
                    if line.upper().startswith("*SENSE:MAX") and not self.section:
                        self.file.maximizes = True  # PuLP records the sense only in this comment
                    continue
                if line[0].isspace() or not self._is_heading(words):
                    read(self._fields(line) if self.file.is_fixed else words)
                elif words[0].upper() == "ENDATA":
                    self._finish(lines[number:])
                    return self.file
                else:
                    read = self._begin(words)
            raise InputError("the file ends without ENDATA, so it may be cut off")
        except InputError as mistake:
            raise Damaged(number, mistake) from None

    def _is_heading(self, words: list[str]) -> bool:
        """A free file's entries may begin in the first column too, and a set may be called RHS."""
        word = words[0].upper()
        if word == "NAME":
            return not self.section
        if word in self.sections or word in _NOT_COVERED:
            takes_a_word = word.startswith(("OBJ", "QS", "QC", "CS")) and word != self.section
            return len(words) == 1 or (takes_a_word and (len(words) == 2 or word == "CSECTION"))
        return word == "ENDATA" and len(words) == 1

    def _begin(self, words: list[str]) -> Callable[[list[str]], None]:
        self.section = word = words[0].upper()
        if word in _NOT_COVERED:
            raise InputError(f"{word} holds {_NOT_COVERED[word]}, which are not covered")
        if word == "NAME":
            self.file.title = " ".join(words[1:])
            return self._outside
        if word == "QSECTION":
            is_objective = words[1:] in ([], [self.file.objective])
            expect(is_objective, "QSECTION holds a quadratic constraint, which is not covered")
        elif words[1:]:
            self.sections[word](words[1:])
        return self.sections[word]

    def _fields(self, line: str) -> list[str]:
        if self.section.startswith("OBJ"):
            return [line.strip()]
        gaps = line[:1] + line[3:4] + line[12:14] + line[22:24] + line[36:39] + line[47:49]
        expect(not gaps.strip() and "\t" not in line, "it does not keep to the fixed columns")
        expect(not line[61:62].strip(), "it does not keep to the fixed columns")
        return list(filter(None, (line[a:b].strip() for a, b in _FIELDS)))

    def _outside(self, words: list[str]) -> None:
        raise InputError(
            f"{excerpt(words[0])} begins no section of an MPS file. A section's name, such as "
            "ROWS, stands in the first column"
        )

    def _sense(self, words: list[str]) -> None:
        sense = " ".join(words).upper()
        expect(sense in _SENSES, "the objective's sense is {}, not MIN or MAX", sense)
        self.file.maximizes = _SENSES[sense]

    def _objective(self, words: list[str]) -> None:
        expect(len(words) == 1 and not self.file.kinds, "OBJNAME takes one name, before ROWS")
        self.file.objective = words[0]

    def _row(self, words: list[str]) -> None:
        file, kind = self.file, words[0].upper()
        if len(words) != 2 or kind not in ("N", "E", "L", "G"):
            raise InputError(f"{excerpt(' '.join(words))} is not N, E, L or G and a row's name")
        expect(words[1] not in file.kinds, "the row {} is declared twice", words[1])
        file.kinds[words[1]], file.rows[words[1]] = kind, {}
        if kind == "N" and file.objective is None:
            file.objective = words[1]

    def _column(self, words: list[str]) -> None:
        file, name = self.file, words[0]
        if len(words) == 3 and words[1].upper() == "'MARKER'":
            mark = words[2].upper()
            expect(mark in ("'INTORG'", "'INTEND'"), "the marker {} is not covered", mark)
            self.are_integers = mark == "'INTORG'"
            return
        if len(words) not in (3, 5):
            raise InputError(f"{excerpt(' '.join(words))} is not a column with rows and numbers")
        if name != self.last_column:
            self.last_column, j = name, file.columns.setdefault(name, len(file.columns))
            within("variables", len(file.columns))
            if self.are_integers:
                file.integers.add(j)
        j = file.columns[name]
        for k in range(1, len(words), 2):
            row = file.rows.get(words[k])
            if row is None:
                raise InputError(f"the row {excerpt(words[k])} is not declared in ROWS")
            if j in row:
                raise InputError(
                    f"the column {excerpt(name)} has the row {excerpt(words[k])} twice"
                )
            row[j] = self._number(words[k + 1])

    def _sides(self, words: list[str]) -> None:
        found = self.file.sides if self.section == "RHS" else self.file.ranges
        expect(2 <= len(words) <= 5, "{} is not rows with numbers", " ".join(words))
        name, pairs = (words[0], words[1:]) if len(words) % 2 else ("", words)
        if not self._is_first_set(name, pairs[::2]):
            return
        for row, text in zip(pairs[::2], pairs[1::2], strict=True):
            expect(row in self.file.kinds, "the row {} is not declared in ROWS", row)
            expect(row not in found, f"the row {{}} is in {self.section} twice", row)
            found[row] = self._limit(text)

    def _bound(self, words: list[str]) -> None:
        file, kind = self.file, words[0].upper()
        if kind in _WITHOUT_A_VALUE:
            has_set = len(words) == 4 or (len(words) == 3 and words[2] in file.columns)
        else:
            has_set = len(words) == 4
        name, rest = (words[1], words[2:]) if has_set else ("", words[1:])
        if (
            len(rest) == 2
            and not has_set
            and rest[1] in file.columns
            and rest[0] not in file.columns
        ):
            raise InputError(f"the bound of {excerpt(rest[1])} lacks its number")
        is_whole = len(rest) == 2 or (len(rest) == 1 and kind in _WITHOUT_A_VALUE)
        expect(is_whole, "{} is not a kind of bound, a column and a number", " ".join(words))
        j, value = self._known(rest[0]), self._limit(rest[1]) if rest[1:] else ZERO
        ends: dict[str, tuple[fmpq | Infinity | None, fmpq | Infinity | None]] = {
            "LO": (value, None),
            "LI": (value, None),
            "UP": (None, value),
            "UI": (None, value),
            "FX": (value, value),
            "FR": (Infinity(-1), Infinity(1)),
            "MI": (Infinity(-1), None),
            "PL": (None, Infinity(1)),
            "BV": (ZERO, fmpq(1)),
        }
        expect(kind not in ("SC", "SI"), "semicontinuous variables are not covered")
        expect(kind in ends, "{} is no kind of bound", kind)
        sides = [f"{side} {j}" for side, end in enumerate(ends[kind]) if end is not None]
        if not self._is_first_set(name, sides):
            return
        for bounds, end in zip((file.lower, file.upper), ends[kind], strict=True):
            if end is not None:
                is_new = bounds.setdefault(j, end) == end
                expect(is_new, "the column {} gets two different bounds on one side", rest[0])
        if kind in ("LI", "UI", "BV"):
            file.integers.add(j)

    def _quadratic(self, words: list[str]) -> None:
        """QMATRIX lists the whole matrix. The others list one triangle."""
        expect(len(words) in (3, 5), "{} is not two columns and a number", " ".join(words))
        i, entries = self._known(words[0]), self.file.quadratic
        for column, text in zip(words[1::2], words[2::2], strict=True):
            j = self._known(column)
            expect(
                (i, j) not in entries,
                f"the entry {{}} is in {self.section} twice",
                f"{words[0]} {column}",
            )
            entries[i, j] = self._number(text)
            if self.section != "QMATRIX":
                entries[j, i] = entries[i, j]

    def _finish(self, rest: Sequence[str]) -> None:
        file, names = self.file, list(self.file.columns)
        more = next((x for x in rest if x.strip(" \t\x1a") and x[0] != "*"), "")
        expect(not more, "ENDATA is followed by {}", more.strip())
        expect(bool(names), "the file has no columns")
        self._settle_the_sets()
        for name in (name for name in names if name[0] in "*#$%"):
            is_a_name = name[1:] and name[1:] not in file.columns
            expect(bool(is_a_name), "{} is no comment, which needs * in the first column", name)
        is_known = file.objective is None or file.kinds.get(file.objective) == "N"
        expect(is_known, "the objective {} is no N row", file.objective)
        for (i, j), x in timed(file.quadratic.items()):
            is_mirrored = file.quadratic.get((j, i), ZERO) == x
            expect(is_mirrored, "QMATRIX is not symmetric at {}", f"{names[i]} {names[j]}")

    def _is_first_set(self, name: str, subjects: list[str]) -> bool:
        sets = self.sets.setdefault(self.section, {})
        sets.setdefault(name, set()).update(subjects)
        return name == next(iter(sets))

    def _settle_the_sets(self) -> None:
        """The first set counts. A later one that repeats nothing of it may be meant to join it."""
        for section, sets in self.sets.items():
            first, *others = sets
            for name in others:
                if sets[first].isdisjoint(sets[name]):
                    raise InputError(
                        f"{section} has the sets {excerpt(first)} and {excerpt(name)}. Some "
                        "solvers join them, and others read the first. Give them one name, or "
                        "remove one"
                    )
                self.file.ignored_sets.append(name)

    def _known(self, column: str) -> int:
        expect(column in self.file.columns, "the column {} is not declared in COLUMNS", column)
        return self.file.columns[column]

    def _number(self, text: str) -> fmpq:
        if (number := self.numbers.get(text)) is None:
            self.numbers[text] = number = number_of(text)
        return number

    def _limit(self, text: str) -> fmpq | Infinity:
        if text.lower().lstrip("+-") in ("inf", "infinity") or abs(self._number(text)) >= _INFINITE:
            return Infinity(-1 if text[0] == "-" else 1)
        return self._number(text)
