"""A geometric program's solution, from that of the convex program in its logarithms."""

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

from verifier.kernel import Enclosure, exponential
from verifier.printing.numbers import as_fmpq

from .predictor import entries_of, predictor_of
from .quantity import Quantity, quantity, rounded_outwards
from .solution import Solution
from .solving import changed

if TYPE_CHECKING:
    import cvxpy

_NOTE = (
    "This is a geometric program. Its certificate, gap, multipliers, direction and other notes are "
    "about the convex program in the logarithms of its variables and of its objective."
)


def geometric_solution(
    problem: "cvxpy.Problem", solve: Callable[["cvxpy.Problem"], Solution], digits: int
) -> Solution:
    from verifier.inputs.models.rewriting import in_logarithms  # cvxpy is slow to load

    convex, logarithms = in_logarithms(problem)

    def raised(x: Quantity) -> Quantity:
        value = exponential(Enclosure(as_fmpq(x.lower), as_fmpq(x.upper)))
        return quantity(rounded_outwards(value, digits))

    def as_posed(solution: Solution) -> Solution:
        arrays, optimum = (
            solution._arrays,
            None if solution.optimum is None else raised(solution.optimum),
        )
        variables = {
            key: arrays.variables.get(logarithms[x.id].id)
            for x in problem.variables()
            for key in (x.id, x.name())
        }
        return changed(
            solution,
            optimum=optimum,
            dual=optimum,
            at_least=None,
            at_most=None,
            minimizer=predictor_of(list(map(raised, entries_of(solution.minimizer))), False),
            features=tuple(name.removeprefix("log_") for name in solution.features),
            notes=(*solution.notes, _NOTE),
            as_given=None if solution.as_given is None else as_posed(solution.as_given),
            _arrays=replace(arrays, variables=variables, is_geometric=True),
        )

    return as_posed(solve(convex))
