"""The picture of what rests on what."""

from collections.abc import Mapping
from pathlib import Path

from verifier.kernel.findings import LEMMAS
from verifier.model.results import Verdict

from .canvas import COLOURS, drawing

_SHADES = {"proved": COLOURS[2], "refuted": COLOURS[1], "undecided": "0.5"}


def draw_dependencies(path: Path, verdicts: Mapping[str, Verdict]) -> None:
    """Claims in reading order. Arrows on the left come from assumed claims; dots mark lemmas."""
    rows = {id: -k for k, id in enumerate(verdicts)}
    lemmas = [lemma for lemma in LEMMAS if any(lemma in v.assumes for v in verdicts.values())]
    height = min(8.4, 0.9 + 0.16 * len(rows))
    size = min(8.0, 56 * (height - 0.7) / len(rows))
    with drawing(path, 6.2, height) as axes:
        for id, verdict in verdicts.items():
            y, shade = rows[id], _SHADES[verdict.verdict]
            axes.axhspan(y - 0.5, y + 0.5, color="0.95" if y % 2 else "white", linewidth=0)
            axes.text(0.1, y, id, va="center", fontsize=size, color=shade)
            used = [5.2 + 0.5 * k for k, lemma in enumerate(lemmas) if lemma in verdict.assumes]
            axes.plot(used, [y] * len(used), "o", color="0.25", markersize=3)
            for source in (rows[other] for other in verdict.assumes if other in rows):
                bend = min(0.8, 5 / abs(source - y)) * (1 if source > y else -1)
                arrow = {
                    "arrowstyle": "->",
                    "connectionstyle": f"arc3,rad={bend}",
                    "linewidth": 0.7,
                }
                axes.annotate("", (0, y), (0, source), arrowprops=arrow)
        for k, lemma in enumerate(lemmas):
            axes.text(5.2 + 0.5 * k, 0.8, lemma, rotation=45, rotation_mode="anchor", fontsize=8)
        axes.set(xlim=(-1.2, 9.6), ylim=(0.5 - len(rows), 0.5))
        axes.axis("off")
