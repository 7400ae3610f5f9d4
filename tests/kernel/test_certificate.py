import json
import re

import pytest
from flint import fmpq

from tests.support.certificates import (
    FIXTURES,
    PATHS,
    STORED,
    bounded,
    check,
    findings,
    nodes,
    refused,
    replaced,
    stored,
)
from verifier import Statement, prove
from verifier.kernel.formats.strict import load
from verifier.kernel.theorem import LEMMAS


@pytest.mark.parametrize("name", STORED)
def test_each_format_stays_readable(name):
    lemmas = check(load(PATHS[name]))
    assert lemmas <= set(LEMMAS)
    assert bool(lemmas) == (name != "range-feasible")


def test_the_samples_cover_every_kind_and_lemma():
    certificates = list(map(stored, STORED))
    kinds = {"solution", "guarantee", "range", "counterexample", "samples", "regret"}
    assert {certificate["kind"] for certificate in certificates} == kinds
    softplus = prove(Statement("log(1 + exp(x)) < x + 1", "x > 0")).certificate
    nearby = json.loads((FIXTURES.parent / "format-3/nearby/loosened.json").read_text())
    packed = json.loads((FIXTURES.parent / "format-3/packed/floats.json").read_text())
    assert set().union(*map(check, [*certificates, softplus, nearby, packed])) == set(LEMMAS)


@pytest.mark.parametrize(
    ("name", "lemmas"),
    [
        ("guarantee-hinge", "farkas reduction stationarity weak-duality"),
        ("guarantee-saturated", "jensen"),
        ("range-guarantee", "farkas jensen reduction stationarity weak-duality"),
    ],
)
def test_every_lemma_used_is_reported(name, lemmas):
    assert sorted(check(stored(name))) == lemmas.split()


@pytest.mark.parametrize("name", STORED)
def test_no_object_takes_an_unknown_key(name):
    certificate, seen = stored(name), set()
    for path, node in nodes(certificate):
        shape = path[-1:], isinstance(node, dict) and (str(node.get("rule")), *node)
        if isinstance(node, dict) and shape not in seen:
            seen.add(shape)
            with refused():
                check(replaced(certificate, path, {**node, "trust me": "1"}))


@pytest.mark.parametrize(
    ("key", "value", "message"),
    [
        ("format", 4, "format 4 is newer than this checker"),
        ("format", 0, "no format 0"),
        ("format", True, "int"),
        ("kind", "oracle", "'oracle' is no kind"),
        ("statement", [], "dict"),
    ],
)
def test_the_envelope(key, value, message):
    with refused(message):
        check({**stored("solution-unique"), key: value})


@pytest.mark.parametrize(
    ("name", "path", "value", "message"),
    [
        ("solution-unique", ("status",), "unbounded", "status attained"),
        ("solution-unique", ("optimum", "lower"), "1/20 + 1e-40", "optimum"),
        ("solution-unique", ("optimum", "upper"), "1/20 - 1e-40", "optimum"),
        ("solution-unique", ("dual", "upper"), "0", "dual"),
        ("solution-unique", ("gap", "lower"), "1e-40", "gap"),
        ("solution-unique", ("best_error", "upper"), "0", "best_error"),
        ("solution-unique", ("worst_error",), None, "worst_error does not fit"),
        ("solution-unique", ("minimizer",), None, "minimizer does not fit"),
        ("solution-unique", ("minimizer", "w"), [], "dimension"),
        ("solution-unique", ("minimizer", "w0"), None, "minimizer"),
        ("solution-unique", ("minimizer", "w0", "lower"), "2", "minimizer"),
        ("solution-unique", ("minimizer", "w", 0, "upper"), "-1", "minimizer"),
        ("solution-unique", ("unique",), False, "uniqueness"),
        ("solution-unique", ("unique",), 1, "uniqueness"),
        ("solution-unique", ("unique",), "unknown", "uniqueness"),
        ("solution-kink", ("unique",), True, "uniqueness"),
        ("solution-ridge-noise", ("minimizer", "w0"), {"lower": "0", "upper": "0"}, "minimizer"),
        ("solution-separated", ("best_error",), {"lower": "0", "upper": "1"}, "best_error"),
        ("solution-separated", ("minimizer",), {"w": [], "w0": None}, "minimizer"),
        ("guarantee-hinge", ("guarantee", "upper"), "1/10 - 1e-40", "guarantee"),
        ("range-threshold", ("verdict",), "refuted", "verdict proved"),
        ("counterexample-boundary", ("verdict",), "proved", "verdict refuted"),
    ],
)
def test_the_statement_says_no_more_than_the_proof(name, path, value, message):
    with refused(message):
        check(replaced(stored(name), ("statement", *path), value))


def test_a_statement_without_its_result():
    certificate = stored("guarantee-hinge")
    del certificate["statement"]["guarantee"]
    with refused("needs guarantee"):
        check(certificate)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (b'{"format": 1, "format": 1}', "twice"),
        (b'{"a": {"b": 1, "b": 2}}', "twice"),
        (b"{", "not valid JSON"),
        (b"\xff\xfe\xfd", "not valid JSON"),
        (b"[" * 100_000, "nesting"),
    ],
    ids=["twice", "twice inside", "cut", "binary", "deep"],
)
def test_files_that_are_not_plain_json(tmp_path, text, message):
    (tmp_path / "c.json").write_bytes(text)
    with refused(message):
        load(tmp_path / "c.json")


def test_a_value_nested_past_the_stack():
    deep = []
    for _ in range(100_000):
        deep = [deep]
    with refused("nesting"):
        check(replaced(stored("range-threshold"), ("statement", "claim"), deep))


def numbers_in(tree):
    """The path of each rational, but for labels."""
    return [
        (path, node)
        for path, node in nodes(tree)
        if isinstance(node, str) and re.fullmatch(r"-?\d+(/\d+)?", node) and "atoms" not in path
    ]


@pytest.mark.parametrize("name", STORED)
def test_no_number_may_be_an_unknown_name(name):
    certificate = stored(name)
    places = {
        tuple(key for key in path if isinstance(key, str)): path
        for path, _ in numbers_in(certificate)
    }
    for path in places.values():
        with refused():
            check(replaced(certificate, path, "unknown"))


@pytest.mark.parametrize(
    "name", ["solution-face", "solution-constrained", "solution-separated", "solution-unbounded"]
)
def test_a_proof_may_use_the_parameters(name):
    certificate = stored(name)
    problem, proof = certificate["statement"]["problem"], certificate["proof"]
    for path, number in numbers_in(proof):
        proof = replaced(proof, path, f"{number}*one")
    assert findings(problem, proof, {"one": fmpq(1)}).status == certificate["statement"]["status"]


def test_a_guarantee_about_every_loss_includes_those_unbounded_below():
    atoms = [["0", "+1", "1/4"], ["0", "-1", "1/4"], ["1", "+1", "2/5"], ["1", "-1", "1/10"]]
    jensen = {"rule": "jensen", "direction": ["one", "0"]}
    proof = {"witness": {"atoms": atoms, "reference": ["0", "1"], "proof": jensen}}
    question, values = {"loss": "phi(z)", "nu": "1/2", "B": "1", "bias": True}, {"one": fmpq(1)}
    assert bounded(question, proof, values, True).lemmas == {"jensen"}
    with refused("bounded below"):
        bounded(question, proof, values)
