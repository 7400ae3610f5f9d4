"""Certificate format 2: format 1, with more problems, functions and rules."""

import re
from dataclasses import replace
from functools import partial
from itertools import accumulate

from verifier.kernel.answers import Status

from ..claims.statement import FormalStatement, Posed
from ..classification.problem import FormalProblem
from ..functions.convex import convex, needs_expanding
from ..limits import timed
from ..models.model import Model
from ..refusals import InputError, require
from ..syntax.parser import parse, parse_proposition
from ..syntax.trees import All, AnyOf, Expr
from .strict import (
    Json,
    keyed,
    listed,
    named,
    optional,
    present,
    read_formula,
    read_list,
    read_proposition,
    read_tree,
    texts_of,
    typed,
)
from .tables import read_atoms, write_table
from .version_1 import Format1, read_point, read_table_problem, write_point, write_table_problem

_OPTIONS = ("l1", "ball", "negative_loss", "flips", "test")
_KEYS = {*_OPTIONS, "variables"}
_RULES = ("gap", "newton", "feasible", "infeasible", "ellipsoid", "ridge")
_FUNCTIONS = re.compile(
    r"\b(sqrt|norm2|logsumexp|sum_largest|entr|rel_entr|quad_over_lin|risk|error)\s*\("
)


class Format2(Format1):
    version = 2
    statuses = (*Format1.statuses, Status.INFEASIBLE)

    def read_statement(self, value: object) -> FormalStatement:
        statement = dict(typed(value, dict))
        problems = named(statement.pop("problems", {}), self.read_problem)
        return self.statement_with(statement, problems)

    def write_statement(self, statement: FormalStatement) -> Json:
        problems = {name: self.write_problem(posed) for name, posed in statement.problems.items()}
        return super().write_statement(statement) | present(problems=problems)

    def read_problem(self, value: object) -> Posed:
        problem = typed(value, dict)
        if "variables" in problem:
            return _read_model(problem)
        base = read_table_problem({k: x for k, x in problem.items() if k not in _OPTIONS})
        l1 = optional(problem, "l1", read_formula)
        return replace(
            base,
            penalties={**base.penalties, **({"l1": l1} if l1 else {})},
            ball=optional(problem, "ball", read_formula),
            negative_loss=optional(problem, "negative_loss", read_tree),
            flips=read_list(problem.get("flips", [])),
            test=optional(problem, "test", read_atoms),
        )

    def write_problem(self, problem: Posed) -> Json:
        if isinstance(problem, Model):
            return _write_model(problem)
        assert isinstance(problem, FormalProblem)
        return write_table_problem(problem) | present(
            ball=problem.ball and problem.ball.text,
            negative_loss=problem.negative_loss and problem.negative_loss.text,
            flips=texts_of(problem.flips),
            test=problem.test and write_table(problem.test),
        )


def needs_format_2(value: object) -> bool:
    """Whether a certificate's JSON, or a part of it, holds anything that format 1 lacks."""
    if isinstance(value, str):
        return "(" in value and bool(_FUNCTIONS.search(value))
    if isinstance(value, list):
        return any(map(needs_format_2, value))
    if not isinstance(value, dict):
        return False
    keys = ["loss"] if "bias" in value else ["phi"] if "every" in value else []
    losses = [value[key] for key in keys if isinstance(value.get(key), str)]
    is_new = isinstance(value.get("problem"), dict) and not _KEYS.isdisjoint(value["problem"])
    is_new = is_new or isinstance(value.get("atoms"), dict)
    is_new = is_new or value.get("rule") in _RULES or any(_is_expanded(parse(x)) for x in losses)
    return is_new or _has_new_claim(value) or needs_format_2(list(value.values()))


def _is_expanded(loss: Expr) -> bool:
    """Whether it is a quadratic that is shown convex only by multiplying it out."""
    if needs_expanding(loss) and loss.names() <= {"z"}:
        try:
            convex(loss, {})
        except InputError:
            return True
    return False


def _has_new_claim(value: Json) -> bool:
    if "cells" in value:
        return "over" in value
    texts = [value.get("given"), value.get("claim")]
    propositions = [parse_proposition(text) for text in texts if isinstance(text, str)]
    return any(map(_is_new, propositions)) or (
        bool(propositions) and ("problems" in value or "calibrated" in str(value.get("every")))
    )


def _is_new(proposition: All) -> bool:
    """Whether it has "or", "attained", or a comparison in brackets."""
    depths = accumulate((c == "(") - (c == ")") for c in proposition.text)
    is_grouped = any(
        depth and c in "<>=" for c, depth in zip(proposition.text, depths, strict=True)
    )
    return is_grouped or "attained" in proposition.names() or AnyOf in map(type, proposition.parts)


def _read_model(value: object) -> Model:
    sense = "maximize" if "maximize" in typed(value, dict) else "minimize"
    model = keyed(value, f"variables {sense}", "subject_to let set")
    constraints = listed(model.get("subject_to", []), read_proposition)
    pairs = listed(model.get("let", []), partial(listed, read=partial(typed, kind=str)))
    require(all(len(pair) == 2 for pair in pairs), "expected pairs of a name and a formula")
    definitions = {name: parse(formula) for name, formula in timed(pairs)}
    require(len(definitions) == len(pairs), "a name is defined twice")
    return Model(
        listed(model["variables"], partial(typed, kind=str)),
        read_tree(model[sense]),
        sense == "maximize",
        [comparison for proposition in constraints for comparison in proposition.comparisons],
        definitions,
        read_point(model.get("set", {})),
    )


def _write_model(model: Model) -> Json:
    return present(
        variables=list(model.variables),
        let=[[name, formula.text] for name, formula in model.definitions.items()],
        **{"maximize" if model.maximizes else "minimize": model.objective.text},
        subject_to=[comparison.text for comparison in model.constraints],
        set=write_point(model.settings),
    )
