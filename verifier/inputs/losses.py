"""Named losses. Each is a formula, so a typed loss takes the same road as a named one."""

import difflib
import re

from verifier.kernel import Expr, InputError, excerpt, expect, parse

from .formulas import as_tree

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


def loss_tree(loss: object) -> Expr:
    text = loss.strip() if isinstance(loss, str) else ""
    name = re.sub(r"[ _]", "-", text.lower())
    if text == "phi":
        return parse("phi(z)")
    if name in LOSSES:
        return parse(LOSSES[name])
    if re.fullmatch(r"(zero|0)[-/]?(one|1)(-loss)?|misclassification|ramp|sigmoid", name):
        raise InputError(
            f"the {excerpt(text)} loss is not convex, so it cannot be minimized here. "
            "Every answer gives the 0-1 error of the minimizers of a convex loss"
        )
    if re.fullmatch(r"[a-z][a-z0-9-]*", name) and "z" not in name.split("-"):
        nearest = "".join(
            f" Did you mean {n!r}?" for n in difflib.get_close_matches(name, LOSSES, 1)
        )
        raise InputError(
            f"there is no loss named {excerpt(text)}.{nearest} "
            f"Give one of {', '.join(LOSSES)}, or a formula in z"
        )
    tree = as_tree(loss)
    expect("z" in tree.names(), "the loss {} does not mention the margin z", tree.text)
    return tree


def loss_name(formula: str) -> str:
    return next((name for name, named in LOSSES.items() if named == formula), formula)
