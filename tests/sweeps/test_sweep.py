import csv
import os
import signal
import subprocess
import sys
import time
from fractions import Fraction

import pytest

from tests.support.certificates import FIXTURES
from tests.support.samples import THREE_POINTS, THREE_POINTS_CSV
from verifier import InputError, Problem, sweep
from verifier.search.budget import OutOfBudget
from verifier.sweeps import rows as sweep_rows

FAMILY = Problem(THREE_POINTS, "hinge").at(M="1/2")
GRID = {"nu": (0, "1/2", 26), "beta": (0, "3/5", 31)}
LONG = "sweep family.csv --loss hinge --set M=1/2 --grid nu=0:1/2:150 --grid beta=0:1/2:150 --out"


def rows(path):
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    return sweep(FAMILY, GRID, tmp_path_factory.mktemp("sweep") / "whole.csv").path


def test_each_row_is_what_a_point_solve_gives(whole):
    assert len(rows(whole)) == 26 * 31
    for row in rows(whole)[::3]:
        if Fraction(row["nu"]) + Fraction(row["beta"]) > 1:
            assert (row["status"], "negative" in row["note"]) == ("invalid", True)
            continue
        solution = FAMILY.at(nu=row["nu"], beta=row["beta"]).solve(route="direct")
        assert row["unique"] == str(solution.unique).lower()
        for name in ("optimum", "best_error", "worst_error"):
            assert getattr(solution, name) == row[f"{name}_lower"] == row[f"{name}_upper"]
            assert float(row[f"{name}_decimal"]) == pytest.approx(float(getattr(solution, name)))


def test_any_number_of_jobs_gives_the_same_bytes(whole, tmp_path):
    assert sweep(FAMILY, GRID, tmp_path / "two.csv", jobs=2).path.read_bytes() == whole.read_bytes()


@pytest.mark.parametrize("size", [0, 20, 3000, 40_001, None])
def test_a_table_that_was_cut_anywhere_is_completed(whole, tmp_path, size):
    (tmp_path / "cut.csv").write_bytes(cut := whole.read_bytes()[:size])
    done = sweep(FAMILY, GRID, tmp_path / "cut.csv")
    assert done.path.read_bytes() == whole.read_bytes()
    assert done.resumed == max(0, cut.count(b"\n") - 1)


def test_a_table_of_format_1_is_resumed(tmp_path):
    stored = (FIXTURES / "sweep.csv").read_bytes()
    (tmp_path / "old.csv").write_bytes(stored[:1500])
    done = sweep(FAMILY.at(nu="1/10"), {"beta": (0, 1, 21)}, tmp_path / "old.csv")
    assert done.resumed > 0
    assert done.path.read_bytes() == stored


@pytest.mark.parametrize("other", ["another problem", "another grid", "notes"])
def test_no_other_file_is_resumed_or_overwritten(whole, tmp_path, other):
    (path := tmp_path / "t.csv").write_bytes(
        before := b"my notes" if other == "notes" else whole.read_bytes()
    )
    problem = Problem(THREE_POINTS, "hinge").at(M="1/3") if other == "another problem" else FAMILY
    grid = GRID | ({"nu": (0, "1/3", 26)} if other == "another grid" else {})
    with pytest.raises(InputError, match="not this sweep's table"):
        sweep(problem, grid, path)
    assert path.read_bytes() == before


def test_an_undecided_point_does_not_end_the_run(tmp_path, monkeypatch):
    solved = sweep_rows._GridSolver._solved

    def failing_once(self, program, near):
        if str(program.weights[1]) == "1/5":
            raise OutOfBudget("no luck")
        return solved(self, program, near)

    monkeypatch.setattr(sweep_rows._GridSolver, "_solved", failing_once)
    problem = Problem(THREE_POINTS, "logistic").at(M="1/2", nu="1/10")
    done = sweep(problem, {"beta": (0, "3/10", 4)}, tmp_path / "t.csv")
    statuses = [row["status"] for row in rows(done.path)]
    assert statuses == ["not-attained", "attained", "undecided", "attained"]


def start(folder, *words, **options):
    command = [sys.executable, "-m", "verifier", *LONG.split(), *words]
    return subprocess.Popen(
        command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, **options
    )


def wait_for_rows(path, process):
    while not path.exists() or path.stat().st_size < 50_000:
        assert process.poll() is None, process.stderr.read()
        time.sleep(0.005)


@pytest.fixture(scope="module")
def long_table(tmp_path_factory):
    folder = tmp_path_factory.mktemp("long")
    (folder / "family.csv").write_text(THREE_POINTS_CSV)
    assert start(folder, "whole.csv").wait() == 0
    return folder / "whole.csv"


@pytest.mark.parametrize("ending", ["SIGKILL", "SIGINT", "full disk"])
def test_a_stopped_sweep_resumes_to_the_same_table(long_table, ending):
    table = long_table.with_name(f"{ending}.csv")
    if ending == "full disk":
        import resource

        limit = resource.RLIMIT_FSIZE, (123_457, 123_457)
        process = start(table.parent, table.name, preexec_fn=lambda: resource.setrlimit(*limit))
    else:
        heed = signal.SIGINT, signal.SIG_DFL  # a background job starts with Ctrl-C ignored
        process = start(table.parent, table.name, preexec_fn=lambda: signal.signal(*heed))
        wait_for_rows(table, process)
        process.send_signal(getattr(signal, ending))
    message = process.communicate()[1]
    assert process.returncode != 0
    assert b"Traceback" not in message
    assert ending == "SIGKILL" or b"the same command resumes" in message
    assert 0 < table.stat().st_size < long_table.stat().st_size
    assert start(table.parent, table.name).wait() == 0
    assert table.read_bytes() == long_table.read_bytes()


def test_a_cluster_that_loses_a_worker_gives_the_same_table(long_table):
    from distributed import Client, LocalCluster

    table = long_table.with_name("cluster.csv")
    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "scheduler_port": 0}
    with LocalCluster(**options, dashboard_address=None) as cluster, Client(cluster) as client:
        victim = next(iter(client.run(os.getpid).values()))
        process = start(table.parent, table.name, "--scheduler", cluster.scheduler_address)
        wait_for_rows(table, process)
        os.kill(victim, signal.SIGKILL)
        assert table.stat().st_size < long_table.stat().st_size
        assert process.wait() == 0, process.stderr.read()
    assert table.read_bytes() == long_table.read_bytes()


def test_a_scheduler_that_does_not_answer(tmp_path, monkeypatch):
    import socket

    monkeypatch.setattr("verifier.sweeps.workers._CONNECT_SECONDS", 0.3)
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unused.getsockname()[1]}"
        with pytest.raises(InputError, match="no Dask scheduler answers"):
            sweep(FAMILY, GRID, tmp_path / "t.csv", scheduler=address)
