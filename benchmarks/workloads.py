"""The timed jobs. Run as a script, this does one of them and prints its figures as JSON."""

import contextlib
import json
import math
import re
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from fractions import Fraction
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from tables import SHAPES

FEATURES, CSV = 20, "table.csv"
Job: TypeAlias = Callable[[], float]  # returns an optimum, so that the two sides can be compared


def noisy_data(rows: int, decimals: int) -> tuple[Any, Any]:
    """Gaussian features with logistic label noise. Unless `decimals` is 0, they are rounded."""
    random = np.random.default_rng(0)
    X = random.standard_normal((rows, FEATURES))
    scores = X @ random.standard_normal(FEATURES) / 2 + random.logistic(size=rows)
    return X.round(decimals) if decimals else X, np.where(scores > 0, 1, -1)


def data_for(rows: int, decimals: int) -> Callable[[], tuple[Any, Any]]:
    """With `decimals`, the table is written to a file, from which pandas reads it."""
    X, y = noisy_data(rows, decimals)
    if not decimals:
        return lambda: (X, y)
    formats = [f"%.{decimals}f"] * FEATURES + ["%d"]
    np.savetxt(CSV, np.column_stack([X, y]), fmt=formats, delimiter=",")
    import pandas
    import pyarrow.csv  # noqa: F401  (our parser)

    def read() -> tuple[Any, Any]:
        table = pandas.read_csv(CSV, header=None).to_numpy()
        return table[:, :-1], table[:, -1]

    return read


def saved_and_checked(loss: str, rows: int, decimals: int) -> Job:
    from verifier import Distribution, Problem, check

    read = data_for(rows, decimals)
    sample = Distribution.from_file(CSV) if decimals else Distribution.from_arrays(*read())
    solution = Problem(sample, loss).solve()

    def job() -> float:
        solution.save_certificate("certificate.json")
        assert check("certificate.json")
        return float(solution.optimum)

    return job


def certified(loss: str, rows: int, decimals: int) -> Job:
    """Full floats come as arrays. Short decimals come as CSV text, since no float is 0.123."""
    import verifier.search.plan  # noqa: F401  (imports are not timed, on either side)
    from verifier import Distribution, Problem

    read = data_for(rows, decimals)

    def job() -> float:
        sample = Distribution.from_file(CSV) if decimals else Distribution.from_arrays(*read())
        solution = Problem(sample, loss).solve()
        assert solution.optimum is not None
        assert solution.best_error == solution.worst_error
        return float(solution.optimum)

    return job


def clarabel(loss: str, rows: int, decimals: int) -> Job:
    import cvxpy as cp

    X, y = noisy_data(rows, decimals)

    def job() -> float:
        margins = cp.multiply(y, X @ cp.Variable(FEATURES) + cp.Variable())
        losses = cp.logistic(-margins) if loss == "logistic" else cp.pos(1 - margins)
        scale = rows**-0.5  # Clarabel is quicker on this than on the sum or on the mean
        return float(cp.Problem(cp.Minimize(scale * cp.sum(losses))).solve("CLARABEL")) * scale

    return job


def scikit_learn(loss: str, rows: int, decimals: int) -> Job:
    from sklearn.linear_model import LogisticRegression

    read = data_for(rows, decimals)

    def job() -> float:
        X, y = read()
        model = LogisticRegression(C=np.inf, tol=1e-10, max_iter=1000).fit(X, y)
        return float(np.logaddexp(0, -y * model.decision_function(X)).mean())

    return job


def five_classes(rows: int) -> tuple[Any, Any]:
    random = np.random.default_rng(0)
    X = random.standard_normal((rows, FEATURES))
    scores = X @ random.standard_normal((FEATURES, 5)) / 2 + random.gumbel(size=(rows, 5))
    return X, scores.argmax(axis=1)


def certified_classes(loss: str, rows: int, decimals: int) -> Job:
    import verifier.search.plan  # noqa: F401
    from verifier import Distribution, Problem

    X, y = five_classes(rows)
    return lambda: float(Problem(Distribution.from_arrays(X, y), loss).solve().optimum)


def scikit_learn_classes(loss: str, rows: int, decimals: int) -> Job:
    from sklearn.linear_model import LogisticRegression

    X, y = five_classes(rows)

    def job() -> float:
        model = LogisticRegression(C=np.inf, tol=1e-10, max_iter=1000).fit(X, y)
        return float(-model.predict_log_proba(X)[np.arange(rows), y].mean())

    return job


def qsopt_ex(loss: str, rows: int, decimals: int) -> Job:
    """On the dual of the hinge program, which has 21 rows and which it solves sooner."""
    X, y = noisy_data(rows, decimals)
    lines = ["Maximize", " obj: " + "\n + ".join(f"a{i}" for i in range(rows)), "Subject To"]
    for j, column in enumerate((np.column_stack([X, np.ones(rows)]) * y[:, None]).T.tolist()):
        exact = (Fraction(str(x)) if decimals else Fraction(x) for x in column)
        terms = (f"{'-' if x < 0 else '+'} {abs(x)} a{i}" for i, x in enumerate(exact))
        lines.append(f" c{j}: " + "\n ".join(terms) + " = 0")
    lines += ["Bounds", *(f" 0 <= a{i} <= 1" for i in range(rows)), "End\n"]
    Path("dual.lp").write_text("\n".join(lines))

    def job() -> float:
        subprocess.run(["esolver", "-L", "-O", "dual.sol", "dual.lp"], capture_output=True)
        value = re.search(r"Value = (\S+)", Path("dual.sol").read_text())
        assert value
        return float(Fraction(value[1]) / rows)

    return job


