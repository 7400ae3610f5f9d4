"""The geometry of each curved cone that the kernel knows."""

from verifier.kernel import Cone

from .exponential import ExponentialGeometry
from .geometry import Geometry
from .power import PowerGeometry
from .second_order import SecondOrderGeometry

GEOMETRIES: dict[str, type[Geometry]] = {
    "second-order": SecondOrderGeometry,
    "exponential": ExponentialGeometry,
    "power": PowerGeometry,
}


def geometry_of(cone: Cone) -> Geometry:
    return GEOMETRIES[cone.name](cone)
