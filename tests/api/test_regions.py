import itertools
from fractions import Fraction
from random import Random

import pytest
from flint import fmpq

from tests.support.certificates import check, read
from tests.support.samples import THREE_POINTS
from verifier import Distribution, InputError, Problem, Statement, prove
from verifier.kernel.syntax.evaluation import holds
from verifier.kernel.syntax.parser import parse_proposition


def test_theorem_3_is_found_without_a_hint():
    given = "0 < M < 1, nu > 0, beta > 0, nu + beta < 1"
    found = Problem(THREE_POINTS, "hinge").regions(given)
    assert check(found.verdict.certificate)
    threshold = "nu*(1 + M)/(2*M)"
    known = {
        "beta": f"{{}} == 2*beta, beta < {threshold}",
        "nu": f"{{}} == nu*(1 + 1/M), beta > {threshold}",
        "1 - beta - nu": "{} == 2*(1 - beta - nu)*(1 + M)/(1 - M)",
    }
    unique = [region for region in found if region.unique]
    assert {str(region.worst_error) for region in unique} == set(known)
    for region in unique:
        claim = known[str(region.worst_error)].format(region.optimum)
        assert prove(Statement(claim, f"{given}, {region.where}"))
    assert all("==" in region.where for region in found if not region.unique)


def random_family(random):
    cells = ["a", "-a", "a - 1", 0, 1, -1, 2]
    masses = random.choice([["p/2", "p/2", "1 - p"], ["1/4", "1/4", "1/2"]])
    xs = ["a", *random.sample(cells[1:], 2)]
    atoms = [
        (x, y, mass) for x, y, mass in zip(xs, random.sample([1, -1, 1], 3), masses, strict=True)
    ]
    loss = random.choice(["hinge", "hinge", "squared-hinge", "absolute", "smooth-hinge"])
    options = {} if "p/2" in masses else random.choice([{"noise": "p/2"}, {"ridge": "p"}])
    return Problem(Distribution(atoms), loss, bias=random.random() < 0.6, **options)


@pytest.mark.parametrize("seed", range(10))
def test_regions_of_random_families_agree_with_point_solves(seed):
    problem = random_family(Random(seed))
    found = problem.regions("-1 <= a <= 2, 0 <= p <= 1")
    assert found.verdict
    for a, p in itertools.product(range(-2, 5), range(7)):  # many of these lie on boundaries
        values = {"a": fmpq(a, 2), "p": fmpq(p, 6)}
        (region,) = (r for r in found if holds(parse_proposition(r.where), values))
        solution = problem.at(a=Fraction(a, 2), p=Fraction(p, 6)).solve(route="direct")
        assert (region.status, region.unique) == (solution.status, solution.unique)
        for name in ("optimum", "best_error", "worst_error"):
            assert getattr(solution, name) == read(str(getattr(region, name)), values)
        if region.unique:
            assert solution.minimizer.w[0] == read(str(region.minimizer.w[0]), values)


def test_a_smooth_loss_has_no_regions():
    with pytest.raises(InputError, match="piecewise quadratic loss or a closed form"):
        Problem(THREE_POINTS, "logistic").at(M="1/2", nu="1/10").regions("0 < beta < 1/2")
