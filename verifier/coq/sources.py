"""The Coq library that ships with the package."""

import re
from collections.abc import Iterable
from functools import cache
from graphlib import TopologicalSorter
from importlib.resources import files

# The logical names of the library, of the exported proofs, and of the files that restate them.
LIBRARY, CLAIMS, STATEMENTS = "Verifier", "Claims", "Statements"


@cache
def library() -> dict[str, str]:
    """Each file's text, by its module."""
    paths = sorted(files(__package__).joinpath("library").iterdir(), key=lambda path: path.name)
    return {x.name[:-2]: x.read_text("utf-8") for x in paths if x.name.endswith(".v")}


def required(source: str, root: str = LIBRARY) -> list[str]:
    lists = re.findall(
        rf"^From {root} Require (?:Import |Export )?([\w ]+)\.", source, re.MULTILINE
    )
    return [module for names in lists for module in names.split()]


def with_dependencies(modules: Iterable[str]) -> list[str]:
    """In an order in which they compile."""
    graph, pending = dict[str, list[str]](), list(modules)
    while pending:
        if (module := pending.pop()) not in graph:
            graph[module] = required(library()[module])
            pending += graph[module]
    return list(TopologicalSorter(graph).static_order())


def needs_interval(module: str) -> bool:
    return any(required(library()[x], "Interval") for x in with_dependencies([module]))
