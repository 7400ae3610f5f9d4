"""The graph of psi, the transform of a regret setting."""

from fractions import Fraction
from pathlib import Path

from verifier.api.transform import TransformRegions
from verifier.kernel import Ruled
from verifier.printing.numbers import as_fmpq
from verifier.search.analysis.points import value

from .canvas import COLOURS, drawing

_STEPS = 200


def draw_transform(path: Path, regions: TransformRegions) -> None:
    is_proved = regions.verdict.verdict == Ruled.PROVED
    with drawing(path, 4.2, 3) as axes:
        for region in regions:
            shares = (Fraction(2 * k + 1, 2 * _STEPS) for k in range(_STEPS))
            ts = [region.low + share * (region.high - region.low) for share in shares]
            heights = [float(value(region.psi.tree, {"t": as_fmpq(t)})) for t in ts]
            axes.plot(list(map(float, ts)), heights, "-" if is_proved else "--", color=COLOURS[0])
        axes.set_xlabel("the target's regret t")
        axes.set_ylabel(
            "the least surrogate regret \u03c8(t)" + ("" if is_proved else ", not proved")
        )
        axes.set_xlim(left=0)
