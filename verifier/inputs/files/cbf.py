"""The Conic Benchmark Format, up to version 3. Indices count from 0."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate

from flint import fmpq

from verifier.kernel import (
    EQUAL_TO_ZERO,
    EXPONENTIAL,
    LIMITS,
    NONNEGATIVE,
    ONE,
    SECOND_ORDER,
    SEMIDEFINITE,
    ZERO,
    Cone,
    InputError,
    Model,
    PowerCone,
    excerpt,
    expect,
    place_in_triangle,
    timed,
    triangle,
    within,
)

from ..models.assembly import Assembly
from ..models.combinations import Combination, constant
from ..models.names import Namer
from ..models.shapes import Arrays, UsersConstraint
from .lines import Damaged, index_of, number_of, refuse_integers

_COUNTS = range(LIMITS["terms of a program"] + 1)
_POWER = re.compile(r"@(\d+):POW(\*?)")
# What each index of a section's entries chooses. A row is an affine form that the entry adds to.
_COORDINATES = {
    "OBJFCOORD": ("objective", "matrix"),
    "OBJACOORD": ("objective", "variable"),
    "OBJBCOORD": ("objective", "constant"),
    "FCOORD": ("row", "matrix"),
    "ACOORD": ("row", "variable"),
    "BCOORD": ("row", "constant"),
    "HCOORD": ("cell", "variable"),
    "DCOORD": ("cell", "constant"),
}
_Key = tuple[str, int, int]  # of a row, or of a variable: its kind, its number and its place


class _File:
    def __init__(self, lines: Sequence[str]):
        self.number, self.lines = 0, self._words(lines)
        self.maximizes, self.integers = False, list[int]()
        self.cones: dict[str, list[tuple[str, int]]] = {"VAR": [], "CON": []}
        self.orders: dict[str, list[int]] = {"PSDVAR": [], "PSDCON": []}
        self.weights: dict[str, list[list[fmpq]]] = {"": [], "*": []}
        self.counts = {"VAR": 0, "CON": 0}
        self.rows: defaultdict[_Key, dict[_Key, fmpq]] = defaultdict(dict)

    def _words(self, lines: Sequence[str]) -> Iterator[list[str]]:
        for self.number, line in enumerate(timed(lines), 1):
            if (words := line.upper().split()) and words[0][0] != "#":
                yield words

    def _next(self, count: int) -> list[str]:
        words = next(self.lines, [])
        expect(bool(words), "the file ends within a section, so it may be cut off")
        expect(len(words) == count, f"expected {count} field(s), and found {{}}", " ".join(words))
        return words

    def _index(self, allowed: range = _COUNTS) -> int:
        return index_of(self._next(1)[0], allowed)

    def read(self) -> None:
        seen = set[str]()
        for words in self.lines:
            section = " ".join(words)
            expect(section == "VER" or bool(seen), "a CBF file begins with VER, not {}", section)
            expect(section not in seen, "the section {} comes twice", section)
            seen.add(section)
            self._section(section)
        expect("OBJSENSE" in seen, "the file has no OBJSENSE")
        expect(bool(self.counts["VAR"] or self.orders["PSDVAR"]), "the file has no variables")

    def _section(self, section: str) -> None:
        if section == "VER":
            self._index(range(1, 4))
        elif section == "OBJSENSE":
            (sense,) = self._next(1)
            expect(sense in ("MIN", "MAX"), "the objective's sense is {}, not MIN or MAX", sense)
            self.maximizes = sense == "MAX"
        elif section in self.cones:
            self.counts[section], count = (index_of(x, _COUNTS) for x in self._next(2))
            lines = (self._next(2) for _ in range(count))
            self.cones[section] = [(name, index_of(size, _COUNTS[1:])) for name, size in lines]
            fits = sum(size for _, size in self.cones[section]) == self.counts[section]
            expect(fits, f"the sizes of the cones do not sum to {self.counts[section]}")
        elif section in self.orders:
            self.orders[section] = [self._index(_COUNTS[1:]) for _ in range(self._index())]
            within("order of a matrix", max(self.orders[section], default=0))
            within("terms of a program", sum(n * n // 2 for n in self.orders[section]))
        elif section in ("POWCONES", "POW*CONES"):
            for _ in range(index_of(self._next(2)[0], _COUNTS)):
                weights = [number_of(self._next(1)[0]) for _ in range(self._index())]
                self.weights["*" if "*" in section else ""].append(weights)
        elif section == "INT":
            self.integers = [self._index(range(self.counts["VAR"])) for _ in range(self._index())]
        else:
            expect(section in _COORDINATES, "{} is no section that is covered", section)
            for _ in range(1 if section == "OBJBCOORD" else self._index()):
                self._entry(*_COORDINATES[section])

    def _entry(self, row_kind: str, term_kind: str) -> None:
        lengths = {"objective": 0, "row": 1, "cell": 3, "matrix": 3, "variable": 1, "constant": 0}
        *indices, text = self._next(lengths[row_kind] + lengths[term_kind] + 1)
        pending, value = iter(indices), number_of(text)

        def index(count: int) -> int:
            return index_of(next(pending), range(count))

        counts = {"row": self.counts["CON"], "variable": self.counts["VAR"]}
        counts |= {"cell": len(self.orders["PSDCON"]), "matrix": len(self.orders["PSDVAR"])}
        numbers = {kind: index(counts[kind]) for kind in (row_kind, term_kind) if kind in counts}
        places = {}
        for kind, section in ("cell", "PSDCON"), ("matrix", "PSDVAR"):
            if kind in numbers:
                i, j = (index(self.orders[section][numbers[kind]]) for _ in range(2))
                places[kind] = place_in_triangle(i, j)
                value *= 2 if kind == "matrix" and i != j else 1
        row, term = ((k, numbers.get(k, 0), places.get(k, 0)) for k in (row_kind, term_kind))
        expect(term not in self.rows[row], "this entry is listed twice")
        self.rows[row][term] = value

    def in_a_cone(self, name: str, s: list[Combination]) -> tuple[Cone, list[Combination]]:
        """The kernel's cone, and the forms that must lie in it, for a run of a curved cone."""

        def times(factor: fmpq, x: Combination) -> Combination:
            return constant(factor) * x

        if name == "Q":
            return SECOND_ORDER, s if s[1:] else [*s, constant(ZERO)]
        if name == "QR" and s[1:]:  # 2 a b >= |u|^2
            half = times(fmpq(1, 2), s[1])
            return SECOND_ORDER, [s[0] + half, s[0] - half, *s[2:]]
        if name in ("EXP", "EXP*") and len(s) == 3:
            return EXPONENTIAL, s[::-1] if name == "EXP" else [s[2] - s[1], -s[2], s[0]]
        if (power := _POWER.fullmatch(name)) and len(s) == 3:
            listed = self.weights[power[2]]
            weights = listed[index_of(power[1], range(len(listed)))]
            if len(weights) == 2 and min(weights) > 0:
                e = weights[0] / (weights[0] + weights[1])
                scales = (1 / e, 1 / (1 - e), ONE) if power[2] else (ONE,) * 3
                return PowerCone(e), list(map(times, scales, s))
        raise InputError(f"the cone {excerpt(name)} of size {len(s)} is not covered")


