"""Reading any version, and writing the oldest one that holds a certificate."""

from verifier.kernel.certificate import (
    Certificate,
)
from verifier.kernel.refusals import InputError, expect, require

from ..claims.statement import Posed
from .strict import Json, typed
from .version_1 import Format1
from .version_2 import Format2, needs_format_2

_FORMATS = (Format1(), Format2())


def read_certificate(value: object) -> Certificate:
    version = typed(typed(value, dict).get("format"), int)
    expect(version <= len(_FORMATS), f"format {version} is newer than this checker: upgrade it")
    require(version >= 1, f"there is no format {version}")
    try:
        return _FORMATS[version - 1].read(value)
    except RecursionError:
        raise InputError("the certificate is past the limit on nesting") from None


def read_problem(value: object) -> Posed:
    return _FORMATS[-1].read_problem(value)


def write_problem(problem: Posed) -> Json:
    return _FORMATS[-1].write_problem(problem)


def write_certificate(certificate: Certificate) -> Json:
    """Each format holds the one before it, key for key."""
    written = _FORMATS[-1].write(certificate)
    return written if needs_format_2(written) else written | {"format": 1}
