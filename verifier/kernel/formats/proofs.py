"""Proofs as JSON, which is the same in every version. They are read with formulas as numbers."""

from functools import partial
from typing import TypeAlias, assert_never

from verifier.kernel.arithmetic.numbers import Number
from verifier.kernel.classification.dual import Bisection, DualProof
from verifier.kernel.classification.guarantee import GuaranteeProof
from verifier.kernel.classification.witness import Jensen, WitnessProof
from verifier.kernel.programs.proofs import (
    Branches,
    Curvature,
    Ellipsoid,
    Escape,
    OptimalSetProof,
    Proof,
    Ridge,
    Split,
    Stationary,
    Unbounded,
)
from verifier.kernel.refusals import Rejected, excerpt, require
from verifier.kernel.syntax.trees import Expr

from ..programs.proofs import Curve, Duality, Feasible, Gap, Infeasible, Minorant, Newton, converted
from ..syntax.evaluation import exact_value
from .strict import (
    Json,
    keyed,
    listed,
    optional,
    pairs_of,
    present,
    read_formula,
    read_list,
    read_rational,
    sparse,
    text_of,
    texts_of,
    typed,
)
from .tables import read_atoms, write_atoms

Written: TypeAlias = Expr | Number


def read_proof(value: object) -> Proof[Expr]:
    match rule := typed(value, dict).get("rule"):
        case "unbounded":
            ray = keyed(value, "rule start direction")
            return Unbounded(read_list(ray["start"]), read_list(ray["direction"]))
        case "escape":
            ray = keyed(value, "rule direction", "rest")
            return Escape(read_list(ray["direction"]), optional(ray, "rest", _read_attained))
        case "newton":
            box, rationals = (
                keyed(value, "rule predictor radii precision"),
                partial(listed, read=read_rational),
            )
            return Newton(
                rationals(box["predictor"]), rationals(box["radii"]), typed(box["precision"], int)
            )
        case "ellipsoid":
            parts = keyed(value, "rule predictor radii")
            return Ellipsoid(
                listed(parts["predictor"], read_rational), listed(parts["radii"], read_rational)
            )
        case "ridge":
            parts = keyed(value, "rule predictor radius")
            return Ridge(listed(parts["predictor"], read_rational), read_rational(parts["radius"]))
        case "feasible":
            return Feasible(read_list(keyed(value, "rule predictor")["predictor"]))
        case "infeasible":
            return Infeasible(read_list(keyed(value, "rule multipliers")["multipliers"]))
        case "duality":
            both = keyed(value, "rule predictor multipliers", "exposing")
            exposing = listed(both.get("exposing", []), read_list)
            return Duality(read_list(both["predictor"]), read_list(both["multipliers"]), exposing)
        case "curve":
            curve = keyed(value, "rule start direction aid")
            return Curve(*(read_list(curve[key]) for key in ("start", "direction", "aid")))
        case "minorant":
            return _read_minorant(keyed(value, "rule centre floor rest"))
        case "stationary" | "curvature" | "gap":
            return _read_attained(value)
    raise Rejected(f"{excerpt(rule)} is no rule for a minimizer")


