"""The rules for exp and log, for a model's own formulas, and for regret bounds. Each rejects."""

from dataclasses import replace

import pytest
from flint import fmpq

from tests.support.certificates import check, refused, stored
from verifier.kernel import (
    All,
    Branching,
    Cases,
    Derived,
    Exponent,
    FirstOrder,
    FormalStatement,
    Holds,
    Infimum,
    Model,
    Outside,
    PointProof,
    RangeProof,
    RegretProof,
    RegretSetting,
    Samples,
    Space,
    check_claim,
    convexity,
    differentiated,
    evaluate,
    for_each_prediction,
    parse,
    parse_proposition,
    read_certificate,
)
from verifier.kernel.claims.nonconvex import check_infimum
from verifier.kernel.claims.points import along

HOLDS, OUTSIDE = Cases([], Holds(PointProof())), Cases([], Outside())


def split(condition, otherwise=OUTSIDE):
    return Branching(parse_proposition(condition).parts[0], otherwise)


def proved(claim, given, cases, problem=None, **space):
    statement = FormalStatement(parse_proposition(given), parse_proposition(claim), problem)
    example = dict.fromkeys(statement.parameters, fmpq(2))
    return check_claim(statement, RangeProof(cases, example, Space(**space)))


def model(objective, variables="x", constraints="", **options):
    limits = parse_proposition(constraints).comparisons
    return Model(variables.split(), parse(objective), constraints=limits, **options)


def at(point, multipliers=""):
    return Holds(PointProof(FirstOrder(*([*map(parse, x.split())] for x in (point, multipliers)))))


def test_an_exponential_is_positive_and_above_its_tangent():
    cases = Cases([Exponent(parse("x"))], HOLDS.leaf)
    claim = "exp(x) > 0, exp(x) >= 1 + x, exp(2*x)*exp(-x) == exp(x)"
    assert proved(claim, "", cases, roots=1, exponentials=True).lemmas == {"exponential"}
    for false in "exp(x) > 1 + x", "exp(x) >= 1", "exp(2*x) == exp(x)":
        with refused():
            proved(false, "", cases, roots=1, exponentials=True)


@pytest.mark.parametrize(
    ("exponent", "space", "message"),
    [
        ("x", {"roots": 1}, "takes no exponentials"),
        ("x", {"exponentials": True}, "no variable is left"),
        ("x - x", {"roots": 1, "exponentials": True}, "exponent is 0"),
        ("log(2)", {"roots": 1, "exponentials": True}, "must be a rational function"),
    ],
)
def test_a_faulty_exponent(exponent, space, message):
    with refused(message):
        proved("x == x", "", Cases([Exponent(parse(exponent))], HOLDS.leaf), **space)


def test_the_stored_argument_by_a_derivative():
    assert "mean-value" in check(stored("range-mean-value"))


def edited_argument(**changes):
    certificate = read_certificate(stored("range-mean-value"))
    cases = certificate.argument.cases

    def edited(step):
        if not isinstance(step, Derived):
            return step
        formulas = {k: x if k in ("unknown", "strict") else parse(x) for k, x in changes.items()}
        return step._replace(argument=replace(step.argument, **formulas))

    proof = replace(certificate.argument, cases=replace(cases, splits=[*map(edited, cases.splits)]))
    return check_claim(certificate.statement, proof)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"factor": "-1"}, None),
        ({"factor": "0"}, None),
        ({"factor": "2"}, None),
        ({"start": "1"}, None),
        ({"end": "2*x"}, None),
        ({"positive": "-x"}, None),
        ({"strict": "start"}, None),
        ({"strict": "slope"}, None),
        ({"strict": "end"}, "only the start or the slope"),
        ({"unknown": "x"}, "an end holds the unknown"),
        ({"unknown": "1x"}, "a name of its own"),
        ({"unknown": "x", "positive": "1", "factor": "1", "start": "0", "end": "1"}, "of its own"),
        ({"start": "y"}, "a name that the cell lacks"),
        ({"function": "abs(xi)"}, "not shown continuous"),
        ({"function": "log(1 + xi) - 2*xi/(2 + xi) + 0/(2*xi - x)"}, None),
    ],
)
def test_a_faulty_argument_by_a_derivative(changes, message):
    assert edited_argument().findings.verdict == "proved"
    with refused(message):
        edited_argument(**changes)


@pytest.mark.parametrize(
    "formula",
    ["x^3/(1 + x)", "x^-2", "exp(-x)*log(x)", "entr(x)", "sqrt(1 + x^2)", "logsumexp(x, 2*x)"],
)
def test_a_derivative_is_the_limit_of_differences(formula):
    tree, x, h = parse(formula), fmpq(7, 10), fmpq(1, 10**8)
    slope = (evaluate(tree, {"x": x + h}) - evaluate(tree, {"x": x - h})) / (2 * h)
    assert -h < slope - evaluate(differentiated(tree, "x"), {"x": x}) < h


