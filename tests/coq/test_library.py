"""The library's lemmas, what they assume, and that its decision procedure can say no."""

import re
from pathlib import Path

from tests.support.in_coq import judged_by_hand, needs_coq
from verifier.coq.checking import unknown_axioms
from verifier.coq.sources import library, needs_interval
from verifier.kernel import LEMMAS

HEAD = "From Verifier Require Import Replay Exponentials MeanValue.\n"
# The export says "not covered" of each rule that needs one of these.
ONLY_ON_PAPER = {"first-order", "regret", "excess-risk", "rounding", "minorant", "nearby", "slater"}
ONLY_ON_PAPER |= {"tangent-cone"}


def coq_names():
    page = (Path(__file__).parents[2] / "docs" / "trust.md").read_text()
    rows = re.findall(r"^\| `([a-z-]+)` \|.*\| (.*) \|$", page, re.M)
    return {lemma: re.findall(r"`(\w+)`", names) for lemma, names in rows if lemma in LEMMAS}


def test_nothing_is_admitted():
    words = r"\b(Admitted|admit|Axiom|Parameter|Conjecture|Abort|Unset|native_compute)\b"
    assert [name for name, text in library().items() if re.search(words, text)] == []


def test_only_one_file_needs_interval():
    assert list(filter(needs_interval, library())) == ["Numerics"]


@needs_coq
def test_each_lemma_in_the_manual_is_proved_from_the_standard_axioms():
    names = coq_names()
    assert set(names) == set(LEMMAS)
    assert {lemma for lemma, own in names.items() if not own} == ONLY_ON_PAPER
    together = ", ".join(f"@{name}" for own in names.values() for name in own)
    source = f"{HEAD}Definition lemmas := ({together}).\nDefinition claim := let _ := lemmas in I."
    assert judged_by_hand(source) == ("accepted", None)


@needs_coq
def test_an_admitted_lemma_is_rejected():
    source = f"{HEAD}Lemma gap : 1 = 2. Admitted.\nDefinition claim := let _ := gap in I."
    assert judged_by_hand(source) == ("rejected", "it assumes By_hand.gap")


def test_machine_arithmetic_is_only_for_theorems_that_use_intervals():
    output = "Axioms:\nPrimInt63.add : int\n  -> int\nClassical_Prop.classic : P"
    assert unknown_axioms(output, allows_machine_numbers=True) == []
    assert unknown_axioms(output, allows_machine_numbers=False) == ["PrimInt63.add"]
    assert unknown_axioms("", allows_machine_numbers=True) != []


@needs_coq
def test_a_cell_settles_only_what_follows_from_its_signs():
    true = ["x * y < 0", "y / x ^ 3 < 0", "Rmax x (x + y) = x", "0 <= (x - y + 1) ^ 2", "x / x = 1"]
    true += ["(x - x) * Rmax 0 ((x + y) / x) = 0"]
    open_or_false = [
        "(x - x) * (1 / (x + y)) = 0",
        "x * Rmax 0 (x + y) = 0",
        "x + y > 0",
        "x * y > 0",
        "0 < (x + y) ^ 2",
        "(x + y) / (x + y) = 1",
        "1 / 0 = 0",
    ]
    goals = [f"assert ({x}) by settle." for x in true]
    goals += (f"Fail assert ({x}) by settle." for x in open_or_false)
    source = (
        f"{HEAD}Lemma signs x y : 0 < x /\\ y < 0 -> True.\n"
        f"intros H. range_over [x; y]. learn H. {' '.join(goals)} exact I. Qed.\n"
        "Definition claim := let _ := signs in I."
    )
    assert judged_by_hand(source) == ("accepted", None)
