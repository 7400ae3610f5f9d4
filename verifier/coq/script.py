"""A proof script that is being written."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count

SETTLED = "ltac:(settle)"  # as an argument, a side condition that the cell decides


class Script:
    def __init__(self, parent: "Script | None" = None):
        self.lines: list[str] = []
        self.numbers: Iterator[int] = parent.numbers if parent else count(1)
        self.libraries: set[str] = parent.libraries if parent else set()

    def add(self, *tactics: str) -> None:
        if tactics:
            self.lines.append(" ".join(f"{tactic}." for tactic in tactics))

    def fresh(self, stem: str) -> str:
        return f"{stem}_{next(self.numbers)}"

    def have(self, stem: str, *term: str) -> str:
        """Names the fact that a term proves."""
        self.add(f"pose proof ({' '.join(term)}) as {(name := self.fresh(stem))}")
        return name

    def show(self, stem: str, statement: str, tactic: str) -> str:
        self.add(f"assert ({(name := self.fresh(stem))} : {statement}) by ({tactic})")
        return name

    def define(self, stem: str, term: str) -> str:
        self.add(f"pose ({(name := self.fresh(stem))} := ({term}))")
        return name

    @contextmanager
    def subgoal(self) -> Iterator["Script"]:
        inner = Script(self)
        yield inner
        first, *rest = inner.lines
        self.lines += [f"{{ {first}", *(f"  {line}" for line in rest)]
        self.lines[-1] += " }"
