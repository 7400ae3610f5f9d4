"""Which of two class labels is the positive one."""

import unicodedata
from collections.abc import Iterable, Mapping

from flint import fmpq

from verifier.kernel import ZERO, excerpt, expect, plain

_CODES = {"1": 1, "true": 1, "0": -1, "-1": -1, "false": -1}
_SIGNS = {"+": "+1", "-": "-1"}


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


def is_binary_code(signs: Mapping[str, int]) -> bool:
    """Whether 1 or true is the positive label, and 0, -1 or false the negative one."""
    codes = {label_key(label): sign for label, sign in _CODES.items()}
    return all(codes.get(label_key(label)) == sign for label, sign in signs.items())


def label_key(label: str) -> tuple[bool, fmpq, str]:
    """Equal for two spellings of one label, such as +, +1 and 1.0, or Yes and yes."""
    number = plain(_SIGNS.get(label.strip(), label.strip()))
    word = unicodedata.normalize("NFKC", label.strip()).casefold()
    return (True, ZERO, word) if number is None else (False, number, "")
