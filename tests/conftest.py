import contextlib
import json
import shlex
from typing import NamedTuple

import pytest

pytest_plugins = ["pytester"]


class Ran(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def run(tmp_path):
    """Runs a command line in a scratch folder that holds three-points.csv."""
    from typer.testing import CliRunner

    from tests.support.samples import THREE_POINTS_CSV
    from verifier.cli.main import app

    def run(line):
        result = CliRunner().invoke(app, shlex.split(line), catch_exceptions=False)
        return Ran(result.exit_code, result.stdout, result.stderr)

    (tmp_path / "three-points.csv").write_text(THREE_POINTS_CSV)
    with contextlib.chdir(tmp_path):
        yield run
