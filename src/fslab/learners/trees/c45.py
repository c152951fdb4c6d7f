"""Quinlan's C4.5, release 8."""

import numpy as np

from fslab.data.subsets import Subsets, columns_of
from fslab.data.table import INDEX, Table
from fslab.kernels.jit import kernel, lean_kernel
from fslab.kernels.threads import MIN_PARALLEL_STEPS, map_blocks, thread_count
from fslab.learners.prediction import Prediction, decide
from fslab.learners.trees.base import TreeLearner
from fslab.learners.trees.branching import branch_out, deal_sorted, find_test, merge_missing, step
from fslab.learners.trees.pessimistic import PessimisticLearner
from fslab.learners.trees.pruning import collapse, prune, settle_leaf
from fslab.learners.trees.splitting import choose_test, may_split, rate_columns
from fslab.learners.trees.tree import LEAF, NONE, ROOT, Tree, tree_votes
from fslab.learners.trees.workspace import GROW, NEVER, Training, Workspace, begin_fit, plant_root


class C45(TreeLearner, PessimisticLearner):
    """The C4.5 decision tree, which Weka calls J48.

    Nominal columns split many ways and numeric ones at a threshold, by gain ratio. A row that
    lacks a tested value goes down every branch in part. The tree is pruned by pessimistic
    estimates of its errors, and a subtree may be raised into its parent's place.

    Parameters
    ----------
    confidence : float, default=0.25
        The confidence level of the estimates, at most 0.5. A lower one prunes more.
    min_leaf : int, default=2
        The weight of rows that at least two branches of a test must have. Row weights count as
        numbers of rows, so they should not be scaled to sum to 1.
    pruned : bool, default=True
        If False, only subtrees that save no training errors are removed.
    n_jobs : int, optional
        Threads for the nodes of a large table. The tree does not depend on it.

    Attributes
    ----------
    model_ : Tree
    rules_ : DataFrame
        One row a leaf.

    References
    ----------
    J. R. Quinlan, *C4.5: Programs for Machine Learning*, Morgan Kaufmann, 1993.

    Examples
    --------
    >>> from fslab.data import load
    >>> from fslab.learners import C45
    >>> print(C45().fit(*load("weather-nominal")))
    outlook = sunny
    |   humidity = high: no (3/0)
    |   humidity = normal: yes (2/0)
    outlook = overcast: yes (4/0)
    outlook = rainy
    |   windy = TRUE: no (2/0)
    |   windy = FALSE: yes (3/0)
    """

    def __init__(
        self,
        confidence: float = 0.25,
        min_leaf: int = 2,
        pruned: bool = True,
        n_jobs: int | None = None,
    ) -> None:
        self.confidence = confidence
        self.min_leaf = min_leaf
        self.pruned = pruned
        self.n_jobs = n_jobs

    def _learn(self, table: Table, rows: np.ndarray, columns: np.ndarray) -> Tree:
        training = self._training(table, rows)
        work = training.fit(columns, lambda work: self._grow(training, work, columns))
        order = _breadth_first(work.tree, work.state[0]["n_nodes"])
        tree = Tree._make([*(each[order] for each in work.tree[:-1]), np.empty(0, INDEX)])
        inner = tree.column != LEAF
        tree.first_child[inner] = (1 + tree.n_children.cumsum() - tree.n_children)[inner]
        return tree

    def _grow(self, training: Training, work: Workspace, columns: np.ndarray) -> Workspace:
        """Build the tree. The kernel hands back large nodes, whose columns threads share."""
        n_columns, pruned = len(columns), bool(self.pruned)
        large = 2 * MIN_PARALLEL_STEPS // n_columns if thread_count() > 1 else NEVER

        def on_threads(node: int, dealing: bool) -> None:
            map_blocks(
                lambda first, last: _work_on(
                    work._replace(scratch=training.scratch()), node, dealing, first, last
                ),
                n_columns,
                work.nodes[node]["stop"] - work.nodes[node]["start"],
            )

        begin_fit(work, columns)
        plant_root(work, np.uint64(0))
        node, stage = _build(work, ROOT, _UNRATED, large, pruned)
        while node != NONE:
            on_threads(node, dealing=stage == _DEALT)
            node, stage = _build(work, node, stage, large, pruned)
        return work

    def _predict_subsets(
        self, work: Workspace, subsets: Subsets, test: np.ndarray, out: Prediction
    ) -> None:
        _predict_subsets(work, subsets, test, bool(self.pruned), out)


#: What has been done at the node where building starts or resumes.
_UNRATED, _RATED, _DEALT = range(3)


@lean_kernel
def _build(work: Workspace, node: int, stage: int, large: int, pruned: bool) -> tuple[int, int]:
    """Grow the tree depth first, and prune each node on the way back up.

    At a node with ``large`` rows or more, this returns the node and the stage to which the caller
    must bring it before calling again. At the end the node is ``NONE``.
    """
    state, first_visit = work.state[0], True
    while node != NONE and not state.full:
        record, descend = work.nodes[node], stage == _DEALT
        if not first_visit:
            collapsed = record.mode == GROW and collapse(work, node)
            if pruned and not collapsed and prune(work, node):
                first_visit = True
                continue
        elif not descend:
            growing = record.mode == GROW
            shared = growing and record.stop - record.start >= large
            if stage == _RATED:
                choose_test(work, node)
            elif shared and may_split(record, state.min_leaf):
                return node, _RATED
            elif growing:
                find_test(work, node)

            if work.tree.column[node] == LEAF:
                settle_leaf(work, node)
                record.grown_errors = record.errors
            else:
                descend = branch_out(work, node)
                if descend and shared:
                    return node, _DEALT
                if descend and growing:
                    deal_sorted(work, work.scratch, node, work.candidates[: state.n_candidates])
        node, first_visit = step(work, node, descend)
        stage = _UNRATED
    return NONE, stage


@lean_kernel
def _work_on(work: Workspace, node: int, dealing: bool, first: int, last: int) -> None:
    """One thread's part in rating a large node, or in dealing its sorted lists."""
    candidates = work.candidates[first:last]
    if dealing:
        deal_sorted(work, work.scratch, node, candidates)
    else:
        merge_missing(work, node, candidates)
        rate_columns(work, work.scratch, node, candidates)


@kernel
def _breadth_first(tree: Tree, most_nodes: int) -> np.ndarray:
    """The nodes that are part of the tree. Raising leaves others behind."""
    order, count = np.zeros(most_nodes, np.int64), 1
    for at in range(most_nodes):
        if at < count:
            for branch in range(tree.n_children[order[at]]):
                order[count] = tree.first_child[order[at]] + branch
                count += 1
    return order[:count]


@kernel
def _predict_subsets(
    work: Workspace, subsets: Subsets, test: np.ndarray, pruned: bool, out: Prediction
) -> None:
    for i in range(len(out.values)):
        begin_fit(work, columns_of(subsets, i))
        plant_root(work, np.uint64(0))
        _build(work, int(ROOT), int(_UNRATED), int(NEVER), pruned)
        if work.state[0].full:
            return
        votes = tree_votes(work.tree, work.data.values, test, False)
        decide(votes, out.values[i], out.proba[i])
