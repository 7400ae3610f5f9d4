"""Names that look like a predictor's entries, but are none in the problem at hand."""

import re
from dataclasses import replace

from verifier.kernel import All, FormalProblem, InputError


def require_coordinates(problem: FormalProblem, names: set[str]) -> None:
    """Such a name would silently become a parameter, unless the problem has it as one."""
    own = {*problem.coordinates, *replace(problem, constraints=All()).names()}
    for name in sorted(name for name in names - own if re.fullmatch(r"w\d*", name)):
        listed = problem.coordinates
        shown = ", ".join(listed if len(listed) < 6 else [listed[0], "...", *listed[-2:]])
        raise InputError(f"{name} is no entry of this problem's predictor, which has {shown}")
