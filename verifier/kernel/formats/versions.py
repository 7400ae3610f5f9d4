"""Reading every version, and writing the newest."""

from ..certificate import Certificate
from ..claims.statement import Posed, ReservedName
from ..refusals import InputError, expect, require
from .renaming import with_another_name
from .strict import Json, typed
from .version_1 import Format1
from .version_2 import Format2, needs_format_2
from .version_3 import Format3

_FORMATS = (Format1(), Format2(), Format3())


def read_certificate(value: object) -> Certificate:
    envelope = typed(value, dict)
    version = typed(envelope.get("format"), int)
    expect(version <= len(_FORMATS), f"format {version} is newer than this checker: upgrade it")
    require(version >= 1, f"there is no format {version}")
    try:
        return _read(envelope, version, frozenset())
    except RecursionError:
        raise InputError("the certificate is past the limit on nesting") from None


def _read(envelope: Json, version: int, renamed: frozenset[str]) -> Certificate:
    try:
        certificate = _FORMATS[version - 1].read(envelope)
    except ReservedName as reserved:
        if version >= 3 or reserved.name in renamed:
            raise
        return _read(with_another_name(envelope, reserved.name), version, renamed | {reserved.name})
    require(version > 1 or not needs_format_2(envelope), "it holds something that format 1 lacks")
    return certificate


def read_problem(value: object) -> Posed:
    return _FORMATS[-1].read_problem(value)


def write_problem(problem: Posed) -> Json:
    return _FORMATS[-1].write_problem(problem)


def write_certificate(certificate: Certificate) -> Json:
    return _FORMATS[-1].write(certificate)
