"""Zhang (2004): what each loss estimates."""

from verifier import Claim, Statement

from .setting import on_one_point


def minimizer(loss, claim):
    return Claim(
        f"minimizer-{loss}",
        f"The minimizer of the {loss.replace('-', ' ')} loss",
        Statement(claim, "0 < eta < 1", problem=on_one_point(loss)),
        place="Zhang [@zhang2004]",
        says=f"For `0 < eta < 1`, every minimizer has `{claim}`.",
    )


minimizers = [
    minimizer("hinge", "(eta > 1/2, w == 1) or (eta < 1/2, w == -1) or (eta == 1/2, -1 <= w <= 1)"),
    minimizer("modified-huber", "w == 2*eta - 1"),
    minimizer("logistic", "w == log(eta/(1 - eta))"),
    minimizer("exponential", "w == log(eta/(1 - eta))/2"),
]
