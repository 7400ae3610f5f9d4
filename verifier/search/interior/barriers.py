"""Each kind of cone along the central path, in floats or in long floats.

A step changes the dual by `target - scaled(ds)`, where ds is the change of the slacks.
"""

from itertools import pairwise

import numpy as np

from verifier.kernel import CONSTANT, NONNEGATIVE, SEMIDEFINITE, ZERO, timed

from ..cones.table import geometry_of
from .arrays import Indices, Reals, Sparse, cast, floats, inverse, product, settled
from .pencils import Slacks, linear_part


class Barrier:
    """The slacks s and the dual z are vectors, or matrices. `rows` are about `used` variables."""

    def __init__(self, part: Slacks, is_long: bool):
        self.part, self.is_long, self.degree = part, is_long, part.order
        self.cells = np.array(
            [k for k, form in enumerate(part.forms) if form.keys() - {CONSTANT}], int
        )
        linear = [linear_part(part.forms[k]) for k in self.cells.tolist()]
        self.used = np.array(sorted(set().union(*linear)), int)
        numbers = {j: k for k, j in enumerate(self.used.tolist())}
        own = [{numbers[j]: x for j, x in row.items()} for row in timed(linear)]
        self.rows = Sparse.of(own, len(numbers), is_long)
        self.columns = self.rows.transposed()
        constants = np.array([form.get(CONSTANT, ZERO) for form in part.forms], object)
        self.constant = self.unpacked(cast(constants, is_long))

    def unpacked(self, cells: Reals) -> Reals:
        return cells

    def packed_dual(self, z: Reals) -> Reals:
        """As the multipliers of its forms."""
        return z.ravel()

    def change(self, dx: Reals) -> Reals:
        cells = cast(np.zeros(1), self.is_long).repeat(len(self.part.forms))
        cells[self.cells] = self.rows @ dx[self.used]
        return self.unpacked(cells)

    def adjoint(self, z: Reals) -> Reals:
        return self.columns @ self.packed_dual(z)[self.cells]

    def start(self, size: float) -> tuple[Reals, Reals]:
        return np.full(self.degree, size), np.full(self.degree, size)

    def prepare(self, s: Reals, z: Reals) -> None:
        self.s, self.z, self.inverse = s, z, settled(1 / s)

    def scaled(self, ds: Reals) -> Reals:
        return self.z * self.inverse * ds

    def target(self, mu: float, ds: Reals | None = None, dz: Reals | None = None) -> Reals:
        """With a predictor's changes, it has Mehrotra's correction."""
        return (mu if ds is None or dz is None else mu - ds * dz) * self.inverse - self.z

    def schur(self) -> Reals:
        weights, rows = (self.z * self.inverse)[self.cells], self.rows
        if not self.is_long:
            return (self.columns.floats @ (rows.floats * weights[:, None])).toarray()
        return self.columns @ (rows.dense() * weights[:, None])

    def longest(self, ds: Reals, dz: Reals) -> float:
        """The step to the boundary, or 2 if that is further."""
        return 1 / max(0.5, -floats(ds / self.s).min(), -floats(dz / self.z).min())

    def is_central(self, s: Reals, z: Reals, mu: float, width: float) -> bool:
        """This matters only beside a cone that is not symmetric, which must stay near the path."""
        return float((s * z).sum()) > self.degree * mu / 20


