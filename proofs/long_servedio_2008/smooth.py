"""The potentials of LogitBoost and AdaBoost, at one point."""

from verifier import AtomsFigure, Claim, Statement

from .construction import ATOMS, HALF_WRONG, INSTANCE, noisy


def instance(loss):
    problem = noisy(loss).at(**INSTANCE)
    minimizer = [float(x) for x in problem.solve(route="direct").minimizer.w]
    caption = f"The atoms and the {loss} minimizer, whose arrow points to the positive side."
    return Claim(
        loss,
        f"The {loss} loss errs on half the mass at `g == 1/24`, `eta == 1/10`",
        Statement(HALF_WRONG, problem=problem),
        figures=[AtomsFigure(caption, ATOMS.at(g=INSTANCE["g"]), {"minimizer": minimizer})],
    )


instances = [instance("logistic"), instance("exponential")]
