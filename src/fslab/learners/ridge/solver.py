"""Ridge coefficients for a batch of column subsets, from one decomposition of their common base.

With the base's Gram matrix ``G = V diag(λ) V'``, the inverse of ``G + αI`` is known for every
penalty α. A subset borders that system: a column that enters brings its products with the others,
and one that leaves brings the constraint that its coefficient is 0. What is then left to solve is
the Schur complement, which has one row for each flipped column.
"""

import math
from typing import NamedTuple

import numpy as np

from fslab.data.subsets import Subsets
from fslab.kernels.jit import kernel


class Problem(NamedTuple):
    """Least squares without an intercept. The rows need only have the true inner products."""

    X: np.ndarray  #: of shape (columns, rows)
    y: np.ndarray
    alphas: np.ndarray  #: the penalties to choose from
    degrees_of_freedom: float


class Spectrum(NamedTuple):
    """The eigendecomposition of the base's Gram matrix. A wide base's lacks the null space."""

    values: np.ndarray
    vectors: np.ndarray  #: of shape (base columns, rank)
    components: np.ndarray  #: ``vectors.T @ X[base]``


class Solutions(NamedTuple):
    base: np.ndarray  #: the coefficients of the base's columns, of shape (subsets, base columns)
    flips: np.ndarray  #: one for each of the batch's flips; 0 for a column that leaves
    alphas: np.ndarray  #: each subset's penalty


def solve(problem: Problem, subsets: Subsets) -> Solutions:
    """Fit each subset, with the penalty that has the highest marginal likelihood for it."""
    X = problem.X[subsets.base]
    if len(X) <= X.shape[1]:
        values, vectors = np.linalg.eigh(X @ X.T)
    else:
        values, duals = np.linalg.eigh(X.T @ X)
        real = values > len(values) * np.finfo(float).eps * values[-1]
        values, vectors = values[real], X @ duals[:, real] / np.sqrt(values[real])
    spectrum = Spectrum(values.clip(min=0), np.ascontiguousarray(vectors), vectors.T @ X)
    shapes = (subsets.size, len(X)), (len(subsets.flips),), (subsets.size,)
    solutions = Solutions(*(np.zeros(shape) for shape in shapes))
    _solve_each(problem, spectrum, subsets, subsets.base.cumsum() - 1, solutions)
    return solutions


@kernel(fastmath={"reassoc"})
def _dot(a: np.ndarray, b: np.ndarray) -> float:
    """Unlike a matrix product, this rounds the same way in any batch."""
    total = 0.0
    for i in range(len(a)):
        total += a[i] * b[i]
    return total


@kernel
def _solve_each(
    problem: Problem, spectrum: Spectrum, subsets: Subsets, position: np.ndarray, out: Solutions
) -> None:
    """``position`` is each base column's place in the base."""
    X, y, alphas, degrees_of_freedom = problem
    values, vectors, components = spectrum
    rank = len(values)
    products, inverse = np.empty(rank), np.empty((len(alphas), rank))
    unexplained, log_determinant = np.full(len(alphas), _dot(y, y)), np.zeros(len(alphas))
    for r in range(rank):
        products[r] = _dot(components[r], y)
        for g, alpha in enumerate(alphas):
            inverse[g, r] = 1 / (values[r] + alpha)
            unexplained[g] -= products[r] ** 2 * inverse[g, r]
            log_determinant[g] += math.log1p(values[r] / alpha)
    scratch = np.empty(rank)
    for s in range(len(out.alphas)):
        flips = subsets.flips[subsets.edges[s] : subsets.edges[s + 1]]
        m, leaves = len(flips), subsets.base[flips]
        # Each flip's border in the eigenbasis, and the corner where the borders meet. The last
        # entries of both stand for the right-hand side.
        border, corner = np.empty((m + 1, rank)), np.zeros((m, m + 1))
        for r in range(rank):
            border[m, r] = products[r]
        for a, j in enumerate(flips):
            for r in range(rank):
                border[a, r] = vectors[position[j], r] if leaves[a] else _dot(components[r], X[j])
            corner[a, m] = 0.0 if leaves[a] else _dot(X[j], y)
            for b in range(a + 1):
                if not (leaves[a] or leaves[b]):
                    corner[b, a] = _dot(X[j], X[flips[b]])
                elif leaves[a] and leaves[b] and rank < len(vectors):  # in the null space
                    corner[b, a] = _dot(border[a], border[b]) - (a == b)

        system, best, least = np.empty((m, m + 1)), len(alphas) - 1, np.inf
        for g in range(len(alphas) if len(alphas) > 1 else 0):
            _eliminate(border, corner, leaves, alphas[g], inverse[g], scratch, system)
            left, volume = unexplained[g], log_determinant[g]
            for a in range(m):
                left -= system[a, m] ** 2 / system[a, a]
                volume += np.log(system[a, a] * (-alphas[g] if leaves[a] else 1 / alphas[g]))
            deviance = degrees_of_freedom * np.log(left) + volume
            if deviance < least:
                best, least = g, deviance

        alpha = out.alphas[s] = alphas[best]
        _eliminate(border, corner, leaves, alpha, inverse[best], scratch, system)
        for r in range(rank):
            scratch[r] = products[r] * inverse[best, r]
        for a in range(m - 1, -1, -1):
            unknown = system[a, m] / system[a, a]
            for b in range(a):
                system[b, m] -= system[b, a] * unknown
            out.flips[subsets.edges[s] + a] = 0.0 if leaves[a] else unknown
            outside = 1 / alpha if leaves[a] and rank < len(vectors) else 0.0
            for r in range(rank):
                scratch[r] -= border[a, r] * unknown * (inverse[best, r] - outside)
        for at in range(len(vectors)):
            out.base[s, at] = _dot(vectors[at], scratch)
        for a in range(m):
            if leaves[a]:
                out.base[s, position[flips[a]]] = 0.0


@kernel
def _eliminate(
    border: np.ndarray,
    corner: np.ndarray,
    leaves: np.ndarray,
    alpha: float,
    inverse: np.ndarray,
    scratch: np.ndarray,
    system: np.ndarray,
) -> None:
    """Write the Schur complement and its right-hand side, made triangular, into ``system``.

    It is positive definite on the columns that enter and negative definite on those that leave,
    so it needs no pivoting.
    """
    m = len(leaves)
    for a in range(m):
        for r in range(len(inverse)):
            scratch[r] = border[a, r] * inverse[r]
        for b in range(a, m + 1):
            own = corner[a, b] / alpha if leaves[a] else corner[a, b] + alpha * (a == b)
            system[a, b] = own - _dot(scratch, border[b])
        for done in range(a):
            factor = system[done, a] / system[done, done]
            for b in range(a, m + 1):
                system[a, b] -= factor * system[done, b]


@kernel
def predict(solutions: Solutions, subsets: Subsets, X: np.ndarray, out: np.ndarray) -> None:
    """Add each subset's linear function of ``X``, of shape (columns, rows), to ``out``."""
    base = np.flatnonzero(subsets.base)
    for s in range(len(out)):
        for at, j in enumerate(base):
            coefficient = solutions.base[s, at]
            for i in range(X.shape[1]):
                out[s, i] += coefficient * X[j, i]
        for at in range(subsets.edges[s], subsets.edges[s + 1]):
            coefficient, j = solutions.flips[at], subsets.flips[at]
            for i in range(X.shape[1]):
                out[s, i] += coefficient * X[j, i]
