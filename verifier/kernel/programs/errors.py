"""The best and the worst error over minimizers that are only enclosed."""

from functools import cached_property
from itertools import pairwise
from operator import add

from flint import arb

from ..arithmetic.balls import from_ball
from ..arithmetic.numbers import ONE, ZERO, Number, between, ends, signs_of, total
from ..arithmetic.signs import ANY_SIGN
from ..functions.pieces import Pieces, derivative, value_at
from ..limits import timed
from ..refusals import require
from .active import ActiveSet
from .confinement import Confinement
from .scores import error_between
from .slacks import Term


class Errors:
    """The proof's `cuts` are values of the last variable, which is a predictor's bias."""

    def __init__(self, confinement: Confinement, active: ActiveSet):
        self.confinement, self.terms = confinement, confinement.slacks.terms
        self.program, self.proof = confinement.program, confinement.proof
        self.variables, self.last = active.exact_variables(), self.program.width - 1
        self.certain: list[int] = []
        self.open: list[tuple[Term, int]] = []
        for term in (term for term in self.terms if term.block.counts_errors):
            for k in timed(range(term.block.rows.height)):
                signs = self._signs(term, k, active.levels.get(term.start + k))
                if 1 not in signs:
                    self.certain.append(term.start + k)
                if 1 in signs and signs != {1}:
                    self.open.append((term, k))

    def over_minimizers(self) -> tuple[Number, Number, int]:
        """The two errors, and at how many of the cuts a minimizer was found."""
        whole, move = self._error(None), self.confinement.moves.get(self.last)
        if not self.proof.cuts:
            return whole, whole, 0
        is_boxed = len(self.confinement.moves) == self.program.width and not self.proof.flat
        require(is_boxed and not self.program.auxiliary, "cuts need every variable enclosed")
        assert move is not None
        cuts = [arb(cut - self.proof.point[-1]) for cut in sorted(set(self.proof.cuts))]
        slices = [self._error(a.union(b)) for a, b in pairwise([move.lower(), *cuts, move.upper()])]
        reached = [ends(self._error(cut)) for cut in cuts if self._is_optimal(cut)]
        least, most = min(ends(x)[0] for x in slices), max(ends(x)[1] for x in slices)
        best = between(least, min([most, *(upper for _, upper in reached)]))
        return best, between(max([least, *(lower for lower, _ in reached)]), most), len(reached)

    def _signs(self, term: Term, k: int, exact: Number | None) -> frozenset[int]:
        if exact is not None:
            return signs_of(exact)
        if (ball := term.levels[k] + self.confinement.shifts[term.start + k]) != 0:
            return frozenset({1 if ball > 0 else -1})
        entries = term.block.rows.entries(k)
        if entries.keys() <= self.variables.keys() and ball.is_finite():
            return signs_of(total(x * self.variables[j] for j, x in entries.items()))
        low, high = self.confinement.levels(term, k)
        if low is not None and low > 0:
            return frozenset({1})
        return frozenset({-1, 0}) if high is not None and high <= 0 else ANY_SIGN

    @cached_property
    def _without_the_last(self) -> dict[int, list[tuple[arb, arb]]]:
        """For each row, its level if the last variable stays, and its entry for that variable."""
        moves = [*(self.confinement.moves[j] for j in range(self.last)), arb(0)]
        unit, found = [*[arb(0)] * self.last, arb(1)], {}
        for term in self.terms:
            levels = map(add, term.levels, term.balls.levels(moves))
            found[term.start] = list(zip(levels, term.balls.levels(unit), strict=True))
        return found

    def _error(self, move: arb | None) -> Number:
        """Of the minimizers at which the last variable has moved by this much."""
        certain, possible = list(self.certain), list(self.certain)
        for term, k in timed(self.open):
            level, rate = (
                (arb.nan(),) * 2 if move is None else self._without_the_last[term.start][k]
            )
            ball = level if move is None else level + rate * move
            if ball <= 0:
                certain.append(term.start + k)
            if not ball > 0:
                possible.append(term.start + k)
        return error_between(self.program, certain, possible)

    def _is_optimal(self, move: arb) -> bool:
        """Whether any minimizer stays one when its last variable is put there.

        It does if no constraint holds that variable, and the slope along it is exactly 0.
        """
        unit, slope = [*[ZERO] * self.last, ONE], list[Number]()
        for _, part in self.program.constraints:
            if any(signs_of(x) != {0} for x in part.rows.times(unit)):
                return False
        for term in self.terms:
            rows = zip(
                self._without_the_last[term.start],
                term.block.rows.times(unit),
                term.block.weights,
                strict=True,
            )
            for (level, rate), entry, weight in timed(rows):
                if signs_of(entry) != {0}:
                    if (straight := _straight_slope(term.pieces, level + rate * move)) is None:
                        return False
                    slope.append(weight * entry * straight)
        return signs_of(total(slope)) == {0}


def _straight_slope(pieces: Pieces | None, levels: arb) -> Number | None:
    if pieces is None:
        return None
    first, last = (pieces.around(z)[side] for side, z in enumerate(ends(from_ball(levels))))
    slope = derivative(pieces.polynomials[first])
    return value_at(slope, ZERO) if first == last and len(slope) < 2 else None
