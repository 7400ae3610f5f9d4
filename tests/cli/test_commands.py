import csv
import json
import subprocess
import sys
from fractions import Fraction
from pathlib import Path

import pytest

from tests.support.certificates import FIXTURES, STORED
from tests.support.samples import BELOW_THE_THRESHOLD, UP_TO_THE_THRESHOLD

FAMILY = "three-points.csv --loss hinge"
POINT = f"{FAMILY} --set nu=1/100 --set beta=1/40 --set M=1/5"


def exact(text):
    return {"lower": text, "upper": text}


def test_solve_and_check(run):
    solved = run(f"solve {POINT} --json --certificate c.json --plot atoms.png")
    expected = {
        "status": "attained",
        "optimum": exact("1/20"),
        "dual": exact("1/20"),
        "gap": exact("0"),
        "minimizer": {"w": [exact("0")], "w0": exact("1")},
        "unique": True,
        "best_error": exact("1/40"),
        "worst_error": exact("1/40"),
    }
    assert (solved.status, {key: solved.json[key] for key in expected}) == (0, expected)
    assert {"SCS", "CLARABEL", "HIGHS"} <= {entry["solver"] for entry in solved.json["solvers"]}
    assert Path("atoms.png").read_bytes().startswith(b"\x89PNG")
    checked = run("check c.json")
    assert (checked.status, "The only minimizer is (0, 1)." in checked.out) == (0, True)

    Path("c.json").write_text(Path("c.json").read_text().replace('"1/20"', '"1/21"'))
    checked = run("check c.json --json")
    assert (checked.status, checked.json["valid"]) == (1, False)


def test_check_reads_folders_of_every_kind(run):
    checked = run(f"check {FIXTURES.parent}")
    count = len(list(FIXTURES.parent.rglob("*.json")))
    assert count > len(STORED)
    assert f"{count} of {count} certificates are valid." in checked.out
    assert "for all x with -1 <= x <= 1" in checked.out
    assert "That is no proof." in checked.out


def test_a_long_exact_answer_is_a_decimal_in_the_terminal(run):
    Path("long.csv").write_text(f"x,label\n1.{'7' * 5000},1\n-1,1\n2,-1\n")
    shown = run("solve long.csv --loss squared --certificate c.json")
    assert "(known exactly)" in shown.out
    assert max(map(len, shown.out.splitlines())) < 200
    assert len(run("solve long.csv --loss squared --json").json["optimum"]["lower"]) > 5000
    assert run("check c.json").status == 0


def test_prove(run):
    proved = run(
        f"prove {FAMILY} --claim 'best_error >= beta' --given '{BELOW_THE_THRESHOLD}' "
        "--json --certificate c.json"
    )
    assert (proved.status, proved.json["verdict"], proved.json["counterexample"]) == (
        0,
        "proved",
        None,
    )
    assert run("check c.json").status == 0
    refuted = run(
        f"prove {FAMILY} --claim 'best_error >= beta' --given '{UP_TO_THE_THRESHOLD}' --json"
    )
    assert (refuted.status, sorted(refuted.json["counterexample"])) == (1, ["M", "beta", "nu"])
    late = run(
        f"prove {FAMILY} --claim 'optimum > 0' --given '{BELOW_THE_THRESHOLD}' --time-limit 1e-9"
    )
    assert (late.status, "undecided" in late.out) == (3, True)


def test_regions(run):
    given = "--set M=1/2 --given '0 < nu < 1/4, 0 < beta < 1/2'"
    found = run(f"regions {FAMILY} {given} --json --latex r.tex --plot r.svg")
    assert (found.status, found.json["verdict"]) == (0, "proved")
    assert {region["optimum"] for region in found.json["regions"]} == {"2*beta", "3*nu"}
    assert r"2 \beta" in Path("r.tex").read_text()
    assert "<svg" in Path("r.svg").read_text()


def test_sweep(run):
    line = f"sweep {FAMILY} --set M=1/2 --grid nu=0:1:3 --grid beta=0:1:3"
    line += " --out t.csv --plot t.pdf --json"
    assert run(line).json["statuses"] == {"attained": 6, "invalid": 3}
    assert run(line).json["resumed"] == 9
    assert Path("t.pdf").read_bytes().startswith(b"%PDF")


@pytest.mark.parametrize("loss", ["hinge", "squared-hinge", "logistic"])
@pytest.mark.parametrize("bias", ["", "--no-bias"])
def test_a_witness_reads_back_to_the_same_error(run, loss, bias):
    found = run(f"guarantee --loss {loss} --nu 1/100 --B 5 {bias} --witness w.csv --json").json
    solved = run(f"solve w.csv --loss {loss} {bias} --json").json
    assert solved["worst_error"] == exact(found["guarantee"]["lower"])
    assert sum(Fraction(x) ** 2 for x in found["reference"]["w"]) <= 25


