"""The `verifier` command. Each subcommand loads only when it is called, so that it starts soon."""

from importlib import import_module
from typing import TYPE_CHECKING, Annotated

import typer
from typer.core import TyperGroup

if TYPE_CHECKING:
    from typer._click import Command, Context

# The module that holds each subcommand's function, and its summary.
_COMMANDS = {
    "verify": ("verify", "Run claims and write their report."),
    "solve": ("solve", "Certify the minimizers of one problem."),
    "certify": ("certify", "Certify the convex program in an MPS, QPS, SDPA or CBF file."),
    "check": ("check", "Re-check certificates with the kernel alone."),
    "export": ("export", "Write certificates as theorems that Coq checks."),
    "prove": ("prove", "Prove or refute a claim over a range of parameters."),
    "regions": ("prove", "Find the piecewise closed form over a range of parameters."),
    "regret": ("regret", "Find how a surrogate's regret bounds the target's, or settle a bound."),
    "find": ("find", "Search for a small table on which a claim holds."),
    "sweep": ("sweep", "Certify a problem at every point of a grid."),
    "guarantee": ("guarantee", "Enclose the error guarantee EG(loss, nu, B) from both sides."),
    "compare": ("guarantee", "Compare the error guarantees of several losses, along nu or B."),
}


class _Group(TyperGroup):
    def resolve_command(
        self, ctx: "Context", args: list[str]
    ) -> tuple[str | None, "Command | None", list[str]]:
        name, placeholder, rest = super().resolve_command(ctx, args)
        if name not in _COMMANDS:
            return name, placeholder, rest
        from .commands import command_for

        module, summary = _COMMANDS[name]
        function = getattr(import_module(f".{module}", __package__), name)
        return name, command_for(function, summary), rest


app = typer.Typer(
    cls=_Group,
    add_completion=False,
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(version("surrogate-verifier"))
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version.")
    ] = False,
) -> None:
    """Certified answers about surrogate losses in linear classification."""


for _name, (_, _summary) in _COMMANDS.items():
    app.command(_name, help=_summary)(lambda: None)


def main() -> None:
    app(prog_name="verifier")
