"""What Coq must know of a loss on one cell. Each fact is proved once, when it is first needed."""

from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise

from verifier.kernel import (
    ZERO,
    Bisection,
    Expr,
    NoExactForm,
    Number,
    Support,
    Values,
    derivative,
    inside,
    signs_of,
    value_at,
)

from .pieces import Cut, cut_up
from .script import SETTLED, Script
from .terms import MARGIN, NotCovered, function, listed, number, optional, vector

_TRANSCENDENTAL = ("exp", "log", "sqrt", "norm2")


def is_algebraic(expr: Expr) -> bool:
    return not any(node.op in _TRANSCENDENTAL for node in expr.walk())


class Loss:
    def __init__(self, formula: Expr, values: Values, script: Script):
        self.formula, self.values, self.script = formula, values, script
        self.text = function(formula)
        self.placed: set[str] = set()

    @cached_property
    def convex(self) -> str:
        constants = (x for x in self.formula.walk() if MARGIN.token not in x.names())
        if not all(map(is_algebraic, constants)):
            self.script.libraries.add("Numerics")
        return self.script.show("Convex", f"convex {self.text}", "convexity")

    @cached_property
    def bounded_below(self) -> str:
        if not is_algebraic(self.formula):
            return self.script.have("Bounded", "nonnegative_bounds_below", self.nonnegative)
        self.place(lowest := self._lowest_point())
        pull = f"is_pull_sound {self.convex} {self.follows} 0 {number(lowest)} {SETTLED}"
        return self.script.have("Bounded", f"pull_bounds_below _ _ ({pull})")

    @cached_property
    def nonnegative(self) -> str:
        statement = f"forall z, 0 <= {self.text} z"
        return self.script.show("Nonnegative", statement, "for_any_margin; nonnegative")

    @cached_property
    def calibrated(self) -> str:
        if not is_algebraic(self.formula):
            self.script.libraries.add("Numerics")
            return self.script.show("Calibrated", f"calibrated {self.text}", "calibration")
        pieces = self.cut.pieces
        slope = value_at(derivative(pieces.polynomials[pieces.around(ZERO)[0]]), ZERO)
        return self.script.have(
            "Calibrated", "calibrated_by_pieces", self.follows, number(slope), SETTLED
        )

    @cached_property
    def cut(self) -> Cut:
        try:
            return cut_up(self.formula, self.values)
        except NoExactForm:
            raise NotCovered("a loss is not quadratic between rational points") from None

    @cached_property
    def follows(self) -> str:
        cuts, (breaks, polynomials) = self.cut
        shapes = [
            f"(Quadratic {' '.join(map(number, [*p, *[ZERO] * 3][:3]))})" for p in polynomials
        ]
        pieces = f"(Last {shapes[-1]})"
        for shape, z in zip(shapes[-2::-1], reversed(breaks), strict=True):
            pieces = f"(Until {shape} {number(z)} {pieces})"
        for cut in cuts:
            self.place(cut)
        return self.script.show("Pieces", f"follows {self.text} {pieces}", f"cut_at {vector(cuts)}")

    def place(self, z: Number) -> None:
        """Tells the cell on which side of each cut z lies, where only its neighbours show that."""
        if number(z) in self.placed:
            return
        self.placed.add(number(z))
        for side, cuts in ((1, self.cut.cuts), (-1, self.cut.cuts[::-1])):
            is_past = False
            for near, far in pairwise(cuts):
                is_past = is_past or side not in signs_of(z - near)
                if is_past and len(signs_of(z - far)) > 1:
                    lemma = "Rle_lt_trans" if side > 0 else "Rge_gt_trans"
                    ends = " ".join(map(number, (z, near, far)))
                    self.script.add(f"learn ({lemma} {ends} {SETTLED} {SETTLED})")

    def supports(self, supports: Sequence[Support]) -> tuple[str, list[int]]:
        """A proof that the distinct ones are supports, and the place of each among them."""
        texts = list(map(self._support, supports))
        places = {text: k for k, text in enumerate(dict.fromkeys(texts))}
        proof = self.script.have(
            "Supports", "by_pieces", self.convex, self.follows, listed(places), SETTLED
        )
        return proof, [places[text] for text in texts]

    def covers(self, mu: Number, base: Number, tilt: Number, bisection: Bisection | None) -> str:
        """A proof of one inequality of the guarantee's dual."""
        numbers = map(number, (mu, base, tilt))
        return self.script.have("Covers", "covers_by_pieces", self.follows, *numbers, SETTLED)

    def _support(self, support: Support) -> str:
        low, high = support.interval
        self.place(z := low if low is not None else high if high is not None else ZERO)
        levels = (
            f"Point {number(z)}" if is_point(support) else f"Range {optional(low)} {optional(high)}"
        )
        return f"({number(z)}, Support {number(support.pull)} {number(support.least)} 0 ({levels}))"

    def _lowest_point(self) -> Number:
        pieces = self.cut.pieces
        for k, polynomial in enumerate(pieces.polynomials):
            (low, high), slope = pieces.span(k), derivative(polynomial)
            if low is not None and value_at(slope, low) >= 0:
                return low
            if len(slope) == 2 and (high is None or value_at(slope, high) >= 0):
                return -slope[0] / slope[1]
            if not slope:
                return inside(low, high)
        return ZERO


class AnyLoss(Loss):
    """The statement's phi, of which only its hypotheses speak."""

    convex, bounded_below, calibrated = "Convex", "Bounded", "Calibrated"


def is_point(support: Support) -> bool:
    low, high = support.interval
    return low is not None and high is not None and low == high
