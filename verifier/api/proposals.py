"""Proofs of a statement at one point: in rationals, or with the parameters kept symbolic."""

from collections.abc import Sequence
from contextlib import suppress
from typing import TypeVar

from flint import fmpq

from verifier.bounds.search import guarantee_proof
from verifier.kernel import statement as kernel
from verifier.kernel.evaluation import Values, read
from verifier.kernel.fields import Json
from verifier.kernel.formula import parse_comparisons
from verifier.kernel.guarantee import Question
from verifier.kernel.instance import Instance, read_atoms
from verifier.kernel.refusals import InputError
from verifier.kernel.rows import Vector
from verifier.model.formulas import as_text
from verifier.numeric.exact import exact_proof, exact_shape
from verifier.numeric.linear import OutOfBudget
from verifier.numeric.program import Start
from verifier.numeric.search import Search, with_survey

from .guarantee import Dual, ErrorGuarantee, Witness
from .statement import Statement

Hint = TypeVar("Hint", Witness, Dual)
_SYMBOLIC_BUDGET = 200


def propose(
    statement: Statement, formal: kernel.Statement, values: Values, search: Search | None = None
) -> Json:
    """With `search`, the values are rational, and what no hint gives is searched for."""
    instance, questions = formal.subjects(values)
    proof = {}
    if instance and search:
        proof["solution"] = search.certify(instance)[0]
    elif instance:
        named = {name for comparison in formal.claim for name in comparison.names()}
        proof["solution"] = symbolic_solution(
            instance, values, bool(named & formal.quantities - {"optimum"})
        )
    if questions:
        proof["guarantees"] = {
            name: _guarantee(statement.guarantees[name], question, values, search is not None)
            for name, question in questions.items()
        }
    return proof


def symbolic_solution(
    instance: Instance, values: Values, survey: bool, near: Vector | None = None
) -> Json:
    shape = exact_shape(instance)
    if shape is None:
        raise OutOfBudget("the loss is not piecewise linear or quadratic")
    proof = exact_proof(instance, shape, Start(near) if near else None)
    if survey and proof["rule"] == "stationary":
        return with_survey(instance, proof, values, _SYMBOLIC_BUDGET)
    return proof


def _guarantee(
    subject: ErrorGuarantee, question: Question, values: Values, may_search: bool
) -> Json:
    proof = (
        guarantee_proof(question, 7)
        if may_search and question.loss and question.bounded_below
        else {}
    )
    if witness := _first_that_applies(subject.witnesses, values):
        with suppress(InputError):  # a hint that is no distribution here is simply not used
            proof["witness"] = _witness(witness, question, values)
    if dual := _first_that_applies(subject.duals, values):
        proof.setdefault(
            "dual", {key: as_text(getattr(dual, key)) for key in ("a", "kappa", "t", "mu")}
        )
    return proof


def _first_that_applies(hints: Sequence[Hint], values: Values) -> Hint | None:
    return next(
        (hint for hint in hints if kernel.all_hold(parse_comparisons(hint.when), values)), None
    )


def _witness(witness: Witness, question: Question, values: Values) -> Json:
    atoms = witness.sample._cells
    rows, masses = read_atoms(atoms, question.bias, values)
    if witness.balanced or question.loss is None:
        direction = (
            {"direction": list(map(as_text, witness.direction))} if witness.direction else {}
        )
        proof = {"rule": "jensen", **direction}
    else:
        instance = Instance(rows, masses, question.loss, question.bias)
        near = [read(as_text(x), values) for x in witness.minimizer]
        if all(isinstance(x, fmpq) for x in values.values()):
            proof = Search(near=near).certify(instance)[0]
        else:  # only a lower end is wanted, so the trees that bound the errors are left out
            proof = symbolic_solution(instance, values, not near, near)
            others = proof.pop("minimizers", {}).get("others", [])
            proof["minimizers"] = {"others": others}
    return {"atoms": atoms, "reference": list(map(as_text, witness.reference)), "proof": proof}
