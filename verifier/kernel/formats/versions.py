"""Reading any version, and writing the oldest one that holds a certificate."""

from verifier.kernel.certificate import (
    Certificate,
    problem_of,
)
from verifier.kernel.classification.problem import FormalProblem
from verifier.kernel.refusals import InputError, expect, require

from .strict import Json, typed
from .version_1 import Format1
from .version_2 import Format2

_FORMATS = (Format1(), Format2())


def read_certificate(value: object) -> Certificate:
    version = typed(typed(value, dict).get("format"), int)
    expect(version <= len(_FORMATS), f"format {version} is newer than this checker: upgrade it")
    require(version >= 1, f"there is no format {version}")
    try:
        return _FORMATS[version - 1].read(value)
    except RecursionError:
        raise InputError("the certificate is past the limit on nesting") from None


def read_problem(value: object) -> FormalProblem:
    return _FORMATS[-1].read_problem(value)


def write_certificate(certificate: Certificate) -> Json:
    problem = problem_of(certificate)
    return next(f for f in _FORMATS if problem is None or f.fits(problem)).write(certificate)
