"""Any convex program: typed as formulas, or read from cvxpy."""

import copy
import math
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from functools import partial
from os import PathLike
from typing import TYPE_CHECKING, cast

from verifier.inputs.distribution import settings_for
from verifier.inputs.formulas import Claimed, Value, as_proposition, as_rational, as_tree
from verifier.inputs.garbage import rarely_collected
from verifier.inputs.models.shapes import Array, Arrays
from verifier.inputs.trees import all_of
from verifier.kernel import (
    All,
    Model,
    OutOfTime,
    Point,
    Status,
    expect,
    require_unreserved,
    time_left,
    time_limited,
)
from verifier.printing.statements import as_text, model_in_words
from verifier.search.budget import Progress, silent

from .geometric import geometric_solution
from .optimization import MOST_DIGITS, Optimization
from .rounding import meant_solution
from .solution import Solution
from .solving import Options, changed

if TYPE_CHECKING:
    import cvxpy
    from PEPit import PEP

    from verifier.inputs.floats import Reading


class Program(Optimization):
    """Minimize or maximize a formula in the variables, subject to comparisons with <=, >= and ==.

    Any other name in them is a parameter.
    """

    def __init__(
        self,
        variables: str,
        *,
        minimize: Value | None = None,
        maximize: Value | None = None,
        subject_to: Claimed = "",
    ):
        expect((minimize is None) != (maximize is None), "give either minimize= or maximize=")
        expect(isinstance(variables, str), "the variables are text, such as 'a b c'")
        objective = as_tree(maximize if minimize is None else minimize)
        self._model = Model(variables.replace(",", " ").split(), objective, minimize is None)
        self._arrays = Arrays()
        vars(self).update(vars(self.subject_to(subject_to)))
        require_unreserved(self._model.names())

    @staticmethod
    def from_cvxpy(problem: "cvxpy.Problem", *, floats: "Reading" = "typed") -> "Program":
        """Each named cvxpy Parameter is a parameter, and any other is its present value.

        A named one's attributes, such as `nonneg`, are hypotheses of every claim.
        """
        return Program._read(problem, floats, keeps_parameters=True)

    @staticmethod
    def from_file(path: str | PathLike[str], *, relax: bool = False) -> "Program":
        """An MPS, QPS, SDPA or CBF file, which may be compressed. `relax` lets integers be real."""
        from verifier.inputs.files.programs import read_file  # numpy is slow to load

        with rarely_collected():
            return Program._of(*read_file(path, relax))

    @property
    def variables(self) -> tuple[str, ...]:
        """As claims name them. Entry [i, j] of a cvxpy variable X is X_i_j."""
        return tuple(self._model.coordinates)

    def at(self, **values: Value | Sequence[object]) -> "Program":
        """The same program with some parameters set. An array parameter takes an array."""
        scalars, given, used = dict[str, Value](), dict[str, Value](), self._model.names()
        for name, value in values.items():
            array = self._arrays.parameters.get(name, Array((), [name]))
            entries = dict(_entries(name, array, value))
            given |= entries
            scalars |= {k: x for k, x in entries.items() if k in used or not array.shape}
        settings = {**self._model.settings, **settings_for(scalars, self.parameters)}
        self._require_allowed({name: as_rational(x, name) for name, x in given.items()})
        return self._with(replace(self._model, settings=settings))

    def subject_to(self, constraints: Claimed) -> "Program":
        """With further constraints."""
        old, new = self._model.constraints, as_proposition(constraints).comparisons
        other = self._with(replace(self._model, constraints=[*old, *new]))
        other._arrays = self._arrays.with_formulas(self._model, new)
        return other

    def __repr__(self) -> str:
        return f"<Program: {as_text(model_in_words(self._model))}>"

    @staticmethod
    def _read(problem: "cvxpy.Problem", floats: "Reading", keeps_parameters: bool) -> "Program":
        from verifier.inputs.models.problems import read_problem  # cvxpy is slow to load

        with rarely_collected():
            return Program._of(*read_problem(problem, keeps_parameters, floats))

    @staticmethod
    def _of(model: Model, arrays: Arrays) -> "Program":
        program = Program.__new__(Program)
        program._model, program._arrays = model, arrays
        return program

    def _with(self, model: Model) -> "Program":
        other = copy.copy(self)
        other._model = model
        return other

    def _formal(self) -> Model:
        return self._model

    def _hypotheses(self) -> All:
        free, used = self.parameters, self._model.names()
        return all_of(*(x.hypotheses(free, used) for x in self._arrays.declarations))

    def _require_allowed(self, values: Point) -> None:
        for declaration in self._arrays.declarations:
            declaration.require_met(values, self._model.settings)

    def _labelled(self, solution: Solution) -> Solution:
        as_given = None if solution.as_given is None else self._labelled(solution.as_given)
        features = tuple(self._arrays.titles or self.variables)
        solution = changed(solution, notes=(*self._arrays.notes, *solution.notes))
        return changed(solution, features=features, as_given=as_given, _arrays=self._arrays)

    def _solution(self, options: Options) -> Solution:
        model = self._model
        return meant_solution(model, lambda: self._program(model), self._arrays, options)


def certify(
    problem: "cvxpy.Problem | PEP | str | PathLike[str]",
    *,
    gp: bool = False,
    relax: bool = False,
    floats: "Reading" = "typed",
    digits: int = 20,
    exact: bool = False,
    time_limit: float = math.inf,
    progress: Progress = silent,
) -> Solution:
    """Solve a cvxpy problem as it stands, one of PEPit's, or the problem in a file.

    `gp` is for a geometric program. `relax` lets a file's integers be real. With floats="binary",
    each float is its binary value.
    """
    if gp:
        more = digits + 3 if 1 <= digits <= MOST_DIGITS - 3 else digits
        solve = partial(
            certify, floats=floats, digits=more, time_limit=time_limit, progress=progress
        )
        return geometric_solution(problem, solve, digits)
    is_a_file = isinstance(problem, str | PathLike)
    expect(is_a_file or not relax, "relax is for files. In cvxpy, declare the variables as real")
    is_typed = floats == "typed" or not is_a_file
    expect(is_typed, "floats is for cvxpy models. A file's decimals are always read exactly")
    expect(time_limit > 0, "the time limit must be positive")
    try:
        with time_limited(time_limit):
            if isinstance(problem, str | PathLike):
                program = Program.from_file(problem, relax=relax)
            elif type(problem).__module__.startswith("PEPit"):
                from verifier.inputs.pepit import read_pep  # PEPit is optional

                program = Program._of(*read_pep(problem))
            else:
                program = Program._read(problem, floats, keeps_parameters=False)
            left = time_left()
    except OutOfTime:
        return Solution(
            Status.UNDECIDED, notes=("The time limit was reached while reading the model.",)
        )
    return program.solve(digits=digits, exact=exact, time_limit=left, progress=progress)


def exact_pepit() -> AbstractContextManager[None]:
    """Inside it, PEPit's arithmetic on step sizes is exact, as `certify` needs it to be."""
    from verifier.inputs.pepit import exact_arithmetic  # PEPit is optional

    return exact_arithmetic()


def _entries(name: str, array: Array, value: object) -> Iterator[tuple[str, Value]]:
    if not array.shape:
        return iter([(name, cast(Value, value))])
    import numpy as np

    given = np.array(value, dtype=object)
    expect(given.shape == array.shape, f"{name} has the shape {array.shape}, not {given.shape}")
    return zip(array.names, given.flat, strict=True)
