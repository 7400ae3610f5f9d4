"""Named losses. Each is a formula, so a typed loss takes the same road as a named one."""

import difflib
import re
from collections.abc import Callable
from contextlib import suppress
from typing import TypeAlias

from flint import fmpq

from verifier.kernel import (
    Expr,
    InputError,
    Rejected,
    excerpt,
    expect,
    loss_function,
    parse,
    score_names,
)

from .formulas import Formula, Value, as_tree, formula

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


# These stand in claims on one weight, and in regret bounds.
NONCONVEX = {"ramp": "min(1, max(0, 1 - z))", "sigmoid": "1/(1 + exp(z))"}
# Of the scores, the true class's score, and the others.
MULTICLASS: dict[str, Callable[[list[str], str, list[str]], str]] = {
    "softmax": lambda scores, own, _: f"logsumexp({', '.join(scores)}) - {own}",
    "crammer-singer": lambda _, own, others: (
        f"max(0, {', '.join(f'1 + {x} - {own}' for x in others)})"
    ),
    "weston-watkins": lambda _, own, others: " + ".join(f"max(0, 1 + {x} - {own})" for x in others),
    "lee-lin-wahba": lambda _, own, others: " + ".join(f"max(0, 1 + {x})" for x in others),
}
ClassLoss: TypeAlias = Callable[[list[Formula], int], Value]


def is_multiclass(loss: object) -> bool:
    return callable(loss) or _name_of(loss) in MULTICLASS


def sums_to_zero(loss: object) -> bool:
    """The other named losses do not change when every score moves alike."""
    return _name_of(loss) == "lee-lin-wahba"


def class_losses(loss: str | ClassLoss, count: int) -> list[Expr]:
    """The loss of each class, in the scores f1, f2, ..."""
    scores = score_names(count)
    if callable(loss):
        return [as_tree(loss(list(map(formula, scores)), label)) for label in range(count)]
    named = MULTICLASS[_name_of(loss)]
    return [parse(named(scores, own, [x for x in scores if x != own])) for own in scores]


def is_shown_convex(loss: Expr) -> bool:
    """For some value of its parameters. This only chooses a rule, and no verdict rests on it."""
    for value in fmpq(1, 3), fmpq(3), fmpq(-1, 3):
        with suppress(InputError, Rejected):
            return bool(loss_function(loss, dict.fromkeys(loss.names() - {"z"}, value)))
    return any(node.op == "phi" for node in loss.walk())


def _name_of(loss: object) -> str:
    return re.sub(r"[ _]", "-", loss.strip().lower()) if isinstance(loss, str) else ""


def loss_tree(loss: object) -> Expr:
    text, name = loss.strip() if isinstance(loss, str) else "", _name_of(loss)
    expect(not is_multiclass(loss), "a loss for several classes cannot stand here")
    if text == "phi":
        return parse("phi(z)")
    if name in LOSSES or name in NONCONVEX:
        return parse((LOSSES | NONCONVEX)[name])
    if re.fullmatch(r"(zero|0)[-/]?(one|1)(-loss)?|misclassification", name):
        raise InputError(
            f"the {excerpt(text)} loss is not convex, so it cannot be minimized here. "
            "Every answer gives the 0-1 error of the minimizers of a convex loss"
        )
    if re.fullmatch(r"[a-z][a-z0-9-]*", name) and "z" not in name.split("-"):
        nearest = "".join(
            f" Did you mean {n!r}?"
            for n in difflib.get_close_matches(name, [*LOSSES, *NONCONVEX, *MULTICLASS], 1)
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
