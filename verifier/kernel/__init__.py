"""The trusted checker, which needs the standard library and python-flint, and searches nothing.

This is its front door. Other layers import from here, and from no file behind it.
"""

from .answers import Evidence, Ruled, Status
from .arithmetic.ball_matrices import in_balls
from .arithmetic.balls import from_ball, to_ball, to_balls, working_precision
from .arithmetic.exponentials import NeedsExponential, constant_bounds, exponential_powers
from .arithmetic.matrices import (
    Coordinates,
    IntegerMatrix,
    ListedMatrix,
    Matrix,
    ScaledMatrix,
    SparseMatrix,
    matrix_of,
    moved,
    null_space,
    over_one_denominator,
    rank,
)
from .arithmetic.numbers import (
    ONE,
    RELATIONS,
    ZERO,
    Enclosure,
    Number,
    Uncertain,
    Unsettled,
    Vector,
    between,
    dot,
    ends,
    is_uniform,
    rational,
    satisfies,
    signs_of,
    total,
)
from .arithmetic.radicals import LogSum, NeedsRoot, as_constant
from .arithmetic.semidefinite import Indefinite, Symmetric, is_semidefinite, squares_of
from .arithmetic.signs import ANY_SIGN, Cell, Polynomial, RationalFunction, unused
from .arithmetic.sparse import RIGHT, Row, SparseSystem, TooLong, equation, leading_columns
from .certificate import (
    BoundCertificate,
    Certificate,
    ClaimCertificate,
    GuaranteeCertificate,
    NearbyCertificate,
    SolutionCertificate,
    check_certificate,
    lacks_a_loss,
    problem_of,
)
from .claims.losses import AnyLoss, Test, Unknowns, ends_at_zero, is_interpolable, own_names
from .claims.monotone import Monotone
from .claims.nonconvex import Infimum, nearness_for
from .claims.points import (
    PointProof,
    ProblemProof,
    Subjects,
    Truth,
    along,
    is_nonconvex,
    proof_at,
    require_meaning,
    scores_in,
    subjects,
    truth_at,
)
from .claims.ranges import (
    Branching,
    Cases,
    Derived,
    EmptyCellProof,
    Exponent,
    Holds,
    Leaf,
    Open,
    Oracle,
    Outside,
    Root,
    Space,
    Step,
    after_step,
    cell_for,
    split_cell,
)
from .claims.regret import (
    EVERYWHERE,
    REGION,
    at_given_scores,
    convexity,
    for_each_prediction,
    lower_bound,
)
from .claims.regret_setting import RegretSetting
from .claims.smooth_models import FirstOrder, check_first_order, written_out
from .claims.statement import (
    EVERY,
    RESULTS,
    FormalStatement,
    Kind,
    Piece,
    Posed,
    Premise,
    calls_phi,
    is_plain,
    require_unreserved,
)
from .claims.verdicts import (
    Argument,
    ExampleLoss,
    Point,
    RangeProof,
    Refutation,
    RegretProof,
    Samples,
    Settled,
    check_claim,
)
from .classification.dual import Bisection, DualProof
from .classification.guarantee import GuaranteeProof, check_guarantee
from .classification.multiclass import MulticlassProblem, score_names
from .classification.problem import PENALTIES, FormalProblem
from .classification.question import Question, Setting, is_any_loss
from .classification.softmax import SolvedSoftmax, check_softmax, is_softmax
from .classification.table import TALL, WIDE, SparseTable, Table, within_table
from .classification.witness import Jensen, WitnessProof, check_witness, risk_program
from .cones.cone import Cone
from .cones.exponential import EXPONENTIAL
from .cones.linear import EQUAL_TO_ZERO, NONNEGATIVE
from .cones.power import PowerCone
from .cones.second_order import SECOND_ORDER
from .cones.semidefinite import SEMIDEFINITE, order_of, place_in_triangle, triangle
from .cones.table import CONES
from .formats.claims import write_point_proof
from .formats.strict import Json, load
from .formats.tables import write_atoms
from .formats.versions import read_certificate, read_problem, write_certificate, write_problem
from .functions.convex import (
    IDENTITY,
    Affine,
    Convex,
    Exp,
    Huber,
    Max,
    Power,
    Softplus,
    Sum,
    convex,
    is_nonnegative,
    loss_function,
)
from .functions.jets import Jet, jet_of
from .functions.pieces import (
    Coefficients,
    NoExactForm,
    Pieces,
    combined_pieces,
    constant_pieces,
    derivative,
    exact_pieces,
    greater_pieces,
    inside,
    pieces_difference,
    pieces_of,
    polynomial_product,
    polynomial_sum,
    roots_of,
    value_at,
)
from .functions.smooth import is_calibrated
from .functions.tails import asymptote, is_bounded_below
from .limits import LIMITS, time_left, time_limited, timed, within
from .models.affine import CONSTANT, Linear
from .models.forms import QuadraticForm
from .models.model import Model
from .models.nearby import (
    FARTHEST,
    Moves,
    SolvedNearby,
    check_nearby,
    costs_of,
    moved_program,
    posed_multipliers,
    shifted,
    sizes_of_rows,
)
from .programs.ball_blocks import BallBlock
from .programs.domain import OutsideDomain
from .programs.duality import Bound, check_bound
from .programs.findings import Findings
from .programs.gap import Unbalanced
from .programs.minimizers import Polyhedron
from .programs.minorant import minorant_of
from .programs.newton import newton_step
from .programs.program import Block, Constraints, Program
from .programs.proofs import (
    Branches,
    Curvature,
    Curve,
    Duality,
    Ellipsoid,
    Escape,
    Feasible,
    Gap,
    Infeasible,
    Minorant,
    Newton,
    OptimalSetProof,
    Proof,
    Ridge,
    Split,
    Stationary,
    Unbounded,
    WithDual,
    converted,
)
from .programs.ridge import ridge_of
from .programs.rules import Solved, check_solution
from .programs.scores import error_at, objective_at, score
from .programs.stationarity import Support, minimizers_of, supports_of
from .refusals import (
    InputError,
    NoClosedForm,
    OutOfTime,
    Rejected,
    TooLarge,
    Undefined,
    excerpt,
    expect,
    require,
)
from .syntax.calculus import NotSmooth, filled, substituted
from .syntax.calculus import derivative as differentiated
from .syntax.evaluation import (
    LOSS,
    Function,
    Values,
    evaluate,
    exact_value,
    exponential,
    holds,
    logarithm,
    on_the_cell,
    root,
    softplus_argument,
)
from .syntax.operators import FUNCTIONS, operator
from .syntax.parser import (
    NAME,
    QUALIFIED,
    decimal_value,
    parse,
    parse_cell,
    parse_proposition,
    plain,
)
from .syntax.signs import keeps_sign
from .syntax.trees import All, AnyOf, Comparison, Expr
from .theorem import LEMMAS
