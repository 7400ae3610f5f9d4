"""Each method's performance estimation problem.

A vector is an array of coefficients on a few basic vectors, whose Gram matrix G is the variable.
The first is x_0, and the solution x_* is the origin. The constraints are those under which some
function or operator of the class has these values, so the optimum is the method's worst case.
"""

from itertools import combinations, permutations

import cvxpy as cp
import numpy as np

from verifier import Program

STEP = cp.Parameter(name="h")


class Estimation:
    def __init__(self, vectors):
        self.basis, self.origin = np.eye(vectors), np.zeros(vectors)
        self.gram = cp.Variable((vectors, vectors), PSD=True, name="G")

    def inner(self, u, v):
        return cp.sum(cp.multiply(self.gram @ v, u))

    def square(self, u):
        return self.inner(u, u)

    def worst(self, metric, constraints):
        start = self.gram[0, 0] <= 1
        return Program.from_cvxpy(cp.Problem(cp.Maximize(metric), [start, *constraints]))


def gradient_descent(steps):
    """f(x_N) - f(x_*), where f is convex with a 1-Lipschitz gradient, and the step size is h."""
    space, f = Estimation(steps + 2), cp.Variable(steps + 1, name="f")
    x, triples = space.basis[0], [(space.origin, space.origin, 0)]
    for k, g in enumerate(space.basis[1:]):
        triples.append((x, g, f[k]))
        x = x - STEP * g
    smooth = [
        fx >= fy + space.inner(x - y, gy) + space.square(gx - gy) / 2
        for (x, gx, fx), (y, gy, fy) in permutations(triples, 2)
    ]
    return space.worst(f[steps], smooth)


def proximal_point(steps):
    """f(x_N) - f(x_*), where f is convex, and each x_k minimizes h f(x) + |x - x_(k-1)|^2/2."""
    space, f = Estimation(steps + 1), cp.Variable(steps, name="f")
    x, triples = space.basis[0], [(space.origin, space.origin, 0)]
    for k, g in enumerate(space.basis[1:]):
        x = x - STEP * g
        triples.append((x, g, f[k]))
    convex = [
        fx >= fy + space.inner(x - y, gy) for (x, _, fx), (y, gy, fy) in permutations(triples, 2)
    ]
    return space.worst(f[steps - 1], convex)


def halpern(steps):
    """|x_N - T x_N|^2, where T is nonexpansive, and x_k = (x_0 + k T x_(k-1))/(k + 1)."""
    space = Estimation(steps + 2)
    x, pairs = space.basis[0], [(space.origin, space.origin)]
    for k, image in enumerate(space.basis[1:], 1):
        pairs.append((x, image))
        x = cp.Constant(space.basis[0] + k * image) / (k + 1)
    nonexpansive = [
        space.square(tx - ty) <= space.square(x - y) for (x, tx), (y, ty) in combinations(pairs, 2)
    ]
    return space.worst(space.square(pairs[-1][0] - pairs[-1][1]), nonexpansive)
