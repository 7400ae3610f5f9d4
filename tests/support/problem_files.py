"""Small MPS and QPS files, and random linear and quadratic programs."""

import cvxpy as cp
import numpy as np

from verifier import certify, check

# Minimize x/10 + 3 y/10 + 7 with x + y >= 1, 1/5 <= x - y <= 1/2 and y <= 4.
BLEND = """\
* A comment
NAME          BLEND
ROWS
 N  COST
 G  DEMAND
 L  MIX
COLUMNS
    X         COST               0.1   DEMAND              1.
    X         MIX                 1.
    Y         COST               0.3   DEMAND              1.
    Y         MIX                -1.
RHS
    RHS       DEMAND              1.   MIX                 .5
    RHS       COST               -7.
RANGES
    RNG       MIX                0.3
BOUNDS
 UP BND       Y                   4.
ENDATA
"""
# With a quadratic part in its {}, minimize that subject to x + y = 1.
BOWL = "NAME BOWL\nROWS\n N f\n E one\nCOLUMNS\n x one 1\n y one 1\nRHS\n b one 1\n{}ENDATA\n"
CLASH = """\
NAME CLASH
ROWS
 N f
 G most
 L first
 L spare
COLUMNS
 x f 1 most 1
 x first 1 spare 1
 y most 1 spare -1
RHS
 b most 3 first 1
 b spare 9
BOUNDS
 UP b y 1
ENDATA
"""


def written(folder, text, name="model.mps"):
    (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return folder / name


def checked(problem, **options):
    solution = certify(problem, **options)
    assert check(solution.certificate)
    return solution


def random_program(seed, is_quadratic=False):
    """Small integers make it degenerate. It may be infeasible or unbounded."""
    random = np.random.default_rng(seed)
    width = int(random.integers(2, 16))
    x, constraints = cp.Variable(width), []

    def integers(*shape):
        return random.integers(-2, 3, shape) * (random.random(shape) < 0.6)

    for height in random.integers(1, max(2, width // 2), random.integers(1, 5)):
        left, right = integers(height, width) @ x, integers(height)
        constraints.append(random.choice([left <= right, left >= right, left == right]))
    for limit in x >= -random.integers(0, 3, width), x <= random.integers(0, 3, width):
        if random.random() < 0.7:
            constraints.append(limit)
    objective = integers(width) @ x
    if random.random() < 0.3:
        objective += cp.sum(random.choice([cp.abs, cp.pos])(integers(3, width) @ x - 1))
    if is_quadratic:
        root = integers(int(random.integers(1, width + 2)), width)
        objective += cp.quad_form(x - integers(width), cp.psd_wrap(root.T @ root))
        if random.random() < 0.3:
            objective += cp.sum(cp.huber(integers(2, width) @ x))
    sense = cp.Minimize(objective) if random.random() < 0.5 else cp.Maximize(-objective)
    return cp.Problem(sense, constraints)
