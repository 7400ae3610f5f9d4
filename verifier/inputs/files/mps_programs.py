"""An MPS file as a model, with the names that it gives its rows and columns."""

from collections.abc import Iterator, Sequence
from typing import cast

from flint import fmpq

from verifier.kernel import (
    EQUAL_TO_ZERO,
    NONNEGATIVE,
    ONE,
    ZERO,
    InputError,
    Json,
    Model,
    excerpt,
    expect,
    timed,
    within,
)
from verifier.printing.text import counted, in_prose

from ..models.assembly import Assembly
from ..models.combinations import Combination, constant, summed
from ..models.names import Namer
from ..models.shapes import Array, Arrays, UsersConstraint
from .lines import refuse_integers
from .mps import Infinity, MpsFile, read_mps

_End = fmpq | Infinity


def mps_program(lines: Sequence[str], relax: bool) -> tuple[Model, Arrays]:
    file = read_mps(lines)
    titles = list(file.columns)
    if file.integers and not relax:
        refuse_integers(titles[min(file.integers)])
    within("terms of a program", sum(map(len, file.rows.values())) + len(file.quadratic))
    namer = Namer(titles)
    assembly, arrays = Assembly(namer), Arrays(titles=titles, description=_description(file))
    names = [(namer.claim(title, ()) or namer.made_up("x"))[0] for title in timed(titles)]
    entries = assembly.add_variables(names)
    arrays.variables |= {
        title: Array((), [name]) for title, name in zip(titles, names, strict=True)
    }
    sense = -1 if file.maximizes else 1
    for name, row, lower, upper in timed(_constraints(file)):
        rows, signs = list[int | None](), list[int]()
        for sign, end in (1, lower), (-1, upper):
            if isinstance(end, Infinity):
                expect(end.sign != sign, "{} is an infinite bound that no point can meet", name)
            elif sign > 0 or lower != upper:
                cone = EQUAL_TO_ZERO if lower == upper else NONNEGATIVE
                signed = row if sign > 0 else {j: -x for j, x in row.items()}
                rows.append(assembly.add_row(cone, signed, end if sign > 0 else -end))
                signs.append(sign * sense)
        arrays.constraints.append(UsersConstraint(name, rows, signs, is_listed=name in file.kinds))
    arrays.account, arrays.notes = _account(arrays.description or {}), list(_notes(file))
    objective = assembly.tree(_objective(file, assembly, entries))
    return assembly.model(objective, file.maximizes, arrays), arrays


def _objective(file: MpsFile, assembly: Assembly, entries: list[Combination]) -> Combination:
    offset = file.sides.get(file.objective or "", ZERO)
    if isinstance(offset, Infinity):
        raise InputError("the objective's constant is infinite")
    costs = file.rows.get(file.objective or "", {})
    linear = Combination.of((x, entries[j]) for j, x in costs.items())
    used = sorted({i for (i, _), x in file.quadratic.items() if x})
    places, matrix = {j: k for k, j in enumerate(used)}, [dict[int, fmpq]() for _ in used]
    for (i, j), x in timed(file.quadratic.items()):
        if x:
            matrix[places[i]][places[j]] = x / 2
    quadratic = assembly.quadratic(matrix, [entries[j] for j in used])
    return summed([quadratic, linear, constant(-offset)])


def _constraints(file: MpsFile) -> Iterator[tuple[str, dict[int, fmpq], _End, _End]]:
    """The rows, and then the bounds. A variable's two bounds are two constraints, unless equal."""
    for name, kind in file.kinds.items():
        expect(kind != "N" or name not in file.ranges, "the N row {} has a range", name)
        if kind != "N":
            row = {j: x for j, x in file.rows[name].items() if x}
            yield (
                name,
                row,
                *_row_ends(name, kind, file.sides.get(name, ZERO), file.ranges.get(name)),
            )
    below, above = Infinity(-1), Infinity(1)
    for name, j in file.columns.items():
        is_binary = j in file.integers and j not in file.lower and j not in file.upper
        lower, upper = file.lower.get(j, ZERO), file.upper.get(j, ONE if is_binary else above)
        if j not in file.lower and isinstance(upper, fmpq) and upper < 0:
            raise InputError(
                f"the column {excerpt(name)} has a negative upper bound and no lower one, which "
                "solvers read in different ways. Give it a line MI or LO in BOUNDS"
            )
        if lower == upper:
            yield f"fixed value of {name}", {j: ONE}, lower, upper
            continue
        if lower != below:
            yield f"lower bound of {name}", {j: ONE}, lower, above
        if upper != above:
            yield f"upper bound of {name}", {j: ONE}, below, upper


def _row_ends(name: str, kind: str, side: _End, span: _End | None) -> tuple[_End, _End]:
    if span is None:
        return Infinity(-1) if kind == "L" else side, Infinity(1) if kind == "G" else side
    if isinstance(side, Infinity):
        raise InputError(f"the row {excerpt(name)} has a range around an infinite bound")
    is_upwards = kind == "G" or (
        kind == "E" and (span.sign if isinstance(span, Infinity) else span) > 0
    )
    if is_upwards:
        return side, Infinity(1) if isinstance(span, Infinity) else side + abs(span)
    return Infinity(-1) if isinstance(span, Infinity) else side - abs(span), side


def _description(file: MpsFile) -> Json:
    constraints = [name for name, kind in file.kinds.items() if kind != "N"]
    offset = file.sides.get(file.objective or "", ZERO)
    return {
        "form": f"{'fixed' if file.is_fixed else 'free'} {'QPS' if file.quadratic else 'MPS'}",
        "name": file.title,
        "sense": "maximize" if file.maximizes else "minimize",
        "objective": file.objective,
        "constant": str(-offset) if isinstance(offset, fmpq) else None,
        "rows": len(constraints),
        "columns": len(file.columns),
        "nonzeros": sum(len(file.rows[name]) for name in constraints),
        "quadratic_entries": len(file.quadratic),
        "relaxed_integers": len(file.integers),
        "implied_binaries": len(file.integers.difference(file.lower, file.upper)),
        "ignored_sets": file.ignored_sets,
        "ignored_rows": [
            k for k, kind in file.kinds.items() if kind == "N" and k != file.objective
        ],
    }


def _account(read: Json) -> str:
    nouns = ("row", "column", "nonzero")
    sizes = in_prose([counted(cast(int, read[f"{noun}s"]), noun) for noun in nouns])
    goal = f"the row {read['objective']}" if read["objective"] else "0"
    goal += " plus a quadratic form" if read["quadratic_entries"] else ""
    goal += f", with the constant {read['constant']}" if read["constant"] != "0" else ""
    return f"{read['form']}: {sizes}. It {read['sense']}s {goal}."


def _notes(file: MpsFile) -> Iterator[str]:
    if file.integers:
        count = counted(len(file.integers), "integer")
        yield f"This is the relaxation, in which {count} may be real."
    if binaries := file.integers.difference(file.lower, file.upper):
        yield f"With no bounds given, {counted(len(binaries), 'integer')} got the bounds 0 and 1."
    further = [name for name, kind in file.kinds.items() if kind == "N" and name != file.objective]
    for names, what in (further, "further N rows"), (file.ignored_sets, "later sets"):
        if names:
            more = ", and more" if names[20:] else ""
            yield f"These {what} are ignored: {', '.join(names[:20])}{more}."
