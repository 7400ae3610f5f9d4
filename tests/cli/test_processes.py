"""The package as a guest in a process: threads, signals, deadlines, pipes and workers."""

import json
import os
import shutil
import signal
import subprocess
import sys
import tarfile
import time
import warnings
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from pathlib import Path
from types import SimpleNamespace

import cvxpy as cp
import flint
import numpy as np
import psutil
import pytest

from tests.support.samples import OVERLAPPING, THREE_POINTS, THREE_POINTS_CSV
from verifier import InputError, Problem, Statement, prove, sweep
from verifier.printing.files import write_atomically
from verifier.search.cells.smt import Decider
from verifier.sweeps import rows, workers

ROOT = Path(__file__).parents[2]
FAMILY = Problem(THREE_POINTS, "hinge").at(M="1/2")
ENDLESS = "prove t.csv --loss logistic --set M=1/2,nu=1/10 --time-limit 600"
SWEEP = "sweep t.csv --loss logistic --set M=1/2 --grid nu=0:1/2:900 --grid beta=0:1/2:900"


@pytest.fixture
def start(tmp_path):
    (tmp_path / "t.csv").write_text(THREE_POINTS_CSV)
    started = []

    def start(line, *words, **options):
        command = [sys.executable, "-m", "verifier", *line.split(), *words]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        started.append(psutil.Popen(command, cwd=tmp_path, **pipes | options))
        return started[-1]

    yield start
    for process in filter(psutil.Popen.is_running, started):
        process.kill()


def sweeping(start, tmp_path):
    process = start(SWEEP, "--out", "o.csv", "--jobs", "2")
    while not (tmp_path / "o.csv").exists() or (tmp_path / "o.csv").stat().st_size < 10_000:
        assert process.poll() is None
        time.sleep(0.05)
    return process, [p for p in process.children() if "resource_tracker" not in str(p.cmdline())]


def test_threads_give_the_serial_answers_and_leave_no_setting_changed():
    def job(k):
        verdict = FAMILY.prove("optimum == 2*beta", f"0 < beta < nu < 1/{4 + k}")
        problem = Problem(THREE_POINTS, "logistic").at(M="1/2", nu="1/10", beta=f"1/{4 + k}")
        solution = problem.solve(digits=20 + 100 * (k % 2))
        return verdict.verdict, solution.certificate, solution.solvers[0].value

    serial = list(map(job, range(8)))
    before = flint.ctx.prec, np.geterr(), list(warnings.filters)
    assert list(ThreadPoolExecutor(4).map(job, range(8))) == serial
    assert (flint.ctx.prec, np.geterr(), list(warnings.filters)) == before


def test_two_sweeps_in_one_process_do_not_share_a_table(tmp_path):
    arguments = FAMILY, {"nu": (0, "1/2", 2), "beta": (0, "1/2", 2)}, tmp_path / "t.csv"
    with pytest.raises(InputError, match="another sweep"):
        sweep(
            *arguments, progress=lambda *_: ThreadPoolExecutor().submit(sweep, *arguments).result()
        )


def test_the_callers_own_highs_may_use_threads():
    Problem(OVERLAPPING, "hinge").solve()
    x = cp.Variable()
    assert cp.Problem(cp.Minimize(x), [x >= 1]).solve("HIGHS", threads=2) == 1
    assert Problem(OVERLAPPING, "hinge").solve().solvers[0].status == "optimal"


@pytest.fixture
def racing_clock(monkeypatch):
    """Each look at the clock takes a second, so a deadline passes after so many looks."""
    ticks = count()
    monkeypatch.setattr(
        "verifier.kernel.limits.time", SimpleNamespace(monotonic=lambda: next(ticks))
    )


@pytest.mark.parametrize("loss", ["hinge", "logistic"])
def test_solve_keeps_its_time_limit(racing_clock, loss):
    solution = Problem(OVERLAPPING, loss).solve(time_limit=8)
    assert (solution.status, "time limit" in solution.notes[0]) == ("undecided", True)


def test_arithmetic_on_parameters_sees_the_deadline(racing_clock):
    verdict = prove(Statement("(a + b + c)^40 >= 0"), time_limit=20)
    assert (verdict.verdict, "time limit" in verdict.notes[0]) == ("undecided", True)


