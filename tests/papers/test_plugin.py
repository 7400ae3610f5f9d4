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


CLAIM = "from verifier import Claim, Statement\nclaim = Claim({!r}, '', Statement({!r}))\n"


def test_a_repeated_id_inherits_no_verdict(pytester):
    pytester.makepyfile(one=CLAIM.format("lemma", "0 < 1"), two=CLAIM.format("lemma", "1 < 0"))
    pytester.runpytest_subprocess().stdout.fnmatch_lines(["*two claims have the id lemma*"])


def test_no_claim_file_is_skipped(pytester):
    for k, name in enumerate(["a_1.2.py", "a_1_2.py", "marked.py"]):
        (pytester.path / name).write_text(
            CLAIM.format(f"c{k}", "1 < 0"), "utf-8-sig" if k == 2 else None
        )
    pytester.runpytest_subprocess().assert_outcomes(failed=3)


def test_no_script_is_run_and_no_test_is_hidden(pytester):
    pytester.makeini("[pytest]\npython_files = check_*.py")
    pytester.makepyfile(
        script="import verifier  # not a Claim(\nopen('ran', 'w').close()",
        check_it=CLAIM.format("a", "0 < 1") + "def test_it():\n    assert False",
    )
    pytester.runpytest_subprocess().assert_outcomes(passed=1, failed=1)
    assert not (pytester.path / "ran").exists()


def test_a_project_may_have_a_verifier_of_its_own(pytester):
    pytester.makepyfile(
        verifier="class Claim: ...",
        app="from verifier import Claim\nclaim = Claim()",
        test_app="def test_it():\n    from app import claim\n    assert claim",
    )
    pytester.runpytest_subprocess().assert_outcomes(passed=1)
