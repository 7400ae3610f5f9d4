"""Certifies PEPit's own examples: python -m benchmarks.worst_cases [SECONDS] [NAME...]

Each runs with the arguments of its own main block, and is set beside the rate that it documents.
"""

import contextlib
import io
import runpy
import sys
import time
import warnings
from collections import Counter
from fractions import Fraction
from pathlib import Path
from unittest.mock import patch

import PEPit

import verifier

EXAMPLES = Path(PEPit.__file__).parent / "examples"


def outcome(path, seconds):
    """The solution of its first problem, and the documented rate."""
    solutions = []

    def solve(problem, *arguments, **options):
        if not solutions:
            solutions.append(verifier.certify(problem, time_limit=seconds))
        return 1.0

    quiet = contextlib.redirect_stdout(io.StringIO())
    with patch.object(PEPit.PEP, "solve", solve), verifier.exact_pepit(), quiet:
        try:
            rate = runpy.run_path(str(path), run_name="__main__").get("theoretical_tau")
        except verifier.InputError:
            raise
        except Exception:
            if not solutions:
                raise
            rate = None  # it went on to read the float solver's values
    return solutions[0], rate


def main(seconds=20, *names):
    warnings.simplefilter("ignore")
    kinds = Counter()
    for path in sorted(EXAMPLES.glob("*/[!_]*.py")):
        name, start = f"{path.parent.name}.{path.stem}", time.process_time()
        if names and path.stem not in names:
            continue
        try:
            solution, rate = outcome(path, float(seconds))
        except Exception as error:
            kind, detail = "refused", f"{type(error).__name__}: {error}"[:90]
        else:
            found, kind = solution.optimum, str(solution.status)
            detail = ""
            if found is not None:
                is_narrow = found.upper - found.lower <= Fraction(1, 10**20) * max(1, found.upper)
                kind = "exact" if found.is_exact else "enclosed" if is_narrow else "wide"
                is_above = isinstance(rate, float | int) and found.lower > rate + 1e-9 * abs(rate)
                detail = f"{float(found.lower):.9g}" + (
                    f", ABOVE its rate {rate}" if is_above else ""
                )
        kinds[kind] += 1
        print(f"{name:95} {time.process_time() - start:5.1f} s  {kind:10}{detail}", flush=True)
    print(", ".join(f"{count} {kind}" for kind, count in kinds.most_common()))


if __name__ == "__main__":
    main(*sys.argv[1:])
