"""What Coq must know of a loss on one cell. Each fact is proved once, when it is first needed."""

from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise

from verifier.kernel import (
    ZERO,
    Affine,
    Bisection,
    Convex,
    Exp,
    Expr,
    NoExactForm,
    Number,
    Power,
    Softplus,
    Sum,
    Support,
    Values,
    asymptote,
    convex,
    derivative,
    inside,
    is_nonnegative,
    rational,
    signs_of,
    value_at,
)

from .pieces import Cut, cut_up
from .script import SETTLED, Script
from .terms import (
    MARGIN,
    NotCovered,
    function,
    listed,
    number,
    optional,
    substituted,
    symbol,
    vector,
)

_TRANSCENDENTAL = ("exp", "log", "sqrt", "norm2", "entr", "rel_entr")


def is_algebraic(expr: Expr) -> bool:
    return not any(node.op in _TRANSCENDENTAL for node in expr.walk())


class Loss:
    def __init__(self, formula: Expr, values: Values, script: Script):
        self.formula, self.values, self.script = formula, values, script
        self.text = function(formula)
        self.placed: set[str] = set()

    @cached_property
    def convex(self) -> str:
        self.load_numerics_for_constants()
        return self.script.show("Convex", f"convex {self.text}", "convexity")

    @cached_property
    def bounded_below(self) -> str:
        if not is_algebraic(self.formula):
            if not is_nonnegative(self.function):
                raise NotCovered("a smooth loss is not bounded below by its form")
            return self.script.have("Bounded", "nonnegative_bounds_below", self.nonnegative)
        self.place(lowest := self._lowest_point())
        lowest_at = f"{self.convex} {self.follows} 0 {number(lowest)} {SETTLED}"
        proof = f"neg_subgradient_bounds_below _ _ (is_neg_subgradient_sound {lowest_at})"
        return self.script.have("Bounded", proof)

    @cached_property
    def nonnegative(self) -> str:
        statement = f"forall z, 0 <= {self.text} z"
        return self.script.show("Nonnegative", statement, "for_any_margin; nonnegative")

    @cached_property
    def calibrated(self) -> str:
        if not is_algebraic(self.formula):
            falls = "ltac:(numerically 200%positive)"
            return self.script.have("Calibrated", "calibrated_by_slope", self.slope, falls)
        pieces = self.cut.pieces
        slope = value_at(derivative(pieces.polynomials[pieces.around(ZERO)[0]]), ZERO)
        return self.script.have(
            "Calibrated", "calibrated_by_pieces", self.follows, number(slope), SETTLED
        )

    @cached_property
    def strictly_convex(self) -> str | None:
        if not _is_strict(self.function):
            return None
        return self.script.show("Strict", f"strictly_convex {self.text}", "strict_convexity")

    @cached_property
    def slope(self) -> str:
        varying = (node for node in self.formula.walk() if MARGIN.token in node.names())
        if any(node.op in ("max", "min", "abs", "huber") for node in varying):
            raise NotCovered("a loss is neither smooth by its form nor piecewise quadratic")
        self.script.libraries.add("Numerics")
        return self.script.have("Slope", f"ltac:(differentiate {self.text})")

    @cached_property
    def function(self) -> Convex:
        """As the kernel has it, where z is the margin and no parameter."""
        own = {"z": symbol("z.0"), MARGIN.token: symbol("z")}
        return convex(
            substituted(self.formula, own), {**self.values, "z.0": self.values.get("z", ZERO)}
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

    def load_numerics_for_constants(self) -> None:
        constants = (x for x in self.formula.walk() if MARGIN.token not in x.names())
        if not all(map(is_algebraic, constants)):
            self.script.libraries.add("Numerics")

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
        numbers = list(map(number, (mu, base, tilt)))
        if bisection is None:
            return self.script.have("Covers", "covers_by_pieces", self.follows, *numbers, SETTLED)
        lines = [asymptote(self.function, side) for side in (-1, 1)]
        sinks = [line is not None and line.slope == 0 for line in lines]
        limits = (line.intercept for line, does in zip(lines, sinks, strict=True) if line and does)
        if any(sinks) and not (
            is_nonnegative(self.function) and all(signs_of(x) == {0} for x in limits)
        ):
            raise NotCovered("a smooth loss tends to a limit other than 0")
        bits = f"{max(x.height_bits() for x in map(rational, (mu, base, tilt))) + 30}%positive"
        tail, middle = f"ltac:(in_the_tail {bits})", f"ltac:(bisect {bits})"
        numbers += [number(bisection.cutoff), *(str(does).lower() for does in sinks)]
        return self.script.have(
            "Covers", "covers_by_slopes", self.slope, *numbers, tail, middle, middle, tail
        )

    def _support(self, support: Support) -> str:
        low, high = support.interval
        self.place(z := low if low is not None else high if high is not None else ZERO)
        levels = (
            f"Point {number(z)}" if is_point(support) else f"Range {optional(low)} {optional(high)}"
        )
        a, least = number(support.negative_subgradient), number(support.least)
        return f"({number(z)}, Support {a} {least} 0 ({levels}))"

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


def _is_strict(function: Convex) -> bool:
    match function:
        case Sum(terms):
            return any(signs_of(weight) == {1} and _is_strict(term) for weight, term in terms)
        case Exp(Affine(slope, _)) | Softplus(Affine(slope, _)) | Power(Affine(slope, _), 2):
            return 0 not in signs_of(slope)
    return False
