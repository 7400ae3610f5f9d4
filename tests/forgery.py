"""Offers false certificates to the kernel: python -m tests.forgery [COUNT] [SEED]"""

import json
import sys
import tempfile
from collections import Counter
from contextlib import suppress
from fractions import Fraction
from pathlib import Path
from random import Random

from tests.support.certificates import STORED, check, findings, span, stored
from tests.support.edits import edited
from tests.support.falsehoods import falsehood
from verifier.inputs.losses import LOSSES
from verifier.kernel.formats.strict import load
from verifier.kernel.refusals import InputError, Rejected


def fresh_certificates(random, count):
    from tests.support.samples import random_atoms
    from verifier import Distribution, Problem

    for k in range(count):
        atoms = random_atoms(random, random.randint(3, 6), random.randint(1, 2))
        loss = random.choice([*LOSSES, "hinge", "hinge"])
        problem = Problem(Distribution(atoms), loss, bias=random.random() < 0.7)
        if certificate := problem.solve(route="direct").certificate:
            yield f"fresh-{k}", certificate


def forgeries(random, corpus):
    """Triples of a description, the JSON text of a false certificate, and its true original."""
    by_kind = {}
    for name, certificate in corpus.items():
        by_kind.setdefault(certificate["kind"], []).append(name)
    while True:
        kind = random.choices(sorted(by_kind), [2, 3, 3, 2, 1, 6])[0]
        name = random.choice(by_kind[kind])
        true, donors = corpus[name], [corpus[other]["proof"] for other in by_kind[kind]]
        how = random.choices(["real", "foreign", "edited", "duplicate key"], [2, 1, 10, 0.3])[0]
        proof = random.choice(donors) if how == "foreign" else true["proof"]
        for _ in range(random.choice([1, 1, 1, 2, 3]) * (how == "edited")):
            proof = edited(random, proof, donors)
        text = json.dumps({**true, "statement": falsehood(random, name, true), "proof": proof})
        if how == "duplicate key":  # a reader might see the first, and the checker the last
            text = f'{text[:-1]}, "statement": {json.dumps(true["statement"])}}}'
        yield (kind, how), text, true


def contradicts(true, proof):
    """Whether the proof would establish any value that the true certificate excludes."""
    stated = true["statement"]
    with suppress(Rejected, InputError):
        found = findings(stated["problem"], proof)
        is_weaker = found.status == "finite" and stated["optimum"] is not None
        if (found.status != stated["status"] and not is_weaker) or {
            found.unique,
            stated["unique"],
        } == {True, False}:
            return True
        for key in filter(stated.get, ("optimum", "best_error", "worst_error")):
            if getattr(found, key) is None:
                continue
            lower, upper = span(getattr(found, key))
            if upper < Fraction(stated[key]["lower"]) or Fraction(stated[key]["upper"]) < lower:
                return True
    return False


def attempt(count, seed, fresh=0):
    """How many of each sort were tried, and those that were accepted."""
    random, tried, accepted = Random(seed), Counter(), []
    corpus = {name: stored(name) for name in STORED} | dict(fresh_certificates(random, fresh))
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "forged.json")
        for _, (sort, text, true) in zip(range(count), forgeries(random, corpus), strict=False):
            tried[sort] += 1
            path.write_text(text)
            with suppress(Rejected, InputError):
                check(load(path))
                accepted.append(text)
            if sort[0] == "solution" and contradicts(true, json.loads(text)["proof"]):
                accepted.append(text)
    return tried, accepted


if __name__ == "__main__":
    count, seed = map(int, [*sys.argv[1:], *["20000", "1"][len(sys.argv) - 1 :]])
    tried, accepted = attempt(count, seed, fresh=200)
    for (kind, how), number in sorted(tried.items()):
        print(f"{kind:16}{how:15}{number:6}")
    print(*accepted, f"{tried.total():,} tried, {len(accepted)} accepted", sep="\n")
    sys.exit(bool(accepted))
