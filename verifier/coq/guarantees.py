"""Replaying the witness and the dual of an error guarantee."""

from functools import partial

from verifier.kernel import (
    ONE,
    ZERO,
    DualProof,
    GuaranteeProof,
    Jensen,
    Number,
    Question,
    Setting,
    Stationary,
    WitnessProof,
    check_witness,
    evaluate,
    risk_program,
)

from .layouts import Cost, Layout, lowering_of_table
from .leaf import Leaf
from .losses import Loss
from .posing import in_the_margin, sample
from .script import SETTLED
from .solving import attained
from .statements import guarantee_of
from .terms import MARGIN, argument, number, vector


def guarantee_ends(
    question: Question, setting: Setting, proof: GuaranteeProof[Number], leaf: Leaf
) -> str:
    """A proof that any number which is the guarantee lies between two ends."""
    loss = leaf.loss(in_the_margin(question.loss))
    about = guarantee_of(question)
    lower = _witness(about, setting, proof.witness, loss, leaf) if proof.witness else None
    upper = _dual(about, question, setting, proof.dual, loss) if proof.dual else None
    lower, upper = (
        lower or f"(@guarantee_at_least_0 {about})",
        upper or f"(@guarantee_at_most_1 {about})",
    )
    return f"(fun guarantee Is => conj ({lower} guarantee Is) ({upper} guarantee Is))"


def _witness(
    about: str, setting: Setting, proof: WitnessProof[Number], loss: Loss, leaf: Leaf
) -> str:
    table, script = proof.table, leaf.script
    error = number(check_witness(setting, proof, leaf.values)[0])
    rows, masses = table.rows(setting.bias, leaf.values)
    atoms = [
        ([number(evaluate(x, leaf.values)) for x in table.points[i]], table.labels[i], number(mass))
        for i, mass in zip(table.live(leaf.values), masses, strict=True)
    ]
    space = f"{about.partition(' ')[0]} {table.dimension}"
    direction = proof.proof.direction if isinstance(proof.proof, Jensen) else None
    if direction:
        moves = [rate != 0 for rate in rows.times(direction)]
        atoms = [atom for _, atom in sorted(zip(moves, atoms, strict=True), key=lambda x: not x[0])]
    witness = script.define("witness", sample(atoms))
    if direction:
        facts = [loss.convex, loss.bounded_below, space, witness, vector(direction), error]
        errs = script.have("Errs", "jensen_with_a_pair", *facts, SETTLED)
    elif isinstance(proof.proof, Jensen):
        errs = script.have("Errs", "jensen", loss.convex, space, witness, error, SETTLED)
    elif leaf.exponentials and isinstance(proof.proof, Stationary):
        for margin in rows.times(proof.proof.point):
            at = {**leaf.values, MARGIN.token: margin}
            leaf.exponentials.relate([loss.formula], at)
        facts = [loss.convex, loss.slope, space, witness, vector(proof.proof.point)]
        least = script.have("Least", "balanced_slopes", *facts, SETTLED)
        errs = script.have("Errs", "one_by_point", least, witness, "false", error, SETTLED)
    else:
        assert setting.loss is not None
        problem, events = f"(least_risk {space} {loss.text} {witness})", range(len(atoms))
        costs = [Cost(loss, "under_risk", witness, events)]
        layout = Layout(problem, risk_program(setting.loss, rows, masses), costs, witness, events)
        errs = attained(
            layout, partial(lowering_of_table, layout, leaf=leaf), proof.proof, leaf
        ).one_errs(False)
    facts = [about, str(table.dimension), witness, vector(proof.reference), "_", errs]
    return script.have("Lower", "witness", *facts, SETTLED)


def _dual(
    about: str, question: Question, setting: Setting, proof: DualProof[Number], loss: Loss
) -> str | None:
    a, kappa, t, mu, K = proof.a, proof.kappa, proof.t, proof.mu, setting.K
    if not (bound := a + kappa * setting.nu) < ONE:
        return None
    near = loss.covers(mu, a, t, proof.bisection)
    far = loss.covers(mu, a, t * K, proof.bisection)
    nu = argument(question.nu)
    if setting.nu == ZERO:
        noisy = f"(or_introl ({SETTLED} : {nu} = 0))"
    else:
        noisy = f"(or_intror {loss.covers(mu, a + kappa, -t * K, proof.bisection)})"
    numbers = map(number, (a, kappa, t, mu, bound, a + kappa, t * K, -t * K))
    return loss.script.have(
        "Upper", "reduction", about, *numbers, loss.convex, near, far, noisy, SETTLED
    )
