"""verifier find"""

from pathlib import Path
from typing import Annotated

from typer import Option

from verifier.api import finding
from verifier.api.quantity import UndecidedError
from verifier.kernel import write_atoms
from verifier.printing.files import table_as_csv, write_atomically

from . import options as o
from .output import SUCCESS, UNDECIDED, computing, print_json, print_rows, say


def find(
    loss: o.Losses,
    claim: o.Claim,
    atoms: Annotated[int, Option(metavar="N", help="The number of atoms.")],
    out: Annotated[Path, Option(metavar="FILE", help="Where the table goes.")],
    dimension: Annotated[int, Option(metavar="D", help="The number of features.")] = 1,
    no_bias: o.NoBias = False,
    ridge: o.Ridge = "0",
    l1: o.L1 = "0",
    noise: o.Noise = "0",
    ball: o.Ball = None,
    seed: Annotated[int, Option(metavar="N", help="The same seed gives the same table.")] = 0,
    time_limit: o.TimeLimit = 60,
    as_json: o.AsJson = False,
) -> int:
    terms = {
        name: x if x != "0" else 0 for name, x in (("ridge", ridge), ("l1", l1), ("noise", noise))
    }
    try:
        with computing() as progress:
            table = finding.find(
                o.joined(claim),
                o.named_losses(loss),
                atoms=atoms,
                dimension=dimension,
                bias=not no_bias,
                ridge=terms["ridge"],
                l1=terms["l1"],
                noise=terms["noise"],
                ball=ball,
                seed=seed,
                time_limit=time_limit,
                progress=progress,
            )._table
    except UndecidedError as reason:
        if as_json:
            print_json({"table": None, "atoms": None, "notes": [f"{reason}."]})
        else:
            say(f"undecided: {reason}.")
        return UNDECIDED
    write_atomically(out, text := table_as_csv(table))
    if as_json:
        print_json({"table": str(out), "atoms": write_atoms(table), "notes": []})
    else:
        print_rows(line.split(",") for line in text.splitlines())
        say(f"\nThe claim is certified on this table, which is in {out}.")
    return SUCCESS
