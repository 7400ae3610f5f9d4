"""verifier prove and verifier regions"""

from functools import partial
from typing import Annotated

from typer import Option

from verifier.api.predictor import entries_of
from verifier.api.regions import Region
from verifier.api.statement import Statement
from verifier.api.statement import prove as settle
from verifier.kernel import Status, expect
from verifier.printing.files import write_atomically

from . import options as o
from .output import (
    computing,
    print_json,
    print_rows,
    say,
)
from .verdicts import STATUS, print_verdict, save_verdict


def prove(
    source: o.Source,
    claim: o.Claim,
    given: o.Given = None,
    every: Annotated[
        str | None,
        Option(
            metavar="KIND",
            help="With --loss phi: convex loss, or calibrated convex loss, perhaps bounded below.",
        ),
    ] = None,
    time_limit: o.TimeLimit = 60,
    certificate: o.Certificate = None,
    smtlib: o.Smtlib = None,
    as_json: o.AsJson = False,
) -> int:
    source.refuse_to_overwrite_input(certificate, smtlib)
    hypotheses = o.joined(given)
    with computing() as progress:
        named, seconds = o.within_time(time_limit, partial(source.problems, o.names_in(hypotheses)))
        problem = next(iter(named.values()))
        statement = Statement(
            o.joined(claim), hypotheses, problem=named.pop("", None), problems=named, every=every
        )
        verdict = settle(statement, time_limit=seconds, progress=progress)
    save_verdict(verdict, certificate, smtlib)
    if as_json:
        print_json({**verdict.to_json(), "input": problem.distribution.description})
    else:
        say(source.account(problem))
        print_verdict(verdict)
    return STATUS[verdict.verdict]


def regions(
    source: o.Source,
    given: o.Given,
    time_limit: o.TimeLimit = 120,
    certificate: o.Certificate = None,
    smtlib: o.Smtlib = None,
    latex: o.Latex = None,
    plot: o.Plot = None,
    as_json: o.AsJson = False,
) -> int:
    source.refuse_to_overwrite_input(certificate, smtlib, latex, plot)
    o.check_plot(plot)
    hypotheses = o.joined(given)
    with computing() as progress:
        problem, seconds = o.within_time(
            time_limit, partial(source.problem, o.names_in(hypotheses))
        )
        fixed = problem.distribution._settings
        free = o.names_in(hypotheses) - set(fixed)
        expect(
            not plot or len(free) == 2,
            f"--plot needs two free parameters, not {len(free)}: use --set",
        )
        found = problem.regions(hypotheses, time_limit=seconds, progress=progress)
    save_verdict(found.verdict, certificate, smtlib)
    if latex:
        write_atomically(latex, f"\\[\n{found.latex()}\n\\]\n")
    if plot:
        from verifier.report.phases import draw_phases

        draw_phases(plot, found)
    if as_json:
        print_json({**found.to_json(), "input": problem.distribution.description})
    else:
        say(source.account(problem))
        for k, region in enumerate(found):
            _print_region(k + 1, region, problem._formal().coordinates)
        say("That these formulas hold, and that the regions cover the range:")
        print_verdict(found.verdict)
    return STATUS[found.verdict.verdict]


def _print_region(number: int, region: Region, names: list[str]) -> None:
    say(f"Region {number}: {region.where or 'the whole range'}")
    minimizer = ", ".join(
        f"{name} = {x!s}" for name, x in zip(names, entries_of(region.minimizer), strict=False)
    )
    rows = [
        ("status", None if region.status == Status.ATTAINED else region.status),
        (
            "minimizer",
            minimizer + (" (one of many)" if not region.unique else "") if minimizer else None,
        ),
        ("optimum", region.optimum),
        ("best error", region.best_error),
        ("worst error", region.worst_error),
    ]
    print_rows(rows, "  ")
    say()