def cbf_program(lines: Sequence[str], relax: bool) -> tuple[Model, Arrays]:
    file = _File(lines)
    try:
        file.read()
    except InputError as mistake:
        raise Damaged(file.number, mistake) from None
    if file.integers and not relax:
        refuse_integers(f"x{file.integers[0]}")
    within("variables", file.counts["VAR"] + sum(n * (n + 1) // 2 for n in file.orders["PSDVAR"]))
    assembly, arrays = Assembly(Namer(())), Arrays()
    scalars = assembly.add_variables([f"x{j}" for j in range(file.counts["VAR"])])
    matrices = [
        assembly.add_variables([f"X{k}_{i}_{j}" for i, j in triangle(order)])
        for k, order in enumerate(file.orders["PSDVAR"])
    ]

    def form(*row: *tuple[str, int, int]) -> Combination:
        terms = {"constant": lambda *_: constant(ONE), "variable": lambda j, _: scalars[j]}
        terms["matrix"] = lambda k, place: matrices[k][place]
        return Combination.of((x, terms[kind](*at)) for (kind, *at), x in file.rows[row].items())

    rows = [form("row", i, 0) for i in timed(range(file.counts["CON"]))]
    for section, noun, forms in ("CON", "row", rows), ("VAR", "variable", scalars):
        starts = accumulate((size for _, size in file.cones[section]), initial=0)
        for (name, size), start in zip(file.cones[section], starts, strict=False):
            arrays.constraints += _posed(
                assembly, file.in_a_cone, name, noun, start, forms[start : start + size]
            )
    cells = [
        [form("cell", k, place) for place in range(order * (order + 1) // 2)]
        for k, order in enumerate(file.orders["PSDCON"])
    ]
    for section, noun, listed in (
        ("PSDCON", "matrix constraint", cells),
        ("PSDVAR", "matrix variable", matrices),
    ):
        for k, (order, slacks) in enumerate(zip(file.orders[section], listed, strict=True)):
            added = assembly.add_in_a_cone(SEMIDEFINITE, slacks) or []
            arrays.constraints.append(UsersConstraint.of_a_matrix(f"{noun} {k}", order, added))
    sense, columns = "maximize" if file.maximizes else "minimize", len(assembly.variables)
    arrays.description = {"form": "CBF", "sense": sense, "rows": len(rows), "columns": columns}
    arrays.description["relaxed_integers"] = len(file.integers)
    arrays.account = f"CBF: {len(rows):,} rows and {columns:,} columns. It {sense}s."
    if file.integers:
        arrays.notes = [
            f"This is the relaxation, in which {len(file.integers):,} integers are real."
        ]
    return assembly.model(assembly.tree(form("objective", 0, 0)), file.maximizes, arrays), arrays


def _posed(
    assembly: Assembly,
    in_a_cone: Callable[[str, list[Combination]], tuple[Cone, list[Combination]]],
    name: str,
    noun: str,
    start: int,
    forms: list[Combination],
) -> Iterator[UsersConstraint]:
    """Each linear row is a constraint of its own, with the multiplier of the file's dual."""
    if name in ("L+", "L-", "L="):
        cone, sign = EQUAL_TO_ZERO if name == "L=" else NONNEGATIVE, -1 if name == "L-" else 1
        for k, form in enumerate(timed(forms), start):
            rows = assembly.add_in_a_cone(cone, [form if sign > 0 else -form]) or []
            yield UsersConstraint(f"{noun} {k}", list(rows), [sign], is_listed=noun == "row")
    elif name != "F":
        rows = assembly.add_in_a_cone(*in_a_cone(name, forms)) or []
        title = f"{noun}s {start} to {start + len(forms) - 1}"
        shapes = [(len(rows),)] if name == "Q" and forms[1:] else []
        yield UsersConstraint(title, list(rows), [1] * len(rows), shapes)
