"""An accepted certificate's statement, in words."""

from collections.abc import Iterator

from verifier.kernel.fields import Json, number
from verifier.kernel.statement import Statement
from verifier.model.formulas import as_fraction
from verifier.model.quantity import Quantity

_LISTED_CELLS = 48


def in_words(certificate: Json) -> list[str]:
    statement = certificate["statement"]
    match certificate["kind"]:
        case "solution":
            return [*_problem(statement["problem"]), *_solution(statement)]
        case "guarantee":
            return [f"The {_question(statement)} is {_quantity(statement['guarantee'])}."]
    return list(_claim(statement))


def _quantity(stated: Json) -> Quantity:
    return Quantity(*(as_fraction(number(stated[end], {})) for end in ("lower", "upper")))


def _assigned(values: Json) -> str:
    return ", ".join(f"{name} = {value}" for name, value in values.items())


def _question(question: Json) -> str:
    bias = "" if question["bias"] else ", with no bias,"
    return (
        f"error guarantee of {question['loss']} at nu = {question['nu']}, B = {question['B']}{bias}"
    )


def _problem(problem: Json) -> Iterator[str]:
    atoms = problem["atoms"]
    options = [
        f"{key.replace('_', ' ')} {problem[key]}"
        for key in ("ridge", "noise", "subject_to")
        if key in problem
    ]
    options += ["with a bias" if problem["bias"] else "with no bias"]
    options += [f"at {_assigned(problem['set'])}"] if problem.get("set") else []
    size = f"{len(atoms)} atoms in dimension {len(atoms[0]) - 2}"
    yield f"Minimize the mean of {problem['loss']} over {size}; {'; '.join(options)}."
    if len(atoms) * len(atoms[0]) <= _LISTED_CELLS:
        yield (
            "The atoms (x, label, mass) are "
            + ", ".join(f"({', '.join(atom)})" for atom in atoms)
            + "."
        )


def _solution(statement: Json) -> Iterator[str]:
    if statement["status"] == "unbounded":
        yield "The risk is unbounded below."
    elif statement["status"] == "not-attained":
        yield f"No minimizer exists, and the infimum is {_quantity(statement['optimum'])}."
    else:
        optimum, gap = (_quantity(statement[key]) for key in ("optimum", "gap"))
        yield f"The minimum is {optimum}, with a duality gap of {gap}."
        entries = [x for x in (*statement["minimizer"]["w"], statement["minimizer"]["w0"]) if x]
        which = {True: "The only minimizer", False: "One of many minimizers"}.get(
            statement["unique"], "A minimizer"
        )
        yield f"{which} is ({', '.join(str(_quantity(x)) for x in entries)})."
        best, worst = (_quantity(statement[key]) for key in ("best_error", "worst_error"))
        yield f"Over all minimizers, the best 0-1 error is {best} and the worst is {worst}."


def _claim(statement: Json) -> Iterator[str]:
    if statement.get("every"):
        yield f"Let phi be any {statement['every']}."
    if "problem" in statement:
        yield from _problem(statement["problem"])
    for name, question in statement.get("guarantees", {}).items():
        yield f"Let {name} be the {_question(question)}."
    keys = ("given", "claim", "problem", "guarantees", "every", "regions")
    parameters = Statement({key: statement[key] for key in keys if key in statement}).parameters
    if parameters:
        yield f"The parameters are {', '.join(parameters)}."
    if statement["verdict"] == "refuted":
        for premise in statement.get("premises", []):
            own = [name for name in Statement(premise).parameters if name not in parameters]
            bound = f" for all {', '.join(own)}" * bool(own)
            yield f"Suppose{bound}: if {premise['given'] or 'true'}, then {premise['claim']}."
    given = f"Whenever {statement['given']}" if statement["given"].strip() else "Always"
    yield f"Claim. {given}: {statement['claim'] or 'the regions below cover that range'}."
    for region in statement.get("regions", []):
        minimizer = f", minimizer ({', '.join(region['minimizer'])})" if region["minimizer"] else ""
        unique = ", unique" * (region["unique"] is True)
        where = f" and where {region['where']}" * bool(region["where"])
        yield f"In that range{where}: {region['status']}{minimizer}{unique}. {region['claim']}"
    if statement["verdict"] == "refuted":
        point = statement["counterexample"] | (
            {"phi(z)": statement["phi"]} if "phi" in statement else {}
        )
        yield f"The claim is FALSE{' at ' * bool(point)}{_assigned(point)}."
    elif statement["verdict"] == "undecided":
        yield f"The claim holds at {len(statement['points'])} listed points. That is no proof."
    else:
        yield "The claim is proved."
