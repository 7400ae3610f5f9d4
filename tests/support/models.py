"""Small cvxpy models of the kinds that its users write, each with the status that it must get."""

import cvxpy as cp
import numpy as np

MODELS = {}


def model(status="attained", exact=False):
    def register(build):
        MODELS[build.__name__] = build, status, exact
        return build

    return register


def built(name, seed=0):
    objective, *constraints = MODELS[name][0](np.random.default_rng(seed))
    return cp.Problem(objective, constraints)


def regression(random, rows=30, columns=8):
    A = random.normal(size=(rows, columns))
    truth = random.normal(size=columns) * (np.arange(columns) % 2)
    return A, A @ truth + random.normal(size=rows) / 2, cp.Variable(columns)


def labelled(random, rows=40, columns=5):
    A, scores, w = regression(random, rows, columns)
    y = np.sign(scores + 2 * random.normal(size=rows))
    return cp.multiply(y, A @ w + cp.Variable()), w


def classes(random, rows=30, columns=3, count=3):
    X, Y = random.normal(size=(rows, columns)), np.eye(count)[np.arange(rows) % count]
    W = cp.Variable((columns, count))
    return X @ W + np.ones((rows, 1)) @ cp.Variable((1, count)), Y, W


def market(random, count=8):
    F = random.normal(size=(count, count + 3))
    return random.uniform(0, 1, count), F, cp.Variable(count)


def network(random, nodes=8):
    edges = [(i, j) for i in range(nodes) for j in range(nodes) if 0 < j - i < 4]
    incidence = np.zeros((nodes, len(edges)))
    for k, (i, j) in enumerate(edges):
        incidence[i, k], incidence[j, k] = 1, -1
    return incidence, random.integers(1, 6, len(edges)), cp.Variable(len(edges), nonneg=True)


@model(exact=True)
def least_squares(random):
    A, b, x = regression(random)
    return [cp.Minimize(cp.sum_squares(A @ x - b))]


@model(exact=True)
def underdetermined_least_squares(random):
    A, b, x = regression(random, 4)
    return [cp.Minimize(cp.sum_squares(A @ x - b))]


@model(exact=True)
def nonnegative_least_squares(random):
    A, b, x = regression(random)
    return [cp.Minimize(cp.sum_squares(A @ x - b)), x >= 0]


@model(exact=True)
def lasso(random):
    A, b, x = regression(random)
    return [cp.Minimize(cp.sum_squares(A @ x - b) / 2 + 5 * cp.norm1(x))]


@model()
def square_root_lasso(random):
    A, b, x = regression(random)
    return [cp.Minimize(cp.norm(A @ x - b) + 2 * cp.norm1(x))]


@model()
def group_lasso(random):
    A, b, x = regression(random)
    return [cp.Minimize(cp.sum_squares(A @ x - b) + 12 * (cp.norm(x[::2]) + cp.norm(x[1::2])))]


@model(exact=True)
def huber_regression(random):
    A, b, x = regression(random)
    return [cp.Minimize(cp.sum(cp.huber(A @ x - b, 0.3)))]


@model(exact=True)
def quantile_regression(random):
    A, b, x = regression(random)
    return [cp.Minimize(cp.sum(cp.maximum(0.9 * (b - A @ x), 0.1 * (A @ x - b))))]


@model(exact=True)
def chebyshev_fit(random):
    A, b, x = regression(random)
    return [cp.Minimize(cp.norm(A @ x - b, "inf"))]


@model(exact=True)
def basis_pursuit(random):
    A, b, x = regression(random, 5, 12)
    return [cp.Minimize(cp.norm1(x)), A @ x == b]


@model()
def basis_pursuit_with_noise(random):
    A, b, x = regression(random, 6, 12)
    return [cp.Minimize(cp.norm1(x)), cp.sum_squares(A @ x - b) <= 0.5]


@model(exact=True)
def total_variation(random):
    x = cp.Variable(30)
    signal = np.repeat([0, 2, 1], 10) + random.normal(size=30) / 3
    return [cp.Minimize(cp.sum_squares(x - signal) + cp.tv(x))]


@model(exact=True)
def isotonic_regression(random):
    x = cp.Variable(20)
    return [
        cp.Minimize(cp.sum_squares(x - np.arange(20) / 5 - random.normal(size=20))),
        cp.diff(x) >= 0,
    ]


@model()
def poisson_regression(random):
    A, b, x = regression(random)
    return [cp.Maximize(random.poisson(2, len(b)) @ (A @ x) - cp.sum(cp.exp(A @ x)))]


@model(exact=True)
def support_vector_machine(random):
    margins, w = labelled(random)
    return [cp.Minimize(cp.sum(cp.pos(1 - margins)) + cp.sum_squares(w) / 2)]


@model(exact=True)
def squared_hinge_machine(random):
    margins, w = labelled(random)
    return [cp.Minimize(cp.sum_squares(cp.pos(1 - margins)) + cp.norm1(w))]


