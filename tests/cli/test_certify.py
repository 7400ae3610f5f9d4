"""`verifier certify`, and its certificates in the other commands."""

import shutil
from pathlib import Path

import pytest

from tests.support.problem_files import BLEND, BOWL, CLASH


def exact(text):
    return {"lower": text, "upper": text}


def test_from_a_file_to_a_checked_certificate(run):
    Path("blend.mps").write_text(BLEND)
    found = run("certify blend.mps --certificate c.json --json").json
    assert (found["optimum"], found["gap"], "unique" in found) == (
        exact("143/20"),
        exact("0"),
        False,
    )
    assert found["values"] == {"X": exact("3/4"), "Y": exact("1/4")}
    assert found["multipliers"] == {"DEMAND": exact("1/5"), "MIX": exact("-1/10")}
    assert (found["input"]["constant"], found["input"]["rows"], found["conflict"]) == ("7", 2, None)
    assert run("certify blend.mps --unique --json").json["unique"] is True
    assert "It minimizes the row COST, with the constant 7." in run("certify blend.mps").out
    assert "Its program is that of blend.mps." in run("check c.json --program blend.mps").out
    Path("blend.mps").write_text(BLEND.replace("0.1", "0.2"))
    assert run("check c.json --program blend.mps").status == 1


def test_a_conflict_and_a_ray(run):
    Path("clash.mps").write_text(CLASH)
    found = run("certify clash.mps --json")
    assert (found.status, found.json["conflict"]) == (0, ["most", "first", "upper bound of y"])
    assert "upper bound of y" in run("certify clash.mps").out
    Path("ray.mps").write_text("ROWS\n N f\nCOLUMNS\n x f -1\nENDATA\n")
    assert run("certify ray.mps --json").json["direction"] == {"x": exact("1")}


def test_bad_input_loses_nothing(run):
    Path("blend.mps").write_text(BLEND)
    assert run("certify blend.mps --certificate blend.mps").status == 2
    assert Path("blend.mps").read_text() == BLEND
    assert "No such file" in run("certify none.mps").err
    assert "three-points.csv: line 1" in run("certify three-points.csv").err
    assert run("certify blend.mps --time-limit 1e-9").status == 3


def test_a_file_in_a_claim_and_its_report(run):
    Path("paper").mkdir()
    Path("paper/blend.mps").write_text(BLEND.replace(" X ", " x&"))
    Path("paper/cost.py").write_text(
        "from pathlib import Path\nfrom verifier import Claim, Program, Statement\n"
        "blend = Program.from_file(Path(__file__).with_name('blend.mps'))\n"
        "COST = Claim('cost', 'The cost', Statement('optimum == 143/20', problem=blend))\n"
    )
    assert run("verify paper --out out").status == 0
    assert "143" in Path("out/paper/claims/cost.tex").read_text()
    assert run("check out").status == 0


@pytest.mark.skipif(not shutil.which("coqc"), reason="Coq is not installed")
def test_coq_accepts_small_ones(run):
    wide = "".join(f" x{j} f {j + 1} r 1\n" for j in range(11))
    files = {
        "blend": BLEND,
        "bowl": BOWL.format("QUADOBJ\n x x 2\n x y 1\n y y 3\n"),
        "clash": CLASH,
        "wide": f"ROWS\n N f\n G r\nCOLUMNS\n{wide}RHS\n b r 2 f 1\nENDATA\n",
    }
    for name, text in files.items():
        Path(f"{name}.mps").write_text(text)
        run(f"certify {name}.mps --certificate {name}.json")
    assert "Coq: 4 accepted" in run("check . --coq").out
