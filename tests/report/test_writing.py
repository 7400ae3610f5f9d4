import shutil
import subprocess
from pathlib import Path

import pytest

from verifier.report import typesetting

PAPER = r"""
from verifier import AtomsFigure, Claim, Distribution, Paper, Problem, Statement

ODD = r"\input{secret} 50%_a $ # & ^ ~ } =1+1"
LETTERS = " ".join(map(chr, [*range(0xA0, 0x180), 0x2016, 0x221E, 0x3BD, 0x4E2D]))
paper = Paper(ODD, source=LETTERS, not_checked=[ODD])
atoms = Distribution([(-1, +1, "a_1"), (1, -1, "1/2"), (2, +1, "1/2 - a_1")])
problem = Problem(atoms, "hinge")
figure = AtomsFigure(ODD, atoms.at(a_1="1/4"), {ODD: (1, 0)})

def that(claim):
    return Statement(claim, "0 < a_1 < 1/2", problem=problem)

true = Claim("true", ODD, that("optimum <= 1"), says=ODD, figures=[figure])
false = Claim("false", "No error", that("worst_error == 0"), expected="refuted")
"""
needs_tex = pytest.mark.skipif(not shutil.which("pdflatex"), reason="TeX is not installed")


@pytest.fixture
def paper(run):
    Path("mine").mkdir()
    Path("mine/claims.py").write_text(PAPER)
    return Path("out/mine")


def test_a_report_without_tex(run, paper, monkeypatch):
    monkeypatch.setattr(typesetting.shutil, "which", lambda program: None)
    done = run("verify mine --out out --jobs 1 --json")
    listed = [(c["id"], c["verdict"], c["expected"], c["evidence"]) for c in done.json["claims"]]
    assert listed == [
        ("true", "proved", "proved", "certified"),
        ("false", "refuted", "refuted", "certified"),
    ]
    assert (done.status, "Install TeX Live" in done.err) == (0, True)
    assert "2 of 2 certificates are valid" in run("check out").out
    assert r"\input{secret}" not in "".join(path.read_text() for path in paper.rglob("*.tex"))

    before = {path: path.read_bytes() for path in paper.rglob("*") if path.is_file()}
    run("verify mine --out out --jobs 2")
    assert {path: path.read_bytes() for path in before} == before


@needs_tex
def test_odd_text_compiles_and_a_fragment_stands_alone(run, paper):
    assert run("verify mine --out out --jobs 1").err.count("pdflatex") == 0
    assert (paper / "report.pdf").read_bytes().startswith(b"%PDF")
    preamble = (
        r"\documentclass{article}\usepackage{amsmath,booktabs,graphicx}\graphicspath{{figures/}}"
    )
    (paper / "own.tex").write_text(preamble + r"\begin{document}\input{claims/false}\end{document}")
    assert typesetting.compile_pdf(paper / "own.tex") is None


@needs_tex
def test_tex_runs_no_commands(tmp_path):
    source = tmp_path / "shell.tex"
    body = r"\ifnum\pdfshellescape=0 off\else\errmessage{on}\fi"
    source.write_text(rf"\documentclass{{article}}\begin{{document}}{body}\end{{document}}")
    assert typesetting.compile_pdf(source) is None
    assert subprocess.run(
        ["pdflatex", "-shell-escape", "-interaction=batchmode", source.name],
        cwd=tmp_path,
        capture_output=True,
    ).returncode


def test_a_surprise_turns_the_run_red(run, paper):
    Path("mine/claims.py").write_text(PAPER.replace("optimum <= 1", "optimum <= 1/100"))
    done = run("verify mine --out out --jobs 1")
    assert (done.status, "true is refuted at a_1 = " in done.out) == (1, True)


def test_one_failure_hides_no_other_claim(run, paper):
    Path("mine/broken.py").write_text("from verifier import Claim\nclaim = Claim(1/0)\n")
    vacuous = 'Claim("vacuous", "", Statement("x > 0", "x > 1, x < 0"))'
    Path("mine/vacuous.py").write_text(f"from verifier import Claim, Statement\nc = {vacuous}\n")
    done = run("verify mine --out out --jobs 1 --json")
    assert (done.status, "broken.py, line 2: ZeroDivisionError" in done.err) == (2, True)
    assert [c["verdict"] for c in done.json["claims"]] == ["proved", "refuted", "undecided"]


def test_a_claim_without_a_name_is_not_skipped_in_silence(run, paper):
    Path("mine/claims.py").write_text(PAPER + 'true = Claim("again", "", that("optimum >= 0"))')
    done = run("verify mine --out out --jobs 1")
    assert (done.status, "give true a top-level name" in done.err) == (2, True)


def test_each_case_of_a_proof_has_all_its_conditions(run):
    """The zero predictor is the minimizer only where both 1/2 <= eta and eta <= 1/2."""
    Path("cases").mkdir()
    Path("cases/claims.py").write_text(
        "from verifier import Claim, Distribution, Problem, Statement\n"
        "point = Distribution([(1, 1, 'eta'), (1, -1, '1 - eta')])\n"
        "problem = Problem(point, 'modified-huber', bias=False)\n"
        "c = Claim('c', 'Title', Statement('w == 2*eta - 1', '0 < eta < 1', problem=problem))\n"
    )
    run("verify cases --out out --jobs 1")
    text = Path("out/cases/claims/c.tex").read_text().replace(" ", "")
    assert all(rf"Supposethat$\eta{sign}\frac{{1}}{{2}}$." in text for sign in "<=>")
    assert r"\textit{Cases1and2.}Take" in text


@needs_tex
def test_a_paper_of_theorems_with_citations(run, tmp_path):
    (paper := tmp_path / "paper").mkdir()
    (paper / "claims.py").write_text(
        """from verifier import Claim, Paper, Regret, Statement
PAPER = Paper("Mine", references={"known": "A title with 100% & more"})
a = Claim("a", "On `psi` [@known, Theorem 1] [@un_listed] [@bad}key]",
          Statement("surrogate >= target", regret=Regret("ramp")))
b = Claim("b", "B", Statement("log(1 + x) >= 2*x/(2 + x)", "x >= 0"))
c = Claim("c", "C", Statement("surrogate >= (1 + 1e-9)*target", regret=Regret("hinge")),
          expected="refuted")
"""
    )
    done = run("verify paper --out out --jobs 1")
    assert (done.status, done.err.count("pdflatex")) == (0, 0)
    folder = tmp_path / "out" / "paper"
    text = (folder / "report.tex").read_text()
    assert text.count(r"\begin{verifiedclaim}") == 3
    assert r"\cite[{Theorem 1}]{known}" in text
    assert r"\bibitem{known} A title with 100\% \& more" in text
    assert r"\bibitem{un_listed}" in text
    assert r"@bad\}key" in text
    assert "By the mean value theorem" in text
    assert "the left side less the right is" in text
    assert (
        r"x \ge 0" in (folder / "claims" / "b.tex").read_text().partition(r"\end{verifiedclaim}")[0]
    )
