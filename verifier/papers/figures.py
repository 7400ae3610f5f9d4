"""The figures that an author can ask for."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypeAlias

from verifier.api.optimization import Optimization
from verifier.inputs.distribution import Distribution
from verifier.inputs.formulas import Value
from verifier.kernel import expect


@dataclass(frozen=True)
class AtomsFigure:
    """A distribution in one or two dimensions, with named predictors (w..., w0)."""

    caption: str
    distribution: Distribution
    predictors: Mapping[str, Sequence[Value]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        features = self.distribution.dimension
        expect(features <= 2, f"only one or two features can be drawn, not {features}")
        expect(not self.distribution.parameters, "a figure needs a value for every parameter")
        for name, v in self.predictors.items():
            flat = len(v) - features in (0, 1) and not any(isinstance(x, list | tuple) for x in v)
            expect(flat, "the predictor {} is not a flat list of the weights and then w0", name)


@dataclass(frozen=True)
class CurvesFigure:
    """Named formulas in one parameter. A Problem among them is drawn as its certified optima."""

    caption: str
    parameter: str
    between: tuple[Value, Value]
    curves: Mapping[str, Value | Optimization]

    def __post_init__(self) -> None:
        is_pair = isinstance(self.between, tuple | list) and len(self.between) == 2
        expect(is_pair, "a CurvesFigure needs its interval as (low, high)")
        expect(isinstance(self.curves, Mapping), "a CurvesFigure needs its curves by name")


@dataclass(frozen=True)
class GuaranteeFigure:
    """EG of several losses, along whichever of nu and B is a list, beside named `bounds`."""

    caption: str
    losses: Sequence[str]
    nu: Value | Sequence[Value]
    B: Value | Sequence[Value]
    bounds: Mapping[str, Value] = field(default_factory=dict)


Figure: TypeAlias = AtomsFigure | CurvesFigure | GuaranteeFigure
