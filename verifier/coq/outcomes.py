"""What Coq has been shown of one problem on one cell."""

from typing import Protocol


class Outcome(Protocol):
    """Each method gives a proof term. `state` proves the library's words for the status."""

    @property
    def state(self) -> str: ...

    def optimum(self) -> str:
        """That each optimum is between two ends."""

    def entry(self, j: int) -> str | None:
        """That this entry of each minimizer is between two ends, if that is known."""

    def all_err(self, from_above: bool) -> str: ...

    def one_errs(self, from_above: bool) -> str: ...

    def unique(self, is_unique: bool) -> str: ...

    def minimizer(self) -> tuple[list[str], str] | None:
        """The entries of one minimizer, and its proof, if they are known exactly."""
