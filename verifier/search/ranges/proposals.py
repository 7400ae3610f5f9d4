"""Proofs of a statement at one point: in rationals, or with the parameters kept symbolic."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import TypeVar, cast

from flint import fmpq

from verifier.inputs.trees import tree_of
from verifier.kernel import (
    SEMIDEFINITE,
    Expr,
    FormalStatement,
    GuaranteeProof,
    Infeasible,
    InputError,
    Jensen,
    Model,
    Number,
    OptimalSetProof,
    PointProof,
    ProblemProof,
    Program,
    Proof,
    RationalFunction,
    Setting,
    Solved,
    Stationary,
    Values,
    Vector,
    WitnessProof,
    converted,
    evaluate,
    holds,
    on_the_cell,
    risk_program,
    scores_in,
    subjects,
)
from verifier.search.exact.stationary import exact_proof, with_optimal_set
from verifier.search.guarantee.bounding import guarantee_proof
from verifier.search.plan import Search
from verifier.search.shapes import Start

from ..budget import OutOfBudget
from ..cells.smt import Sample
from ..interior.parametric import parametric_proof
from ..shapes import shapes_of
from .goals import DualHint, Goal, WitnessHint

_SYMBOLIC_BUDGET = 200


Hint = TypeVar("Hint", WitnessHint, DualHint)


def stored(proof: PointProof[Number | Expr]) -> PointProof[Expr]:
    """With its numbers as formulas, which have a value on any cell."""
    return cast(PointProof[Expr], converted(proof, tree_of))


def propose(
    goal: Goal, values: Values, solve: Callable[[Program], Solved] | None = None
) -> PointProof[Expr]:
    """With `solve`, the values are rational, and what no hint gives is searched for."""
    statement = goal.statement
    programs, settings = subjects(statement, values)
    solutions: dict[str, ProblemProof[Number]] = {}
    known = {**values, **statement.settings}
    for prefix in filter(programs.__contains__, solved_problems(statement)):
        about = statement.claim.names() & statement.results_of(prefix)
        is_on_minimizers = bool(about - {f"{prefix}optimum", f"{prefix}attained"})
        problem, program = statement.posed[prefix], programs[prefix]
        if solve:
            solutions[prefix] = solve(program).proof
        elif isinstance(problem, Model) and is_smooth_model(problem, program):
            from ..analysis.stationary_points import first_order_proof  # sympy is slow to load

            solutions[prefix] = first_order_proof(problem, known)
        else:
            solutions[prefix] = symbolic_solution(program, values, is_on_minimizers)
    guarantees = {
        name: _guarantee(goal, name, setting, known, may_search=solve is not None)
        for name, setting in settings.items()
    }
    return stored(PointProof.of(solutions, guarantees))


def solved_problems(statement: FormalStatement) -> list[str]:
    """Their prefixes. A claim that only scores given predictors needs no solution."""
    if statement.regions or not scores_in(statement.claim):
        return list(statement.posed)
    return [k for k in statement.posed if statement.claim.names() & statement.results_of(k)]


def is_smooth_model(model: Model, program: Program) -> bool:
    """Whether its closed form must come from the derivatives of its formulas."""
    is_typed = not (model.matrices or model.affines or model.forms or model.auxiliary)
    return is_typed and (shapes_of(program) is None or not program.is_polyhedral)


def solved_directly(program: Program) -> Solved:
    return Search(program).certify()


def symbolic_solution(
    program: Program, values: Values, covers_all_minimizers: bool, near: Vector | None = None
) -> Proof[Number]:
    if SEMIDEFINITE in program.cones:
        return _semidefinite_solution(program, values)
    if shapes_of(program) is None:
        from verifier.search.exact.closed_forms import logarithmic_proof  # sympy is slow to load

        proof = logarithmic_proof(program, values)
    else:
        proof = exact_proof(program, Start(near) if near else None)
    is_inside = isinstance(proof, Stationary) and program.broken_row(proof.point) is None
    if not program.is_polyhedral and not is_inside and not isinstance(proof, Infeasible):
        proof = _on_the_sphere(program, values)
    if covers_all_minimizers and isinstance(proof, Stationary):
        return with_optimal_set(program, proof, _SYMBOLIC_BUDGET)
    return proof


def _semidefinite_solution(program: Program, values: Values) -> Proof[Number]:
    sample = next((x.cell for x in values.values() if isinstance(x, RationalFunction)), None)
    if not isinstance(sample, Sample):
        return solved_directly(program).proof
    if sample.names != sample.given or not sample.is_rational:
        raise OutOfBudget("a semidefinite program has a closed form only in rational functions")
    parameters = list(sample.parameters().values())
    return parametric_proof(program, parameters, sample.point, solved_directly)


def _on_the_sphere(program: Program, values: Values) -> Proof[Number]:
    from verifier.search.exact.closed_forms import gradient_in_a_ball, interval_proof, sphere_proof

    if all(part.size <= 2 for _, part in program.constraints):
        return interval_proof(program)
    gradient = [on_the_cell(x, values) for x in gradient_in_a_ball(program)]
    for x in gradient:
        if isinstance(x, RationalFunction) and isinstance(x.cell, Sample):
            x.cell.squares.append(x.numerator)
    return sphere_proof(program, gradient)


def _guarantee(
    goal: Goal, name: str, setting: Setting, values: Values, may_search: bool
) -> GuaranteeProof[Number | Expr]:
    proof: GuaranteeProof[Number | Expr] = GuaranteeProof()
    if may_search and setting.loss and setting.bounded_below:
        proof = guarantee_proof(setting, 7)
    if witness := first_that_applies(goal.witnesses.get(name, ()), values):
        with suppress(InputError):  # a hint that is no distribution here is simply not used
            proof = replace(proof, witness=_witness(witness, setting, values))
    if not proof.dual and (hint := first_that_applies(goal.duals.get(name, ()), values)):
        proof = replace(proof, dual=hint.dual)
    return proof


def first_that_applies(hints: Sequence[Hint], values: Values) -> Hint | None:
    return next((hint for hint in hints if holds(hint.when, values)), None)


def _witness(hint: WitnessHint, setting: Setting, values: Values) -> WitnessProof[Number | Expr]:
    rows, masses = hint.table.rows(setting.bias, values)
    if hint.balanced or setting.loss is None:
        return WitnessProof(hint.table, hint.reference, Jensen(hint.direction or None))
    program = risk_program(setting.loss, rows, masses)
    near = [evaluate(x, values) for x in hint.minimizer]
    if all(isinstance(x, fmpq | Expr) for x in values.values()):
        return WitnessProof(hint.table, hint.reference, Search(program, near=near).certify().proof)
    if near and shapes_of(program) is None:  # for a smooth loss, the hint must be the minimizer
        return WitnessProof(hint.table, hint.reference, Stationary(near, {}, (), OptimalSetProof()))
    proof = symbolic_solution(program, values, not near, near)
    if isinstance(proof, Stationary):  # a lower end needs no trees that bound the errors
        proof = replace(
            proof,
            optimal_set=OptimalSetProof(proof.optimal_set.others if proof.optimal_set else ()),
        )
    return WitnessProof(hint.table, hint.reference, proof)
