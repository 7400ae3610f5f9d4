"""A request to set numeric solutions beside symbolic ones."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field

from verifier.api.optimization import Optimization
from verifier.inputs.formulas import Value
from verifier.kernel import expect


@dataclass(frozen=True)
class Comparison:
    """Solves `problem` at the point `at` with ECOS, with SCS, and exactly, beside its closed form.

    Sympy derives the closed form, unless `optimum` or `minimizer`, as (w..., w0), is given.
    It must also hold at the ordinary points `over` and at the `extremes`, which meet `given`, and
    it must fail at the `controls`, which do not. `along` is (parameter, low, high), for a plot.
    """

    problem: Optimization
    at: Mapping[str, Value] = field(default_factory=dict)
    _: KW_ONLY
    title: str = ""
    optimum: Value | None = None
    minimizer: Sequence[Value] | None = None
    given: str = ""
    over: Sequence[Mapping[str, Value]] = ()
    extremes: Sequence[Mapping[str, Value]] = ()
    controls: Sequence[Mapping[str, Value]] = ()
    along: tuple[str, Value, Value] | None = None

    def __post_init__(self) -> None:
        expect(isinstance(self.problem, Optimization), "a Comparison needs a Problem or a Program")
        width = len(self.problem._formal().coordinates)
        fits = self.minimizer is None or len(self.minimizer) == width
        expect(fits, f"the minimizer must list {width} entries: the weights, and then any bias")
