"""The bulk reader against the careful one, and tall tables from a file to a checked certificate."""

from random import Random

import numpy as np
import pytest

from verifier import Distribution, InputError, Problem, check
from verifier.inputs.tables import bulk, reading
from verifier.kernel import write_atoms
from verifier.kernel.arrays import DecimalTable

FORMS = ["{:.3f}", "{:.0f}", "{!r}", "{:.18e}", "{:+.1f}", "{:.3g}"]
ODD_CELLS = [
    "",
    "nan",
    "NA",
    "1/3",
    "1e-99999",
    "1e999",
    "1_0",
    ".5",
    "5.",
    "0x1",
    "1.200.300",
    "-",
]
ODD_CELLS += ['"1"', "1,5", " 1", "x", "true", "2020-01-01", "Total", "\N{MINUS SIGN}1", "1e-400"]


def random_file(random):
    count, separator = random.randint(1, 3), random.choice(",,;\t ")
    labels = random.choice([["0", "1"], ["yes", "no"], ["+1", "-1", "1.0"], ["a", "b", "c"]])
    forms, scale = random.choices(FORMS, k=count), random.choice([1, 1000])
    columns = {
        f"x{j}": [form.format(random.gauss(0, scale)) for _ in range(30)]
        for j, form in enumerate(forms)
    }
    extras = {
        "id": [str(k) for k in range(30)],
        "n": [str(k + 5) for k in range(30)],
        "month": [f"2020.{k % 9 + 1:02}" for k in range(30)],
        "price": [random.choice(["800", "1.200"]) for _ in range(30)],
        "sample_weight": [str(random.randint(0, 3)) for _ in range(30)],
    }
    columns |= {name: cells for name, cells in extras.items() if random.random() < 0.12}
    columns[random.choice(["label", "y"])] = random.choices(labels, k=30)
    names = random.sample([*columns], len(columns)) if random.random() < 0.3 else [*columns]
    rows = [[columns[name][k] for name in names] for k in range(30)]
    if random.random() < 0.4:
        random.choice(rows[random.choice([0, 29]) :])[random.randrange(len(names))] = random.choice(
            ODD_CELLS
        )
    if random.random() < 0.15:
        rows.insert(
            random.randrange(30), random.choice([[], ["1"], [*rows[0], "1"], [""] * len(names)])
        )
    header = random.choice(
        [[], [names], [["A title"], names], [[f'"{x}"' for x in names]], [names[1:]]]
    )
    return "\n".join(map(separator.join, header + rows)) + random.choice(["", "\n", "\n\n"])


def as_read(path):
    try:
        found = Distribution.from_file(path, parameters=[])
    except InputError as error:
        return str(error), False
    table = found._atoms
    if is_bulk := isinstance(table, DecimalTable):
        nearest = [[int(x.value.p) / int(x.value.q) for x in point] for point in table.points]
        assert table.floats.tolist() == nearest
    return (
        write_atoms(table),
        found.description,
        found._titles,
        found._signs,
        found._classes,
    ), is_bulk


def test_the_bulk_reader_agrees_with_the_careful_one(tmp_path, monkeypatch):
    random, path, in_bulk = Random(0), tmp_path / "table.csv", 0
    monkeypatch.setattr(bulk, "HEAD", 300)
    monkeypatch.setattr("verifier.inputs.tables.grid.HEAD", 300)
    for _ in range(700):
        path.write_text(text := random_file(random))
        careful, _ = as_read(path)
        with monkeypatch.context() as patch:
            patch.setattr(bulk, "TALL", 5)
            quick, is_bulk = as_read(path)
        assert quick == careful, text
        in_bulk += is_bulk
    assert in_bulk > 100


@pytest.fixture(scope="module")
def data():
    random = np.random.default_rng(0)
    X = random.normal(size=(10_000, 2))
    return X, X[:, 0] + random.logistic(size=len(X)) > 0


@pytest.mark.parametrize(
    ("loss", "strategy"), [("logistic", "vectorized check"), ("hinge", "float vertex")]
)
@pytest.mark.parametrize("is_a_file", [False, True])
def test_from_a_tall_table_to_a_second_opinion(
    data, loss, strategy, is_a_file, tmp_path, monkeypatch
):
    (X, y), path = data, tmp_path / "table.csv"
    rows = (f"{a!r},secret,{b!r},{int(c)}" for (a, b), c in zip(X.tolist(), y, strict=True))
    path.write_text("\n".join(["a,name,b,label", *rows]))
    table = (
        Distribution.from_file(path, drop=["name"]) if is_a_file else Distribution.from_arrays(X, y)
    )
    solution = Problem(table, loss).solve()
    assert solution.attempts == ((strategy, "certified"),)
    solution.save_certificate(saved := tmp_path / "saved.json")
    assert "secret" not in saved.read_text()
    assert saved.stat().st_size < 450_000
    assert "rounding" in check(saved, table=table).assumes
    second = check(saved, balls=True)
    assert second
    assert "rounding" not in second.assumes
    monkeypatch.setattr(reading, "abridged", lambda *_: None)
    assert bool(check(saved, table=Distribution.from_file(path, drop=["name"]))) == is_a_file


def test_more_digits_come_from_balls(data):
    problem = Problem(Distribution.from_arrays(*data), "logistic", ridge="1/100")
    quick, precise = problem.solve(), problem.solve(digits=20)
    assert quick.optimum.lower < precise.optimum.lower < precise.optimum.upper < quick.optimum.upper
    assert quick.optimum.upper - quick.optimum.lower < 1e-12
    assert precise.optimum.upper - precise.optimum.lower < 1e-20
    assert quick.worst_error == precise.worst_error


def test_a_table_that_floats_refuse_goes_to_balls(data):
    X, y = data
    solution = Problem(Distribution.from_arrays(X[:, [0, 0]], y), "logistic").solve()
    assert (solution.status, solution.unique) == ("attained", False)
    assert solution.attempts[0].strategy == "vectorized check"


def test_the_comparison_runs_only_when_it_is_read(monkeypatch):
    from verifier.search.floats import solvers

    calls, runs = [], solvers.solver_runs
    monkeypatch.setattr(solvers, "solver_runs", lambda *x: calls.append(x) or runs(*x))
    solution = Problem(Distribution([(1, 1, "2/3"), (1, -1, "1/3")]), "hinge").solve()
    assert calls == []
    assert "SCS" in {run.solver for run in solution.solvers}
    assert (solution.solvers, len(calls)) == (solution.solvers, 1)
