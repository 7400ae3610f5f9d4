"""The one printer of statements, for the terminal and for reports.

It goes through the fields of the kernel's own objects, so none can be checked and left unshown.
"""

import hashlib
import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain, islice
from math import ceil, floor
from typing import assert_never

from flint import fmpq

from verifier.kernel import (
    PENALTIES,
    SEMIDEFINITE,
    WIDE,
    All,
    Argument,
    Bound,
    BoundCertificate,
    Certificate,
    ClaimCertificate,
    Comparison,
    Constraints,
    Escape,
    Expr,
    Findings,
    FormalProblem,
    FormalStatement,
    GuaranteeCertificate,
    Model,
    MulticlassProblem,
    NearbyCertificate,
    Number,
    Piece,
    Posed,
    Premise,
    Proof,
    Question,
    RangeProof,
    Refutation,
    RegretProof,
    Samples,
    SolutionCertificate,
    Table,
    WithDual,
    evaluate,
    lacks_a_loss,
    operator,
    parse,
    parse_proposition,
    softplus_argument,
    write_atoms,
    write_problem,
)

from .classes import excess_risks_in_words, regret_in_words
from .matrices import slacks_of, with_linear_formulas, with_quadratic_formulas
from .moves import moves_in_words
from .numbers import decimal, enclosure_text, fraction_ends
from .sentences import Fragment, Sentence, all_fields, clause, listed
from .text import counted

_LISTED_CELLS = 48
_LISTED_ENTRIES = 50
_CALIBRATED = ", where calibrated means that it has a derivative at 0, which is negative"
_LISTED_CHARACTERS = 2000
_ON_THE_EDGE = {
    "entr": "entr(0) = 0",
    "rel_entr": "rel_entr(0, 0) = 0",
    "quad_over_lin": "quad_over_lin(0, 0) = 0",
}
_LACKS_A_LOSS = (
    "The claim follows from its premises. This certificate lacks a loss that meets them, so they "
    "may contradict each other. Prove the claim again for a certificate that has one."
)


def as_text(sentence: Sentence) -> str:
    parts = (
        x if isinstance(x, str) else atoms_text(x) if isinstance(x, Table) else x.text
        for x in sentence
    )
    return " ".join("".join(parts).split())


def digest(table: Table) -> str:
    """Equal for the same atoms in the same order, however spelt, unless the table is packed."""
    if packed := table.packed():
        return hashlib.sha256(json.dumps(packed).encode()).hexdigest()[:32]
    spelling = {
        c: "".join(c.text.split()) if c.names() else str(evaluate(c, {})) for c in table.cells
    }
    points = (
        (map(spelling.__getitem__, point) for point in table.points)
        if table.dimension <= WIDE
        else (
            [str(table.dimension), *(f"{j}:{spelling[x]}" for j, x in atom.items())]
            for atom in table.nonzeros()
        )
    )
    hashed = hashlib.sha256()
    for point, label, mass in zip(points, table.labels, table.masses, strict=True):
        hashed.update(f"{';'.join(point)};{label};{spelling[mass]}\n".encode())
    return hashed.hexdigest()[:32]


def is_listed(table: Table) -> bool:
    return table.size * (table.dimension + 2) <= _LISTED_CELLS


def atoms_text(table: Table) -> str:
    size = f"{counted(table.size, 'atom')} in dimension {table.dimension}"
    if not is_listed(table):
        return f"{size} (digest {digest(table)})"
    return f"{size}, (x, label, mass) = " + ", ".join(
        f"({', '.join(a)})" for a in write_atoms(table)
    )


def model_in_words(model: Model) -> Sentence:
    sense = "Maximize" if model.maximizes else "Minimize"
    fixed: Sentence = [", at the fixed ", assigned(model.settings)] if model.settings else []
    if _length(model) > _LISTED_CHARACTERS:
        text = json.dumps(write_problem(replace(model, settings={})))
        variables = counted(len(model.variables), "variable")
        count = len(model.constraints) + sum(len(part.runs) for part in model.matrices)
        sizes = f"{variables} and {counted(count, 'constraint')}"
        hashed = hashlib.sha256(text.encode()).hexdigest()[:32]
        return [f"{sense} the program of {sizes} (digest {hashed})", *fixed, "."]
    model = with_linear_formulas(with_quadratic_formulas(model))
    constraints = model.constraints
    return all_fields(
        model,
        maximizes=[f"{sense} "],
        objective=[model.objective],
        affines=[],  # these two are among the formulas now
        forms=[],
        auxiliary=[],  # they are variables like any other
        is_conic=[],  # with or without these two, it means the same
        is_nonconvex=[],
        variables=[
            " over ",
            *listed(model.variables),
            *_domain_in_words(model),
        ],
        constraints=[
            ", subject to ",
            All(tuple(constraints), ", ".join(c.text for c in constraints)),
        ]
        if constraints
        else [],
        matrices=[x for part in model.matrices for x in _in_a_cone(part, model.variables)],
        definitions=[", with ", all_equal(model.definitions)] if model.definitions else [],
        settings=[*fixed, "."],
    )


