"""Describing the part of a range on which an unfinished proof already holds."""

from flint import fmpq

from verifier.symbolic.boxes import bounding_box, box_text
from verifier.symbolic.cover import Cover
from verifier.symbolic.merging import readable

from .subdividing import Subdivision

_MOST_PARTS = 20


def settled_parts(cover: Cover) -> tuple[str, ...]:
    """Each part is a list of comparisons, to be read within the hypotheses."""
    if not isinstance(cover, Subdivision):
        return tuple(
            ", ".join(map(readable, cell.facts.values())) for cell in cover.inside[:_MOST_PARTS]
        )
    boxes = [bounding_box(cell) for cell in cover.inside]
    for name in cover.root.cell.names * 2:
        boxes = _joined(boxes, name)
    return tuple(map(box_text, boxes[:_MOST_PARTS]))


def _joined(
    boxes: list[dict[str, tuple[fmpq, fmpq]]], name: str
) -> list[dict[str, tuple[fmpq, fmpq]]]:
    """Neighbours along one axis become one box, where their other sides agree."""

    def others(box: dict[str, tuple[fmpq, fmpq]]) -> list[tuple[fmpq, fmpq]]:
        return [ends for key, ends in box.items() if key != name]

    joined: list[dict[str, tuple[fmpq, fmpq]]] = []
    for box in sorted(boxes, key=lambda box: (others(box), box[name])):
        if joined and others(joined[-1]) == others(box) and joined[-1][name][1] == box[name][0]:
            joined[-1] = {**box, name: (joined[-1][name][0], box[name][1])}
        else:
            joined.append(box)
    return joined
