"""A typed program, tied to its lowering: each auxiliary variable takes the value that it bounds."""

from collections.abc import Iterator
from dataclasses import replace

from flint import fmpq

from verifier.kernel import (
    All,
    Comparison,
    Expr,
    Model,
    Number,
    Vector,
    dot,
    evaluate,
    parse,
    signs_of,
)

from .layouts import Cost, Layout
from .leaf import Leaf
from .terms import (
    MARGIN,
    NotCovered,
    argument,
    formula,
    listed,
    number,
    own,
    proposition,
    substituted,
    symbol,
    vector,
)

_KINKED = ("max", "min", "abs", "huber")
_MOST_TERMS = 50_000


def written_out(model: Model) -> dict[str, Expr]:
    """Each definition, without those before it."""
    found, sizes = dict[str, Expr](), dict[str, int]()
    for token, expr in model.definitions.items():
        sizes[token] = sum(sizes.get(node.token, 1) for node in expr.walk())
        if sizes[token] > _MOST_TERMS:
            raise NotCovered("its definitions are too long to be written out")
        found[token] = substituted(expr, found)
    return found


class Lowered:
    """Each function with a kink gets a name, so that all else is a polynomial identity."""

    def __init__(self, model: Model, prefix: str, leaf: Leaf):
        self.model, self.leaf, lowering = model, leaf, model.lowering(leaf.values)
        program = lowering.builder.program(len(model.variables), model.maximizes)
        if not program.is_polyhedral:
            raise NotCovered("its program has a square in a constraint, or inside a function")
        self.entries = [symbol(f"entry.{j}") for j in range(program.visible)]
        self.formulas = dict(zip(model.variables, self.entries, strict=True))
        self.formulas |= {k: substituted(x, self.formulas) for k, x in written_out(model).items()}
        self.kinks: dict[str, tuple[Expr, Expr]] = {}  # by its text: its name, and its formula
        self.varying = {entry.token for entry in self.entries}
        sides = [side for left, _, right in model.constraints for side in (left, right)]
        typed = (model.objective, *sides, *model.definitions.values())
        nodes = {(node.op, node.text): node for expr in typed for node in expr.walk()}
        auxiliary = {
            next(iter(form)): _signed(self._flat(nodes[op, text]), sign)
            for (op, text, sign), form in lowering.bounds.items()
            if op in _KINKED
        }
        self.point = [*self.entries, *(auxiliary[j] for j in sorted(auxiliary)), parse("1")]
        self.levels: list[tuple[str, str, Expr, Expr]] = []
        costs = []
        for key, (start, block) in zip(lowering.builder.terms, program.blocks, strict=True):
            for k, weight in enumerate(block.weights):
                row = vector(block.rows.row(k))
                shape, level = MARGIN, None
                if key:
                    term = lowering.costs[key][k]
                    shape, level = self._as_function(term, "max(" in key, block.rows.row(k))
                loss = leaf.loss(shape)
                costs.append(Cost(loss, "under_total", f"[({number(weight)}, {row})]", [start + k]))
                self.levels += [(loss.text, row, level, self._flat(term))] if level else []
        self.layout = Layout(own("problem", prefix), program, costs)

    def lowering(self, constraints: str) -> str:
        model, layout = self.model, self.layout
        objective = _signed(self._flat(model.objective), -1 if model.maximizes else 1)
        limits = All(
            tuple(Comparison(self._flat(a), r, self._flat(b)) for a, r, b in model.constraints)
        )
        total = " + ".join(f"total {cost.loss.text} {cost.argument} v" for cost in layout.costs)
        proof, script = self.leaf.script.fresh("Lowers"), self.leaf.script
        about = f"{layout.problem} {layout.program.width} {constraints} (fun v => {total})"
        script.add(f"assert ({proof} : lowers {about})")
        with script.subgoal() as steps:
            entries, point = list(map(formula, self.entries)), listed(map(formula, self.point))
            steps.add("apply by_extension", f"intros {' '.join(entries)} Feasible")
            for token, expr in self.kinks.values():
                steps.add(f"pose ({formula(token)} := {formula(expr)})")
            names = [formula(token) for token, _ in self.kinks.values()]
            steps.add(f"exists {point}", f"change ({proposition(limits)}) in Feasible")
            steps.add(
                f"change (objective {layout.problem} {listed(entries)}) with ({formula(objective)})"
            )
            facts = [
                steps.show("Bound", x, f"unfold {t}; by_its_arguments") for t, x in self._bounds()
            ]
            same = [
                steps.show("Same", f"{f} {argument(level)} = {formula(term)}", "same_term")
                for f, _, level, term in self.levels
            ]
            if names:
                steps.add(f"clearbody {' '.join(reversed(names))}")
            steps.add(*(f"also_over {x}" for x in (*entries, *names)))
            steps.add("learn Feasible", *(f"learn {fact}" for fact in facts))
            # The cell learns nothing from a constraint without variables, which may be false.
            steps.add(*["split; [revert Feasible; settle|]"] * 2)
            for proved in same:
                steps.add(f"for_one_row {proved}")
            steps.add("settle")
        return proof

    def _bounds(self) -> Iterator[tuple[str, str]]:
        for token, expr in self.kinks.values():
            args = [expr.args[0], _signed(expr.args[0], -1)] if expr.op == "abs" else expr.args
            for arg in args * (expr.op != "huber"):
                low, high = (token, arg) if expr.op == "min" else (arg, token)
                yield formula(token), f"{formula(low)} <= {formula(high)}"

    def _flat(self, expr: Expr) -> Expr:
        return self._named(substituted(expr, self.formulas))

    def _named(self, expr: Expr) -> Expr:
        expr = replace(expr, args=tuple(map(self._named, expr.args)))
        if expr.op not in _KINKED or self.varying.isdisjoint(expr.names()):
            return expr
        token, _ = self.kinks.setdefault(formula(expr), (symbol(f"kink.{len(self.kinks)}"), expr))
        self.varying.add(token.token)
        return token

    def _as_function(self, term: Expr, has_hinge: bool, row: Vector) -> tuple[Expr, Expr]:
        """The term as a function of the row's level, and that level."""
        term = substituted(term, self.formulas)
        is_nested = has_hinge and term.op != "max"
        path = [term, self._varying_argument(term)]
        path += ([self._varying_argument(path[-1])] if is_nested else []) if is_nested else []
        level = self._named(path[-1])
        # A size may be minus the formula. Any point at which both differ tells which it is.
        trial: dict[str, Number] = {x: fmpq(k + 2) ** 3 for k, x in enumerate(sorted(self.varying))}
        at = {**self.leaf.values, **trial}
        excess = dot(row, (evaluate(x, at) for x in self.point)) - evaluate(level, at)
        sign = 1 if signs_of(excess) == {0} else -1
        shape = _signed(MARGIN, sign)
        for outer, inner in zip(path[-2::-1], path[:0:-1], strict=True):
            shape = replace(outer, args=tuple(shape if x is inner else x for x in outer.args))
        return shape, _signed(level, sign)

    def _varying_argument(self, expr: Expr) -> Expr:
        return next(arg for arg in expr.args if not self.varying.isdisjoint(arg.names()))


def _signed(expr: Expr, sign: int) -> Expr:
    return expr if sign > 0 else Expr("negative", (expr,), "")
