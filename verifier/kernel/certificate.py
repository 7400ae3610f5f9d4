"""Reading a certificate, and accepting it only if its proof implies its statement."""

import json
from collections.abc import Callable
from pathlib import Path

from .evaluation import Values
from .fields import Json, fields, number, typed
from .findings import Findings
from .guarantee import check_guarantee, read_question
from .instance import Instance, read_problem
from .limits import within
from .numbers import Number, ends
from .ranges import Walk
from .refusals import InputError, Rejected, excerpt, expect, require
from .signs import Cell
from .solution import check_solution
from .statement import ERRORS, Statement

FORMAT = 1
Oracle = Callable[[Cell], bool]


def load(path: Path) -> Json:
    within("certificate size", path.stat().st_size)
    try:
        return json.loads(path.read_bytes(), object_pairs_hook=_without_duplicates)
    except RecursionError:
        raise InputError("the JSON is past the limit on nesting") from None
    except ValueError as error:
        raise InputError(f"not valid JSON: {error}") from None


def check(certificate: Json, is_empty: Oracle | None = None) -> frozenset[str]:
    """The lemmas that the certificate relies on. Raises Rejected or InputError if it is invalid."""
    try:
        return _check(certificate, is_empty)
    except RecursionError:
        raise InputError("the certificate is past the limit on nesting") from None


def _check(certificate: Json, is_empty: Oracle | None) -> frozenset[str]:
    version = typed(typed(certificate, dict).get("format"), int)
    expect(version <= FORMAT, f"format {version} is newer than this checker: upgrade it")
    require(version == FORMAT, f"there is no format {version}")
    fields(certificate, "format kind statement proof")
    statement, proof = typed(certificate["statement"], dict), certificate["proof"]
    match certificate["kind"]:
        case "solution":
            return _check_solution(statement, proof)
        case "guarantee":
            return _check_guarantee(statement, proof)
        case "range":
            return _check_range(statement, proof, is_empty)
        case "counterexample":
            return _check_counterexample(statement, proof, is_empty)
        case "samples":
            return _check_samples(statement, proof)
    raise Rejected(f"{excerpt(certificate['kind'])} is no kind of certificate")


def _without_duplicates(pairs: list[tuple[str, Json]]) -> Json:
    entries = dict(pairs)
    require(len(entries) == len(pairs), "a JSON key appears twice")
    return entries


def _encloses(stated: Json, found: Number, name: str) -> None:
    if stated is None or found is None:
        require(stated is None and found is None, f"{name} does not fit the status")
        return
    lower, upper = (number(fields(stated, "lower upper")[end], {}) for end in ("lower", "upper"))
    least, most = ends(found)
    require(lower <= least and most <= upper, f"the proof does not put {name} within its bounds")


def _encloses_predictor(stated: Json, found: Findings, instance: Instance) -> None:
    if stated is None or found.minimizer is None:
        return _encloses(stated, found.minimizer, "the minimizer")
    entries = [*typed(fields(stated, "w w0")["w"], list), stated["w0"]]
    require(len(entries) == instance.features + 1, "the minimizer has the wrong dimension")
    for entry, value in zip(entries, [*found.minimizer, None], strict=False):
        _encloses(entry, value, "the minimizer")


def _check_solution(statement: Json, proof: Json) -> frozenset[str]:
    fields(statement, "problem status optimum dual gap minimizer unique best_error worst_error")
    instance = read_problem(statement["problem"], {})
    found = check_solution(instance, proof, {})
    require(statement["status"] == found.status, f"the proof shows the status {found.status}")
    for name in ("optimum", "gap", *ERRORS):
        _encloses(statement[name], getattr(found, name), name)
    _encloses(statement["dual"], found.optimum, "dual")
    _encloses_predictor(statement["minimizer"], found, instance)
    same = statement["unique"] is found.unique or statement["unique"] == found.unique == "unknown"
    require(same, "uniqueness is misstated")
    return found.lemmas


def _check_guarantee(statement: Json, proof: Json) -> frozenset[str]:
    question = read_question(_without(statement, "guarantee"), {})
    enclosure, lemmas = check_guarantee(question, proof, {})
    _encloses(statement["guarantee"], enclosure, "the guarantee")
    return lemmas


def _without(statement: Json, *keys: str) -> Json:
    require(all(key in statement for key in keys), f"the statement needs {' and '.join(keys)}")
    return {key: value for key, value in statement.items() if key not in keys}


def _claim(statement: Json, verdict: str, *keys: str, phi: str | None = None) -> Statement:
    claim = Statement(_without(statement, "verdict", *keys), phi)
    require(statement["verdict"] == verdict, f"this kind of certificate has the verdict {verdict}")
    return claim


def _point(point: Json, claim: Statement) -> Values:
    named = sorted(typed(point, dict))
    require(named == claim.parameters, "a point must set exactly the parameters")
    values = {name: number(text, {}) for name, text in point.items()}
    require(claim.applies(values), "a point does not meet the hypotheses")
    return values


def _check_range(statement: Json, proof: Json, is_empty: Oracle | None) -> frozenset[str]:
    walk = Walk(_claim(statement, "proved"), is_empty=is_empty)
    fields(proof, "cells example")
    if proof["example"] is not None or is_empty is None:
        _point(proof["example"], walk.statement)  # vacuous hypotheses would prove anything
    walk.check(proof["cells"], walk.whole_space())
    return frozenset(walk.lemmas)


def _check_counterexample(statement: Json, proof: Json, is_empty: Oracle | None) -> frozenset[str]:
    phi = typed(statement.get("phi"), str) if "every" in statement else None
    claim = _claim(statement, "refuted", "counterexample", *["phi"] * (phi is not None), phi=phi)
    values, lemmas = _point(statement["counterexample"], claim), set[str]()
    premises = typed(statement.get("premises", []), list)
    trees = fields(proof, "point premises")["premises"]
    require(len(typed(trees, list)) == len(premises), "each premise needs a proof")
    for premise, tree in zip(premises, trees, strict=True):
        about_phi = Statement({**fields(premise, "given claim"), "every": claim.every}, phi)
        walk = Walk(about_phi, values, is_empty)
        walk.check(tree, walk.whole_space())
    require(not claim.regions, "regions have no counterexamples")
    require(not claim.holds(values, proof["point"], lemmas), "the claim holds at this point")
    return frozenset(lemmas)


def _check_samples(statement: Json, proof: Json) -> frozenset[str]:
    claim, lemmas = _claim(statement, "undecided", "points"), set[str]()
    points = typed(statement["points"], list)
    require(len(typed(proof, list)) == len(points) > 0, "each point needs a proof")
    for point, part in zip(points, proof, strict=True):
        require(claim.holds(_point(point, claim), part, lemmas), "the claim fails at a point")
    return frozenset(lemmas)
