"""No command loses a file, or leaves one that would pass for its own result."""

import shutil
import subprocess
from pathlib import Path

import pytest

from tests.support.in_coq import needs_coq

COIN = "x,label,mass\n1,+1,a\n1,-1,1-a\n"
PROVE = "prove coin.csv --loss hinge --no-bias --given '1/2 < a < 1' --claim"
VERIFY = "verify mine --out out --jobs 1"
OUT = Path("out/mine")


@pytest.fixture(autouse=True)
def without_tex(monkeypatch, request):
    if "tex" not in request.node.name:
        monkeypatch.setattr("verifier.report.typesetting.shutil", type("", (), {"which": {}.get}))


def write_claim(id, file="claims.py", claim="a^2 >= 0"):
    Path("mine").mkdir(exist_ok=True)
    Path("mine", file).write_text(
        f"from verifier import *\nc = Claim({id!r}, 'Title', Statement({claim!r}, '0 < a < 1'))\n"
    )


def anew(run, line):
    """As a new process would, which has not loaded the claim files yet."""
    import sys

    for name in [name for name in sys.modules if name.startswith("verifier_paper_")]:
        del sys.modules[name]
    shutil.rmtree("mine/__pycache__", ignore_errors=True)
    return run(line)


def files():
    return {path.relative_to(OUT).as_posix() for path in OUT.glob("*/**/*") if path.is_file()}


@pytest.mark.parametrize(
    "name", ["report.tex", "report.pdf", "claims/one.tex", "certificates/one.json"]
)
def test_verify_replaces_no_file_of_the_users(run, name):
    write_claim("one")
    (own := OUT / name).parent.mkdir(parents=True)
    own.write_text("my manuscript")
    done = run(VERIFY)
    assert (done.status, "was not written by this command" in done.err) == (2, True)
    assert own.read_text() == "my manuscript"


def test_verify_keeps_an_edited_report(run):
    write_claim("one")
    assert [run(VERIFY).status, run(VERIFY).status] == [0, 0]
    text = (OUT / "report.tex").read_text() + "% my note"
    (OUT / "report.tex").write_text(text)
    assert "was changed after" in run(VERIFY).err
    assert (OUT / "report.tex").read_text() == text


def test_a_report_that_the_user_compiled_with_tex_is_ours(run):
    if not shutil.which("pdflatex"):
        pytest.skip("TeX is not installed")
    write_claim("one")
    run(VERIFY)
    subprocess.run(["pdflatex", "-interaction=batchmode", "report"], cwd=OUT, capture_output=True)
    assert run(VERIFY).status == 0


@pytest.mark.parametrize("has_manifest", [True, False])
def test_the_files_of_a_claim_go_with_it(run, has_manifest):
    write_claim("one")
    run(VERIFY)
    shutil.copy(OUT / "claims/one.tex", OUT / "claims/my-copy.tex")
    if not has_manifest:
        (OUT / ".verifier-files").unlink()
    write_claim("two")
    assert anew(run, VERIFY).status == 0
    assert files() == {"claims/two.tex", "certificates/two.json", "claims/my-copy.tex"}


@pytest.mark.parametrize("line", [f"{VERIFY} -k three", "verify mine/b.py --out out --jobs 1"])
def test_a_partial_run_keeps_the_other_claims(run, line):
    write_claim("one", "a.py")
    write_claim("two", "b.py")
    run(VERIFY)
    write_claim("three", "b.py")
    assert anew(run, line).status == 0
    assert {Path(name).stem for name in files()} == {"one", "three"}


@needs_coq
def test_a_coq_project_follows_the_claims(run):
    write_claim("one", "a.py")
    write_claim("two", "b.py")
    run(f"{VERIFY} --coq")
    write_claim("three", "b.py")
    anew(run, f"{VERIFY} -k three")
    assert [name for name in files() if "Claim_" in name and "statements" not in name] == [
        "coq/claims/Claim_one.v"
    ]
    assert "Claim_two" not in (OUT / "coq/_CoqProject").read_text()
    assert "Claim_one" in (OUT / "coq/_CoqProject").read_text()


def test_prove_writes_only_what_is_named(run):
    Path("coin.csv").write_text(COIN)
    Path("lemma.smt2").write_text("; mine")
    run(f"{PROVE} 'w == 1' --certificate lemma.json")
    done = run(f"{PROVE} '2*a^2 != 1' --certificate lemma.json")
    assert (Path("lemma.json").exists(), "is removed" in done.err) == (False, True)
    assert Path("lemma.smt2").read_text() == "; mine"
    Path("lemma.json").write_text("my notes")
    run(f"{PROVE} '2*a^2 != 1' --certificate lemma.json --smtlib z3.smt2")
    assert Path("lemma.json").read_text() == "my notes"
    assert "(check-sat)" in Path("z3.smt2").read_text()


def test_a_private_file_stays_private(run):
    Path("coin.csv").write_text(COIN)
    Path("c.json").touch(0o600)
    run("solve coin.csv --loss hinge --set a=1/3 --certificate c.json")
    assert (Path("c.json").stat().st_mode & 0o777, run("check c.json").status) == (0o600, 0)


@pytest.mark.parametrize(
    "line",
    [
        "regions coin.csv --loss hinge --given '0 < a < 1' --certificate x --latex ./x",
        "guarantee --loss hinge --nu 1/10 --B 2 --witness x --certificate x",
        "compare --loss hinge --nu 1/10 --B 2,3 --out x --latex x",
    ],
)
def test_two_outputs_need_two_names(run, line):
    Path("coin.csv").write_text(COIN)
    done = run(line)
    assert (done.status, "named for two outputs" in done.err, Path("x").exists()) == (
        2,
        True,
        False,
    )


def test_a_partial_run_drops_what_an_edit_has_outdated(run):
    write_claim("one", "a.py")
    write_claim("two", "b.py")
    run(VERIFY)
    write_claim("one", "a.py", "a^2 < 0")
    anew(run, f"{VERIFY} -k two")
    assert {Path(name).stem for name in files()} == {"two"}


def test_another_papers_output_is_kept(run):
    write_claim("one")
    run(VERIFY)
    shutil.copytree("mine", "other/mine")
    assert "another paper" in run("verify other/mine --out out --jobs 1").err
