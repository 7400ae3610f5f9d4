"""The solution of a program, or of a nearby one where its own answer is an artefact of rounding."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from fractions import Fraction
from math import ceil

from flint import fmpq

from verifier.inputs.models.shapes import Arrays
from verifier.kernel import (
    Gap,
    Indefinite,
    Infeasible,
    Minorant,
    Model,
    Moves,
    OutOfTime,
    Program,
    Solved,
    SolvedNearby,
    Stationary,
    Status,
    costs_of,
    ends,
    excerpt,
    posed_multipliers,
    time_left,
)
from verifier.printing.moves import each_move, largest_move
from verifier.printing.numbers import as_fraction, decimal
from verifier.printing.text import in_prose
from verifier.search.floats.runs import SolverRun

from .conflict import Conflict
from .quantity import Quantity
from .solution import Solution
from .solving import Options, Outcome, changed, outcome_of, read_from

_AGREEMENT = Fraction(1, 10**8)  # relative to 1, or to the optimum if that is larger
_NAMED = 3  # constraints in a note
# The statuses that fit a float solver's word. By "unbounded" it means only that there is a ray.
_EXCUSES = {
    "infeasible": ["infeasible"],
    "unbounded": ["unbounded", "infeasible"],
    "infeasible_or_unbounded": ["unbounded", "infeasible"],
}


def meant_solution(
    model: Model, lowered: Callable[[], Program], arrays: Arrays, options: Options
) -> Solution:
    try:
        given = outcome_of(model, lowered, options)
    except Indefinite:
        return _of_a_shifted_model(model, arrays, options)
    solution = _with_duals(given.solution, given.solved, arrays)
    if _is_suspect(given) and _holds_floats(arrays):
        with suppress(OutOfTime):
            if nearby := _moved(model, {}, given, arrays, options):
                return _nearby_solution(nearby, solution, given, arrays, options)
    return changed(solution, notes=(*solution.notes, *_on_the_float_solver(solution)))


def _holds_floats(arrays: Arrays) -> bool:
    return arrays.objective is not None and arrays.floats == "typed"


def _of_a_shifted_model(model: Model, arrays: Arrays, options: Options) -> Solution:
    if not _holds_floats(arrays):
        raise Indefinite
    from verifier.inputs.models.computed import is_computed, long_among
    from verifier.search.nearby import NearbySearch, shift_for

    subjects = (arrays.objective, *(x.subject for x in arrays.constraints))
    has_computed, shifts = any(is_computed(x, arrays) for x in subjects), dict[str, fmpq]()
    try:
        for name, form in model.forms.items():
            try:
                _ = form.sign
            except Indefinite:
                entries = ((0, x) for row in form.matrix for x in row.values())
                if not has_computed or not long_among(entries):
                    raise
                shifts[name] = shift_for(form)
        search = NearbySearch(model, shifts, _solver(options))
        outcome, nearby = outcome_of(model, lambda: search.program, options), None
        if _is_suspect(outcome):
            nearby = _moved(model, shifts, outcome, arrays, options)
        if not nearby and outcome.solved and outcome.solution.status == Status.ATTAINED:
            nearby = search.only_shifted(outcome.solved)
    except OutOfTime:
        return Solution(Status.UNDECIDED, notes=("The time limit was reached.",))
    if nearby:
        return _nearby_solution(nearby, None, outcome, arrays, options)
    note = (
        "A quadratic form is indefinite by its rounding. Once that is mended, the status is "
        f"{outcome.solution.status}, and no nearby optimum was found."
    )
    return Solution(Status.UNDECIDED, notes=(note,), solvers=outcome.solution.solvers)


def _solver(options: Options) -> Callable[[Program], Solved]:
    return lambda program: options.search(program).certify()


def _is_suspect(outcome: Outcome) -> bool:
    """Whether the float solver disagrees with the exact answer, or that answer is a near thing."""
    solution, solved = outcome.solution, outcome.solved
    run = solution.solvers[0] if solution.solvers else None
    if solved and isinstance(solved.proof, Infeasible):
        pairs = zip(solved.proof.multipliers, solved.statement.bounds.values(), strict=True)
        terms = [as_fraction(ends(y * b)[0]) for y, b in pairs if y != 0]
        is_near = sum(terms) < _AGREEMENT * sum(map(abs, terms))
        return is_near or not (run and run.status.startswith("infeasible"))
    if solution.optimum is None:
        return solved is not None or bool(run and run.status.startswith("optimal"))
    return bool(run and (run.value is None or _differs(run.value, solution.optimum)))


def _differs(value: float | Fraction, optimum: Quantity) -> bool:
    return abs(Fraction(value) - optimum.lower) > _AGREEMENT * max(Fraction(1), abs(optimum.lower))


def _moved(
    model: Model, shifts: dict[str, fmpq], given: Outcome, arrays: Arrays, options: Options
) -> SolvedNearby | None:
    """Only if the move changes the answer. Otherwise the float solver was simply wrong."""
    from verifier.inputs.models.computed import computed_rows, is_computed, long_among
    from verifier.search.nearby import Computed, NearbySearch

    if given.search is None or (given.solved is None and not given.search.program.is_polyhedral):
        return None
    costs = costs_of(given.search.program) if is_computed(arrays.objective, arrays) else {}
    computed = Computed(computed_rows(model, arrays), sorted(long_among(costs.items())))
    if not computed.rows and not computed.costs:
        return None
    options.progress("looking whether rounding is the cause")
    search = NearbySearch(model, shifts, _solver(options))
    nearby = search.moved(computed, given.search.float_point, given.solution.status)
    optimum = nearby.findings.solved.findings.optimum if nearby else None
    if optimum is None or given.solution.optimum is None:
        return nearby
    return nearby if _differs(as_fraction(ends(optimum)[0]), given.solution.optimum) else None


def _nearby_solution(
    nearby: SolvedNearby,
    as_given: Solution | None,
    first: Outcome,
    arrays: Arrays,
    options: Options,
) -> Solution:
    (solved, perturbation), moves = nearby.findings, nearby.proof
    most = Fraction(decimal(as_fraction(perturbation), 2, ceil))
    solution = read_from(nearby.statement, solved, options)
    cause = "is not convex" if as_given is None else _outcome_in_words(as_given)
    each = each_move(moves, f"of {_loosened_constraints(moves, arrays)}", "of the objective")
    note = (
        f"As given, the model {cause}, and the rounding of its computed floats is the cause. This "
        f"answer is that of a nearby model, in which {in_prose(list(each))}. "
        + largest_move(perturbation)
    )
    return changed(
        _with_duals(solution, solved, arrays, moves),
        status=Status.ATTAINED_NEARBY,
        perturbation=most,
        as_given=as_given,
        notes=(note, *solution.notes),
        solvers=first.solution.solvers,
        attempts=first.solution.attempts,
        _moves=moves,
    )


def _outcome_in_words(solution: Solution) -> str:
    if solution.optimum is not None:
        return f"has the optimum {decimal(solution.optimum.lower)}"
    if solution.status == Status.UNDECIDED:
        return "is too ill conditioned to be settled"
    return f"is {solution.status}"


def _loosened_constraints(moves: Moves, arrays: Arrays) -> str:
    """By their places in the problem's list."""
    names, place = list[str](), 0
    for constraint in arrays.constraints:
        is_moved = not moves.loosened.keys().isdisjoint(constraint.rows)
        if is_moved and constraint.is_attribute:
            names.append(f"the bounds of {excerpt(constraint.subject)}")
        elif is_moved:
            names.append(f"constraints[{place}]")
        place += not constraint.is_attribute
    return in_prose([*names[:_NAMED], *(["others"] if names[_NAMED:] else [])])


