"""Tables with several classes, and the settings of regret bounds, as JSON."""

from functools import partial

from ..claims.regret_setting import RegretSetting
from ..classification.multiclass import MulticlassProblem
from ..classification.problem import PENALTIES
from .strict import Json, keyed, listed, present, read_proposition, read_tree, texts_of, typed
from .tables import read_atoms, write_table
from .version_1 import read_point, write_point


def read_multiclass(value: object) -> MulticlassProblem:
    keys = keyed(value, "atoms classes losses bias", f"sums_to_zero set {' '.join(PENALTIES)}")
    return MulticlassProblem(
        read_atoms(keys["atoms"]),
        listed(keys["classes"], partial(typed, kind=int)),
        listed(keys["losses"], read_tree),
        typed(keys["bias"], bool),
        typed(keys.get("sums_to_zero", False), bool),
        {name: read_tree(keys[name]) for name in PENALTIES if name in keys},
        read_point(keys.get("set", {})),
    )


def write_multiclass(problem: MulticlassProblem) -> Json:
    return present(
        atoms=write_table(problem.table),
        classes=list(problem.classes),
        losses=texts_of(problem.losses),
        bias=problem.has_bias,
        sums_to_zero=problem.sums_to_zero or None,
        **{name: coefficient.text for name, coefficient in problem.penalties.items()},
        set=write_point(problem.settings),
    )


def read_regret(value: object) -> RegretSetting:
    keys = keyed(value, "probabilities scores losses links costs", "allowed nonconvex")
    return RegretSetting(
        listed(keys["probabilities"], partial(typed, kind=str)),
        listed(keys["scores"], partial(typed, kind=str)),
        listed(keys["losses"], read_tree),
        read_proposition(keys.get("allowed", "")),
        listed(keys["links"], read_proposition),
        listed(keys["costs"], partial(listed, read=read_tree)),
        typed(keys.get("nonconvex", False), bool),
    )


def write_regret(regret: RegretSetting) -> Json:
    return present(
        probabilities=list(regret.probabilities),
        scores=list(regret.scores),
        losses=texts_of(regret.losses),
        allowed=regret.allowed.text,
        links=[link.text for link in regret.links],
        costs=list(map(texts_of, regret.costs)),
        nonconvex=regret.is_nonconvex or None,
    )
