"""The three atoms, trained on with labels flipped at the rate eta."""

from verifier import Comparison, Distribution, Problem, parameters

g, eta = parameters("g eta")
ATOMS = Distribution([((1, 0), +1, "1/4"), ((g, -g), +1, "1/2"), ((g, 5 * g), +1, "1/4")])
HALF_WRONG = "best_error == 1/2, worst_error == 1/2"
PLACE = "The three-point construction"
INSTANCE = {"g": "1/24", "eta": "1/10"}


def noisy(loss):
    return Problem(ATOMS, loss, bias=False, noise=eta)


def comparison(loss, **options):
    return Comparison(noisy(loss), INSTANCE, title="The three points", **options)