def test_a_balanced_gradient():
    bounded = model("(x - 3)^2", constraints="x <= 1")
    assert proved("optimum == 4, x == 1", "", Cases([], at("1", "4")), bounded).lemmas == {
        "first-order"
    }


@pytest.mark.parametrize(
    ("problem", "leaf", "message"),
    [
        (model("(x - 3)^2"), at("1"), "not balanced"),
        (model("(x - 3)^2"), at("3 3"), "a number for each variable"),
        (model("(x - 3)^2", constraints="x <= 1"), at("3", "0"), "breaks a constraint"),
        (model("(x - 3)^2", constraints="x >= 1"), at("1", "-4"), "multiplier is negative"),
        (model("(x - 3)^2", constraints="x <= 2"), at("1", "4"), "slack constraint"),
        (model("(x - 3)^2", constraints="x^2 <= 1"), at("1", "2"), "linear constraints"),
        (model("x + 1/x"), at("-1"), "divisor negative"),
        (model("x^2", "x t", auxiliary=1), at("0"), "all in formulas"),
        (model("-x^2"), at("0"), None),
        (model("x^2", is_nonconvex=True), at("0"), "another kind of problem"),
    ],
)
def test_a_faulty_first_order_proof(problem, leaf, message):
    with refused(message):
        proved("optimum == optimum", "", Cases([], leaf), problem)


def test_the_point_of_a_cell_cannot_cancel_a_flat_step():
    line = model("(x - y)^2", "x y")
    cases = Cases([split("u <= 0", Cases([], at("1+2*u 1+2*u")))], at("1 1"))
    unknowns = {"": ["u", "v"]}
    assert proved("x == y", "", cases, line, minimizers=unknowns)
    with refused():
        proved("x >= 1", "", cases, line, minimizers=unknowns)


def infimum(objective, value, point, rate=None, constraints=""):
    proof = Infimum(parse(value), parse(point), rate and parse(rate))
    cases = Cases([], Holds(PointProof(proof), None, [HOLDS, HOLDS]))
    problem = model(objective, constraints=constraints, is_nonconvex=True)
    return proved(f"optimum == {value}", "", cases, problem)


@pytest.mark.parametrize(
    "arguments",
    [
        ("(x^2 - 1)^2", "1", "0"),  # a point is below it
        ("(x^2 - 1)^2", "-1", "1"),  # nothing comes near it
        ("(x^2 - 1)^2", "0", "x"),
        ("(x^2 - 1)^2", "0", "1", "1"),  # it is attained after all
        ("(x^2 - 1)^2", "0", "1", "1/epsilon"),
        ("(x^2 - 1)^2", "0", "1", None, "x >= 2"),
    ],
)
def test_a_faulty_infimum(arguments):
    assert infimum("(x^2 - 1)^2", "0", "1").findings.verdict == "proved"
    with refused():
        infimum(*arguments)


DOUBLE_WELL = model("(x^2 - 1)^2", is_nonconvex=True)
AT_ONE = PointProof(Infimum(parse("0"), parse("1")))


@pytest.mark.parametrize(
    ("values", "point", "rate", "message"),
    [
        ({"x": fmpq(1)}, "1", None, "also a parameter"),
        ({}, "x", None, "no formula in the parameters"),
        ({}, "1 + epsilon", None, "no formula in the parameters"),
        ({}, "1", "1/epsilon", "rate is not constant"),
    ],
)
def test_an_infimum_holds_only_the_parameters(values, point, rate, message):
    with refused(message):
        check_infimum(DOUBLE_WELL, values, Infimum(parse("0"), parse(point), rate and parse(rate)))


@pytest.mark.parametrize("count", [0, 1, 3])
def test_each_obligation_needs_its_tree(count):
    with refused("expected 2 further tree"):
        proved("optimum == 0", "", Cases([], Holds(AT_ONE, None, [HOLDS] * count)), DOUBLE_WELL)


def test_a_box_or_a_sample_cannot_skip_an_obligation():
    leaf = Holds(AT_ONE, {"c": (fmpq(1), fmpq(3))}, [HOLDS, HOLDS])
    inside = Cases([split("c >= 1"), split("c <= 3")], leaf)
    with refused("a box can leave no obligation"):
        proved("optimum <= c", "1 <= c <= 3", inside, DOUBLE_WELL)
    statement = FormalStatement(All(), parse_proposition("optimum == 0"), DOUBLE_WELL)
    with refused("a sample can leave no obligation"):
        check_claim(statement, Samples([{}], [AT_ONE]))


def test_a_problem_needs_its_proof():
    with refused("about another problem"):
        proved("0 == 0", "", HOLDS, model("x^2"))


