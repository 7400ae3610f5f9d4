"""Every cone that a certificate may name."""

from .cone import Cone
from .exponential import Exponential
from .linear import Nonnegative, Zero
from .power import PowerCone
from .second_order import SecondOrder
from .semidefinite import Semidefinite

CONES: dict[str, type[Cone]] = {
    kind.name: kind
    for kind in (Nonnegative, Zero, SecondOrder, Exponential, PowerCone, Semidefinite)
}
