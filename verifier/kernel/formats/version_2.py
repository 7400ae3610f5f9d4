"""Certificate format 2: format 1, with the problems that it cannot hold."""

from .version_1 import Format1


class Format2(Format1):
    version = 2
    penalties = (*Format1.penalties, "l1")
