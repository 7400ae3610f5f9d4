from fractions import Fraction

import pytest

from tests.support.certificates import (
    HINGE,
    LOGISTIC,
    bounded,
    exactly,
    problem,
    refused,
    replaced,
    span,
    stationary,
    stored,
)

BALLS = {"reach": "64", "precision": 128}


def enclosure(proof, loss=HINGE, nu="1/100", B="5", bias=True, below=False):
    return bounded({"loss": loss, "nu": nu, "B": B, "bias": bias}, proof, {}, below).findings


def dual(numbers, **more):
    return {"dual": {**dict(zip(("a", "kappa", "t", "mu"), numbers.split(), strict=True)), **more}}


def witness(rows, reference, proof):
    atoms = problem(rows)["atoms"]
    return {"witness": {"atoms": atoms, "reference": reference.split(), "proof": proof}}


def test_without_a_proof_the_guarantee_is_between_0_and_1():
    assert span(enclosure({}, nu="1", B="0")) == span(enclosure({}, nu="0")) == (0, 1)


@pytest.mark.parametrize(
    ("question", "message"),
    [
        ({"nu": "-1e-40"}, "nu"),
        ({"nu": "1 + 1e-40"}, "nu"),
        ({"B": "-1e-40"}, "B is negative"),
        ({"B": "1", "bias": False}, "B must exceed 1"),
    ],
)
def test_meaningless_questions(question, message):
    with refused(message):
        enclosure({}, **question)


class TestWitness:
    proof = {"witness": stored("guarantee-hinge")["proof"]["witness"]}  # noqa: RUF012

    def test_it_gives_the_lower_end(self):
        assert span(enclosure(self.proof)) == (Fraction(1, 10), 1)

    @pytest.mark.parametrize(("path", "value"), [((0, 1), "1e-20"), ((3, 0), "-1")])
    def test_an_atom_outside_the_ball(self, path, value):
        with refused(f"atom {path[0]} of the witness is outside the unit ball"):
            enclosure(replaced(self.proof, ("witness", "atoms", *path), value))

    def test_masses_that_sum_to_more_than_1(self):
        with refused("masses sum"):
            enclosure(replaced(self.proof, ("witness", "atoms", 3, 3), "1"))

    def test_a_reference_that_is_too_long(self):
        with refused("longer than B"):
            enclosure(self.proof, B="5 - 1e-40")

    def test_a_reference_with_too_much_margin_error(self):
        with refused("more margin error"):
            enclosure(self.proof, nu="1/100 - 1e-40")
        with refused("more margin error"):
            enclosure(replaced(self.proof, ("witness", "reference", 2), "4 - 1e-40"))

    def test_only_an_error_that_is_reached_counts(self):
        one_point = replaced(self.proof, ("witness", "proof"), stationary("5 10 4", [(3, "0")]))
        assert span(enclosure(one_point))[0] == Fraction(1, 100)

    def test_a_sample_without_a_minimizer(self):
        proof = witness("1 +1 1", "1 0", {"rule": "escape", "direction": ["1", "0"]})
        with refused("no minimizer"):
            enclosure(proof, "exp(-z)")

    def test_one_loss_says_nothing_of_every_loss(self):
        with refused("only Jensen"):
            enclosure(self.proof, "phi(z)")


class TestJensen:
    rows = "0 +1 1/4; 0 -1 1/4; 1 +1 2/5; 1 -1 1/10"
    moved = {"rule": "jensen", "direction": ["1", "0"]}  # noqa: RUF012

    def test_a_balanced_sample_errs_everywhere(self):
        proof = witness("0 +1 1/2; 0 -1 1/2", "0 1", {"rule": "jensen"})
        assert exactly(enclosure(proof, "phi(z)", "1/2")) == 1

    def test_one_point_may_lie_off_the_balance(self):
        proof = witness(self.rows, "0 1", self.moved)
        assert span(enclosure(proof, "phi(z)", "1/2", below=True))[0] == Fraction(1, 2)
        assert span(enclosure(proof, HINGE, "1/2"))[0] == Fraction(1, 2)
        for loss in ("phi(z)", "1 - z"):
            with refused("bounded below"):
                enclosure(proof, loss, "1/2")

    def test_a_sample_that_does_not_balance(self):
        with refused("do not balance"):
            enclosure(witness(self.rows, "0 1", {"rule": "jensen"}), nu="1/2")

    @pytest.mark.parametrize(
        "rest",
        [
            "1 +1 1/2",
            "1 +1 1/4; 1 +1 1/4",
            "1 +1 1/4; 1/2 -1 1/4",
            "1 +1 1/8; 1 -1 1/8; 1/2 +1 1/4",
        ],
    )
    def test_the_point_must_carry_both_labels(self, rest):
        with refused("exactly one point with both labels"):
            enclosure(witness(f"0 +1 1/4; 0 -1 1/4; {rest}", "0 1", self.moved), nu="1/2")


