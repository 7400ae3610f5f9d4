"""The rules for a linear objective over any cones: both sides, one side, faces and curves."""

import json
from contextlib import suppress
from random import Random

import pytest
from flint import fmpq

from tests.support.certificates import FIXTURES, check, findings, model, refused, replaced, span
from tests.support.edits import edited
from verifier.kernel import (
    EXPONENTIAL,
    NONNEGATIVE,
    SECOND_ORDER,
    SEMIDEFINITE,
    InputError,
    PowerCone,
    Rejected,
)


def cone(name, *slacks, **parameters):
    """Each slack is a variable's number, or a constant as text."""
    rows = [[] if isinstance(x, str) else [[x, "1"]] for x in slacks]
    bounds = [f"-({x})" if isinstance(x, str) else "0" for x in slacks]
    return {"cone": name, "size": len(slacks), "rows": rows, "bounds": bounds, **parameters}


def duality(point, multipliers, *exposing):
    proof = {"rule": "duality", "predictor": point.split(), "multipliers": multipliers.split()}
    return proof | ({"exposing": [x.split() for x in exposing]} if exposing else {})


def curve(start, direction, aid):
    vectors = {"start": start, "direction": direction, "aid": aid}
    return {"rule": "curve", **{key: text.split() for key, text in vectors.items()}}


# The least x with [[x, 2], [2, x]] semidefinite. The last row holds the unit at 1.
EIGENVALUE = model("x", "x", matrices=[cone("semidefinite", 0, "2", 0)])
# [[0, x], [x, y]] forces x = 0, which no multipliers show.
FLAT = model("x y", "x", matrices=[cone("semidefinite", "0", 0, 1)])
ROOT = model("t x", "-t", matrices=[cone("power", 1, "1", 0, exponent="1/2")])


def test_a_gap_of_0_gives_the_optimum():
    found = findings(EIGENVALUE, duality("2 1", "1/2 -1 1/2 0"))
    assert (found.status, found.optimum, found.minimizer) == ("attained", 2, [2])


def test_only_interior_multipliers_show_that_it_is_attained():
    inside = findings(EIGENVALUE, duality("3 1", "1/2 -1/2 1/2 0"))
    assert (inside.status, span(inside.optimum), inside.minimizer) == ("attained", (1, 3), None)
    assert findings(EIGENVALUE, duality("3 1", "1/2 -1 1/2 0")).status == "finite"


def test_a_face_closes_the_gap():
    found = findings(FLAT, duality("0 0 1", "0 1 0 0", "1 0 0 0"))
    assert (found.optimum, "tangent-cone" in found.lemmas) == (0, True)


@pytest.mark.parametrize(
    ("problem", "proof", "message"),
    [
        (EIGENVALUE, duality("2-1e-40 1", "1/2 -1 1/2 0"), "breaks constraint"),
        (EIGENVALUE, duality("3 1", "1/2 -1-1e-40 1/2 0"), "outside the dual cone"),
        (EIGENVALUE, duality("3 1", "1 -2 1 0"), "do not balance"),
        (EIGENVALUE, duality("3 1", "1/2 -1 1/2 1"), "do not balance"),
        (EIGENVALUE, duality("3 1", "1/2 -1 1/2"), "expected 4"),
        (EIGENVALUE, duality("3 1", "1/2 -3/2 1/2 0", "1 0 -1 0"), "dual of its face"),
        (EIGENVALUE, duality("3 1", "1/2 -3/2 1/2 0", "1 0 1 0"), "do not cancel"),
        (EIGENVALUE, duality("3 1", "1/2 -3/2 1/2 0", "0 1 0 0"), "do not cancel"),
        (FLAT, duality("0 0 1", "0 1 0 0"), "outside the dual cone"),
        (FLAT, duality("0 0 1", "0 1 0 0", "-1 0 0 0"), "dual of its face"),
        (FLAT, duality("0 0 1", "0 1 0 0", "0 0 0 0"), "dual of its face"),
        (model("x", "x^2"), duality("0 1", "0"), "linear objective"),
        (model("x", "x^2"), curve("0 1", "1 0", "0 0"), "linear objective"),
        (ROOT, curve("0 -1 1", "1 0 0", "0 1 0"), "breaks constraint"),
        (ROOT, curve("0 1 1", "0 1 0", "0 1 0"), "does not fall"),
        (ROOT, curve("0 1 1", "1 0 0", "-1 1 0"), "rises along the aid"),
        (ROOT, curve("0 1 1", "1 0 0", "0 0 0"), "leaves a cone"),
        (ROOT, curve("0 1 1", "1 0 1", "0 1 0"), "leaves a cone"),
        (ROOT, curve("0 0 1", "1 0 0", "0 1 0"), "starts on the boundary"),
        (FLAT, curve("0 1 1", "-1 0 0", "0 1 0"), "starts on the boundary"),
    ],
)
def test_a_false_proof_is_rejected(problem, proof, message):
    with refused(message):
        findings(problem, proof)


