"""verifier regret"""

from typing import Annotated

from typer import Option

from verifier.api.quantity import UndecidedError
from verifier.api.regret import Regret
from verifier.kernel import Json, Ruled, expect

from . import options as o
from .output import SUCCESS, UNDECIDED, computing, print_json, print_rows, say
from .outputs import refuse_clashes
from .verdicts import STATUS, print_verdict, save_verdict


def regret(
    loss: o.Loss,
    classes: Annotated[int, Option(metavar="K", help="The number of classes.")] = 2,
    bound: Annotated[str | None, Option(metavar="B", help="Keep each score within B.")] = None,
    at: Annotated[str | None, Option(metavar="T", help="Give psi at this target regret.")] = None,
    claim: Annotated[
        list[str] | None, Option(metavar="C", help="A bound, such as 'surrogate >= target^2/2'.")
    ] = None,
    given: o.Given = None,
    time_limit: o.TimeLimit = 120,
    certificate: o.Certificate = None,
    smtlib: o.Smtlib = None,
    plot: o.Plot = None,
    as_json: o.AsJson = False,
) -> int:
    refuse_clashes(certificate, smtlib, plot)
    o.check_plot(plot)
    expect(bool(claim) or not (given or certificate or smtlib), "that option needs --claim")
    setting, notes = Regret(loss, classes, bound), list[str]()
    psi = calibrated = regions = verdict = None
    with computing() as progress:
        if claim:
            verdict = setting.prove(
                o.joined(claim), o.joined(given), time_limit=time_limit, progress=progress
            )
        try:
            if at is not None:
                progress("finding psi")
                psi = setting.psi(at, time_limit=time_limit)
            if plot or not (claim or at):
                progress("finding the closed form")
                regions = setting.regions(time_limit=time_limit)
                calibrated = setting._transform.is_calibrated(time_limit)
        except UndecidedError as reason:
            notes.append(str(reason))
    if verdict is not None:
        save_verdict(verdict, certificate, smtlib)
    if plot and regions is not None and regions.regions:
        from verifier.report.transforms import draw_transform

        draw_transform(plot, regions)
    is_proved = regions is not None and regions.verdict.verdict == Ruled.PROVED
    notes += regions.verdict.notes if regions is not None else ()
    if as_json:
        settled: Json = {"verdict": None, "notes": []} if verdict is None else verdict.to_json()
        pieces = [x.to_json() for x in regions] if regions is not None and is_proved else None
        found = {
            "psi": None if psi is None else psi.to_json(),
            "calibrated": calibrated,
            "regions": pieces,
        }
        print_json(
            {**settled, **found, "notes": [*(verdict.notes if verdict is not None else ()), *notes]}
        )
    else:
        answer = None if calibrated is None else "yes" if calibrated else "no"
        print_rows([(f"psi({at})", psi), ("calibrated", answer)])
        if regions is not None and regions.regions:
            say(f"psi(t), {'proved' if is_proved else 'as a guess that is not proved'}:")
            print_rows(((x.where, x.psi.text) for x in regions), "  ")
        if verdict is not None:
            print_verdict(verdict)
        for note in notes:
            say(note)
    status = SUCCESS if verdict is None else STATUS[verdict.verdict]
    return status or (UNDECIDED if notes else SUCCESS)