def write_proof(proof: Proof[Written]) -> Json:
    match proof:
        case Unbounded(start, direction):
            return {"rule": "unbounded", "start": texts_of(start), "direction": texts_of(direction)}
        case Escape(direction, rest):
            ray: Json = {"rule": "escape", "direction": texts_of(direction)}
            return ray | present(rest=rest and write_proof(rest))
        case Stationary(point, negative_subgradients, multipliers, optimal_set):
            return {
                "rule": "stationary",
                "predictor": texts_of(point),
                "pulls": pairs_of(negative_subgradients),
                "multipliers": texts_of(multipliers),
                **({"minimizers": _write_optimal_set(optimal_set)} if optimal_set else {}),
            }
        case Minorant(centre, floor, rest):
            lower: Json = {"centre": texts_of(centre), "floor": pairs_of(floor)}
            return {"rule": "minorant", **lower, "rest": write_proof(rest)}
        case Duality(point, duals, exposing):
            both: Json = {"predictor": texts_of(point), "multipliers": texts_of(duals)}
            return {"rule": "duality", **both, **present(exposing=list(map(texts_of, exposing)))}
        case Curve():
            return {"rule": "curve", **{key: texts_of(x) for key, x in vars(proof).items()}}
        case Newton():
            box: Json = {"predictor": texts_of(proof.point), "radii": texts_of(proof.radii)}
            return {"rule": "newton", **box, "precision": proof.precision}
        case Ellipsoid(point, radii):
            return {"rule": "ellipsoid", "predictor": texts_of(point), "radii": texts_of(radii)}
        case Ridge(point, radius):
            return {"rule": "ridge", "predictor": texts_of(point), "radius": str(radius)}
        case Feasible(point):
            return {"rule": "feasible", "predictor": texts_of(point)}
        case Infeasible(multipliers):
            return {"rule": "infeasible", "multipliers": texts_of(multipliers)}
        case Gap():
            return present(
                rule="gap",
                predictor=texts_of(proof.point),
                pulls=pairs_of(proof.negative_subgradients),
                multipliers=texts_of(proof.multipliers),
                precision=proof.precision,
                step=str(proof.step),
                reach=str(proof.reach),
                radius=str(proof.radius),
                confined=list(proof.confined),
                probes=texts_of(proof.probes),
                cuts=texts_of(proof.cuts),
                flat=list(map(texts_of, proof.flat)),
            )
        case Curvature():
            return present(
                rule="curvature",
                predictor=texts_of(proof.point),
                radius=str(proof.radius),
                precision=proof.precision,
                flat=list(map(texts_of, proof.flat)),
                curved=list(proof.curved),
                kinks=pairs_of(proof.kinks),
                multipliers=texts_of(proof.multipliers),
                zero=list(proof.zero),
            )
    assert_never(proof)


def _read_attained(value: object) -> Stationary[Expr] | Curvature | Gap:
    rationals, rows = partial(listed, read=read_rational), partial(listed, read=_read_row)
    match rule := typed(value, dict).get("rule"):
        case "stationary":
            proof = keyed(value, "rule predictor pulls multipliers", "minimizers")
            return Stationary(
                read_list(proof["predictor"]),
                _read_weights(proof["pulls"]),
                read_list(proof["multipliers"]),
                optional(proof, "minimizers", _read_optimal_set),
            )
        case "gap":
            lists = "pulls multipliers confined probes flat cuts"
            proof = keyed(value, "rule predictor precision step reach radius", lists)
            return Gap(
                rationals(proof["predictor"]),
                sparse(proof.get("pulls", []), read_rational),
                rationals(proof.get("multipliers", [])),
                typed(proof["precision"], int),
                read_rational(proof["step"]),
                read_rational(proof["reach"]),
                read_rational(proof["radius"]),
                rows(proof.get("confined", [])),
                rationals(proof.get("probes", [])),
                listed(proof.get("flat", []), rationals),
                rationals(proof.get("cuts", [])),
            )
        case "curvature":
            lists = "flat curved kinks multipliers zero"
            proof = keyed(value, "rule predictor radius precision", lists)
            return Curvature(
                rationals(proof["predictor"]),
                read_rational(proof["radius"]),
                typed(proof["precision"], int),
                listed(proof.get("flat", []), rationals),
                rows(proof.get("curved", [])),
                sparse(proof.get("kinks", []), read_rational),
                rationals(proof.get("multipliers", [])),
                rows(proof.get("zero", [])),
            )
    raise Rejected(f"{excerpt(rule)} is no rule for a minimizer")


def _read_minorant(proof: Json) -> Minorant:
    rest = converted(_read_attained(proof["rest"]), partial(exact_value, values={}))
    if not isinstance(rest, Stationary | Gap):
        raise Rejected("a minorant needs the rule stationary or gap")
    centre, floor = listed(proof["centre"], read_rational), sparse(proof["floor"], read_rational)
    return Minorant(centre, floor, rest)


