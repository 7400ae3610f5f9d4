"""The inequality base + slope(z) (mu z - tilt) >= 0 for z >= 0, at the least base that passes."""

import pytest
from flint import arb, fmpq

from tests.support.certificates import read_loss, refused
from verifier.kernel.classification import dual
from verifier.kernel.functions.jets import jet_of
from verifier.kernel.functions.pieces import pieces_of
from verifier.kernel.limits import LIMITS

HAIR = fmpq(1, 2**20)


@pytest.mark.parametrize(
    ("loss", "tilt", "mu", "least"),
    [
        ("z^2/8", 4, 1, "1"),  # a vertex, z (z - 4)/4 at 2
        ("max(0, z - 1/2)", 4, 1, "7/2"),  # where a piece starts
        ("max(-z, 0*z)", -3, 1, "3"),  # the slope on the far side of a kink at 0
        ("huber(z, 1)", 4, 1, "6"),  # a vertex beyond its piece
        ("max(0, z - 3)^2", 1, 1, "0"),  # a vertex before its piece
        ("z", 2, 0, "2"),
        ("z/4", 2, 1, "1/2"),
    ],
)
def test_by_pieces(loss, tilt, mu, least):
    pieces = pieces_of(read_loss(loss, {}))
    dual._check_by_pieces(pieces, dual.Slack(fmpq(least), fmpq(tilt), fmpq(mu)))
    with refused("fails on a piece"):
        dual._check_by_pieces(pieces, dual.Slack(fmpq(least) - HAIR, fmpq(tilt), fmpq(mu)))


@pytest.mark.parametrize(
    ("loss", "tilt", "mu", "least"),
    [
        # A rising loss needs -slope (mu 4 - tilt).
        ("3*z", 1, 2, -21),
        ("3*z", 8, 2, 0),
        ("3*z", "15/2", 2, "-3/2"),
        ("0*z", 1, 2, 0),
        ("max(0, z - 9)", 1, 2, 0),
        # A sinking one needs mu (phi(4) - limit), and -slope (mu 4 - tilt) where that is positive.
        ("max(1, 5 - z/2)", 1, 2, "15/2"),
        ("max(1, 5 - z/2)", "15/2", 2, "17/4"),
        ("max(1, 5 - z/2)", 9, 2, 4),
        ("3*z", 9, 2, None),
        ("z^2", 9, 2, None),
        ("-z", 1, 2, None),
    ],
)
def test_the_tail_beyond_4(loss, tilt, mu, least):
    def passes(base):
        slack = dual.Slack(*(arb(fmpq(x)) for x in (base, tilt, mu)))
        return dual._tail_holds(read_loss(loss, {}), jet_of(read_loss(loss, {})), slack, arb(4))

    if least is None:
        assert not passes(10**9)
    else:
        assert (passes(least), passes(fmpq(least) - HAIR)) == (True, False)


@pytest.mark.parametrize(
    ("loss", "tilt", "mu", "low", "high", "least"),
    [
        ("max(z, 3*z - 6)", 10, 2, 2, 4, 18),  # the corners, across a kink
        ("max(-3*z, -z - 6)", 1, 2, 2, 4, 21),
        ("max(-3*z, -z - 2, 1 - 4*z/5)", 1, 2, 2, 4, "28/5"),
        ("max(-9*z, z - 10, 3*z - 16)", 1, 2, 2, 4, -3),
        ("z^2/2", 8, 2, "15/8", "17/8", "129/16"),  # the mean value theorem, at a vertex
        ("z^2/2", 12, 2, "7/4", "9/4", "69/4"),  # and on a slope
    ],
)
def test_between_two_points(loss, tilt, mu, low, high, least):
    def passes(base):
        slack = dual.Slack(*(arb(fmpq(x)) for x in (base, tilt, mu)))
        return dual._holds_between(jet_of(read_loss(loss, {})), slack, fmpq(low), fmpq(high))

    assert (passes(fmpq(least) + HAIR), passes(fmpq(least) - HAIR)) == (True, False)


def bisect(base, reach="16", precision=32):
    slack = dual.Slack(fmpq(base), fmpq(4), fmpq(1))
    dual._check_in_balls(read_loss("z^2/8", {}), slack, dual.Bisection(fmpq(reach), precision))


def test_bisection_finds_a_narrow_dip():
    bisect("1001/1000")
    bisect(10, str(2**32 - 1))
    with refused(r"fails near \|z\| = '.2\.0316"):
        bisect("3999/4000")


@pytest.mark.parametrize(("precision", "cost"), [(1023, 1), (1024, 4), (2048, 9)])
def test_what_a_bisection_costs(monkeypatch, precision, cost):
    """With this base, [0, 16] is halved just once."""
    monkeypatch.setitem(LIMITS, "bisections", cost)
    bisect(8, precision=precision)
    monkeypatch.setitem(LIMITS, "bisections", cost - 1)
    with refused("limit on bisections"):
        bisect(8, precision=precision)
