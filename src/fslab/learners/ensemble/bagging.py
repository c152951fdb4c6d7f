"""Trees on bootstrap samples, each with the record of the rows that it drew."""

from typing import NamedTuple

import numpy as np
from numba import int64

from fslab.data.table import INDEX, Table
from fslab.kernels.hashing import draw_below, extend_hash
from fslab.kernels.interrupts import uninterrupted
from fslab.kernels.jit import kernel
from fslab.kernels.threads import map_blocks, parallel_map, using_threads
from fslab.learners.ensemble.base import as_copies, standardized
from fslab.learners.ensemble.binning import Bins
from fslab.learners.ensemble.growing import grow_tree
from fslab.learners.ensemble.histogram import Targets
from fslab.learners.ensemble.predicting import FlatTrees
from fslab.learners.ensemble.shuffling import out_of_bag_rises
from fslab.learners.ensemble.workspace import GrowingTree, Rules

#: Roughly the elementary steps that one row costs one tree.
_GROWING_STEPS = 100
#: A kernel cannot be interrupted, so one call grows trees on at most this many rows in all.
_ROWS_PER_CALL = 200_000
#: Importances are summed in this many parts of the forest, whatever the number of threads.
_PARTS = 8


class Population(NamedTuple):
    """What bootstraps draw from: each draw takes all rows of one unit, ``copies`` times each."""

    units: np.ndarray  #: the units, each once for each of its chances to be drawn
    unit_of: np.ndarray  #: for each training row
    copies: np.ndarray
    n_draws: int  #: with 0, every unit is taken as often as it is listed


class Bag(NamedTuple):
    trees: FlatTrees
    seeds: np.ndarray
    in_bag: np.ndarray  #: of shape (trees, rows of the table)

    def importances(self, table: Table, rows: np.ndarray, batches: np.ndarray) -> np.ndarray:
        """The mean tree's rise in squared error on the rows that it left out, when a column is
        shuffled, as a share of the target's variance. The shape is (columns, batches), where
        ``batches`` gives each row's, and a column's entries add up to its importance."""
        if table.n_classes:
            truth = np.eye(table.n_classes)[table.y[rows]]
        else:
            values, span = standardized(table, rows)
            truth = span * values[rows, None]
        data = table.values, rows, truth, table.weights[rows], batches.astype(INDEX)
        rises = parallel_map(
            lambda part: out_of_bag_rises(self.trees, part, self.seeds, self.in_bag, *data),
            np.array_split(np.arange(len(self.seeds)), _PARTS),
        )
        weights = table.weights[rows]
        variance = np.average((truth - np.average(truth, 0, weights)) ** 2, 0, weights).sum()
        left_out = (len(self.seeds) - self.in_bag.sum(axis=0)[rows]) @ weights
        return sum(rises[1:], rises[0]) / (variance * left_out or 1)


def rows_by_content(table: Table, rows: np.ndarray, columns: np.ndarray, bins: Bins) -> Population:
    """Rows in an order that only their cells decide, and once for each unit of weight.

    A forest then does not depend on the order of the rows, and weighing a row is repeating it.
    """
    order = np.lexsort((table.y[rows], _row_hashes(bins.codes, rows, columns))).astype(INDEX)
    units = np.repeat(order, as_copies(table, rows)[0][rows[order]])
    return Population(units, np.arange(len(rows), dtype=INDEX), np.ones_like(rows), len(units))


def rows_by_cluster(table: Table, rows: np.ndarray, clusters: np.ndarray) -> Population:
    """Whole clusters, so that a tree knows nothing of the rows that it leaves out."""
    units = np.arange(clusters.max() + 1, dtype=INDEX)
    return Population(units, clusters.astype(INDEX), as_copies(table, rows)[0][rows], len(units))


def grow_bag(
    table: Table,
    rows: np.ndarray,
    columns: np.ndarray,
    bins: Bins,
    rules: Rules,
    population: Population,
    n_trees: int,
    seed: int,
) -> Bag:
    """Leaves hold the classes' shares, or the target's deviation from its mean."""
    seeds = np.random.default_rng(seed % 2**32).integers(2**62, size=n_trees)
    in_bag, weights = np.zeros((n_trees, len(table.rows)), bool), as_copies(table, rows)[1]
    values, span = (weights, 1.0) if table.n_classes else standardized(table, rows)
    values, labels = values * weights, table.y if table.n_classes else table.rows
    stride = max(1, _ROWS_PER_CALL // len(rows))

    def grow(start: int, stop: int) -> list[FlatTrees]:
        targets = Targets(values, weights, np.zeros_like(table.rows), labels, table.n_classes)
        work = GrowingTree.of(bins, len(rows), columns, table.n_classes, rules)
        fixed = bins, targets, rules, work, rows, columns, population
        parts = [slice(at, min(at + stride, stop)) for at in range(start, stop, stride)]

        @uninterrupted()
        def grow_part(at: slice) -> list[FlatTrees]:
            return _grow_trees(*fixed, seeds[at], in_bag[at])

        with using_threads(1):  # they share the workspace
            grown = parallel_map(grow_part, parts)
        return [tree for each in grown for tree in each]

    blocks = map_blocks(grow, n_trees, _GROWING_STEPS * len(rows))
    trees = FlatTrees.join([tree for block in blocks for tree in block])
    trees.values[:] *= span
    return Bag(trees, seeds, in_bag)


@kernel
def _row_hashes(codes: np.ndarray, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    hashes = np.zeros(len(rows), np.uint64)
    for j in columns:
        for i in range(len(rows)):
            hashes[i] = extend_hash(hashes[i], codes[j, np.uint32(rows[i])])
    return hashes


@kernel
def _grow_trees(
    bins: Bins,
    targets: Targets,
    rules: Rules,
    work: GrowingTree,
    rows: np.ndarray,
    columns: np.ndarray,
    population: Population,
    seeds: np.ndarray,
    in_bag: np.ndarray,
) -> list[FlatTrees]:
    units, unit_of, copies, n_draws = population
    trees, drawn = [], np.empty(len(rows), INDEX)
    for tree in range(len(seeds)):
        random = extend_hash(np.uint64(seeds[tree]), 0)
        drawn[:] = 0
        for i in range(n_draws or len(units)):
            random, position = draw_below(random, len(units))
            drawn[units[position if n_draws else i]] += 1
        for i in range(len(rows)):
            targets.counts[rows[i]] = drawn[unit_of[i]] * copies[i]
            in_bag[tree, rows[i]] = drawn[unit_of[i]] > 0
        trees.append(grow_tree(bins, targets, rules, work, rows, columns, int64(random)))
    return trees
