"""Trees of cells, and the proofs at their leaves, as JSON."""

from functools import partial
from typing import assert_never

from flint import fmpq

from ..claims.monotone import Monotone
from ..claims.nonconvex import Infimum
from ..claims.points import PointProof, ProblemProof
from ..claims.ranges import (
    Branching,
    Cases,
    Derived,
    EmptyCellProof,
    Exponent,
    Holds,
    Leaf,
    Open,
    Outside,
    Root,
    Space,
    Step,
)
from ..claims.smooth_models import FirstOrder
from ..refusals import Rejected, excerpt, require
from ..syntax.trees import Expr
from .proofs import Written, read_guarantee_proof, read_proof, write_guarantee_proof, write_proof
from .strict import (
    Json,
    keyed,
    listed,
    named,
    optional,
    present,
    read_list,
    read_proposition,
    read_rational,
    read_tree,
    texts_of,
    typed,
)

_FORMULAS = ("positive", "factor", "function", "start", "end")


def _read_solution(value: object) -> ProblemProof[Expr]:
    match typed(value, dict).get("rule"):
        case "first-order":
            proof = keyed(value, "rule predictor multipliers")
            return FirstOrder(read_list(proof["predictor"]), read_list(proof["multipliers"]))
        case "infimum":
            proof = keyed(value, "rule value point", "rate")
            rate = optional(proof, "rate", read_tree)
            return Infimum(read_tree(proof["value"]), read_tree(proof["point"]), rate)
    return read_proof(value)


def _write_solution(proof: ProblemProof[Written]) -> Json:
    match proof:
        case FirstOrder(point, multipliers):
            both = {"predictor": texts_of(point), "multipliers": texts_of(multipliers)}
            return {"rule": "first-order", **both}
        case Infimum(value, near, rate):
            return present(
                rule="infimum", value=value.text, point=near.text, rate=rate and rate.text
            )
    return write_proof(proof)


def read_point_proof(value: object) -> PointProof[Expr]:
    proof = keyed(value, "", "solution guarantees solutions")
    return PointProof(
        optional(proof, "solution", _read_solution),
        named(proof.get("guarantees", {}), read_guarantee_proof),
        named(proof.get("solutions", {}), _read_solution),
    )


def write_point_proof(proof: PointProof[Written]) -> Json:
    return present(
        solution=proof.solution and _write_solution(proof.solution),
        guarantees={name: write_guarantee_proof(x) for name, x in proof.guarantees.items()},
        solutions={name: _write_solution(x) for name, x in proof.solutions.items()},
    )


def read_cases(value: object) -> Cases:
    tree = keyed(value, "splits then")
    return Cases(listed(tree["splits"], _read_step), _read_leaf(tree["then"]))


def write_cases(cases: Cases) -> Json:
    return {"splits": list(map(_write_step, cases.splits)), "then": _write_leaf(cases.leaf)}


def _read_step(value: object) -> Branching | Step:
    keys = typed(value, dict)
    if "root" in keys:
        return Root(read_tree(keyed(value, "root")["root"]))
    if "exp" in keys:
        return Exponent(read_tree(keyed(value, "exp")["exp"]))
    if "function" in keys:
        keyed(value, f"{' '.join(_FORMULAS)} unknown trees", "strict")
        positive, factor, function, start, end = (read_tree(keys[key]) for key in _FORMULAS)
        unknown, strict = (
            typed(keys["unknown"], str),
            optional(keys, "strict", partial(typed, kind=str)),
        )
        argument = Monotone(positive, factor, function, unknown, start, end, strict)
        return Derived(argument, listed(keys["trees"], read_cases))
    split = keyed(value, "if else")
    condition = read_proposition(split["if"]).comparisons
    require(len(condition) == 1, "a split has exactly one comparison")
    return Branching(condition[0], read_cases(split["else"]))


def _write_step(step: Branching | Step) -> Json:
    match step:
        case Root(radicand):
            return {"root": radicand.text}
        case Exponent(exponent):
            return {"exp": exponent.text}
        case Derived(argument, trees):
            formulas = {key: getattr(argument, key).text for key in _FORMULAS}
            names = present(unknown=argument.unknown, strict=argument.strict)
            return {**formulas, **names, "trees": list(map(write_cases, trees))}
        case Branching(condition, otherwise):
            return {"if": condition.text, "else": write_cases(otherwise)}
    assert_never(step)


def read_space(value: object) -> Space:
    space = keyed(value, "", "minimizers losses roots exponentials")
    points = named(space.get("minimizers", {}), partial(listed, read=partial(typed, kind=str)))
    return Space(
        {(f"{name}." if name else ""): x for name, x in points.items()},
        typed(space.get("losses", False), bool),
        typed(space.get("roots", 0), int),
        typed(space.get("exponentials", False), bool),
    )


def write_space(space: Space) -> Json:
    return present(
        minimizers={prefix[:-1]: list(names) for prefix, names in space.minimizers.items()},
        losses=space.losses or None,
        roots=space.roots or None,
        exponentials=space.exponentials or None,
    )


def _read_leaf(value: object) -> Leaf:
    match rule := typed(value, dict).get("rule"):
        case "outside" | "open":
            keyed(value, "rule")
            return Outside() if rule == "outside" else Open()
        case "absurd":
            return EmptyCellProof(read_list(keyed(value, "rule terms")["terms"]))
        case "claim":
            leaf = keyed(value, "rule proof", "trees")
            trees = listed(leaf.get("trees", []), read_cases)
            return Holds(read_point_proof(leaf["proof"]), None, trees)
        case "box":
            leaf = keyed(value, "rule proof box")
            return Holds(read_point_proof(leaf["proof"]), named(leaf["box"], _read_ends))
    raise Rejected(f"{excerpt(rule)} is no rule for a cell")


def _read_ends(value: object) -> tuple[fmpq, fmpq]:
    numbers = listed(value, read_rational)
    require(len(numbers) == 2, f"expected 2 numbers, found {len(numbers)}")
    return numbers[0], numbers[1]


def _write_leaf(leaf: Leaf) -> Json:
    match leaf:
        case Outside():
            return {"rule": "outside"}
        case Open():
            return {"rule": "open"}
        case EmptyCellProof(terms):
            return {"rule": "absurd", "terms": texts_of(terms)}
        case Holds(proof, box, trees):
            if box is None:
                further = present(trees=list(map(write_cases, trees)))
                return {"rule": "claim", "proof": write_point_proof(proof), **further}
            bounds = {name: texts_of(interval) for name, interval in box.items()}
            return {"rule": "box", "box": bounds, "proof": write_point_proof(proof)}
    assert_never(leaf)
