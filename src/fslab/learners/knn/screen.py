"""kNN's votes on many complete, numeric rows, from few exact distances.

A matrix product in single precision gives a floor under each squared distance. The exact one is
needed only where the floor is within the k-th least so far, so the votes are those of a full scan.
"""

from typing import NamedTuple

import numpy as np

from fslab.kernels.jit import kernel

#: One product is of this many test rows by training rows, and stays in the processor's cache.
BATCH, TILE = 64, 1024


def screening_pays(n_test: int, n_train: int, n_columns: int) -> bool:
    """Few rows do not repay setting up, and with very many columns the floors are too low."""
    return n_test >= BATCH and n_train >= 4 * TILE and n_columns <= 2000


class Candidates(NamedTuple):
    """The training rows, ready to be multiplied by ``(-2 * query, 1)``."""

    points: np.ndarray  #: (rows, columns), exact
    tiles: np.ndarray  #: (tiles, columns + 1, rows): centred values, and last their squared norm
    center: np.ndarray
    shrink: float  #: takes from a squared norm more than rounding can add to a product

    @classmethod
    def of(cls, points: np.ndarray) -> Candidates:
        """From scaled values of shape (columns, rows)."""
        n_columns, n_rows = points.shape
        center, shrink = points.mean(axis=1), 1 - (n_columns + 8) * 2.0**-22
        rough = np.zeros((n_columns + 1, -(-n_rows // TILE) * TILE), np.float32)
        centred = points - center[:, None]
        rough[:-1, :n_rows] = centred
        rough[-1, :n_rows] = shrink * np.einsum("jt,jt->t", centred, centred)
        tiles = rough.reshape(n_columns + 1, -1, TILE).swapaxes(0, 1).copy()
        return cls(points.T.copy(), tiles, center, shrink)


@kernel
def keep_nearest(nearest: np.ndarray, distance: float) -> None:
    """Put a distance among the rising ``nearest``, whose last it beats."""
    slot = len(nearest) - 1
    while slot and nearest[slot - 1] > distance:
        nearest[slot] = nearest[slot - 1]
        slot -= 1
    nearest[slot] = distance


@kernel
def poll_screened(
    screen: Candidates,
    edges: np.ndarray,
    targets: np.ndarray,
    k: int,
    queries: np.ndarray,
    out: np.ndarray,
) -> None:
    """Write the polls for ``queries``, of shape (at most ``BATCH`` rows, columns)."""
    (n_queries, n_columns), n_rows = queries.shape, len(screen.points)
    factors = np.ones((n_queries, n_columns + 1), np.float32)
    offsets = np.empty(n_queries)
    for i in range(n_queries):
        offsets[i] = n_columns  # the exact terms are rounded to whole numbers
        for j in range(n_columns):
            centred = queries[i, j] - screen.center[j]
            factors[i, j] = -2 * centred
            offsets[i] -= screen.shrink * centred * centred
    nearest, floors = np.full((n_queries, k), np.inf), np.empty((n_queries, TILE), np.float32)
    found = [(0, 0, 0.0)][:0]
    for number in range(len(screen.tiles)):
        np.dot(factors, screen.tiles[number], floors)
        for i in range(n_queries):
            limit, n_close = nearest[i, -1] + offsets[i], np.int32(0)
            rough_limit = np.nextafter(np.float32(limit), np.float32(np.inf))
            for at in range(TILE):
                n_close = np.int32(n_close + np.int32(floors[i, at] <= rough_limit))
            for at in range(min(TILE, n_rows - number * TILE) if n_close else 0):
                if floors[i, at] > limit:
                    continue
                row, distance = number * TILE + at, 0.0
                for j in range(n_columns):
                    distance += np.rint((queries[i, j] - screen.points[row, j]) ** 2)
                if distance <= nearest[i, -1]:
                    found.append((i, row, distance))
                    keep_nearest(nearest[i], distance)
                    limit = nearest[i, -1] + offsets[i]
    out[:] = 0.0
    for i, row, distance in found:
        if distance <= nearest[i, -1]:
            out[i, np.searchsorted(edges, row, "right") - 1] += 1
            if len(targets):
                out[i, 1] += targets[row]
