"""Templates in which every value is escaped unless it is marked as LaTeX, and the TeX run."""

import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Callable
from functools import cache
from pathlib import Path

import jinja2

from verifier.printing import latex
from verifier.printing.files import write_atomically
from verifier.printing.text import counted

HOW_TO_GET_TEX = (
    "pdflatex was not found, so there is no PDF. Install TeX Live "
    "(on Debian: apt-get install texlive-latex-recommended lmodern) and run this again."
)


class Raw(str):
    """LaTeX that this package generated."""


def _raw(function: Callable[..., str]) -> Callable[..., Raw]:
    return lambda *args: Raw(function(*args))


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("verifier.report"),
        block_start_string="<%",
        block_end_string="%>",
        variable_start_string="<<",
        variable_end_string=">>",
        comment_start_string="<#",
        comment_end_string="#>",
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        undefined=jinja2.StrictUndefined,
        finalize=lambda value: value if isinstance(value, Raw) else latex.escaped(value),
    )
    marked: dict[str, Callable[..., str]] = {
        "raw": str,
        "prose": latex.prose,
        "cited": latex.cited,
    }
    environment.filters.update({name: _raw(function) for name, function in marked.items()})
    environment.filters.update(counted=counted)
    return environment


def render(template: str, **context: object) -> str:
    return re.sub(r"\n{3,}", "\n\n", _environment().get_template(template).render(**context))


def compile_pdf(source: Path) -> str | None:
    """Writes the PDF beside the source. Returns what went wrong, if anything."""
    program, target = shutil.which("pdflatex"), source.with_suffix(".pdf")
    problem = HOW_TO_GET_TEX
    if program:
        # No shell escape, no reading outside the folder, and no date in the file.
        settings = {
            **os.environ,
            "openin_any": "p",
            "SOURCE_DATE_EPOCH": "0",
            "FORCE_SOURCE_DATE": "1",
        }
        with tempfile.TemporaryDirectory() as scratch:
            command = [
                program,
                "-no-shell-escape",
                "-halt-on-error",
                "-interaction=batchmode",
                f"-output-directory={scratch}",
                source.name,
            ]
            for _ in range(3):  # references and long tables settle on later passes
                done = subprocess.run(
                    command,
                    cwd=source.parent,
                    env={**settings, "TEXMFOUTPUT": scratch},
                    capture_output=True,
                    check=False,
                )
                if done.returncode:
                    break
            else:
                write_atomically(target, Path(scratch, target.name).read_bytes())
                return None
            log = "".join(path.read_text(errors="replace") for path in Path(scratch).glob("*.log"))
        errors = [line for line in log.splitlines() if line.startswith("!")]
        problem = f"pdflatex failed on {source.name}: {errors[0] if errors else 'no message'}"
    return problem
