"""Named losses. Each is a formula, so a typed loss takes the same road as a named one."""

import difflib
import re

from verifier.kernel.formula import parse
from verifier.kernel.refusals import InputError, excerpt

LOSSES = {
    "hinge": "max(0, 1 - z)",
    "squared-hinge": "max(0, 1 - z)^2",
    "squared": "(1 - z)^2",
    "logistic": "log(1 + exp(-z))",
    "exponential": "exp(-z)",
    "modified-huber": "huber(max(0, 1 - z), 2)",
    "smooth-hinge": "huber(max(0, 1 - z), 1)/2",
    "absolute": "abs(1 - z)",
    "perceptron": "max(0, -z)",
    "unhinged": "1 - z",
}


def loss_formula(loss: object) -> str:
    text = str(loss).strip()
    name = re.sub(r"[ _]", "-", text.lower())
    if name in LOSSES:
        return LOSSES[name]
    if re.fullmatch(r"[a-z][a-z0-9-]*", name) and "z" not in name.split("-"):
        nearest = difflib.get_close_matches(name, LOSSES, n=1, cutoff=0)[0]
        raise InputError(
            f"there is no loss named {excerpt(text)}. Did you mean {nearest!r}? "
            f"Give one of {', '.join(LOSSES)}, or a formula in z"
        )
    if "z" not in parse(text).names():
        raise InputError(f"the loss {excerpt(text)} does not mention the margin z")
    return text


def loss_name(formula: str) -> str:
    return next((name for name, named in LOSSES.items() if named == formula), formula)
