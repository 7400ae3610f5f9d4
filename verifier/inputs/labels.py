"""Which of two class labels is the positive one."""

import unicodedata
from collections.abc import Iterable

from flint import fmpq

from verifier.kernel import ZERO, excerpt, expect, plain


def label_signs(labels: Iterable[str], positive: str | None = None) -> dict[str, int]:
    """+1 or -1 for each spelling. The greater number, or the later word, is positive.

    Where the positive label is named, there may be several others, which are all negative.
    """
    classes = {label: label_key(label) for label in sorted(set(labels))}
    keys = sorted(set(classes.values()))
    shown = ", ".join(map(excerpt, list(classes)[:6]))
    expect(
        len(keys) <= 2 or positive is not None,
        f"there are {len(keys)} different labels, not two: {shown}. "
        "Name another column in --label, or set one class against the rest with --positive",
    )
    if positive is not None:
        chosen = label_key(positive)
        expect(chosen in keys, f"the positive label {excerpt(positive)} is not among {shown}")
    elif len(keys) == 1:
        chosen = label_key("1")
        lone = f"the only label is {shown}: write it as +1 or -1, or name it as the positive one"
        expect(keys[0] in (chosen, label_key("-1")), lone)
    else:
        expect(keys[0][0] == keys[1][0], f"the labels {shown} mix a number and a word")
        chosen = keys[1]
    return {label: 1 if key == chosen else -1 for label, key in classes.items()}


def label_key(label: str) -> tuple[bool, fmpq, str]:
    """Equal for two spellings of one label, such as +1 and 1.0, or Yes and yes."""
    number = plain(label.strip())
    word = unicodedata.normalize("NFKC", label.strip()).casefold()
    return (True, ZERO, word) if number is None else (False, number, "")
