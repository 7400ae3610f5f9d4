"""Certificates written out in full, and the stored ones, for tests that load no solver."""

import json
from fractions import Fraction
from pathlib import Path

import pytest

from verifier.kernel.arithmetic.numbers import ends
from verifier.kernel.certificate import check_certificate
from verifier.kernel.claims.ranges import Oracle
from verifier.kernel.claims.verdicts import check_claim
from verifier.kernel.classification.guarantee import check_guarantee
from verifier.kernel.formats.proofs import read_guarantee_proof, read_proof
from verifier.kernel.formats.tables import write_atoms
from verifier.kernel.formats.version_1 import Format1, read_question
from verifier.kernel.formats.versions import read_certificate, read_problem
from verifier.kernel.functions.convex import loss_function
from verifier.kernel.programs.proofs import converted
from verifier.kernel.programs.rules import check_solution
from verifier.kernel.refusals import InputError, Rejected
from verifier.kernel.syntax.evaluation import evaluate, exact_value
from verifier.kernel.syntax.parser import parse, parse_cell

FIXTURES = Path(__file__).parents[1] / "fixtures" / "format-1"
PATHS = {path.stem: path for path in sorted(FIXTURES.parent.glob("format-*/*.json"))}
STORED = sorted(PATHS)
HINGE, LOGISTIC = "max(0, 1 - z)", "log(1 + exp(-z))"


def stored(name):
    return json.loads(PATHS[name].read_text())


def refused(message=None):
    return pytest.raises((Rejected, InputError), match=message)


def certificate(kind, statement, proof):
    return {"format": 2, "kind": kind, "statement": statement, "proof": proof}


def problem(rows, loss=HINGE, bias=False, **options):
    """From text such as "1 +1 1/2; 2 -1 1/2"."""
    return {
        "atoms": [row.split() for row in rows.split(";")],
        "loss": loss,
        "bias": bias,
        **options,
    }


def stationary(predictor, pulls=(), multipliers="", **minimizers):
    proof = {
        "rule": "stationary",
        "predictor": predictor.split(),
        "pulls": [list(pair) for pair in pulls],
        "multipliers": multipliers.split(),
    }
    return {**proof, "minimizers": minimizers}


def curvature(predictor, radius="1e-6", **more):
    proof = {"rule": "curvature", "predictor": predictor.split(), "radius": radius}
    return {**proof, "precision": 128, **more}


def gap(predictor, pulls=(), multipliers="", **more):
    proof = {"rule": "gap", "predictor": predictor.split(), "multipliers": multipliers.split()}
    sizes = {"precision": 256, "step": "1e-30", "reach": "1e-12", "radius": "1"}
    return {**proof, "pulls": [list(pair) for pair in pulls], **sizes, **more}


def model(variables, minimize, *subject_to, **more):
    return {
        "variables": variables.split(),
        "minimize": minimize,
        "subject_to": list(subject_to),
        **more,
    }


def check(certificate, is_empty=None):
    """The lemmas that the kernel reports for a certificate in JSON."""
    read = read_certificate(certificate)
    if is_empty:
        return check_claim(read.statement, read.argument, Oracle("a test", is_empty)).lemmas
    return check_certificate(read)


def read(text, values):
    return evaluate(parse_cell(text), values)


def read_loss(text, values):
    return loss_function(parse(text), values)


def lowered(problem, values=None):
    return read_problem(problem).lowered(values or {})


def with_numbers(proof, values=None):
    return converted(proof, lambda tree: exact_value(tree, values or {}))


def findings(problem, proof, values=None):
    return check_solution(lowered(problem), with_numbers(read_proof(proof), values)).findings


def bounded(question, proof, values=None, any_is_bounded=False):
    """The theorem on a guarantee."""
    setting = read_question(question).at({}, any_is_bounded)
    return check_guarantee(setting, with_numbers(read_guarantee_proof(proof), values), values or {})


def statement_of(text):
    return Format1().read_statement(text)


def cells_of(distribution):
    return write_atoms(distribution._table)


def span(number):
    return tuple(Fraction(int(end.p), int(end.q)) for end in ends(number))


def exactly(number):
    lower, upper = span(number)
    assert lower == upper
    return lower


def nodes(tree, path=()):
    """Every value in a JSON tree, with its path."""
    yield path, tree
    keys = tree if isinstance(tree, dict) else range(len(tree)) if isinstance(tree, list) else ()
    for key in keys:
        yield from nodes(tree[key], (*path, key))


def replaced(tree, path, value):
    if not path:
        return value
    copy = tree.copy()
    copy[path[0]] = value if len(path) == 1 else replaced(tree[path[0]], path[1:], value)
    return copy
