"""Runs the manual's examples, each page in an empty folder.

A block marked `file=NAME` is saved. In a `console` block, each command must print the lines below
it, where ... stands for any text. `pycon` blocks are doctests.
"""

import doctest
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

import verifier
from verifier.inputs.losses import LOSSES
from verifier.kernel.limits import LIMITS
from verifier.kernel.theorem import LEMMAS

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


def run_commands(block):
    path = {"PATH": str(Path(sys.executable).parent) + os.pathsep + os.environ["PATH"]}
    for command, expected in re.findall(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", block, re.M):
        done = subprocess.run(
            command, shell=True, env=os.environ | path, capture_output=True, text=True
        )
        printed = done.stdout + (done.stderr if done.returncode > 1 else "")
        assert doctest.OutputChecker().check_output(expected, printed, FLAGS), (
            command + "\n" + printed
        )


@pytest.mark.parametrize(
    "page",
    [p for p in PAGES if re.search("```(console|pycon)", p.read_text())],
    ids=lambda p: p.name,
)
def test_the_examples(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    for kind, file, block in re.findall(
        r"^```(\w+)(?: file=(\S+))?\n(.*?)^```", page.read_text(), re.M | re.S
    ):
        if file:
            Path(file).parent.mkdir(exist_ok=True)
            Path(file).write_text(block)
        elif kind == "console":
            run_commands(block)
        elif kind == "pycon":
            examples = doctest.DocTestParser().get_doctest(block, names, page.name, None, 0)
            assert (
                not doctest.DocTestRunner(optionflags=FLAGS).run(examples, clear_globs=False).failed
            )
            names = examples.globs


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_links(page):
    targets = re.findall(r"\]\(([^)#:]+)(?:#[^)]*)?\)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []


@pytest.mark.parametrize(
    ("page", "entries"),
    [
        ("api.md", [f"`{name}" for name in verifier.__all__]),
        ("losses.md", [f"| `{name}` | `{text}` |" for name, text in LOSSES.items()]),
        ("trust.md", [f"`{lemma}`" for lemma in LEMMAS]),
        ("limits.md", [f"| {name} | {size:,} |" for name, size in LIMITS.items()]),
    ],
)
def test_the_reference_is_complete(page, entries):
    text = (ROOT / "docs" / page).read_text()
    assert [entry for entry in entries if entry not in text] == []