def _length(model: Model) -> int:
    """About how many characters its formulas take."""
    rows: Iterable[Mapping[int, Number]] = chain(
        model.affines.values(),
        (row for form in model.forms.values() for row in (*form.matrix, *form.arguments)),
        (part.rows.entries(i) for part in model.matrices for i in range(part.rows.height)),
    )
    entries = sum(8 + sum(6 + len(str(x)) for x in row.values()) for row in islice(rows, 1000))
    return entries + sum(len(formula.text) for formula in model.formulas)


def _in_a_cone(part: Constraints, variables: Sequence[str]) -> Iterator[Fragment]:
    details = "".join(f" with the {name} {x}" for name, x in vars(part.cone).items())
    if part.cone == SEMIDEFINITE:
        details = ", as the upper triangle of a matrix, column by column"
    for slacks in slacks_of(part, variables):
        yield from (", with (", *listed(slacks), f") in the {part.cone.name} cone{details}")


def _domain_in_words(model: Model) -> Sentence:
    """Where its variables range, and what its functions are on the edge of their domains."""
    varying = {*model.variables, *model.definitions}
    calls = (
        x
        for formula in model.formulas
        for x in formula.walk()
        if operator(x.op).nonnegative_arguments
    )
    used = {x.op for x in calls if not softplus_argument(x) and not varying.isdisjoint(x.names())}
    conditions = ["each divisor is positive"] if "inverse" in used else []
    if used - {"inverse"}:
        conditions.append("each function has a value")
    words: list[Fragment] = [f" where {' and '.join(conditions)}"] if conditions else []
    if edges := [text for op, text in _ON_THE_EDGE.items() if op in used]:
        words += [" (taking ", parse_proposition(", ".join(edges)), ")"]
    return words


def _penalties(problem: FormalProblem | MulticlassProblem) -> Iterator[Fragment]:
    for name, coefficient in problem.penalties.items():
        yield from (f", plus the {name} penalty ", PENALTIES[name], " for each entry ", parse("z"))
        yield from (" of ", parse("w"), ", with ", parse("c"), " = ", coefficient)


def _ending(problem: FormalProblem | MulticlassProblem) -> Sentence:
    return [", at the fixed ", assigned(problem.settings), "."] if problem.settings else ["."]


def _multiclass_in_words(problem: MulticlassProblem) -> Sentence:
    classes = ", ".join(str(k + 1) for k in problem.classes)
    if len(problem.classes) > _LISTED_CELLS:
        classes = f"digest {hashlib.sha256(classes.encode()).hexdigest()[:32]}"
    return all_fields(
        problem,
        losses=[
            "Minimize the mean loss, which for the classes in turn is ",
            *listed(problem.losses),
        ],
        table=[", at the linear scores ", *listed(problem.private_names), " of ", problem.table],
        classes=[f", whose classes are ({classes})"],
        has_bias=[", with a bias for each class" if problem.has_bias else ", with no bias"],
        sums_to_zero=[", with scores that sum to 0 at every point"] if problem.sums_to_zero else [],
        penalties=list(_penalties(problem)),
        settings=_ending(problem),
    )


