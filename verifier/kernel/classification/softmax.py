"""The rule `ellipsoid` for the softmax loss, which needs no cone for each atom.

With the class probabilities q, an atom's Hessian is the sum of q_k q_l (e_k - e_l)(e_k - e_l)' over
the pairs of classes, times x x'. Adding one number to a feature's weight in every class changes no
loss and no error. So where no ridge forbids that, the last class's weight is held where it is.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial, reduce
from itertools import chain, combinations, product
from typing import TypeAlias

from flint import arb, arb_mat

from ..arithmetic.ball_matrices import in_balls
from ..arithmetic.balls import to_balls, working_precision
from ..arithmetic.matrices import Matrix
from ..arithmetic.numbers import ZERO, Vector, rational
from ..limits import timed, within
from ..programs.ellipsoid import (
    PRECISION,
    enclosed,
    error_in_balls,
    least_curvature,
    weighted_gram,
)
from ..programs.findings import Findings
from ..programs.proofs import Ellipsoid
from ..programs.ridge import ridge_terms
from ..programs.rounded import Grams, RoundedMatrix, Terms
from ..refusals import expect, require
from ..syntax.evaluation import evaluate
from ..syntax.parser import parse
from ..syntax.trees import Expr
from ..theorem import SEAL, Theorem
from .multiclass import MulticlassProblem

SolvedSoftmax: TypeAlias = Theorem[MulticlassProblem, Ellipsoid, Findings]


def is_softmax(problem: MulticlassProblem) -> bool:
    """With no constraint, and no penalty but a ridge."""
    scores = problem.private_names
    wanted = (parse(f"logsumexp({', '.join(scores)}) - {own}") for own in scores)
    is_plain = not problem.sums_to_zero and set(problem.penalties) <= {"ridge"}
    return is_plain and all(map(_is_same_tree, problem.losses, wanted))


def _is_same_tree(a: Expr, b: Expr) -> bool:
    heads = [(x.op, x.value, x.token, len(x.args)) for x in (a, b)]
    return heads[0] == heads[1] and all(map(_is_same_tree, a.args, b.args))


def check_softmax(problem: MulticlassProblem, proof: Ellipsoid) -> SolvedSoftmax:
    require(is_softmax(problem), "of several classes, this rule takes only softmax and a ridge")
    table, values, count = problem.table, problem.settings, len(problem.losses)
    rows, masses = table.rows(problem.has_bias, values)
    classes = problem.classes
    if rows.height < table.size:
        classes = [classes[i] for i in table.live(values)]
    within("dense unknowns", width := rows.width * count)
    require(len(proof.point) == len(proof.radii) == width, f"expected {width} numbers")
    require(all(x > 0 for x in proof.radii), "a radius is not positive")
    c = rational(evaluate(problem.penalties["ridge"], values)) if problem.penalties else ZERO
    expect(c >= 0, "the ridge penalty is negative")
    ridged = table.dimension * count if c else 0
    held = range(ridged + count - 1, width, count)
    radii = [ZERO if j in held else r for j, r in enumerate(proof.radii)]
    with working_precision(PRECISION):
        if isinstance(rows, RoundedMatrix):
            terms, grams = rows.softmax_terms(classes, masses, proof)
        else:
            terms, grams = _terms_in_balls(rows, classes, masses, proof)
        hessian = _hessian(grams, rows.width, count)
        for j in range(ridged):
            hessian[j, j] += c
        least = least_curvature(hessian, radii, [j for j in range(width) if j not in held])
        found = enclosed([terms, ridge_terms(c, proof.point, ridged)], least, proof.point, radii)
    found = replace(found, unique=not held, encloses_all=not held)
    return Theorem(SEAL, problem, proof, found, found.lemmas)


def _hessian(grams: Grams, features: int, count: int) -> arb_mat:
    hessian = arb_mat(features * count, features * count)
    for pair, gram in timed(grams.items()):
        for i, j, k, m in product(range(features), range(features), pair, pair):
            hessian[i * count + k, j * count + m] += gram[i, j] if k == m else -gram[i, j]
    return hessian


def _terms_in_balls(
    rows: Matrix, classes: Sequence[int], masses: Vector, proof: Ellipsoid
) -> tuple[Terms, Grams]:
    count, matrix, weights = len(proof.point) // rows.width, in_balls(rows), to_balls(masses)
    point, box = list(map(arb, proof.point)), [arb(0, arb(r).upper()) for r in proof.radii]
    scores, moves = (
        zip(*(matrix.times(v[k::count]) for k in range(count)), strict=True) for v in (point, box)
    )
    value, slopes, least = arb(0), list[list[arb]](), list[list[arb]]()
    margins, reaches = list[arb](), list[arb]()
    for f, move, own, p in timed(zip(scores, moves, classes, weights, strict=True)):
        whole = sum((x.exp() for x in f), arb(0)).log()
        shares = [(x - whole).exp() for x in f]
        value += p * (whole - f[own])
        slopes.append([p * (q - 1 if k == own else q) for k, q in enumerate(shares)])
        reach = 2 * reduce(arb.max, (x.abs_upper() for x in move)).upper()  # of a difference
        least.append([q / reach.exp() for q in shares])
        margins.append(f[own] - reduce(arb.max, f[:own] + f[own + 1 :]))
        reaches.append(arb(0, reach.upper()))
    gradient = zip(*map(matrix.combine, map(list, zip(*slopes, strict=True))), strict=True)
    grams = {
        (k, m): weighted_gram(rows, [p * q[k] * q[m] for p, q in zip(weights, least, strict=True)])
        for k, m in combinations(range(count), 2)
    }
    error = partial(error_in_balls, masses, margins, reaches)
    return Terms(value, list(chain(*gradient)), error), grams
