"""The words in which an answer is given. Each compares equal to its text, and is shown as it."""

from enum import StrEnum


class _Word(StrEnum):
    __repr__ = str.__repr__


class Status(_Word):
    """Of one program."""

    ATTAINED = "attained"
    ATTAINED_NEARBY = "attained-nearby"  # by a model that differs from this one by rounding
    NOT_ATTAINED = "not-attained"
    FINITE = "finite"  # the optimum is known, but not whether a minimizer exists
    UNBOUNDED = "unbounded"
    INFEASIBLE = "infeasible"
    UNDECIDED = "undecided"  # no theorem has this status, but an answer may


class Ruled(_Word):
    """The verdict on a claim."""

    PROVED = "proved"
    CONDITIONAL = "conditional"  # it follows from premises that no loss is shown to meet
    REFUTED = "refuted"
    UNDECIDED = "undecided"


class Evidence(_Word):
    """What a verdict rests on, from the strongest to the weakest."""

    CERTIFIED = "certified"
    DECIDED = "decided"
    ARGUED = "argued"
    SAMPLED = "sampled"
