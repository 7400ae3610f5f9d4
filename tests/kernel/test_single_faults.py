"""Programs, statements and stored certificates, each with one fault that a check must name."""

from dataclasses import replace

import pytest

from tests.support.certificates import check, nodes, refused, replaced, stored
from verifier.kernel import ONE, SECOND_ORDER, ZERO, FormalStatement, parse, parse_proposition
from verifier.kernel.arithmetic.matrices import ListedMatrix
from verifier.kernel.arithmetic.signs import Cell
from verifier.kernel.claims.losses import AnyLoss, Unknowns
from verifier.kernel.claims.points import PointProof
from verifier.kernel.claims.ranges import Cases, Holds, Oracle, Space
from verifier.kernel.claims.verdicts import RangeProof, Refutation, check_claim
from verifier.kernel.classification.witness import _balanced_mass
from verifier.kernel.formats.version_2 import _read_model
from verifier.kernel.formats.versions import read_certificate
from verifier.kernel.programs.proofs import Escape, Feasible, Gap
from verifier.kernel.programs.rules import check_solution
from verifier.kernel.programs.scores import score
from verifier.kernel.programs.stationarity import _curved_supports
from verifier.kernel.syntax.evaluation import evaluate
from verifier.kernel.syntax.trees import All, Expr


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
        list(_curved_supports(cone, cone.bounds, duals))


def test_nothing_is_divided_by_a_parameter_that_is_zero():
    cell = Cell(["x"])
    x = cell.where(cell.ring.gens()[0], frozenset({0})).parameters()["x"]
    with refused("division by zero"):
        ONE / x


def test_a_further_unknown_is_no_parameter_of_its_cell():
    with refused("a name of its own"):
        Cell(["x"]).extended(["x"], 0)


def test_a_false_claim_on_every_loss():
    def proved(claim):
        statement = FormalStatement(All(), parse_proposition(claim), every="convex loss")
        cases = Cases([], Holds(PointProof()))
        return check_claim(statement, RangeProof(cases, {}, Space(losses=True)))

    assert proved("1 > 0").findings.verdict == "proved"
    with refused("the claim is false on a cell"):
        proved("0 > 1")


def test_an_examples_loss_needs_its_point():
    certificate = read_certificate(stored("range-premises"))
    with refused("loss needs a point"):
        check_claim(
            certificate.statement,
            replace(certificate.argument, example=None),
            Oracle("a test", lambda cell: True),
        )


@pytest.mark.parametrize("claim", ["phi(optimum) >= 0", "phi(phi(0)) >= 0"])
def test_a_loss_has_no_unknown_at_a_result(claim):
    about = read_certificate(stored("range-calibration")).statement
    statement = replace(about, claim=parse_proposition(claim))
    unknowns = Unknowns(statement)
    with refused("has a result in its argument"):
        AnyLoss(statement, unknowns, Cell([*statement.parameters, *unknowns.names]).parameters())


def test_a_counterexample_on_every_loss_names_one():
    statement = FormalStatement(All(), parse_proposition("1 < 0"), every="convex loss")
    assert check_claim(statement, Refutation({}, PointProof(), parse("z"))).findings.truths
    with refused("must be named"):
        check_claim(statement, Refutation({}, PointProof()))


def test_a_witness_direction_has_an_entry_for_each_column():
    rows = ListedMatrix([[ONE], [-ONE]], 1)
    with refused("numbers as the direction"):
        _balanced_mass(rows, [ONE / 2] * 2, [ONE, ONE])


def test_a_dual_has_no_precision_without_a_reach():
    certificate = stored("guarantee-hinge")
    certificate["proof"]["dual"]["precision"] = 64
    with refused("needs a reach"):
        check(certificate)


def test_a_box_has_two_ends():
    certificate = stored("range-boxes")
    path, box = next((p, x) for p, x in nodes(certificate) if p[-1:] == ("box",))
    longer = {name: [*ends, "9"] for name, ends in box.items()}
    with refused("expected 2 numbers, found 3"):
        check(replaced(certificate, path, longer))


@pytest.mark.parametrize("row", [999, -1, "past the last"])
def test_the_proof_of_the_optimal_set_weighs_only_rows_that_exist(row):
    certificate = stored("solution-face")
    row = len(certificate["statement"]["problem"]["atoms"]) if isinstance(row, str) else row
    certificate["proof"]["minimizers"]["pinned"] = [[row, "1"]]
    with refused("there is no row"):
        check(certificate)


def test_the_rest_of_an_escape_is_a_proof_of_a_minimizer():
    program = _read_model({"variables": ["x"], "minimize": "exp(x)"}).lowered({})
    with refused("no rule for a minimizer"):
        check_solution(program, Escape([-ONE, ZERO], Feasible([ZERO, ONE])))


def test_a_gap_that_overflows_shows_nothing():
    program = _read_model({"variables": ["x"], "minimize": "exp(x)"}).lowered({})
    with refused("no finite gap"):
        check_solution(program, Gap([ONE * 10**400, ONE], {}, [ZERO], 64, ONE, ONE, ONE))


def test_an_unknown_operation_has_no_value():
    with refused("is no operation"):
        evaluate(Expr("modulo", (), "modulo"), {})