def _with_duals(
    solution: Solution, solved: Solved | None, arrays: Arrays, moves: Moves | None = None
) -> Solution:
    if solved is None:
        return solution
    program, proof = solved.statement, solved.proof
    if isinstance(proof, Infeasible):
        seconds = 1e-9
        with suppress(OutOfTime):
            seconds = time_left()
        return changed(solution, _conflict=Conflict(solved, arrays.constraints, seconds))
    if not isinstance(proof, Stationary | Gap | Minorant):
        return solution
    multipliers = posed_multipliers(program, moves or Moves(), proof.multipliers)
    return changed(solution, _multipliers=multipliers)


def _on_the_float_solver(solution: Solution) -> Iterator[str]:
    """Where its own answer, which it called final, was wrong."""
    run: SolverRun | None = solution.solvers[0] if solution.solvers else None
    if run is None or solution._certificate is None:
        return
    name = {"HIGHS": "HiGHS"}.get(run.solver, run.solver.title())
    if run.status == "optimal" and run.value is not None:
        found = f"In floats, {name} found an optimum of {run.value:.12g}"
        if solution.optimum is None:
            yield f"{found}, but the model is {solution.status}."
        elif _differs(run.value, solution.optimum):
            miss = decimal(abs(Fraction(run.value) - solution.optimum.lower), 2)
            yield f"{found}, which is off by {miss}."
    elif run.status in _EXCUSES and solution.status not in _EXCUSES[run.status]:
        yield f"In floats, {name} called the model {run.status.replace('_', ' ')}, which is wrong."