def test_compare(run):
    line = "compare --loss hinge --loss '-min(0, z - 1)' --nu 1/100 --B 2,5"
    line += " --out c.csv --latex c.tex --plot c.png"
    assert run(line).status == 0
    rows = list(csv.DictReader(Path("c.csv").read_text().splitlines()))
    assert [row["upper"] for row in rows] == ["1/25", "1/10"] * 2
    assert rows[-1]["loss"] == "(-min(0, z - 1))"
    assert "$1/25$" in Path("c.tex").read_text()


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (f"solve {FAMILY} --set nu=1/10 --set M=1/2", "beta"),
        (f"solve {POINT} --set mu=1", "'mu' is not a parameter"),
        (f"solve {POINT} --set nu=1", "twice"),
        (f"solve {POINT}".replace("hinge", "z.__class__"), "cannot read"),
        (f"solve {POINT}".replace("hinge", "hindge"), "Did you mean 'hinge'"),
        (f"solve {POINT}".replace("hinge", "'min(1, max(0, 1 - z))'"), "not shown convex"),
        (f"solve {POINT} --noise 2", "noise"),
        (f"solve {POINT} --label y", "no column 'y'"),
        (f"solve {POINT} --certificate three-points.csv", "would be overwritten"),
        (f"solve {POINT} --plot p.gif", ".png"),
        ("solve missing.csv --loss hinge", "missing.csv: No such file"),
        ("check missing.json", "no such file"),
        ("check .", "no certificates"),
        ("verify -k no-such-claim", "no claim's id"),
        (f"sweep {FAMILY} --grid nu=0:1 --out t.csv", "LO:HI:N"),
        ("guarantee --loss unhinged --nu 0.1 --B 2", "unbounded below"),
    ],
)
def test_bad_input_gets_one_message(run, line, message):
    refused = run(f"{line} --json")
    assert (refused.status, len(refused.err.splitlines())) == (2, 1)
    assert message in refused.json["error"]


def test_column_names_and_labels_are_inert_in_the_terminal(run):
    Path("odd.csv").write_text("=1+1,\x1b[2Jclass\n1,\x1b[31mb\n2,\\input{x}\n3,\x1b[31mb\n")
    shown = run("solve odd.csv --loss hinge")
    assert (shown.status, "\x1b" in shown.out + shown.err) == (0, False)


def test_a_bug_is_status_70(run, monkeypatch):
    monkeypatch.setattr("verifier.api.problem.Problem.solve", lambda *a, **k: 1 / 0)
    crashed = run(f"solve {POINT}")
    assert (crashed.status, "this is a bug" in crashed.err) == (70, True)


def modules_after(code):
    listing = f"import sys\nbefore = set(sys.modules)\n{code}\nprint(*set(sys.modules) - before)"
    output = subprocess.check_output([sys.executable, "-c", listing], text=True)
    return {name.partition(".")[0] for name in output.splitlines()[-1].split()}


def test_the_kernel_needs_only_flint():
    others = modules_after("import verifier.kernel.certificate") - sys.stdlib_module_names
    assert {name for name in others if "cython" not in name} == {"verifier", "flint"}


def test_check_loads_no_solver():
    code = f"from verifier.cli.main import app\napp(['check', '{FIXTURES}'], standalone_mode=False)"
    assert modules_after(code).isdisjoint({"cvxpy", "numpy", "scipy", "sympy", "z3"})


@pytest.mark.parametrize(
    ("change", "limit"),
    [
        (
            {"atoms": [["x"] * 1000 + ["+1", "1/50"]] * 50, "set": {"x": "1e10000^19"}},
            "digits in a table",
        ),
        ({"ridge": "((9^99)^99)^99"}, "digits"),
        ({"loss": "(" * 900 + "z" + ")" * 900}, "nesting"),
        (
            {
                "atoms": [[f"x + {k}", "+1", "1/4000"] for k in range(4000)],
                "set": {"x": "(3^100)^100/(7^99)^99"},
            },
            "time",
        ),
    ],
)
def test_a_hostile_certificate_is_refused_within_a_cap(tmp_path, change, limit):
    import resource

    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (10**9, 10**9))
        resource.setrlimit(resource.RLIMIT_CPU, (20, 20))

    hostile = json.loads((FIXTURES / "solution-unique.json").read_text())
    hostile["statement"]["problem"] |= change
    hostile["statement"]["minimizer"]["w"] *= len(hostile["statement"]["problem"]["atoms"][0]) - 2
    (tmp_path / "c.json").write_text(json.dumps(hostile))
    seconds = "0.01" if limit == "time" else "300"
    command = [sys.executable, "-m", "verifier", "check", "c.json", "--time-limit", seconds]
    done = subprocess.run(command, cwd=tmp_path, preexec_fn=cap, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (1, "")
    assert ("time limit" if limit == "time" else f"limit on {limit} is") in done.stdout


def test_a_repeated_flag_is_joined_or_refused(run):
    family = f"prove {FAMILY} --set M=1/2,nu=1/10"
    both = run(f"{family} --claim 'optimum == 7' --claim 'optimum > 0' --given '0 < beta < 1/2'")
    assert both.status == 1
    both = run(f"{family} --claim 'optimum == 2*beta' --given 'beta < 1/8' --given 'beta > 0'")
    assert both.status == 0
    twice = run(f"solve {POINT} --loss=squared")
    assert (twice.status, "--loss is given twice" in twice.err) == (2, True)


def test_a_ray_is_named_by_column_beside_the_coefficients_that_stay_finite(run):
    Path("rare.csv").write_text("age,rare,label\n1,0,0\n2,0,1\n3,0,0\n4,0,1\n2,1,1\n")
    shown = run("solve rare.csv --loss logistic").out
    assert ("ray w2 (rare)" in shown, "limit of w1 (age)" in shown) == (True, True)
    assert run("solve rare.csv --loss logistic --json").json["features"] == ["age", "rare"]


def test_a_phase_diagram_takes_every_function(run):
    given = "--set M=1/2 --given '0 < nu < 1/4, 0 < beta < 1/2, huber(nu, 1) < 1'"
    assert run(f"regions {FAMILY} {given} --plot r.png").status == 0