def test_a_curve_shows_that_it_is_unbounded():
    assert findings(ROOT, curve("0 1 1", "1 0 0", "0 1 0")).status == "unbounded"


@pytest.mark.parametrize(
    ("kind", "chain", "is_dual", "holds"),
    [
        (NONNEGATIVE, "0; 1; -5", False, True),
        (NONNEGATIVE, "0; -1; 5", False, False),
        (SECOND_ORDER, "5 3 4; 0 4 -3; 1 0 0; -9 0 0", True, True),
        (SECOND_ORDER, "5 3 4; 0 1 0", True, False),
        (SECOND_ORDER, "0 0 0; 1 1 1", True, False),
        (SECOND_ORDER, "2 1 1; -9 0 0", True, True),
        (SEMIDEFINITE, "1 0 0 0 0 0; 0 0 1 7 0 0; 0 0 -9 0 3 0", False, True),
        (SEMIDEFINITE, "1 0 0 0 0 0; 0 0 0 7 1 0", False, False),
        (SEMIDEFINITE, "1 2 1; 1 0 -1", True, True),
        (SEMIDEFINITE, "1 2 1; 1 0 -1", False, False),
        (SEMIDEFINITE, "1 2 1; 0 1 0", True, False),
        (EXPONENTIAL, "0 0 1; 9 0 -9", False, True),
        (EXPONENTIAL, "0 0 1; 0 -1 0", False, False),
        (EXPONENTIAL, "1 0 1; 9 0 0", False, False),
        (EXPONENTIAL, "-1 0 0; 0 0 -1", False, False),
        (EXPONENTIAL, "0 0 1; 9 0 0", True, False),
        (PowerCone(fmpq(1, 3)), "1 0 0; -9 0 9", False, True),
        (PowerCone(fmpq(1, 3)), "1 0 0; 0 -1 0", False, False),
        (PowerCone(fmpq(1, 3)), "0 1 0; -1 0 0", False, False),
        (PowerCone(fmpq(1, 3)), "0 0 0; 0 0 1", False, False),
        (PowerCone(fmpq(1, 3)), "1 1 1; -1 -1 5", False, False),
    ],
)
def test_tangent_cones(kind, chain, is_dual, holds):
    vectors = [list(map(fmpq, vector.split())) for vector in chain.split(";")]
    assert kind.is_chain(vectors, is_dual) is holds


def bound(relation, value, proof, problem=EIGENVALUE):
    statement = {"problem": problem, "relation": relation, "bound": value}
    return {"format": 3, "kind": "bound", "statement": statement, "proof": proof}


def test_one_side():
    above, below = duality("3 1", ""), duality("", "1/2 -1/2 1/2 0")
    assert check(bound("<=", "3", above)) == set()
    assert check(bound(">=", "1", below)) == {"weak-duality"}
    highest = {**EIGENVALUE, "maximize": "-x"}
    del highest["minimize"]
    assert check(bound("<=", "-1", below, highest))
    for false in (
        bound("<=", "3 - 1e-40", above),
        bound(">=", "3", above),
        bound(">=", "1 + 1e-40", below),
        bound("==", "1", below),
        bound(">=", "-1", below, highest),
        bound("<=", "3", duality("3 1", "1/2 -1/2 1/2 0")),
        bound("<=", "0", duality("0 1", ""), model("x", "x + 0*log(x)")),
        bound("<=", "3", {"rule": "feasible", "predictor": ["3", "1"]}),
    ):
        with refused():
            check(false)


def test_no_forged_bound_passes_the_optimum():
    true = json.loads((FIXTURES.parent / "format-3/bound/below.json").read_text())
    assert check(true)
    false, random, accepted = replaced(true, ("statement", "bound"), "2 + 1e-40"), Random(0), []
    donors = [duality("2 1", "1/2 -1 1/2 0", "1 0 0 0")]
    for _ in range(400):
        proof = edited(
            random, edited(random, true["proof"] | {"exposing": [["0"] * 4]}, donors), donors
        )
        with suppress(Rejected, InputError):
            check(false | {"proof": proof})
            accepted.append(proof)
    assert accepted == []
