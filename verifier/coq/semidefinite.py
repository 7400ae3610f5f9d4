"""The exact optimum of a small semidefinite program.

Each matrix of the certificate is a sum of squares. Those of the slacks show that its point is
feasible, and those of the multipliers are the vectors at which any other point is tested.
"""

from collections.abc import Iterator
from itertools import islice

from flint import fmpq

from verifier.kernel import (
    SEMIDEFINITE,
    ZERO,
    Duality,
    Model,
    Number,
    SolutionCertificate,
    Vector,
    ends,
    order_of,
    rational,
    squares_of,
    triangle,
)
from verifier.printing.matrices import with_linear_formulas

from .posing import definitions
from .script import Script
from .terms import NotCovered, listed, name, number, vector

_MOST_VARIABLES = 60
_AND = " & "
_UNFOLD = "cbv [problem variables objective constraints entry nth dot map]"

Squares = list[tuple[fmpq, Vector]]


def semidefinite_optimum(certificate: SolutionCertificate, script: Script) -> str:
    """The theorem's statement. Its proof goes into the script."""
    model, proof, stated = certificate.problem, certificate.proof, certificate.stated
    assert isinstance(model, Model)
    if not isinstance(proof, Duality) or proof.exposing or stated.minimizer is None:
        raise NotCovered("its semidefinite program has no exact optimum with multipliers")
    if len(model.variables) > _MOST_VARIABLES:
        raise NotCovered(f"its semidefinite program has more than {_MOST_VARIABLES} variables")
    posed = with_linear_formulas(model)
    varying = [*posed.variables, *posed.definitions]
    if model.settings or model.forms or not all(x.is_affine_in(varying) for x in posed.formulas):
        raise NotCovered("its semidefinite program has parameters, or formulas that are not affine")
    (problem,) = definitions(posed, "").values()
    width, sign = len(model.variables), -1 if model.maximizes else 1
    point = vector(proof.point[:width])
    primal, dual = _matrices(model, proof)

    script.add("intros problem", f"assert (Least : minimizer problem {point})")
    with script.subgoal() as steps:
        steps.add("split; [split; [reflexivity|]|]")
        with steps.subgoal() as feasible:
            feasible.add(_UNFOLD, "repeat apply conj; try lra")
            for order, squares in primal:
                feasible.add("intros u Length", *_entries_of("u", order))
                forms = (f"dot {listed(_names('u', order))} {vector(v)}" for _, v in squares)
                feasible.add(*(f"generalize (pow2_ge_0 ({x}))" for x in forms), _UNFOLD, "lra")
        steps.add("intros v [Length Feasible]", *_entries_of("v", width), f"{_UNFOLD} in Feasible")
        parts = [*["?"] * len(posed.constraints), *(f"Matrix{k}" for k in range(len(dual)))]
        steps.add("revert Feasible", f"intros {f'({_AND.join(parts)})' if parts[1:] else parts[0]}")
        for k, (_, squares) in enumerate(dual):
            steps.add(*(f"generalize (Matrix{k} {vector(v)} eq_refl)" for _, v in squares))
        steps.add(_UNFOLD, "lra")
    lower, upper = sorted(sign * rational(x) for x in ends(stated.optimum or ZERO))
    bounds = [f"{number(lower)} <= objective problem v <= {number(upper)}"]
    for j, entry in enumerate(stated.minimizer):
        bounds.append(f"{number(ends(entry)[0])} <= entry {j} v <= {number(ends(entry)[1])}")
    script.add(f"exists {point}", "split; [exact Least|]", _UNFOLD, "lra")
    conditions = " /\\\n".join(["minimizer problem v", *bounds])
    return f"let problem :=\n  {problem} in\nexists v, {conditions}"


def _matrices(
    model: Model, proof: Duality[Number]
) -> tuple[list[tuple[int, Squares]], list[tuple[int, Squares]]]:
    """The order and the squares of each slack matrix, and of each dual one, as they were posed."""
    program = model.lowered({})
    slacks = [x for _, part in program.constraints for x in part.slacks(proof.point)]
    rows, primal, dual = iter(program.posed_rows[len(model.constraints) :]), [], []
    for part in model.matrices:
        for _ in part.runs:
            own, order = list(islice(rows, part.size)), order_of(part.size)
            if part.cone == SEMIDEFINITE:
                primal.append((order, _squares([slacks[k] for k in own], 1)))
                dual.append((order, _squares([proof.multipliers[k] for k in own], 2)))
    return primal, dual


def _squares(cells: Vector, diagonal: int) -> Squares:
    order = order_of(len(cells))
    matrix: list[dict[int, fmpq]] = [{} for _ in range(order)]
    for (i, j), x in zip(triangle(order), cells, strict=True):
        matrix[i][j] = rational(x) * (diagonal if i == j else 1)
    return [(c, [form.get(j, ZERO) for j in range(order)]) for c, form in squares_of(matrix)]


def _names(stem: str, count: int) -> list[str]:
    return [name(f"{stem}.{k}") for k in range(count)]


def _entries_of(stem: str, count: int) -> Iterator[str]:
    for entry in _names(stem, count):
        yield f"destruct {stem} as [|{entry} {stem}]; [discriminate Length|]"
    yield f"destruct {stem}; [clear Length|discriminate Length]"
