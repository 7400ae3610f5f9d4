"""Older certificates open, each format holds only what it has, and format 3 holds its loss."""

import json

import pytest

from tests.support.certificates import FIXTURES, PATHS, check, model, refused, stationary, stored
from verifier import check as checked
from verifier.kernel import check_solution, read_certificate, read_problem
from verifier.kernel.formats.proofs import read_proof
from verifier.kernel.programs.proofs import converted

MIGRATED = {path.stem: path for path in FIXTURES.parent.glob("format-*/migrated/*.json")}


@pytest.mark.parametrize(
    ("name", "claim"),
    [
        ("range-reserved-name", "or_*risk_ > 0"),
        ("range-reserved-names", "or_ > 0 or error_ <= risk_"),
        ("range-reserved-guarantee", "attained_ == 2/5"),
        ("counterexample-reserved-name", "attained_ == 1, risk(0) == attained_"),
    ],
)
def test_a_parameter_with_a_reserved_name_is_renamed(name, claim):
    result = checked(MIGRATED[name])
    assert (result.valid, claim in result.statement) == (True, True)
    with refused("word of the claim language"):
        check(json.loads(MIGRATED[name].read_text()) | {"format": 3})


def test_an_older_proof_from_premises_says_what_it_lacks():
    result = checked(MIGRATED["range-without-a-loss"])
    assert (result.valid, "lacks a loss that meets them" in result.statement[-1]) == (True, True)
    assert "is proved" not in " ".join(result.statement)
    with refused("names no loss"):
        check(json.loads(MIGRATED["range-without-a-loss"].read_text()) | {"format": 3})


@pytest.mark.parametrize("name", [k for k, path in PATHS.items() if path.parent.name != "format-1"])
def test_a_newer_certificate_is_none_of_format_1(name):
    with refused():
        read_certificate(stored(name) | {"format": 1})


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        ({"phi": "1 + z^2"}, "does not meet the hypotheses"),
        ({"phi": "z"}, "false on a cell|nothing shows"),
        ({"phi": "-z^2"}, "not shown convex"),
        ({"premises": []}, "each premise needs a proof"),
    ],
)
def test_the_example_must_meet_every_condition(edit, message):
    certificate = stored("range-premises")
    certificate["proof"]["loss"] |= edit
    with refused(message):
        check(certificate)


def test_the_example_must_be_a_loss():
    certificate = stored("range-premises")
    del certificate["proof"]["loss"]["phi"]
    with refused("must be named"):
        check(certificate)
    with refused("unknown key 'loss'"):
        check(stored("range-premises") | {"format": 2})


def test_a_minimizer_on_the_edge_of_an_open_domain_is_rejected():
    proof = read_proof(stationary("0 1", multipliers="1 0"))

    def status(objective):
        program = read_problem(model("x", objective)).lowered({})
        return check_solution(program, converted(proof, lambda x: x.value)).findings.status

    assert status("x + 0*sqrt(x)") == "attained"
    with refused("makes a divisor"):
        status("x + 0/x")
