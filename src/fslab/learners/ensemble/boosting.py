"""Friedman's gradient boosting with Newton steps, and its early stopping."""

from collections.abc import Sequence
from functools import partial
from itertools import chain
from threading import get_ident
from typing import NamedTuple

import numpy as np
from numba import int64

from fslab.data.folds import Fold
from fslab.data.table import INDEX
from fslab.kernels.interrupts import uninterrupted
from fslab.kernels.jit import kernel, lean_kernel
from fslab.kernels.threads import MIN_PARALLEL_STEPS, parallel_map, thread_count
from fslab.learners.ensemble.binning import Bins
from fslab.learners.ensemble.growing import MANY_CELLS, grow_tree, grow_tree_on_threads
from fslab.learners.ensemble.histogram import Targets
from fslab.learners.ensemble.losses import Loss, total_loss, write_gradients
from fslab.learners.ensemble.predicting import FlatTrees, find_leaf
from fslab.learners.ensemble.workspace import GrowingTree, Rules

#: Boosting stops once this many rounds have not lowered the held-out loss by this share.
PATIENCE, MIN_IMPROVEMENT = 20, 0.001
#: A tree costs roughly this many passes over its rows and columns.
_PASSES = 10
#: After this many rounds the folds compare their losses, and Ctrl-C gets its chance.
_STAGE = 10


class BoostingSetup(NamedTuple):
    """All that is the same for every fold."""

    values: np.ndarray  #: the table's
    bins: Bins
    columns: np.ndarray
    n_tree_columns: int  #: how many of them each round draws
    loss: Loss
    rules: Rules
    seed: int


class FoldState(NamedTuple):
    """A fold's state. The last three have shape (outputs, rows of the table)."""

    train: np.ndarray
    test: np.ndarray
    ones: np.ndarray  #: how often each row counts
    scores: np.ndarray
    descents: np.ndarray
    hessians: np.ndarray


class Booster:
    """Adds trees that are grown on a fold's training rows, and follows its test rows' loss."""

    def __init__(self, setup: BoostingSetup, fold: Fold) -> None:
        self._setup, self._rng = setup, np.random.default_rng(setup.seed % 2**32)
        self.constant = setup.loss.constant(fold.train)
        scores = np.repeat(self.constant[:, None], len(setup.loss.y), axis=1)
        ones, gradients = np.ones(scores.shape[1], INDEX), np.empty((2, *scores.shape))
        self._state = FoldState(np.sort(fold.train), np.sort(fold.test), ones, scores, *gradients)
        self._workspaces: dict[int, GrowingTree] = {}
        #: Round by round, one tree for each output.
        self.trees: list[FlatTrees] = []
        #: The test rows' loss before the first round, and after each.
        self.losses = [total_loss(setup.loss, scores, self._state.test)]

    def run(self, n_rounds: int) -> None:
        setup, state = self._setup, self._state
        cells, n_outputs = len(state.train) * setup.n_tree_columns, len(state.scores)
        large = cells > MANY_CELLS or (n_outputs > 1 and _PASSES * cells > MIN_PARALLEL_STEPS)
        threaded = large and thread_count() > 1
        for done in range(0, n_rounds, _STAGE):
            drawn = np.array([self._draw_columns() for _ in range(min(_STAGE, n_rounds - done))])
            if threaded:
                trees, losses = zip(*map(self._round_on_threads, drawn), strict=True)
                self.trees += chain(*trees)
            else:
                with uninterrupted():
                    trees, losses = _rounds(setup, state, self._workspace(), drawn)
                self.trees += trees
            self.losses += losses

    def _draw_columns(self) -> np.ndarray:
        columns, count = self._setup.columns, self._setup.n_tree_columns
        if count == len(columns):
            return columns
        return columns[np.sort(self._rng.choice(len(columns), count, replace=False))]

    def _workspace(self) -> GrowingTree:
        """The calling thread's own."""
        if get_ident() not in self._workspaces:
            setup, n_rows = self._setup, len(self._state.train)
            columns = setup.columns[
                np.argsort(-setup.bins.n_bins[setup.columns])[: setup.n_tree_columns]
            ]
            self._workspaces[get_ident()] = GrowingTree.of(
                setup.bins, n_rows, columns, 0, setup.rules
            )
        return self._workspaces[get_ident()]

    def _round_on_threads(self, columns: np.ndarray) -> tuple[list[FlatTrees], float]:
        """One round of ``_rounds``. Threads share the outputs, or a single tree's columns."""
        setup, state = self._setup, self._state

        @uninterrupted()
        def grow(output: int) -> FlatTrees:
            targets, work = _targets(state, output), self._workspace()
            tree = grow_tree_on_threads(
                setup.bins, targets, setup.rules, work, state.train, columns, 0
            )
            _add_tree(tree, output, work.nodes, work.rows, setup.values, state)
            return tree

        write_gradients(setup.loss, state.scores, state.train, state.descents, state.hessians)
        trees = parallel_map(grow, range(len(state.scores)))
        return trees, total_loss(setup.loss, state.scores, state.test)


def best_n_rounds(boosters: Sequence[Booster], most: int) -> int:
    """Run the boosters in step until their summed loss stalls, and return its best round."""
    for done in range(0, most, _STAGE):
        parallel_map(partial(Booster.run, n_rounds=min(_STAGE, most - done)), boosters)
        losses = np.sum([booster.losses for booster in boosters], axis=0)
        earlier, recent = losses[:-PATIENCE], losses[-PATIENCE:]
        if len(earlier) and recent.min() >= (1 - MIN_IMPROVEMENT) * earlier.min():
            break
    return int(losses.argmin())


@kernel
def _rounds(
    setup: BoostingSetup, state: FoldState, work: GrowingTree, drawn: np.ndarray
) -> tuple[list[FlatTrees], list[float]]:
    """Boost for one round on each row of ``drawn``, which holds that round's columns."""
    trees, losses = [], []
    for columns in drawn:
        write_gradients(setup.loss, state.scores, state.train, state.descents, state.hessians)
        for output in range(len(state.scores)):
            targets, seed = _targets(state, output), int64(0)
            trees.append(
                grow_tree(setup.bins, targets, setup.rules, work, state.train, columns, seed)
            )
            _add_tree(trees[-1], output, work.nodes, work.rows, setup.values, state)
        losses.append(total_loss(setup.loss, state.scores, state.test))
    return trees, losses


@kernel
def _targets(state: FoldState, output: int) -> Targets:
    return Targets(state.descents[output], state.hessians[output], state.ones, state.ones, 0)


@lean_kernel
def _add_tree(
    tree: FlatTrees,
    output: int,
    nodes: np.ndarray,
    grown_rows: np.ndarray,
    values: np.ndarray,
    state: FoldState,
) -> None:
    """Add a new tree to the scores. The training rows are still sorted into its leaves."""
    tree.outputs[0], scores = output, state.scores[output]
    for number in range(len(tree.column)):
        if tree.column[number] < 0:
            value = tree.values[tree.child[number], 0]
            for row in grown_rows[nodes[number].start : nodes[number].stop]:
                scores[row] += value
    for row in state.test:
        scores[row] += tree.values[find_leaf(tree, 0, values, row), 0]
