"""A table as rows of text: the features, the label and the mass."""

from functools import partial
from itertools import chain

from verifier.kernel.classification.table import Table
from verifier.kernel.limits import timed
from verifier.kernel.refusals import expect
from verifier.kernel.syntax.parser import parse_cell

from .strict import listed, typed

_LABELS = {"+1": 1, "-1": -1}


def read_atoms(atoms: object) -> Table:
    rows = listed(atoms, partial(typed, kind=list))
    expect(set(map(type, chain(*rows))) <= {str}, "a cell is not a JSON string")
    expect(all(len(row) > 2 for row in rows), "atoms differ in their features")
    cell = {text: parse_cell(text) for text in timed(dict.fromkeys(chain(*rows)))}
    points = [list(map(cell.__getitem__, row[:-2])) for row in timed(rows)]
    return Table(points, [_LABELS.get(row[-2], 0) for row in rows], [cell[row[-1]] for row in rows])


def write_atoms(table: Table) -> list[list[str]]:
    atoms = zip(table.points, table.labels, table.masses, strict=True)
    return [[*(x.text for x in point), f"{label:+}", mass.text] for point, label, mass in atoms]
