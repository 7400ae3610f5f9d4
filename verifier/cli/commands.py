"""A function as a command: its options, and the exit status of each kind of failure."""

import os
import traceback
from collections.abc import Callable
from functools import wraps
from typing import TYPE_CHECKING

import typer
from typer.core import TyperCommand

from verifier.kernel import InputError, OutOfTime

from .options import with_option_groups
from .output import BAD_INPUT, INTERNAL_ERROR, UNDECIDED, print_json, results_only, say, warn

if TYPE_CHECKING:
    from typer._click import Command, Context


def command_for(function: Callable[..., int], summary: str) -> "Command":
    single = typer.Typer(add_completion=False, rich_markup_mode=None)
    single.command(cls=_Command, help=summary)(_guarded(with_option_groups(function)))
    return typer.main.get_command(single)


class _Command(TyperCommand):
    def parse_args(self, ctx: "Context", args: list[str]) -> list[str]:
        """Otherwise the last of two values would silently win."""
        flags = [arg.partition("=")[0] for arg in args]
        for option in self.params:
            if not option.multiple and sum(map(flags.count, option.opts)) > 1:
                ctx.fail(f"{option.opts[0]} is given twice")
        return super().parse_args(ctx, args)


def _guarded(command: Callable[..., int]) -> Callable[..., None]:
    @wraps(command)
    def run(**options: object) -> None:
        with results_only():
            try:
                status = command(**options)
            except Exception as error:
                status, message = _explained(error)
                if options["as_json"]:
                    print_json({"error": message})
                if status == UNDECIDED and not options["as_json"]:
                    say(message)
                else:
                    warn(f"error: {message}")
        raise typer.Exit(status)

    return run


def _explained(error: Exception) -> tuple[int, str]:
    if isinstance(error, InputError):
        return BAD_INPUT, str(error)
    if isinstance(error, OutOfTime):
        return UNDECIDED, "undecided: the time limit was reached while the file was being read"
    if isinstance(error, OSError):
        return BAD_INPUT, ": ".join(
            str(part) for part in (error.filename, error.strerror or error) if part
        )
    if os.environ.get("VERIFIER_DEBUG"):
        traceback.print_exc()
    cause = f"{type(error).__name__}: {error}"
    return INTERNAL_ERROR, f"this is a bug in verifier ({cause}). VERIFIER_DEBUG=1 shows where"
