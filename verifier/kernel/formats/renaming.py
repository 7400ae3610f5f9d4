"""Formats 1 and 2 let a parameter have a name that the claim language now reserves.

The reader gives such a parameter a new name throughout the certificate, which changes no meaning.
"""

import json
import re

from ..arithmetic.signs import unused
from ..syntax.parser import NAME, TOKEN
from .strict import Json

_WORDS = ("rule", "status", "verdict", "every")  # keys whose values are no formulas


def with_another_name(certificate: Json, name: str) -> Json:
    """`risk` becomes `risk_`, or gets further underscores if that is taken."""
    new = unused(name, set(NAME.findall(json.dumps(certificate))))

    def renamed(value: object) -> object:
        if isinstance(value, str):
            return _in_formula(value, name, new)
        if isinstance(value, list):
            return list(map(renamed, value))
        if not isinstance(value, dict):
            return value
        return {
            new if key == name else key: x if key in _WORDS else renamed(x)
            for key, x in value.items()
        }

    return certificate | {key: renamed(certificate.get(key)) for key in ("statement", "proof")}


def _in_formula(text: str, old: str, new: str) -> str:
    """The operator `or`, the calls of risk and error, and results such as H.attained stay."""
    follows_an_operand = False

    def replacement(token: re.Match[str]) -> str:
        nonlocal follows_an_operand
        word = token[0]
        is_operator = word == "or" and follows_an_operand
        follows_an_operand = not is_operator and (word[-1].isalnum() or word[-1] in "_.)")
        if is_operator or text[token.end() :].lstrip().startswith("("):
            return word
        parts = word.split(".")
        if old == "attained" and parts[1:]:
            return ".".join([new if parts[0] == old else parts[0], *parts[1:]])
        return ".".join(new if part == old else part for part in parts)

    return TOKEN.sub(replacement, text) if old in text else text
