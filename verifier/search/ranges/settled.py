"""Describing the part of a range on which an unfinished proof already holds."""

from flint import fmpq

from verifier.inputs.trees import all_of, tree_of, within_ends
from verifier.kernel import All, parse

from ..cells.cover import Cover
from .boxes import bounded, bounding_box
from .merging import readable
from .subdividing import Subdivision

_MOST_PARTS = 20


def settled_parts(cover: Cover) -> list[All]:
    """Each part is to be read within the hypotheses."""
    if not isinstance(cover, Subdivision):
        cells = cover.inside[:_MOST_PARTS]
        return [all_of(*map(readable, cell.facts.values())) for cell in cells]
    boxes = list(filter(None, (bounded(bounding_box(cell)) for cell in cover.inside)))
    for name in cover.root.cell.names * 2:
        boxes = _joined(boxes, name)
    return [
        all_of(
            *(
                within_ends(tree_of(low), "<=", parse(n), tree_of(high))
                for n, (low, high) in box.items()
            )
        )
        for box in boxes[:_MOST_PARTS]
    ]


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
