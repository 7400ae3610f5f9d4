"""The potentials of LogitBoost and AdaBoost, at one point."""

from verifier import AtomsFigure, Claim, Statement

from .construction import ATOMS, HALF_WRONG, INSTANCE, PLACE, comparison, noisy


def instance(loss):
    problem = noisy(loss).at(**INSTANCE)
    minimizer = [float(x) for x in problem.solve(route="direct").minimizer.w]
    caption = f"The atoms and the {loss} minimizer, whose arrow points to the positive side."
    return Claim(
        loss,
        f"The {loss} loss under noise",
        Statement(HALF_WRONG, problem=problem),
        place=PLACE,
        says=f"At `g == 1/24` and `eta == 1/10`, the {loss} minimizer errs on half the mass.",
        comparisons=[comparison(loss)],
        figures=[AtomsFigure(caption, ATOMS.at(g=INSTANCE["g"]), {"minimizer": minimizer})],
    )


instances = [instance("logistic"), instance("exponential")]
