"""The solution of a program, or of a nearby one where its own answer is an artefact of rounding."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from math import ceil

from flint import fmpq

from verifier.inputs.models.shapes import Arrays
from verifier.kernel import (
    FARTHEST,
    Duality,
    Indefinite,
    Infeasible,
    InputError,
    Model,
    Moves,
    OutOfTime,
    Program,
    Solved,
    SolvedNearby,
    Stationary,
    Status,
    Unbounded,
    WithDual,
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
    if _may_need_cones(given) and not model.is_conic:
        conic = replace(model, is_conic=True)
        with suppress(InputError):  # a large quadratic form has no such lowering
            if (again := outcome_of(conic, lambda: conic.lowered({}), options)).solved:
                attempts = (*given.solution.attempts, *again.solution.attempts)
                model, given = (
                    conic,
                    again._replace(solution=changed(again.solution, attempts=attempts)),
                )
    solution = _with_duals(given.solution, given.solved, model, arrays)
    if _is_suspect(given) and _holds_floats(arrays):
        with suppress(OutOfTime):
            if nearby := _moved(model, {}, given, arrays, options):
                return _nearby_solution(nearby, solution, given, arrays, options)
            if given.solved and _is_an_artefact(given.solved, solution, arrays):
                note = (
                    f"As given, the model {_outcome_in_words(solution)}, but that rests on the "
                    "last bits of its computed floats, and no nearby model was found that does "
                    "not. Look for dependent columns or costs. as_given has the literal answer."
                )
                fields = {"solvers": solution.solvers, "attempts": solution.attempts}
                return changed(
                    Solution(Status.UNDECIDED, notes=(note,), as_given=solution), **fields
                )
    return changed(solution, notes=(*solution.notes, *_on_the_float_solver(solution)))


def _may_need_cones(outcome: Outcome) -> bool:
    """Whether nothing was found, and only a linear objective would allow the central path."""
    search = outcome.search
    if outcome.solved or search is None or search.is_linear:
        return False
    return not (search.is_piecewise and search.program.is_polyhedral)


def _is_an_artefact(solved: Solved, solution: Solution, arrays: Arrays) -> bool:
    """Of an answer that the float solver disputes, and that no allowed move mends."""
    from verifier.search.nearby import sensitivity

    if not _has_computed(arrays):
        return False
    if isinstance(solved.proof, Unbounded):
        costs, direction = costs_of(solved.statement).items(), solved.proof.direction
        terms = [as_fraction(x * direction[j]) for j, x in costs]
        return abs(sum(terms, Fraction(0))) < as_fraction(FARTHEST) * sum(abs(x) for x in terms)
    optimum = solution.optimum
    return optimum is not None and _differs(
        optimum.lower + Fraction(sensitivity(solved)) / 100, optimum
    )


def _has_computed(arrays: Arrays) -> bool:
    from verifier.inputs.models.computed import is_computed

    subjects = (arrays.objective, *(x.subject for x in arrays.constraints))
    return any(is_computed(subject, arrays) for subject in subjects)


def _holds_floats(arrays: Arrays) -> bool:
    return arrays.objective is not None and arrays.floats == "typed"


def _of_a_shifted_model(model: Model, arrays: Arrays, options: Options) -> Solution:
    if not _holds_floats(arrays):
        raise Indefinite
    from verifier.inputs.models.computed import long_among
    from verifier.search.nearby import NearbySearch, shift_for

    has_computed, shifts = _has_computed(arrays), dict[str, fmpq]()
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
        is_attained = outcome.solution.status == Status.ATTAINED
        if not nearby and outcome.solved and is_attained and not _rests_on_the_shift(outcome):
            nearby = search.only_shifted(outcome.solved)
    except OutOfTime:
        return Solution(Status.UNDECIDED, notes=("The time limit was reached.",))
    if nearby:
        return _nearby_solution(nearby, None, outcome, arrays, options)
    status = outcome.solution.status
    found = (
        "its optimum rests on that move, so it may be unbounded"
        if is_attained
        else f"it is {status}"
    )
    note = f"The model is indefinite by its rounding. Once that is mended, {found}."
    return Solution(Status.UNDECIDED, notes=(note,), solvers=outcome.solution.solvers)


def _rests_on_the_shift(outcome: Outcome) -> bool:
    """Then the point lies far out in a direction where the form was meant to be flat."""
    from verifier.search.nearby import sensitivity

    optimum, solved = outcome.solution.optimum, outcome.solved
    assert optimum is not None
    assert solved is not None
    if isinstance(solved.proof, Stationary):
        return _differs(optimum.lower + Fraction(sensitivity(solved)), optimum)
    return _is_suspect(outcome)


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
    from verifier.search.nearby import Computed, NearbySearch, has_dependent_equations

    if given.search is None:
        return None
    program, runs = given.search.program, given.solution.solvers
    may_tilt = is_computed(arrays.objective, arrays) and not (
        runs and "unbounded" in runs[0].status
    )
    costs = costs_of(program) if may_tilt else {}
    computed = Computed(computed_rows(model, arrays), sorted(long_among(costs.items())))
    if not computed.rows and not computed.costs:
        return None
    if given.solved is None and not has_dependent_equations(program, computed.rows):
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
        _with_duals(solution, solved, nearby.statement, arrays, moves),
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
    solution: Solution,
    solved: Solved | None,
    model: Model,
    arrays: Arrays,
    moves: Moves | None = None,
) -> Solution:
    if solved is None:
        return solution
    program, proof = solved.statement, solved.proof
    if isinstance(proof, Infeasible):
        seconds = 1e-9
        with suppress(OutOfTime):
            seconds = time_left()
        return changed(solution, _conflict=Conflict(model, solved, arrays.constraints, seconds))
    if not isinstance(proof, WithDual) or (isinstance(proof, Duality) and proof.exposing):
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