class TestDual:
    @pytest.mark.parametrize(
        ("question", "kappa"),
        [({}, 10), ({"bias": False}, 6), ({"B": "1/2"}, 2), ({"B": "3/2"}, 3)],
    )
    def test_the_hinge(self, question, kappa):
        assert span(enclosure(dual(f"0 {kappa} 1 1"), **question)) == (0, Fraction(kappa, 100))
        with refused("fails on a piece"):
            enclosure(dual(f"0 {kappa}-1e-40 1 1"), **question)

    def test_without_a_bias_B_may_be_just_above_1(self):
        assert span(enclosure(dual("0 5/2 1 1"), B="3/2", bias=False))[1] == Fraction(1, 40)

    def test_an_upper_end_above_1_is_1(self):
        assert span(enclosure(dual("0 10 1 1"), nu="1/2")) == (0, 1)

    def test_at_nu_0_noisy_atoms_do_not_count(self):
        assert exactly(enclosure(dual("0 0 1 0"), nu="0")) == 0
        with refused("fails"):
            enclosure(dual("0 0 1 0"), nu="1e-40")

    @pytest.mark.parametrize(
        ("numbers", "message"),
        [
            ("11 -1 1 1", "kappa"),
            ("0 10 1 -1e-40", "mu"),
            ("0 10 1 1+1e-40", "fails"),
            ("0 10 1-1e-40 0", "fails"),
        ],
    )
    def test_numbers_that_are_no_dual(self, numbers, message):
        with refused(message):
            enclosure(dual(numbers))

    @pytest.mark.parametrize("loss", ["phi(z)", "-z"])
    def test_it_needs_a_loss_that_is_bounded_below(self, loss):
        """For -z, these numbers once gave the upper end -100."""
        with refused("bounded below"):
            enclosure(dual("-100 0 101 0"), loss, "0", below=True)

    def test_the_far_clean_margin_counts_for_a_loss_that_rises_again(self):
        exact = {"loss": "(1 - z)^2", "nu": "0"}
        assert span(enclosure(dual("4/9 0 5/18 25/18"), **exact))[1] == Fraction(4, 9)
        with refused("fails"):
            enclosure(dual("4/9 0 5/18 25/18"), B="5 + 1e-30", **exact)

    def test_pieces_of_degree_3_need_balls(self):
        with refused("degree above 2"):
            enclosure(dual("1/2 100 1 1"), "max(0, 1 - z)^3")

    @pytest.mark.parametrize(
        ("loss", "proof"),
        [
            ("max(0, 1 - z, -1e30 - 1000*z)", dual("1/100 11 1 0")),
            ("max(0, 1 - z) + max(0, z - 1e30)", dual("1/100 11 1 0")),
            ("max(0, 1 - z) + max(0, 1 - z/1e30)", dual("1/100 11 1 1")),
            ("max(0, 1 - z) + max(0, 1 - z/1e30)", dual("1/100 11 1 1", **BALLS)),
        ],
    )
    def test_a_dual_that_fails_only_far_out_in_a_tail(self, loss, proof):
        assert span(enclosure(proof))[1] == Fraction(3, 25)
        with refused("fails"):
            enclosure(proof, loss)

    def test_a_quadratic_tail_needs_mu(self):
        with refused("fails"):
            enclosure(dual("0 1e30 1 0"), "max(0, 1 - z)^2")

    def test_a_tail_that_sinks_slowly(self):
        """psi = 1e-6 lasts to z = 1e9, where mu z psi is 1000."""
        loss = "max(0, 1 - z) + max(0, 1000 - z/1e6)"
        with refused("in a tail"):
            enclosure(dual("1/2 20 1 1", **BALLS), loss)
        with refused("in a tail"):
            enclosure(dual("999 20 1 1", **BALLS), loss)
        assert span(enclosure(dual("1001 20 1 1", **BALLS), loss)) == (0, 1)

    def test_a_tail_that_sinks_onto_another_level(self):
        proof = stored("guarantee-logistic")["proof"]
        _, upper = span(enclosure({"dual": proof["dual"]}, f"{LOGISTIC} + 7"))
        assert Fraction("0.1704333") < upper < Fraction("0.1704334")

    @pytest.mark.parametrize(
        ("name", "factor"),
        [("kappa", "0.999999"), ("a", "0.99"), ("t", "0.999"), ("mu", "1.001"), ("mu", "0.99")],
    )
    def test_the_logistic_dual_has_no_room(self, name, factor):
        numbers = stored("guarantee-logistic")["proof"]["dual"]
        with refused("fails"):
            enclosure({"dual": {**numbers, name: f"{factor}*{numbers[name]}"}}, LOGISTIC)

    @pytest.mark.parametrize(
        ("change", "message"),
        [
            ({"reach": "0"}, "too small"),
            ({"precision": 31}, "too small"),
            ({"precision": 32769}, "limit on precision"),
            ({"reach": "1e100"}, "more bits"),
            ({"reach": "1/2"}, "in a tail"),
        ],
    )
    def test_balls_that_show_nothing(self, change, message):
        with refused(message):
            enclosure(dual("1/100 11 1 1", **BALLS | change))