@model()
def robust_machine(random):
    margins, w = labelled(random)
    return [cp.Minimize(cp.sum(cp.pos(1 - margins + cp.norm(w) / 10)))]


@model()
def sparse_logistic_regression(random):
    margins, w = labelled(random)
    return [cp.Minimize(cp.sum(cp.logistic(-margins)) + 2 * cp.norm1(w))]


@model()
def worst_logistic_losses(random):
    margins, w = labelled(random, 20)
    return [cp.Minimize(cp.sum_largest(cp.logistic(-margins), 15) + cp.sum_squares(w))]


@model("not-attained")
def separable_logistic_regression(random):
    A, b, x = regression(random, 5)
    return [cp.Minimize(cp.sum(cp.logistic(-cp.multiply(np.sign(b), A @ x))))]


@model()
def softmax_regression(random):
    scores, Y, W = classes(random)
    loss = cp.sum(cp.log_sum_exp(scores, axis=1)) - cp.sum(cp.multiply(Y, scores))
    return [cp.Minimize(loss + cp.sum_squares(W) / 10)]


@model()
def softmax_without_a_penalty(random):
    scores, Y, _ = classes(random)
    return [cp.Minimize(cp.sum(cp.log_sum_exp(scores, axis=1)) - cp.sum(cp.multiply(Y, scores)))]


@model("not-attained")
def separable_softmax(random):
    scores, Y, _ = classes(random, 3)
    return [cp.Minimize(cp.sum(cp.log_sum_exp(scores, axis=1)) - cp.sum(cp.multiply(Y, scores)))]


@model(exact=True)
def crammer_singer(random):
    scores, Y, W = classes(random)
    loss = cp.sum(cp.max(scores + 1 - Y, axis=1)) - cp.sum(cp.multiply(Y, scores))
    return [cp.Minimize(loss + cp.sum_squares(W))]


@model(exact=True)
def markowitz(random):
    returns, F, x = market(random)
    return [cp.Maximize(returns @ x - cp.quad_form(x, F @ F.T)), cp.sum(x) == 1, x >= 0]


@model()
def portfolio_with_a_risk_limit(random):
    returns, F, x = market(random)
    limits = cp.quad_form(x, F @ F.T) <= 3, cp.norm1(x) <= 10
    return [cp.Maximize(returns @ x), cp.sum(x) == 1, *limits]


@model(exact=True)
def conditional_value_at_risk(random):
    _, F, x = market(random)
    return [cp.Minimize(cp.sum_largest(F.T @ x, 3) / 3), cp.sum(x) == 1, x >= 0]


@model()
def kelly_betting(random):
    x = cp.Variable(6, nonneg=True)
    return [cp.Maximize(cp.sum(cp.log(random.uniform(0.3, 2, (12, 6)) @ x)) / 12), cp.sum(x) == 1]


@model()
def smallest_enclosing_ball(random):
    centre = cp.Variable((1, 3))
    return [
        cp.Minimize(
            cp.max(cp.norm(random.normal(size=(15, 3)) - np.ones((15, 1)) @ centre, axis=1))
        )
    ]


@model()
def geometric_median(random):
    x = cp.Variable(2)
    return [cp.Minimize(sum(cp.norm(x - point) for point in random.normal(size=(9, 2))))]


@model()
def median_at_a_corner(random):
    x = cp.Variable(2)
    return [cp.Minimize(sum(cp.norm(x - np.array(p)) for p in [(0, 0), (4, 1), (-4, 1)]))]


@model(exact=True)
def chebyshev_centre(random):
    A, x, r = random.normal(size=(20, 3)), cp.Variable(3), cp.Variable()
    return [cp.Maximize(r), A @ x + r * np.linalg.norm(A, axis=1) <= 1]


@model()
def analytic_centre(random):
    x = cp.Variable(3)
    return [cp.Maximize(cp.sum(cp.log(1 - random.normal(size=(20, 3)) @ x)))]


@model()
def second_order_cone_program(random):
    x = cp.Variable(6)
    cones = (
        cp.SOC(random.normal(size=6) @ x + 3, random.normal(size=(4, 6)) @ x) for _ in range(5)
    )
    return [cp.Minimize(random.normal(size=6) @ x), random.normal(size=(2, 6)) @ x == 0.1, *cones]


@model(exact=True)
def ball_that_holds_nothing_back(random):
    A, b, x = regression(random)
    return [cp.Minimize(cp.norm1(A @ x - b)), cp.norm(x) <= 100]


@model()
def geometric_program(random):
    x = cp.Variable(4)
    A, B, C = (random.normal(size=(9, 4)) for _ in range(3))
    limits = cp.log_sum_exp(B @ x) <= 2.3, cp.log_sum_exp(C @ x) <= 50
    return [cp.Minimize(cp.log_sum_exp(A @ x + 1)), *limits]


@model()
def maximum_entropy(random):
    p = cp.Variable(12)
    return [cp.Maximize(cp.sum(cp.entr(p))), cp.sum(p) == 1, np.arange(12) @ p == 2]


