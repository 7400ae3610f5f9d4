"""No certificate moves a model further than it says, or passes for one about the given model."""

import json
from contextlib import suppress
from fractions import Fraction
from random import Random

import pytest

from tests.support.certificates import FIXTURES, check, model, refused, replaced
from tests.support.edits import edited
from verifier.kernel import InputError, Rejected

STORED = {
    path.stem: json.loads(path.read_text())
    for path in sorted((FIXTURES.parent / "format-3" / "nearby").glob("*.json"))
}
TIGHT = model("x y", "x", "x + y == 2 + 1e-15", "x <= 1", "y <= 1")


def nearby(problem=TIGHT, point="1 1 1", multipliers="0 0 0 1 1 0", optimum="1", **stated):
    """Of TIGHT, the rows are the equation and the unit's, the bounds, and the two new sides."""
    exact, zero = {"lower": optimum, "upper": optimum}, {"lower": "0", "upper": "0"}
    entries = [{"lower": x, "upper": x} for x in point.split()[:2]]
    statement = {
        "problem": problem,
        "status": "attained-nearby",
        **dict.fromkeys(["optimum", "dual"], exact),
        **dict.fromkeys(["best_error", "worst_error"]),
        "gap": zero,
        "minimizer": {"w": entries, "w0": None},
        "unique": "unknown",
        "perturbation": "1/4000000000000000",
        "moves": {"loosened": [[0, "1e-15"]]},
    }
    proof = {"rule": "stationary", "predictor": point.split(), "pulls": []}
    proof["multipliers"] = multipliers.split()
    return {"format": 3, "kind": "nearby", "statement": statement | stated, "proof": proof}


def test_a_true_one_is_accepted():
    assert "nearby" in check(nearby())
    assert sorted(STORED) == ["loosened", "shifted", "tilted"]
    for certificate in STORED.values():
        assert "nearby" in check(certificate)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"perturbation": "1/4000000000000002"}, "further than is stated"),
        ({"perturbation": "2e-12"}, "stated move is more than rounding"),
        ({"moves": {"loosened": [[0, "1e-15"], [1, "3e-12"]]}}, "a move is more than rounding"),
        ({"moves": {"loosened": [[0, "1e-15"], [1, "1e-14"]]}}, "further than is stated"),
        ({"moves": {"loosened": [[0, "1e-15"], [1, "-1e-30"]]}}, "by a positive amount"),
        ({"moves": {"loosened": [[0, "1e-15"], [3, "1e-30"]]}}, "only a posed row"),
        ({"moves": {"loosened": [[0, "1e-15"], [-1, "1e-30"]]}}, "only a posed row"),
        ({"moves": {"loosened": [[0, "1e-16"]]}}, "breaks constraint"),
        ({"moves": {"loosened": [[0, "1e-15"]], "tilts": [[2, "1e-30"]]}}, "no variable"),
        ({"moves": {"loosened": [[0, "1e-15"]], "tilts": [[-1, "1e-30"]]}}, "no variable"),
        ({"moves": {"loosened": [[0, "1e-15"]], "tilts": [[1, "1e-30"]]}}, "do not balance"),
        ({"moves": {"loosened": [[0, "1e-15"]], "shifts": {"Q": "1"}}}, "no quadratic form"),
        ({"status": "attained"}, "has the status attained-nearby"),
        ({"optimum": "1 + 1e-15"}, "does not put optimum"),
        ({"dual": {"lower": "2", "upper": "2"}}, "does not put dual"),
    ],
)
def test_a_false_one_is_rejected(changes, message):
    with refused(message):
        check(nearby(**changes))


def test_a_tilt_is_measured_against_the_largest_cost():
    def tilted(by):
        moves, problem = {"tilts": [[1, f"-{by}"]]}, model("x y", f"2*x + {by}*y", "x >= 0")
        return nearby(problem, "0 0 1", "2 0", "0", moves=moves, perturbation="1e-12")

    assert "nearby" in check(tilted("2e-12"))
    with refused("a move is more than rounding"):
        check(tilted("3e-12"))


def test_a_shift_is_measured_against_the_diagonal():
    def shifted(by):
        matrix = [[[0, "2"]], [[0, f"2 + 2*{by}"], [1, "2"]]]
        form = {"matrix": matrix, "arguments": [[[0, "1"]], [[1, "1"]]]}
        problem, moves = model("x y", "Q", forms={"Q": form}), {"shifts": {"Q": by}}
        return nearby(problem, "0 0 1", "0", "0", moves=moves, perturbation="1e-12")

    assert "nearby" in check(shifted("1e-12"))
    with refused("a move is more than rounding"):
        check(shifted("1.1e-12"))
    for by in "0", "-1e-13":
        with refused("a shift must be positive"):
            check(shifted(by))


def test_a_moved_model_needs_more_than_a_finite_optimum():
    loose = model("x y", "x", "x >= 1")
    proof = {"rule": "duality", "predictor": ["2", "0", "1"], "multipliers": ["1", "0"]}
    with refused("optimum is not attained"):
        check(nearby(loose) | {"proof": proof | {"exposing": [["0", "0"]]}})


def test_small_variables_do_not_count_as_1():
    small = model("x y", "x", "x + y == 3e-15", "x <= 1e-15", "y <= 1e-15")
    with refused("a move is more than rounding"):
        check(nearby(small, "1e-15 1e-15 1", optimum="1e-15", perturbation="1e-12"))


def test_it_needs_a_move_a_program_and_a_minimizer():
    with refused("nothing is moved"):
        check(nearby(model("x y", "x", "x >= 1"), multipliers="1 0", moves={}))
    with refused("only a program"):
        check(nearby({"atoms": [["1", "1", "+1", "1"]], "loss": "z^2", "bias": False}))
    with refused("gives a feasible point"):
        check(nearby() | {"proof": {"rule": "infeasible", "multipliers": []}})
    cone = {
        "cone": "second-order",
        "size": 2,
        "rows": [[[0, "1"]], [[1, "1"]]],
        "bounds": ["0", "0"],
    }
    with refused("cannot be loosened"):
        check(nearby(model("x y", "x", matrices=[cone]), moves={"loosened": [[1, "1e-30"]]}))


@pytest.mark.parametrize("name", STORED)
def test_it_is_no_certificate_of_the_given_model(name):
    true = STORED[name]
    plain = {k: x for k, x in true["statement"].items() if k not in ("moves", "perturbation")}
    for statement in true["statement"], plain, plain | {"status": "attained"}:
        with refused():
            check(true | {"kind": "solution", "statement": statement})
    with refused():
        check(true | {"format": 2})


@pytest.mark.parametrize("name", STORED)
def test_no_forgery_settles_a_model_that_is_far_away(name):
    """Each stored model needs a move of more than 1e-20, whatever the moves and the proof are."""
    random, true, accepted = Random(0), STORED[name], []
    false = replaced(true, ("statement", "perturbation"), str(Fraction(1, 10**20)))
    for _ in range(300):
        forged, donors = false, [x["statement"]["moves"] for x in STORED.values()]
        for _ in range(random.randint(0, 2)):
            moves = edited(random, forged["statement"]["moves"], donors)
            forged = replaced(forged, ("statement", "moves"), moves)
        if random.random() < 0.5:
            forged = forged | {"proof": edited(random, true["proof"], [true["proof"]])}
        with suppress(Rejected, InputError):
            check(forged)
            accepted.append(forged)
    assert accepted == []
