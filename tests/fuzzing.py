"""Feeds the parsers damaged input: python -m tests.fuzzing [SECONDS] [SEED]

Anything but a result or a clear refusal ends the run, with the input that caused it.
"""

import itertools
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from random import Random

from flint import fmpq

from tests.support.certificates import STORED, check, nodes, read, read_loss, replaced, stored
from tests.support.edits import edited
from verifier import Distribution, InputError, Problem
from verifier.inputs.losses import LOSSES
from verifier.kernel.formats.versions import read_certificate
from verifier.kernel.functions.pieces import pieces_of
from verifier.kernel.functions.tails import is_bounded_below
from verifier.kernel.refusals import Rejected
from verifier.kernel.syntax.evaluation import holds
from verifier.kernel.syntax.parser import parse_proposition
from verifier.printing import latex
from verifier.printing.statements import certificate_in_words

FORMULAS = [*LOSSES.values(), "0 < z <= 1/(1 + a), z^-2 != 1e-3", "min(z, a)*abs(-2.5)**3"]
TABLES = [
    "x,label,mass\n-1,+1,nu\n-1/2,-1,0.25\n1e-3,+1,3/4-nu\n",
    'Title\n\nid;"a b";c;Class;weight\n1;0,5;2;R;3\n2;1,25;-1;M;1\n',
    "1\t2\t0\n3\t4\t1\n",
]
LIBSVM = ["+1 1:0.5 3:-2 # remark\n-1 2:1e-3\n+1\n"]
PIECES = [
    *"()+-*/^,;:.<>=#\"'\t\n\r 0123456789ezax\\\x00\ufeff\u2212\u0663\u00b2",
    *(
        "max(",
        "exp(",
        "log(",
        "huber(",
        "phi(",
        "1e400",
        "1e-400",
        "^0",
        "/0",
        "nan",
        "label",
        "mass",
    ),
    *("weight", "9" * 5000, "0:1", "999999999:1"),
]
ODD_VALUES = [None, True, 0, -1, 10**30, 0.5, "", "z", "w", "phi(z)", "exp(1)", [], [[]], {}, ["1"]]


def damaged(random, text):
    for _ in range(random.choice([1, 1, 2, 4])):
        start = random.randrange(len(text) + 1)
        stop = start + random.choice([0, 0, 1, 1, 4, 30])
        insert = random.choice(["", text[start:stop] * 2, *random.choices(PIECES, k=4)])
        text = text[:start] + insert + text[stop:]
    return text


def formula(random, scratch):
    text = damaged(random, random.choice(FORMULAS))
    yield text
    values = {"z": fmpq(1, 3), "a": fmpq(0)}
    for use in (
        lambda: read(text, values),
        lambda: latex.math(text),
        lambda: holds(parse_proposition(text), values),
        lambda: is_bounded_below(read_loss(text, values)),
        lambda: pieces_of(read_loss(text, values)),
    ):
        with suppress(InputError, Rejected):
            use()


def table(random, scratch, samples=TABLES):
    text = damaged(random, random.choice(samples))
    yield text
    scratch.write_bytes(text.encode())
    with suppress(InputError):
        sample = Distribution.from_file(scratch, parameters=["nu"])
        problem = Problem(sample.at(**dict.fromkeys(sample.parameters, "1/4")), "hinge")
        problem._program(problem._formal())


def libsvm(random, scratch):
    return table(random, scratch, LIBSVM)


def certificate(random, scratch):
    tree = stored(random.choice(STORED))
    path, node = random.choice(list(nodes(tree)))
    if isinstance(node, str) and random.random() < 0.6:
        tree = replaced(tree, path, damaged(random, node))
    elif random.random() < 0.6:
        tree = replaced(tree, path, random.choice(ODD_VALUES))
    else:
        tree = edited(random, tree, [stored(random.choice(STORED))])
    yield tree
    try:
        check(tree)
    except (InputError, Rejected):
        return
    certificate_in_words(read_certificate(tree))


TARGETS = [formula, table, libsvm, certificate]


def try_once(target, random, scratch):
    steps = target(random, scratch)
    given = next(steps)
    try:
        next(steps, None)
    except Exception as error:
        error.add_note(f"The input: {given!r:.3000}")
        raise


if __name__ == "__main__":
    seconds, seed = map(int, [*sys.argv[1:], *["120", "1"][len(sys.argv) - 1 :]])
    with tempfile.TemporaryDirectory() as folder:
        for target in TARGETS:
            random, end = Random(seed), time.monotonic() + seconds / len(TARGETS)
            for count in itertools.count(1):
                try_once(target, random, Path(folder, "table"))
                if time.monotonic() > end:
                    print(f"{target.__name__}: {count:,} inputs, each a result or a refusal")
                    break
