"""A finite distribution of labelled points, whose cells may be formulas in parameters."""

import copy
from collections.abc import Collection, Iterable, Sequence
from functools import cached_property
from itertools import chain
from os import PathLike
from typing import Any, Self

from verifier.kernel.evaluation import plain
from verifier.kernel.formula import NAME, parse
from verifier.kernel.instance import read_atoms, table
from verifier.kernel.refusals import InputError, excerpt, expect
from verifier.kernel.rows import Rows, Vector

from . import latex
from .formulas import Value, as_rational, as_text
from .reading import read_table

_SHOWN_ATOMS = 12
_FLOAT_ADVICE = ". A float is its binary value: write a mass as text, such as '0.3'"


class Distribution:
    """Atoms (x, label, mass), with x a value or a sequence of them, and the label +1 or -1."""

    description: str | None = None  # how a file was read

    def __init__(self, atoms: Iterable[Sequence[Any]]):
        atoms = list(atoms)
        self._cells = table([_cells(atom, k + 1) for k, atom in enumerate(atoms)])
        self._settings: dict[str, str] = {}
        if not self.parameters:
            try:
                self._rows(bias=True)
            except InputError as error:
                has_floats = any(isinstance(mass, float) for *_, mass in atoms)
                raise InputError(f"{error}{_FLOAT_ADVICE * has_floats}") from None

    @staticmethod
    def from_arrays(
        X: Any, y: Any, sample_weight: Any = None, *, positive: Any = None
    ) -> "Distribution":
        """One atom a row. A float is its exact binary value, and weights are normalised."""
        from .arrays import from_arrays

        return from_arrays(X, y, sample_weight, positive)

    @staticmethod
    def from_file(
        path: str | PathLike[str],
        *,
        parameters: Collection[str] | None = None,
        label: str | int | None = None,
        positive: str | int | None = None,
        drop: Collection[str | int] = (),
    ) -> "Distribution":
        """A CSV table or LIBSVM text. If `parameters` is given, cells may use no other names."""
        label, positive = (None if x is None else str(x) for x in (label, positive))
        dropped = [drop] if isinstance(drop, str) else list(map(str, drop))
        cells, description = read_table(path, parameters, label, positive, dropped)
        distribution = Distribution.__new__(Distribution)
        distribution._cells, distribution._settings = table(cells), {}
        distribution.description = description
        return distribution

    @property
    def parameters(self) -> frozenset[str]:
        """The names that have no value yet."""
        return self._names - set(self._settings)

    @property
    def dimension(self) -> int:
        return len(self._cells[0]) - 2

    def at(self, **values: Value) -> Self:
        """The same distribution with some parameters set."""
        return self._with(settings(values, self.parameters))

    def __len__(self) -> int:
        return len(self._cells)

    def __repr__(self) -> str:
        names = f", parameters {', '.join(sorted(self.parameters))}" if self.parameters else ""
        return f"<Distribution of {len(self)} atoms in dimension {self.dimension}{names}>"

    def _repr_latex_(self) -> str:
        rows = [" & ".join(map(latex.math, row)) for row in self._cells[:_SHOWN_ATOMS]]
        lines = r" \\ ".join(rows + [r"\vdots"] * (len(self) > _SHOWN_ATOMS))
        header = " & ".join([f"x_{{{j + 1}}}" for j in range(self.dimension)] + ["y", "p"])
        columns = "r" * (self.dimension + 2)
        return rf"$\begin{{array}}{{{columns}}} {header} \\ \hline {lines} \end{{array}}$"

    @cached_property
    def _names(self) -> frozenset[str]:
        lettered = filter(NAME.search, set(chain(*self._cells)))
        formulas = (cell for cell in lettered if plain(cell) is None)
        return frozenset(name for formula in formulas for name in parse(formula).names())

    def _with(self, values: dict[str, str]) -> Self:
        other = copy.copy(self)
        other._settings = {**self._settings, **values}
        return other

    def _rows(self, bias: bool) -> tuple[Rows, Vector]:
        """The kernel's rows and masses."""
        values = {name: plain(text) for name, text in self._settings.items()}
        return read_atoms(self._cells, bias, values)


def settings(values: dict[str, Value], free: Collection[str]) -> dict[str, str]:
    for name in values:
        known = f"the free ones are {', '.join(sorted(free))}" if free else "there are none"
        expect(name in free, f"{excerpt(name)} is not a parameter without a value: {known}")
    return {name: str(as_rational(value, name)) for name, value in values.items()}


def _cells(atom: Sequence[Any], position: int) -> list[str]:
    try:
        x, label, mass = atom
    except (TypeError, ValueError):
        raise InputError(f"atom {position} is not a triple (x, label, mass)") from None
    sign = plain(as_text(label))
    expect(sign in (1, -1), f"the label of atom {position} is {excerpt(label)}, not +1 or -1")
    features = x if isinstance(x, Iterable) and not isinstance(x, str) else [x]
    return [*map(as_text, features), "+1" if sign == 1 else "-1", as_text(mass)]
