"""Which of two class labels is the positive one."""

import unicodedata
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from flint import fmpq

from verifier.kernel import LIMITS, ZERO, InputError, excerpt, expect, plain

_CODES = {"1": 1, "true": 1, "0": -1, "-1": -1, "false": -1}
_SIGNS = {"+": "+1", "-": "-1"}


class Classes(NamedTuple):
    """Of a table with more than two labels. `refusal` says why no binary problem can have it."""

    labels: list[str]
    of_atoms: list[int]
    refusal: str


class SeveralClasses(InputError):
    """`numbers` has the class of each spelling, in the order of the labels."""

    def __init__(self, message: str, numbers: dict[str, int]):
        super().__init__(message)
        self.numbers = numbers

    def classes(self, labels: Iterable[str], place: str = "") -> Classes:
        names = {k: label for label, k in reversed(self.numbers.items())}
        of_atoms = list(map(self.numbers.__getitem__, labels))
        return Classes([names[k] for k in sorted(names)], of_atoms, f"{place}{self}")


def label_signs(labels: Iterable[str], positive: str | None = None) -> dict[str, int]:
    """+1 or -1 for each spelling. The greater number, or the later word, is positive.

    Where the positive label is named, there may be several others, which are all negative.
    """
    classes = {label: label_key(label) for label in sorted(set(labels))}
    keys = sorted(set(classes.values()))
    shown = ", ".join(map(excerpt, list(classes)[:6]))
    if len(keys) > 2 and positive is None:
        message = (
            f"there are {len(keys)} different labels, not two: {shown}. "
            "Name another column in --label, or set one class against the rest with --positive"
        )
        are_alike = keys[0][0] == keys[-1][0] and all(number.q == 1 for _, number, _ in keys)
        expect(are_alike and len(keys) <= LIMITS["classes"], message)
        numbers = {label: keys.index(key) for label, key in classes.items()}
        raise SeveralClasses(f"{message}, or take a loss for several classes", numbers)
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
