"""Random damage to a JSON tree."""

import re

from .certificates import nodes, replaced

_NUMBER = re.compile(r"-?\d+(/\d+)?")
_ODD_NUMBERS = ["0", "1", "-1", "1/0", "1e-40", "exp(1e30)", "log(0)", "nan", "inf", "1e300"]
_EMPTY_LEAVES = [
    {"rule": "outside"},
    {"rule": "open"},
    {"rule": "absurd", "terms": []},
    {"rule": "absurd", "terms": ["1", "-1"]},
]


def edited(random, tree, donors):
    """One edit, somewhere. `donors` are other trees, of which a like-named part may be grafted."""
    path, node = random.choice(list(nodes(tree)))
    if path and random.random() < 0.15:
        parts = [part for where, part in nodes(random.choice(donors)) if where[-1:] == path[-1:]]
        if parts:
            return replaced(tree, path, random.choice(parts))
    return replaced(tree, path, random.choice(_variants(random, node)))


def _variants(random, node):
    if isinstance(node, bool) or node is None:
        return [not node, None]
    if isinstance(node, int):
        return [node + 1, node - 1, 0, 2 * node]
    if isinstance(node, str) and _NUMBER.fullmatch(node):
        moved = [f"-({node})", f"{node} + 1e-40", f"{node} - 1e-40", f"2*{node}", f"{node}/2"]
        return [*moved, random.choice(_ODD_NUMBERS)]
    if isinstance(node, str):
        strict, weak = node.replace("=", ""), re.sub("([<>]) ", r"\1= ", node)
        return [strict, weak, node.translate(str.maketrans("<>", "><")), f"-({node})", "0"]
    if isinstance(node, list):
        k = random.randrange(len(node) or 1)
        return [[], node[:k] + node[k + 1 :], node + node[k : k + 1], node[::-1]]
    dropped = random.choice([*node, ""])
    fewer = {key: value for key, value in node.items() if key != dropped}
    return [fewer, {}, {**node, "checked": True}, *(_EMPTY_LEAVES if "rule" in node else [])]
