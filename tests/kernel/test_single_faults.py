"""Programs, statements and stored certificates, each with one fault that a check must name."""

import pytest

from tests.support.certificates import check, refused, stored
from verifier.kernel import ONE, ZERO, FormalStatement, parse, parse_proposition
from verifier.kernel.formats.version_2 import _read_model
from verifier.kernel.programs.cones import SECOND_ORDER
from verifier.kernel.programs.scores import score
from verifier.kernel.programs.stationarity import _constraint_supports


@pytest.mark.parametrize(
    ("extra", "message"),
    [(["e1", "0"], "defined twice"), (["e2", "0", "1"], "pairs of a name and a formula")],
)
def test_a_definition_is_one_pair_for_one_name(extra, message):
    certificate = stored("program-definitions")
    certificate["statement"]["problem"]["let"].append(extra)
    with refused(message):
        check(certificate)


def test_a_newton_step_needs_its_precision():
    certificate = stored("range-newton")
    certificate["proof"]["cells"]["then"]["proof"]["solution"]["precision"] = 16
    with refused("below 32 bits"):
        check(certificate)


def test_a_loss_that_is_not_calibrated_cannot_stand_for_one_that_is():
    given, claim = parse_proposition("0 < a"), parse_proposition("phi(a) >= 0")
    statement = FormalStatement(given, claim, every="calibrated convex loss")
    assert statement.loss_values(parse("max(0, 1 - z)"))
    with refused("not shown calibrated"):
        statement.loss_values(parse("max(0, -z)"))


def test_a_program_with_auxiliary_variables_has_no_score():
    program = _read_model({"variables": ["x"], "minimize": "abs(x)"}).lowered({})
    with refused("only a table's predictors"):
        score(program, [], 64)


def test_a_multiplier_does_not_pin_a_cone_that_is_no_ball():
    program = _read_model({"variables": ["x", "y"], "minimize": "norm2(x, y)"}).lowered({})
    (cone,) = (part for part in program.parts if getattr(part, "cone", None) is SECOND_ORDER)
    duals = [ONE] + [ZERO] * (len(cone.bounds) - 1)
    with refused("only a ball takes multipliers"):
        list(_constraint_supports(cone, cone.bounds, duals))
