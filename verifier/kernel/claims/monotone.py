"""A sign by the mean value theorem: F(b) = F(a) + (b - a) F'(x), for some x between a and b."""

from dataclasses import dataclass

from ..refusals import require
from ..syntax.calculus import derivative, substituted, substituted_in
from ..syntax.parser import NAME, parse, parse_proposition
from ..syntax.trees import All, Comparison, Expr
from .statement import FormalStatement

# Each is continuous on its whole domain.
_CONTINUOUS = {"name", "number", "sum", "product", "negative", "inverse", "power"}
_CONTINUOUS |= {"exp", "log", "sqrt", "entr"}


@dataclass(frozen=True)
class Monotone:
    """`function` is F, a formula in `unknown`. F(end) is `factor` times `positive`.

    The conclusion is that `positive` is at least 0. It is above 0 if `strict` names the "start" or
    the "slope" as that which is above 0.
    """

    positive: Expr
    factor: Expr
    function: Expr
    unknown: str
    start: Expr
    end: Expr
    strict: str | None = None

    def __post_init__(self) -> None:
        require(self.strict in (None, "start", "slope"), "only the start or the slope is strict")
        require(bool(NAME.fullmatch(self.unknown)), "an unknown needs a name of its own")
        others = (self.positive, self.factor, self.start, self.end)
        require(not any(self.unknown in x.names() for x in others), "an end holds the unknown")
        is_continuous = all(node.op in _CONTINUOUS for node in self.function.walk())
        require(is_continuous, "{} is not shown continuous", self.function.text)

    @property
    def conclusion(self) -> Comparison:
        return Comparison(self.positive, ">" if self.strict else ">=", parse("0"))

    def obligations(self) -> list[FormalStatement]:
        """One about the two ends, and one about the points between them."""
        named = {"a": self.start, "b": self.end, "c": self.factor, "g": self.positive}
        named |= {f"F{k}": substituted(self.function, {self.unknown: named[k]}) for k in "ab"}
        named |= {"x": parse(self.unknown), "Fx": self.function}
        named["slope"] = derivative(self.function, self.unknown)

        def stated(text: str) -> All:
            return substituted_in(parse_proposition(text), named)

        ends = f"c > 0, Fb == c*g, Fa {'>' if self.strict == 'start' else '>='} 0"
        ends += ", a != b" if self.strict == "slope" else ""
        slope = f"0*Fx == 0, (b - a)*slope {'>' if self.strict == 'slope' else '>='} 0"
        return [
            FormalStatement(All(), stated(ends)),
            FormalStatement(stated("a < x < b or b < x < a"), stated(slope)),
        ]