def test_an_interrupt_that_z3_catches_is_passed_on(monkeypatch):
    import z3

    monkeypatch.setattr(z3.Solver, "check", lambda solver: z3.unknown)
    monkeypatch.setattr(z3.Solver, "reason_unknown", lambda solver: "interrupted from keyboard")
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            Decider().point(["x"], [])
    finally:
        signal.signal(signal.SIGINT, previous)


def test_ctrl_c_ends_a_proof(start):
    claim = "--claim", "optimum <= optimum + 1e-30", "--given", "1/10 <= beta <= 1/5"
    process = start(
        ENDLESS, *claim, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    )
    while process.cpu_times().user < 2:
        assert process.poll() is None
        time.sleep(0.05)
    process.send_signal(signal.SIGINT)
    assert (process.wait(60), "Traceback" in process.stderr.read()) == (-signal.SIGINT, False)


def test_a_killed_worker_is_no_bug_and_the_sweep_resumes(start, tmp_path):
    process, children = sweeping(start, tmp_path)
    children[0].kill()
    message = process.communicate(timeout=60)[1]
    assert ("worker was killed" in message, "resumes" in message) == (True, True)


def test_a_killed_parent_leaves_no_workers(start, tmp_path):
    process, children = sweeping(start, tmp_path)
    process.kill()
    alive = psutil.wait_procs(children, timeout=1)[1]
    for _ in range(60):
        alive = [p for p in psutil.wait_procs(alive, timeout=1)[1] if p.status() != "zombie"]
    assert (len(children), alive) == (2, [])


def test_a_cluster_without_workers_says_so(tmp_path, monkeypatch):
    from distributed import LocalCluster

    options = {"host": "127.0.0.1", "scheduler_port": 0, "dashboard_address": None}
    with LocalCluster(n_workers=0, processes=False, protocol="tcp://", **options) as cluster:
        heard = []
        log = SimpleNamespace(warning=lambda text: (heard.append(text), cluster.scale(1)))
        monkeypatch.setattr(workers, "_log", log)
        with workers.Workers(scheduler=cluster.scheduler_address) as pool:
            assert list(pool.in_order(abs, [(-1,)])) == [1]
    assert "no worker" in heard[0]


def test_a_worker_of_another_version_writes_nothing():
    with pytest.raises(InputError, match="another version"):
        rows.rows_between(rows.Plan("{}", (), version="0.0"), 0, 1)


def test_a_closed_pipe_changes_no_verdict(start):
    reader, writer = os.pipe()
    os.close(reader)
    line = "prove t.csv --loss hinge --set M=1/2,nu=1/10,beta=1/10 --claim optimum>0"
    assert start(line, stdout=writer).wait(60) == 0
    os.close(writer)


def test_stdout_holds_only_json(start, tmp_path):
    loud = (
        "import os\nfrom verifier import Claim, Statement\nos.write(1, b'noise')\nprint('more')\n"
    )
    (tmp_path / "loud.py").write_text(loud + "c = Claim('c', '', Statement('0 < 1'))\n")
    out, err = start("verify loud.py --json").communicate(timeout=120)
    assert (json.loads(out)["claims"][0]["verdict"], "noise" in err) == ("proved", True)


def test_a_failed_write_names_the_users_file(tmp_path, monkeypatch):
    def refuse(path, data):
        raise PermissionError(13, "Permission denied", str(path))

    monkeypatch.setattr(Path, "write_bytes", refuse)
    with pytest.raises(PermissionError) as failure:
        write_atomically(tmp_path / "c.json", "{}")
    assert failure.value.filename == str(tmp_path / "c.json")


def test_the_source_archive_can_be_tested_and_read(tmp_path):
    source = tmp_path / "source"
    shutil.copytree(ROOT, source, ignore=shutil.ignore_patterns(".*", "*.egg-info", "__pycache__"))
    build = "from setuptools.build_meta import build_sdist; build_sdist('..')"
    subprocess.run([sys.executable, "-c", build], cwd=source, check=True, capture_output=True)
    with tarfile.open(next(tmp_path.glob("*.tar.gz"))) as archive:
        names = {name.partition("/")[2]: name for name in archive.getnames()}
        metadata = archive.extractfile(names["PKG-INFO"]).read().decode()
    assert {"tests/support/samples.py", "tests/fixtures/format-1/sweep.csv", "docs/api.md"} <= {
        *names
    }
    for words in ("Classifier: ", "Keywords: ", "typer>=0.18", "scs>=3.2.5", "GPL-3"):
        assert words in metadata