def problem_in_words(problem: Posed) -> Sentence:
    if isinstance(problem, Model):
        return model_in_words(problem)
    if isinstance(problem, MulticlassProblem):
        return _multiclass_in_words(problem)
    return all_fields(
        problem,
        loss=["Minimize the mean of ", problem.loss, " at the margins ", parse("z")],
        table=[" of ", problem.table],
        negative_loss=[", but of ", problem.negative_loss, " where the label is -1"]
        if problem.negative_loss
        else [],
        flips=[", with each atom's label flipped at its own rate (", *_rates(problem.flips), ")"]
        if problem.flips
        else [],
        bias=[", with a bias" if problem.bias else ", with no bias"],
        noise=[", with labels flipped at the rate ", problem.noise] if problem.noise else [],
        penalties=list(_penalties(problem)),
        constraints=[", subject to ", problem.constraints] if problem.constraints.parts else [],
        ball=[", with the Euclidean norm of ", parse("w"), " at most ", problem.ball]
        if problem.ball
        else [],
        test=[", and count errors on ", problem.test] if problem.test else [],
        settings=_ending(problem),
    )


def _rates(flips: Sequence[Expr]) -> Sentence:
    if len(flips) <= _LISTED_CELLS:
        return listed(flips)
    return [f"digest {hashlib.sha256(';'.join(x.text for x in flips).encode()).hexdigest()[:32]}"]


def question_in_words(question: Question) -> Sentence:
    def unless_itself(name: str, value: Expr) -> Sentence:
        return [] if value.text == name else [", at ", all_equal({name: value})]

    return all_fields(
        question,
        loss=["the error guarantee of ", question.loss],
        nu=unless_itself("nu", question.nu),
        B=unless_itself("B", question.B),
        bias=[] if question.bias else [", with no bias"],
    )


def statement_in_words(statement: FormalStatement) -> list[Sentence]:
    guarantees = statement.guarantees.items()
    covered: list[Sentence] = (
        [["one of the following regions applies."]] if statement.regions else []
    )
    return all_fields(
        statement,
        every=[
            [
                "Let ",
                parse("phi"),
                f" be any {statement.every}{_CALIBRATED * ('calibrated' in statement.every)}.",
            ]
        ]
        if statement.every
        else [],
        problem=[problem_in_words(statement.problem)] if statement.problem else [],
        problems=[
            ["Problem ", parse(name), ": ", *problem_in_words(p)]
            for name, p in statement.problems.items()
        ],
        guarantees=[
            ["Let ", parse(name), " be ", *question_in_words(q), "."] for name, q in guarantees
        ],
        regret=regret_in_words(statement.regret) if statement.regret else [],
        premises=[_premise(premise, statement.parameters) for premise in statement.premises],
        given=[_quantifier(statement)]
        if statement.parameters or statement.given.parts or statement.regret
        else [],
        claim=[[*_every_minimizer(statement), statement.claim]] if statement.claim.parts else [],
        regions=[*covered, *map(_region, statement.regions)],
    )


def certificate_in_words(certificate: Certificate) -> list[str]:
    match certificate:
        case SolutionCertificate(problem, stated, _, proof):
            return [
                as_text(problem_in_words(problem)),
                *_solution(problem, stated, has_dual_point(proof)),
            ]
        case NearbyCertificate(solution, moves, perturbation):
            assert isinstance(solution.problem, Model)
            posed, *findings = certificate_in_words(solution)
            return [posed, moves_in_words(moves, perturbation, solution.problem), *findings]
        case BoundCertificate(problem, bound):
            return [as_text(problem_in_words(problem)), bound_in_words(bound)]
        case GuaranteeCertificate(question, enclosure):
            return [
                as_text(["It encloses ", *question_in_words(question), f": {_number(enclosure)}."])
            ]
        case ClaimCertificate(statement, argument):
            verdict = _LACKS_A_LOSS if lacks_a_loss(certificate) else _verdict(argument)
            is_convex = isinstance(argument, RegretProof) and argument.convexity
            further = [as_text(excess_risks_in_words(statement))] if is_convex else []
            return [*map(as_text, statement_in_words(statement)), verdict, *further]
    assert_never(certificate)


def bound_in_words(bound: Bound) -> str:
    side, rounding = ("most", ceil) if bound.relation == "<=" else ("least", floor)
    value = decimal(fraction_ends(bound.value)[0], 20, rounding)
    return f"The optimum is at {side} {value}. No bound on its other side is certified."


def has_dual_point(proof: Proof[Number] | None) -> bool:
    """Whether the proof's gap is a duality gap. The rule `curvature` checks no dual point."""
    return isinstance(proof.rest if isinstance(proof, Escape) else proof, WithDual)


def all_equal(values: Mapping[str, Expr]) -> All:
    parts = tuple(Comparison(parse(name), "==", value) for name, value in values.items())
    return All(parts, ", ".join(f"{name} = {value.text}" for name, value in values.items()))