def _read_row(value: object) -> int:
    return typed(value, int)


def _read_weights(value: object) -> dict[int, Expr]:
    return sparse(value, read_formula)


def _read_optimal_set(value: object) -> OptimalSetProof[Expr]:
    optimal_set = keyed(value, "", "others pinned best worst")
    best, worst = (_read_branches(optimal_set.get(end, {})) for end in ("best", "worst"))
    others = listed(optimal_set.get("others", []), read_list)
    return OptimalSetProof(others, optional(optimal_set, "pinned", _read_weights), best, worst)


def _write_optimal_set(optimal_set: OptimalSetProof[Written]) -> Json:
    pinned: Json = {} if optimal_set.pinned is None else {"pinned": pairs_of(optimal_set.pinned)}
    best, worst = map(_write_branches, (optimal_set.best, optimal_set.worst))
    return present(others=list(map(texts_of, optimal_set.others)), best=best, worst=worst) | pinned


def _read_branches(value: object) -> Branches[Expr]:
    tree, splits = keyed(value, "", "splits empty"), []
    for split in listed(tree.get("splits", []), partial(keyed, required="atom errs else")):
        side = typed(split["errs"], bool)
        splits.append(Split(_read_row(split["atom"]), side, _read_branches(split["else"])))
    return Branches(splits, optional(tree, "empty", _read_weights))


def _write_branches(tree: Branches[Written]) -> Json:
    splits = [
        {"atom": split.row, "errs": split.errs, "else": _write_branches(split.otherwise)}
        for split in tree.splits
    ]
    return present(splits=splits) | ({} if tree.empty is None else {"empty": pairs_of(tree.empty)})


def read_guarantee_proof(value: object) -> GuaranteeProof[Expr]:
    proof = keyed(value, "", "witness dual")
    witness = optional(proof, "witness", _read_witness)
    return GuaranteeProof(witness, optional(proof, "dual", _read_dual))


def write_guarantee_proof(proof: GuaranteeProof[Written]) -> Json:
    witness = proof.witness and _write_witness(proof.witness)
    return present(witness=witness, dual=proof.dual and _write_dual(proof.dual))


def _read_witness(value: object) -> WitnessProof[Expr]:
    witness = keyed(value, "atoms reference proof")
    table, reference = read_atoms(witness["atoms"]), read_list(witness["reference"])
    if typed(witness["proof"], dict).get("rule") != "jensen":
        return WitnessProof(table, reference, read_proof(witness["proof"]))
    jensen = keyed(witness["proof"], "rule", "direction")
    return WitnessProof(table, reference, Jensen(optional(jensen, "direction", read_list)))


def _write_witness(witness: WitnessProof[Written]) -> Json:
    if isinstance(witness.proof, Jensen):
        proof = present(rule="jensen", direction=texts_of(witness.proof.direction or ()))
    else:
        proof = write_proof(witness.proof)
    reference = texts_of(witness.reference)
    return {"atoms": write_atoms(witness.table), "reference": reference, "proof": proof}


def _read_dual(value: object) -> DualProof[Expr]:
    dual, bisection = keyed(value, "a kappa t mu", "reach precision"), None
    if "reach" in dual:
        bisection = Bisection(read_rational(dual["reach"]), typed(dual.get("precision"), int))
    a, kappa, t, mu = (read_formula(dual[key]) for key in ("a", "kappa", "t", "mu"))
    require(bisection is not None or "precision" not in dual, "a precision needs a reach")
    return DualProof(a, kappa, t, mu, bisection)


def _write_dual(dual: DualProof[Written]) -> Json:
    numbers = present(a=text_of(dual.a), kappa=text_of(dual.kappa), t=text_of(dual.t))
    numbers["mu"] = text_of(dual.mu)
    if dual.bisection:
        numbers |= {"reach": str(dual.bisection.cutoff), "precision": dual.bisection.precision}
    return numbers
