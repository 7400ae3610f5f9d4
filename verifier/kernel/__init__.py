"""The trusted checker, which needs the standard library and python-flint, and searches nothing.

This is its front door. Other layers import from here, and from no file behind it.
"""

from .arithmetic.balls import to_ball, working_precision
from .arithmetic.matrices import (
    Coordinates,
    IntegerMatrix,
    ListedMatrix,
    Matrix,
    matrix_of,
    moved,
    null_space,
    rank,
)
from .arithmetic.numbers import (
    ONE,
    RELATIONS,
    ZERO,
    Enclosure,
    Number,
    Unsettled,
    Vector,
    between,
    dot,
    ends,
    rational,
    signs_of,
    total,
)
from .arithmetic.signs import ANY_SIGN, Cell, Polynomial, RationalFunction
from .certificate import (
    Certificate,
    ClaimCertificate,
    GuaranteeCertificate,
    SolutionCertificate,
    check_certificate,
    problem_of,
)
from .claims.points import PointProof, Truth, proof_at, subjects, truth_at
from .claims.ranges import Absurd, Cases, Holds, Leaf, Open, Outside, split_cell
from .claims.statement import RESULTS, FormalStatement, Piece, Premise
from .claims.verdicts import Argument, Point, RangeProof, Refutation, Samples, Settled, check_claim
from .classification.dual import Bisection, DualProof
from .classification.guarantee import GuaranteeProof, check_guarantee
from .classification.problem import PENALTIES, FormalProblem
from .classification.question import Question, Setting, is_any_loss
from .classification.table import Table, within_table
from .classification.witness import Jensen, WitnessProof, risk_program
from .formats.proofs import write_point_proof
from .formats.strict import Json, load
from .formats.tables import write_atoms
from .formats.version_1 import write_problem
from .formats.versions import read_certificate, read_problem, write_certificate
from .functions.convex import Affine, Convex, Exp, Huber, Max, Power, Softplus, Sum, is_nonnegative
from .functions.jets import Jet, jet_of
from .functions.pieces import NoExactForm, Pieces, derivative, pieces_of, value_at
from .functions.tails import asymptote, is_bounded_below
from .limits import LIMITS, time_left, time_limited, timed, within
from .programs.ball_blocks import BallBlock
from .programs.findings import Findings
from .programs.minimizers import Polyhedron
from .programs.program import AtLeast, Block, Program
from .programs.proofs import (
    Branches,
    Curvature,
    Escape,
    Proof,
    Split,
    Stationary,
    Survey,
    Unbounded,
    converted,
)
from .programs.rules import Solved, check_solution
from .programs.stationarity import minimizers_of, supports_of
from .refusals import InputError, OutOfTime, Rejected, Undefined, excerpt, expect, require
from .syntax.evaluation import Values, evaluate, holds
from .syntax.parser import NAME, decimal_value, parse, parse_cell, parse_proposition, plain
from .syntax.trees import All, Comparison, Expr
from .theorem import LEMMAS