def assigned(point: Mapping[str, fmpq]) -> All:
    return all_equal({name: parse(str(x)) for name, x in point.items()})


def _quantifier(statement: FormalStatement) -> Sentence:
    if statement.regret:
        own = [", and all ", *listed(statement.parameters)] if statement.parameters else []
        every = "For all probabilities, scores and predictions"
        return [every, *own, *clause(" with ", statement.given), ", wherever it has a value:"]
    if not statement.parameters:
        return ["At these values, which meet ", statement.given, ":"]
    return ["For all ", *listed(statement.parameters), *clause(" with ", statement.given), ":"]


def _every_minimizer(statement: FormalStatement) -> Sentence:
    entries = (
        prefix + name for prefix, posed in statement.posed.items() for name in posed.coordinates
    )
    return [] if statement.claim.names().isdisjoint(entries) else ["At every optimal point, "]


def _premise(premise: Premise, parameters: Sequence[str]) -> Sentence:
    """Its names are bound by "for all", unless they are parameters of the claim."""
    given, claim = premise
    names = given.names() | claim.names()
    own, shared = listed(sorted(names - set(parameters))), listed(sorted(names & set(parameters)))
    return [
        "Suppose that ",
        claim,
        *([" for all ", *own] if own else []),
        *clause(" with " if own else " if ", given),
        *([", at the same ", *shared, " as in the claim"] if shared else []),
        ".",
    ]


def _region(region: Piece) -> Sentence:
    where, status, claim, minimizer, unique = region
    entries = listed(minimizer or ())
    which = {True: "the only minimizer", False: "one of many minimizers", None: "a minimizer"}[
        unique
    ]
    return [
        *(clause("Where ", where) or ["Everywhere"]),
        f": {status}",
        *([f", with {which} (", *entries, ")"] if entries else []),
        *clause(", and ", claim),
        ".",
    ]


def _number(x: Number | None) -> str:
    return "none" if x is None else enclosure_text(*fraction_ends(x))


def _solution(problem: Posed, stated: Findings, is_dual: bool) -> Iterator[str]:
    is_most, side = problem.maximizes, "above" if problem.maximizes else "below"
    best, limit, point = (
        ("maximum", "supremum", "maximizer") if is_most else ("minimum", "infimum", "minimizer")
    )
    optimum, gap = (
        _number(stated.optimum),
        f", with a duality gap of {_number(stated.gap)}" if is_dual else "",
    )
    yield {
        "infeasible": "No point meets the constraints.",
        "unbounded": f"The {problem.objective_name} is unbounded {side}.",
        "not-attained": f"No {point} exists, and the {limit} is {optimum}.",
        "finite": f"The {limit} is {optimum}{gap}. Whether it is attained is left open.",
        "attained": f"The {best} is {optimum}{gap}.",
    }[stated.status]
    if stated.minimizer is not None:
        which = {True: f"The only {point}", False: f"One of many {point}s", "unknown": f"A {point}"}
        entries = list(map(_number, stated.minimizer[:_LISTED_ENTRIES]))
        if more := len(stated.minimizer) - len(entries):
            entries.append(f"and {more:,} more")
        yield f"{which[stated.unique or False]} is ({', '.join(entries)})."
    elif stated.unique is False:
        yield f"There are many {point}s."
    if stated.best_error is not None:
        least, most = map(_number, (stated.best_error, stated.worst_error))
        yield f"Over all minimizers, the best 0-1 error is {least} and the worst is {most}."


def _place(point: Mapping[str, fmpq], phi: Expr | None) -> str:
    return ", ".join(filter(None, [assigned(point).text, f"phi(z) = {phi.text}" if phi else ""]))


def _verdict(argument: Argument) -> str:
    match argument:
        case RangeProof(_, example, _, loss):
            if loss and (where := _place(example or {}, loss.phi)):
                return f"The claim is proved. Its premises and hypotheses are met by {where}."
            return "The claim is proved."
        case RegretProof():
            return "The claim is proved."
        case Refutation(point, _, phi):
            where = _place(point, phi)
            return f"The claim is FALSE at {where}." if where else "The claim is FALSE."
        case Samples(points):
            return f"The claim holds at {counted(len(points), 'listed point')}. That is no proof."
    assert_never(argument)
