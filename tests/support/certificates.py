"""Certificates written out in full, and the stored ones, for tests that load no solver."""

import json
from fractions import Fraction
from pathlib import Path

import pytest

from verifier.kernel.instance import read_problem
from verifier.kernel.numbers import ends
from verifier.kernel.refusals import InputError, Rejected
from verifier.kernel.solution import check_solution

FIXTURES = Path(__file__).parents[1] / "fixtures" / "format-1"
STORED = sorted(path.stem for path in FIXTURES.glob("*.json"))
HINGE, LOGISTIC = "max(0, 1 - z)", "log(1 + exp(-z))"


def stored(name):
    return json.loads((FIXTURES / f"{name}.json").read_text())


def refused(message=None):
    return pytest.raises((Rejected, InputError), match=message)


def certificate(kind, statement, proof):
    return {"format": 1, "kind": kind, "statement": statement, "proof": proof}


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


def findings(problem, proof):
    return check_solution(read_problem(problem, {}), proof, {})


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