@pytest.mark.parametrize("condition", ["1/x > 1", "log(2) > 0"])
def test_a_split_compares_polynomials(condition):
    with refused("compares polynomials"):
        proved("x == x", "x > 0", Cases([split("x > 0"), split(condition)], HOLDS.leaf))


@pytest.mark.parametrize("names", [["c", "v"], ["u", "u"], ["x", "v"], ["1u", "v"]])
def test_a_minimizers_unknowns_are_new_names(names):
    with refused("a name of its own"):
        proved("x - y < c", "c > 0", HOLDS, model("(x - y)^2", "x y"), minimizers={"": names})


def test_a_cell_ranges_over_losses_or_over_minimizers():
    statement = read_certificate(stored("range-calibration")).statement
    assert Space(losses=True).cell(statement, {})
    with refused("a name of its own"):
        Space({"": ["fresh"]}, losses=True).cell(statement, {})


def test_flat_directions_have_their_unknowns_and_their_entries():
    zero, one = fmpq(0), fmpq(1)
    assert along([zero, zero], [[one, one]], [one, zero]) == [1, 1]
    with refused("each variable needs an unknown"):
        along([zero, zero], [[one, one]], [one])
    with refused("no entry of its own"):
        along([zero, zero], [[one, one], [one, -one]], [one, zero])


def setting(losses, links=("f1 >= f2", "f2 >= f1"), costs=("0 1", "1 0"), allowed=""):
    return RegretSetting(
        ["p1"],
        ["f1", "f2"],
        [*map(parse, losses)],
        parse_proposition(allowed),
        [*map(parse_proposition, links)],
        [[*map(parse, row.split())] for row in costs],
    )


SQUARES = ["(f1 - 1)^2 + f2^2", "f1^2 + (f2 - 1)^2"]


@pytest.mark.parametrize(
    ("regret", "given", "count"),
    [
        (setting(SQUARES), "", 1),
        (setting([SQUARES[0], "2*f1^2 + (f2 - 1)^2"]), "", 2),
        (setting(SQUARES, costs=("0 1", "2 0")), "", 2),
        (setting(SQUARES, links=("f1 >= f2 + 1", "f2 >= f1")), "", 2),
        (setting(SQUARES, allowed="f1 <= 1"), "", 2),
    ],
)
def test_only_symmetry_spares_a_prediction(regret, given, count):
    claim = parse_proposition("surrogate >= 0")
    statement = FormalStatement(parse_proposition(given), claim, regret=regret)
    assert len(list(for_each_prediction(statement))) == count


def test_a_bound_cannot_single_out_a_class():
    with refused("cannot mention it"):
        FormalStatement(
            *map(parse_proposition, ("p1 < 1/2", "surrogate >= 0")), regret=setting(SQUARES)
        )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"losses": ["1/f1", "1/f2"]}, "cannot divide"),
        ({"losses": SQUARES, "links": ("1/f1 <= 1", "f2 >= 0")}, "not linear"),
        ({"losses": SQUARES, "links": ("f1 > f2", "f2 >= f1")}, "each region is closed"),
        ({"losses": ["p1*f1^2", "f2^2"]}, "cannot stand in a loss"),
        ({"losses": SQUARES, "costs": ("0 1",)}, "a link for each row"),
    ],
)
def test_a_faulty_setting(options, message):
    with refused(message):
        setting(**options)


@pytest.mark.parametrize(
    ("claim", "message"),
    [
        ("surrogate > target", "strict"),
        ("surrogate <= target", "no lower bound"),
        ("target*surrogate >= target^2", "no lower bound"),
        ("-1*surrogate >= -target", None),
        ("target <= 2^-1*surrogate", None),
        ("surrogate + 10^-3 >= 100*target", None),
        ("surrogate >= (1 + 1e-30)*target", None),
    ],
)
def test_the_hinge_proof_shows_no_other_bound(claim, message):
    certificate = read_certificate(stored("regret-hinge"))
    proof = RegretProof(certificate.argument.predictions)
    with refused(message):
        check_claim(replace(certificate.statement, claim=parse_proposition(claim)), proof)


def test_each_prediction_needs_its_own_proof():
    certificate = read_certificate(stored("regret-hinge"))
    first, second = certificate.argument.predictions
    for proof in (
        RegretProof([first]),
        RegretProof([first, first]),
        RegretProof([second, first]),
        first,
    ):
        with refused():
            check_claim(certificate.statement, proof)
    with refused("no regret bound"):
        check_claim(FormalStatement(All(), parse_proposition("0 == 0")), certificate.argument)


def test_a_concave_bound_does_not_reach_the_excess_risks():
    certificate = read_certificate(stored("regret-hinge"))
    statement = replace(certificate.statement, claim=parse_proposition("surrogate >= -target^2"))
    with refused():
        check_claim(convexity(statement), certificate.argument.convexity)
