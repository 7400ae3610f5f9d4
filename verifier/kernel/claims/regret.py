"""A regret bound, as claims on two programs for each prediction.

At given probabilities, the least surrogate regret with which a prediction can be made is the
optimum over its region less the optimum over all scores. So a lower bound need only hold of that.
By the lemma `regret` it need only be shown where every probability is positive.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import pairwise

from ..arithmetic.signs import unused
from ..models.model import Model
from ..refusals import InputError, excerpt, expect
from ..syntax.calculus import NotSmooth, derivative, filled
from ..syntax.parser import parse, parse_proposition
from ..syntax.trees import All, AnyOf, Comparison, Expr
from .regret_setting import RegretSetting
from .statement import FormalStatement

EVERYWHERE, REGION = "A", "R"  # the names of the two programs
_BROKEN = {"<=": ">", ">=": "<", "==": "!="}


def for_each_prediction(statement: FormalStatement) -> Iterator[FormalStatement]:
    """Under symmetry, the first stands for all, with the other classes in order of probability."""
    regret, links = _setting(statement), _setting(statement).links
    inside = [f"{p} > 0" for p in regret.masses]
    if regret.is_symmetric:
        inside += (f"{p} >= {q}" for p, q in pairwise(regret.masses[1:]))
        links = links[:1]
    given = parse_proposition(", ".join(filter(str.strip, [statement.given.text, *inside])))
    for j, link in enumerate(links):
        claim = filled(_on_the_optima(statement.claim), {"target": regret.target(j)})
        problems = {EVERYWHERE: _model(regret, All()), REGION: _model(regret, link)}
        yield FormalStatement(given, parse_proposition(claim), problems=problems)


def at_given_scores(statement: FormalStatement) -> FormalStatement:
    """The claim as it stands, with the probabilities and the scores as further parameters."""
    regret, parts = _setting(statement), []
    surrogate = f"{regret.expected(regret.losses)} - {EVERYWHERE}.optimum"
    for j, link in enumerate(regret.links):
        claim = filled(statement.claim.text, {"surrogate": surrogate, "target": regret.target(j)})
        broken = (f"{a.text} {_BROKEN[r]} {b.text}" for a, r, b in link.comparisons)
        parts.append(" or ".join([*broken, f"({claim})"]))
    taken = {*regret.scores, *statement.parameters}
    inside = (f"{p} >= 0" for p in regret.masses)
    named = (f"{x} == {x}" for x in (*regret.scores, *statement.parameters))
    given = filter(str.strip, [statement.given.text, regret.allowed.text, *inside, *named])
    return FormalStatement(
        parse_proposition(", ".join(given)),
        parse_proposition(", ".join(parts)),
        problems={
            EVERYWHERE: _model(regret, All(), [unused(f"other_{x}", taken) for x in regret.scores])
        },
    )


def lower_bound(statement: FormalStatement) -> Expr | None:
    """g, if the claim is one comparison, which says that surrogate >= g."""
    (part, *others) = statement.claim.parts
    if others or not isinstance(part, Comparison) or "surrogate" not in part.names():
        return None
    return parse(_solved(part)[0])


def convexity(statement: FormalStatement) -> FormalStatement:
    """That g is convex in the target's regret, within the values that this can take."""
    regret, g = _setting(statement), lower_bound(statement)
    if g is None:
        raise InputError("only a single bound on the surrogate can be convex")
    columns = list(zip(*regret.costs, strict=True))
    steps = {f"{a.text} - ({b.text})" for column in columns for a in column for b in column}
    top, other = f"max({', '.join(sorted(steps))})", unused("other", statement.parameters)
    given = [*filter(str.strip, [statement.given.text]), f"0 < target < {top}"]
    with suppress(NotSmooth):
        bends = Comparison(derivative(derivative(g, "target"), "target"), ">=", parse("0"))
        claim = All((*parse_proposition(f"0*({g.text}) == 0").parts, bends))
        return FormalStatement(parse_proposition(", ".join(given)), claim)
    end, middle = (filled(g.text, {"target": x}) for x in (other, f"(target + {other})/2"))
    return FormalStatement(
        parse_proposition(", ".join([*given, f"target < {other} < {top}"])),
        parse_proposition(f"2*({middle}) <= {g.text} + ({end})"),
    )


def _setting(statement: FormalStatement) -> RegretSetting:
    assert statement.regret is not None
    return statement.regret


def _model(regret: RegretSetting, link: All, variables: Sequence[str] = ()) -> Model:
    """Its variables are the scores, under other names if those are given."""
    names = dict(zip(regret.scores, variables, strict=False))
    limits = ", ".join(filter(str.strip, [regret.allowed.text, link.text]))
    return Model(
        variables or regret.scores,
        parse(filled(regret.expected(regret.losses), names)),
        constraints=parse_proposition(filled(limits, names)).comparisons,
        is_nonconvex=regret.is_nonconvex,
    )


def _on_the_optima(claim: All | AnyOf | Comparison) -> str:
    """The claim must be closed, and must stay true when the surrogate's regret grows."""
    if not isinstance(claim, Comparison):
        joint = ", " if isinstance(claim, All) else " or "
        return joint.join(f"({_on_the_optima(part)})" for part in claim.parts)
    mistake = "{} is strict. A regret bound takes <= or >="
    expect(claim.relation in _BROKEN or claim.names().isdisjoint(["target"]), mistake, claim.text)
    for node in (x for x in claim.walk() if x.op in ("rel_entr", "quad_over_lin")):
        raise InputError(f"{node.op} is not continuous, so it cannot stand in a regret bound")
    if "surrogate" not in claim.names():
        return claim.text
    g, conditions = _solved(claim)
    return ", ".join([*conditions, f"{REGION}.optimum >= {EVERYWHERE}.optimum + ({g})"])


def _solved(claim: Comparison) -> tuple[str, list[str]]:
    """g, and the conditions under which the comparison is the same as surrogate >= g."""
    more, less = (claim.left, claim.right)[:: 1 if claim.relation == ">=" else -1]
    mistake = InputError(
        f"{excerpt(claim.text)} is no lower bound on the surrogate's regret. Write one such as "
        "'surrogate >= target^2/2' or 'target <= sqrt(2*surrogate)'"
    )
    if claim.relation not in ("<=", ">=") or "surrogate" in less.names():
        raise mistake
    g, conditions = less.text, list[str]()
    while more.op != "name":
        inner, *twice = (x for x in more.args if "surrogate" in x.names())
        others = [x for x in more.args if x is not inner]
        if twice or more.op not in ("sum", "product", "sqrt"):
            raise mistake
        if more.op == "sqrt":
            g = f"max(0, {g})^2"
        elif more.op == "sum":
            g = f"{g} - ({' + '.join(map(_operand, others))})"
        else:
            factor = "*".join(map(_operand, others))
            expect("target" not in parse(factor).names(), str(mistake))
            g, conditions = f"({g})/({factor})", [*conditions, f"{factor} > 0"]
        more = inner
    return g, conditions


def _operand(expr: Expr) -> str:
    """The text of a divisor begins with its slash."""
    return f"(1/({expr.args[0].text}))" if expr.op == "inverse" else f"({expr.text})"