def certified_sweep(loss: str, side: int, decimals: int) -> Job:
    from verifier import Distribution, Problem, sweep

    atoms = [(-1, +1, "nu"), ("-1/2", -1, "beta"), ("1/2", +1, "1 - beta - nu")]
    grid = {"nu": ("1/100", "3/10", side), "beta": ("1/100", "1/2", side)}

    def job() -> float:
        sweep(Problem(Distribution(atoms), loss), grid, "sweep.csv")
        return float(np.loadtxt("sweep.csv", delimiter=",", skiprows=1, usecols=8).mean())

    return job


def ecos_sweep(loss: str, side: int, decimals: int) -> Job:
    """The program is compiled once, with the masses as a parameter: cvxpy at its quickest."""
    import cvxpy as cp

    def job() -> float:
        masses, rows = cp.Parameter(3, nonneg=True), np.array([[-1, 1], [0.5, -1], [0.5, 1]])
        problem = cp.Problem(cp.Minimize(masses @ cp.pos(1 - rows @ cp.Variable(2))))
        total = 0.0
        for nu in np.linspace(0.01, 0.3, side):
            for beta in np.linspace(0.01, 0.5, side):
                masses.value = [nu, beta, 1 - nu - beta]
                total += problem.solve("ECOS")
        return total / side**2

    return job


def certified_model(kind: str, size: int, decimals: int) -> Job:
    from programs import KINDS

    from verifier import certify

    certify(KINDS[kind](10))  # imports are not timed
    problem = KINDS[kind](size)
    return lambda: float(certify(problem).optimum)


def highs_model(kind: str, size: int, decimals: int) -> Job:
    return _cvxpy_model(kind, size, "HIGHS")


def clarabel_model(kind: str, size: int, decimals: int) -> Job:
    return _cvxpy_model(kind, size, "CLARABEL")


def _cvxpy_model(kind: str, size: int, solver: str) -> Job:
    from programs import KINDS

    KINDS[kind](10).solve(solver)
    problem = KINDS[kind](size)
    return lambda: problem.solve(solver)


def certified_shape(shape_and_loss: str, size: int, decimals: int) -> Job:
    import verifier.search.plan  # noqa: F401
    from verifier import Distribution, Problem

    shape, loss = shape_and_loss.split(":")
    X, y, ridge = SHAPES[shape]()

    def job() -> float:
        solution = Problem(Distribution.from_arrays(X, y), loss, ridge=ridge).solve()
        assert solution.optimum is not None
        assert solution.best_error == solution.worst_error
        return float(solution.optimum)

    return job


def clarabel_shape(shape_and_loss: str, size: int, decimals: int) -> Job:
    import cvxpy as cp

    shape, loss = shape_and_loss.split(":")
    X, y, ridge = SHAPES[shape]()

    def job() -> float:
        w = cp.Variable(X.shape[1])
        margins = cp.multiply(y, X @ w + cp.Variable())
        losses = cp.logistic(-margins) if loss == "logistic" else cp.pos(1 - margins)
        total, scale = cp.sum(losses) + len(y) * ridge / 2 * cp.sum_squares(w), len(y) ** -0.5
        with contextlib.suppress(cp.SolverError):
            return float(cp.Problem(cp.Minimize(scale * total)).solve("CLARABEL")) * scale
        return math.nan

    return job


def scikit_learn_shape(shape_and_loss: str, size: int, decimals: int) -> Job:
    from sklearn.linear_model import LogisticRegression

    X, y, ridge = SHAPES[shape_and_loss.removesuffix(":logistic")]()

    def job() -> float:
        model = LogisticRegression(C=1 / (ridge * len(y)), tol=1e-10, max_iter=1000).fit(X, y)
        risk = np.logaddexp(0, -y * model.decision_function(X)).mean()
        return float(risk + ridge / 2 * (model.coef_**2).sum())

    return job


def measure(name: str, loss: str, size: int, decimals: int) -> dict[str, float]:
    jobs = (
        certified,
        saved_and_checked,
        clarabel,
        scikit_learn,
        certified_classes,
        scikit_learn_classes,
        qsopt_ex,
        certified_sweep,
        ecos_sweep,
        certified_model,
        clarabel_model,
        highs_model,
        certified_shape,
        clarabel_shape,
        scikit_learn_shape,
    )
    job = next(job for job in jobs if job.__name__ == name)(loss, size, decimals)
    start = time.perf_counter()
    optimum = job()
    seconds = time.perf_counter() - start
    who = resource.RUSAGE_CHILDREN if name == "qsopt_ex" else resource.RUSAGE_SELF
    megabytes = resource.getrusage(who).ru_maxrss / 1024
    return {"seconds": seconds, "megabytes": megabytes, "optimum": optimum}


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        print(json.dumps(measure(sys.argv[1], sys.argv[2], int(sys.argv[3]), int(sys.argv[4]))))