@model()
def entropy_with_tiny_masses(random):
    p = cp.Variable(12)
    return [cp.Maximize(cp.sum(cp.entr(p)) - 3 * np.arange(12) @ p), cp.sum(p) == 1]


@model()
def channel_capacity(random):
    channel, p = random.dirichlet(np.ones(4), size=5).T, cp.Variable(5, nonneg=True)
    noise = (channel * np.log(channel)).sum(axis=0)
    return [cp.Maximize(noise @ p + cp.sum(cp.entr(channel @ p))), cp.sum(p) == 1]


@model()
def entropic_transport(random):
    plan, prior = cp.Variable((4, 4)), np.exp(-random.uniform(0, 3, (4, 4)))
    marginals = cp.sum(plan, axis=0) == 0.25, cp.sum(plan, axis=1) == np.array([1, 1, 2, 4]) / 8
    return [cp.Minimize(cp.sum(cp.kl_div(plan, prior))), *marginals]


@model()
def nearest_distributions(random):
    p, q = cp.Variable(4), cp.Variable(4)
    return [
        cp.Minimize(cp.sum(cp.rel_entr(p, q))),
        cp.sum(p) == 1,
        cp.sum(q) == 1,
        p[0] >= 0.5,
        q[0] <= 0.1,
    ]


@model()
def water_filling(random):
    power = cp.Variable(8, nonneg=True)
    return [cp.Maximize(cp.sum(cp.log(random.uniform(0.1, 2, 8) + power))), cp.sum(power) <= 2]


@model()
def shares_of_a_budget(random):
    x = cp.Variable(5)
    utility = random.uniform(1, 2, 5) @ cp.sqrt(x) - cp.sum(cp.inv_pos(x + 1))
    return [cp.Maximize(utility), cp.sum(x) <= 3]


@model()
def exponential_cone(random):
    x, y, z = (cp.Variable() for _ in range(3))
    return [cp.Minimize(z - 2 * x + cp.square(y - 1)), cp.ExpCone(x, y, z)]


@model(exact=True)
def maximum_flow(random):
    incidence, capacities, flow = network(random)
    return [cp.Maximize(incidence[0] @ flow), incidence[1:-1] @ flow == 0, flow <= capacities]


@model()
def flow_with_delays(random):
    incidence, capacities, flow = network(random)
    supplies = np.eye(8)[0] - np.eye(8)[7]
    return [cp.Minimize(cp.sum(cp.inv_pos(capacities - flow))), incidence @ flow == supplies]


@model(exact=True)
def assignment_with_ties(random):
    X = cp.Variable((5, 5), nonneg=True)
    cost = cp.sum(cp.multiply(random.integers(0, 3, (5, 5)), X))
    return [cp.Minimize(cost), cp.sum(X, axis=0) == 1, cp.sum(X, axis=1) == 1]


@model(exact=True)
def control(random):
    states, inputs = cp.Variable((2, 11)), cp.Variable((1, 10), bounds=[-1, 1])
    motion = (
        states[:, 1:]
        == np.array([[1, 0.1], [0, 1]]) @ states[:, :-1] + np.array([[0], [0.1]]) @ inputs
    )
    return [
        cp.Minimize(cp.sum_squares(states) + cp.sum_squares(inputs) / 10),
        motion,
        states[:, 0] == [1, 0],
    ]


@model()
def inequalities_that_force_an_equation(random):
    x = cp.Variable(3)
    return [cp.Minimize(cp.sum(cp.exp(x))), cp.sum(x) >= 1, cp.sum(x) <= 1, x[0] >= 0.5]


@model()
def minimizers_along_a_ray(random):
    x, y = cp.Variable(), cp.Variable()
    return [cp.Minimize(cp.exp(x) - 2 * x + cp.pos(1 - y))]


@model(exact=True)
def feasibility(random):
    x = cp.Variable(4)
    return [cp.Minimize(0), random.normal(size=(6, 4)) @ x <= 1, cp.sum(x) == 0]


@model("infeasible")
def too_much_demand(random):
    incidence, capacities, flow = network(random)
    return [
        cp.Minimize(cp.sum(flow)),
        incidence @ flow == 99 * (np.eye(8)[0] - np.eye(8)[7]),
        flow <= capacities,
    ]


@model("infeasible")
def disjoint_balls(random):
    x = cp.Variable(3)
    return [cp.Minimize(cp.sum(cp.exp(x))), cp.norm(x) <= 1, cp.sum_squares(x - 2) <= 1]


@model("infeasible")
def too_much_entropy(random):
    p = cp.Variable(4)
    return [cp.Minimize(p[0]), cp.sum(cp.entr(p)) >= 1.5, cp.sum(p) == 1]


@model("unbounded")
def arbitrage(random):
    returns, _, x = market(random)
    return [cp.Maximize(returns @ x), cp.sum(x) == 1]


@model("unbounded")
def falling_inside_a_cone(random):
    x = cp.Variable(3)
    return [cp.Minimize(cp.norm(x) - 2 * x[0] + cp.exp(-x[1])), cp.square(x[2]) <= x[0]]
