"""The pytest plugin."""

CLAIMS = """
from verifier import Claim, Statement

true = Claim("true", "", Statement("x >= 0", "x > 0"))
false = Claim("false", "", Statement("x < 1", "0 < x <= 1"))
"""


def test_each_claim_is_an_item_and_a_failure_shows_the_way_back(pytester):
    pytester.makepyfile(lemmas=CLAIMS)
    result = pytester.runpytest_subprocess("-v")
    result.assert_outcomes(passed=1, failed=1)
    result.stdout.fnmatch_lines(
        [
            "lemmas.py::true PASSED*",
            "expected proved, got <Verdict refuted (certified) at x = 1>",
            "To reproduce: verifier verify *lemmas.py -k false",
        ]
    )


def test_unrelated_runs_load_nothing(pytester):
    pytester.makepyfile(
        helper="raise SystemExit('Claim( is mentioned, but this is no claim file')",
        test_other="""
        import sys

        def test_light():
            assert "verifier_plugin.hooks" in sys.modules
            assert not {"verifier", "flint", "numpy", "sympy", "z3", "cvxpy"} & set(sys.modules)
        """,
    )
    pytester.runpytest_subprocess().assert_outcomes(passed=1)