class MatrixBarrier(Barrier):
    """With the direction of Helmberg, Kojima and Monteiro."""

    def __init__(self, part: Slacks, is_long: bool):
        self.j, self.i = np.tril_indices(part.order)
        super().__init__(part, is_long)
        self.counts = np.where(self.i == self.j, 1, 2)
        self.roots = [cast(np.eye(self.degree), is_long)] * 2
        columns, order = self.columns, self.degree
        spans = np.searchsorted(columns.rows, np.arange(len(self.used) + 1))
        self.matrices: list[tuple[Indices, Reals]] = []
        if 2 * len(self.cells) ** 2 > 3 * len(self.used) * order**2:
            for a, b in pairwise(spans):
                cells = self.cells[columns.columns[a:b]]
                lines, (i, j) = (
                    np.unique(np.r_[self.i[cells], self.j[cells]], return_inverse=True)[0],
                    (self.i[cells], self.j[cells]),
                )
                i, j = np.searchsorted(lines, i), np.searchsorted(lines, j)
                own = cast(np.zeros((len(lines),) * 2), is_long)
                own[i, j] = own[j, i] = columns.values[a:b]
                self.matrices.append((lines, own))

    def unpacked(self, cells: Reals) -> Reals:
        matrix = cells[:1].repeat(self.degree**2).reshape(self.degree, self.degree)
        matrix[self.i, self.j] = matrix[self.j, self.i] = cells
        return matrix

    def packed_dual(self, z: Reals) -> Reals:
        return z[self.i, self.j] * self.counts

    def start(self, size: float) -> tuple[Reals, Reals]:
        return size * np.eye(self.degree), size * np.eye(self.degree)

    def prepare(self, s: Reals, z: Reals) -> None:
        """Each root R keeps R M R' near the identity, so that floats can find the step's length."""
        self.s, self.z, self.inverse = s, z, inverse(s)
        for k, (matrix, root) in enumerate(zip((s, z), self.roots, strict=True)):
            near = floats(product(root, matrix, root.T)) if self.is_long else floats(matrix)
            factor = cast(np.linalg.inv(np.linalg.cholesky(near)), self.is_long)
            self.roots[k] = product(factor, root) if self.is_long else factor

    def scaled(self, ds: Reals) -> Reals:
        return _symmetric(product(self.z, ds, self.inverse))

    def target(self, mu: float, ds: Reals | None = None, dz: Reals | None = None) -> Reals:
        target = mu * self.inverse - self.z
        return (
            target
            if ds is None or dz is None
            else target - _symmetric(product(dz, ds, self.inverse))
        )

    def schur(self) -> Reals:
        """By pairs of cells, or by variables, whichever is less work."""
        z, w, i, j = self.z, self.inverse, self.i[self.cells], self.j[self.cells]
        halves = self.counts[self.cells] / 2
        if self.matrices:
            products = (product(z[:, lines], own, w[lines]) for lines, own in timed(self.matrices))
            return self.columns @ np.array([(p[i, j] + p[j, i]) * halves for p in products]).T
        if (i == j).all():
            return self.columns @ (self.columns @ (z[np.ix_(i, i)] * w[np.ix_(i, i)])).T
        crossed = z[np.ix_(i, j)] * w[np.ix_(j, i)]
        pairs = crossed + crossed.T + z[np.ix_(i, i)] * w[np.ix_(j, j)]
        pairs = (pairs + z[np.ix_(j, j)] * w[np.ix_(i, i)]) * np.outer(halves, halves)
        return self.columns @ (self.columns @ pairs).T

    def longest(self, ds: Reals, dz: Reals) -> float:
        pairs = zip(self.roots, (ds, dz), strict=True)
        rates = (np.linalg.eigvalsh(floats(product(root, d, root.T)))[0] for root, d in pairs)
        return 1 / max(0.5, *(-rate for rate in rates))


class CurvedBarrier(Barrier):
    """Exponential or power cones, one to a row. It scales by the primal barrier (Skajaa and Ye)."""

    def __init__(self, part: Slacks, is_long: bool):
        super().__init__(part, is_long)
        self.geometry = geometry_of(part.cone)

    def unpacked(self, cells: Reals) -> Reals:
        return cells.reshape(-1, 3)

    def start(self, size: float) -> tuple[Reals, Reals]:
        s = np.tile(size * np.array(self.geometry.centre(3), float), (self.degree // 3, 1))
        return s, -(size**2) * self.geometry.barrier(s).gradient

    def prepare(self, s: Reals, z: Reals) -> None:
        self.s, self.z, (_, self.gradient, hessian) = s, z, self.geometry.barrier(s)
        self.hessian = settled(hessian * ((s * z).sum(axis=1) / 3)[:, None, None])

    def scaled(self, ds: Reals) -> Reals:
        return (self.hessian * ds[:, None, :]).sum(axis=2)

    def target(self, mu: float, ds: Reals | None = None, dz: Reals | None = None) -> Reals:
        return -mu * self.gradient - self.z

    def schur(self) -> Reals:
        rows = cast(np.zeros((self.degree, len(self.used))), self.is_long)
        rows[self.cells] = self.rows.dense()
        runs = rows.reshape(-1, 1, 3, len(self.used))
        scaled = (self.hessian[:, :, :, None] * runs).sum(axis=2).reshape(rows.shape)
        return self.columns @ scaled[self.cells]

    def longest(self, ds: Reals, dz: Reals) -> float:
        return 2.0  # `is_central` shortens it

    def is_central(self, s: Reals, z: Reals, mu: float, width: float) -> bool:
        """Within a width of 1, the dual is inside its cone."""
        is_inside, gradient, hessian = self.geometry.barrier(s)
        own = (s * z).sum(axis=1) / 3
        if not is_inside or not (floats(own) > mu / 20).all():
            return False
        miss, (a, b, c) = z / own[:, None] + gradient, hessian.transpose(1, 0, 2)
        adjugate = np.stack([np.cross(b, c), np.cross(c, a), np.cross(a, b)], axis=1)
        squares = (adjugate * miss[:, :, None] * miss[:, None, :]).sum(axis=(1, 2))
        return bool((np.abs(floats(squares / (adjugate[:, 0] * a).sum(axis=1))) < width**2).all())


def barrier_of(part: Slacks, is_long: bool) -> Barrier:
    kinds = {NONNEGATIVE: Barrier, SEMIDEFINITE: MatrixBarrier}
    return kinds.get(part.cone, CurvedBarrier)(part, is_long)


def _symmetric(matrix: Reals) -> Reals:
    return (matrix + matrix.T) / 2
