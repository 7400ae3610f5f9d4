"""One point with both labels."""

from verifier import Distribution, Problem

ONE_POINT = Distribution([(1, +1, "eta"), (1, -1, "1 - eta")])


def on_one_point(loss):
    return Problem(ONE_POINT, loss, bias=False)
